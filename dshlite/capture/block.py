"""`with dshlite.capture() as calls:`"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from ..answer import Answer
from ..llm.exchange import Exchange
from ..trace import following
from . import cut_replies, tap
from .hooks import capturing

__tracebackhide__ = True


@contextmanager
def capture(*, allow_truncated: bool = False) -> Iterator[list[Answer]]:
    """Collect an `Answer` for each model call that the block causes, in the order they began.

    Embeddings and the judge's calls are left out. For the rest of the test, an assertion on the
    text of a reply that the service cut fails as truncated, unless `allow_truncated` is true.
    """
    calls: list[Answer] = []
    numbers: list[int] = []
    lock = Lock()

    def collect(exchange: Exchange) -> None:
        answer = exchange.answer
        answer.allow_truncated = answer.allow_truncated or allow_truncated
        cut_replies.remember(answer)
        with lock:
            place = bisect(numbers, exchange.number)
            numbers.insert(place, exchange.number)
            calls.insert(place, answer)

    with capturing(), following.observing(collect) as block:
        try:
            yield calls
        finally:
            tap.finish_those_begun_in(block)
    if block.errors:
        raise block.errors[0]
