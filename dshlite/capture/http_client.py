"""`http.client`, and what is built on it: `urllib.request`, and urllib3 for requests and boto3."""

from __future__ import annotations

import http.client
import io
import socket
import sys
from types import SimpleNamespace
from typing import Any

from ..llm.exchange import HttpReply
from ..recordings.calls import TIMEOUT, UNREACHABLE
from . import traffic
from .traffic import AS_RECORDED, HttpRequest, Playback, Tap, as_text, joined_url


def hook_urllib3(urllib3: Any, send: Any) -> Any:
    def urlopen(
        self: Any,
        method: str,
        url: str,
        body: Any = None,
        headers: Any = None,
        *args: Any,
        **options: Any,
    ) -> Any:
        request = None
        if traffic.is_watching():
            address = joined_url(self.scheme, self.host, self.port, url)
            fields = as_text((self.headers if headers is None else headers).items())
            request, body = _with_body(HttpRequest(method.upper(), address, fields), body)
            request = _unless_in_a_cassette(request, self.ConnectionCls)
        with traffic.intercepted(request) as (playback, tap):
            if playback:
                response = _made_up_for_urllib3(urllib3, self, url, options, playback)
            else:
                response = send(self, method, url, body, headers, *args, **options)
        if tap:
            _tap_urllib3(response, tap, options)
        return response

    return urlopen


def hook_urllib(urllib: Any, send: Any) -> Any:
    def do_open(self: Any, http_class: Any, req: Any, **options: Any) -> Any:
        request = None
        if traffic.is_watching():
            request = _unless_in_a_cassette(_plain_from_urllib(req), http_class)
        with traffic.intercepted(request) as (playback, tap):
            if playback:
                response = _made_up_for_urllib(urllib, req, playback)
            else:
                response = send(self, http_class, req, **options)
        if tap:
            _tap_response(response, tap)
        return response

    return do_open


def hook_connection(library: Any, begin: Any) -> Any:
    """Calls made with it directly, as httplib2's are, cannot be played, but must not send data."""

    def putrequest(self: Any, method: str, url: str, *args: Any, **options: Any) -> Any:
        if traffic.is_watching():
            tunnel = getattr(self, "_tunnel_host", None)
            host, port = (tunnel, self._tunnel_port) if tunnel else (self.host, self.port)
            scheme = "https" if self.default_port == 443 else "http"
            target = joined_url(scheme, host, port, url or "/")
            traffic.guard(HttpRequest(method.upper(), target, []))
        return begin(self, method, url, *args, **options)

    return putrequest


# Reading a request


def _plain_from_urllib(req: Any) -> HttpRequest:
    request = HttpRequest(req.get_method().upper(), req.full_url, as_text(req.header_items()))
    request, to_send = _with_body(request, req.data)
    if to_send is not req.data:
        length = req.get_header("Content-length")
        req.data = to_send  # which drops that header
        if length is not None:
            req.add_unredirected_header("Content-length", length)
    return request


def _with_body(request: HttpRequest, body: Any) -> tuple[HttpRequest, Any]:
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


def _unless_in_a_cassette(request: HttpRequest, connection_class: type) -> HttpRequest | None:
    """None if vcrpy, which replaces the connection beneath our hook, will answer by itself."""
    cassette, vcr = getattr(connection_class, "cassette", None), sys.modules.get("vcr.request")
    if cassette is None or vcr is None:
        return request
    asked = vcr.Request(request.method, request.url, request.body or b"", dict(request.headers))
    return None if cassette.can_play_response_for(asked) else request


# Making up a response


def _made_up_for_urllib3(
    urllib3: Any, pool: Any, url: str, options: dict[str, Any], playback: Playback
) -> Any:
    if playback.reply:
        source = _made_up(playback.reply, playback.failure)
        return urllib3.HTTPResponse(
            body=source,
            headers=source.getheaders(),
            status=source.status,
            version=source.version,
            reason=source.reason,
            preload_content=options.get("preload_content", True),
            original_response=source,
            request_url=url,
        )
    if playback.failure == TIMEOUT:
        raise urllib3.exceptions.ReadTimeoutError(pool, url, "Read timed out.")
    if playback.failure != UNREACHABLE:
        raise urllib3.exceptions.ProtocolError(AS_RECORDED)
    error = urllib3.exceptions.NewConnectionError(None, AS_RECORDED)
    retries = options.get("retries")
    is_bare = getattr(retries, "total", retries) is False  # as boto3 asks for it
    raise error if is_bare else urllib3.exceptions.MaxRetryError(pool, url, error)


def _made_up_for_urllib(urllib: Any, req: Any, playback: Playback) -> Any:
    if playback.reply:
        response = _made_up(playback.reply, playback.failure)
        response.url, response.msg = req.full_url, response.reason  # as `do_open` sets them
        return response
    if playback.failure == TIMEOUT:
        raise socket.timeout("timed out")
    if playback.failure != UNREACHABLE:
        raise ConnectionResetError(AS_RECORDED)
    raise urllib.URLError(ConnectionRefusedError(AS_RECORDED))


def _made_up(reply: HttpReply, failure: str | None) -> Any:
    reader = _StallingReader if failure == TIMEOUT else io.BufferedReader
    wire = reader(io.BytesIO(as_http(reply, is_unfinished=bool(failure))))
    connection: Any = SimpleNamespace(makefile=lambda mode: wire)
    response = http.client.HTTPResponse(connection, method="POST")
    response.begin()
    return response


class _StallingReader(io.BufferedReader):
    """Times out where the next chunk's size should come."""

    def readline(self, size: int | None = -1) -> bytes:
        if line := super().readline(size):
            return line
        raise socket.timeout("timed out")


def as_http(reply: HttpReply, is_unfinished: bool) -> bytes:
    """The bytes with which a server would give `reply`, for a library's own parser to read."""
    pieces = traffic.pieces_of(reply)
    framing, body = f"Content-Length: {len(reply.body)}", reply.body
    if len(pieces) > 1 or is_unfinished:
        framing = "Transfer-Encoding: chunked"
        chunks = [*filter(None, pieces)] if is_unfinished else [*pieces, b""]
        body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks)
    status = f"HTTP/1.1 {reply.status} {http.client.responses.get(reply.status, '')}"
    fields = [f"{name}: {' '.join(value.split())}" for name, value in traffic.headers_of(reply)]
    return "\r\n".join([status, *fields, framing, "", ""]).encode("latin-1", "replace") + body


# Copying what the app reads


def _tap_urllib3(response: Any, tap: Tap, options: dict[str, Any]) -> None:
    source = getattr(response, "_original_response", None) or response
    if source is response or not options.get("preload_content", True):
        _tap_response(source, tap)
    else:  # the body has been read already
        is_decoded = options.get("decode_content", True)
        tap.begin(response.status, list(response.headers.items()), is_decoded, is_chunked=False)
        tap.add(response.data)
        tap.finish(is_whole=True)


def _tap_response(response: Any, tap: Tap) -> None:
    if getattr(response, "fp", None) is not None:  # or else a mock beneath our hook has answered
        headers = list(response.headers.items())
        tap.begin(response.status, headers, is_decoded=False, is_chunked=response.chunked)
        response.fp = _TappedFile(response, tap)


class _TappedFile:
    """Stands in for the socket's file. Every way to read a response ends in one of its reads."""

    def __init__(self, response: Any, tap: Tap) -> None:
        self._file, self._is_chunked, self._tap = response.fp, response.chunked, tap
        self._is_whole: bool = response.length == 0  # whether the body's end has been read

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
        if not self._is_chunked:
            self._is_whole = True
        elif not self._is_whole:  # the body should have ended with a mark
            self._tap.finish(ConnectionError("the connection closed before the reply's end"))
