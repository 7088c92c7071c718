"""JUnit XML, in the form that Jenkins, GitLab and GitHub's report actions read."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from time import gmtime, strftime

from ..redaction import redact
from ..text.display import headline, visible
from .detail import Detail, explanations
from .summary import Report

_ELEMENTS = {
    "failed": "failure",
    "unexpected_success": "failure",
    "error": "error",
    "skipped": "skipped",
    "expected_failure": "skipped",
}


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
        timestamp=strftime("%Y-%m-%dT%H:%M:%S", gmtime(report.runs[0].header["started"])),
    )
    yield b'<?xml version="1.0" encoding="utf-8"?>\n'
    yield f"<testsuites{counts}>\n<testsuite{counts}{more}>\n".encode()
    for detail in report.details:
        yield _testcase(detail, report.name).encode()
    for fault in report.faults:  # or a CI server would show a run that stopped early as green
        case = _attributes(classname="dshlite", name="run", time=0)
        yield f"<testcase{case}><error{_attributes(message=fault)}/></testcase>\n".encode()
    yield b"</testsuite>\n</testsuites>\n"


def _testcase(detail: Detail, suite: str) -> str:
    data = detail.data()
    owner, _, name = detail.id.rpartition(".")
    if "question" in data or "covers" in data or not owner:
        owner, name = data.get("covers", suite), detail.id
    opening = f"<testcase{_attributes(classname=owner, name=name, time=f'{detail.duration:.3f}')}"
    element = _ELEMENTS.get(detail.outcome)
    if element is None:
        return opening + "/>\n"
    problems = [] if element == "skipped" else explanations(data)
    first = problems[0] if problems else {"message": data.get("reason") or detail.outcome}
    lines: list[str] = []
    for problem in problems:
        lines += filter(None, [problem.get("subtest"), problem["traceback"]])
        lines += [f"{part}: {problem[part]}" for part in ("prompt", "answer") if problem.get(part)]
    lines += [f"{part}: {data[part]}" for part in ("output", "replay") if data.get(part)]
    about = _attributes(message=headline(first["message"]))
    if problems:
        about += _attributes(type=first.get("exception", "AssertionError"))
    body = _text("\n".join(lines), keep="\n\t\u3000")
    return f"{opening}><{element}{about}>{body}</{element}></testcase>\n"


def _text(text: str, keep: str = "") -> str:
    """XML cannot hold most control characters even as references, so they are spelt out."""
    return escape(visible(redact(text), keep))


def _attributes(**values: object) -> str:
    return "".join(f' {name}="{_text(str(value))}"' for name, value in values.items())
