"""What becomes of each HTTP request: it passes untouched, is answered here, or is tapped."""

from __future__ import annotations

from typing import Any

from ..dialects.routes import UNRECORDABLE, Route, recognise
from ..errors import ConfigError, ModelError
from ..llm import own, session
from ..llm.app_exchange import app_exchange, refuse, shown_url
from ..llm.bodies import HttpReply, error_reply
from ..redaction import keep_credentials_secret, keep_url_secrets
from ..trace import following
from . import hooks
from .dummy_keys import DUMMY
from .messages import Request, may_be_a_call
from .tap import Tap


def is_watching() -> bool:
    """Whether a hook should look at the request that it has been given."""
    return hooks.are_needed() and not own.is_counted.get()


def intercept(request: Request) -> Tap | HttpReply | None:
    """Return a tap for a model call that goes out, or the reply to give; None lets it pass."""
    if hooks.is_capturing() and may_be_a_call(request.method, request.url):
        body = request.parsed_body()
        if route := recognise(request.path, body):
            return _model_call(request, route, body)
    return _other_traffic(request)


def _model_call(request: Request, route: Route, body: Any) -> Tap | HttpReply | None:
    keep_credentials_secret(request.headers)
    keep_url_secrets(request.url)
    if _would_leak_a_dummy(request) and not session.current().is_offline:
        return _held_back(request)  # a client that an earlier offline run made
    if route.kind == UNRECORDABLE:
        return _unrecordable_call(request)
    call = app_exchange(route, request.url, body)
    if call is None:  # it goes to a gateway, which makes the exchange
        return None
    return call.begin() or Tap(call)


def _unrecordable_call(request: Request) -> HttpReply | None:
    run = session.current()
    if own.is_own_server(request.url):
        return None
    if run.is_offline:
        headline = f"offline, and this kind of call cannot be recorded: {shown_url(request.url)}"
        fix = "replace that call with a mock, or leave its test out of offline runs"
        return refuse(request.url, ModelError(f"{headline}\n  fix: {fix}", cause=headline))
    if run.record or run.budget.limit is not None:
        consequence = "are neither recorded nor counted, and an offline run refuses them"
        run.advise("warning", f"calls to {request.path} {consequence}")
    return None


def _other_traffic(request: Request) -> HttpReply | None:
    if _would_leak_a_dummy(request):
        return _held_back(request)
    run = session.current()
    if hooks.is_capturing() and run.is_offline and not own.is_own_server(request.url):
        run.advise("warning", f"this offline run contacted {request.host}, for no model call")
    return None


def report_unreadable(request: Request, library: str, remedy: str) -> None:
    """Deal with a request in a library that cannot be hooked. It goes out unless this raises."""
    problem = f"dshlite cannot capture calls made with {library}"
    error = ConfigError(f"{problem}, so one to {request.host} was not made\n  fix: {remedy}")
    if _would_leak_a_dummy(request):
        raise error
    if not (hooks.is_capturing() and may_be_a_call(request.method, request.url)):
        return
    must_be_played = session.current().is_offline and not own.is_own_server(request.url)
    if must_be_played or following.open_blocks():
        refuse(request.url, error)
        raise error
    session.current().advise("warning", f"{problem}; {remedy}")


def _would_leak_a_dummy(request: Request) -> bool:
    return hooks.has_given_dummies() and request.holds(DUMMY) and not own.is_own_server(request.url)


def _held_back(request: Request) -> HttpReply:
    message = f"a request to {request.host} was not sent, as it held an offline run's dummy key"
    session.current().remark("note", message)
    return error_reply(400, message)
