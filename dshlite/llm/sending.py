"""Send one of our own requests, unless a recording answers it."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NamedTuple

from ..answer import Answer
from ..errors import ConfigError, ModelError
from ..recordings.calls import Reply, Request
from ..trace import scope
from . import session
from .bodies import HttpReply, Received, encode_request, receive
from .exchange import Exchange
from .http.endpoint import Endpoint
from .http.service import service_for
from .own import sending_own_request
from .replaying import with_recorded_settings

__tracebackhide__ = True

_NO_APPS = ("unittest", "_pytest", "threading", "concurrent", "asyncio", "http")


class Sent(NamedTuple):
    answer: Answer
    reply: Reply
    as_sent: HttpReply | None  # by the service; None if a recording answered


def send(
    request: Request,
    locate: Callable[[Request], Endpoint],
    timeout: float | None = None,
    *,
    keeps_events: bool = False,
) -> Sent:
    """Return the reply, or raise. Either way the call is in the trace.

    `locate` is asked only if the network is needed, as an offline run has no settings.
    `keeps_events` stores a stream piece by piece, for an app that reads it so.
    """
    run = session.current()
    if run.replay:
        with run.lock:
            request = with_recorded_settings(request, run.replay)
    payload = encode_request(request.body)
    exchange = Exchange(request)
    with misses_kept_from_apps():
        try:
            if exchange.play():
                return Sent(exchange.answer, exchange.reply, None)
            received, began, ended = _post(exchange, locate(request), payload, timeout)
            reply = received.reply if keeps_events else Reply(received.reply.body)
            first_token = received.first_token_at and received.first_token_at - began
            exchange.succeed(reply, ended - began, first_token)
        except Exception as error:
            exchange.fail(error)
            raise
    return Sent(exchange.answer, reply, received.as_sent)


def _post(
    exchange: Exchange, endpoint: Endpoint, payload: bytes, timeout: float | None
) -> tuple[Received, float, float]:
    """The reply, and when the attempt that got it began and ended."""
    exchange.goes_to(endpoint.shown)
    exchange.require_budget()
    try:
        from .http import transport
    except ModuleNotFoundError as error:  # a copied folder brings no dependencies
        raise ConfigError(f"model calls need {error.name}; run `pip install requests`") from None
    pools, attempts = transport.manager_for(endpoint), exchange.facts["attempts"]

    def attempt() -> tuple[Received, float, float]:
        if not attempts:  # the budget may have gone while this call queued
            exchange.require_budget()
        began = time.monotonic()
        posting = transport.post(pools, endpoint, payload, timeout or endpoint.timeout)
        with sending_own_request(), posting as response:
            received = receive(response, exchange.request, endpoint.key_note)
        exchange.spend(received.reply)  # before the next call in the queue gets its turn
        return received, began, time.monotonic()

    route, threads = (pools, exchange.request.model.name), exchange.session.threads
    return service_for(endpoint).run(attempt, endpoint, route=route, threads=threads, log=attempts)


@contextmanager
def misses_kept_from_apps() -> Iterator[None]:
    """An app may swallow a miss, a damaged recording or a spent budget, so note it for its test.

    A test that calls the client itself may expect the error, as with `assertRaises`.
    """
    try:
        yield
    except (ModelError, ConfigError) as error:
        run, running = session.current(), scope.current()
        is_ours = error.cause if isinstance(error, ModelError) else run.offline or run.record
        if is_ours and running and _is_an_apps(_calling_module(), running):
            running.hidden_errors.append(error)
        raise


def _calling_module() -> str:
    ours = (__name__.partition(".llm.")[0] + ".", "contextlib")
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith(ours):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__", "")) if frame else ""


def _is_an_apps(module: str, running: scope.Scope) -> bool:
    names_in_owner = (running.owner or "").replace("(", ".").replace(")", ".").split(".")
    is_the_tests = module.rpartition(".")[2] in names_in_owner
    return not is_the_tests and module.partition(".")[0] not in _NO_APPS
