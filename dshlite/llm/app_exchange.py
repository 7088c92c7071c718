"""The exchange of an app's own SDK, which `capture` sees as bytes and statuses."""

from __future__ import annotations

import time
from functools import lru_cache
from typing import Any

from ..answer import ENDED_EARLY
from ..checks.result import explain
from ..dialects import raw
from ..dialects.faults import ServiceError, error_in
from ..dialects.wire import answer_of
from ..errors import DshliteError, ModelError
from ..recordings.calls import (
    CANCELLED,
    ERROR,
    GIVEN_UP,
    HTTP,
    LEFT,
    MALFORMED,
    RAW,
    Reply,
    Request,
)
from ..redaction import keep_url_secrets
from ..switches import has_flags, option
from . import own
from .bodies import (
    HttpReply,
    RecordedFault,
    acted_out,
    decode_reply,
    encode_reply,
    ending_of,
    error_reply,
    fault_of,
    is_a_failure,
    is_blocked,
)
from .exchange import Exchange, read_past_the_end
from .http.faults import quote

_PROMPTS_ARE_STORED = "the app's own prompts and answers are stored in the trace"
_IF_IT_IS_MEANT = (
    "check the service and the key; if the test is about what the app does when its model fails, "
    "make the call inside capture(allow_errors=True)"
)
_LARGEST_RAW_REPLY = 32 * 2**20


class AppExchange:
    """Call `begin`. If that gives no reply, send the request, and then `finish` or `fail`."""

    def __init__(self, request: Request, url: str) -> None:
        self._exchange = exchange = Exchange(request)
        self.context = exchange.context
        self.fault: RecordedFault | None = None  # to act out, in place of sending the request
        exchange.url = request.body["url"] if request.kind == HTTP else shown_url(url)
        exchange.facts["captured"] = True
        exchange.is_traced = exchange.session.traces_apps
        if exchange.is_traced and exchange.session.keeps_a_trace:
            way_out = f"; {option('no-capture')} leaves them out" if has_flags() else ""
            exchange.session.remark("note", _PROMPTS_ARE_STORED + way_out)
        is_for_own_server = own.is_own_server(url)
        exchange.may_fail |= is_for_own_server
        self._is_live = is_for_own_server or exchange.session.allows(url)
        self._sent = time.monotonic()
        self._time_to_first_bytes: float | None = None
        self._has_ended = False

    def begin(self) -> HttpReply | None:
        exchange = self._exchange
        try:
            if not self._is_live and exchange.play():
                return encode_reply(exchange.request, exchange.reply)
            if exchange.recorded_fault:
                self.fault = acted_out(exchange.request, exchange.recorded_fault)
            exchange.require_budget()
        except DshliteError as error:
            return self.refuse(error)
        return None

    def refuse(self, error: Exception) -> HttpReply:
        """Answer with a 400, since an exception would make some SDKs try again."""
        self._exchange.fail(error)
        self._exchange.fail_the_test(error, is_raised=False)
        return error_reply(400, str(error))

    def head(self, status: int) -> None:
        """An app need not read the body of an error, so its status alone must count."""
        if status >= 400 and is_a_failure(self._exchange.request, status):
            self._count_as_failed(f"HTTP {status}", status)

    def first_bytes(self) -> None:
        if self._exchange.request.streams:
            self._time_to_first_bytes = time.monotonic() - self._sent

    def finish(self, as_sent: HttpReply, broken_by: BaseException | None, is_whole: bool) -> None:
        """End with the decoded body, or as much of it as came. This never raises into the app."""
        if self._has_ended:
            return
        exchange, latency = self._exchange, time.monotonic() - self._sent
        if exchange.request.dialect == RAW and len(as_sent.body) > _LARGEST_RAW_REPLY:
            problem = f"a reply from {exchange.url} is over {_LARGEST_RAW_REPLY >> 20} MB"
            exchange.session.advise("warning", f"{problem}, so it is neither traced nor recorded")
            self._has_ended = True
            exchange.fail(ValueError(problem))
            return
        try:
            reply = decode_reply(exchange.request, as_sent)
        except MALFORMED as error:
            was_left = as_sent.status < 300 and not is_whole
            if not (as_sent.body or is_whole):
                error.args = (f"HTTP {as_sent.status}, whose body the app did not read",)
            ending = ending_of(broken_by) if broken_by else LEFT if was_left else ERROR
            self._end_short(broken_by or error, ending, as_sent)
            exchange.fail(broken_by or error)
            return
        exchange.spend(reply)
        if reported := self._error_in(reply):
            breakdown = ValueError(f"HTTP {as_sent.status} with an error: {reported.message}")
            self._end_short(breakdown, ERROR, as_sent, reply.events)
            exchange.break_off(reply, breakdown)
        elif broken_by:
            self._end_short(broken_by, ending_of(broken_by), as_sent, reply.events)
            exchange.break_off(reply, broken_by)
        else:
            self._succeed(reply, as_sent, latency, is_whole)

    def fail(self, error: BaseException) -> None:
        """End a call that got no reply, or none that can be decoded."""
        if not self._has_ended:
            self._end_short(error, ending_of(error), None)
            self._exchange.fail(error)

    def _error_in(self, reply: Reply) -> ServiceError | None:
        request = self._exchange.request
        if request.dialect == RAW:
            return raw.error_in_reply(reply.body, is_a_models=request.kind != HTTP)
        return None if is_blocked(request, reply) else error_in(reply.body)

    def _succeed(self, reply: Reply, as_sent: HttpReply, latency: float, is_whole: bool) -> None:
        self._note_attempt(as_sent.status, None)
        if not is_whole and _lacks_its_end(self._exchange.request, reply):
            self._exchange.keep_fault(fault_of(self._exchange.request, LEFT, as_sent, reply.events))
        try:
            self._exchange.succeed(reply, latency, self._time_to_first_bytes)
        except DshliteError as error:  # the recording cannot be written
            self.refuse(error)

    def _end_short(
        self,
        error: BaseException,
        ending: str,
        as_sent: HttpReply | None,
        events: list[Any] | None = None,
    ) -> None:
        status = as_sent and as_sent.status
        self._note_attempt(status, error)
        is_the_apps_choice = ending in GIVEN_UP
        if not is_the_apps_choice and self.fault and self.fault.ending in GIVEN_UP:
            self._exchange.fail_the_test(read_past_the_end(), is_raised=False)
            return
        if not is_the_apps_choice:
            kind = "" if type(error) is ValueError else f"{type(error).__name__}: "  # else ours
            self._count_as_failed(f"{kind}{error}".rstrip(": "), status)
        waited = {"seconds": round(time.monotonic() - self._sent, 1)} if ending == CANCELLED else {}
        request = self._exchange.request
        self._exchange.keep_fault(fault_of(request, ending, as_sent, events, **waited))

    def _note_attempt(self, status: int | None, error: BaseException | None) -> None:
        self._has_ended = True
        seconds = round(time.monotonic() - self._sent, 4)
        attempt = {"status": status, "error": error and str(error), "seconds": seconds}
        self._exchange.attempts.append(attempt)

    def _count_as_failed(self, problem: str, status: int | None) -> None:
        headline = f"the app's model call failed: {quote(problem)}"
        message = explain(headline, url=self._exchange.url, fix=_IF_IT_IS_MEANT)
        error = ModelError(message, status=status, attempts=1, cause=headline)
        self._exchange.fail_the_test_unless_mended(error)


def _lacks_its_end(request: Request, reply: Reply) -> bool:
    """Of a reply that the app has left: whether more was to come. JSON that parses is whole."""
    if request.dialect == RAW:
        return "json" not in reply.body
    if reply.events is None:
        return False
    return answer_of(request.dialect, reply.body).finish_reason == ENDED_EARLY


@lru_cache(maxsize=64)
def shown_url(url: str) -> str:
    return keep_url_secrets(url).partition("?")[0]
