"""The scorers that need no model. Neither sees word order, or an unlisted synonym."""

from __future__ import annotations

from math import fsum, sqrt

from ...text.folding import is_cjk
from ...text.lexicon import FULL_WEIGHT, FUNCTION_WEIGHT, NUMBER, NUMBER_WEIGHT, WORD, Word
from ...text.words import END, clauses, read_words
from .conflicts import capped
from .polarity import NO, YES

_NEAR = 3  # words either side of a match, in which `coverage` looks for a conflict
_SLOT = 0.4  # of a word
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
    terms = vocabulary(found)
    sure = terms - strays(wanted, character_pairs(found))
    share = (_share_held(wanted, terms) + _share_held(wanted, sure)) / 2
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
    part = sum(weight for term, weight in word.terms.items() if term in terms)
    return part / sum(word.terms.values())


def _share_held(words: list[Word], terms: set[str]) -> float:
    """The share of `words`, by weight, that is among `terms`. A missing figure weighs most."""
    have = lack = 0.0
    for word in {word.key: word for word in words if word.weight}.values():
        part = held(word, terms)
        have += word.weight * part
        lack += word.weight * (1 - part) * (1 if word.kind == WORD else NUMBER_WEIGHT)
    return have and have / (have + lack)


def character_pairs(words: list[Word]) -> set[tuple[str, str]]:
    """The Chinese characters that stand side by side, function words aside."""
    text = "".join([word.key for word in words if word.weight != FUNCTION_WEIGHT])
    return {pair for pair in zip(text, text[1:]) if is_cjk(min(pair))}


def strays(words: list[Word], pairs: set[tuple[str, str]]) -> set[str]:
    """Characters that `pairs` lack in this company. They count half: 南京 and 北方 are not 北京."""
    own = character_pairs(words)
    return set().union(*own).difference(*own & pairs)


def near_matches(found: list[Word], wanted: list[Word]) -> list[Word]:
    """`found`, with a pause for each word that is not next to its best match of `wanted`."""
    near = [word if word.ends_clause else END for word in found]
    if found[0].base in YES + NO:
        near[0] = found[0]
    terms = vocabulary([word for word in wanted if word.weight >= FULL_WEIGHT] or wanted)
    matching = {word for word in set(found) if word.weight and held(word, terms) > _HELD}
    fillers: dict[object, set[str]] = {}
    for word in wanted:
        for slot in _slots(word):
            fillers.setdefault(slot, set()).update(word.terms)
    rivals = {word for word in set(found) if fillers.keys() & _slots(word)}
    copies = {tuple(wanted[start:end]) for start, end in clauses(wanted)}
    for start, end in _best_first(found, wanted, rivals):
        clause = found[start:end]
        matches = matching.intersection(clause)
        is_new = any(terms & word.terms.keys() for word in matches)
        is_list_item = matches and all(w.weight <= FUNCTION_WEIGHT or w in rivals for w in clause)
        if tuple(clause) in copies:
            near[start:end] = clause
        elif not (is_new or is_list_item):
            continue
        for i, word in enumerate(clause, start):
            if word in matches or word in rivals:
                window = slice(max(start, i - _NEAR), min(end, i + _NEAR + 1))
                near[window] = found[window]
            # A better clause's "7 days" is not made good by a worse one's "5 days".
            terms.difference_update(word.terms, *(fillers.pop(s, ()) for s in _slots(word)))
    return near


def _best_first(found: list[Word], wanted: list[Word], rivals: set[Word]) -> list[tuple[int, int]]:
    """The clauses of `found`. What one is about counts more than the figure or day it gives."""
    weights = {word.key: _SLOT if _slots(word) else word.weight for word in wanted}

    def fit(span: tuple[int, int]) -> float:
        words = set(found[slice(*span)])
        settled = {_slots(word)[0] for word in words & rivals}
        return fsum(weights.get(word.key, 0) for word in words) + _SLOT * len(settled)

    return sorted(clauses(found), key=fit, reverse=True)


def _slots(word: Word) -> list[object]:
    """The questions that a word settles: how long, which day, open or closed, so or not."""
    if word.negates or word.weight < FULL_WEIGHT:
        return ["not"] * word.negates
    return [word.amount[1]] if word.kind == NUMBER else [side[:2] for side in word.choices]
