"""Put one spelling in the place of another, and keep track of what stood where."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..folding import Span

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LONGEST_WORD = 12
_JOINS_A_DIGIT = r"(?:[A-Za-z0-9.]|(?<![0-9])-|[0-9],)\Z"


class Rewrite(NamedTuple):
    """A stretch of a text, and its standard spelling."""

    start: int
    end: int
    standard: str


Finder = Callable[[str], Iterable[Rewrite]]


def word_before(text: str, end: int) -> str:
    """The English letters that end at `end`.

    A pattern that opens with a rare character is found far sooner than one that opens with a
    word, so the finders start from a digit or a mark, and look back.
    """
    before = text[max(0, end - _LONGEST_WORD) : end]
    return before[len(before.rstrip(_LETTERS)) :]


class Rewritten:
    """A text with its rewrites applied. Where two overlap, the earlier or longer one wins."""

    def __init__(self, original: str, rewrites: Iterable[Rewrite]) -> None:
        self.rewrites: list[Rewrite] = []
        self._starts: list[int] = []  # of each rewrite, in the new text
        pieces: list[str] = []
        read_to = size = 0
        for rewrite in sorted(rewrites, key=lambda rewrite: (rewrite.start, -rewrite.end)):
            if rewrite.start >= read_to:
                kept = original[read_to : rewrite.start]
                before = "".join(pieces[-1:]) + kept[-2:]
                rewrite = _set_apart(rewrite, original, before)
                self.rewrites.append(rewrite)
                self._starts.append(size + len(kept))
                pieces += [kept, rewrite.standard]
                size += len(kept) + len(rewrite.standard)
                read_to = rewrite.end
        self.text = "".join(pieces) + original[read_to:]

    def original_span(self, start: int, end: int) -> Span:
        """Where a span of the new text stood. A part of a rewrite stands for all of it."""
        first = self._source(start)[0]
        return first, self._source(end - 1)[1]

    def left_over(self, end: int) -> str:
        """What remains of a rewrite that a span ending at `end` stops short in."""
        number = bisect_left(self._starts, end) - 1
        if number < 0:
            return ""
        return self.rewrites[number].standard[end - self._starts[number] :]

    def is_inside_a_rewrite(self, place: int) -> bool:
        """Whether a place in the original lies between the two ends of a rewrite."""
        number = bisect_left(self.rewrites, (place,)) - 1
        return number >= 0 and place < self.rewrites[number].end

    def _source(self, index: int) -> Span:
        """The span of the original that gave the character at `index`."""
        number = bisect_right(self._starts, index) - 1
        if number < 0:
            return index, index + 1
        rewrite = self.rewrites[number]
        past = index - self._starts[number] - len(rewrite.standard)
        if past < 0:
            return rewrite.start, rewrite.end
        return rewrite.end + past, rewrite.end + past + 1


def _set_apart(rewrite: Rewrite, original: str, before: str) -> Rewrite:
    """Chinese needs no spaces, but its standard spelling may: "1.三天" must not become 1.3天."""
    start, end, standard = rewrite
    if not original[start].isascii() and re.search(_JOINS_A_DIGIT, before):
        standard = " " + standard
    if not original[end - 1].isascii() and re.match("[A-Za-z0-9]", original[end : end + 1]):
        standard += " "
    return Rewrite(start, end, standard)
