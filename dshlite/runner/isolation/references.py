"""Work out what a name in the user's code stands for, without running any of that code."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from inspect import getattr_static
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

from .libraries import library_name

UNKNOWN: Any = object()  # the value of what exists only once the test runs

_CONSTANTS = (str, int, float, bool, type(None))
_PLAIN_DATA = (*_CONSTANTS, dict, list, tuple)
_MOST_ITEMS = 50


class Arguments(NamedTuple):
    """Those of one call."""

    positional: Sequence[Ref] = ()
    named: Mapping[str, Ref] = {}

    def after(self, first: Ref | None) -> Arguments:
        """With a method's receiver, if there is one, put in front."""
        return Arguments([first, *self.positional], self.named) if first else self

    def without_first(self) -> Arguments:
        return Arguments(self.positional[1:], self.named)

    def first(self) -> Ref:
        return self.positional[0] if self.positional else Ref()


NO_ARGUMENTS = Arguments()


class Ref:
    """What an expression stands for, as far as can be seen. A bare `Ref()` is the test's own."""

    receiver: Ref | None = None  # of a method
    method = ""  # that method's name
    when_called: Callable[[Arguments], Ref] | None = None  # of a function that the test defines
    others: Sequence[Ref] = ()  # the user's other objects that it may be, as a factory's result may

    def __init__(
        self,
        value: Any = UNKNOWN,
        *,
        shared: bool = False,
        path: str = "",
        key: Hashable = None,
        kind: type | None = None,
        items: Sequence[Ref] = (),
    ) -> None:
        is_known = value is not UNKNOWN
        self.value = value
        self.shared = shared  # it exists outside any one test
        self.path = library_name(value) if is_known and not path else path  # its name in a library
        self.key = id(value) if is_known else key  # equal for the same shared object
        self.kind = kind  # the class of an instance that the test has yet to make
        self.attributes: dict[str, Ref] = {}  # what the test will store on that instance
        self.items = list(items)  # of a container that the test makes

    def item(self) -> Ref:
        """Any one item of this container."""
        if self.items:
            return most_telling(self.items)
        _, *contents = self.with_contents()
        return most_telling([self.unseen_part("[]"), *contents])

    def add_item(self, item: Ref) -> None:
        """Put something into the test's own container, once, however many tests do the same."""

        def keys(ref: Ref) -> list[Hashable]:
            return [ref.shared, ref.key, *(inner.key for inner in ref.items)]

        if item.matters() and keys(item) not in map(keys, self.items):
            self.items.append(item)

    def set_attribute(self, name: str, value: Ref) -> None:
        """Store something on the test's own object."""
        self.attributes[name] = most_telling([value, self.attributes.get(name, value)])

    def holds_shared(self) -> bool:
        return any(item.shared for item in self.items)

    def matters(self) -> bool:
        """Whether it may lead to something that other tests see, or to more of the user's code."""
        return any(ref.is_shared_state() or ref.kind for ref in (self, *self.items))

    def is_shared_state(self) -> bool:
        return self.shared and type(self.value) not in _CONSTANTS

    def with_contents(self) -> list[Ref]:
        """This, and if it is a container that exists already, its first objects."""
        if type(self.value) not in (dict, list, tuple, set) or self.path:
            return [self]
        values = self.value.values() if type(self.value) is dict else self.value
        first = list(islice(values, _MOST_ITEMS))
        return [self, *(shared(value) for value in first if type(value) not in _PLAIN_DATA)]

    def unseen_part(self, name: str) -> Ref:
        """An item, an attribute or a result whose value cannot be seen."""
        if not self.shared:
            return Ref()
        return Ref(shared=True, path=self._path_to(name), key=(self.key, name))

    def attribute(self, name: str, after: type | None = None) -> Ref:
        """`after` starts the search past that base class, as `super()` does."""
        if name in self.attributes and after is None:
            return self.attributes[name]
        if name == "__class__":
            return self.type()
        found = self._find(name, after)
        receiver = self._receiver_of(found, name)
        if type(found) in (staticmethod, classmethod):
            found = found.__func__
        ref = self.unseen_part(name) if found is UNKNOWN else shared(found, self._path_to(name))
        if receiver and not ref.receiver:
            ref.receiver, ref.method = receiver, name
        return ref

    def alternatives(self) -> list[Ref]:
        """What else a call of this may call: another function, or another object's method."""
        receivers = self.receiver.others if self.receiver else ()
        return [*self.others, *(receiver.attribute(self.method) for receiver in receivers)]

    def functions(self) -> list[Ref]:
        """The methods of this object, or the functions of this module, but not Python's hooks."""
        holder = self.kind or self.value
        if holder is UNKNOWN or self.path:
            return []
        kind = holder if is_a(holder, (type, ModuleType)) else type(holder)
        members = (self.attribute(name) for name in dir(kind) if not name.startswith("__"))
        return [member for member in members if is_a(member.value, FunctionType)]

    def type(self) -> Ref:
        if self.kind is None and self.value is UNKNOWN:
            return Ref(shared=True)
        return shared(self.kind or type(self.value))

    def _path_to(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else ""

    def _receiver_of(self, found: Any, name: str) -> Ref | None:
        """What Python would pass as the first argument, were `found` called as our attribute."""
        if type(found) is classmethod:
            return self if is_a(self.value, type) else self.type()
        if type(found) is staticmethod or is_a(self.value, (type, ModuleType)):
            return None
        if self.value is UNKNOWN:
            return self
        is_of_the_class = _first_member(type(self.value).__mro__, name) is not UNKNOWN
        return self if is_of_the_class else None

    def _find(self, name: str, after: Any) -> Any:
        holder = self.kind or self.value
        if holder is UNKNOWN:
            return UNKNOWN
        is_class = is_a(holder, type)
        bases = (holder if is_class else type(holder)).__mro__
        if after is not None:
            return _first_member(bases[bases.index(after) + 1 :] if after in bases else (), name)
        found = _first_member(bases, name) if is_class else UNKNOWN  # the usual case, and quick
        if found is UNKNOWN:
            found = getattr_static(holder, name, UNKNOWN)
        if type(found) is MemberDescriptorType:  # a slot, which is safe to read
            return UNKNOWN if is_class else getattr(holder, name, UNKNOWN)
        return found


def _first_member(classes: Sequence[type], name: str) -> Any:
    for kind in classes:
        if name in kind.__dict__:
            return kind.__dict__[name]
    return UNKNOWN


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """`isinstance`, without asking a lazy proxy for its class, which would wake it."""
    return issubclass(type(value), kinds)


def shared(value: Any, path: str = "") -> Ref:
    """An object that exists before the test does. A bound method keeps its object."""
    may_be_bound = is_a(value, (MethodType, BuiltinFunctionType))
    if not may_be_bound or is_a(value.__self__, (ModuleType, type(None))):
        return Ref(value, shared=True, path=path)
    method = Ref(getattr(value, "__func__", value), shared=True, path=path or library_name(value))
    method.receiver = Ref(value.__self__, shared=True)
    method.method = getattr(value, "__name__", "")
    return method


def imported(name: str) -> Ref:
    return shared(sys.modules[name]) if name in sys.modules else Ref(shared=True, path=name)


def most_telling(refs: Sequence[Ref]) -> Ref:
    """Of the things that an expression could be, the one most likely to affect another test.

    It keeps the rest in `others`, if they have code of their own.
    """

    def rank(ref: Ref) -> tuple[bool, ...]:
        has_methods_to_follow = ref.kind is not None
        return ref.is_shared_state(), ref.holds_shared(), has_methods_to_follow

    best = max(refs, key=rank)
    possible = (each for ref in refs for each in (ref, *ref.others) if _has_code_to_follow(each))
    others = {ref.key: ref for ref in possible if ref.key != best.key}
    if others:
        best = copy(best)
        best.others = list(others.values())
    return best


def _has_code_to_follow(ref: Ref) -> bool:
    is_an_object = ref.value is not UNKNOWN and type(ref.value) not in _PLAIN_DATA
    return ref.kind is not None or (is_an_object and not ref.path)


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            values[name] = UNKNOWN
    return values
