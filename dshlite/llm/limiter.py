"""Learn from 429s how much a service takes, and hold requests back to that.

A service limits either the requests in flight (the width) or the requests per second (the pace),
and a 429 does not say which. So there is a bound on each, and a refusal narrows the one that
explains it.
"""

from __future__ import annotations

import heapq
import itertools
import math
import threading
import time
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

_WINDOW = 1.03  # a second, and a margin for requests that reach the service unevenly
_FIRST_HOLD, _LONGEST_HOLD = 1.0, 16.0


class _Bound:
    """A limit that drops to what the service took, then feels its way up again."""

    def __init__(self) -> None:
        self.limit = math.inf
        self._taken = math.inf  # the level at the last refusal
        self._suspected = 0.0  # the level at the one before, until it is confirmed
        self._step = 1.0
        self._hold = 0.0
        self._held_until = 0.0

    def narrow(self, taken: float, now: float) -> None:
        """The service refused a request when it had taken `taken` others."""
        taken = min(taken, self.limit - 1)  # the count runs high when calls end meanwhile
        if taken >= self._taken:
            self._suspected = self._taken
        else:  # lower than last time, so that level was not the limit
            self._suspected = self._hold = 0
        self._held_until = now
        self.lower(taken, now)

    def lower(self, taken: float, now: float) -> None:
        """As a burst's refusals come in, the count of requests taken falls to the true one."""
        self.limit = self._taken = max(1, min(taken, self.limit))
        # Twice at one level is a real limit, not a stray 429: stay there longer each time.
        if self.limit <= self._suspected:
            self._hold = min(max(2 * self._hold, _FIRST_HOLD), _LONGEST_HOLD)
            self._held_until = now + self._hold
            self._step = 1
            self._suspected = 0

    def widen(self, level: int, now: float) -> None:
        """The service took a request at `level`. Only one at the limit says that more may fit."""
        if level >= self.limit and now >= self._held_until:
            self.limit += self._step
            self._step = min(2 * self._step, self.limit)


@dataclass(eq=False)
class Turn:
    """One admitted request."""

    started: float
    in_flight: int  # this one included, as below
    in_window: int
    served_before: int


class _Waiter(NamedTuple):
    place: int
    wakeup: threading.Condition


class Limiter:
    def __init__(self, clock: Clock) -> None:
        self.served = 0
        self._clock = clock
        self._lock = threading.Lock()
        self._places = itertools.count()
        self._queue: list[_Waiter] = []  # a heap, with the earliest place first
        self._flying: set[Turn] = set()
        self._window: deque[Turn] = deque()  # the last second's requests, less the refused
        self._width, self._pace = _Bound(), _Bound()
        self._blamed = self._width
        self._blamed_at = -math.inf
        self._most_at_once = 0  # that the service has been seen to take
        self._paused_until = 0.0

    def take_place(self) -> int:
        """A place in the queue. A call keeps it through its retries, so that none starves."""
        return next(self._places)

    def admit(self, place: int, most_in_flight: int) -> Turn:
        """Wait until a request may start. Every turn must be ended by one of the methods below."""
        with self._lock:
            waiter = _Waiter(place, threading.Condition(self._lock))
            heapq.heappush(self._queue, waiter)
            try:
                while (seconds := self._seconds_to_wait(waiter, most_in_flight)) > 0:
                    self._clock.wait(waiter.wakeup, seconds)
                return self._start()
            finally:
                self._queue.remove(waiter)
                heapq.heapify(self._queue)
                self._wake_next()

    def succeeded(self, turn: Turn) -> None:
        with self._lock:
            now = self._clock.now()
            # Refusals come quickly, so a request that has been out this long was taken.
            midway = (turn.started + now) / 2
            at_once = sum(other.started <= midway for other in self._flying)
            self._most_at_once = max(self._most_at_once, at_once)
            self.served += 1
            if turn.started > self._blamed_at:  # or its levels count requests that were refused
                self._width.widen(turn.in_flight, now)
                self._pace.widen(turn.in_window, now)
            self._end(turn)

    def refused(self, turn: Turn, retry_after: float) -> bool:
        """Learn from a 429. Return whether the process's other calls crowded this one out."""
        with self._lock:
            now = self._clock.now()
            self._end(turn)
            if turn in self._window:
                self._window.remove(turn)
            beside = len(self._flying) + self.served - turn.served_before
            is_of_the_same_burst = turn.started <= self._blamed_at
            if not is_of_the_same_burst:
                self._blamed, self._blamed_at = self._bound_to_blame(beside), now
            if self._blamed is self._pace:
                taken = len(self._window)
                self._most_at_once = 0  # to be seen again, in case it is the width that shrank
                self._paused_until = max(self._paused_until, now + retry_after)
            else:
                taken = beside
            if is_of_the_same_burst:
                self._blamed.lower(taken, now)
            else:
                self._blamed.narrow(taken, now)
            others_used_this_second = bool(self._window) and bool(self._queue)
            return beside > 0 or others_used_this_second

    def failed(self, turn: Turn) -> None:
        """End a turn that says nothing about the service's limits."""
        with self._lock:
            self._end(turn)

    def _bound_to_blame(self, beside: int) -> _Bound:
        """Which limit explains a refusal, when `beside` other requests were being served."""
        has_taken_more_at_once = beside < max(1, self._most_at_once)
        if has_taken_more_at_once:
            return self._pace
        # Slow calls that all began within a second fit either limit, so try each in turn.
        fits_both = self._width.limit < math.inf and 0 < len(self._window) <= beside
        return self._pace if fits_both and self._blamed is self._width else self._width

    def _seconds_to_wait(self, waiter: _Waiter, most_in_flight: int) -> float:
        now = self._clock.now()
        while self._window and self._window[0].started + _WINDOW <= now:
            self._window.popleft()
        if not self._window:  # slow calls that are a second old were taken; do not await their end
            self._width.widen(len(self._flying), now)
        is_full = len(self._flying) >= min(most_in_flight, self._width.limit)
        if is_full or waiter is not self._queue[0]:
            return math.inf
        if len(self._window) >= self._pace.limit:
            return self._window[0].started + _WINDOW - now
        return self._paused_until - now

    def _start(self) -> Turn:
        turn = Turn(self._clock.now(), len(self._flying) + 1, len(self._window) + 1, self.served)
        self._flying.add(turn)
        self._window.append(turn)
        return turn

    def _end(self, turn: Turn) -> None:
        self._flying.discard(turn)
        self._wake_next()

    def _wake_next(self) -> None:
        if self._queue:
            self._queue[0].wakeup.notify()


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def wait(self, wakeup: threading.Condition, seconds: float) -> None:
        """Sleep until `wakeup` is notified, for `seconds` at most."""
        wakeup.wait(min(seconds, 1.0))  # Windows cannot interrupt a long wait
