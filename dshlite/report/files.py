"""The JSON report: the figures, then one detail a line."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..redaction import holds_secret
from ..trace.encoding import encode
from .detail import Detail
from .summary import Report

if TYPE_CHECKING:
    from ..trace.records import Check, Json

_BOOKKEEPING = ("type", "id", "run", "index", "at", "more", "file", "sensitive")
_START = b'{"case_id":%s,"passed":%s,"calls":%d,"tokens":%d,"outcome":'
_OF_A_FAILED_CHECK = ("name", "subtest", "message")
_OF_ANY_CHECK = ("name", "passed", "subtest", "score", "expected", "decided_by")


def render(report: Report) -> Iterator[bytes]:
    yield encode(report.figures()).removesuffix(b"}") + b',"details":['
    separator = b"\n"
    for detail in report.details:
        yield separator + (_spliced(detail) or encode(_fields(detail)))
        separator = b",\n"
    yield b"\n]}\n"


def _spliced(detail: Detail) -> bytes | None:
    """A plain case's detail is the end of its record, which need not be decoded and encoded."""
    if not detail.is_case or detail.runs > 1 or detail.key != detail.id:
        return None
    _bookkeeping, _, results = detail.unmasked_line.partition(b',"outcome":')
    text = results.decode()
    # Version 1 has bookkeeping at the end too, and a case that timed out has no checks.
    if '"index":' in text or '"sensitive":' in text or '"failed_checks":' not in text:
        return None
    if holds_secret(text) or (detail.masker and detail.masker.finds_any(text)):
        return None
    passed = b"true" if detail.outcome == "passed" else b"false"
    return _START % (encode(detail.id), passed, detail.calls, detail.tokens) + results


def _fields(detail: Detail) -> Json:
    fields = {
        "case_id": detail.id,
        "passed": detail.outcome == "passed",
        "calls": detail.calls,
        "tokens": detail.tokens,
        "failed_checks": [],
    }
    fields.update((name, it) for name, it in detail.record().items() if name not in _BOOKKEEPING)
    if "runs" in fields:
        fields["pass_rate"] = round(100 * detail.passes / detail.runs, 2)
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
