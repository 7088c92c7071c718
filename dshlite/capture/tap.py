"""Copy a live reply while the app reads it, and hand it to the exchange when the app is done."""

from __future__ import annotations

import gc
import io
import sys
from _thread import get_ident
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

from ..llm import own
from ..llm.app_exchange import AppExchange
from ..llm.bodies import HttpReply, RecordedFault
from ..recordings.calls import CANCELLED
from ..trace import following, scope
from .compression import decompressed

_unfinished: dict[Tap, bool] = {}
_awaited: WeakSet[scope.Scope] = WeakSet()
_collecting_thread: int | None = None


class Tap:
    """One call on its way. A transport sends it within `sending`, then tells what arrives."""

    def __init__(self, exchange: AppExchange) -> None:
        self._exchange = exchange
        self._scope, self._blocks = exchange.context
        self._pieces: list[bytes] = []
        self.fault = exchange.fault  # if there is one, the transport acts it out and sends nothing

    @contextmanager
    def sending(self) -> Iterator[None]:
        try:
            with own.counted():  # also when urllib3 tries again by itself
                yield
        except BaseException as error:
            self.fail(error)
            raise

    def fail(self, error: BaseException) -> None:
        self._exchange.fail(error)

    def begin(
        self,
        status: int,
        headers: list[tuple[str, str]],
        is_decoded: bool = False,
        is_chunked: bool = False,
    ) -> None:
        """The reply's head has come. The library may decompress the body, or leave it in chunks."""
        self._is_chunked = is_chunked
        self._status = status
        self._exchange.head(status)
        self._headers = {name.lower(): value for name, value in headers}
        self._encoding = "" if is_decoded else self._headers.get("content-encoding", "")
        _unfinished[self] = True
        if _note_collection not in gc.callbacks:
            gc.callbacks.append(_note_collection)
        if self._scope:
            _finish_at_end_of(self._scope)

    def add(self, piece: bytes) -> None:
        if piece and self in _unfinished:
            if not self._pieces:
                self._exchange.first_bytes()
            self._pieces.append(piece)

    def finish(self, broken_by: BaseException | None = None, is_whole: bool = False) -> None:
        """The body has come whole, or the app has left it, or the connection has broken."""
        # The garbage collector may run inside one of our locks, so then the test's end does this.
        if _collecting_thread == get_ident() or not _unfinished.pop(self, False):
            return
        received = b"".join(self._pieces)
        is_whole = is_whole or self._headers.get("content-length") == str(len(received))
        try:
            body = _without_chunk_marks(received) if self._is_chunked else received
            body = decompressed(body, self._encoding)
        except Exception as error:  # each compression library has its own kind
            self._exchange.fail(error)
        else:
            self._exchange.finish(HttpReply(self._status, self._headers, body), broken_by, is_whole)


async def await_cancellation(fault: RecordedFault) -> None:
    """If the app gave this call up when it was recorded, give it the time to do so again."""
    asyncio = sys.modules.get("asyncio")
    if fault.ending == CANCELLED and asyncio:
        with suppress(RuntimeError):  # another kind of loop, such as trio's, is running
            await asyncio.sleep(2 * fault.seconds + 1)


def _without_chunk_marks(wire: bytes) -> bytes:
    """The body within chunked framing, as far as it has come."""
    source = io.BytesIO(wire)
    chunks = []
    while size := int(source.readline().partition(b";")[0].strip() or b"0", 16):
        chunks.append(source.read(size))
        source.readline()
    return b"".join(chunks)


def finish_those_begun_in(block: following.Block) -> None:
    """Count the replies that the app has left half read. One that it has not touched may wait."""
    for tap in list(_unfinished):
        if block in tap._blocks and tap._pieces:
            tap.finish()


def _finish_at_end_of(running: scope.Scope) -> None:
    """An app need not read a reply to its end, nor close it."""

    def finish_its_taps() -> None:
        _awaited.discard(running)
        for tap in list(_unfinished):
            if tap._scope is running:
                tap.finish()

    if running not in _awaited:
        _awaited.add(running)
        running.unfinished.append(finish_its_taps)


def _note_collection(phase: str, details: Any) -> None:
    global _collecting_thread
    _collecting_thread = get_ident() if phase == "start" else None
