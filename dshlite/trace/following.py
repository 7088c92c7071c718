"""Carry the running test, and the open `capture()` blocks, to wherever their work is done."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from types import MethodType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from . import scope
from .patches import Patches
from .scope import Context, HiddenErrors, carried_blocks, carry_blocks

T = TypeVar("T")


class Block:
    """An open `with` block, whose `observe` is given each exchange that the block causes."""

    def __init__(self, observe: Callable[[Any], None], allows_errors: bool = False) -> None:
        self.observe = observe
        self.allows_errors = allows_errors
        self.scope = scope.current()
        self.thread = threading.current_thread()
        self.enclosing = carried_blocks()
        self.unplaced: list[Any] = []  # exchanges that it, or another block, has caused
        self.hidden = HiddenErrors()  # those that no test is there to be told of


_open: dict[Block, None] = {}


@contextmanager
def observing(block: Block) -> Iterator[None]:
    carry_blocks((*block.enclosing, block))
    _open[block] = None
    try:
        yield
    finally:
        del _open[block]
        # Not a reset: a block that setUp opened may be closed in another context.
        carry_blocks(tuple(other for other in carried_blocks() if other is not block))


def context() -> Context:
    """The test and the open blocks that a call made here belongs to."""
    running = scope.current()
    served = scope.child.get()
    childs = served.blocks if served else ()
    if not _open:
        return Context(running, childs)
    own = [block for block in carried_blocks() if block in _open]
    others = _blocks_served(own, running.test if running else None)
    return Context(running, (*own, *others, *childs))


def tell_blocks(identities: Collection[int], exchange: Any) -> None:
    for block in list(_open):
        if id(block) in identities:
            block.observe(exchange)


def _blocks_served(own: list[Block], test: str | None) -> list[Block]:
    """A thread or a task that a block did not start may still work for it, as a server's does."""
    deeper = [block for block in list(_open) if not own or own[-1] in block.enclosing]
    possible = [block for block in deeper if _may_have_caused(block, test)]
    if not possible:
        return []
    innermost = possible[-1]
    are_nested = all(block in innermost.enclosing for block in possible[:-1])
    if are_nested and _test_of(innermost) in (None, test):
        return possible

    def tell_each(exchange: Any) -> None:
        for block in possible:
            block.unplaced.append(exchange)

    stand_in = Block(tell_each, all(block.allows_errors for block in possible))
    stand_in.hidden = innermost.hidden
    return [stand_in]


def _may_have_caused(block: Block, test: str | None) -> bool:
    if test is not None and _test_of(block) not in (None, test):
        return False
    thread = threading.current_thread()
    if thread is block.thread:
        return True
    # A worker that an earlier block started on demand never ends, so it is a daemon.
    has_outlived_its_block = any(earlier not in _open for earlier in carried_blocks())
    is_finishing_earlier_work = has_outlived_its_block and not thread.daemon
    return not is_finishing_earlier_work and thread is not threading.main_thread()


def _test_of(block: Block) -> str | None:
    return block.scope.test if block.scope else None


def this_caller() -> Context:
    """The context to hand to a thread or a job that the calling code starts."""
    running = scope.current()
    is_fixture = running is not None and running.test is None
    # What a fixture starts serves whichever test is running.
    return Context(None if is_fixture else running, carried_blocks())


def carried(job: Callable[..., T]) -> Callable[..., T]:
    """Wrap `job`, so that on any thread it works for the caller's test and blocks."""
    return partial(this_caller().run, job)


def has_opened_a_block() -> bool:
    return any(block.thread is threading.current_thread() for block in carried_blocks())


# Who put each item that is waiting: by its queue's lock, and then by the item's identity.
_senders: WeakKeyDictionary[Any, dict[int, deque[Context]]] = WeakKeyDictionary()
_latest = threading.local()


def following_put(put: Any) -> Any:
    def put_for_the_caller(queue: Any, item: Any) -> None:
        put(queue, item)
        # A queue may also be a pool of clients. To hand one back is to give no job.
        source, taken = getattr(_latest, "taken", (None, None))
        if not (source is queue and taken is item):
            by_item = _senders.setdefault(queue.mutex, {})
            by_item.setdefault(id(item), deque()).append(this_caller())

    return put_for_the_caller


def following_get(get: Any) -> Any:
    def get_and_work_for_its_sender(queue: Any) -> Any:
        item = get(queue)
        _latest.taken = (queue, item)
        by_item = _senders.get(queue.mutex, {})
        if senders := by_item.get(id(item)):
            sender = senders.popleft()
            if not senders:
                del by_item[id(item)]
            if _may_be_a_worker():
                sender.work_for()
        return item

    return get_and_work_for_its_sender


def forget_senders() -> None:
    _senders.clear()


def _may_be_a_worker() -> bool:
    """A thread that runs a test, or has opened a block, keeps to that."""
    thread = threading.current_thread()
    runs_tests = thread is threading.main_thread() or thread.name == "dshlite-worker"
    return not runs_tests and not has_opened_a_block()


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
    ("queue", "Queue", "_put", following_put),
    ("queue", "Queue", "_get", following_get),
    ("queue", "PriorityQueue", "_put", following_put),
    ("queue", "PriorityQueue", "_get", following_get),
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
                forget_senders()


def _follow_handovers() -> None:
    for module, name, method, follow in _HANDOVERS:
        owner = getattr(sys.modules.get(module), name, None)
        if owner and owner.__module__ == module:  # and is not a test's stand-in
            _patches.wrap(owner, method, follow)
