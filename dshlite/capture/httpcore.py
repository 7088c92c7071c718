"""The connection pools of httpcore and httpcore2, which carry httpx and httpx2.

respx reads a method's signature, so each stand-in names its parameter `request`.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from typing import Any

from ..recordings.calls import TIMEOUT, UNREACHABLE
from . import traffic
from .traffic import AS_RECORDED, HttpRequest, Playback, Tap, as_text


def hook_pool(httpcore: Any, send: Any) -> Any:
    def handle_request(self: Any, request: Any) -> Any:
        plain = _plain(self, request)
        if plain and _needs_body(request, plain):
            plain = _with_body(plain, request, list(request.stream))
        with traffic.intercepted(plain) as (playback, tap):
            response = _made_up(httpcore, playback) if playback else send(self, request)
        return _tapped(response, tap) if tap else response

    return handle_request


def hook_async_pool(httpcore: Any, send: Any) -> Any:
    async def handle_async_request(self: Any, request: Any) -> Any:
        plain = _plain(self, request)
        if plain and _needs_body(request, plain):
            plain = _with_body(plain, request, [piece async for piece in request.stream])
        with traffic.intercepted(plain) as (playback, tap):
            if playback and not playback.reply:
                await playback.await_cancellation()
            response = _made_up(httpcore, playback) if playback else await send(self, request)
        return _tapped(response, tap) if tap else response

    return handle_async_request


def _plain(pool: Any, request: Any) -> HttpRequest | None:
    if not traffic.is_watching():
        return None
    parts, method = request.url, request.method.decode()
    target = parts.target.decode("latin-1")
    url = traffic.joined_url(parts.scheme.decode(), parts.host.decode(), parts.port, target)
    is_for_unix_socket = bool(getattr(pool, "_uds", None))
    return HttpRequest(method, url, as_text(request.headers), None, is_for_unix_socket)


def _needs_body(request: Any, plain: HttpRequest) -> bool:
    is_at_hand = type(request.stream).__name__ == "ByteStream"
    return is_at_hand or traffic.needs_body(plain)


def _with_body(plain: HttpRequest, request: Any, pieces: list[bytes]) -> HttpRequest:
    request.stream = _StoredBody(pieces)  # since reading may have used it up
    return plain._replace(body=b"".join(pieces))


def _made_up(httpcore: Any, playback: Playback) -> Any:
    reply, failure, _ = playback
    kind = httpcore.ConnectError if failure == UNREACHABLE else httpcore.RemoteProtocolError
    error = httpcore.ReadTimeout("timed out") if failure == TIMEOUT else kind(AS_RECORDED)
    if not reply:
        raise error
    body = _StoredBody(traffic.pieces_of(reply), playback, error if failure else None)
    return httpcore.Response(reply.status, headers=traffic.headers_of(reply), content=body)


def _tapped(response: Any, tap: Tap) -> Any:
    is_from_respx = type(response.stream).__module__.startswith("httpx")  # it began before us
    if not is_from_respx:
        tap.begin(response.status, as_text(response.headers), is_decoded=False, is_chunked=False)
        response.stream = _TappedStream(response.stream, tap)
    return response


class _StoredBody:
    """A body in memory, which either kind of pool can read. A played one may end in error."""

    def __init__(
        self, pieces: list[bytes], playback: Playback | None = None, error: Any = None
    ) -> None:
        self._pieces, self._playback, self._error = pieces, playback, error

    def __iter__(self) -> Iterator[bytes]:
        yield from self._pieces
        if self._error:
            raise self._error

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self._pieces:
            yield piece
        if self._playback and self._error:
            await self._playback.await_cancellation()
            raise self._error


class _TappedStream:
    """Stands in for the body of either kind of pool's response."""

    def __init__(self, stream: Any, tap: Tap) -> None:
        self._stream, self._tap = stream, tap

    def __iter__(self) -> Iterator[bytes]:
        try:
            for piece in self._stream:
                self._tap.add(piece)
                yield piece
        except Exception as error:
            self._tap.finish(error)
            raise
        self._tap.finish(is_whole=True)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pieces = self._stream.__aiter__()
        try:
            async for piece in pieces:
                self._tap.add(piece)
                yield piece
        except GeneratorExit:
            raise
        except BaseException as error:  # also a cancellation, which is no fault of the service
            self._tap.finish(error)
            raise
        finally:
            if hasattr(pieces, "aclose"):  # httpx2 closes a generator that it leaves, and so do we
                await pieces.aclose()
        self._tap.finish(is_whole=True)

    def close(self) -> None:
        self._tap.finish()
        if hasattr(self._stream, "close"):
            self._stream.close()

    async def aclose(self) -> None:
        self._tap.finish()
        if hasattr(self._stream, "aclose"):
            await self._stream.aclose()
