"""Await a blocking call."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ..trace.following import carried

T = TypeVar("T")


async def in_background(work: Callable[[], T]) -> T:
    """Run `work` for the current test on a thread of its own.

    The loop's executor would cap the calls in flight, and hold up exit after Ctrl-C.
    """
    job = carried(work)
    outcome: Future[T] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(job())
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=run, name="dshlite-call", daemon=True).start()
    return await asyncio.wrap_future(outcome)
