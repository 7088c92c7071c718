"""The scorers that need no model."""

from __future__ import annotations

from functools import lru_cache
from math import fsum, sqrt

from ...text.lexicon import CACHED_WORDS
from ...text.word import NUMBER_WEIGHT, WORD, Word
from ...text.words import read_words
from ..result import DEFAULT_SIMILARITY
from .clues import relevant_clauses
from .comparison import Comparison, claims, compared_words, with_exact_figures
from .conflicts import RELATED, capped, compare_whole
from .conflicts.substitutes import other_word
from .nearby import find_nearby_conflict
from .terms import chinese_pairs, held, pairs_among, strays, vocabulary

# A word put for another may be an unlisted synonym, so it costs a text only its pass.
_CLOSE = 0.7
_TRIGRAM_WEIGHT = 0.2
_SHARED_NEGATION_WEIGHT = 2.0  # to deny a thing is much of what a text says about it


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


def compare_bags(answer: str, expected: str) -> Comparison:
    found, wanted = compared_words(answer, expected)
    ours, theirs = _bag(found), _bag(wanted)
    if "not" in ours and "not" in theirs:
        ours["not"] = theirs["not"] = _SHARED_NEGATION_WEIGHT
    cosine = _cosine(ours, theirs)
    comparison = compare_whole(cosine, found, wanted)
    if comparison.conflict or cosine <= RELATED:
        return comparison
    conflict = other_word(found, wanted)
    score = capped(cosine, floor=_CLOSE) if conflict else cosine
    return Comparison(score, found, wanted, conflict)


def compare_coverage(answer: str, expected: str) -> Comparison:
    relevant, wanted = relevant_clauses(answer, expected), claims(expected)
    comparison = _cover(read_words(relevant), wanted)
    # The light words of other clauses may decide a near miss, and a conflict is shown among them.
    is_near_miss = RELATED < comparison.score < DEFAULT_SIMILARITY
    is_abridged = relevant != answer
    return _cover(read_words(answer), wanted) if is_near_miss and is_abridged else comparison


def _cover(found: list[Word], wanted: list[Word]) -> Comparison:
    found, wanted = with_exact_figures(found, wanted)
    wanted = _without_middle_names(wanted, found)
    terms = vocabulary(found)
    share = _share_covered(found, wanted, terms)
    conflict = find_nearby_conflict(found, wanted) if share > RELATED else None
    return Comparison(capped(share) if conflict else share, found, wanted, conflict, terms)


def _bag(words: list[Word]) -> dict[str, float]:
    """The terms of `words`, with their weights."""
    terms: dict[str, float] = {}
    for word in words:
        terms.update(word.terms)
        terms.update(_trigrams(word.stem))
    return terms


@lru_cache(maxsize=CACHED_WORDS)
def _trigrams(stem: str) -> dict[str, float]:
    """Kindred words share these, and by them a long word, likely a rare one, counts for more."""
    padded = f"<{stem}>"
    return {"#" + padded[start : start + 3]: _TRIGRAM_WEIGHT for start in range(len(stem))}


def _cosine(ours: dict[str, float], theirs: dict[str, float]) -> float:
    shared = fsum(min(ours[term], theirs[term]) for term in ours.keys() & theirs.keys())
    if not shared:
        return 0.0
    return min(shared / sqrt(fsum(ours.values()) * fsum(theirs.values())), 1.0)


def _without_middle_names(wanted: list[Word], found: list[Word]) -> list[Word]:
    """An answer with "Wilhelm Röntgen" holds "Wilhelm Conrad Röntgen"."""
    names = {index for index, word in enumerate(wanted) if word.stem and word.text.istitle()}
    middles = [index for index in names if index - 1 in names and index + 1 in names]
    if not middles:
        return wanted
    texts = [word.text for word in found]
    neighbours = set(zip(texts, texts[1:]))
    left_out = {i for i in middles if (wanted[i - 1].text, wanted[i + 1].text) in neighbours}
    return [word for index, word in enumerate(wanted) if index not in left_out]


def _share_covered(found: list[Word], wanted: list[Word], terms: set[str]) -> float:
    """The share of `wanted`, by weight, that is among `terms`. A missing figure weighs most."""
    # A Chinese character counts half where the answer has it only in other company.
    pairs = chinese_pairs(wanted)
    loose = terms & strays(pairs, pairs_among(pairs, found)) if pairs else set()
    sure_terms = terms - loose
    have = lack = 0.0
    for word in {word.key: word for word in wanted if word.weight}.values():
        part = held(word, terms)
        if part and loose:
            part = (part + held(word, sure_terms)) / 2
        have += word.weight * part
        lack += word.weight * (1 - part) * (1 if word.kind == WORD else NUMBER_WEIGHT)
    return have / (have + lack) if have else 0.0


# Each scorer, with the function that also tells how it came by its score.
WORD_SCORERS = ((bag_of_words, compare_bags), (coverage, compare_coverage))
