"""A loopback URL through which an app's own SDK gets the limiter and the retries of a client."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...dialects.shapes import Json
from ...errors import ConfigError, ModelError
from ...redaction import redact
from ...trace import scope
from ..bodies import FINAL, HttpReply, encode_reply, error_reply
from ..connection import Connection
from ..own import Callers
from ..sending import send
from .loopback import KINDS, Loopback

# These describe the service's connection, or the bytes before they were decoded.
_HEADERS_NOT_PASSED = (
    *("connection", "keep-alive", "transfer-encoding", "content-length", "content-encoding"),
    *("set-cookie", "x-should-retry"),
)


@contextmanager
def gateway(connection: Connection) -> Iterator[str]:
    forwarder = _Forwarder(connection)
    server = Loopback(forwarder.respond, KINDS, forwarder.callers)
    try:
        yield server.url
    finally:
        server.close()
    if forwarder.calls_not_made:  # the app hid it, so the test has checked a fallback
        raise forwarder.calls_not_made[0]


class _Forwarder:
    """Passes on the app's body and the service's reply as they are, but not the app's headers."""

    def __init__(self, connection: Connection) -> None:
        self.callers = Callers()
        self.calls_not_made: list[Exception] = []
        self._connection = connection
        self._opener = scope.current()

    def respond(self, kind: str, body: Json, headers: dict[str, str]) -> HttpReply:
        return self.callers.of(body).run(self._forward, kind, body)

    def _forward(self, kind: str, body: Json) -> HttpReply:
        try:
            request = self._connection.request(kind, body)
            sent = send(request, self._connection.locate, is_for_an_app=True)
        except ModelError as error:
            if error.cause:
                self._report(error)
            return _reply_for(error)
        except ConfigError as error:
            self._report(error)
            return error_reply(400, redact(str(error)))
        except Exception as error:
            return error_reply(400, redact(f"{type(error).__name__}: {error}"))
        if sent.as_sent is None:
            return encode_reply(request, sent.reply)
        return _passed_on(sent.as_sent) if sent.as_sent.status < 400 else _as_final(sent.as_sent)

    def _report(self, error: Exception) -> None:
        if scope.current() in (None, self._opener):  # a fixture's gateway outlives each test
            self.calls_not_made.append(error)


def _reply_for(error: ModelError) -> HttpReply:
    """The service's last reply, so that what gets tested is the app's own handling of it."""
    last = error.reply
    if not isinstance(last, HttpReply) or 300 <= last.status < 400:
        return error_reply(502, str(error))
    return _as_final(last)


def _as_final(error: HttpReply) -> HttpReply:
    status, headers, body = _passed_on(error)
    masked_body = redact(body.decode("utf-8", "replace")).encode()
    return HttpReply(status, {**headers, **FINAL}, masked_body)


def _passed_on(reply: HttpReply) -> HttpReply:
    headers = {
        name: redact(value)
        for name, value in reply.headers.items()
        if name.lower() not in _HEADERS_NOT_PASSED
    }
    return reply._replace(headers=headers)
