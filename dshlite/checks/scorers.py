"""The scorers that need no model. Neither sees word order, or an unlisted synonym."""

from __future__ import annotations

from math import fsum, sqrt

from ..text.lexicon import FULL_WEIGHT, Word
from ..text.words import read_words
from .conflicts import capped

_NEAR = 3  # words either side of a match, in which `coverage` looks for a conflict
_HELD = 0.6  # the share of a word's terms from which it counts as matched


def bag_of_words(answer: str, expected: str) -> float:
    """The cosine of the two texts' words, from 0 to 1; below 0.75 if the texts conflict.

    A word counts once however often it comes, and a function word hardly counts.
    """
    found, wanted = read_words(answer), read_words(expected)
    ours, theirs = bag(found), bag(wanted)
    shared = fsum(map(ours.__getitem__, ours.keys() & theirs.keys()))
    if not shared:
        return 0.0
    cosine = shared / sqrt(fsum(ours.values()) * fsum(theirs.values()))
    return capped(min(cosine, 1.0), found, wanted)


def coverage(answer: str, expected: str) -> float:
    """The share of `expected` that `answer` holds, from 0 to 1, however much more it says.

    It is below 0.75 if the answer conflicts with `expected` next to the words that matched.
    """
    found, wanted = read_words(answer), read_words(expected)
    share = share_held(wanted, bag(found))
    return share and capped(share, near_matches(found, wanted), wanted)


def bag(words: list[Word]) -> dict[str, float]:
    """The terms of `words`, with their weights."""
    terms: dict[str, float] = {}
    for word in words:
        terms.update(word.terms)
    return terms


def held(word: Word, terms: dict[str, float]) -> float:
    """How much of `word` is among `terms`, from 0 to 1."""
    if word.terms.keys() <= terms.keys():
        return 1.0
    return sum(weight for term, weight in word.terms.items() if term in terms) / sum(
        word.terms.values()
    )


def share_held(words: list[Word], terms: dict[str, float]) -> float:
    """The share of `words`, by weight, that is among `terms`."""
    distinct = {word.key: word for word in words if word.weight}.values()
    whole = fsum(word.weight for word in distinct)
    return whole and fsum(word.weight * held(word, terms) for word in distinct) / whole


def near_matches(found: list[Word], wanted: list[Word]) -> list[Word]:
    """`found`, with a pause for each word that is not next to its best match of `wanted`."""
    missing = {term for word in wanted if word.weight >= FULL_WEIGHT for term in word.terms}
    missing = missing or set(bag(wanted))
    terms = dict.fromkeys(missing, 1.0)
    clauses = []
    start = 0
    for end, word in enumerate(found):
        if word.ends_clause:
            matches = [i for i in range(start, end) if held(found[i], terms) > _HELD]
            clauses.append((len({found[i].key for i in matches}), start, end, matches))
            start = end + 1
    near = [found[-1]] * len(found)
    for _, start, end, matches in sorted(clauses, key=lambda clause: -clause[0]):
        if any(not missing.isdisjoint(found[i].terms) for i in matches):
            for i in matches:
                missing.difference_update(found[i].terms)
                window = slice(max(start, i - _NEAR), min(end, i + _NEAR + 1))
                near[window] = found[window]
    return near
