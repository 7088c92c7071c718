"""Learn from 429s how much a service takes, and hold requests back to that.

A service limits either the requests in flight (the width) or the requests per second (the pace),
and a 429 does not say which. So there is a bound on each, and a refusal narrows the one that
explains it.
"""

from __future__ import annotations

import math
import time
from collections import deque
from dataclasses import dataclass
from threading import Condition, Lock

_WINDOW = 1.03  # a second, and a margin for requests that reach the service unevenly
_FIRST_HOLD, _LONGEST_HOLD = 1.0, 16.0


@dataclass(eq=False)
class Slot:
    """One admitted request."""

    started: float
    in_flight: int  # this one included, as below
    in_window: int
    served_before: int


class Limiter:
    def __init__(self) -> None:
        self._lock = Lock()
        self._queue: dict[int, Condition] = {}  # who waits, by place
        self._flying: set[Slot] = set()
        self._window: deque[Slot] = deque()  # the last second's requests, less the refused
        self._served = 0
        self._width, self._pace = _Bound(), _Bound()
        self._blamed, self._blamed_at = self._width, -math.inf
        self._most_at_once = 0  # that the service has been seen to take
        self._paused_until = 0.0

    def admit(self, place: int, most_in_flight: int) -> Slot:
        """Wait until a request may start, lowest place first. A method below must end the slot."""
        with self._lock:
            wakeup = self._queue[place] = Condition(self._lock)
            try:
                while (seconds := self._seconds_to_wait(place, most_in_flight)) > 0:
                    _wait(wakeup, seconds)
            finally:
                del self._queue[place]
                self._wake_next()
            in_flight, in_window = len(self._flying) + 1, len(self._window) + 1
            slot = Slot(time.monotonic(), in_flight, in_window, self._served)
            self._flying.add(slot)
            self._window.append(slot)
            return slot

    def succeeded(self, slot: Slot) -> None:
        with self._lock:
            # Refusals come quickly, so a request that has been out this long was taken.
            midway = (slot.started + time.monotonic()) / 2
            at_once = sum(other.started <= midway for other in self._flying)
            self._most_at_once = max(self._most_at_once, at_once)
            self._served += 1
            if slot.started > self._blamed_at:  # or its levels count requests that were refused
                self._width.widen(slot.in_flight)
                self._pace.widen(slot.in_window)
            self._end(slot)

    def refused(self, slot: Slot, retry_after: float) -> bool:
        """Learn from a 429. Return whether the process's other calls crowded this one out."""
        with self._lock:
            self._end(slot)
            if slot in self._window:
                self._window.remove(slot)
            beside = len(self._flying) + self._served - slot.served_before
            starts_a_burst = slot.started > self._blamed_at
            if starts_a_burst:
                self._blamed, self._blamed_at = self._bound_to_blame(beside), time.monotonic()
            taken = beside
            if self._blamed is self._pace:
                taken = len(self._window)
                self._most_at_once = 0  # to be seen again, in case it is the width that shrank
                self._paused_until = max(self._paused_until, time.monotonic() + retry_after)
            self._blamed.narrow(taken, starts_a_burst)
            others_used_this_second = bool(self._window) and bool(self._queue)
            return beside > 0 or others_used_this_second

    def failed(self, slot: Slot) -> None:
        """End a slot that says nothing about the service's limits."""
        with self._lock:
            self._end(slot)

    def _bound_to_blame(self, beside: int) -> _Bound:
        """Which limit explains a refusal, when `beside` other requests were being served."""
        has_taken_more_at_once = beside < max(1, self._most_at_once)
        if has_taken_more_at_once:
            return self._pace
        # Slow calls that all began within a second fit either limit, so try each in turn.
        fits_both = self._width.limit < math.inf and 0 < len(self._window) <= beside
        return self._pace if fits_both and self._blamed is self._width else self._width

    def _seconds_to_wait(self, place: int, most_in_flight: int) -> float:
        now = time.monotonic()
        while self._window and self._window[0].started + _WINDOW <= now:
            self._window.popleft()
        if not self._window:  # slow calls that are a second old were taken; do not await their end
            self._width.widen(len(self._flying))
        if len(self._flying) >= min(most_in_flight, self._width.limit) or place > min(self._queue):
            return math.inf
        if len(self._window) >= self._pace.limit:
            return self._window[0].started + _WINDOW - now
        return self._paused_until - now

    def _end(self, slot: Slot) -> None:
        self._flying.discard(slot)
        self._wake_next()

    def _wake_next(self) -> None:
        if self._queue:
            self._queue[min(self._queue)].notify()


def _wait(wakeup: Condition, seconds: float) -> None:
    wakeup.wait(min(seconds, 1.0))  # Windows cannot interrupt a long wait


@dataclass(eq=False)
class _Bound:
    """A limit that drops to what the service took, then feels its way up again."""

    limit: float = math.inf
    _taken: float = math.inf  # the level at the last refusal
    _suspected: float = 0  # the level at the one before, until it is confirmed
    _step: float = 1
    _hold: float = 0
    _held_until: float = 0

    def narrow(self, taken: float, starts_a_burst: bool) -> None:
        """The service refused a request when it had taken `taken` others.

        As a burst's refusals come in, that count falls to the true one.
        """
        if starts_a_burst:
            taken = min(taken, self.limit - 1)  # the count runs high when calls end meanwhile
            if taken >= self._taken:
                self._suspected = self._taken
            else:  # lower than last time, so that level was not the limit
                self._suspected = self._hold = 0
            self._held_until = 0
        self.limit = self._taken = max(1, min(taken, self.limit))
        # Twice at one level is a real limit, not a stray 429: stay there longer each time.
        if self.limit <= self._suspected:
            self._hold = min(max(2 * self._hold, _FIRST_HOLD), _LONGEST_HOLD)
            self._held_until = time.monotonic() + self._hold
            self._step, self._suspected = 1, 0

    def widen(self, level: int) -> None:
        """The service took a request at `level`. Only one at the limit says that more may fit."""
        if level >= self.limit and time.monotonic() >= self._held_until:
            self.limit += self._step
            self._step = min(2 * self._step, self.limit)
