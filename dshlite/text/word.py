"""What the reader makes of a text: a list of `Word`s."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .folding import is_cjk

# The kinds of word.
WORD, NUMBER, ID, LINK, PAUSE = "word", "number", "ID", "link", "pause"

FUNCTION_WEIGHT = 0.06
FULL_WEIGHT = 1.0
NUMBER_WEIGHT = 3.0


class Unit(NamedTuple):
    name: str
    measure: str  # what it measures: "time", "mass", "dollar"
    size: float  # in the smallest unit of that measure


class Choice(NamedTuple):
    """A question to which some words give rival answers: which weekday, or open or closed."""

    kind: str
    sides: str  # as the word list has them


@dataclass(eq=False)
class Word:
    """A word, phrase, number, ID or pause. Instances are shared, so they are never changed."""

    text: str  # as it is written
    base: str  # its dictionary form
    key: str  # the same for all its forms and synonyms
    root: str  # the same for kindred words too: "circular" and "circulation"
    sense: str  # the same only for words that surely mean the same, in the same form
    terms: dict[str, float]  # what it adds to a bag of words
    kind: str = WORD
    weight: float = FULL_WEIGHT
    stem: str = ""  # of a full word in an alphabet, the letters that kindred words partly share
    ending: str = ""  # "s", "ed" or "ing", also where the form is irregular
    ends_clause: bool = False
    negates: bool = False
    unprefixed: str | None = None  # the key of "lock", for "unlock"
    sides: tuple[tuple[Choice, int], ...] = ()  # the side that it takes in each choice
    followers: frozenset[str] = frozenset()  # what may come next, if it opens a phrase
    unit: Unit | None = None  # of a number, or the one that a word names
    value: float = 0.0

    @property
    def measure(self) -> str:
        """What a number measures; nothing if it has no unit."""
        return self.unit.measure if self.unit and self.kind == NUMBER else ""

    @property
    def amount(self) -> tuple[str, str]:
        """The same for "2 weeks" and "14 days"."""
        if self.unit and self.kind == NUMBER:
            return f"{self.value * self.unit.size:.15g}", self.unit.measure
        return self.key, ""

    @property
    def is_character(self) -> bool:
        """Whether it is a single Chinese character, and so perhaps only part of a word."""
        return len(self.text) == 1 and is_cjk(self.text)

    @property
    def is_figure(self) -> bool:
        return self.kind in (NUMBER, ID, LINK)


def unlisted(text: str, key: str, kind: str = WORD, weight: float = FULL_WEIGHT) -> Word:
    """A word of which the word lists know nothing."""
    return Word(text, key, key, key, key, {key: weight}, kind, weight)


def pause(mark: str) -> Word:
    return Word(mark, mark, mark, mark, mark, {}, PAUSE, weight=0, ends_clause=True)


END = pause("")
