"""Decide whether a test can run beside others, by reading its code and the code that it calls.

Nothing is run to find out, and libraries are known by name rather than read.
"""

from __future__ import annotations

import sys
import unittest
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, partial
from types import FunctionType
from typing import Any

from ...marks import is_serial
from ..fixtures import has_class_fixtures
from .footprint import Footprint
from .references import UNKNOWN, Ref, closure_of, definitions, is_a, is_library, shared
from .walker import Walker

_AROUND_A_TEST = ("__call__", "run", "setUp", "asyncSetUp", "tearDown", "asyncTearDown")
_ON_A_NEW_OBJECT = ("__init__", "__post_init__", "__enter__", "__aenter__", "__exit__", "__aexit__")


class Inspector:
    def __init__(self) -> None:
        self._class: type = unittest.TestCase
        self._world: object = None
        self._instances: dict[type, Ref] = {}
        self._summaries: dict[Hashable, tuple[Footprint, Ref]] = {}

    def footprint(self, test: Any) -> Footprint:
        name = getattr(test, "_testMethodName", "")
        if is_serial(test):
            return Footprint("it is marked @serial")
        # What was learnt holds until a fixture or an import may have changed the world.
        kind = self._class = type(test)
        has_set_up = hasattr(sys.modules.get(kind.__module__), "setUpModule")
        world = has_class_fixtures(kind) and kind, has_set_up and kind.__module__, len(sys.modules)
        if world != self._world:
            self._world, self._instances, self._summaries = world, {}, {}
        try:
            return self._inspect(name)
        except Exception as error:  # code too deep or too odd to follow is not known to be safe
            return Footprint(f"its code could not be followed ({type(error).__name__})")

    def _inspect(self, name: str) -> Footprint:
        found, before = Footprint(), Footprint()
        test, module = self._instance(self._class), shared(sys.modules.get(self._class.__module__))
        for part in (*_AROUND_A_TEST, name):
            self.call(test.attribute(part), found)
        for fixture in (module.attribute("setUpModule"), test.attribute("setUpClass")):
            self.call(fixture, before)
        found.reason = found.reason or before.lasting_reason
        method = test.attribute(name).value
        if is_a(method, FunctionType) and not definitions(method.__code__):
            found.reason = found.reason or "its source is not available"
        return found

    def call(
        self,
        callee: Ref,
        footprint: Footprint,
        arguments: Sequence[Ref] = (),
        keywords: Mapping[str, Ref] = {},
    ) -> Ref | None:
        """Add what a call does to `footprint`. Return its result, or None if it is a library's."""
        value = callee.value
        if callee.when_called:
            return callee.when_called(arguments, keywords)
        if is_a(value, type):
            return self._construct(value, footprint, arguments, keywords)
        if is_a(value, partial):
            named = {**{name: shared(one) for name, one in value.keywords.items()}, **keywords}
            given = [*map(shared, value.args), *arguments]
            return self.call(shared(value.func), footprint, given, named)
        receiver = [callee.receiver] if callee.receiver else []
        if is_a(value, FunctionType):
            return self._follow(value, footprint, [*receiver, *arguments], keywords)
        if type(value).__name__ == "_lru_cache_wrapper":  # every test gets the same result
            self._follow(value.__wrapped__, footprint, [*receiver, *arguments], keywords)
            return callee.part("()")
        method = callee.attribute("__call__")
        if is_a(method.value, FunctionType) and self._is_ours(method.value, callee):
            return self._follow(method.value, footprint, [callee, *arguments], keywords)
        return None

    def get(self, attribute: Ref, footprint: Footprint) -> Ref:
        """Read an attribute, which runs code if it is a property."""
        value, owner = attribute.value, attribute.receiver
        if owner is None or not is_a(value, (property, cached_property)):
            return attribute
        getter = value.fget if is_a(value, property) else value.func
        result = self.call(shared(getter), footprint, [owner])
        return result or Ref(shared=owner.shared, path=attribute.path)

    def _instance(self, kind: type) -> Ref:
        return self._instances.setdefault(kind, Ref(kind=kind, key=kind))

    def _construct(
        self,
        kind: type,
        footprint: Footprint,
        arguments: Sequence[Ref],
        keywords: Mapping[str, Ref],
    ) -> Ref | None:
        if shared(kind).path or kind.__module__ == "builtins":
            return None
        instance = self._instance(kind)
        fields = getattr(kind, "__dataclass_fields__", None) or getattr(kind, "_fields", ())
        for name, ref in (*zip(fields, arguments), *keywords.items()):  # their __init__ is made
            if name in fields:
                instance.store(name, ref)
        for name in _ON_A_NEW_OBJECT:
            self.call(instance.attribute(name), footprint, arguments, keywords)
        return instance

    def _is_ours(self, function: FunctionType, receiver: Ref | None) -> bool:
        """The user's code, or a library's base class of the test, which may do anything."""
        if not is_library(function.__code__.co_filename):
            return True
        package = str(function.__globals__.get("__name__")).partition(".")[0]
        inherited = receiver is not None and (receiver.kind or receiver.value) is self._class
        installed_with_the_test = package == self._class.__module__.partition(".")[0]
        return package not in ("unittest", "dshlite", "contextlib") and (
            installed_with_the_test or (inherited and not _is_wrapper(function))
        )

    def _follow(
        self, function: Any, footprint: Footprint, arguments: list[Ref], keywords: Mapping[str, Ref]
    ) -> Ref | None:
        if not is_a(function, FunctionType):
            return None
        if not self._is_ours(function, arguments[0] if arguments else None):
            return self._unwrap(function, footprint, arguments, keywords)
        key = (function, *map(_identity, [*arguments, *keywords.values()]), *keywords)
        if key not in self._summaries:
            effects, result = self._summaries[key] = Footprint(), Ref()  # what recursion gets
            for node in definitions(function.__code__):
                result = Walker(function, self, effects).walk(node, arguments, keywords)
            self._summaries[key] = effects, result
        effects, result = self._summaries[key]
        footprint.absorb(effects)
        return result

    def _unwrap(
        self,
        wrapper: FunctionType,
        footprint: Footprint,
        arguments: list[Ref],
        keywords: Mapping[str, Ref],
    ) -> Ref | None:
        """A library's decorator holds the user's function, and often a patcher, in its closure."""
        if not _is_wrapper(wrapper):
            return None
        where = f"on {wrapper.__name__}"
        footprint.mention(Ref(shared=True, path=wrapper.__globals__.get("__name__", "")), where)
        result = None
        for value in closure_of(wrapper).values():
            if value is not UNKNOWN and value is not wrapper:
                footprint.mention(shared(value), where)
                result = self._follow(value, footprint, arguments, keywords) or result
        return result


def _is_wrapper(function: FunctionType) -> bool:
    return "__wrapped__" in vars(function) or "<locals>" in function.__qualname__


def _identity(ref: Ref) -> Hashable:
    # Not the key of an unknown part: that grows without end in a recursive function.
    holds_shared = any(item.shared for item in ref.items)
    return ref.kind, ref.shared, holds_shared, None if ref.value is UNKNOWN else ref.key
