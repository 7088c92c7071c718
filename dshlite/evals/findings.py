"""What a case's checks found, and how the case's record says it."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, NamedTuple

from ..answer import Answer
from ..checks.result import Result, read_unchecked
from ..text.display import headline
from ..trace.scope import Record
from .case import Case
from .gates import Reply, demands

WEIGHTS = {"expected_keywords": 0.5, "forbidden_keywords": 0.3, "required_format": 0.2}
NEAR_MISSES = {"list": 30, "paragraph": 60}  # a miss of any other format scores 0
_NOT_CHECKED = "not checked, since there is no usable answer"
# Shared by all the records that have nothing to say of that part.
_NO_KEYWORDS: Record = {"score": None, "hits": (), "missing": ()}
_NO_FORBIDDEN: Record = {"score": None, "hits": ()}
_NO_FORMAT: Record = {"score": None, "format": None}


class Finding(NamedTuple):
    """What one check found."""

    field: str
    value: Any
    result: Result


def points_for(finding: Finding) -> float:
    """0 to 100, for one of the weighted parts."""
    if finding.result.passed:
        return 100
    if finding.field == "expected_keywords":
        return 100 * (finding.result.score or 0)
    return NEAR_MISSES.get(finding.value, 0) if finding.field == "required_format" else 0


def facts_without_answer(case: Case) -> Record:
    return {**facts_of(Reply(None), []), "checks": checks_not_made(case)}


def facts_of(reply: Reply, findings: list[Finding]) -> Record:
    facts: Record = {
        "answer": reply.answer,
        "keyword_result": _NO_KEYWORDS,
        "forbidden_result": _NO_FORBIDDEN,
        "format_result": _NO_FORMAT,
        "final_score": None,
        "checks": [_check_record(finding) for finding in findings],
    }
    if type(reply.answer) is not str or reply.calls:
        facts.update(_response_facts(reply))
    for finding in findings:
        if finding.field in WEIGHTS:
            _add_weighted_part(facts, finding)
    if any(finding.result.masked is not None for finding in findings):
        _hide_sensitive_data(facts, findings)
    facts["failed_checks"] = [
        {"name": record["name"], "message": record["message"]}
        for record in facts["checks"]
        if not record["passed"]
    ]
    return facts


def _response_facts(reply: Reply) -> Record:
    text = None
    with suppress(AssertionError):  # there is no answer at all
        text = read_unchecked(reply.answer)
    responses = reply.calls or ([text] if isinstance(text, Answer) else [])
    calls = [call for response in responses for call in response.tool_calls]
    facts: Record = {"answer": text or getattr(text, "refusal", None) or text}
    if calls:
        facts["tool_calls"] = [{"name": call.name, "arguments": call.arguments} for call in calls]
    return facts


def _add_weighted_part(facts: Record, finding: Finding) -> None:
    score, hits = round(points_for(finding), 2), finding.result.hits or {}
    if finding.field == "expected_keywords":
        found, missing = hits.get("good", ()), hits.get("missing", ())
        facts["keyword_result"] = {"score": score, "hits": found, "missing": missing}
    elif finding.field == "forbidden_keywords":
        facts["forbidden_result"] = {"score": score, "hits": hits.get("bad", ())}
    else:
        facts["format_result"] = {"score": score, "format": finding.value}


def _check_record(finding: Finding) -> Record:
    field, value, result = finding
    record: Record = {"name": value if field == "checks" else field, "passed": result.passed}
    if field in WEIGHTS:  # the rest of what these found has its own place in the case's record
        record["expected"] = value
    else:
        given = {
            "expected": _expected(field, value),
            "score": result.score,
            "decided_by": result.decided_by,
            "hits": result.hits,
        }
        record.update((name, fact) for name, fact in given.items() if fact is not None)
    if result.message:
        record["message"] = result.message
    return record


def _expected(field: str, value: Any) -> str | list[Any] | None:
    """What a field asks for, as a reader of the report would have it."""
    if field == "should_refuse":
        return "a refusal" if value else "no refusal"
    if field == "max_chars":
        return f"at most {value:,} characters"
    if field == "schema":
        return json.dumps(value, ensure_ascii=False)
    if field == "tool_calls":
        calls = [call if isinstance(call, str) else f"{call[0]} {call[1]}" for call in value]
        return calls or "no tool call"
    return None if field == "checks" or value is True else value


def checks_not_made(case: Case) -> list[Record]:
    return [_check_record(Finding(*asked, Result(False, _NOT_CHECKED))) for asked in demands(case)]


def _hide_sensitive_data(facts: Record, findings: list[Finding]) -> None:
    """Keep what a check masked out of the record, and tell the reports to mask it elsewhere."""
    from ..trace.sensitive import fingerprints, masked_values

    values: dict[str, str] = {}
    answer = facts["answer"] or ""
    for finding, record in zip(findings, facts["checks"]):
        masked = finding.result.masked
        if masked is not None:
            values.update(finding.result.sensitive or masked_values(answer, masked))
            facts["answer"] = masked
        elif "message" in record:  # what follows the headline quotes the answer
            record["message"] = headline(record["message"]).partition(', found "')[0]
    facts["sensitive"] = fingerprints(values)
