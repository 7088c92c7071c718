"""Carry the running test, and the open `capture()` blocks, to wherever their work is done."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from ..errors import ConfigError
from . import scope
from .patches import Patches

T = TypeVar("T")


class Block:
    """An open `with` block, whose `observe` is given each exchange that the block causes."""

    def __init__(self, observe: Callable[[Any], None]) -> None:
        self.observe = observe
        self.scope = scope.current()
        self.thread = threading.current_thread()
        self.task = _running_task()
        self.enclosing = _carried.get()
        self.errors: list[Exception] = []  # why what it has seen cannot be trusted


_carried: ContextVar[tuple[Block, ...]] = ContextVar("dshlite_blocks", default=())
_open: dict[Block, None] = {}


@contextmanager
def observing(observe: Callable[[Any], None]) -> Iterator[Block]:
    block = Block(observe)
    _carried.set((*block.enclosing, block))
    _open[block] = None
    try:
        with scopes_following_threads():
            yield block
    finally:
        del _open[block]
        # Not a reset: a block that setUp opened may be closed in another context.
        _carried.set(tuple(other for other in _carried.get() if other is not block))


def open_blocks() -> list[Block]:
    """The blocks that the calling code works for, outermost first."""
    if not _open:
        return []
    return [block for block in _carried.get() if block in _open] or _blocks_of_a_stray_call()


def _blocks_of_a_stray_call() -> list[Block]:
    """Place a call that no open block started, such as one of an app's worker or server thread."""
    running = scope.current()
    test = running.test if running else None
    possible = [block for block in list(_open) if _may_have_caused(block, test)]
    if not possible:
        return []
    innermost = possible[-1]
    are_nested = all(block in innermost.enclosing for block in possible[:-1])
    if are_nested and _test_of(innermost) in (None, test):
        return possible
    error = ConfigError(
        f"cannot tell whose model call the thread {threading.current_thread().name!r} made: no "
        "test or capture() block started that thread, and several were running\n"
        "  fix: let them run one at a time, with @dshlite.serial or -j 1"
    )
    for block in possible:
        block.errors.append(error)
    return []


def _may_have_caused(block: Block, test: str | None) -> bool:
    if test is not None and _test_of(block) not in (None, test):
        return False
    if threading.current_thread() is not block.thread:
        return threading.current_thread() is not threading.main_thread()
    is_in_another_task = block.task is not None and not block.task.done()
    has_outlived_its_block = bool(_carried.get())  # so it is a worker that was started on demand
    return has_outlived_its_block or not is_in_another_task


def _test_of(block: Block) -> str | None:
    return block.scope.test if block.scope else None


def _running_task() -> Any:
    asyncio = sys.modules.get("asyncio")
    try:
        return asyncio.current_task() if asyncio else None
    except RuntimeError:  # no loop is running
        return None


def carried(job: Callable[..., T]) -> Callable[..., T]:
    """Wrap `job`, so that on any thread it works for the caller's test and blocks."""
    running, blocks = scope.current(), _carried.get()
    if running and running.test is None:
        running = None  # what a fixture starts serves whichever test is running

    def for_the_caller(*args: Any, **kwargs: Any) -> T:
        token = _carried.set(blocks)
        try:
            with scope.within(running):
                return job(*args, **kwargs)
        finally:
            _carried.reset(token)

    return for_the_caller


def _following_start(start: Any) -> Any:
    def start_for_the_caller(thread: Any) -> None:
        thread.run = carried(thread.run)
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
)
_patches = Patches()
_followers = 0
_lock = threading.Lock()


@contextmanager
def scopes_following_threads() -> Iterator[None]:
    """Have each thread, and each job of a pool or a loop, work for the code that started it."""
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


def _follow_handovers() -> None:
    for module, name, method, follow in _HANDOVERS:
        owner = getattr(sys.modules.get(module), name, None)
        if owner and owner.__module__ == module:  # and is not a test's stand-in
            _patches.wrap(owner, method, follow)
