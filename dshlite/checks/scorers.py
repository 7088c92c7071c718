"""The scorers that need no model. Neither sees word order, or an unlisted synonym."""

from __future__ import annotations

from math import fsum, sqrt

from ..text.lexicon import FULL_WEIGHT, NUMBER, Word
from ..text.words import END, clauses, read_words
from .conflicts import capped
from .polarity import NO, YES

_NEAR = 3  # words either side of a match, in which `coverage` looks for a conflict
_HELD = 0.6  # the share of a word's terms from which it counts as matched


def bag_of_words(answer: str, expected: str) -> float:
    """The cosine of the two texts' words, from 0 to 1; below 0.75 if the texts conflict.

    A word counts once however often it comes, and a function word hardly counts.
    """
    found, wanted = read_words(answer), read_words(expected)
    ours, theirs = bag(found), bag(wanted)
    both = ours.keys() & theirs.keys()
    shared = fsum(map(min, map(ours.__getitem__, both), map(theirs.__getitem__, both)))
    if not shared:
        return 0.0
    cosine = shared / sqrt(fsum(ours.values()) * fsum(theirs.values()))
    return capped(min(cosine, 1.0), found, wanted)


def coverage(answer: str, expected: str) -> float:
    """The share of `expected` that `answer` holds, from 0 to 1, however much more it says.

    It is below 0.75 if the answer conflicts with `expected` next to the words that matched.
    """
    found, wanted = read_words(answer), read_words(expected)
    share = share_held(wanted, vocabulary(found))
    return share and capped(share, near_matches(found, wanted), wanted)


def bag(words: list[Word]) -> dict[str, float]:
    """The terms of `words`, with their weights."""
    terms: dict[str, float] = {}
    for word in words:
        terms.update(word.terms)
    return terms


def vocabulary(words: list[Word]) -> set[str]:
    """The terms and keys of `words`."""
    return {term for word in set(words) for term in (word.key, *word.terms)}


def held(word: Word, terms: set[str]) -> float:
    """How much of `word` is among `terms`, from 0 to 1."""
    if word.terms.keys() <= terms or (word.key in terms and not word.negates):
        return 1.0
    return sum(weight for term, weight in word.terms.items() if term in terms) / sum(
        word.terms.values()
    )


def share_held(words: list[Word], terms: set[str]) -> float:
    """The share of `words`, by weight, that is among `terms`."""
    distinct = {word.key: word for word in words if word.weight}.values()
    whole = fsum(word.weight for word in distinct)
    return whole and fsum(word.weight * held(word, terms) for word in distinct) / whole


def near_matches(found: list[Word], wanted: list[Word]) -> list[Word]:
    """`found`, with a pause for each word that is not next to its best match of `wanted`."""
    near = [word if word.ends_clause else END for word in found]
    if found[0].base in YES + NO:
        near[0] = found[0]
    negates = any(word.negates for word in wanted)
    for start, end, matches in _matching_clauses(found, wanted):
        matches += [i for i in range(start, end) if negates and found[i].negates]
        for i in matches:
            window = slice(max(start, i - _NEAR), min(end, i + _NEAR + 1))
            near[window] = found[window]
    return near


def _matching_clauses(found: list[Word], wanted: list[Word]) -> list[tuple[int, int, list[int]]]:
    """The clauses that hold `wanted`, best first: their span, and the indexes that match."""
    terms = vocabulary([word for word in wanted if word.weight >= FULL_WEIGHT] or wanted)
    matching = {word for word in set(found) if word.weight and held(word, terms) > _HELD}
    copies = {tuple(wanted[start:end]) for start, end in clauses(wanted)}
    chosen, ranked = [], []
    for start, end in clauses(found):
        if tuple(found[start:end]) in copies:
            chosen.append((start, end, list(range(start, end))))
            terms -= vocabulary(found[start:end])
        elif not matching.isdisjoint(found[start:end]):
            matches = [i for i in range(start, end) if found[i] in matching]
            ranked.append((-len({found[i].key for i in matches}), start, end, matches))
    measured: set[str] = (
        set()
    )  # a better clause's "7 days" is not made good by a worse one's "5 days"
    for _, start, end, matches in sorted(ranked):
        new = [found[i] for i in matches if not terms.isdisjoint(found[i].terms)]
        if any(_measure(word) not in measured for word in new):
            chosen.append((start, end, matches))
            terms -= vocabulary(new)
            measured.update(filter(None, map(_measure, found[start:end])))
    return chosen


def _measure(word: Word) -> str | None:
    return word.unit[1] if word.unit and word.kind == NUMBER else None
