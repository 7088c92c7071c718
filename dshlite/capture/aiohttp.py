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

from ..llm.bodies import AS_RECORDED, HttpReply, RecordedFault
from ..recordings.calls import CANCELLED, TIMEOUT, UNREACHABLE
from ..trace.patches import Patches
from . import traffic
from .http_client import as_http
from .messages import Request, as_text
from .tap import Tap, await_cancellation

_taps: dict[int, Tap] = {}  # by the identity of a response's reader, which takes no attribute


def hook(aiohttp: Any, patches: Patches) -> None:
    wrap = _hooked if _has_known_shape(aiohttp) else _guarded
    patches.wrap(aiohttp.ClientSession, "_request", partial(wrap, aiohttp))


@cache
def _has_known_shape(aiohttp: Any) -> bool:
    return (
        "middlewares" in inspect.signature(aiohttp.ClientSession.__init__).parameters
        and "_middlewares" in getattr(aiohttp.ClientSession, "ATTRS", ())
        and "_buffer" in getattr(aiohttp.StreamReader, "__slots__", ())
        and hasattr(aiohttp.Payload, "as_bytes")
    )


def _guarded(aiohttp: Any, send: Any) -> Any:
    """A release that we cannot read must not let a call escape in silence."""

    async def _request(self: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        if traffic.is_watching():
            url = f"{getattr(self, '_base_url', None) or ''}{str_or_url}"
            everything_else = repr([self.headers, options]).encode()  # to look for a dummy key in
            request = Request(method.upper(), url, [], everything_else)
            remedy = "use a release of aiohttp from 3.12 to 3.14"
            traffic.guard(request, f"aiohttp {aiohttp.__version__}", remedy)
        return await send(self, method, str_or_url, **options)

    return _request


def _hooked(aiohttp: Any, send: Any) -> Any:
    async def _request(self: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        if traffic.is_watching():
            theirs = options.get("middlewares")
            if theirs is None:
                theirs = self._middlewares or ()
            is_decoded = options.get("auto_decompress")
            if is_decoded is None:
                is_decoded = self.auto_decompress
            options["middlewares"] = (*theirs, partial(_middleware, aiohttp, is_decoded))
        return await send(self, method, str_or_url, **options)

    return _request


async def _middleware(aiohttp: Any, is_decoded: bool, request: Any, send: Any) -> Any:
    outcome = traffic.intercept(await _plain(aiohttp, request)) if traffic.is_watching() else None
    if outcome is None:
        return await send(request)
    if isinstance(outcome, HttpReply):
        return await _local_response(aiohttp, request, outcome)
    with outcome.sending():
        fault = outcome.fault
        response = await (_acted_out(aiohttp, request, fault) if fault else send(request))
    outcome.begin(response.status, as_text(response.headers.items()), is_decoded=is_decoded)
    _tap_reader(aiohttp, response.content, outcome)
    return response


async def _local_response(
    aiohttp: Any, request: Any, reply: HttpReply, is_unfinished: bool = False
) -> Any:
    connection = _LocalConnection(aiohttp, as_http(reply, is_unfinished))
    response = await request.send(connection)
    return await response.start(connection)


async def _acted_out(aiohttp: Any, request: Any, fault: RecordedFault) -> Any:
    if fault.reply:
        return await _local_response(aiohttp, request, fault.reply, fault.is_unfinished)
    if fault.ending == UNREACHABLE:
        raise aiohttp.ClientConnectorError(request.connection_key, OSError(0, AS_RECORDED))
    await await_cancellation(fault)
    raise _error_of(aiohttp, fault)


def _error_of(aiohttp: Any, fault: RecordedFault) -> Exception:
    if fault.ending in (TIMEOUT, CANCELLED):
        kind = aiohttp.ServerTimeoutError
    else:
        kind = aiohttp.ClientPayloadError if fault.reply else aiohttp.ServerDisconnectedError
    error: Exception = kind(AS_RECORDED)
    return error


async def _plain(aiohttp: Any, request: Any) -> Request:
    is_for_unix_socket = isinstance(request.session.connector, aiohttp.UnixConnector)
    headers, payload = as_text(request.headers.items()), request.body
    plain = Request(request.method, str(request.url), headers, None, is_for_unix_socket)
    if not payload:
        return plain._replace(body=b"")
    if isinstance(payload, aiohttp.BytesPayload) or traffic.needs_body(plain):
        return plain._replace(body=await payload.as_bytes())  # it can still be sent afterwards
    return plain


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
            if id(self) in _taps:
                _taps[id(self)].add(bytes(data))
            return super().feed_data(data, *args)

        async def _wait(self, *args: Any) -> None:
            tap = _taps.get(id(self))
            try:
                if tap and tap.fault:  # the app has read all that was recorded
                    await await_cancellation(tap.fault)
                    error = _error_of(aiohttp, tap.fault)
                    self.set_exception(error)
                    raise error
                await super()._wait(*args)
            except asyncio.CancelledError as cancellation:
                if tap:
                    tap.note_cancellation(cancellation)
                raise

        def set_exception(self, error: BaseException, *args: Any) -> None:
            tap = _taps.pop(id(self), None)
            is_closed_by_the_app = type(error) is aiohttp.ClientConnectionError
            if tap:
                tap.finish(None if is_closed_by_the_app else error)
            super().set_exception(error, *args)

    return TappedReader


class _NoWire(asyncio.Transport):
    """Swallows the request."""

    def _ignore(self, *args: Any, **options: Any) -> None:
        pass

    write = writelines = pause_reading = resume_reading = close = abort = _ignore

    def is_closing(self) -> bool:
        return False


class _LocalConnection:
    """A connection on which `reply` has arrived already, so aiohttp builds the response itself."""

    _connector = SimpleNamespace(force_close=False)

    def __init__(self, aiohttp: Any, reply: bytes) -> None:
        self.transport = _NoWire()
        self.protocol = aiohttp.client_proto.ResponseHandler(asyncio.get_running_loop())
        self.protocol.connection_made(self.transport)
        self.protocol.set_response_params(read_bufsize=len(reply) + 1)
        self.protocol.data_received(reply)

    def add_callback(self, on_release: Any) -> None:
        on_release()

    def release(self) -> None:
        pass

    close = release
