"""The JSON report: the figures, then one detail a line."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..trace.encoding import encode
from .detail import Detail
from .summary import Report

if TYPE_CHECKING:
    from ..trace.records import Check, Json

_OF_A_FAILED_CHECK = ("name", "subtest", "message")
_OF_ANY_CHECK = ("name", "passed", "subtest", "score", "expected", "decided_by")


def render(report: Report) -> Iterator[bytes]:
    yield encode(report.figures()).removesuffix(b"}") + b',"details":['
    separator = b"\n"
    for detail in report.details:
        yield separator + (detail.packed if _is_ready(detail) else encode(_fields(detail)))
        separator = b",\n"
    yield b"\n]}\n"


def _is_ready(detail: Detail) -> bool:
    """Whether the detail's own record says all, and holds nothing to mask."""
    if detail.key != detail.id or (detail.has_events and not detail.is_case):
        return False
    return not (detail.masker and detail.masker.finds_any(detail.packed.decode()))


def _fields(detail: Detail) -> Json:
    fields = detail.fields()
    if detail.key != detail.id:
        fields["suite"] = detail.source
    if detail.has_events and not detail.is_case:
        _add_checks_and_calls(fields, detail)
    return fields


def _add_checks_and_calls(fields: Json, test: Detail) -> None:
    evidence = test.evidence()
    fields["answer"] = evidence.answer
    if evidence.checks:
        fields["final_score"] = test.score
    fields["checks"] = [_filled(check, _OF_ANY_CHECK) for check in evidence.checks]
    fields["failed_checks"] = [
        {name: check.get(name) for name in _OF_A_FAILED_CHECK} | _filled(check, ("decided_by",))
        for check in evidence.failed_checks
    ]
    for problem, failure in zip(fields.setdefault("problems", []), evidence.failures):
        problem.update(answer=failure.answer, hits=failure.hits)
        if failure.prompt is not None:
            problem["prompt"] = failure.prompt
    if calls := evidence.unexplained_calls:
        fields["exchanges"] = [{"prompt": call.prompt, "answer": call.reply_text} for call in calls]
    if loose := sum(call.is_loose for call in evidence.calls):
        fields["loose_calls"] = loose


def _filled(check: Check, names: tuple[str, ...]) -> Json:
    return {name: value for name in names if (value := check.get(name)) is not None}
