"""An answer says only what its context says, as far as words can show."""

from __future__ import annotations

from ...text.display import excerpt
from ..result import Result, check, explain, read
from ..similarity import parse_texts, parse_threshold
from ..similarity.messages import ASK_A_JUDGE, name_words, shown
from ..types import Texts
from .amounts import Amounts
from .claims import Claim, read_claims
from .context import Context
from .details import describe_invented
from .restatements import Restatements
from .support import Support, least_support

DEFAULT_THRESHOLD = 0.75


@check
def grounded(answer: object, context: Texts, threshold: float | None = None) -> Result:
    """The answer's numbers, IDs, links, names and quotations are in `context`, no clause
    contradicts the one it restates, and each sentence's words mostly are there.

    The score is the share of the worst sentence's words that are; 0 if another rule fails.
    """
    threshold = parse_threshold(threshold, DEFAULT_THRESHOLD)
    passages = parse_texts(context, "context")
    text = read(answer)
    source = Context(passages)
    claims = read_claims(text, source)
    fault = describe_invented(text, claims, source) or _describe_contradicted(claims, source)
    if fault:
        return Result(False, fault, value=0.0, score=0.0)
    support = least_support(text, claims, source)
    if support.score >= threshold:
        return Result(True, value=support.score, score=support.score)
    message = _describe_unsupported(support, threshold)
    return Result(False, message, value=support.score, score=support.score)


def _describe_contradicted(claims: list[Claim], source: Context) -> str | None:
    restatements, amounts = Restatements(source), Amounts(source)
    for sentence, words in claims:
        contradiction = restatements.contradiction(sentence, words) or amounts.misplaced(words)
        if contradiction:
            return contradiction.describe(sentence, words)
    return None


def _describe_unsupported(support: Support, threshold: float) -> str:
    if support.absent:
        fix = f"if it only rewords the context, lower the threshold; or {ASK_A_JUDGE}"
    else:
        fix = "the answer has no word to look for; check a yes, a no or a refusal another way"
    return explain(
        f"support {shown(support.score)} is below the threshold {threshold:g}",
        answer=excerpt(support.text),
        unsupported=name_words(support.absent),
        fix=fix,
    )
