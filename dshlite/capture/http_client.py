"""The standard library's `http.client`, and what urllib3 and urllib share by building on it."""

from __future__ import annotations

import http.client
import io
import socket
import sys
from types import SimpleNamespace
from typing import Any

from ..llm.bodies import HttpReply
from ..recordings.calls import TIMEOUT
from ..trace.patches import Patches
from . import traffic
from .messages import Request, headers_of, joined_url, pieces_of
from .tap import Tap


def hook(library: Any, patches: Patches) -> None:
    """Calls made with it directly, as httplib2's are, cannot be played, but must not send data."""
    patches.wrap(library.HTTPConnection, "putrequest", _guarded)


def _guarded(begin: Any) -> Any:
    def putrequest(self: Any, method: str, url: str, *args: Any, **options: Any) -> Any:
        if traffic.is_watching():
            tunnel = getattr(self, "_tunnel_host", None)
            host, port = (tunnel, self._tunnel_port) if tunnel else (self.host, self.port)
            scheme = "https" if self.default_port == 443 else "http"
            target = joined_url(scheme, host, port, url or "/")
            traffic.guard_data(Request(method.upper(), target, []))
        return begin(self, method, url, *args, **options)

    return putrequest


def with_body(request: Request, body: Any) -> tuple[Request, Any]:
    """Return the request with its body, and what to send in its place if reading has used it up."""
    if body is None or isinstance(body, (str, bytes, bytearray, memoryview)):
        return request._replace(body=_as_bytes(body or b"")), body
    if not traffic.needs_body(request):
        return request, body
    if not hasattr(body, "read"):
        pieces = list(body)
        return request._replace(body=b"".join(map(_as_bytes, pieces))), pieces
    start = body.tell() if hasattr(body, "seekable") and body.seekable() else None
    request = request._replace(body=_as_bytes(body.read()))
    if start is None:
        return request, [request.body]
    body.seek(start)
    return request, body


def _as_bytes(piece: Any) -> bytes:
    return piece.encode("utf-8", "replace") if isinstance(piece, str) else bytes(piece)


def intercept(connection_class: type, request: Request) -> Tap | HttpReply | None:
    return None if _is_in_a_cassette(connection_class, request) else traffic.intercept(request)


def _is_in_a_cassette(connection_class: type, request: Request) -> bool:
    """Whether vcrpy, which replaces the connection beneath our hook, will answer by itself."""
    cassette = getattr(connection_class, "cassette", None)
    if cassette is None or "vcr.request" not in sys.modules:
        return False
    asked = sys.modules["vcr.request"].Request(
        request.method, request.url, request.body or b"", dict(request.headers)
    )
    return bool(cassette.can_play_response_for(asked))


def as_http(reply: HttpReply, is_unfinished: bool = False) -> bytes:
    """The bytes with which a server would give `reply`, for a library's own parser to read."""
    pieces = pieces_of(reply)
    if len(pieces) > 1 or is_unfinished:
        framing = "Transfer-Encoding: chunked"
        chunks = [*filter(None, pieces)] if is_unfinished else [*pieces, b""]
        body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks)
    else:
        framing = f"Content-Length: {len(reply.body)}"
        body = reply.body
    status = f"HTTP/1.1 {reply.status} {http.client.responses.get(reply.status, '')}"
    fields = [f"{name}: {' '.join(value.split())}" for name, value in headers_of(reply)]
    return "\r\n".join([status, *fields, framing, "", ""]).encode("latin-1", "replace") + body


def local_response(reply: HttpReply, is_unfinished: bool = False) -> Any:
    wire = io.BufferedReader(io.BytesIO(as_http(reply, is_unfinished)))
    connection: Any = SimpleNamespace(makefile=lambda mode: wire)
    response = http.client.HTTPResponse(connection, method="POST")
    response.begin()
    return response


def tap_response(response: Any, tap: Tap) -> None:
    """Copy what the app reads of an `http.client` response."""
    if getattr(response, "fp", None) is None:  # a mock beneath our hook has answered
        return
    tap.begin(response.status, list(response.headers.items()), is_chunked=response.chunked)
    response.fp = _TappedFile(response.fp, tap, response.chunked, is_whole=response.length == 0)


class _TappedFile:
    """Stands in for the socket's file. Every way to read a response ends in one of its reads."""

    def __init__(self, file: Any, tap: Tap, is_chunked: bool, is_whole: bool) -> None:
        self._file = file
        self._tap = tap
        self._is_chunked = is_chunked
        self._is_whole = is_whole  # whether the body's end has been read

    def read(self, size: int | None = -1) -> bytes:
        piece = self._copied(self._file.read, size)
        if size is None or size < 0 or len(piece) < size:
            self._meet_end_of_file()
        return piece

    def read1(self, size: int = -1) -> bytes:
        return self._copied(self._file.read1, size)

    def readline(self, size: int = -1) -> bytes:
        line = self._copied(self._file.readline, size)
        self._is_whole |= self._is_chunked and line == b"0\r\n"
        return line

    def readinto(self, buffer: Any) -> int:
        space = memoryview(buffer).cast("B")
        piece = self.read(len(space))
        space[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        self._tap.finish(is_whole=self._is_whole)
        self._file.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def _copied(self, read: Any, size: int | None) -> bytes:
        try:
            piece: bytes = read(size)
        except Exception as error:
            self._tap.finish(error)
            raise
        self._tap.add(piece)
        if not piece and size != 0:
            self._meet_end_of_file()
        return piece

    def _meet_end_of_file(self) -> None:
        if not self._is_chunked or self._is_whole:
            self._is_whole = True
        elif self._tap.fault and self._tap.fault.ending == TIMEOUT:
            error = socket.timeout("timed out")
            self._tap.finish(error)
            raise error
        else:  # the body should have ended with a mark
            self._tap.finish(ConnectionError("the connection closed before the reply's end"))
