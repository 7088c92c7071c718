"""The exchange of an app's own SDK, which `capture` sees as bytes and statuses."""

from __future__ import annotations

import time
from functools import lru_cache

from ..dialects.faults import error_in
from ..dialects.routes import Route
from ..dialects.shapes import Json
from ..errors import DshliteError
from ..recordings.calls import CHAT, MALFORMED, Model, Request
from ..redaction import keep_url_secrets
from . import own
from .bodies import HttpReply, decode_reply, encode_reply, error_reply, is_blocked
from .exchange import Exchange

_PROMPTS_ARE_STORED = (
    "the app's own prompts and answers are stored in the trace; --no-capture leaves them out"
)


def app_exchange(route: Route, url: str, body: Json) -> AppExchange | None:
    """Begin to follow a call. None if it goes to a gateway, which makes the exchange itself."""
    server = own.server_at(url)
    if server and (callers := own.servers.get(server)):
        callers.expect(body)
        return None
    request = Request(route.kind, body, Model(route.model), route.dialect, route.streams)
    return AppExchange(request, url, is_for_fake_model=server is not None)


def refuse(url: str, error: DshliteError) -> HttpReply:
    """Keep a call from the network although its body is not known."""
    return AppExchange(Request(CHAT, {}, Model(None)), url, is_for_fake_model=False).refuse(error)


class AppExchange:
    """Call `begin`. If that gives no reply, send the request, and then `finish` or `fail`."""

    def __init__(self, request: Request, url: str, is_for_fake_model: bool) -> None:
        self._exchange = Exchange(request)
        self._exchange.url = shown_url(url)
        self._exchange.facts["captured"] = True
        self._exchange.is_traced = self._exchange.session.traces_apps
        if self._exchange.is_traced:
            self._exchange.session.remark("note", _PROMPTS_ARE_STORED)
        self._is_for_fake_model = is_for_fake_model
        self._sent = time.monotonic()
        self._time_to_first_bytes: float | None = None
        self._has_ended = False

    def begin(self) -> HttpReply | None:
        exchange = self._exchange
        try:
            if not self._is_for_fake_model and exchange.play():
                return encode_reply(exchange.request, exchange.reply)
            exchange.require_budget()
        except DshliteError as error:
            return self.refuse(error)
        return None

    def refuse(self, error: Exception) -> HttpReply:
        """Answer with a 400, since an exception would make some SDKs try again."""
        self._exchange.fail(error)
        self._exchange.keep_from_being_swallowed(error)
        return error_reply(400, str(error))

    def first_bytes(self) -> None:
        if self._exchange.request.streams:
            self._time_to_first_bytes = time.monotonic() - self._sent

    def finish(self, as_sent: HttpReply, broken_by: BaseException | None = None) -> None:
        """End with the decoded body, or as much of it as came. This never raises into the app."""
        if self._has_ended:
            return
        exchange, latency = self._exchange, time.monotonic() - self._sent
        try:
            reply = decode_reply(exchange.request, as_sent)
        except MALFORMED as error:
            self.fail(broken_by or error, as_sent.status)
            return
        exchange.spend(reply)
        reported = error_in(reply.body)
        if reported and not is_blocked(exchange.request, reply):
            broken_by = ValueError(f"the service failed while answering: {reported.message}")
        self._note_attempt(as_sent.status, broken_by)
        if broken_by:
            exchange.break_off(reply, broken_by)
            return
        try:
            exchange.succeed(reply, latency, self._time_to_first_bytes)
        except DshliteError as error:  # the recording cannot be written
            self.refuse(error)

    def fail(self, error: BaseException, status: int | None = None) -> None:
        if not self._has_ended:
            self._note_attempt(status, error)
            self._exchange.fail(error)

    def _note_attempt(self, status: int | None, error: BaseException | None) -> None:
        self._has_ended = True
        seconds = round(time.monotonic() - self._sent, 4)
        attempt = {"status": status, "error": error and str(error), "seconds": seconds}
        self._exchange.attempts.append(attempt)


@lru_cache(maxsize=64)
def shown_url(url: str) -> str:
    return keep_url_secrets(url).partition("?")[0]
