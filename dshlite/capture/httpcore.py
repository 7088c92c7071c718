"""The connection pools of httpcore and httpcore2, which carry httpx and httpx2.

respx reads a method's signature, so each stand-in names its parameter `request`.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import Any

from ..llm.bodies import AS_RECORDED, HttpReply, RecordedFault
from ..recordings.calls import CANCELLED, TIMEOUT, UNREACHABLE
from ..trace.patches import Patches
from . import traffic
from .messages import Request, as_text, headers_of, joined_url, pieces_of
from .tap import Tap, await_cancellation


def hook(httpcore: Any, patches: Patches) -> None:
    patches.wrap(httpcore.ConnectionPool, "handle_request", partial(_hooked, httpcore))
    # Without anyio, the asynchronous pool is a stub that has no methods.
    if hasattr(httpcore.AsyncConnectionPool, "handle_async_request"):
        pool = httpcore.AsyncConnectionPool
        patches.wrap(pool, "handle_async_request", partial(_hooked_async, httpcore))


def _hooked(httpcore: Any, send: Any) -> Any:
    def handle_request(self: Any, request: Any) -> Any:
        if not traffic.is_watching():
            return send(self, request)
        plain = _plain(self, request)
        if _needs_body(request, plain):
            pieces = list(request.stream)
            request.stream, plain = _Pieces(pieces), plain._replace(body=b"".join(pieces))
        outcome = traffic.intercept(plain)
        if outcome is None:
            return send(self, request)
        if isinstance(outcome, HttpReply):
            return _local_response(httpcore, outcome)
        with outcome.sending():
            response = _acted_out(httpcore, outcome.fault) if outcome.fault else send(self, request)
        return _tapped(response, outcome, _TappedStream)

    return handle_request


def _hooked_async(httpcore: Any, send: Any) -> Any:
    async def handle_async_request(self: Any, request: Any) -> Any:
        if not traffic.is_watching():
            return await send(self, request)
        plain = _plain(self, request)
        if _needs_body(request, plain):
            pieces = [piece async for piece in request.stream]
            request.stream, plain = _Pieces(pieces), plain._replace(body=b"".join(pieces))
        outcome = traffic.intercept(plain)
        if outcome is None:
            return await send(self, request)
        if isinstance(outcome, HttpReply):
            return _local_response(httpcore, outcome)
        with outcome.sending():
            if outcome.fault:
                if not outcome.fault.reply:
                    await await_cancellation(outcome.fault)
                response = _acted_out(httpcore, outcome.fault)
            else:
                response = await send(self, request)
        return _tapped(response, outcome, _TappedAsyncStream)

    return handle_async_request


def _needs_body(request: Any, plain: Request) -> bool:
    is_at_hand = type(request.stream).__name__ == "ByteStream"
    return is_at_hand or traffic.needs_body(plain)


def _plain(pool: Any, request: Any) -> Request:
    scheme, host, target = request.url.scheme, request.url.host, request.url.target
    url = joined_url(scheme.decode(), host.decode(), request.url.port, target.decode("latin-1"))
    is_for_unix_socket = bool(getattr(pool, "_uds", None))
    return Request(request.method.decode(), url, as_text(request.headers), None, is_for_unix_socket)


def _local_response(httpcore: Any, reply: HttpReply) -> Any:
    return httpcore.Response(
        reply.status,
        headers=headers_of(reply),
        content=_Pieces(pieces_of(reply)),
    )


def _acted_out(httpcore: Any, fault: RecordedFault) -> Any:
    if fault.ending in (TIMEOUT, CANCELLED):
        error = httpcore.ReadTimeout("timed out")
    elif fault.ending == UNREACHABLE:
        error = httpcore.ConnectError(AS_RECORDED)
    else:
        error = httpcore.RemoteProtocolError(AS_RECORDED)
    if not fault.reply:
        raise error
    response = _local_response(httpcore, fault.reply)
    if fault.is_unfinished:
        response.stream = _Unfinished(fault, pieces_of(fault.reply), error)
    return response


def _tapped(response: Any, tap: Tap, tapped_stream: Any) -> Any:
    is_from_respx = type(response.stream).__module__.startswith("httpx")  # it began before us
    if not is_from_respx:
        tap.begin(response.status, as_text(response.headers))
        response.stream = tapped_stream(response.stream, tap)
    return response


class _Pieces:
    """A body in memory, which either kind of pool can read."""

    def __init__(self, pieces: list[bytes]) -> None:
        self._pieces = pieces

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._pieces)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self._pieces:
            yield piece


class _Unfinished:
    """The part of a body that was recorded, and then an error."""

    def __init__(self, fault: RecordedFault, pieces: list[bytes], error: Exception) -> None:
        self._fault, self._pieces, self._error = fault, pieces, error

    def __iter__(self) -> Iterator[bytes]:
        yield from self._pieces
        raise self._error

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self._pieces:
            yield piece
        await await_cancellation(self._fault)
        raise self._error


class _TappedStream:
    def __init__(self, stream: Any, tap: Tap) -> None:
        self._stream = stream
        self._tap = tap

    def __iter__(self) -> Iterator[bytes]:
        try:
            for piece in self._stream:
                self._tap.add(piece)
                yield piece
        except Exception as error:
            self._tap.finish(error)
            raise
        self._tap.finish(is_whole=True)

    def close(self) -> None:
        self._tap.finish()
        if hasattr(self._stream, "close"):
            self._stream.close()


class _TappedAsyncStream:
    def __init__(self, stream: Any, tap: Tap) -> None:
        self._stream = stream
        self._tap = tap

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

    async def aclose(self) -> None:
        self._tap.finish()
        if hasattr(self._stream, "aclose"):
            await self._stream.aclose()
