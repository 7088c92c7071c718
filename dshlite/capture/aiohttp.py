"""aiohttp's session, which litellm and google-genai use for asynchronous calls.

The hook adds a last middleware to each request. Copying a reply and making one up both need
private fields, so the library's shape is checked first.
"""

from __future__ import annotations

import asyncio
import inspect
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from ..recordings.calls import TIMEOUT, UNREACHABLE
from . import traffic
from .http_client import as_http
from .traffic import AS_RECORDED, HttpRequest, Playback, Tap, as_text

_taps: dict[int, Tap] = {}  # by the identity of a response's reader, which takes no attribute


def hook_session(aiohttp: Any, send: Any) -> Any:
    prepare = _add_middleware if _has_known_shape(aiohttp) else _guard

    async def _request(self: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        if traffic.is_watching():
            prepare(aiohttp, self, method, str_or_url, options)
        return await send(self, method, str_or_url, **options)

    return _request


@cache
def _has_known_shape(aiohttp: Any) -> bool:
    return (
        "middlewares" in inspect.signature(aiohttp.ClientSession.__init__).parameters
        and "_middlewares" in getattr(aiohttp.ClientSession, "ATTRS", ())
        and "_buffer" in getattr(aiohttp.StreamReader, "__slots__", ())
        and hasattr(aiohttp.Payload, "as_bytes")
    )


def _guard(aiohttp: Any, session: Any, method: str, url: Any, options: Any) -> None:
    """A release that we cannot read must not let a call escape in silence."""
    url = f"{getattr(session, '_base_url', None) or ''}{url}"
    everything_else = repr([session.headers, options]).encode()  # to look for a dummy key in
    request = HttpRequest(method.upper(), url, [], everything_else)
    remedy = "use a release of aiohttp from 3.12 to 3.14"
    traffic.guard(request, f"aiohttp {aiohttp.__version__}", remedy)


def _add_middleware(aiohttp: Any, session: Any, method: str, url: Any, options: Any) -> None:
    given = {name: value for name, value in options.items() if value is not None}
    theirs = given.get("middlewares", session._middlewares or ())
    is_decoded = given.get("auto_decompress", session.auto_decompress)
    options["middlewares"] = (*theirs, partial(_middleware, aiohttp, is_decoded))


async def _middleware(aiohttp: Any, is_decoded: bool, request: Any, send: Any) -> Any:
    plain = await _plain(aiohttp, request) if traffic.is_watching() else None
    with traffic.intercepted(plain) as (playback, tap):
        response = await (_made_up(aiohttp, request, playback) if playback else send(request))
    if tap:
        tap.begin(response.status, as_text(response.headers.items()), is_decoded, is_chunked=False)
        _tap_reader(aiohttp, response.content, tap)
    return response


async def _plain(aiohttp: Any, request: Any) -> HttpRequest:
    is_for_unix_socket = isinstance(request.session.connector, aiohttp.UnixConnector)
    headers, payload = as_text(request.headers.items()), request.body
    plain = HttpRequest(request.method, str(request.url), headers, None, is_for_unix_socket)
    if not payload:
        return plain._replace(body=b"")
    if isinstance(payload, aiohttp.BytesPayload) or traffic.needs_body(plain):
        return plain._replace(body=await payload.as_bytes())  # it can still be sent afterwards
    return plain


async def _made_up(aiohttp: Any, request: Any, playback: Playback) -> Any:
    if playback.reply:
        connection = _LocalConnection(aiohttp, as_http(playback.reply, bool(playback.failure)))
        response = await request.send(connection)
        return await response.start(connection)
    if playback.failure == UNREACHABLE:
        raise aiohttp.ClientConnectorError(request.connection_key, OSError(0, AS_RECORDED))
    raise await _failure(aiohttp, playback)


async def _failure(aiohttp: Any, playback: Playback) -> Any:
    await playback.await_cancellation()
    if playback.failure == TIMEOUT:
        return aiohttp.ServerTimeoutError(AS_RECORDED)
    kind = aiohttp.ClientPayloadError if playback.reply else aiohttp.ServerDisconnectedError
    return kind(AS_RECORDED)


class _LocalConnection(asyncio.Transport):
    """A connection on which `reply` has arrived already, so aiohttp builds the response itself.

    It is its own transport, which swallows the request.
    """

    _connector = SimpleNamespace(force_close=False)

    def __init__(self, aiohttp: Any, reply: bytes) -> None:
        super().__init__()
        self.transport = self
        self.protocol = aiohttp.client_proto.ResponseHandler(asyncio.get_running_loop())
        self.protocol.connection_made(self)
        self.protocol.set_response_params(read_bufsize=len(reply) + 1)
        self.protocol.data_received(reply)

    def _ignore(self, *args: Any, **options: Any) -> None:
        pass

    write = writelines = pause_reading = resume_reading = release = close = abort = _ignore

    def is_closing(self) -> bool:
        return False

    def add_callback(self, on_release: Any) -> None:
        on_release()


def _tap_reader(aiohttp: Any, reader: Any, tap: Tap) -> None:
    """Copy the body as it arrives. Some of it may have come with the head."""
    for piece in reader._buffer:
        tap.add(piece)
    if reader.is_eof() or reader.exception():
        tap.finish(reader.exception(), is_whole=reader.is_eof())
    else:
        _taps[id(reader)] = tap
        reader.__class__ = _tapped_reader_class(aiohttp)
        reader.on_eof(lambda: _taps.pop(id(reader), tap).finish(is_whole=True))


@cache
def _tapped_reader_class(aiohttp: Any) -> type:
    class TappedReader(aiohttp.StreamReader):  # type: ignore[misc]
        __slots__ = ()

        def feed_data(self, data: bytes, *args: Any) -> Any:
            if tap := _taps.get(id(self)):
                tap.add(bytes(data))
            return super().feed_data(data, *args)

        async def _wait(self, *args: Any) -> None:
            tap = _taps.get(id(self))
            try:
                if tap and tap.playback:  # the app has read all that was recorded
                    error = await _failure(aiohttp, tap.playback)
                    self.set_exception(error)
                    raise error
                await super()._wait(*args)
            except asyncio.CancelledError as cancellation:
                if tap:
                    tap.cancellation = cancellation
                raise

        def set_exception(self, error: BaseException, *args: Any) -> None:
            is_closed_by_the_app = type(error) is aiohttp.ClientConnectionError
            if tap := _taps.pop(id(self), None):
                tap.finish(None if is_closed_by_the_app else error)
            super().set_exception(error, *args)

    return TappedReader
