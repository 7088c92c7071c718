"""The exchange of an app's own SDK, which `capture` sees as bytes and statuses."""

from __future__ import annotations

import json
import time
from functools import lru_cache
from typing import NamedTuple

from ..dialects.routes import Route
from ..dialects.shapes import Json
from ..dialects.wire import answer_of, error_in, is_stream, read_events
from ..errors import DshliteError, ModelError
from ..recordings.calls import CHAT, MALFORMED, Model, Reply, Request
from ..redaction import keep_url_secrets
from . import own
from .bodies import encode_reply, parse_body, require_readable
from .exchange import Exchange
from .http.faults import service_message

_PROMPTS_ARE_STORED = (
    "the app's own prompts and answers are stored in the trace; --no-capture leaves them out"
)


class LocalReply(NamedTuple):
    """What an SDK gets in place of the service's reply."""

    status: int
    content_type: str
    body: bytes
    error: Exception | None = None  # why there is no answer


def app_exchange(route: Route, url: str, body: Json) -> AppExchange | None:
    """Begin to follow a call. None if it goes to a gateway, which makes the exchange itself."""
    server = own.server_at(url)
    if server and (callers := own.servers.get(server)):
        callers.expect(body)
        return None
    request = Request(route.kind, body, Model(route.model), route.dialect, route.streams)
    return AppExchange(request, url, is_for_fake_model=server is not None)


def refuse(url: str, reason: str) -> LocalReply:
    """Keep a call that cannot be played from the network."""
    call = AppExchange(Request(CHAT, {}, Model(None)), url, is_for_fake_model=False)
    headline = f"offline, and {reason}: {_shown(url)}"
    fix = "replace that call with a mock, or leave its test out of offline runs"
    return call.refuse(ModelError(f"{headline}\n  fix: {fix}", cause=headline))


class AppExchange:
    """Call `begin`. If that gives no reply, send the request, and then `finish` or `fail`."""

    def __init__(self, request: Request, url: str, is_for_fake_model: bool) -> None:
        self._exchange = Exchange(request)
        self._exchange.goes_to(_shown(url))
        self._exchange.facts["captured"] = True
        self._exchange.is_traced = self._exchange.session.traces_apps
        if self._exchange.is_traced:
            self._exchange.session.remark("note", _PROMPTS_ARE_STORED)
        self._is_for_fake_model = is_for_fake_model
        self._sent = time.monotonic()
        self._time_to_first_bytes: float | None = None
        self._has_ended = False

    def begin(self) -> LocalReply | None:
        exchange = self._exchange
        try:
            if not self._is_for_fake_model and exchange.play():
                return LocalReply(200, *encode_reply(exchange.request, exchange.reply))
            exchange.require_budget()
        except DshliteError as error:
            return self.refuse(error)
        return None

    def refuse(self, error: Exception) -> LocalReply:
        """Answer with a 400, since an exception would make some SDKs try again."""
        self._exchange.fail(error)
        self._exchange.keep_from_being_swallowed(error)
        said = {"message": str(error), "type": "dshlite_error", "code": 400}
        body = {"error": said, "message": str(error)}  # botocore reads the second
        return LocalReply(400, "application/json", json.dumps(body).encode(), error)

    def first_bytes(self) -> None:
        if self._exchange.request.streams:
            self._time_to_first_bytes = time.monotonic() - self._sent

    def finish(
        self, status: int, content_type: str, body: bytes, broken_by: BaseException | None = None
    ) -> None:
        """End with the decoded body, or as much of it as came. This never raises into the app."""
        if self._has_ended:
            return
        exchange, latency = self._exchange, time.monotonic() - self._sent
        try:
            reply = self._read(status, content_type, body)
        except MALFORMED as error:
            self.fail(broken_by or error, status)
            return
        exchange.spend(reply)
        if reported := error_in(reply.body):
            broken_by = ValueError(f"the service failed while answering: {reported.message}")
        self._note_attempt(status, broken_by)
        if broken_by:
            exchange.break_off(reply, broken_by, latency)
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
        self._exchange.facts["attempts"] = [attempt]

    def _read(self, status: int, content_type: str, body: bytes) -> Reply:
        """Raises one of `MALFORMED` if the reply holds no answer."""
        request, is_success = self._exchange.request, 200 <= status < 300
        text = ""
        if is_success and is_stream(content_type):
            reply = Reply.of_stream(request.dialect, list(read_events(request.dialect, [body])))
        else:
            text, parsed = parse_body(body)
            reply = Reply(parsed)
        if not is_success or not reply.body or _is_only_an_error(request, reply):
            raise ValueError(f"HTTP {status}: {service_message(text, reply.body)}")
        require_readable(request, reply)
        return reply


def _is_only_an_error(request: Request, reply: Reply) -> bool:
    if not error_in(reply.body):
        return False
    try:
        return answer_of(request.dialect, reply.body).is_blank
    except MALFORMED:
        return True


@lru_cache(maxsize=64)
def _shown(url: str) -> str:
    return keep_url_secrets(url).partition("?")[0]
