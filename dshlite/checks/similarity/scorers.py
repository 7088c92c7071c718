"""The scorers that need no model, and the check for conflicts that embeddings share with them."""

from __future__ import annotations

from math import fsum, sqrt

from ...text.courtesies import without_courtesies
from ...text.scale import unrounded
from ...text.word import NUMBER_WEIGHT, WORD, Word
from ...text.words import has_words, read_words
from .comparison import Comparison
from .conflicts import RELATED, capped, find_conflict
from .conflicts.order import exchanged_roles
from .conflicts.substitutes import other_word
from .nearby import near_matches
from .terms import character_pairs, chinese_pairs, held, strays, vocabulary

# A word put for another may be an unlisted synonym, so it costs a text only its pass.
_CLOSE = 0.65


def bag_of_words(answer: str, expected: str) -> float:
    """The cosine of the two texts' words, from 0 to 1; below 0.75 if the texts conflict.

    A word counts once however often it comes, and a function word hardly counts.
    """
    return compare_bags(answer, expected).score


def coverage(answer: str, expected: str) -> float:
    """The share of `expected` that `answer` holds, from 0 to 1, however much more it says.

    It is below 0.75 if the answer conflicts with `expected` next to the words that matched.
    """
    return compare_coverage(answer, expected).score


def cap_on_conflict(score: float, answer: str, expected: str) -> float:
    """Keep `score` below the default threshold if the texts conflict; 0 if either has no words.

    This is for a scorer that knows synonyms, so one word put for another is left to it.
    """
    return compare_scored(score, answer, expected).score


def compare_bags(answer: str, expected: str) -> Comparison:
    found, wanted = _claims(answer, expected)
    cosine = _cosine(_bag(found), _bag(wanted))
    comparison = _with_conflict(cosine, found, wanted)
    if comparison.conflict or cosine <= _CLOSE:
        return comparison
    conflict = other_word(found, wanted)
    if conflict:
        return Comparison(capped(cosine, floor=_CLOSE), found, wanted, conflict)
    return comparison


def compare_coverage(answer: str, expected: str) -> Comparison:
    found, wanted = read_words(answer), _without_courtesies(read_words(expected))
    found, wanted = _unrounded(found, wanted)
    share = _share_covered(found, wanted)
    conflict = find_conflict(near_matches(found, wanted), wanted) if share > RELATED else None
    return Comparison(capped(share) if conflict else share, found, wanted, conflict)


def compare_scored(score: float, answer: str, expected: str) -> Comparison:
    found, wanted = _claims(answer, expected)
    if not has_words(found) or not has_words(wanted):
        return Comparison(0.0, found, wanted)
    return _with_conflict(score, found, wanted)


def _with_conflict(score: float, found: list[Word], wanted: list[Word]) -> Comparison:
    conflict = None
    if score > RELATED:
        conflict = find_conflict(found, wanted) or exchanged_roles(found, wanted)
    return Comparison(capped(score) if conflict else score, found, wanted, conflict)


def _claims(answer: str, expected: str) -> tuple[list[Word], list[Word]]:
    """The words of both texts as they are compared."""
    found, wanted = (_without_courtesies(read_words(text)) for text in (answer, expected))
    return _unrounded(found, wanted)


def _without_courtesies(words: list[Word]) -> list[Word]:
    """A text that is nothing but a courtesy stays as it is."""
    claims = without_courtesies(words)
    return claims if has_words(claims) else words


def _unrounded(found: list[Word], wanted: list[Word]) -> tuple[list[Word], list[Word]]:
    found = unrounded(found, wanted)
    return found, unrounded(wanted, found)


def _bag(words: list[Word]) -> dict[str, float]:
    """The terms of `words`, with their weights."""
    terms: dict[str, float] = {}
    for word in words:
        terms.update(word.terms)
    return terms


def _cosine(ours: dict[str, float], theirs: dict[str, float]) -> float:
    shared = fsum(min(ours[term], theirs[term]) for term in ours.keys() & theirs.keys())
    if not shared:
        return 0.0
    return min(shared / sqrt(fsum(ours.values()) * fsum(theirs.values())), 1.0)


def _share_covered(found: list[Word], wanted: list[Word]) -> float:
    """A Chinese character counts half where the answer has it only in other company."""
    terms = vocabulary(found)
    share = _share_held(wanted, terms)
    pairs = chinese_pairs(wanted)
    if not pairs:
        return share
    sure_terms = terms - strays(pairs, pairs.intersection(character_pairs(found)))
    return (share + _share_held(wanted, sure_terms)) / 2


def _share_held(words: list[Word], terms: set[str]) -> float:
    """The share of `words`, by weight, that is among `terms`. A missing figure weighs most."""
    have = lack = 0.0
    for word in {word.key: word for word in words if word.weight}.values():
        part = held(word, terms)
        have += word.weight * part
        lack += word.weight * (1 - part) * (1 if word.kind == WORD else NUMBER_WEIGHT)
    return have / (have + lack) if have else 0.0
