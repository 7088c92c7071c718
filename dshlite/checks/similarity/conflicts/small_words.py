"""A small word that changes much: "or" in place of "and", or an "only" that is left out.

Such words have many uses, so they count only between the same two full words in both texts.
"""

from __future__ import annotations

from collections.abc import Iterator

from ....text.word import END, FULL_WEIGHT, NUMBER, Word
from ....text.wordlists.roles import ARTICLES, COUNTERS
from ....text.wordlists.small_words import BOUNDS, CHOICES, LIMITS, LOOSE_BOUNDS
from ..comparison import Conflict

# For each small word, the kind of choice that it makes, its line in the list, and its side.
_SIDES = {
    word: (kind, line, side)
    for kind, lines in CHOICES.items()
    for line in lines
    for side in line.split("|")
    for word in side.split()
}
_SMALL_WORDS = LIMITS.union(BOUNDS, _SIDES)

Place = tuple[str, str]  # the keys of two full words that follow each other


def other_small_word(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """At one place, the texts differ in just one small word each, and the two are rivals."""
    for ours, theirs in _differences(found, wanted):
        if len(ours) == len(theirs) == 1:
            kind = _rivalry(found, ours[0], wanted, theirs[0])
            if kind:
                return Conflict(kind, ours[0], theirs[0])
    return None


def unshared_limit(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """One text has an "only" or an "at least" at a place, and the other has nothing like it."""
    for ours, theirs in _differences(found, wanted):
        for index in ours:
            if _is_own_limit(found, index, wanted):
                return Conflict("limit", index, None)
        for index in theirs:
            if _is_own_limit(wanted, index, found):
                return Conflict("limit", None, index)
    return None


def _differences(found: list[Word], wanted: list[Word]) -> Iterator[tuple[list[int], list[int]]]:
    """For each place that the texts share, the indexes of the small words that only one has."""
    their_places = _places(wanted)
    for place, ours in _places(found).items():
        theirs = their_places.get(place)
        if theirs is not None:
            yield (
                [index for text, index in ours.items() if text not in theirs],
                [index for text, index in theirs.items() if text not in ours],
            )


def _places(words: list[Word]) -> dict[Place, dict[str, int]]:
    """The small words at each place, with their indexes."""
    places: dict[Place, dict[str, int]] = {}
    before = END
    between: dict[str, int] = {}
    for index, word in enumerate(words):
        if word is END or (word.weight >= FULL_WEIGHT and word.base not in _SMALL_WORDS):
            places.setdefault((before.key, word.key), {}).update(between)
            before, between = word, {}
        elif word.weight and word.base not in ARTICLES:
            between[word.text.lower()] = index
    return places


def _rivalry(found: list[Word], ours: int, wanted: list[Word], theirs: int) -> str | None:
    """The kind of choice in which two words take other sides."""
    one, other = _SIDES.get(found[ours].text.lower()), _SIDES.get(wanted[theirs].text.lower())
    if not one or not other:
        return None
    (kind, our_line, our_side), (_, their_line, their_side) = one, other
    if kind == "tense" and found[ours + 1].ending == "ed":  # what "was approved" "is approved"
        return None
    return kind if our_line == their_line and our_side != their_side else None


def _is_own_limit(words: list[Word], index: int, others: list[Word]) -> bool:
    """Whether the word at `index` sets a limit, and `others` set none of its kind."""
    word, before = words[index], words[index - 1]
    is_before_a_number = any(later.kind == NUMBER for later in words[index + 1 : index + 3])
    if is_before_a_number:  # "only $5" sets no limit, and "over" sets one nowhere else
        kin = BOUNDS | LOOSE_BOUNDS
        return word.base in BOUNDS and all(other.base not in kin for other in others)
    is_classifier = before.kind == NUMBER or before.base in COUNTERS  # the 只 of 一只猫
    is_limit = word.base in LIMITS and not is_classifier
    return is_limit and all(other.base not in LIMITS for other in others)
