"""The event loops that targets need."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable
from concurrent.futures import wait
from contextlib import suppress

from ..trace.scope import Context

_WAKE_EVERY = 0.1  # on Windows, Ctrl-C does not interrupt a wait


class EventLoops:
    def __init__(self) -> None:
        self._of_thread = threading.local()
        self._of_thread.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._of_thread.loop)  # a target's module may take it on import
        self._shared: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def equip_this_thread(self) -> None:
        """Let a plain function call `asyncio.get_event_loop()`, as it could in a script."""
        with suppress(RuntimeError):  # a worker has no loop, and `asyncio.run` leaves none
            if not asyncio.get_event_loop().is_closed():
                return  # it may be one that the app has set
        loop = getattr(self._of_thread, "loop", None)
        if loop is None or loop.is_closed():
            loop = self._of_thread.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)

    def wait_for(self, pending: Awaitable[object]) -> object:
        """Run it on the shared loop, with the calling thread's context."""

        async def result() -> object:
            try:
                return await pending
            except SystemExit as error:  # it would stop the loop, and every other case with it
                raise RuntimeError("the target called sys.exit()") from error

        future = asyncio.run_coroutine_threadsafe(result(), self._shared_loop())
        try:
            while not future.done():
                wait([future], _WAKE_EVERY)
            return future.result()
        finally:
            future.cancel()  # if the wait was interrupted

    def _shared_loop(self) -> asyncio.AbstractEventLoop:
        """Async targets share one loop, as a client that was made at import requires.

        It starts at first use, since gevent cannot patch a process that has a second thread.
        """
        with self._lock:
            if self._shared is None:
                self._shared = asyncio.new_event_loop()
                thread = threading.Thread(target=self._shared.run_forever, daemon=True)
                Context().run(thread.start)  # so that it is not taken to work for the first case
        return self._shared
