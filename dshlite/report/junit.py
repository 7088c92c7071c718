"""JUnit XML, in the form that Jenkins, GitLab and GitHub's report actions read."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from time import gmtime, strftime

from ..redaction import redact
from ..text.display import headline, visible
from .detail import Detail
from .evidence import Evidence
from .failures import exchanges, facts_of
from .summary import Report


def render(report: Report) -> Iterator[bytes]:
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
    if report.warnings:
        warnings = _body([f"WARNING: {warning}." for warning in report.warnings])
        yield f"<system-err>{warnings}</system-err>\n".encode()
    yield b"</testsuite>\n</testsuites>\n"


def _identity(detail: Detail, suite: str) -> str:
    """CI servers merge the tests that have one class and one name, so no two may."""
    owner = detail.group or suite
    name = detail.id
    if detail.group and not detail.covers:
        name = name.removeprefix(owner).lstrip(".:")
    if detail.key != detail.id:
        owner = f"{detail.source}: {owner}" if detail.group else str(detail.source)
    return _attributes(classname=owner, name=name, time=f"{detail.duration:.3f}")


def _result(detail: Detail) -> str:
    """The rest of a `testcase` element, after its attributes."""
    if detail.outcome == "passed":
        return "/>"
    evidence = detail.evidence()
    if not detail.is_failing:
        reason = _attributes(message=headline(evidence.reason or detail.outcome))
        return f"><skipped{reason}/></testcase>"
    element = "error" if detail.outcome == "error" else "failure"
    main = evidence.main_failure
    about = _attributes(message=headline(main.message), type=main.exception or "AssertionError")
    return f"><{element}{about}>{_body(list(_lines(evidence)))}</{element}></testcase>"


def _lines(evidence: Evidence) -> Iterator[str]:
    for failure in evidence.failures:
        yield from filter(None, [failure.subtest, failure.text])
        yield from (f"{label}: {text}" for label, text in facts_of(failure))
    yield from (f"{label}: {text}" for label, text in exchanges(evidence.unexplained_calls))
    if evidence.output:
        yield f"output: {evidence.output}"
    if evidence.replay:
        yield f"replay: {evidence.replay}"


def _body(lines: list[str]) -> str:
    return _text("\n".join(lines), keep="\n\t\u3000")


def _text(text: str, keep: str = "") -> str:
    """XML cannot hold most control characters even as references, so they are spelt out."""
    return escape(visible(redact(text), keep))


def _attributes(**values: object) -> str:
    return "".join(f' {name}="{_text(str(value))}"' for name, value in values.items())
