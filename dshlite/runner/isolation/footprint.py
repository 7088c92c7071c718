"""What a piece of code visibly does to state that other tests can see, and the rules for that."""

from __future__ import annotations

from collections.abc import Hashable, MutableMapping, MutableSequence

from . import hazards
from .references import Ref, is_a


class Footprint:
    def __init__(self, reason: str | None = None) -> None:
        self.reason = reason  # why the code cannot run beside other tests
        self.lasting_reason: str | None = None  # one that holds after a class's fixture too
        self.leaves_state = False  # which a later test may depend on
        self._changes: set[Hashable] = set()
        self._reads: set[Hashable] = set()

    def absorb(self, other: Footprint) -> None:
        self.reason = self.reason or other.reason
        self.lasting_reason = self.lasting_reason or other.lasting_reason
        self.leaves_state |= other.leaves_state
        self._changes |= other._changes
        self._reads |= other._reads

    def collides_with(self, other: Footprint) -> bool:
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
        for name in ref.names():
            while name and name not in hazards.BY_NAME:
                name = name.rpartition(".")[0]
            if name:
                lasting = name not in hazards.PROCESS_WIDE
                self.flag(f"it uses {hazards.BY_NAME[name]}", where, lasting=lasting)
                return

    def read(self, ref: Ref, where: str) -> None:
        """Code looks at the value of `ref`."""
        if not ref.shared or ref.key is None:
            return
        self._reads.add(ref.key)
        for kind in type(ref.value).__mro__:
            if kind.__name__ in hazards.STATEFUL_TYPES and not ref.path.startswith("sys."):
                self.flag(f"it uses a shared {hazards.STATEFUL_TYPES[kind.__name__]}", where)

    def assign(self, target: str, where: str) -> None:
        """Code assigns to, or deletes, something shared."""
        self.leaves_state = True
        self.flag(f"it changes the shared {target}", where)

    def call(self, receiver: Ref, method: str, label: str, where: str) -> None:
        """Code calls a library's method of `receiver`, which it knows as `label`."""
        if method in hazards.PROCESS_WIDE_METHODS:
            self.flag(f"it uses {method}", where)
        if not receiver.shared:
            return
        changes = method in hazards.ADDING_METHODS or method in hazards.TAKING_METHODS
        of_the_process = receiver.path and is_a(receiver.value, (MutableMapping, MutableSequence))
        if not hazards.RESET_WORDS.isdisjoint(method.split("_")):
            self.flag(f"it resets the shared {label}", where)
        elif method in hazards.ASSIGNING_METHODS or (changes and of_the_process):
            self.assign(label, where)
        elif changes and receiver.key is not None:
            self._changes.add(receiver.key)
