"""See that two texts with much the same words disagree, which no overlap of words can show.

Each rule looks for one thing put in place of another. What only one text mentions is no conflict,
unless it is a negation or a limit.
"""

from __future__ import annotations

from ....text.word import Word
from ....text.words import has_words
from ...result import DEFAULT_SIMILARITY
from ..comparison import Comparison, Conflict, compared_words
from .figures import other_figure
from .moods import other_mood
from .names import other_name
from .order import exchanged_facts, exchanged_roles
from .sides import other_side
from .small_words import other_small_word, unshared_limit

RELATED = 0.45  # texts that score less have too little in common to be said to conflict
_CEILING = DEFAULT_SIMILARITY - 0.01


def find_conflict(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """The first way in which the words of an answer disagree with those that were wanted."""
    if found == wanted:
        return None
    return (
        other_figure(found, wanted)
        or other_side(found, wanted)
        or other_name(found, wanted)
        or other_mood(found, wanted)
        or exchanged_facts(found, wanted)
    )


def cap_on_conflict(score: float, answer: str, expected: str) -> float:
    """Keep `score` below the default threshold if the texts conflict; 0 if either has no words.

    This serves a scorer that knows synonyms, so one ordinary word put for another is left to it.
    """
    return compare_whole(score, *compared_words(answer, expected)).score


def compare_whole(score: float, found: list[Word], wanted: list[Word]) -> Comparison:
    """Look for a conflict anywhere in two texts that have been given `score`."""
    if not has_words(found) or not has_words(wanted):
        return Comparison(0.0, found, wanted)
    if score <= RELATED:
        return Comparison(score, found, wanted)
    conflict = (
        find_conflict(found, wanted)
        or exchanged_roles(found, wanted)
        or other_small_word(found, wanted)
        or unshared_limit(found, wanted)
    )
    return Comparison(capped(score) if conflict else score, found, wanted, conflict)


def capped(score: float, floor: float = RELATED) -> float:
    """Press the scores from `floor` up under the default threshold, and keep their order."""
    if score <= floor:
        return score
    shortfall = max(1 - score, 0) / (1 - floor)
    return _CEILING - (_CEILING - floor) * shortfall
