"""`with dshlite.capture() as calls:`"""

from __future__ import annotations

import sys
from bisect import bisect
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Lock, get_ident
from types import CodeType

from ..answer import Answer
from ..dialects.routes import CHAT
from ..dialects.shapes import get
from ..errors import ConfigError
from ..llm.exchange import Exchange
from ..trace import following
from . import cut_replies, tap
from .hooks import capturing

__tracebackhide__ = True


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

    def collect(exchange: Exchange) -> None:
        answer = exchange.answer
        for reply in (*answer.choices, answer):  # an app may pass on any one of the choices
            reply.allow_truncated = reply.allow_truncated or allow_truncated
            cut_replies.remember(reply)
        with lock:
            if exchange.request.kind == CHAT:
                place = bisect(numbers, exchange.number)
                numbers.insert(place, exchange.number)
                calls.insert(place, answer)
            else:
                _finish_background_call(calls, answer)

    block = following.Block(collect, allow_errors)
    block.hidden.own_code, block.hidden.thread = [opener], get_ident()
    with capturing(), following.scopes_following_threads(), following.observing(block):
        try:
            yield calls
        finally:
            tap.finish_those_begun_in(block)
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
                cut_replies.remember(reply)


def _finish_background_call(calls: list[Answer], polled: Answer) -> None:
    """A call with `background=True` gets only a stub, and its answer comes with a later poll."""
    for place, stub in enumerate(calls):
        if get(stub.raw, "id") == get(polled.raw, "id"):
            polled.request = stub.request
            calls[place] = polled
