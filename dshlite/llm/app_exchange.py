"""The exchange of an app's own SDK, which `capture` sees as bytes and statuses."""

from __future__ import annotations

import time
from functools import lru_cache

from ..checks.result import explain
from ..dialects import raw
from ..dialects.faults import error_in
from ..errors import DshliteError, ModelError
from ..recordings.calls import HTTP, MALFORMED, RAW, Request
from ..redaction import keep_url_secrets
from ..switches import has_flags, option
from . import own
from .bodies import HttpReply, decode_reply, encode_reply, error_reply, is_a_failure, is_blocked
from .exchange import Exchange
from .hosts import Host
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
        exchange.url = request.body["url"] if request.kind == HTTP else shown_url(url)
        exchange.facts["captured"] = True
        exchange.is_traced = exchange.session.traces_apps
        if exchange.is_traced and exchange.session.keeps_a_trace:
            way_out = f"; {option('no-capture')} leaves them out" if has_flags() else ""
            exchange.session.remark("note", _PROMPTS_ARE_STORED + way_out)
        is_for_own_server = own.is_own_server(url)
        exchange.may_fail |= is_for_own_server
        allowed = exchange.session.allowed_hosts
        self._is_live = is_for_own_server or bool(allowed and Host.of(url).is_among(allowed))
        self._sent = time.monotonic()
        self._time_to_first_bytes: float | None = None
        self._has_ended = False

    def begin(self) -> HttpReply | None:
        exchange = self._exchange
        try:
            if not self._is_live and exchange.play():
                return encode_reply(exchange.request, exchange.reply)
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

    def finish(self, as_sent: HttpReply, broken_by: BaseException | None = None) -> None:
        """End with the decoded body, or as much of it as came. This never raises into the app."""
        if self._has_ended:
            return
        exchange, latency = self._exchange, time.monotonic() - self._sent
        if exchange.request.dialect == RAW and len(as_sent.body) > _LARGEST_RAW_REPLY:
            problem = f"a reply from {exchange.url} is over {_LARGEST_RAW_REPLY >> 20} MB"
            exchange.session.advise("warning", f"{problem}, so it is neither traced nor recorded")
            self.fail(ValueError(problem), as_sent.status, is_a_fault=False)
            return
        try:
            reply = decode_reply(exchange.request, as_sent)
        except MALFORMED as error:
            was_left = not broken_by and _may_be_unread(as_sent)
            self.fail(broken_by or error, as_sent.status, is_a_fault=not was_left)
            return
        exchange.spend(reply)
        if exchange.request.dialect == RAW:
            reported = raw.error_in_reply(reply.body, is_a_models=exchange.request.kind != HTTP)
        else:
            reported = error_in(reply.body)
        if reported and not is_blocked(exchange.request, reply):
            broken_by = ValueError(f"HTTP {as_sent.status} with an error: {reported.message}")
        self._note_attempt(as_sent.status, broken_by, is_a_fault=True)
        if broken_by:
            exchange.break_off(reply, broken_by)
            return
        try:
            exchange.succeed(reply, latency, self._time_to_first_bytes)
        except DshliteError as error:  # the recording cannot be written
            self.refuse(error)

    def fail(
        self, error: BaseException, status: int | None = None, is_a_fault: bool = True
    ) -> None:
        if not self._has_ended:
            self._note_attempt(status, error, is_a_fault)
            self._exchange.fail(error)

    def _note_attempt(
        self, status: int | None, error: BaseException | None, is_a_fault: bool
    ) -> None:
        self._has_ended = True
        seconds = round(time.monotonic() - self._sent, 4)
        attempt = {"status": status, "error": error and str(error), "seconds": seconds}
        self._exchange.attempts.append(attempt)
        if is_a_fault and isinstance(error, Exception):  # any other has cancelled the call
            is_our_own_account = type(error) is ValueError
            kind = "" if is_our_own_account else f"{type(error).__name__}: "
            self._count_as_failed(f"{kind}{error}".rstrip(": "), status)

    def _count_as_failed(self, problem: str, status: int | None) -> None:
        headline = f"the app's model call failed: {quote(problem)}"
        message = explain(headline, url=self._exchange.url, fix=_IF_IT_IS_MEANT)
        error = ModelError(message, status=status, attempts=1, cause=headline)
        self._exchange.fail_the_test_unless_mended(error)


def _may_be_unread(as_sent: HttpReply) -> bool:
    """Whether the app may have left a sound reply before it had read anything of it."""
    is_empty = not as_sent.body and as_sent.headers.get("content-length") != "0"
    return as_sent.status < 300 and is_empty


@lru_cache(maxsize=64)
def shown_url(url: str) -> str:
    return keep_url_secrets(url).partition("?")[0]
