"""The verdicts on similarity that words are sure of. A second opinion gives all the others."""

from __future__ import annotations

from collections.abc import Sequence

from ..result import Result, explain
from ..types import Scorer, Synonyms
from .arguments import parse_scorer
from .messages import describe_conflict
from .same import parse_same, reworded
from .statement import Statement


def certain_similarity(
    answer_text: str,
    references: Sequence[str],
    *,
    same: Synonyms = (),
    scorer: Scorer | None = None,
) -> Result | None:
    """Pass an answer that equals a reference. Fail one that has the words of every reference with
    another figure, another ID or a negation. None means that a judge must decide.
    """
    usual = parse_same(same)
    answer = Statement(reworded(answer_text, usual))
    expected = [Statement(reworded(reference, usual)) for reference in references]
    if answer.form and any(answer.form == statement.form for statement in expected):
        return Result(True, value=1.0, score=1.0)
    conflicts = [answer.sure_conflict(statement) for statement in expected]
    if conflicts[0] is None or None in conflicts:
        return None
    details = describe_conflict(
        conflicts[0], answer_text, answer.words, references[0], expected[0].words, "expected"
    )
    message = explain("the answer contradicts the expected text", **details)
    score = parse_scorer(scorer)(answer_text, references[0])
    return Result(False, message, value=score, score=score)
