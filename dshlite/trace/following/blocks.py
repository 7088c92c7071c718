"""Which open `capture()` blocks the calling code works for."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeVar

from .. import scope

T = TypeVar("T")


class Block:
    """An open `with` block, whose `observe` is given each exchange that the block causes."""

    def __init__(self, observe: Callable[[Any], None]) -> None:
        self.observe = observe
        self.scope = scope.current()
        self.thread = threading.current_thread()
        self.task = _running_task()
        self.enclosing = _carried.get()
        self.unplaced: list[Any] = []  # exchanges that it, or another block, has caused
        self.errors: list[Exception] = []  # those that no test is there to be told of


_carried: ContextVar[tuple[Block, ...]] = ContextVar("dshlite_blocks", default=())
_open: dict[Block, None] = {}


@contextmanager
def observing(observe: Callable[[Any], None]) -> Iterator[Block]:
    block = Block(observe)
    _carried.set((*block.enclosing, block))
    _open[block] = None
    try:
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

    def tell_each(exchange: Any) -> None:
        for block in possible:
            block.unplaced.append(exchange)

    return [Block(tell_each)]


def _may_have_caused(block: Block, test: str | None) -> bool:
    if test is not None and _test_of(block) not in (None, test):
        return False
    thread = threading.current_thread()
    has_outlived_its_block = bool(_carried.get())
    if thread is block.thread:
        is_in_another_task = block.task is not None and not block.task.done()
        return has_outlived_its_block or not is_in_another_task
    # A worker that an earlier block started on demand never ends, so it is a daemon.
    is_finishing_earlier_work = has_outlived_its_block and not thread.daemon
    return not is_finishing_earlier_work and thread is not threading.main_thread()


def _test_of(block: Block) -> str | None:
    return block.scope.test if block.scope else None


def _running_task() -> Any:
    asyncio = sys.modules.get("asyncio")
    try:
        return asyncio.current_task() if asyncio else None
    except RuntimeError:  # no loop is running
        return None


class Caller(NamedTuple):
    """The test and the blocks that some code works for."""

    running: scope.Scope | None
    blocks: tuple[Block, ...]

    def work_for(self) -> Callable[[], None]:
        """Have this thread work for the caller, until it calls the function that this returns."""
        token, leave_scope = _carried.set(self.blocks), scope.enter(self.running)

        def leave() -> None:
            leave_scope()
            _carried.reset(token)

        return leave

    def run(self, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Do one job for the caller."""
        leave = self.work_for()
        try:
            return job(*args, **kwargs)
        finally:
            leave()


def this_caller() -> Caller:
    running = scope.current()
    is_fixture = running is not None and running.test is None
    # What a fixture starts serves whichever test is running.
    return Caller(None if is_fixture else running, _carried.get())


def carried(job: Callable[..., T]) -> Callable[..., T]:
    """Wrap `job`, so that on any thread it works for the caller's test and blocks."""
    return partial(this_caller().run, job)


def has_opened_a_block() -> bool:
    return any(block.thread is threading.current_thread() for block in _carried.get())
