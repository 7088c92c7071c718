"""Our own requests, those of `Client` and the gateway: send one, and read its reply."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import ENDED_EARLY, Answer
from ..dialects import wire
from ..dialects.shapes import Event, Json, get, listed
from ..errors import ConfigError, ModelError, NoJudgeError
from ..recordings.calls import EMBEDDINGS, ERROR, GIVEN_UP, MALFORMED, OPENAI, Reply, Request
from ..redaction import MASK, has_token, storable
from . import link, session
from .endpoint import Endpoint
from .exchange import (
    Exchange,
    HttpReply,
    decode_reply,
    encode_fault,
    ending_of,
    fault_of,
    is_blocked,
    parse_body,
    read_past_the_end,
    require_readable,
)
from .retries import Fault, http_fault, service_for

if TYPE_CHECKING:  # it loads requests
    from .transport import Response

__tracebackhide__ = True

# A replay keeps today's conversation and takes everything else from the record.
_CONTENT_FIELDS = ("messages", "tools", "input")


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
    """Return the reply, from a recording or the service, or raise. Either way the call is traced.

    `is_for_an_app` says that the gateway will pass on whatever the service sends.
    """
    is_the_parents = session.is_the_parents()
    request = request if is_the_parents else _for_a_replay(request)
    try:
        payload = json.dumps(request.body, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"a request must be plain JSON data: {error}") from None
    try:
        place: Endpoint | ConfigError = locate(request)
    except ConfigError as error:  # an offline run needs no settings
        place = error
    if not is_the_parents:
        return _exchanged(request, payload, place, timeout, is_for_an_app)
    try:  # the settings are this process's, and all else is the parent's
        sent: Sent = link.call(send, request, partial(_found, place), timeout, is_for_an_app)
    except link.ParentGone as error:
        raise ModelError(f"{error}, so this call was not made") from None
    return sent


def _found(place: Endpoint | ConfigError, request: Request) -> Endpoint:
    if isinstance(place, ConfigError):
        raise place
    return place


def _exchanged(
    request: Request,
    payload: str,
    place: Endpoint | ConfigError,
    timeout: float | None,
    is_for_an_app: bool,
) -> Sent:
    exchange, is_live = Exchange(request), False
    if isinstance(place, Endpoint):
        exchange.may_fail = session.is_own_server(place.url)
        # A FakeModel, or a gateway's service, is no part of the app: a recording may stand for it.
        is_the_apps = exchange.may_fail and not (session.server_at(place.url) or is_for_an_app)
        is_live = is_the_apps or exchange.session.allows(place.url)
    try:
        if played := None if is_live else _played(exchange, place):
            if played.ending:
                raise _as_recorded(request, played)
            return Sent(exchange.answer, played, None)
        reply, as_sent = _post(exchange, _found(place, request), payload, timeout)
        reply = reply if is_for_an_app else Reply(reply.body)
        exchange.end(reply)
    except Exception as error:
        _end_failed(exchange, error, is_for_an_app)
        raise
    return Sent(exchange.answer, reply, as_sent)


def _played(exchange: Exchange, place: Endpoint | ConfigError) -> Reply | None:
    try:
        return exchange.play()
    except ModelError as miss:
        if isinstance(place, NoJudgeError):  # then to record is only one of the ways on
            raise NoJudgeError(f"{place}\n{miss}", cause=miss.cause) from None
        raise


def _post(
    exchange: Exchange, endpoint: Endpoint, payload: str, timeout: float | None
) -> tuple[Reply, HttpReply]:
    exchange.url = endpoint.shown
    exchange.require_budget()
    try:
        from . import transport
    except ModuleNotFoundError as error:  # a copied folder brings no dependencies
        raise ConfigError(f"model calls need {error.name}; run `pip install requests`") from None
    pools, attempts = transport.manager_for(endpoint), exchange.attempts
    body = payload.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape

    def attempt() -> tuple[Reply, HttpReply]:
        if not attempts:  # the budget may have gone while this call queued
            exchange.require_budget()
        began = time.monotonic()
        posting = transport.post(pools, endpoint, body, timeout or endpoint.timeout)
        with session.counted(), posting as response:
            reply, as_sent, first_token_at = _receive(response, exchange.request, endpoint.key_note)
        exchange.latency = time.monotonic() - began
        exchange.time_to_first_token = first_token_at and first_token_at - began
        exchange.spend(reply)  # before the next call in the queue gets its turn
        return reply, as_sent

    route, threads = (pools, exchange.request.model.name), exchange.session.threads
    return service_for(endpoint).run(attempt, endpoint, route=route, threads=threads, log=attempts)


def _receive(
    response: Response, request: Request, key_note: str
) -> tuple[Reply, HttpReply, float | None]:
    """The reply, and when its first token came. Raises `Fault` if it holds no answer."""
    pieces: list[bytes] = []
    events: list[Event] = []
    text, first_token_at = "", None

    def kept_pieces() -> Iterator[bytes]:
        for piece in response.pieces:
            pieces.append(piece)
            yield piece

    def timed_events() -> Iterator[Event]:
        nonlocal first_token_at
        for event in wire.read_events(OPENAI, kept_pieces()):
            if first_token_at is None and has_token(event):
                first_token_at = time.monotonic()
            events.append(event)
            yield event

    is_success, reply, fault = 200 <= response.status < 300, Reply(None), None
    try:
        if response.is_stream and is_success:  # which is read no further than its end mark
            reply = Reply(wire.assemble(OPENAI, timed_events()), events)
        else:
            text, body = parse_body(b"".join(kept_pieces()))
            reply = Reply(body)
        if is_success and isinstance(reply.body, dict) and not wire.error_in(reply.body):
            fault = _unusable(request, reply)
        elif not is_blocked(request, reply):
            fault = http_fault(response.status, response.headers, text, reply.body, key_note)
    except MALFORMED as error:
        found = "" if reply.body is None else f": {wire.service_message(text, reply.body)}"
        fault = Fault(f"the reply is malformed ({error}){found}", status=200)
    as_sent = HttpReply(response.status, response.headers, b"".join(pieces))
    if fault:
        fault.reply = as_sent
        raise fault
    return reply, as_sent, first_token_at


def _unusable(request: Request, reply: Reply) -> Fault | None:
    require_readable(request, reply)
    tool_calls = () if request.kind == EMBEDDINGS else wire.answer_of(OPENAI, reply.body).tool_calls
    if not all(call.name for call in tool_calls):
        raise ValueError("a tool call has no name")
    if any(get(choice, "finish_reason") == ENDED_EARLY for choice in listed(reply.body, "choices")):
        fix = "run again, and check any proxy between you and the service"
        return Fault("the stream ended before the service had finished", fix, status=200)
    return None


def _end_failed(exchange: Exchange, error: Exception, is_for_an_app: bool) -> None:
    """Keep the error from being swallowed. An app may take the start of an answer for the whole."""
    start = fault = None
    if is_for_an_app and isinstance(error, ModelError) and isinstance(error.reply, HttpReply):
        with suppress(*MALFORMED):
            start = decode_reply(exchange.request, error.reply)
    run = exchange.session
    is_a_miss_or_over_budget = isinstance(error, ModelError) and error.cause
    spoils_recordings = isinstance(error, ConfigError) and (run.offline or run.record)
    if is_a_miss_or_over_budget or spoils_recordings:
        exchange.fail_the_test(error)
    else:
        exchange.fail_the_test_unless_mended(error)
        if isinstance(error, ModelError):
            fault = _as_stored(exchange.request, error, start)
    exchange.end(start, error, fault)


def _as_stored(request: Request, error: ModelError, start: Reply | None) -> Reply:
    """Our account of the error stands for the service's, which may echo a private header."""
    facts: dict[str, Any] = {"message": str(error), "code": error.code}
    as_sent = error.reply
    if not isinstance(as_sent, HttpReply):
        return fault_of(request, ending_of(error), None, None, **facts)
    if not (start and start.events):
        as_sent = HttpReply(as_sent.status, {}, json.dumps({"error": facts}).encode())
    return fault_of(request, ERROR, as_sent, start, **facts)


def _as_recorded(request: Request, stored: Reply) -> ModelError:
    if stored.ending in GIVEN_UP:
        return read_past_the_end()
    message = stored.body.get("message") or f"the model call failed as recorded: {stored.ending}"
    status, code = stored.body["status"] or None, stored.body.get("code")
    error = ModelError(message, status=status, code=code, attempts=1)
    error.reply = encode_fault(request, stored)
    return error


def _for_a_replay(request: Request) -> Request:
    """With --replay, give a request the model and the parameters that the test's record shows.

    It follows the recorded call with the same content, or else the next one.
    """
    run = session.current()
    if not run.replay:
        return request
    content = {name: request.body[name] for name in _CONTENT_FIELDS if name in request.body}
    as_traced = storable(content, is_readable=True).items()
    with run.lock:
        ours = [call for call in run.replay if call.get("request") and not call.get("captured")]
        alike = [call for call in ours if call.get("kind") == request.kind]
        with_same_content = [call for call in alike if as_traced <= call["request"].items()]
        of_the_test = [call for call in alike if call.get("test", True)]  # not a fixture's
        chosen = next(iter(with_same_content or of_the_test), None)
        if chosen is None:
            return request
        if chosen in of_the_test and len(of_the_test) > 1:  # the last also serves any further calls
            run.replay.remove(chosen)
    settings: Json = {
        name: request.body.get(name) if MASK in json.dumps(value) else value  # a credential
        for name, value in chosen["request"].items()
        if name not in _CONTENT_FIELDS
    }
    model = settings.get("model") or request.model.name
    body = {**settings, **content, "model": model}
    return request._replace(body=body, streams=bool(body.get("stream"))).with_model(model)
