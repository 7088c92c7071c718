"""An answer says what was expected, by some scorer's measure."""

from __future__ import annotations

from math import isfinite

from ..result import DEFAULT_SIMILARITY, Result, check, explain, read
from ..types import Scorer, Synonyms, Texts
from .arguments import ROUNDING, as_number, parse_scorer, parse_texts, parse_threshold
from .comparison import Comparison, compared_words
from .conflicts import compare_whole
from .messages import describe_failure, shown
from .same import parse_same, reworded
from .scorers import WORD_SCORERS

__all__ = ["parse_texts", "parse_threshold", "similar"]


@check
def similar(
    answer: object,
    expected: Texts,
    threshold: float | None = None,
    *,
    scorer: Scorer | None = None,
    same: Synonyms = (),
) -> Result:
    """The answer's score against `expected`, or the best of several, reaches the threshold.

    `same` lists groups of words that count as equal.
    """
    threshold = parse_threshold(threshold, DEFAULT_SIMILARITY)
    references = parse_texts(expected, "expected")
    scorer = parse_scorer(scorer)
    usual = parse_same(same)
    text = read(answer)
    compared = [_compare(scorer, reworded(text, usual), reworded(one, usual)) for one in references]
    best, reference = max(zip(compared, references), key=lambda pair: pair[0].score)
    if _reaches(best.score, threshold):
        return Result(True, value=best.score, score=best.score)
    headline = f"similarity {shown(best.score)} is below the threshold {threshold:g}"
    if len(references) > 1:
        headline += f" for the best of {len(references)} expected texts"
    message = explain(headline, **describe_failure(best, scorer, text, reference))
    return Result(False, message, value=best.score, score=best.score)


def _reaches(score: float, threshold: float) -> bool:
    return score >= threshold or (score > 0 and score >= threshold - ROUNDING)


def _compare(scorer: Scorer, answer: str, expected: str) -> Comparison:
    """Of a user's own scorer nothing is known but the score."""
    for word_scorer, compare in WORD_SCORERS:
        if scorer is word_scorer:
            return compare(answer, expected)
    score = _parse_score(scorer(answer, expected))
    if getattr(scorer, "checks_conflicts", False) is True:
        return compare_whole(score, *compared_words(answer, expected))._replace(score=score)
    return Comparison(score, [], [])


def _parse_score(score: object) -> float:
    value = as_number(score)
    if value is None:
        raise TypeError(f"the scorer returned {score!r}; it must return a float from 0 to 1")
    if not isfinite(value) or value > 1 + ROUNDING:
        raise ValueError(f"the scorer returned {score!r}; scale its result to a number up to 1")
    return value
