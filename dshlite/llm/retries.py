"""Try a call until it is answered: which faults may pass, how long to wait, and when to stop.

A `Service` runs each call. Once a model is plainly down, its `_Outage` fails later calls at once,
so that a run does not wait for each of them.
"""

from __future__ import annotations

import itertools
import json
import math
import os
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from copy import copy
from typing import Any, TypeVar

from ..checks.result import explain
from ..dialects.shapes import Json
from ..dialects.wire import error_in, quote, service_message
from ..errors import ModelError
from ..redaction import mask_url_secrets, redact
from ..text.display import counted
from .endpoint import Endpoint
from .limiter import Limiter, Slot

__tracebackhide__ = True

T = TypeVar("T")
_LONGEST_WAIT = 60
_MOST_FREE_RETRIES = 30  # so that a request which is always refused ends, however busy the run
_LONGEST_LIMIT_WINDOW = 65  # seconds; rate limits are counted by the second or by the minute
_WAIT_FOR_A_LIMIT_TO_LIFT = 5
_SHORTEST_REST, _LONGEST_REST = 1, 120  # between two probes of a model that is down
_QUICK_FAILURE = 0.05
# The failed attempts that make an outage. A timeout or a 503 may be one moment's or one prompt's,
# so it takes three calls, made one after another.
_FAILURES_IF_LASTING, _FAILURES_IF_PASSING, _MOST_FAILURES_OF_A_CALL = 2, 7, 3

NO_CONNECTION, _BAD_KEY, _NO_QUOTA = "no connection", "bad key", "no quota"  # faults that last
_PASSING_STATUSES = (408, 409, 429, 498)  # 498 is Groq's "capacity exceeded"
_RUN_AGAIN = "the fault is the service's; run again, or raise max_retries"
_REMEDIES = {
    403: "check that this key may use this model",
    404: "check the model's name, and the base URL, which often ends in /v1",
    429: "lower -j or max_concurrency, or run again later",
}
# A spent quota comes as a 429 too, but no wait cures it.
_SPENT_QUOTA = (
    "insufficient_quota|spend_limit|usage_limit_exceeded|balance_exhausted"
    "|exceeded_current_quota"  # Moonshot
    r'|"code": ?"?1113\b'  # Zhipu
    r'|"quotaId": ?"[^"]*PerDay'  # Gemini
)
_MERE_THROTTLE = "#token-limit"  # DashScope calls its limit per minute "insufficient_quota" too

_jitter = random.Random()  # tests may have seeded the shared generator
_places = itertools.count()
_services: dict[Hashable, Service] = {}


def service_for(endpoint: Endpoint) -> Service:
    account = (os.getpid(), endpoint.account)  # a forked child has no requests in flight
    return _services.get(account) or _services.setdefault(account, Service())


class Service:
    """A base URL and the key for it, shared by every client of the process that uses them."""

    def __init__(self) -> None:
        self._limiter = Limiter()
        self._outages: dict[Hashable, _Outage] = {}

    def run(
        self,
        attempt: Callable[[], T],
        endpoint: Endpoint,
        *,
        route: Hashable,
        threads: int | None,
        log: list[Json],
    ) -> T:
        """Call `attempt` until it raises no `Fault`, or raise a `ModelError`.

        `route` tells apart what can be down by itself, such as the model and the proxy. Each
        attempt is added to `log`, as the trace shows it.
        """
        target = (endpoint.url, route, *endpoint.headers.items())
        outage = self._outages.get(target) or self._outages.setdefault(target, _Outage())
        most_in_flight = min(filter(None, [endpoint.max_concurrency, threads]), default=4)
        place = next(_places)  # a call keeps it through its retries, so that none starves
        started, retries = time.monotonic(), 0
        kinds: Counter[str | None] = Counter()  # of this call's faults
        while True:
            outage.raise_if_down()
            slot = self._limiter.admit(place, most_in_flight)
            try:
                outage.raise_if_down(may_probe=True)  # it may have queued long
                reply = attempt()
            except Fault as caught:
                fault = caught.with_traceback(None)
            except BaseException:
                self._limiter.failed(slot)
                raise
            else:
                self._limiter.succeeded(slot)
                outage.answered()
                log.append(_log_entry(slot, 200, None))
                return reply
            log.append(_log_entry(slot, fault.status, endpoint.hide_private(str(fault))))
            seconds = log[-1]["seconds"]
            kinds[fault.lasting] += 1
            free_wait = self._end_failed(slot, fault, endpoint, outage)
            outage.raise_if_still_down(fault, seconds)
            if free_wait is not None and len(log) <= _MOST_FREE_RETRIES:
                time.sleep(free_wait)
            elif fault.retry and retries < endpoint.max_retries:
                retries += 1
                time.sleep(fault.wait(min(retries**2, _LONGEST_WAIT) * _jitter.uniform(0.9, 1.1)))
            else:
                error = _final_error(fault, endpoint, log)
                # A running FakeModel's status is scripted, and says nothing of the next request.
                if fault.lasting == NO_CONNECTION or not endpoint.is_own:
                    outage.count(fault, kinds[fault.lasting], error, started, seconds)
                raise error

    def _end_failed(
        self, slot: Slot, fault: Fault, endpoint: Endpoint, outage: _Outage
    ) -> float | None:
        """End the slot. If a rate limit is to blame, return a wait that costs no retry."""
        if fault.status != 429 or not fault.retry:
            self._limiter.failed(slot)
            return None
        if self._limiter.refused(slot, fault.wait(0)):  # crowded out, so the limiter will wait
            return fault.wait(0)
        may_lift = endpoint.max_retries and not endpoint.is_own and outage.is_rate_limit(fault)
        wait = fault.wait(_WAIT_FOR_A_LIMIT_TO_LIFT)
        return wait if may_lift and wait else None  # retries without a pause outlast no limit


def _log_entry(slot: Slot, status: int | None, error: str | None) -> Json:
    return {"status": status, "error": error, "seconds": round(time.monotonic() - slot.started, 4)}


def _final_error(fault: Fault, endpoint: Endpoint, log: list[Json]) -> ModelError:
    headline = f"the model call failed after {counted(len(log), 'attempt')}: {log[-1]['error']}"
    message = explain(headline, url=endpoint.shown, fix=fault.fix)
    error = ModelError(message, status=fault.status, code=fault.code, attempts=len(log))
    error.reply = fault.reply
    return error


class _Outage:
    """What is known of one model's health. While it is down, an occasional call probes it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_answer = self._counted_until = self._next_probe = -math.inf
        self._failures = 0  # attempts in a row, all with the same kind of fault
        self._kind: str | None = None
        self._error: ModelError | None = None  # one for all calls, so that a report gives it once
        self._rest = 0.0

    def raise_if_down(self, *, may_probe: bool = False) -> None:
        """With `may_probe`, a call that is let through makes the others wait for its result."""
        with self._lock:
            if self._error and time.monotonic() < self._next_probe:
                raise copy(self._error)  # a raised error holds its own test's traceback
            if may_probe:
                self._next_probe = time.monotonic() + self._rest

    def answered(self) -> None:
        with self._lock:
            self._last_answer, self._failures, self._error = time.monotonic(), 0, None

    def is_rate_limit(self, fault: Fault) -> bool:
        """Whether a 429 may still lift, because the model answered within a limit's window."""
        return fault.status == 429 and time.monotonic() - self._last_answer < _LONGEST_LIMIT_WINDOW

    def raise_if_still_down(self, fault: Fault, seconds: float) -> None:
        """An attempt failed after `seconds`. A fault of another kind starts the count afresh."""
        with self._lock:
            is_the_requests = not (fault.retry or fault.lasting)
            if is_the_requests or fault.lasting != self._kind:
                self._kind, self._failures, self._error = fault.lasting, 0, None
            elif self._error:
                self._start_rest(fault, seconds)
                raise copy(self._error)

    def count(
        self, fault: Fault, times: int, error: ModelError, started: float, seconds: float
    ) -> None:
        """A call has given up, after meeting this kind of fault so many `times`.

        It began at `started`, and its last attempt took `seconds`.
        """
        with self._lock:
            is_new_evidence = started >= max(self._counted_until, self._last_answer)
            is_the_models = fault.lasting or (fault.retry and not self.is_rate_limit(fault))
            if not (is_new_evidence and is_the_models):
                return
            self._failures += min(times, _MOST_FAILURES_OF_A_CALL)
            self._counted_until = time.monotonic()
            if self._failures >= (_FAILURES_IF_LASTING if fault.lasting else _FAILURES_IF_PASSING):
                self._error = copy(error)
                if getattr(fault.reply, "status", None) == 200:
                    self._error.reply = None  # the start of an answer is this call's alone
                self._start_rest(fault, seconds)

    def _start_rest(self, fault: Fault, seconds: float) -> None:
        self._rest = min(max(5 * seconds, fault.wait(0), _SHORTEST_REST), _LONGEST_REST)
        if fault.lasting == NO_CONNECTION and seconds <= _QUICK_FAILURE:
            self._rest = 0  # a closed port answers so soon that every call may try it
        self._next_probe = time.monotonic() + self._rest


class Fault(Exception):
    """One failed attempt: what happened, whether another may help, and what the user can do."""

    def __init__(
        self,
        problem: str,
        fix: str = _RUN_AGAIN,
        *,
        status: int | None = None,
        retry: bool = True,
        lasting: str | None = None,
    ) -> None:
        super().__init__(redact(problem))
        self.fix = fix
        self.status = status
        self.retry = retry
        self.lasting = lasting  # its kind, if other calls are sure to meet it too
        self.retry_after: float | None = None
        self.code: object = None  # the service's own
        self.reply: object = None  # as it came, for the gateway to pass on

    def wait(self, default: float) -> float:
        return default if self.retry_after is None else self.retry_after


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
    elif 300 <= status < 400:
        place = quote(mask_url_secrets(headers.get("location", "")))
        problem = f"HTTP {status}: a redirect to {place}"
    fault = Fault(problem, status=status, retry=False)
    fault.code = redact(error.code) if error else None
    text = text or json.dumps(body)
    names_a_quota = re.search(_SPENT_QUOTA, text) and _MERE_THROTTLE not in text
    if status < 300:
        fault.retry, fault.fix = True, "run again; if it persists, check the base URL"
    elif status < 400:
        fault.fix = "a key follows no redirect; use that address as the base URL if you trust it"
    elif status == 401:
        fault.lasting, fault.fix = _BAD_KEY, key_note
    elif status == 402 or (status == 429 and names_a_quota):
        fault.lasting, fault.fix = _NO_QUOTA, "the account's balance or quota is spent; top it up"
    elif status < 500 and status not in _PASSING_STATUSES:
        fault.fix = _REMEDIES.get(status, "correct the request or the settings")
    elif (wait := _retry_after(headers, text)) and wait > _LONGEST_WAIT:
        fault.fix = f"Retry-After asks for {wait:.0f} s, more than {_LONGEST_WAIT}; run again later"
    else:
        fault.retry, fault.retry_after = headers.get("x-should-retry") != "false", wait
        fault.fix = _REMEDIES.get(status, _RUN_AGAIN)
    return fault


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = headers.get(name, "")
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            return max(0.0, mktime_tz(date) - time.time() if date else float(value) * unit)
    delay = re.search(r'"retryDelay": ?"(\d+(?:\.\d+)?)s"', text)  # Google gives it in the body
    return float(delay[1]) if delay else None
