"""The verdicts on similarity that words are sure of. A second opinion gives all the others."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...text.folding import fold
from ..result import Result
from .same import Same, parse_same, reworded


def certain_similarity(
    answer_text: str,
    references: Sequence[str],
    *,
    same: Same = (),
    scorer: Callable[[str, str], float] | None = None,
) -> Result | None:
    """Pass an answer that equals a reference. None means that a judge must decide."""
    usual = parse_same(same)
    answer = fold(reworded(answer_text, usual))
    if any(answer == fold(reworded(reference, usual)) for reference in references):
        return Result(True, value=1.0, score=1.0)
    return None
