"""Hold a file's cases from when they are checked for faults until they are run."""

from __future__ import annotations

import marshal
from collections import deque
from collections.abc import Iterable, Iterator

from .cases import Case

_BATCH = 10_000


class CaseStore:
    """Cases in order. All but the last batch are packed, which takes a third of the memory."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._packed: deque[bytes] = deque()
        self._last: list[Case] = []
        for case in cases:
            if len(self._last) == _BATCH:
                self._packed.append(marshal.dumps(list(map(tuple, self._last))))
                self._last = []
            self._last.append(case)

    def __len__(self) -> int:
        return len(self._packed) * _BATCH + len(self._last)

    def __iter__(self) -> Iterator[Case]:
        for batch in self._packed:
            yield from map(Case._make, marshal.loads(batch))
        yield from self._last

    def drain(self) -> Iterator[Case]:
        """Iterate, and let go of each case on the way, so that its result can take its place."""
        while self._packed:
            yield from map(Case._make, marshal.loads(self._packed.popleft()))
        self._last.reverse()
        while self._last:
            yield self._last.pop()
