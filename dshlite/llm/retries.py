"""Make one call's attempts, with the right wait between them, until one succeeds."""

from __future__ import annotations

import copy
import json
import math
import os
import random
import re
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from ..checks.result import explain
from ..dialects.wire import error_in, quote, service_message
from ..errors import ModelError
from ..redaction import keep_url_secrets, redact
from ..text.display import counted
from .endpoint import Endpoint
from .limiter import Clock, Limiter, Turn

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


RUN_AGAIN = "the fault is the service's; run again, or raise max_retries"
_REMEDIES = {
    403: "check that this key may use this model",
    404: "check the model's name, and the base URL, which often ends in /v1",
    429: "lower -j or max_concurrency, or run again later",
}
_PASSING_STATUSES = (408, 409, 429, 498)  # 498 is Groq's "capacity exceeded"

# A spent quota comes as a 429 too, but no wait cures it.
_SPENT_QUOTA = (
    "insufficient_quota|spend_limit|usage_limit_exceeded|balance_exhausted"
    "|exceeded_current_quota"  # Moonshot
    r'|"code": ?"?1113\b'  # Zhipu
    r'|"quotaId": ?"[^"]*PerDay'  # Gemini
)
_MERE_THROTTLE = "#token-limit"  # DashScope calls its limit per minute "insufficient_quota" too


class Fault(Exception):
    """One failed attempt."""

    def __init__(
        self,
        problem: str,
        fix: str = RUN_AGAIN,
        *,
        status: int | None = None,
        retry: bool = True,
        retry_after: float | None = None,
        lasting: bool = False,
    ) -> None:
        super().__init__(redact(problem))
        self.fix = fix
        self.status = status
        self.retry = retry
        self.retry_after = retry_after
        self.lasting = lasting  # no connection, or with a status: a bad key or a spent quota
        self.code: object = None  # the service's own
        self.reply: object = None  # as it came, for the gateway to pass on


def http_fault(
    status: int, headers: Mapping[str, str], text: str, body: Any, key_note: str
) -> Fault:
    """The fault of a reply that holds no answer. `body` is `text` parsed, if that is JSON.

    Under a 200, the status that the body's error names decides what happens next.
    """
    error = error_in(body)
    problem = f"HTTP {status}: {service_message(text, body)}"
    if 200 <= status < 300:
        problem = f"HTTP {status} without an answer: {service_message(text, body)}"
        status = (error and error.status) or status
    fault = _classify(problem, status, headers, text or json.dumps(body), key_note)
    fault.code = redact(error.code) if error else None
    return fault


def _classify(
    problem: str, status: int, headers: Mapping[str, str], text: str, key_note: str
) -> Fault:
    if status < 300:
        return Fault(problem, "run again; if it persists, check the base URL", status=status)
    if status < 400:
        place = quote(keep_url_secrets(headers.get("location", "")))
        fix = "a key follows no redirect; use that address as the base URL if you trust it"
        return Fault(f"HTTP {status}: a redirect to {place}", fix, status=status, retry=False)
    if status == 401:
        return Fault(problem, key_note, status=status, retry=False, lasting=True)
    names_a_quota = re.search(_SPENT_QUOTA, text) and _MERE_THROTTLE not in text
    if status == 402 or (status == 429 and names_a_quota):
        fix = "the account's balance or quota is spent; top it up"
        return Fault(problem, fix, status=status, retry=False, lasting=True)
    may_pass = status in _PASSING_STATUSES or status >= 500
    fix = _REMEDIES.get(status, RUN_AGAIN if may_pass else "correct the request or the settings")
    retry = may_pass and headers.get("x-should-retry") != "false"
    return Fault(problem, fix, status=status, retry=retry, retry_after=_retry_after(headers, text))


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time() if date else float(value) * unit)
        except (ValueError, OverflowError):
            continue
    delay = re.search(r'"retryDelay": ?"(\d+(?:\.\d+)?)s"', text)  # Google gives it in the body
    return float(delay[1]) if delay else None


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


class Service:
    """A base URL and the key for it, shared by every client of the process that uses them."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._limiter = Limiter(clock)
        self._outages: dict[Hashable, Outage] = {}

    def run(
        self,
        attempt: Callable[[], Reply],
        endpoint: Endpoint,
        *,
        route: Hashable,
        threads: int | None,
        log: list[dict[str, Any]],
    ) -> Reply:
        """Call `attempt` until it raises no `Fault`, or raise a `ModelError`.

        `route` tells apart what can be down by itself, such as the model and the proxy. Each
        attempt is added to `log`, as the trace shows it.
        """
        target = (endpoint.url, route, *endpoint.headers.items())
        outage = self._outages.get(target) or self._outages.setdefault(target, Outage())
        attempts = Attempts(endpoint, self._limiter, outage, self._clock, log)
        return attempts.run(attempt, endpoint.most_in_flight(threads))


_services: dict[Hashable, Service] = {}


def service_for(endpoint: Endpoint) -> Service:
    account = (os.getpid(), endpoint.account)  # a forked child has no requests in flight
    return _services.get(account) or _services.setdefault(account, Service(Clock()))
