"""What urllib3 and urllib share, as both are built on the standard library's `http.client`."""

from __future__ import annotations

import http.client
import io
import sys
from types import SimpleNamespace
from typing import Any

from ...llm.bodies import HttpReply
from .. import traffic
from ..messages import Request, may_be_a_call, pieces_of
from ..tap import Tap


def read_body(method: str, url: str, body: Any) -> tuple[bytes, Any]:
    """Return a request's body, and what to send in its place if reading has used it up."""
    if body is None:
        return b"", body
    if isinstance(body, (str, bytes, bytearray, memoryview)):
        return _as_bytes(body), body
    if not may_be_a_call(method, url):
        return b"", body
    if not hasattr(body, "read"):
        pieces = list(body)
        return b"".join(map(_as_bytes, pieces)), pieces
    start = body.tell() if hasattr(body, "seekable") and body.seekable() else None
    data = _as_bytes(body.read())
    if start is None:
        return data, [data]
    body.seek(start)
    return data, body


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
        request.method, request.url, request.body, dict(request.headers)
    )
    return bool(cassette.can_play_response_for(asked))


def as_http(reply: HttpReply) -> bytes:
    """The bytes with which a server would give `reply`, for a library's own parser to read."""
    pieces = pieces_of(reply)
    if len(pieces) > 1:
        framing = "Transfer-Encoding: chunked"
        body = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    else:
        framing = f"Content-Length: {len(reply.body)}"
        body = reply.body
    status = f"HTTP/1.1 {reply.status} {http.client.responses.get(reply.status, '')}"
    head = f"{status}\r\nContent-Type: {reply.content_type}\r\n{framing}\r\n\r\n"
    return head.encode("latin-1") + body


def local_response(reply: HttpReply) -> Any:
    wire = io.BufferedReader(io.BytesIO(as_http(reply)))
    socket: Any = SimpleNamespace(makefile=lambda mode: wire)
    response = http.client.HTTPResponse(socket, method="POST")
    response.begin()
    return response


def tap_response(response: Any, tap: Tap) -> None:
    """Copy what the app reads of an `http.client` response."""
    if getattr(response, "fp", None) is None:  # a mock beneath our hook has answered
        return
    tap.begin(response.status, response.headers.items())
    if response.chunked:
        tap.unframe = _without_chunk_marks
    response.fp = _TappedFile(response.fp, tap, response.chunked)


def _without_chunk_marks(wire: bytes) -> bytes:
    """The body within chunked framing, as far as it has come."""
    source = io.BytesIO(wire)
    chunks = []
    while size := int(source.readline().partition(b";")[0].strip() or b"0", 16):
        chunks.append(source.read(size))
        source.readline()
    return b"".join(chunks)


class _TappedFile:
    """Stands in for the socket's file. Every way to read a response ends in one of its reads."""

    def __init__(self, file: Any, tap: Tap, is_chunked: bool) -> None:
        self._file = file
        self._tap = tap
        self._is_chunked = is_chunked

    def read(self, size: int | None = -1) -> bytes:
        piece = self._copied(self._file.read, size)
        if size and len(piece) < size:
            self._meet_end_of_file()
        return piece

    def read1(self, size: int = -1) -> bytes:
        return self._copied(self._file.read1, size)

    def readline(self, size: int = -1) -> bytes:
        return self._copied(self._file.readline, size)

    def readinto(self, buffer: Any) -> int:
        space = memoryview(buffer).cast("B")
        piece = self.read(len(space))
        space[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        self._tap.finish()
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
        if self._is_chunked:  # so the body should have ended with a mark
            self._tap.finish(ConnectionError("the connection closed before the reply's end"))
