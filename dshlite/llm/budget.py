"""The tokens that a run may spend."""

from __future__ import annotations

from _thread import allocate_lock

from ..errors import ModelError
from ..switches import option


class Budget:
    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self._spent = 0
        self._lock = allocate_lock()

    def spend(self, tokens: int) -> None:
        with self._lock:
            self._spent += tokens

    def require_some_left(self) -> None:
        if self.limit is not None and self._spent >= self.limit:
            headline = f"the token budget of {self.limit:,} is spent, so this call was not made"
            fix = f"raise {option('token-budget')}, or select fewer tests"
            raise ModelError(f"{headline}\n  fix: {fix}", cause=headline)
