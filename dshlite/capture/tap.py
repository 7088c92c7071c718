"""Copy a live reply while the app reads it, and hand it to the exchange when the app is done."""

from __future__ import annotations

import gc
import io
import sys
import time
from _thread import get_ident
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any
from weakref import WeakSet

from ..llm import link, own
from ..llm.app_exchange import AppExchange
from ..llm.bodies import HttpReply, RecordedFault
from ..recordings.calls import CANCELLED
from ..trace import following, scope
from .compression import decompressed

_unfinished: dict[Tap, bool] = {}
_awaited: WeakSet[scope.Scope] = WeakSet()
_collecting_thread: int | None = None
_of_children: dict[tuple[int, int], Tap] = {}  # by the process, and a number
_keys = count()


class Tap:
    """One call on its way. A transport sends it within `sending`, then tells what arrives."""

    _cancellation: BaseException | None = None

    def __init__(self, exchange: AppExchange) -> None:
        self._exchange = exchange
        self._scope, self._blocks = exchange.context
        self._status = 0  # until the reply's head has come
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
        self._await_end()

    def _await_end(self) -> None:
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
        if _collecting_thread != get_ident() and _unfinished.pop(self, False):
            self._hand_over(broken_by or (None if is_whole else self._cancellation), is_whole)

    def note_cancellation(self, cancellation: BaseException) -> None:
        """The app has stopped waiting for more. That is the call's end unless it reads on."""
        self._cancellation = cancellation

    def _hand_over(self, broken_by: BaseException | None, is_whole: bool) -> None:
        received = b"".join(self._pieces)
        is_whole = is_whole or self._headers.get("content-length") == str(len(received))
        try:
            body = _without_chunk_marks(received) if self._is_chunked else received
            body = decompressed(body, self._encoding)
        except Exception as error:  # each compression library has its own kind
            self._exchange.fail(error)
        else:
            self._exchange.finish(HttpReply(self._status, self._headers, body), broken_by, is_whole)


class ChildsTap(Tap):
    """Is made in the parent and sent to a child, where it passes each step on to the parent's tap.

    So the parent has each piece before the child's app does, however that child then ends.
    """

    def __init__(self, tap: Tap) -> None:
        self.fault, served = tap.fault, scope.child.get()
        self._key = (served.process if served else 0, next(_keys))
        _of_children[self._key] = tap

    @contextmanager
    def sending(self) -> Iterator[None]:
        fault, asyncio = self.fault, sys.modules.get("asyncio")
        if fault and fault.ending == CANCELLED and not (asyncio and asyncio._get_running_loop()):
            time.sleep(_time_to_cancel(fault))  # this process was killed then, as by a timeout
        with super().sending():
            yield

    def begin(
        self,
        status: int,
        headers: list[tuple[str, str]],
        is_decoded: bool = False,
        is_chunked: bool = False,
    ) -> None:
        self._scope, self._blocks, self._pieces = None, following.context().blocks, []
        self._await_end()
        self._tell("begin", status, headers, is_decoded, is_chunked)

    def add(self, piece: bytes) -> None:
        if piece and self in _unfinished:
            self._pieces = [piece]  # enough to show that the app has begun to read
            self._tell("add", bytes(piece))

    def fail(self, error: BaseException) -> None:
        self._tell("fail", _portable(error))

    def _hand_over(self, broken_by: BaseException | None, is_whole: bool) -> None:
        self._tell("finish", broken_by and _portable(broken_by), is_whole)

    def _tell(self, step: str, *arguments: Any) -> None:
        with suppress(link.ParentGone):
            link.call(_take_step, self._key, step, arguments)


def _take_step(key: tuple[int, int], step: str, arguments: tuple[Any, ...]) -> None:
    tap = _of_children.pop(key, None) if step in ("finish", "fail") else _of_children.get(key)
    if tap:
        getattr(tap, step)(*arguments)


def _portable(error: BaseException) -> BaseException:
    """The parent may lack the library whose exception this is."""
    if not isinstance(error, Exception):
        return KeyboardInterrupt(type(error).__name__)  # the call was cancelled
    return ValueError(f"{type(error).__name__}: {error}")


def _finish_those_of(process: int) -> None:
    for key in [key for key in list(_of_children) if key[0] == process]:
        tap = _of_children.get(key)
        if tap and not tap._status:
            _take_step(key, "fail", (KeyboardInterrupt("the process ended"),))
        _take_step(key, "finish", ())


link.on_departure.append(_finish_those_of)


async def await_cancellation(fault: RecordedFault) -> None:
    """If the app gave this call up when it was recorded, give it the time to do so again."""
    asyncio = sys.modules.get("asyncio")
    if fault.ending == CANCELLED and asyncio:
        with suppress(RuntimeError):  # another kind of loop, such as trio's, is running
            await asyncio.sleep(_time_to_cancel(fault))


def _time_to_cancel(fault: RecordedFault) -> float:
    return 2 * fault.seconds + 2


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
