"""Copy a live reply while the app reads it, and hand it to the exchange when the app is done."""

from __future__ import annotations

import gc
from _thread import get_ident
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from ..llm import own
from ..llm.app_exchange import AppExchange
from ..llm.bodies import HttpReply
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
        self.unframe: Callable[[bytes], bytes] = bytes  # for pieces that are not the bare body

    @contextmanager
    def sending(self) -> Iterator[None]:
        try:
            with own.counted():  # also when urllib3 tries again by itself
                yield
        except BaseException as error:
            self._exchange.fail(error)
            raise

    def begin(
        self, status: int, headers: Iterable[tuple[str, str]], *, is_decoded: bool = False
    ) -> None:
        """The reply's head has come. `is_decoded` says that the library decompresses the body."""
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

    def finish(self, broken_by: BaseException | None = None) -> None:
        """The body has ended, or the app has left it, or the connection has broken."""
        # The garbage collector may run inside one of our locks, so then the test's end does this.
        if _collecting_thread == get_ident() or not _unfinished.pop(self, False):
            return
        received = b"".join(self._pieces)
        try:
            body = decompressed(self.unframe(received), self._encoding)
        except Exception as error:  # each compression library has its own kind
            self._exchange.fail(error)
        else:
            self._exchange.finish(HttpReply(self._status, self._headers, body), broken_by)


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
