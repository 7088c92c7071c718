"""Work out what a name in the user's code may stand for, without running any of that code."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from inspect import getattr_static
from itertools import chain, islice
from types import BuiltinFunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

from .libraries import is_a, library_name

Values = Sequence["Value"]  # all that one expression may be. A constant is none of them

UNSEEN: Any = object()  # stands for an object that exists only once the test runs
ITEM = "[]"  # the name under which a container holds its items

_CONSTANTS = (str, bytes, int, float, bool)
_PLAIN_DATA = (*_CONSTANTS, type(None), dict, list, tuple)
_MOST_ITEMS = 50
_MOST_STORED = 64  # enough for those items, as when an agent registers each of its tools


class TooManyValues(Exception):
    """One attribute or container may be so many things that following them all would not end."""


class Arguments(NamedTuple):
    """Those of one call."""

    positional: Sequence[Values] = ()
    named: Mapping[str, Values] = {}
    unplaced: Values = ()  # these may go to any other parameter, as the items of `*some_list` do

    def after(self, receiver: Value | None) -> Arguments:
        if receiver is None:
            return self
        return Arguments([[receiver], *self.positional], self.named, self.unplaced)

    def first(self) -> Values:
        return self.positional[0] if self.positional else self.unplaced

    def each(self) -> list[Values]:
        return [*self.positional, *self.named.values(), self.unplaced]


NO_ARGUMENTS = Arguments()


class Value:
    """One object, as far as it can be seen. A bare `Value()` is something of the test's own."""

    real: Any = UNSEEN  # the object itself, if it exists already
    receiver: Value | None = None  # of a method
    when_called: Callable[[Arguments], Values] | None = None  # of a function that the test defines
    source: object = None  # of that function
    packed: Arguments | None = None  # what a literal, `*args` or `**kwargs` holds, and where

    def __init__(
        self, key: Hashable = None, name: str = "", path: str = "", kind: type | None = None
    ) -> None:
        self.key = key  # only a shared object has one, which is equal wherever that is met
        self.is_shared = key is not None  # it exists outside any one test
        self.name = name  # by which the code reached it
        self.path = path  # its dotted name in a library
        self.kind = kind  # the user's class, of an instance that is yet to be made
        self.stored: dict[str, Values] = {}  # the attributes and items that the test gives its own

    def store(self, name: str, values: Values) -> None:
        """What was there still counts, since the order in which code runs is not known."""
        self.stored[name], self.packed = either(values, self.stored.get(name, ())), None
        if len(self.stored[name]) > _MOST_STORED:
            raise TooManyValues

    def attribute(self, name: str) -> Values:
        return self.stored[name] if name in self.stored else either([self.member(name)])

    def member(self, name: str, after: Any = None) -> Value:
        """An attribute that the test did not store. `after` skips classes, as `super()` does."""
        if name == "__class__":
            return self.its_class()
        found, is_of_its_class = self._find(name, after)
        receiver: Value | None = self
        if type(found) is classmethod:
            found, receiver = found.__func__, self if is_a(self.real, type) else self.its_class()
        elif type(found) is staticmethod:
            found, receiver = found.__func__, None
        elif is_a(self.real, (type, ModuleType)) or not (is_of_its_class or found is UNSEEN):
            receiver = None
        path = self.path and f"{self.path}.{name}"
        member = self.unseen_part(name) if found is UNSEEN else shared(found, name, path)
        member.receiver = member.receiver or receiver
        return member

    def its_class(self) -> Value:
        if self.kind is None and self.real is UNSEEN:
            return Value("some class", "class")
        return shared(self.kind or type(self.real), "class")

    def items(self) -> Values:
        """What any one item of this container may be."""
        return self.stored.get(ITEM) or [self.unseen_part("item"), *self.contents()]

    def contents(self) -> Values:
        """The first objects in a container that exists already."""
        if type(self.real) not in (dict, list, tuple, set) or self.path:
            return []
        held = self.real.values() if type(self.real) is dict else self.real
        first = list(islice(held, _MOST_ITEMS))
        return [shared(each, self.name) for each in first if type(each) not in _PLAIN_DATA]

    def is_plain_data(self) -> bool:
        """Whether all that can be seen of this shared object is its type."""
        return type(self.real) in _PLAIN_DATA and not self.path and not self.contents()

    def as_shared(self, key: Hashable, name: str) -> Value:
        """The test makes it, but then leaves it where every test finds it, as in a cache."""
        return self if self.is_shared else Value((self.kind or key, ""), name, kind=self.kind)

    def outline(self, depth: int = 2) -> Hashable:
        """Equal for objects with which code does the same. None if there is nothing to follow."""
        if self.receiver and (of_receiver := self.receiver.outline(0)):
            return self.key, self.name, of_receiver
        if depth and self.stored:
            inner = ((name, outline_of(held, depth - 1)) for name, held in self.stored.items())
            if parts := frozenset((name, outline) for name, outline in inner if outline):
                return self.kind, parts
        return self.key or self.kind or self.source

    def _find(self, name: str, after: Any) -> tuple[Any, bool]:
        """The attribute, and whether it comes from a class."""
        holder = self.kind or self.real
        if holder is UNSEEN:
            return UNSEEN, False
        is_class = is_a(holder, type)
        bases = (holder if is_class else type(holder)).__mro__
        if after in bases:
            bases = bases[bases.index(after) + 1 :]
        inherited = next((vars(base)[name] for base in bases if name in vars(base)), UNSEEN)
        if type(inherited) is MemberDescriptorType:  # a slot, which is safe to read
            return UNSEEN if is_class else getattr(holder, name, UNSEEN), False
        is_settled = after or (is_class and inherited is not UNSEEN)
        found = inherited if is_settled else getattr_static(holder, name, UNSEEN)
        return found, found is inherited

    def unseen_part(self, name: str) -> Value:
        """An item or an attribute whose object cannot be seen."""
        if not self.is_shared:
            return Value(name=name)
        # A part's own parts are not told apart by their way there, which a recursion never ends.
        return Value((whole_of(self.key), name), name, self.path and f"{self.path}.{name}")


def whole_of(key: Hashable) -> Hashable:
    """The key of the object of which this key names an unseen part, or else the key itself."""
    return key[0] if isinstance(key, tuple) else key


def shared(real: Any, name: str = "", path: str = "") -> Value:
    """An object that exists before the test does. A bound method keeps its object."""
    value = Value(id(real), name or "object", path or library_name(real))
    value.real = real
    may_be_bound = is_a(real, (MethodType, BuiltinFunctionType))
    if may_be_bound and not is_a(real.__self__, (ModuleType, type(None))):
        value.real, value.name = getattr(real, "__func__", real), getattr(real, "__name__", name)
        value.receiver = shared(real.__self__)
    return value


def container(items: Values, packed: Arguments | None = None) -> Values:
    """One that the test makes."""
    value = Value()
    value.stored[ITEM], value.packed = items, packed
    return [value]


def pack(arguments: Arguments) -> Values:
    return container(either(*arguments.each()), arguments)


def unpack(values: Values) -> Arguments:
    """What `*values` or `**values` gives to a call."""
    packed = values[0].packed if len(values) == 1 else None
    return packed or Arguments(unplaced=items_of(values))


def items_of(values: Values) -> Values:
    return either(*(value.items() for value in values))


def outline_of(values: Values, depth: int = 2) -> frozenset[Hashable]:
    return frozenset([value.outline(depth) for value in values]) - {None}


def either(*options: Values) -> Values:
    """All that is in any of these, but only one of each outline."""
    values = [value for value in chain(*options) if type(value.real) not in _CONSTANTS]
    if len(values) < 2:
        return values
    distinct: dict[Hashable, Value] = {}
    for value in values:
        distinct.setdefault(value.outline(), value)
    return list(distinct.values())
