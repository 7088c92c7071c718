"""Say why two texts were not found alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from math import floor

from ...text.display import excerpt
from ...text.phrases import joined
from ...text.word import FULL_WEIGHT, Word
from ...text.words import has_words, locate
from ..result import DEFAULT_SIMILARITY
from ..types import Scorer
from .arguments import ROUNDING
from .comparison import Comparison, Conflict
from .scorers import bag_of_words, coverage
from .terms import held, vocabulary

Details = dict[str, str]

ASK_A_JUDGE = "get a second opinion with second_opinion = True"
_MOST_NAMED_RUNS = 10
_MOST_NAMED_WORDS = 10  # of one run
_MOST_NAMED_CHARACTERS = 60


def shown(score: float) -> str:
    """Rounded down, so that a failing 0.749 does not read as 0.75."""
    return f"{floor(score * 100 + ROUNDING) / 100:.2f}"


def describe_failure(comparison: Comparison, scorer: Scorer, text: str, expected: str) -> Details:
    """The lines under a failure's headline."""
    _, found, wanted, conflict, _ = comparison
    if conflict:
        details = describe_conflict(conflict, text, found, expected, wanted, "expected")
        return {**details, "fix": _fix_for_conflict(conflict, found, wanted)}
    details = {"expected": excerpt(expected), "answer": excerpt(text)}
    if not found:  # a user's own scorer
        return details
    if not has_words(wanted) or not any(map(str.isalnum, text)):
        return {**details, "fix": "a text with no words scores 0; use assertEqual for symbols"}
    if scorer is not bag_of_words and scorer is not coverage:
        return details
    if scorer is bag_of_words and coverage(text, expected) >= DEFAULT_SIMILARITY:
        fix = "the answer holds the expected words and more; if that is fine, use scorer=coverage"
    else:
        fix = f"if other wording will do, list several texts, use Embeddings(...) or {ASK_A_JUDGE}"
    return {**details, "missing": name_words(_missing(comparison)), "fix": fix}


def describe_conflict(
    conflict: Conflict, text: str, found: list[Word], source: str, wanted: list[Word], label: str
) -> Details:
    """Name a conflict between the answer and `source`, and show it in both."""
    kind, ours, theirs, _ = conflict
    one, other = (repr(text) if text else "none" for text in _texts(conflict, found, wanted))
    if kind == "negation" and None not in (ours, theirs):
        other += " elsewhere"
    return {
        "conflict": f"{kind} ({label}: {other}, answer: {one})",
        label: excerpt(*locate(source, wanted, theirs or 0)),
        "answer": excerpt(*locate(text, found, ours or 0)),
    }


def name_words(runs: Iterable[Iterable[Word]]) -> str:
    """List the first few runs of words as they were written."""
    texts: dict[str, None] = {}
    for run in runs:
        if len(texts) == _MOST_NAMED_RUNS:
            return f"{', '.join(texts)} and more"
        texts[repr(joined(list(run)[:_MOST_NAMED_WORDS])[:_MOST_NAMED_CHARACTERS])] = None
    return ", ".join(texts)


def _fix_for_conflict(conflict: Conflict, found: list[Word], wanted: list[Word]) -> str:
    """Most conflicts are plain faults, but these may be harmless."""
    if conflict.kind in ("order", "conjunction", "limit"):
        return f"if the {conflict.kind} makes no difference, list both texts; or {ASK_A_JUDGE}"
    if conflict.kind in ("word", "name"):
        ours, theirs = _texts(conflict, found, wanted)
        return f"if they mean the same, pass same=[{(theirs, ours)}]; or {ASK_A_JUDGE}"
    return ""


def _texts(conflict: Conflict, found: list[Word], wanted: list[Word]) -> tuple[str, str]:
    """What the answer has at a conflict, and what the other text has."""
    ours = "" if conflict.ours is None else found[conflict.ours].text
    theirs = "" if conflict.theirs is None else wanted[conflict.theirs].text
    return conflict.texts or (ours, theirs)


def _missing(comparison: Comparison) -> Iterator[Iterable[Word]]:
    """The runs of expected words that the answer lacks."""
    terms = comparison.terms or vocabulary(comparison.found)

    def is_missing(word: Word) -> bool:
        return word.weight >= FULL_WEIGHT and held(word, terms) < 0.5

    return (run for lacks, run in groupby(comparison.wanted, is_missing) if lacks)
