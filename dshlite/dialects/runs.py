"""An agent's run as one Answer: the model's last text, and all of its tool calls."""

from __future__ import annotations

from collections.abc import Sequence

from ..answer import ENDED_EARLY, NO_REPLY, Answer
from ..text.reasoning import split_reasoning


def join_run(
    answers: Sequence[Answer], raw: object, *, output: object = None, is_finished: bool = True
) -> Answer:
    """Join a run's replies. `output` is what a framework returned, which a tool may have made."""
    if not answers and not output:
        return Answer(finish_reason=NO_REPLY)
    last = answers[-1] if answers else Answer()
    text = split_reasoning(output, may_start_inside=False)[1] if isinstance(output, str) else last
    if last.is_blank and not text:
        return last  # its earlier tool calls must not hide that the run ended with nothing
    # An app may ask again after a cut, so an earlier cut counts only if its tool calls do.
    cut = [each for each in answers if each.cut and each.tool_calls and not each.allow_truncated]
    decisive = cut[0] if cut else last
    latencies = [answer.latency for answer in answers if answer.latency is not None]
    return Answer(
        text,
        finish_reason=decisive.finish_reason if is_finished else ENDED_EARLY,
        allow_truncated=decisive.allow_truncated,
        usage=_total_usage(answers),
        latency=sum(latencies) if latencies else None,
        reasoning=last.reasoning,
        refusal=last.refusal,
        tool_calls=[call for answer in answers for call in answer.tool_calls],
        request=last.request,
        raw=raw,
    )


def _total_usage(answers: Sequence[Answer]) -> dict[str, int]:
    total: dict[str, int] = {}
    for answer in answers:
        for name, count in answer.usage.items():
            if isinstance(count, int):
                total[name] = total.get(name, 0) + count
    return total
