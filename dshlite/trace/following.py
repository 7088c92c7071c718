"""Carry the running test, and the open `capture()` blocks, to wherever their work is done."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import partial
from types import MethodType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from .patches import Patches, around
from .scope import Context, carried_blocks, enter, this_caller

T = TypeVar("T")

# Who put each item that is waiting: by its queue's lock, and then by the item's identity.
_senders: WeakKeyDictionary[Any, dict[int, deque[Context]]] = WeakKeyDictionary()
_latest = threading.local()


def scopes_following_threads() -> AbstractContextManager[None]:
    """Have each thread, and each job of a pool, loop or queue, work for whoever started it."""
    return _HANDOVERS.applied()


def carried(job: Callable[..., T]) -> Callable[..., T]:
    """Wrap `job`, so that on any thread it works for the caller's test and blocks."""
    return partial(this_caller().run, job)


@around
def _start(start: Any, thread: Any) -> None:
    run = carried(thread.run)
    thread.run = MethodType(lambda _: run(), thread)  # Sentry calls its `__func__`
    start(thread)


@around
def _submit(submit: Any, pool: Any, /, *args: Any, **kwargs: Any) -> Any:
    pickles_its_jobs = type(pool).__name__ == "InterpreterPoolExecutor"
    if args and not pickles_its_jobs:
        args = (carried(args[0]), *args[1:])
    return submit(pool, *args, **kwargs)


@around
def _call_soon(call_soon: Any, *args: Any, context: Any = None, **kwargs: Any) -> Any:
    """A loop copies the caller's context, but IsolatedAsyncioTestCase's does not hold the test."""
    if context is None:
        context = carried(copy_context)()
    return call_soon(*args, context=context, **kwargs)


@around
def _put(put: Any, queue: Any, item: Any) -> None:
    put(queue, item)
    # A queue may also be a pool of clients. To hand one back is to give no job.
    source, taken = getattr(_latest, "taken", (None, None))
    if not (source is queue and taken is item):
        by_item = _senders.setdefault(queue.mutex, {})
        by_item.setdefault(id(item), deque()).append(this_caller())


@around
def _get(get: Any, queue: Any) -> Any:
    """An app's worker thread works for whoever put its latest job on the queue."""
    item = get(queue)
    _latest.taken = (queue, item)
    by_item = _senders.get(queue.mutex, {})
    if senders := by_item.get(id(item)):
        sender = senders.popleft()
        if not senders:
            del by_item[id(item)]
        if _may_be_a_worker():
            carried_blocks.set(sender.blocks)
            enter(sender.scope)
    return item


def _may_be_a_worker() -> bool:
    """A thread that runs a test, or has opened a block, keeps to that."""
    thread = threading.current_thread()
    runs_tests = thread is threading.main_thread() or thread.name == "dshlite-worker"
    return not (runs_tests or any(block.thread is thread for block in carried_blocks.get()))


_POOL_METHODS = ("apply_async", "_map_async", "imap", "imap_unordered")
# Each way in which the standard library hands work to another thread.
_HANDOVERS = Patches(
    {
        "threading": {"Thread.start": _start},
        "concurrent.futures.thread": {"ThreadPoolExecutor.submit": _submit},
        "multiprocessing.pool": {f"ThreadPool.{method}": _submit for method in _POOL_METHODS},
        "asyncio.base_events": {"BaseEventLoop.call_soon_threadsafe": _call_soon},
        "queue": {
            "Queue._put": _put,
            "Queue._get": _get,
            "PriorityQueue._put": _put,
            "PriorityQueue._get": _get,
        },
    },
    skips_fakes=True,
)
_HANDOVERS.when_unused.append(_senders.clear)
