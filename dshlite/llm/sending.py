"""Send one of our own requests, unless a recording answers it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..answer import Answer
from ..errors import ConfigError, ModelError
from ..recordings.calls import ERROR, GIVEN_UP, MALFORMED, Reply, Request
from . import hosts, link, own, session
from .bodies import HttpReply, acted_out, decode_reply, encode_request, ending_of, fault_of
from .exchange import Exchange, read_past_the_end
from .http.endpoint import Endpoint
from .http.service import service_for
from .receiving import Received, receive
from .replaying import with_recorded_settings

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
    if not (run.allowed_hosts or own.servers or hosts.serves_any_port()):
        return False, False
    try:
        url = locate(request).url
    except ConfigError:  # an offline run needs no settings
        return False, False
    is_own = own.is_own_server(url)
    # A FakeModel, or a gateway's service, is no part of the app, so a recording may stand for it.
    is_the_apps = is_own and not (own.server_at(url) or is_for_an_app)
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
        with own.counted(), posting as response:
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
