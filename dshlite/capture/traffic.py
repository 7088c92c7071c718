"""What becomes of each HTTP request: it passes untouched, is answered here, or is tapped."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..dialects.routes import UNRECORDABLE, is_model_path, recognise
from ..errors import ConfigError
from ..llm import own, session
from ..llm.app_exchange import LocalReply, app_exchange, refuse
from ..redaction import keep_credentials_secret, keep_url_secrets
from ..trace import following, scope
from . import hooks
from .compression import decompressed
from .dummy_keys import DUMMY
from .tap import Tap, is_sending


class Request(NamedTuple):
    method: str
    url: str
    headers: list[tuple[str, str]]
    body: bytes  # always whole if it `may_be_a_call`; otherwise only if it was at hand


def is_watching() -> bool:
    """Whether a hook should look at the request that it has been given."""
    return hooks.are_needed() and not is_sending.get() and not own.is_own_request()


def may_be_a_call(method: str, url: str) -> bool:
    return method.upper() == "POST" and is_model_path(urlsplit(url).path)


def intercept(request: Request) -> Tap | LocalReply | None:
    """Return a tap for a model call that goes out, or the reply to give; None lets it pass."""
    body: Any = None
    route = None
    if hooks.is_capturing() and may_be_a_call(request.method, request.url):
        body = _parsed_body(request)
        route = recognise(urlsplit(request.url).path, body)
    if route:
        keep_credentials_secret(request.headers)
        keep_url_secrets(request.url)

    if not own.is_own_server(request.url):
        is_offline = hooks.is_capturing() and session.current().is_offline
        if is_offline and route and route.kind == UNRECORDABLE:
            return _unswallowed(refuse(request.url, "this kind of call cannot be recorded"))
        will_be_played = is_offline and route
        if not will_be_played and _carries_dummy(request):
            return _held_back(request)
        if is_offline and not route:
            session.current().advise(
                "warning", f"this offline run contacted {_host(request)}, though for no model"
            )

    if route is None or route.kind == UNRECORDABLE:
        return None
    call = app_exchange(route, request.url, body)
    if call is None:  # the gateway makes the exchange
        return None
    reply = call.begin()
    return _unswallowed(reply) if reply else Tap(call)


def report_unreadable(request: Request, library: str, remedy: str) -> None:
    """Deal with a request in a library that cannot be hooked. It goes out unless this raises."""
    if own.is_own_server(request.url):
        return
    problem = f"dshlite cannot capture calls made with {library}"
    error = ConfigError(f"{problem}, so one to {_host(request)} was not made\n  fix: {remedy}")
    if _carries_dummy(request):
        raise error
    if not (hooks.is_capturing() and may_be_a_call(request.method, request.url)):
        return
    if session.current().is_offline or following.open_blocks():
        _keep_from_being_swallowed(error)
        raise error
    session.current().advise("warning", f"{problem}; {remedy}")


def _unswallowed(reply: LocalReply) -> LocalReply:
    if reply.error and not scope.current():  # the exchange has told the scope, if there is one
        _keep_from_being_swallowed(reply.error)
    return reply


def _keep_from_being_swallowed(error: Exception) -> None:
    running = scope.current()
    if running:
        running.hidden_errors.append(error)
        return
    for block in following.open_blocks():
        block.errors.append(error)


def _held_back(request: Request) -> LocalReply:
    message = f"a request to {_host(request)} was not sent, as it held an offline run's dummy key"
    session.current().remark("note", message)
    body = {"message": message, "error": {"message": message, "type": "dshlite_offline"}}
    return LocalReply(400, "application/json", json.dumps(body).encode())


def _host(request: Request) -> str:
    return urlsplit(request.url).netloc.rpartition("@")[2]


def _carries_dummy(request: Request) -> bool:
    if not hooks.has_given_dummies():
        return False
    texts = [request.url, *(value for _, value in request.headers)]
    return any(DUMMY in text for text in texts) or DUMMY.encode() in request.body


def _parsed_body(request: Request) -> Any:
    encodings = [value for name, value in request.headers if name.lower() == "content-encoding"]
    try:
        return json.loads(decompressed(request.body, ",".join(encodings)))
    except Exception:  # no JSON, too deep, or wrongly compressed
        return None


def joined_url(scheme: str, host: str, port: int | None, target: str) -> str:
    if not target.startswith("/"):  # a request to a proxy holds the whole URL
        return target
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    is_usual = port in (None, {"http": 80, "https": 443}.get(scheme))
    return f"{scheme}://{host}{target}" if is_usual else f"{scheme}://{host}:{port}{target}"


def as_text(headers: Iterable[tuple[Any, Any]]) -> list[tuple[str, str]]:
    """Headers as plain text, whichever way a library holds them."""

    def text(value: object) -> str:
        return value.decode("latin-1") if isinstance(value, bytes) else str(value)

    return [(text(name), text(value)) for name, value in headers]


def pieces_of(reply: LocalReply) -> list[bytes]:
    """A stream's events one by one, as they came live: an app may parse each piece alone."""
    if "event-stream" in reply.content_type:
        return re.split(rb"(?<=\n\n)(?=.)", reply.body)
    return reply.body.splitlines(keepends=True) if "ndjson" in reply.content_type else [reply.body]
