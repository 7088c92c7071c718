"""Send one of our own requests, unless a recording answers it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import ENDED_EARLY, Answer
from ..dialects.faults import error_in
from ..dialects.shapes import Event, Json, get, listed
from ..dialects.wire import answer_of, assemble, read_events
from ..errors import ConfigError, ModelError
from ..recordings.calls import (
    EMBEDDINGS,
    ERROR,
    GIVEN_UP,
    MALFORMED,
    OPENAI,
    Reply,
    Request,
    storable,
)
from ..redaction import MASK, has_token
from . import link, session
from .exchange import (
    Exchange,
    HttpReply,
    acted_out,
    decode_reply,
    encode_request,
    ending_of,
    fault_of,
    is_blocked,
    parse_body,
    read_past_the_end,
    require_readable,
)
from .http.endpoint import Endpoint
from .http.faults import Fault, http_fault, service_message
from .http.service import service_for

__tracebackhide__ = True


class Sent(NamedTuple):
    answer: Answer
    reply: Reply
    as_sent: HttpReply | None  # by the service; None if a recording answered


def send(
    request: Request,
    locate: Callable[[Request], Endpoint],
    timeout: float | None = None,
    is_for_an_app: bool = False,
) -> Sent:
    """Return the reply, or raise. Either way the call is in the trace.

    `locate` may raise in an offline run, which has no settings.
    `is_for_an_app` says that the gateway will pass on whatever the service sends.
    """
    if session.is_the_parents():
        return _send_from_the_parent(request, locate, timeout, is_for_an_app)
    run = session.current()
    if run.replay:
        with run.lock:
            request = with_recorded_settings(request, run.replay)
    payload = encode_request(request.body)
    exchange = Exchange(request)
    try:
        exchange.may_fail, is_live = _standing_of(request, locate, is_for_an_app)
        if not is_live and exchange.play():
            return Sent(exchange.answer, exchange.reply, None)
        if exchange.recorded_fault:
            raise _as_recorded(exchange.request, exchange.recorded_fault)
        received = _post(exchange, locate(request), payload, timeout)
        reply = received.reply if is_for_an_app else Reply(received.reply.body)
        exchange.succeed(reply, received.latency, received.time_to_first_token)
    except Exception as error:
        start = _start_of_answer(request, error) if is_for_an_app else None
        _keep_from_being_swallowed(error, exchange, start)
        if start:  # the app may take it for the whole
            exchange.break_off(start, error)
        else:
            exchange.fail(error)
        raise
    return Sent(exchange.answer, reply, received.as_sent)


def _send_from_the_parent(
    request: Request, locate: Callable[[Request], Endpoint], timeout: float | None, for_app: bool
) -> Sent:
    """The settings are this process's, and all else is the parent's."""
    encode_request(request.body)  # so that what is no JSON is refused in the usual words
    try:
        place: Endpoint | ConfigError = locate(request)
    except ConfigError as error:
        place = error
    try:
        sent: Sent = link.call(send, request, partial(_located, place), timeout, for_app)
    except link.ParentGone as error:
        raise ModelError(f"{error}, so this call was not made") from None
    return sent


def _located(place: Endpoint | ConfigError, request: Request) -> Endpoint:
    if isinstance(place, ConfigError):
        raise place
    return place


def _standing_of(
    request: Request, locate: Callable[[Request], Endpoint], is_for_an_app: bool
) -> tuple[bool, bool]:
    """Whether the call is for a server of this run, and whether it passes the recordings by."""
    run = session.current()
    if not (run.allowed_hosts or session.servers or session.serves_any_port()):
        return False, False
    try:
        url = locate(request).url
    except ConfigError:  # an offline run needs no settings
        return False, False
    is_own = session.is_own_server(url)
    # A FakeModel, or a gateway's service, is no part of the app, so a recording may stand for it.
    is_the_apps = is_own and not (session.server_at(url) or is_for_an_app)
    return is_own, is_the_apps or run.allows(url)


def _post(
    exchange: Exchange, endpoint: Endpoint, payload: bytes, timeout: float | None
) -> Received:
    exchange.url = endpoint.shown
    exchange.require_budget()
    try:
        from .http import transport
    except ModuleNotFoundError as error:  # a copied folder brings no dependencies
        raise ConfigError(f"model calls need {error.name}; run `pip install requests`") from None
    pools, attempts = transport.manager_for(endpoint), exchange.attempts

    def attempt() -> Received:
        if not attempts:  # the budget may have gone while this call queued
            exchange.require_budget()
        began = time.monotonic()
        posting = transport.post(pools, endpoint, payload, timeout or endpoint.timeout)
        with session.counted(), posting as response:
            received = receive(response, exchange.request, endpoint.key_note, began)
        exchange.spend(received.reply)  # before the next call in the queue gets its turn
        return received

    route, threads = (pools, exchange.request.model.name), exchange.session.threads
    return service_for(endpoint).run(attempt, endpoint, route=route, threads=threads, log=attempts)


def _start_of_answer(request: Request, error: Exception) -> Reply | None:
    """What had come of the reply, if the service broke down in mid-answer."""
    as_sent = getattr(error, "reply", None)
    try:
        return decode_reply(request, as_sent) if as_sent else None
    except MALFORMED:
        return None


def _keep_from_being_swallowed(error: Exception, exchange: Exchange, start: Reply | None) -> None:
    run = exchange.session
    is_a_miss_or_over_budget = isinstance(error, ModelError) and error.cause
    spoils_recordings = isinstance(error, ConfigError) and (run.offline or run.record)
    if is_a_miss_or_over_budget or spoils_recordings:
        exchange.fail_the_test(error, is_raised=True)
    else:
        exchange.fail_the_test_unless_mended(error)
        if isinstance(error, ModelError):
            exchange.keep_fault(_as_stored(exchange.request, error, start))


def _as_stored(request: Request, error: ModelError, start: Reply | None) -> Reply:
    """Our account of the error stands for the service's, which may echo a private header."""
    facts: dict[str, Any] = {"message": str(error), "code": error.code}
    if not isinstance(error.reply, HttpReply):
        return fault_of(request, ending_of(error), None, **facts)
    if start and start.events:
        return fault_of(request, ERROR, error.reply, start.events, **facts)
    body = json.dumps({"error": facts}).encode()
    return fault_of(request, ERROR, HttpReply(error.reply.status, {}, body), **facts)


def _as_recorded(request: Request, stored: Reply) -> ModelError:
    if stored.ending in GIVEN_UP:
        return read_past_the_end()
    reply = acted_out(request, stored).reply
    status = reply and reply.status
    message = stored.body.get("message") or f"the model call failed as recorded: {stored.ending}"
    error = ModelError(message, status=status, code=stored.body.get("code"), attempts=1)
    error.reply = reply
    return error


if TYPE_CHECKING:  # it loads requests
    from .http.transport import Response


class Received(NamedTuple):
    reply: Reply
    as_sent: HttpReply
    latency: float
    time_to_first_token: float | None  # streams only


def receive(response: Response, request: Request, key_note: str, began: float) -> Received:
    """`began` is the attempt's `time.monotonic`. Raises `Fault` if the reply holds no answer."""
    pieces: list[bytes] = []

    def kept_pieces() -> Iterator[bytes]:
        for piece in response.pieces:
            pieces.append(piece)
            yield piece

    def as_sent() -> HttpReply:
        return HttpReply(response.status, response.headers, b"".join(pieces))

    is_success = 200 <= response.status < 300
    text, first_token_at = "", None
    try:
        if response.is_stream and is_success:
            reply, first_token_at = _read_stream(kept_pieces())
        else:
            text, body = parse_body(b"".join(kept_pieces()))
            reply = Reply(body)
        if is_success and isinstance(reply.body, dict) and not error_in(reply.body):
            _require_usable(request, reply)
        elif not is_blocked(request, reply):
            raise http_fault(response.status, response.headers, text, reply.body, key_note)
    except Fault as fault:
        if fault.status:  # or else the reply was not read to its end
            fault.reply = as_sent()
        raise
    time_to_first_token = first_token_at and first_token_at - began
    return Received(reply, as_sent(), time.monotonic() - began, time_to_first_token)


def _read_stream(pieces: Iterator[bytes]) -> tuple[Reply, float | None]:
    events: list[Event] = []
    first_token_at = None

    def timed_events() -> Iterator[Event]:
        nonlocal first_token_at
        for event in read_events(OPENAI, pieces):
            if first_token_at is None and has_token(event):
                first_token_at = time.monotonic()
            events.append(event)
            yield event

    try:
        body = assemble(OPENAI, timed_events())  # it reads no further than the stream's end mark
    except MALFORMED as error:
        raise Fault(f"the stream is malformed: {error}", status=200) from None
    return Reply(body, events), first_token_at


def _require_usable(request: Request, reply: Reply) -> None:
    try:
        require_readable(request, reply)
        calls = () if request.kind == EMBEDDINGS else answer_of(OPENAI, reply.body).tool_calls
        if not all(call.name for call in calls):
            raise ValueError("a tool call has no name")
    except MALFORMED as error:
        found = service_message("", reply.body)
        raise Fault(f"the reply is unusable ({error}): {found}", status=200) from None
    if any(get(choice, "finish_reason") == ENDED_EARLY for choice in listed(reply.body, "choices")):
        fix = "run again, and check any proxy between you and the service"
        raise Fault("the stream ended before the service had finished", fix, status=200)


# A replay keeps today's conversation and takes everything else from the record.
_CONTENT_FIELDS = ("messages", "tools", "input")


def with_recorded_settings(request: Request, records: list[Json]) -> Request:
    """Follow the recorded call with this content, or else the next, and take it from `records`."""
    content = {name: request.body[name] for name in _CONTENT_FIELDS if name in request.body}
    as_traced = storable(request._replace(body=content)).items()
    alike = [call for call in records if _is_like(call, request)]
    with_same_content = [call for call in alike if as_traced <= call["request"].items()]
    of_the_test = [call for call in alike if call.get("test", True)]  # not a fixture's
    chosen = next(iter(with_same_content or of_the_test), None)
    if chosen is None:
        return request
    if chosen in of_the_test and len(of_the_test) > 1:  # the last also serves any further calls
        records.remove(chosen)
    recorded = chosen["request"]
    settings = {name: recorded[name] for name in recorded if name not in _CONTENT_FIELDS}
    for name in [name for name in settings if MASK in json.dumps(settings[name])]:
        settings[name] = request.body.get(name)  # the record does not hold its credential
    name = settings.get("model") or request.model.name
    body = {**settings, **content, "model": name}
    return request._replace(body=body, streams=bool(body.get("stream"))).with_model(name)


def _is_like(call: Json, request: Request) -> bool:
    is_clients = bool(call.get("request")) and not call.get("captured")
    return is_clients and call.get("kind") == request.kind
