"""Make attempts until one succeeds, and spare later calls a service that cannot work."""

from __future__ import annotations

import copy
import os
import random
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ...checks.result import explain
from ...errors import ModelError
from ...text.display import counted
from .clock import Clock
from .endpoint import Endpoint
from .faults import Fault
from .limiter import Limiter

__tracebackhide__ = True

T = TypeVar("T")
LONGEST_WAIT = 60
_MOST_FREE_RETRIES = 20  # so that a request which is always refused ends, however busy the run
_LOCKOUT_SECONDS = 5
_MOST_UNANSWERED = 3  # calls in a row, after which retries only make each test wait longer
_QUICK_FAILURE = 0.05  # trying again costs so little that every call may

_jitter = random.Random()  # tests may have seeded the shared generator


class _Outage:
    """A fault that every call would meet. They all get one message, so a report gives it once."""

    def __init__(self, error: ModelError) -> None:
        self._error = error
        self.status = error.status
        self.next_try = 0.0

    def error(self) -> ModelError:
        return copy.copy(self._error)  # a raised error holds its own test's traceback


_limiters: dict[Hashable, Limiter] = {}
_outages: dict[Hashable, _Outage] = {}
_unanswered: dict[Hashable, int] = {}


class Retrier:
    """The attempts of one call. Each is added to `log`, as the trace shows it."""

    def __init__(self, endpoint: Endpoint, route: Hashable, log: list[dict[str, Any]]) -> None:
        self._endpoint = endpoint
        self._log = log
        account = (os.getpid(), endpoint.account)  # a forked child has none of these in flight
        self._limiter = _limiters.get(account) or _limiters.setdefault(account, Limiter(Clock()))
        self._target = (endpoint.url, route, *endpoint.headers.items())
        self._retries = 0
        self._served_at_refusal: int | None = None

    def run(self, attempt: Callable[[], T], most_in_flight: int) -> T:
        place = self._limiter.take_place()
        while True:
            turn = self._limiter.admit(place, most_in_flight)
            try:
                outage = _outages.get(self._target)
                if outage and turn.started < outage.next_try:
                    raise outage.error()
                result = attempt()
            except Fault as caught:
                fault = caught.with_traceback(None)
            except BaseException:
                self._limiter.failed(turn)
                raise
            else:
                self._limiter.succeeded(turn)
                self._note(turn.started, 200, None)
                _outages.pop(self._target, None)
                return result
            self._note(turn.started, fault.status, str(fault))
            crowded_out = False
            if fault.status == 429 and fault.retry and (fault.retry_after or 0) <= LONGEST_WAIT:
                crowded_out = self._limiter.refused(turn, fault.retry_after or 0)
            else:
                self._limiter.failed(turn)
            time.sleep(self._pause(fault, crowded_out))

    def _note(self, started: float, status: int | None, error: str | None) -> None:
        seconds = round(time.monotonic() - started, 4)
        self._log.append({"status": status, "error": error, "seconds": seconds})
        if status:
            _unanswered.pop(self._target, None)

    def _pause(self, fault: Fault, crowded_out: bool) -> float:
        """Seconds until the next attempt; raise if there is to be none."""
        self._recall_outage(fault)
        if not fault.retry:
            raise self._give_up(fault)
        if (fault.retry_after or 0) > LONGEST_WAIT:
            fault.fix = (
                f"Retry-After asks for {fault.retry_after:.0f} s, and the longest wait is "
                f"{LONGEST_WAIT} s; run again later"
            )
            raise self._give_up(fault)
        if fault.status == 429 and len(self._log) <= _MOST_FREE_RETRIES:
            served, self._served_at_refusal = self._served_at_refusal, self._limiter.served
            if crowded_out:  # the limiter now does the waiting
                return fault.retry_after or 0
            if served is not None and served < self._limiter.served:  # a queue, but it moves
                self._retries = 0
        is_silent = _unanswered.get(self._target, 0) >= _MOST_UNANSWERED
        if self._retries >= self._endpoint.max_retries or is_silent:
            raise self._give_up(fault)
        self._retries += 1
        if fault.retry_after is not None:
            return fault.retry_after
        return min(self._retries**2, LONGEST_WAIT) * _jitter.uniform(0.9, 1.1)

    def _recall_outage(self, fault: Fault) -> None:
        outage = _outages.get(self._target)
        if outage and fault.lasting and fault.status == outage.status:
            self._rest(outage)
            raise outage.error()
        _outages.pop(self._target, None)

    def _rest(self, outage: _Outage) -> None:
        """Servers come back, so calls keep trying, but for a tenth of the time at most."""
        seconds = self._log[-1]["seconds"]
        rest = 10 * seconds if seconds > _QUICK_FAILURE else 0
        outage.next_try = time.monotonic() + (_LOCKOUT_SECONDS if outage.status else rest)

    def _give_up(self, fault: Fault) -> ModelError:
        attempts = len(self._log)
        headline = f"the model call failed after {counted(attempts, 'attempt')}: {fault}"
        message = explain(headline, url=self._endpoint.shown, fix=fault.fix)
        error = ModelError(message, status=fault.status, code=fault.code, attempts=attempts)
        if self._endpoint.is_own and (fault.status or not fault.lasting):
            return error  # a FakeModel's fault is scripted, and says nothing of the next request
        if fault.lasting:
            outage = _outages.setdefault(self._target, _Outage(error))
            if attempts > 1 and not fault.status:  # one failure, or one refusal, proves nothing
                self._rest(outage)
            return outage.error()
        if attempts > 1 and not fault.status:
            _unanswered[self._target] = _unanswered.get(self._target, 0) + 1
        return error
