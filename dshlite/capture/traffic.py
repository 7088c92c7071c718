"""What becomes of each HTTP request: it passes untouched, is answered here, or is tapped.

Offline, a request is judged by its target, in this order:

1. One for an allowed host, or for a server of this run, goes through.
2. A model call is played, or is a miss.
3. So is a request to a host that was recorded.
4. One that only reads, or that stays near this machine, goes through.
5. Anything else is refused, so that no list of services has to be complete.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..checks.result import explain
from ..dialects import raw
from ..dialects.routes import is_model_path, recognise
from ..dialects.shapes import Json
from ..errors import ConfigError, DshliteError, ModelError
from ..llm import link, own, session
from ..llm.app_exchange import AppExchange, shown_url
from ..llm.bodies import HttpReply, error_reply
from ..llm.hosts import Host
from ..recordings import calls
from ..redaction import keep_credentials_secret, keep_url_secrets
from ..switches import option
from ..trace import following
from . import hooks
from .dummy_keys import DUMMY
from .messages import Request, parsed
from .tap import ChildsTap, Tap

_LARGEST_STREAMED_BODY = 64 * 2**20  # a larger one is not read into memory
_READING = ("GET", "HEAD")


def is_watching() -> bool:
    """Whether a hook should look at the request that it has been given."""
    return hooks.are_needed() and not own.is_counted.get()


def needs_body(request: Request) -> bool:
    """Whether a body that is a stream must be read, to tell what the request is or to store it."""
    if session.is_the_parents():
        return bool(_asked_of_the_parent(needs_body, request))
    size = request.header("content-length")
    if size.isdecimal() and int(size) > _LARGEST_STREAMED_BODY:
        return False
    run, content_type = session.current(), request.header("content-type")
    # JSON is not always labelled so, but a run that stores nothing should not hold up an upload.
    may_be_json = "json" in content_type or bool(run.record or run.offline)
    if request.method == "POST" and may_be_json and "multipart" not in content_type:
        return True
    return run.records_host(Host.of(request.url)) or is_model_path(request.method, request.path)


def intercept(request: Request) -> Tap | HttpReply | None:
    """Return a tap for a call that goes out, or the reply to give; None lets it pass."""
    if session.is_the_parents() and not own.servers.get(own.server_at(request.url) or ""):
        outcome: Tap | HttpReply | None = _asked_of_the_parent(_intercept_for_a_child, request)
        return outcome
    run, host = session.current(), Host.of(request.url)
    goes_through = _goes_through(request)
    would_leak_a_dummy = not goes_through and hooks.has_given_dummies() and request.holds(DUMMY)
    if not hooks.is_capturing() or (would_leak_a_dummy and not run.is_offline):
        return _held_back(host) if would_leak_a_dummy else None  # a client of an earlier run
    if call := _as_model_call(request):
        keep_url_secrets(request.url)
        return _exchanged(request, call)
    if goes_through:
        return None
    if run.records_host(host) and (call := _as_tool_call(request)):
        return _exchanged(request, call)
    if _would_send_data_away(request) and run.is_offline:
        return error_reply(400, _refused(request))
    if would_leak_a_dummy:
        return _held_back(host)
    _name_host(request)
    return None


def guard(request: Request, library: str, remedy: str) -> None:
    """Deal with a request in a library that cannot be hooked. It goes out unless this raises."""
    if session.is_the_parents():
        _asked_of_the_parent(guard, request, library, remedy)
        return
    host, run = Host.of(request.url), session.current()
    problem = f"dshlite cannot capture calls made with {library}"
    error = ConfigError(f"{problem}, so one to {host} was not made\n  fix: {remedy}")
    goes_through = _goes_through(request)
    if not goes_through and hooks.has_given_dummies() and request.holds(DUMMY):
        raise error
    if hooks.is_capturing() and is_model_path(request.method, request.path):
        if (run.is_offline and not goes_through) or following.context().blocks:
            _refuse_call(request, error)
            raise error
        run.advise("warning", f"{problem}; {remedy}")
    guard_data(request)


def guard_data(request: Request) -> None:
    """Raise if an offline run must refuse this request, which we have no way to answer."""
    if session.is_the_parents():
        if _would_send_data_away(request):
            _asked_of_the_parent(guard_data, request)
        return
    may_refuse = hooks.is_capturing() and session.current().is_offline
    if may_refuse and _would_send_data_away(request) and not _goes_through(request):
        raise ConnectionRefusedError(_refused(request))


def _asked_of_the_parent(function: Callable[..., Any], request: Request, *others: str) -> Any:
    """A child that outlives its run is on its own, but if that was offline it sends nothing."""
    try:
        return link.call(function, request, *others)
    except link.ParentGone:
        if link.parent and link.parent.is_offline and request.method not in _READING:
            raise
        return None


def _intercept_for_a_child(request: Request) -> Tap | HttpReply | None:
    outcome = intercept(request)
    return ChildsTap(outcome) if isinstance(outcome, Tap) else outcome


def _goes_through(request: Request) -> bool:
    return session.current().allows(request.url) or own.is_own_server(request.url)


def _would_send_data_away(request: Request) -> bool:
    is_nearby = request.is_for_unix_socket or Host.of(request.url).is_nearby
    return request.method not in _READING and not is_nearby


def _as_model_call(request: Request) -> calls.Request | None:
    has_a_models_path = is_model_path(request.method, request.path)
    if not (has_a_models_path or request.method == "POST"):
        return None
    data = request.plain_body()
    body: Any = parsed(data) if has_a_models_path or b'"model"' in data else None
    route = recognise(request.method, request.path, body)
    if route is None:
        return None
    if route.dialect == calls.RAW:
        body = _described(request, with_host=False)
    model = calls.Model(route.model)
    return calls.Request(route.kind, body, model, route.dialect, route.streams, route.on_bedrock)


def _as_tool_call(request: Request) -> calls.Request | None:
    described = _described(request, with_host=True)
    if raw.is_token_exchange(described):
        return None
    return calls.Request(calls.HTTP, described, calls.Model(None), calls.RAW)


def _described(request: Request, with_host: bool) -> Json:
    content_type, body = request.header("content-type"), request.plain_body()
    return raw.request_of(request.method, request.url, content_type, body, with_host=with_host)


def _exchanged(request: Request, call: calls.Request) -> Tap | HttpReply | None:
    keep_credentials_secret(request.headers)
    server = own.server_at(request.url)
    if server and (callers := own.servers.get(server)):  # a gateway makes the exchange itself
        callers.expect(call.body)
        return None
    if request.body is None:
        return None if _goes_through(request) else _too_large(request)
    exchange = AppExchange(call, request.url)
    return exchange.begin() or Tap(exchange)


def _too_large(request: Request) -> HttpReply | None:
    run = session.current()
    problem = f"a request to {shown_url(request.url)} is too large to be recorded"
    if run.is_offline:
        fix = "replace that call with a mock, or leave its test out of offline runs"
        return _refuse_call(request, ModelError(explain(problem, fix=fix), cause=problem))
    if run.record:
        run.advise("warning", f"{problem}, so an offline run refuses it")
    return None


def _refuse_call(request: Request, error: DshliteError) -> HttpReply:
    """Keep a call from the network although its body is not known."""
    unknown = calls.Request(calls.CHAT, {}, calls.Model(None))
    return AppExchange(unknown, request.url).refuse(error)


def _refused(request: Request) -> str:
    """Note a request that an offline run does not send, and return what to tell the app."""
    host, ways_on = Host.of(request.url), _ways_on(request)
    problem = f"offline, a {request.method} to {host} was refused"
    session.current().advise("warning", f"{problem}; {ways_on}")
    headline = f"{problem}, and no model call was played, so the answer may be only a fallback"
    error = ModelError(explain(headline, fix=ways_on), cause=headline)
    following.context().hidden.note_refusal(error)
    return f"dshlite: {problem}; {ways_on}"


def _name_host(request: Request) -> None:
    run, host = session.current(), Host.of(request.url)
    if run.is_offline and not request.is_for_unix_socket:
        level = "note" if host.is_nearby else "warning"
        run.advise(level, f"this offline run contacted {host}")
    elif run.record and _would_send_data_away(request):
        problem = f"an offline run will refuse a {request.method} to {host}"
        run.advise("warning", f"{problem}; {_ways_on(request)}")


def _ways_on(request: Request) -> str:
    host = str(Host.of(request.url))
    allow = f"{option('allow-host', host)} to let it through"
    if _as_tool_call(request) is None:
        return f"a login is never recorded, so mock it, or give {allow}"
    return f"record with {option('record-host', host)} to play it, or give {allow}"


def _held_back(host: Host) -> HttpReply:
    message = f"a request to {host} was not sent, as it held an offline run's dummy key"
    session.current().remark("note", message)
    return error_reply(400, message)
