"""Tell when a model is plainly down, so that later calls need not each wait to find that out.

A model is first up, then suspect, then down. While it is suspect, a call gets one attempt. While
it is down, calls fail at once, except for an occasional probe. Any answer makes it up again.
"""

from __future__ import annotations

import copy
import math
import threading

from ...errors import ModelError
from .faults import Fault

# A timeout or a 503 may be one prompt's or one moment's, so it takes this many failed attempts,
# made by calls one after another, to suspect the model.
_FAILURES_TO_SUSPECT = 6
_LONGEST_LIMIT_WINDOW = 65  # seconds; rate limits are counted by the second or by the minute
_REST_AFTER_REFUSED_KEY = 5
_SHORTEST_REST, _LONGEST_REST = 1, 120
_REST_PER_SECOND_PROBED = 5
_QUICK_FAILURE = 0.05  # a closed port answers so soon that every call may try it


class Outage:
    """What is known of one model's health."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_answer = -math.inf
        self._failures = 0
        self._counted_until = -math.inf
        self._suspected: tuple[Fault, ModelError] | None = None
        self._rest = 0.0
        self._next_probe = -math.inf

    def raise_if_down(self, now: float, *, may_probe: bool = False) -> None:
        """With `may_probe`, a call that is let through makes the others wait for its result."""
        with self._lock:
            if self._suspected and now < self._next_probe:
                raise self._error()
            if self._suspected and may_probe:
                self._next_probe = now + self._rest

    def answered(self, now: float) -> None:
        with self._lock:
            self._last_answer = now
            self._forget()

    def may_be_rate_limit(self, fault: Fault, now: float) -> bool:
        """Whether a 429 may still lift, because the model answered within a limit's window."""
        return fault.status == 429 and now - self._last_answer < _LONGEST_LIMIT_WINDOW

    def raise_if_confirmed(self, fault: Fault, seconds: float, now: float) -> None:
        """An attempt failed after `seconds`. If that bears out a suspicion, the model is down."""
        with self._lock:
            if not (fault.retry or fault.lasting):  # the service is there, and faults the request
                self._forget()
            elif self._suspected and _is_alike(fault, self._suspected[0]):
                self._start_rest(fault, seconds, now)
                raise self._error()
            elif self._suspected:
                self._forget()

    def gave_up(
        self, fault: Fault, error: ModelError, started: float, seconds: float, now: float
    ) -> None:
        """A call that began at `started` has no attempt left. Its last one took `seconds`."""
        with self._lock:
            if fault.lasting:
                self._suspected = self._suspected or (fault, _for_other_calls(error))
                if error.attempts > 1 and not fault.status:  # its own retries have confirmed it
                    self._start_rest(fault, seconds, now)
            elif fault.retry and not self.may_be_rate_limit(fault, now):
                is_new_evidence = started >= max(self._counted_until, self._last_answer)
                if is_new_evidence:
                    self._failures += min(error.attempts, _FAILURES_TO_SUSPECT // 2)
                    self._counted_until = now
                if self._failures >= _FAILURES_TO_SUSPECT:
                    self._suspected = self._suspected or (fault, _for_other_calls(error))

    def _start_rest(self, fault: Fault, seconds: float, now: float) -> None:
        if fault.lasting and fault.status:
            self._rest = _REST_AFTER_REFUSED_KEY
        elif fault.lasting and seconds <= _QUICK_FAILURE:
            self._rest = 0
        else:
            wanted = max(_REST_PER_SECOND_PROBED * seconds, fault.retry_after or 0, _SHORTEST_REST)
            self._rest = min(wanted, _LONGEST_REST)
        self._next_probe = now + self._rest

    def _forget(self) -> None:
        self._failures, self._suspected = 0, None
        self._rest, self._next_probe = 0, -math.inf

    def _error(self) -> ModelError:
        """Every call gets the same message, so that a report gives it once."""
        assert self._suspected
        return copy.copy(self._suspected[1])  # a raised error holds its own test's traceback


def _for_other_calls(error: ModelError) -> ModelError:
    """Under HTTP 200, the reply may hold the start of an answer, which is this call's alone."""
    shared = copy.copy(error)
    if getattr(error.reply, "status", None) == 200:
        shared.reply = None
    return shared


def _is_alike(fault: Fault, earlier: Fault) -> bool:
    if fault.lasting or earlier.lasting:
        return (fault.lasting, fault.status) == (earlier.lasting, earlier.status)
    return True  # a service that is down may time out now, and answer 502 or 503 next
