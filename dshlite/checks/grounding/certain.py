"""The verdicts on grounding that words are sure of. A second opinion gives all the others."""

from __future__ import annotations

from collections.abc import Sequence

from ...text.folding import fold
from ...text.sentences import split_sentences
from ..result import Result


def certain_grounding(answer_text: str, passages: Sequence[str]) -> Result | None:
    """Pass an answer whose every sentence is in `passages`. None means that a judge must decide."""
    stated = {fold(sentence) for passage in passages for sentence in split_sentences(passage)}
    claimed = {fold(sentence) for sentence in split_sentences(answer_text)}
    if claimed and claimed <= stated:
        return Result(True, value=1.0, score=1.0)
    return None
