"""An answer says what was expected, by some scorer's measure."""

from __future__ import annotations

from ..text.display import excerpt
from .result import DEFAULT_SIMILARITY, Result, check, explain, read
from .scorers import bag_of_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@check
def similar(
    answer: object, expected: Any, threshold: float | None = None, *, scorer: Any = None
) -> Result:
    """The answer's score against `expected`, or the best of several, reaches the threshold."""
    threshold = DEFAULT_SIMILARITY if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold is {threshold!r}; give a number from 0 to 1")
    text = read(answer)
    references = [expected] if isinstance(expected, str) else expected
    score = max((scorer or bag_of_words)(text, reference) for reference in references)
    if score >= threshold:
        return Result(True, value=score, score=score)
    message = explain(f"similarity {score:.2f} is below {threshold:g}", answer=excerpt(text))
    return Result(False, message, value=score, score=score)
