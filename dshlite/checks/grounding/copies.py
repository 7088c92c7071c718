"""Find what a sentence changes when it is otherwise a copy of one of the context."""

from __future__ import annotations

from ...text.tables import CONJUNCTIONS
from ...text.word import Word
from ...text.wordlists.small_words import ABSOLUTES, BOUNDS, CONDITIONS, LIMITS
from ...text.words import length_in_words
from ..similarity.comparison import Conflict
from ..similarity.conflicts.alignment import find_gaps
from ..similarity.conflicts.small_words import other_small_word
from ..similarity.conflicts.substitutes import other_word
from .context import Context, topic

_LONGEST_SENTENCE = 60  # words, which keeps the time linear
_RESTRICTIONS = LIMITS | BOUNDS | CONDITIONS
_SMALL_WORDS = ABSOLUTES | CONDITIONS | CONJUNCTIONS


def change_in_copy(words: list[Word], original: list[Word], context: Context) -> Conflict | None:
    if max(len(words), len(original)) > _LONGEST_SENTENCE:
        return None
    if topic([word for word in words if word.base not in _SMALL_WORDS]) <= topic(original):
        return _other_condition(words, original) or _lifted_limit(words, original)
    return _substitute(words, original, context)


def _substitute(words: list[Word], original: list[Word], context: Context) -> Conflict | None:
    """One word has given way to another, which the context has nowhere."""
    ours, theirs = find_gaps(words, original), find_gaps(original, words)
    if len(ours) != 1 or len(theirs) != 1:
        return None
    new, old = ours[0].words, theirs[0].words
    is_one_for_one = abs(length_in_words(new) - length_in_words(old)) < 1
    is_unknown = all(context.lacks(word) for word in new)
    return other_word(words, original) if is_one_for_one and is_unknown else None


def _other_condition(words: list[Word], original: list[Word]) -> Conflict | None:
    """An "or" for an "and" counts, but an answer may well turn "we" into "you"."""
    conflict = other_small_word(words, original)
    return conflict if conflict and conflict.kind in ("conjunction", "condition") else None


def _lifted_limit(words: list[Word], original: list[Word]) -> Conflict | None:
    """The answer has "all orders" for the context's "orders over $50"."""
    if _find(original, ABSOLUTES) or _find(words, _RESTRICTIONS):
        return None
    absolutes, limits = _find(words, ABSOLUTES), _find(original, _RESTRICTIONS)
    return Conflict("limit", absolutes[0], limits[0]) if absolutes and limits else None


def _find(words: list[Word], bases: frozenset[str]) -> list[int]:
    return [index for index, word in enumerate(words) if word.base in bases]
