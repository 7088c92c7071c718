"""Make one call's attempts, with the right wait between them, until one succeeds."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any, TypeVar

from ...checks.result import explain
from ...errors import ModelError
from ...text.display import counted
from .clock import Clock
from .endpoint import Endpoint
from .faults import Fault
from .limiter import Limiter, Turn
from .outage import Outage

__tracebackhide__ = True

Reply = TypeVar("Reply")
LONGEST_WAIT = 60
_MOST_FREE_RETRIES = 20  # so that a request which is always refused ends, however busy the run
_WAIT_FOR_A_LIMIT_TO_LIFT = 5

_jitter = random.Random()  # tests may have seeded the shared generator


class Attempts:
    def __init__(
        self,
        endpoint: Endpoint,
        limiter: Limiter,
        outage: Outage,
        clock: Clock,
        log: list[dict[str, Any]],
    ) -> None:
        self._endpoint = endpoint
        self._limiter = limiter
        self._outage = outage
        self._clock = clock
        self._log = log
        self._started = clock.now()
        self._retries = 0
        self._served_at_refusal: int | None = None

    def run(self, attempt: Callable[[], Reply], most_in_flight: int) -> Reply:
        place = self._limiter.take_place()
        while True:
            self._outage.raise_if_down(self._clock.now())
            turn = self._limiter.admit(place, most_in_flight)
            try:
                self._outage.raise_if_down(turn.started, may_probe=True)  # it may have queued long
                reply = attempt()
            except Fault as caught:
                fault = caught.with_traceback(None)
            except BaseException:
                self._limiter.failed(turn)
                raise
            else:
                self._limiter.succeeded(turn)
                self._outage.answered(self._clock.now())
                self._note(turn, 200, None)
                return reply
            self._clock.sleep(self._pause_after(fault, turn))

    def _note(self, turn: Turn, status: int | None, error: str | None) -> float:
        seconds = round(self._clock.now() - turn.started, 4)
        self._log.append({"status": status, "error": error, "seconds": seconds})
        return seconds

    def _pause_after(self, fault: Fault, turn: Turn) -> float:
        """End the turn, and return the seconds until the next attempt; raise if there is none."""
        seconds = self._note(turn, fault.status, self._endpoint.hide_private(str(fault)))
        asked_wait = fault.retry_after or 0
        is_throttled = fault.status == 429 and fault.retry and asked_wait <= LONGEST_WAIT
        if is_throttled:
            was_crowded_out = self._limiter.refused(turn, asked_wait)
        else:
            self._limiter.failed(turn)
        self._outage.raise_if_confirmed(fault, seconds, self._clock.now())
        if not fault.retry:
            raise self._give_up(fault)
        if asked_wait > LONGEST_WAIT:
            fault.fix = (
                f"Retry-After asks for {asked_wait:.0f} s, and the longest wait is "
                f"{LONGEST_WAIT} s; run again later"
            )
            raise self._give_up(fault)
        if is_throttled and len(self._log) <= _MOST_FREE_RETRIES:
            if self._others_were_served():  # it is a queue, and it moves
                self._retries = 0
            if was_crowded_out:  # the limiter now does the waiting
                return asked_wait
        return self._spend_a_retry(fault)

    def _others_were_served(self) -> bool:
        """Whether the service has answered another call since it last refused this one."""
        before, self._served_at_refusal = self._served_at_refusal, self._limiter.served
        return before is not None and before < self._limiter.served

    def _spend_a_retry(self, fault: Fault) -> float:
        if self._retries < self._endpoint.max_retries:
            self._retries += 1
            if fault.retry_after is not None:
                return fault.retry_after
            return min(self._retries**2, LONGEST_WAIT) * _jitter.uniform(0.9, 1.1)
        if self._may_outwait(fault):
            return _WAIT_FOR_A_LIMIT_TO_LIFT
        raise self._give_up(fault)

    def _may_outwait(self, fault: Fault) -> bool:
        """A limit per minute outlasts the usual retries, if the service names no time to wait."""
        wants_retries = self._endpoint.max_retries > 0 and not self._endpoint.is_own
        is_in_time = self._clock.now() - self._started < 2 * LONGEST_WAIT
        may_lift = self._outage.may_be_rate_limit(fault, self._clock.now())
        return wants_retries and is_in_time and may_lift and fault.retry_after is None

    def _give_up(self, fault: Fault) -> ModelError:
        attempts, last = len(self._log), self._log[-1]
        headline = f"the model call failed after {counted(attempts, 'attempt')}: {last['error']}"
        message = explain(headline, url=self._endpoint.shown, fix=fault.fix)
        error = ModelError(message, status=fault.status, code=fault.code, attempts=attempts)
        error.reply = fault.reply
        # A running FakeModel's fault is scripted, and says nothing of the next request.
        is_unreachable = fault.lasting and not fault.status
        if is_unreachable or not self._endpoint.is_own:
            self._outage.gave_up(fault, error, self._started, last["seconds"], self._clock.now())
        return error
