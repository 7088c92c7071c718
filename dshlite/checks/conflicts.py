"""See that two texts with much the same words disagree."""

from __future__ import annotations

from ..text.words import words
from .result import DEFAULT_SIMILARITY


def cap_on_conflict(score: float, answer: str, expected: str) -> float:
    """Keep `score` below the default threshold if the texts conflict; 0 if either has no words."""
    found, wanted = set(words(answer)), set(words(expected))
    if not found or not wanted:
        return 0.0
    negated = any(word in ("not", "no", "不", "未") or "'" in word for word in found ^ wanted)
    renumbered = all(any(w[0].isdigit() for w in side) for side in (found - wanted, wanted - found))
    return min(score, DEFAULT_SIMILARITY - 0.01) if negated or renumbered else score
