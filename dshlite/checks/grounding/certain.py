"""The verdicts on grounding that words are sure of. A second opinion gives all the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ...text.fences import fenced_blocks
from ...text.sentences import split_sentences
from ..result import Result
from ..similarity.statement import Statement
from .restatements import Contradiction


def certain_grounding(answer_text: str, passages: Sequence[str]) -> Result | None:
    """Pass an answer whose every sentence equals one of `passages`. Fail one with a sentence that
    has the words of one with another figure, another ID or a negation. None asks for a judge.
    """
    stated = {one: Statement(one) for passage in passages for one in split_sentences(passage)}
    claimed = {sentence: Statement(sentence) for sentence in split_sentences(answer_text)}
    forms = {statement.form for statement in stated.values()}
    new = {sentence: claim for sentence, claim in claimed.items() if claim.form not in forms}
    if claimed and not new and not fenced_blocks(answer_text):
        is_ambiguous = _has_rivals(claimed.values(), stated.values())
        return None if is_ambiguous else Result(True, value=1.0, score=1.0)
    by_frame = {statement.frame: original for original, statement in stated.items()}
    for sentence, claim in new.items():
        original = by_frame.get(claim.frame)
        conflict = original and claim.sure_conflict(stated[original])
        if original and conflict:
            contradiction = Contradiction(conflict, original, stated[original].words)
            return Result(False, contradiction.describe(sentence, claim.words), 0.0, 0.0)
    return None


def _has_rivals(claimed: Iterable[Statement], stated: Iterable[Statement]) -> bool:
    """A context with "It costs $5" and "It costs $9" says each of something else."""
    frames = Counter(frame for frame, _ in {(one.frame, one.form) for one in stated})
    return any(frames[claim.frame] > 1 for claim in claimed)
