"""Follow each way in which the standard library hands work to another thread."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from types import MethodType
from typing import Any

from ..patches import Patches
from . import queues
from .blocks import carried


def _following_start(start: Any) -> Any:
    def start_for_the_caller(thread: Any) -> None:
        run = carried(thread.run)
        thread.run = MethodType(lambda _: run(), thread)  # Sentry calls its `__func__`
        start(thread)

    return start_for_the_caller


def _following_submit(submit: Any) -> Any:
    def submit_for_the_caller(pool: Any, /, *args: Any, **kwargs: Any) -> Any:
        pickles_its_jobs = type(pool).__name__ == "InterpreterPoolExecutor"
        if args and not pickles_its_jobs:
            args = (carried(args[0]), *args[1:])
        return submit(pool, *args, **kwargs)

    return submit_for_the_caller


def _following_call_soon(call_soon: Any) -> Any:
    """A loop copies the caller's context, but IsolatedAsyncioTestCase's does not hold the test."""

    def call_soon_for_the_caller(loop: Any, callback: Any, *args: Any, context: Any = None) -> Any:
        if context is None:
            context = carried(copy_context)()
        return call_soon(loop, callback, *args, context=context)

    return call_soon_for_the_caller


# Each way to hand work to another thread: its module, class and method, and how to follow it.
_HANDOVERS = (
    ("threading", "Thread", "start", _following_start),
    ("concurrent.futures.thread", "ThreadPoolExecutor", "submit", _following_submit),
    ("multiprocessing.pool", "ThreadPool", "apply_async", _following_submit),
    ("multiprocessing.pool", "ThreadPool", "_map_async", _following_submit),
    ("multiprocessing.pool", "ThreadPool", "imap", _following_submit),
    ("multiprocessing.pool", "ThreadPool", "imap_unordered", _following_submit),
    ("asyncio.base_events", "BaseEventLoop", "call_soon_threadsafe", _following_call_soon),
    ("queue", "Queue", "_put", queues.following_put),
    ("queue", "Queue", "_get", queues.following_get),
    ("queue", "PriorityQueue", "_put", queues.following_put),
    ("queue", "PriorityQueue", "_get", queues.following_get),
)
_patches = Patches()
_followers = 0
_lock = threading.Lock()


@contextmanager
def scopes_following_threads() -> Iterator[None]:
    """Have each thread, and each job of a pool, loop or queue, work for whoever started it."""
    global _followers
    import concurrent.futures.thread  # noqa: F401  # an app often imports it at first use

    with _lock:
        _followers += 1
        _follow_handovers()
    try:
        yield
    finally:
        with _lock:
            _followers -= 1
            if not _followers:
                _patches.undo()
                queues.forget_senders()


def _follow_handovers() -> None:
    for module, name, method, follow in _HANDOVERS:
        owner = getattr(sys.modules.get(module), name, None)
        if owner and owner.__module__ == module:  # and is not a test's stand-in
            _patches.wrap(owner, method, follow)
