"""`with dshlite.capture() as calls:`"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Lock

from ..answer import Answer
from ..errors import ConfigError
from ..llm.exchange import Exchange
from ..trace import following
from . import cut_replies, tap
from .hooks import capturing

__tracebackhide__ = True


def capture(*, allow_truncated: bool = False) -> AbstractContextManager[list[Answer]]:
    """Collect an `Answer` for each model call that the block causes, in the order they began.

    Embeddings and the judge's calls are left out. For the rest of the test, an assertion on the
    text of a reply that the service cut fails as truncated, unless `allow_truncated` is true.
    """
    return collecting(allow_truncated=allow_truncated, needs_every_call=True)


@contextmanager
def collecting(*, allow_truncated: bool = False, needs_every_call: bool) -> Iterator[list[Answer]]:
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
            place = bisect(numbers, exchange.number)
            numbers.insert(place, exchange.number)
            calls.insert(place, answer)

    with capturing(), following.scopes_following_threads(), following.observing(collect) as block:
        try:
            yield calls
        finally:
            tap.finish_those_begun_in(block)
    if block.errors:
        raise block.errors[0]
    if block.unplaced and needs_every_call:
        raise ConfigError(
            "cannot tell whose model call this was: it came from a thread that no test or "
            "capture() block started, such as a server's, while several were running\n"
            "  fix: let them run one at a time, with @dshlite.serial or -j 1"
        )
    for exchange in block.unplaced:
        for reply in (*exchange.answer.choices, exchange.answer):
            if reply.cut:
                cut_replies.remember(reply)
