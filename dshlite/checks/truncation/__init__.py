"""Whether an answer was cut short, by its finish reason and by the way its text ends."""

from __future__ import annotations

from ...answer import Answer, describe_cut
from ...text.display import excerpt
from ..result import Result, check, explain, read
from .certain import broken_call, broken_reasoning
from .certain import hard_evidence as hard_evidence


@check
def not_truncated(answer: object, *, finish_reason: str | None = None) -> Result:
    """Neither the finish reason nor the text shows a cut.

    When the service says that the answer is whole, only hard evidence in the text counts.
    """
    if finish_reason is not None and not isinstance(finish_reason, str):
        raise TypeError(f"finish_reason is a string such as 'stop', not {finish_reason!r}")
    text = read(answer)
    reply = text if isinstance(text, Answer) else Answer(text)
    if cut := describe_cut(finish_reason) or reply.cut:
        return Result(False, explain(cut, ends=excerpt(text, len(text))))
    if reply.tool_calls or reply.refusal:
        return _verdict(text, broken_call(reply), "raise max_tokens; a call's arguments count too")
    evidence = broken_reasoning(reply) or hard_evidence(text)
    if evidence or finish_reason or reply.finish_reason:
        return _verdict(text, evidence, "check max_tokens, the stop sequences and any proxy")
    from .likely import soft_evidence  # `eval` needs only the hard evidence, and spares this load

    fix = "raise max_tokens; if the answer is whole, pass the response or its finish_reason"
    return _verdict(text, soft_evidence(text), fix)


def _verdict(text: str, evidence: str | None, fix: str) -> Result:
    if evidence is None:
        return Result(True)
    ends = excerpt(text, len(text)) if text else None
    return Result(False, explain(f"the answer looks truncated: {evidence}", ends=ends, fix=fix))
