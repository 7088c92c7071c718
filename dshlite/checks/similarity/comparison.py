"""What a built-in scorer finds, which is more than a score: a failure is explained from it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ...text.courtesies import without_courtesies
from ...text.scale import unrounded
from ...text.word import Word
from ...text.words import has_words, read_words


class Conflict(NamedTuple):
    """What kind of thing differs, and its index among the words of each text that has it."""

    kind: str
    ours: int | None  # in the answer
    theirs: int | None  # in the expected text or the context
    texts: tuple[str, str] | None = None  # in that order, if they are longer than those two words


class Comparison(NamedTuple):
    score: float
    found: list[Word]  # the words of the answer
    wanted: list[Word]  # and of the expected text
    conflict: Conflict | None = None
    terms: set[str] | None = None  # the vocabulary of `found`, if the scorer worked it out


def compared_words(answer: str, expected: str) -> tuple[list[Word], list[Word]]:
    """The words of both texts, less their courtesies, and with a rounded figure made exact."""
    return with_exact_figures(claims(answer), claims(expected))


def with_exact_figures(found: list[Word], wanted: list[Word]) -> tuple[list[Word], list[Word]]:
    return unrounded(found, wanted), unrounded(wanted, found)


@lru_cache(maxsize=8)  # many answers are compared with one expected text
def claims(text: str) -> list[Word]:
    """The words of `text` less its courtesies, unless it has nothing else."""
    words = read_words(text)
    claimed = without_courtesies(words)
    return claimed if has_words(claimed) else words
