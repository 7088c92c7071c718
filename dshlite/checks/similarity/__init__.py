"""An answer says what was expected, by some scorer's measure."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import groupby
from math import floor, isfinite
from typing import TYPE_CHECKING

from ...text.display import excerpt, listing
from ...text.lexicon import FULL_WEIGHT, Word
from ...text.words import has_words, joined, locate, read_words
from ..result import DEFAULT_SIMILARITY, Result, check, explain, read
from .conflicts import RELATED, find_conflict
from .same import Same, parse_same, reworded
from .scorers import bag_of_words, coverage, held, near_matches, vocabulary

if TYPE_CHECKING:
    from typing import Any

    from .conflicts import Conflict

_ROUNDING = 1e-6  # a cosine of single-precision vectors may miss 1 by this much


@check
def similar(
    answer: object,
    expected: Any,
    threshold: float | None = None,
    *,
    scorer: Any = None,
    same: Same = (),
) -> Result:
    """The answer's score against `expected`, or the best of several, reaches the threshold."""
    threshold = parse_threshold(threshold, DEFAULT_SIMILARITY)
    usual = parse_same(same)
    references = [reworded(text, usual) for text in parse_texts(expected, "expected")]
    scorer = bag_of_words if scorer is None else scorer
    if not callable(scorer) or isinstance(scorer, type):
        raise TypeError(
            f"scorer is {scorer!r}; give a function (answer, expected) -> float, "
            "such as dshlite.coverage or Embeddings(...)"
        )
    text = reworded(read(answer), usual)
    scores = [_parse_score(scorer(text, reference)) for reference in references]
    score = max(scores)
    if score >= threshold - _ROUNDING * (score > 0):
        return Result(True, value=score, score=score)
    best = f" for the best of {len(references)} expected texts" if len(references) > 1 else ""
    headline = f"similarity {shown(score)} is below the threshold {threshold:g}{best}"
    details = _details(text, references[scores.index(score)], scorer, score)
    return Result(False, explain(headline, **details), value=score, score=score)


def parse_threshold(threshold: object, default: float) -> float:
    if threshold is None:
        return default
    if isinstance(threshold, bool) or not _is_number(threshold):
        hint = "; pass a message as msg=" if isinstance(threshold, str) else ""
        raise TypeError(f"threshold is {threshold!r}; give a number from 0 to 1{hint}")
    value = float(threshold)  # type: ignore[arg-type]
    if not 0 <= value <= 1:
        hint = f", such as {value / 100:g}" if 1 < value <= 100 else ""
        raise ValueError(f"threshold is {threshold!r}; give a number from 0 to 1{hint}")
    return value


def parse_texts(texts: object, name: str) -> list[str]:
    """Validate a text, or a list of them, and leave out the blank ones."""
    is_single = isinstance(texts, (str, bytes, Mapping)) or not isinstance(texts, Iterable)
    listed: list[Any] = [texts] if is_single else list(texts)  # type: ignore[call-overload]
    for text in listed:
        if not isinstance(text, str):
            raise TypeError(
                f"{name} is a string or a list of strings, not {type(text).__name__}; pass the text"
            )
    listed = [text for text in listed if text.strip()]
    if not listed:
        raise ValueError(f"{name} is empty, so there is nothing to compare the answer with")
    return listed


def shown(score: float) -> str:
    """Rounded down, so that a failing 0.749 does not read as 0.75."""
    return f"{floor(score * 100 + _ROUNDING) / 100:.2f}"


def _is_number(value: object) -> bool:
    if isinstance(value, (int, float)):
        return True
    from numbers import Real  # NumPy's scalars

    return isinstance(value, Real)


def _parse_score(score: Any) -> float:
    if not _is_number(score):
        raise TypeError(f"the scorer returned {score!r}; it must return a float from 0 to 1")
    if not isfinite(score) or score > 1 + _ROUNDING:
        raise ValueError(f"the scorer returned {score!r}; scale its result to a number up to 1")
    return float(score)


def _details(text: str, expected: str, scorer: Any, score: float) -> dict[str, str | None]:
    """The lines of a failure. Of a user's own scorer nothing is known but the texts."""
    details: dict[str, str | None] = {"expected": excerpt(expected), "answer": excerpt(text)}
    counts_words = scorer is bag_of_words or scorer is coverage
    if not counts_words and getattr(scorer, "checks_conflicts", False) is not True:
        return details
    found, wanted = read_words(text), read_words(expected)
    if not has_words(found) or not has_words(wanted):
        return {**details, "fix": "a text with no words scores 0; use assertEqual for symbols"}
    compared = near_matches(found, wanted) if scorer is coverage else found
    conflict = find_conflict(compared, wanted) if score > RELATED else None
    if conflict:
        return describe_conflict(conflict, text, found, expected, wanted, "expected")
    if not counts_words:
        return details
    terms = vocabulary(found)
    runs = groupby(wanted, lambda word: word.weight >= FULL_WEIGHT and held(word, terms) < 0.5)
    holds_it = scorer is bag_of_words and coverage(text, expected) >= DEFAULT_SIMILARITY
    return {
        **details,
        "missing": name_words([list(run) for lacks, run in runs if lacks]),
        "fix": "the answer holds the expected words and more; if that is fine, use scorer=coverage"
        if holds_it
        else "if other wording will do, list several expected texts or use scorer=Embeddings(...)",
    }


def describe_conflict(
    conflict: Conflict, text: str, found: list[Word], source: str, wanted: list[Word], label: str
) -> dict[str, str | None]:
    """Name a conflict between the answer and `source`, and show it in both."""
    kind, ours, theirs = conflict
    one = "none" if ours is None else repr(found[ours].text or found[ours].key)
    other = "none" if theirs is None else repr(wanted[theirs].text or wanted[theirs].key)
    place = " elsewhere" if kind == "negation" and None not in conflict else ""
    return {
        "conflict": f"{kind} ({label}: {other}{place}, answer: {one})",
        label: excerpt(*locate(source, wanted, theirs or 0)),
        "answer": excerpt(*locate(text, found, ours or 0)),
    }


def name_words(runs: list[list[Word]]) -> str:
    """List runs of words as they were written."""
    texts = dict.fromkeys(joined(run[:10])[:60] for run in runs if run)
    return listing([repr(text) for text in texts])
