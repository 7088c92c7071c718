"""`with dshlite.capture() as calls:`, and the cut replies that such a block has seen."""

from __future__ import annotations

import os
import sys
from bisect import bisect
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Lock, get_ident
from types import CodeType
from typing import Any

from ..answer import Answer
from ..dialects.shapes import get
from ..dialects.wire import CHAT
from ..errors import ConfigError
from ..text.reasoning import split_reasoning
from ..trace import scope
from ..trace.following import scopes_following_threads
from .hooks import capturing

__tracebackhide__ = True

# An app returns plain text, so the texts that the service cut are kept, and then by test.
_cut_replies: dict[str, dict[object, Answer]] = {}


def capture(
    *, allow_truncated: bool = False, allow_errors: bool = False
) -> AbstractContextManager[list[Answer]]:
    """Collect an `Answer` for each model call that the block causes, in the order they began.

    Embeddings and the judge's calls are left out. For the rest of the test, an assertion on the
    text of a reply that the service cut fails as truncated, unless `allow_truncated` is true.
    A call that fails makes the test an error, whatever the app says, unless `allow_errors` is true.
    """
    opener = sys._getframe(1).f_code
    return collecting(allow_truncated, allow_errors, needs_every_call=True, opener=opener)


@contextmanager
def collecting(
    allow_truncated: bool = False,
    allow_errors: bool = False,
    *,
    needs_every_call: bool,
    opener: CodeType | None = None,
) -> Iterator[list[Answer]]:
    """`capture`, for a caller that can do without the calls that no block can be sure of."""
    calls: list[Answer] = []
    numbers: list[int] = []
    lock = Lock()

    def collect(exchange: Any) -> None:
        answer = exchange.answer
        for reply in (*answer.choices, answer):  # an app may pass on any one of the choices
            reply.allow_truncated = reply.allow_truncated or allow_truncated
            _remember(reply)
        with lock:
            if exchange.request.kind == CHAT:
                place = bisect(numbers, exchange.number)
                numbers.insert(place, exchange.number)
                calls.insert(place, answer)
            else:
                _finish_background_call(calls, answer)

    block = scope.Block(collect, allow_errors)
    block.hidden.own_code, block.hidden.thread = [opener], get_ident()
    with capturing(), scopes_following_threads(), block:
        try:
            yield calls
        finally:
            _finish_half_read_replies(block)
    for error in block.hidden.standing():
        raise error
    if block.unplaced and needs_every_call:
        raise ConfigError(
            "cannot tell whose model call this was: it came from a thread or task that no test "
            "or capture() block started, such as a server's, while several were running\n"
            "  fix: let them run one at a time, with @dshlite.serial or -j 1"
        )
    for exchange in block.unplaced:
        for reply in (*exchange.answer.choices, exchange.answer):
            if reply.cut:
                _remember(reply)


def _finish_background_call(calls: list[Answer], polled: Answer) -> None:
    """A call with `background=True` gets only a stub, and its answer comes with a later poll."""
    for place, stub in enumerate(calls):
        if get(stub.raw, "id") == get(polled.raw, "id"):
            polled.request = stub.request
            calls[place] = polled


def _finish_half_read_replies(block: scope.Block) -> None:
    """One that the app has not touched may still be read after the block."""
    for tap, caller in scope.open_replies.copy().items():
        if block in caller.blocks and tap.has_been_read:
            tap.finish()


def cut_reply(text: str) -> Answer | None:
    """The latest reply with this text that the running test captured, if the service cut it."""
    if not _cut_replies:
        return None
    # An `Answer` keeps its reasoning apart, but an app may return the text with it.
    by_test = _cut_replies.get(text.strip()) or _cut_replies.get(split_reasoning(text)[1].strip())
    return by_test.get(_running_test()) if by_test else None


def _remember(answer: Answer) -> None:
    text = answer.strip()
    if answer.cut and not answer.allow_truncated:
        _cut_replies.setdefault(text, {})[_running_test()] = answer
    elif text in _cut_replies:
        _cut_replies[text].pop(_running_test(), None)


def _running_test() -> object:
    """What stands for the running test, under any runner and with no setting."""
    running = scope.current()
    if running and running.test is not None:
        return running
    for frame in scope.frames_at_work():
        if frame.f_code.co_name == "run" and frame.f_globals.get("__name__") == "unittest.case":
            return frame.f_locals["self"]
    pytest_test, _, _phase = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")
    return pytest_test
