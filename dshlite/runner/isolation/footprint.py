"""What a piece of code visibly does to state that other tests can see, and the rules for that."""

from __future__ import annotations

from collections.abc import Hashable, MutableMapping, MutableSequence
from functools import cache
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from . import hazards
from .libraries import library_name
from .references import Ref, is_a


class Footprint:
    """Each rule takes `where`, the file and line that a reason names."""

    def __init__(self, reason: str | None = None) -> None:
        self.reason = reason  # why the code cannot run beside other tests
        self.lasting_reason: str | None = None  # one that holds after a class's fixture too
        self._changes: set[Hashable] = set()  # the shared containers that it adds to or takes from
        self._reads: set[Hashable] = set()

    def absorb(self, other: Footprint) -> None:
        self.reason = self.reason or other.reason
        self.lasting_reason = self.lasting_reason or other.lasting_reason
        self._changes |= other._changes
        self._reads |= other._reads

    def collides_with(self, other: Footprint) -> bool:
        """Whether one reads a container that the other changes."""
        return bool(self._changes & other._reads or self._reads & other._changes)

    def flag(self, what: str, where: str, *, lasting: bool = False) -> None:
        reason = f"{what} ({where})"
        self.reason = self.reason or reason
        if lasting:
            self.lasting_reason = self.lasting_reason or reason

    def mention(self, ref: Ref, where: str) -> None:
        """Code names `ref`."""
        if not ref.shared:
            return
        hazard = _hazard_named(ref.path) or _hazard_of(ref.value)
        if hazard:
            lasting = hazard not in hazards.PROCESS_WIDE
            self.flag(f"it uses {hazards.BY_NAME[hazard]}", where, lasting=lasting)

    def read(self, ref: Ref, where: str) -> None:
        """Code looks at the value of `ref`."""
        if not ref.shared or ref.key is None:
            return
        self._reads.add(ref.key)
        stateful = _stateful_kind(ref.value)
        is_a_standard_stream = ref.path.startswith("sys.")  # under -b those are StringIOs
        if stateful and not is_a_standard_stream:
            self.flag(f"it uses a shared {stateful}", where)

    def assign(self, target: str, where: str) -> None:
        """Code assigns to, or deletes, something shared."""
        self.flag(f"it changes the shared {target}", where)

    def call(self, receiver: Ref, method: str, label: str, where: str) -> None:
        """Code calls a library's method of the shared `receiver`, which it knows as `label`."""
        adds_or_takes = method in hazards.ADDING_METHODS or method in hazards.TAKING_METHODS
        is_container = is_a(receiver.value, (MutableMapping, MutableSequence))
        belongs_to_the_process = is_container and bool(receiver.path)  # such as os.environ
        if not hazards.RESET_WORDS.isdisjoint(method.split("_")):
            self.flag(f"it resets the shared {label}", where)
        elif method in hazards.ASSIGNING_METHODS or (adds_or_takes and belongs_to_the_process):
            self.assign(label, where)
        elif method in hazards.QUEUEING_METHODS and _stateful_kind(receiver.value):
            self.flag(f"it hands work to the shared {label}", where)
        elif adds_or_takes and receiver.key is not None:
            self._changes.add(receiver.key)


@cache
def _hazard_named(name: str) -> str:
    """The entry of `BY_NAME` that is this dotted name or lies above it, if there is one."""
    while name and name not in hazards.BY_NAME:
        name = name.rpartition(".")[0]
    return name


def _hazard_of(value: Any) -> str:
    if is_a(value, (FunctionType, BuiltinFunctionType, ModuleType)):
        return _hazard_named(library_name(value))
    kind: type = value if is_a(value, type) else type(value)
    return _hazard_among_bases(kind)


@cache
def _hazard_among_bases(kind: type) -> str:
    found = (_hazard_named(library_name(base)) for base in kind.__mro__)
    return next(filter(None, found), "")


def _stateful_kind(value: object) -> str:
    kind: type = type(value)
    return _stateful_among_bases(kind)


@cache
def _stateful_among_bases(kind: type) -> str:
    found = (hazards.STATEFUL_TYPES.get(base.__name__) for base in kind.__mro__)
    return next(filter(None, found), "")
