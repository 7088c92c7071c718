"""Step into the functions, methods and classes of the user's that a test calls."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property, partial
from types import FunctionType
from typing import Any, NamedTuple

from .footprint import Footprint
from .libraries import is_library
from .references import NO_ARGUMENTS, UNKNOWN, Arguments, Ref, closure_of, is_a, shared
from .sources import definitions
from .walker import Walker

_ON_A_NEW_OBJECT = ("__init__", "__post_init__", "__enter__", "__aenter__", "__exit__", "__aexit__")
_TRUSTED_PACKAGES = ("unittest", "dshlite", "contextlib")
_GENERATED = "<string>"  # the file of a named tuple's `__new__`


class _Summary(NamedTuple):
    effects: Footprint
    result: Ref


class Calls:
    """Reads a function once for each kind of arguments, and remembers what it found."""

    def __init__(self, test_class: type) -> None:
        self.test_class = test_class  # of the test that is being inspected
        self._instances: dict[type, Ref] = {}
        self._summaries: dict[Hashable, _Summary] = {}

    def instance_of(self, kind: type) -> Ref:
        """One `Ref` stands for all the objects of a class that tests make for themselves."""
        if kind not in self._instances:
            self._instances[kind] = Ref(kind=kind, key=kind)
        return self._instances[kind]

    def call(self, callee: Ref, arguments: Arguments, footprint: Footprint) -> Ref | None:
        """Add what a call does to `footprint`. Return its result, or None if it is a library's."""
        value = callee.value
        if callee.when_called:
            return callee.when_called(arguments)
        if is_a(value, FunctionType):
            return self._follow(value, arguments.after(callee.receiver), footprint)
        if is_a(value, type):
            return self._construct(value, arguments, footprint)
        if is_a(value, partial):
            return self.call(shared(value.func), _with_bound(value, arguments), footprint)
        if type(value).__name__ == "_lru_cache_wrapper":
            made = self._follow(value.__wrapped__, arguments.after(callee.receiver), footprint)
            if made and made.kind:  # every test gets the same object
                return Ref(kind=made.kind, key=made.kind, shared=True)
            return callee.unseen_part("()")
        method = callee.attribute("__call__").value
        if is_a(method, FunctionType) and self._is_to_be_read(method, callee):
            return self._follow(method, arguments.after(callee), footprint)
        return None

    def get(self, attribute: Ref, footprint: Footprint) -> Ref:
        """Read an attribute, which runs code if it is a property."""
        value, owner = attribute.value, attribute.receiver
        if owner is None or not is_a(value, (property, cached_property)):
            return attribute
        getter = value.fget if is_a(value, property) else value.func
        result = self.call(shared(getter), NO_ARGUMENTS.after(owner), footprint)
        return result or Ref(shared=owner.shared, path=attribute.path)

    def _construct(self, kind: type, arguments: Arguments, footprint: Footprint) -> Ref | None:
        is_a_librarys = bool(shared(kind).path) or kind.__module__ == "builtins"
        if is_a_librarys:
            return None
        instance = self.instance_of(kind)
        # The __init__ of a dataclass or a named tuple is generated, and has no source to read.
        fields = getattr(kind, "__dataclass_fields__", None) or getattr(kind, "_fields", ())
        for name, value in (*zip(fields, arguments.positional), *arguments.named.items()):
            if name in fields:
                instance.set_attribute(name, value)
        for name in _ON_A_NEW_OBJECT:
            self.call(instance.attribute(name), arguments, footprint)
        if _may_be_a_singleton(kind):
            return Ref(kind=kind, key=kind, shared=True)
        return instance

    def _follow(self, function: Any, arguments: Arguments, footprint: Footprint) -> Ref | None:
        if not is_a(function, FunctionType):
            return None
        if not self._is_to_be_read(function, arguments.first()):
            return self._follow_wrapped(function, arguments, footprint)
        key = _call_key(function, arguments)
        if key not in self._summaries:
            effects, result = Footprint(), Ref()
            self._summaries[key] = _Summary(effects, result)  # what a recursive call gets
            for node in definitions(function.__code__):
                result = Walker(function, self, effects).walk(node, arguments)
            self._summaries[key] = _Summary(effects, result)
        footprint.absorb(self._summaries[key].effects)
        return self._summaries[key].result

    def _is_to_be_read(self, function: FunctionType, receiver: Ref) -> bool:
        """The user's code is, and so is a library's base class of the test: it may do anything."""
        if not is_library(function.__code__.co_filename):
            return True
        package = _package_of(function.__globals__.get("__name__"))
        if package in _TRUSTED_PACKAGES:
            return False
        is_installed_with_the_test = package == _package_of(self.test_class.__module__)
        is_called_on_the_test = (receiver.kind or receiver.value) is self.test_class
        return is_installed_with_the_test or (is_called_on_the_test and not _is_wrapper(function))

    def _follow_wrapped(
        self, function: FunctionType, arguments: Arguments, footprint: Footprint
    ) -> Ref | None:
        """A library's decorator holds the user's function, and often a patcher, in its closure."""
        if not _is_wrapper(function):
            return None
        where = f"on {function.__name__}"
        footprint.mention(Ref(shared=True, path=function.__globals__.get("__name__", "")), where)
        result = None
        for value in closure_of(function).values():
            if value is not UNKNOWN and value is not function:
                footprint.mention(shared(value), where)
                result = self._follow(value, arguments, footprint) or result
        return result


def _may_be_a_singleton(kind: type) -> bool:
    """Whether the user's own code chooses the object that calling the class gives."""
    makers = (shared(kind).attribute("__new__"), shared(type(kind)).attribute("__call__"))
    functions = (maker.value for maker in makers if is_a(maker.value, FunctionType))
    files = (function.__code__.co_filename for function in functions)
    return any(not is_library(file) and file != _GENERATED for file in files)


def _with_bound(function: partial[Any], arguments: Arguments) -> Arguments:
    named = {name: shared(value) for name, value in function.keywords.items()}
    positional = [*map(shared, function.args), *arguments.positional]
    return Arguments(positional, {**named, **arguments.named})


def _package_of(module: object) -> str:
    return str(module).partition(".")[0]


def _is_wrapper(function: FunctionType) -> bool:
    return "__wrapped__" in vars(function) or "<locals>" in function.__qualname__


def _call_key(function: FunctionType, arguments: Arguments) -> Hashable:
    """Equal for calls that have the same effects."""
    given = (*arguments.positional, *arguments.named.values())
    return function, *map(_identity, given), *arguments.named


def _identity(ref: Ref) -> Hashable:
    """With what is stored on it, since a later test may hand the same class a shared object."""
    stored = (each for each in ref.attributes.values() if each.matters())
    return _outline(ref), *map(_outline, stored)


def _outline(ref: Ref) -> Hashable:
    # Not the key of an unseen part, which grows without end in a recursive function.
    known_object = None if ref.value is UNKNOWN else ref.key
    items = {(item.kind, item.shared) for item in ref.items if item.matters()}
    return ref.kind, ref.shared, known_object, frozenset(items), *(each.key for each in ref.others)
