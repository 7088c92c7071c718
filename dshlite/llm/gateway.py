"""A loopback URL through which an app's own SDK gets the limiter and the retries of a client.

`Loopback` is the small HTTP server behind it, which also serves `FakeModel`.
"""

from __future__ import annotations

import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from ..dialects.shapes import Json
from ..errors import ConfigError, ModelError
from ..recordings.calls import CHAT, EMBEDDINGS
from ..redaction import OWN_SERVER, redact
from ..trace import scope
from . import session
from .endpoint import CHAT_PATH, EMBEDDINGS_PATH, Settings
from .exchange import FINAL, HttpReply, encode_reply, error_reply, parse_body
from .sending import send

KINDS = {CHAT_PATH: CHAT, EMBEDDINGS_PATH: EMBEDDINGS}
Responder = Callable[[str, Json, dict[str, str]], HttpReply]  # takes a kind, a body and headers

_LARGEST_REQUEST = 128 * 2**20
# These describe the service's connection, or the bytes before they were decoded.
_HEADERS_NOT_PASSED = (
    *("connection", "keep-alive", "transfer-encoding", "content-length", "content-encoding"),
    *("set-cookie", "x-should-retry"),
)


@contextmanager
def gateway(settings: Settings) -> Iterator[str]:
    """Pass on the app's body and the service's reply as they are, but not the app's headers.

    If the app swallows an unrecorded request or a spent budget, the block raises that at its end.
    """
    callers, opener = session.Callers(), scope.current()
    calls_not_made: list[Exception] = []

    def forward(kind: str, body: Json) -> HttpReply:
        try:
            request = settings.request(kind, body)
            sent = send(request, settings.locate, is_for_an_app=True)
        except Exception as error:
            is_not_made = isinstance(error, ConfigError) or getattr(error, "cause", None)
            # A fixture's gateway outlives each test, and so answers for none of them.
            if is_not_made and scope.current() in (None, opener):
                calls_not_made.append(error)
            return _reply_for(error)
        if sent.as_sent is None:
            return encode_reply(request, sent.reply)
        return _passed_on(sent.as_sent, is_an_error=sent.as_sent.status >= 400)

    def respond(kind: str, body: Json, headers: object) -> HttpReply:
        return callers.of(body).run(forward, kind, body)

    server = Loopback(respond, KINDS, callers)
    try:
        yield server.url
    finally:
        server.close()
    if calls_not_made:  # the app hid it, so the test has checked a fallback
        raise calls_not_made[0]


def _reply_for(error: Exception) -> HttpReply:
    """The service's last reply, so that what gets tested is the app's own handling of it."""
    if not isinstance(error, ModelError):
        return error_reply(400, redact(f"{type(error).__name__}: {error}"))
    if not isinstance(error.reply, HttpReply) or 300 <= error.reply.status < 400:
        return error_reply(502, str(error))
    return _passed_on(error.reply, is_an_error=True)


def _passed_on(reply: HttpReply, is_an_error: bool) -> HttpReply:
    passed = [name for name in reply.headers if name.lower() not in _HEADERS_NOT_PASSED]
    headers = {name: redact(reply.headers[name]) for name in passed}
    if not is_an_error:
        return reply._replace(headers=headers)
    masked_body = redact(reply.body.decode("utf-8", "replace")).encode()
    return HttpReply(reply.status, {**headers, **FINAL}, masked_body)


class Loopback(ThreadingTCPServer):
    """Serves the paths of `kinds` on 127.0.0.1, from now until `close`.

    The URL holds a random word, so that no other program can use the server, and nothing learnt
    about it is applied to a later server on the same port.
    """

    daemon_threads = True  # a request that is still waiting for a model is left to finish
    request_queue_size = 1024

    def __init__(
        self, respond: Responder, kinds: dict[str, str], callers: session.Callers | None = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kinds = kinds
        self.respond = respond
        self.closed = threading.Event()
        self.base = f"{OWN_SERVER}{secrets.token_hex(12)}/v1"
        self.url = f"http://127.0.0.1:{self.server_address[1]}{self.base}"
        self._acceptor = threading.Thread(target=self._accept, name="dshlite-server", daemon=True)
        self._acceptor.start()
        session.servers[self.base] = callers

    def close(self) -> None:
        self.closed.set()
        session.servers.pop(self.base, None)
        # A connection wakes the acceptor at once, whereas `shutdown` would wait for its next poll.
        with suppress(OSError), socket.socket() as knock:
            knock.connect(self.server_address)
            self._acceptor.join()
        self.server_close()

    def _accept(self) -> None:
        while not self.closed.is_set():
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    """Answers one request and closes, so that no idle connection outlives the server."""

    server: Loopback
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # the client may have left
            super().handle()

    def do_POST(self) -> None:
        status, headers, body = self._reply()
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if "content-type" not in map(str.lower, headers):
            self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def _reply(self) -> HttpReply:
        size = self.headers.get("Content-Length", "0")
        if not size.isdecimal() or int(size) > _LARGEST_REQUEST:
            return error_reply(413, f"a request may hold {_LARGEST_REQUEST >> 20} MB at most")
        data = self.rfile.read(int(size))
        path = self.path.partition("?")[0]
        kinds = self.server.kinds
        kind = next((kind for route, kind in kinds.items() if path.endswith(route)), None)
        if not kind or not path.startswith(self.server.base + "/") or self.server.closed.is_set():
            return error_reply(404, f"only POST {', '.join(kinds)} are served, under the given URL")
        _, request = parse_body(data)
        if not isinstance(request, dict):
            return error_reply(400, "the body must be a JSON object, sent with a Content-Length")
        return self.server.respond(kind, request, dict(self.headers))

    def log_message(self, format: str, *args: Any) -> None:
        pass
