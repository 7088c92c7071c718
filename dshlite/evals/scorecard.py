"""What a case's checks found: its score, and the facts for its record."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from ..answer import Answer
from ..checks.result import Result, read_unchecked
from ..trace.scope import Record
from .cases import Case
from .gates import Reply, demands

_WEIGHTS = {"expected_keywords": 0.5, "forbidden_keywords": 0.3, "required_format": 0.2}
_NEAR_MISSES = {"list": 30, "paragraph": 60}  # a miss of any other format scores 0
_NOT_CHECKED = Result(False, "not checked, since there is no usable answer")
# Shared by all the records that have nothing to say of that part.
_NO_KEYWORDS: Record = {"score": None, "hits": (), "missing": ()}
_NO_FORBIDDEN: Record = {"score": None, "hits": ()}
_NO_FORMAT: Record = {"score": None, "format": None}


class Scorecard:
    """Gathers the results of one reply's checks."""

    def __init__(self, case: Case, reply: Reply) -> None:
        self.has_miss = False
        self.has_fatal_miss = False  # one that fails the case under any --pass-score
        self._points = self._weights = 0.0
        self._masking: list[Result] = []
        self._facts: Record = {
            "question": case.question,
            "answer": reply.answer,
            "keyword_result": _NO_KEYWORDS,
            "forbidden_result": _NO_FORBIDDEN,
            "format_result": _NO_FORMAT,
            "checks": [],
            "failed_checks": [],
        }
        if type(reply.answer) is not str or reply.calls:
            self._facts.update(_response_facts(reply))

    @property
    def score(self) -> float:
        """Of the weighted parts that were asked for; with none, all or nothing."""
        if not self.has_miss:
            return 100.0
        return round(self._points / self._weights, 2) if self._weights else 0.0

    def add(self, field: str, value: Any, result: Result) -> None:
        if field in _WEIGHTS:
            self._add_weighted_part(field, value, result)
            if result.passed:  # that part of the record says all there is to say
                return
        record = _check_record(field, value, result)
        self._facts["checks"].append(record)
        if result.masked is not None:
            self._masking.append(result)
        if not result.passed:
            self._facts["failed_checks"].append({"name": record["name"], "message": result.message})
            self.has_miss = True
            self.has_fatal_miss |= not _costs_only_points(field, value)

    def list_as_unchecked(self, case: Case) -> None:
        """A reader still wants to see what was asked."""
        self._facts["checks"] += [_check_record(*asked, _NOT_CHECKED) for asked in demands(case)]

    def facts(self, final_score: float | None) -> Record:
        self._facts["final_score"] = final_score
        return self._masked_facts() if self._masking else self._facts

    def _add_weighted_part(self, field: str, value: Any, result: Result) -> None:
        hits = result.hits or {}
        points: float = 100 if result.passed else 0
        if field == "expected_keywords":
            points = points or 100 * (result.score or 0)
            self._facts["keyword_result"] = {
                "score": round(points, 2),
                "hits": hits.get("good", ()),
                "missing": hits.get("missing", ()),
            }
        elif field == "forbidden_keywords":
            self._facts["forbidden_result"] = {
                "score": points,
                "hits": hits.get("bad", ()),
                "expected": value,
            }
        else:
            points = points or _NEAR_MISSES.get(value, 0)
            self._facts["format_result"] = {"score": points, "format": value}
        self._points += _WEIGHTS[field] * points
        self._weights += _WEIGHTS[field]

    def _masked_facts(self) -> Record:
        """Keep what a check masked out of the record, and tell the reports to mask it elsewhere."""
        from ..report.masking import without  # few answers leak anything
        from ..trace.sensitive import fingerprints, masked_values

        values: dict[str, str] = {}
        for result in self._masking:
            answer, masked = self._facts["answer"] or "", result.masked or ""
            values.update(result.sensitive or masked_values(answer, masked))
        return {**without(values, self._facts), "sensitive": fingerprints(values)}


def facts_without_answer(case: Case) -> Record:
    card = Scorecard(case, Reply(None))
    card.list_as_unchecked(case)
    return card.facts(final_score=None)


def _costs_only_points(field: str, value: Any) -> bool:
    is_near_miss = field == "required_format" and value in _NEAR_MISSES
    return is_near_miss or field == "expected_keywords"


def _response_facts(reply: Reply) -> Record:
    """The text and the tool calls of a reply that is more than a string."""
    text = reply.answer if type(reply.answer) is str else None
    with suppress(AssertionError):  # there is no answer at all
        text = text or read_unchecked(reply.answer)
    responses = reply.calls or ([text] if isinstance(text, Answer) else [])
    calls = [call for response in responses for call in response.tool_calls]
    facts: Record = {"answer": text}
    if isinstance(text, Answer) and text.refusal and not text:
        facts["answer"] = text.refusal
    if calls:
        facts["tool_calls"] = [{"name": call.name, "arguments": call.arguments} for call in calls]
    return facts


def _check_record(field: str, value: Any, result: Result) -> Record:
    record = {
        "name": value if field == "checks" else field,
        "passed": result.passed,
        "expected": _expected(field, value),
        "score": result.score,
        "decided_by": result.decided_by,
        "hits": None if field in _WEIGHTS else result.hits,  # those have their own place
        "message": result.message or None,
    }
    return {name: detail for name, detail in record.items() if detail is not None}


def _expected(field: str, value: Any) -> Any:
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
    if field == "sources":
        return list(map(str, value))
    return None if field == "checks" or value is True else value
