"""The scorers that need no model."""

from __future__ import annotations

from ..text.words import words
from .conflicts import cap_on_conflict


def bag_of_words(answer: str, expected: str) -> float:
    """The cosine of the two texts' words."""
    found, wanted = set(words(answer)), set(words(expected))
    cosine: float = len(found & wanted) / (len(found) * len(wanted) or 1) ** 0.5
    return cap_on_conflict(cosine, answer, expected)


def coverage(answer: str, expected: str) -> float:
    """The share of `expected` that `answer` holds."""
    found, wanted = set(words(answer)), set(words(expected))
    return cap_on_conflict(len(found & wanted) / (len(wanted) or 1), answer, expected)
