"""The reports that programs read: JSON, and JUnit XML as Jenkins, GitLab and GitHub take it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape
from time import gmtime, strftime

from ..redaction import holds_secret, redact
from ..text.display import headline, visible
from ..trace.file import encode
from ..trace.records import Json
from .evidence import Evidence, exchanges
from .results import Detail
from .summary import Report

_BOOKKEEPING = ("type", "id", "run", "index", "at", "more", "file", "sensitive")
_START_OF_A_CASE = b'{"case_id":%s,"passed":%s,"calls":%d,"tokens":%d,"outcome":'
_OF_A_FAILED_CHECK = ("name", "subtest", "message")
_OF_ANY_CHECK = ("name", "passed", "subtest", "score", "expected", "decided_by")


def render_json(report: Report) -> Iterator[bytes]:
    """The figures, then one detail a line."""
    yield encode(report.figures()).removesuffix(b"}") + b',"details":['
    for place, detail in enumerate(report.details):
        yield (b",\n" if place else b"\n") + (_spliced(detail) or encode(_fields(detail)))
    yield b"\n]}\n"


def render_junit(report: Report) -> Iterator[bytes]:
    figures = report.figures()
    counts = _attributes(
        name=report.name,
        tests=len(report.details) + len(report.faults),
        failures=figures["failures"],
        errors=figures["errors"] + len(report.faults),
        time=f"{report.seconds:.3f}",
    )
    more = _attributes(
        skipped=figures["skips"] + figures["expected_failures"],
        timestamp=strftime("%Y-%m-%dT%H:%M:%S", gmtime(report.started)),
    )
    yield b'<?xml version="1.0" encoding="utf-8"?>\n'
    yield f"<testsuites{counts}>\n<testsuite{counts}{more}>\n".encode()
    for detail in report.details:
        yield f"<testcase{_identity(detail, report.name)}{_result(detail)}\n".encode()
    for fault in report.faults:  # or a CI server would show a run that stopped early as green
        case = _attributes(classname="dshlite", name="run", time=0)
        yield f"<testcase{case}><error{_attributes(message=fault)}/></testcase>\n".encode()
    if warnings := [f"WARNING: {warning}." for warning in report.warnings]:
        yield f"<system-err>{_body(warnings)}</system-err>\n".encode()
    yield b"</testsuite>\n</testsuites>\n"


def _spliced(case: Detail) -> bytes | None:
    """A plain case's detail is the end of its record, which need not be decoded and encoded."""
    if not case.is_case or case.runs > 1 or case.key != case.id:
        return None
    _bookkeeping, _, results = case.line.partition(b',"outcome":')
    text, masker = results.decode(), case.run.masker
    # Version 1 has bookkeeping at the end too, and a case that timed out may have no checks.
    if '"index":' in text or '"sensitive":' in text or '"failed_checks":' not in text:
        return None
    if holds_secret(text) or (masker and masker.finds_any(text)):
        return None
    passed = b"true" if case.outcome == "passed" else b"false"
    return _START_OF_A_CASE % (encode(case.id), passed, case.calls, case.tokens) + results


def _fields(detail: Detail) -> Json:
    evidence = Evidence(detail)
    fields = {
        "case_id": detail.id,
        "passed": detail.outcome == "passed",
        "calls": detail.calls,
        "tokens": detail.tokens,
        "failed_checks": [],
        **{name: value for name, value in evidence.record.items() if name not in _BOOKKEEPING},
    }
    if "runs" in fields:
        fields["pass_rate"] = round(100 * detail.passes / detail.runs, 2)
    if detail.key != detail.id:
        fields["suite"] = detail.source
    if detail.event_lines and not detail.is_case:
        _add_checks_and_calls(fields, evidence, detail.score)
    return fields


def _add_checks_and_calls(fields: Json, test: Evidence, score: float | None) -> None:
    fields["answer"] = test.answer
    if test.checks:
        fields["final_score"] = score
    fields["checks"] = [_known(check, _OF_ANY_CHECK) for check in test.checks]
    fields["failed_checks"] = [
        {name: check.get(name) for name in _OF_A_FAILED_CHECK} | _known(check, ["decided_by"])
        for check in test.failed_checks
    ]
    for problem, failure in zip(fields.setdefault("problems", []), test.failures):
        problem.update(answer=failure.answer, hits=failure.hits)
        if failure.prompt is not None:
            problem["prompt"] = failure.prompt
    if calls := test.unexplained_calls:
        fields["exchanges"] = [{"prompt": call.prompt, "answer": call.reply_text} for call in calls]
    if loose := sum(bool(call.facts["loose"]) for call in test.calls):
        fields["loose_calls"] = loose


def _known(check: Json, names: Iterable[str]) -> Json:
    return {name: check[name] for name in names if check.get(name) is not None}


def _identity(detail: Detail, suite: str) -> str:
    """CI servers merge the tests that have one class and one name, so no two may."""
    owner, name = detail.group or suite, detail.id
    if detail.group and not detail.covers:
        name = name.removeprefix(owner).lstrip(".:")
    if detail.key != detail.id:
        owner = f"{detail.source}: {owner}" if detail.group else str(detail.source)
    return _attributes(classname=owner, name=name, time=f"{detail.duration:.3f}")


def _result(detail: Detail) -> str:
    """The rest of a `testcase` element, after its attributes."""
    if detail.outcome == "passed":
        return "/>"
    evidence = Evidence(detail)
    if not detail.is_failing:
        reason = headline(evidence.record.get("reason") or detail.outcome)
        return f"><skipped{_attributes(message=reason)}/></testcase>"
    element = "error" if detail.outcome == "error" else "failure"
    main = evidence.main_failure
    about = _attributes(message=headline(main.message), type=main.exception or "AssertionError")
    return f"><{element}{about}>{_body(_failure_lines(evidence))}</{element}></testcase>"


def _failure_lines(evidence: Evidence) -> Iterator[str]:
    for failure in evidence.failures:
        yield from filter(None, [failure.subtest, failure.text])
        yield from (f"{label}: {text}" for label, text in failure.facts())
    yield from (f"{label}: {text}" for label, text in exchanges(evidence.unexplained_calls))
    for label in ("output", "replay"):
        if text := evidence.record.get(label):
            yield f"{label}: {text}"


def _body(lines: Iterable[str]) -> str:
    return _xml_text("\n".join(lines), keep="\n\t\u3000")


def _attributes(**values: object) -> str:
    return "".join(f' {name}="{_xml_text(str(value))}"' for name, value in values.items())


def _xml_text(text: str, keep: str = "") -> str:
    """XML cannot hold most control characters even as references, so they are spelt out."""
    return escape(visible(redact(text), keep))
