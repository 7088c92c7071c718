"""Which open `capture()` blocks the calling code works for."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from .. import scope
from ..hidden import HiddenErrors
from ..scope import Context, carried_blocks, carry_blocks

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
