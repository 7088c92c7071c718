"""The report on the console: the failures, then the summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

from ..redaction import redact
from ..text.display import counted, listing, visible
from .detail import Detail
from .summary import Report, Tally
from .terminal import show, table

if TYPE_CHECKING:
    from ..trace.records import Json

_HEADINGS = {"note": "Note", "warning": "WARNING", "fault": "FAULT"}
_MOST_FLAGGED = 50
_MOST_GROUPS = 30
_LEAST_WAIT = 0.1  # seconds; less is not worth a hint


def print_report(report: Report, stream: TextIO, verbosity: int = 1) -> None:
    show_all = verbosity > 1
    blocks = list(_what_went_wrong(report.details, show_all))
    if report.drift is not None:
        blocks.append(describe_drift(report.drift, show_all))
    if verbosity:
        blocks.append(_table(report))
    lines = [remark_line("note", note) for note in (*report.notes, *_hints(report))]
    if verbosity and report.trace:
        lines.append(f"Trace: {report.trace}")
    # These stand next to the verdict, which is the one line that everybody reads.
    lines += [remark_line("warning", warning) for warning in report.warnings]
    lines += [remark_line("fault", fault) for fault in report.faults]
    blocks.append("\n".join([*lines, _verdict(report)]))
    show(stream, "\n\n".join(blocks))


def remark_line(level: str, text: str) -> str:
    """A note, a warning or a fault, as every command and the pytest plugin print it."""
    return visible(redact(f"{_HEADINGS[level]}: {text}."))


def _what_went_wrong(details: Sequence[Detail], show_all: bool) -> Iterator[str]:
    failing = [detail for detail in details if detail.is_failing]
    imperfect = [detail for detail in details if detail.passed_with_a_miss]
    if not (failing or imperfect):
        return
    from .failures import describe_failures, describe_misses  # a green run is spared the load

    yield from describe_failures(failing, show_all)
    if imperfect:
        yield describe_misses(imperfect, show_all)


def describe_drift(drift: Json, show_all: bool) -> str:
    flagged = list(drift["flagged"].items())
    shown = flagged if show_all else flagged[:_MOST_FLAGGED]
    lines = [f"Against the baseline: {counted(len(flagged), 'case')} outside the usual spread"]
    lines += [f"  {case}: {why}" for case, why in shown]
    for name in ("new", "missing"):
        if cases := drift[name]:
            names = listing(cases, len(cases) if show_all else _MOST_FLAGGED)
            lines.append(f"  {len(cases):,} {name}: {names}")
    return "\n".join(map(visible, lines))


def _table(report: Report) -> str:
    """A row for each class of tests and each tag of cases, and the total."""
    groups: dict[str, list[Detail]] = {}
    for detail in report.details:
        for group in detail.tags if detail.is_case else [detail.group or ""]:
            groups.setdefault(group, []).append(detail)
    rows = [["", "Passed", "Rate", "Time", "Calls", "Tokens"]]
    if 1 < len(groups) <= _MOST_GROUPS:
        for name, details in groups.items():
            seconds = sum(detail.duration for detail in details)
            calls = sum(detail.calls for detail in details)
            tokens = sum(detail.tokens for detail in details)
            rows.append(_row(name, Tally(details), seconds, calls, tokens))
    rows.append(_row("Total", report.tally, report.seconds, report.calls, report.tokens))
    return table(rows)


def _row(name: str, tally: Tally, seconds: float, calls: int, tokens: int) -> list[str]:
    passed = f"{tally.passed:,}/{tally.judged:,}"
    return [name, passed, tally.shown_rate, f"{seconds:.2f} s", f"{calls:,}", f"{tokens:,}"]


def _hints(report: Report) -> list[str]:
    run, *others = report.runs
    header = run.header
    could_overlap = header["command"] == "run" and not (
        header.get("threads") or header.get("replay")
    )
    mostly_waited = run.waiting > max(run.seconds / 2, _LEAST_WAIT)
    if others or not (run.details and run.seconds and could_overlap and mostly_waited):
        return []
    share = min(run.waiting / run.seconds, 1)
    return [f"{share:.0%} of the time went to waiting for a model; -j 8 runs tests at once"]


def _verdict(report: Report) -> str:
    if report.passed and not report.details:
        return "OK: this shard has no tests"
    outcomes = report.tally.outcomes
    parts = [f"{outcomes['passed']:,} passed"]
    parts += [f"{outcomes[name]:,} {name}" for name in ("failed", "skipped") if outcomes[name]]
    for name in ("error", "expected_failure", "unexpected_success"):
        if outcomes[name]:
            parts.append(counted(outcomes[name], name.replace("_", " ")))
    line = f"{'OK' if report.passed else 'FAILED'}: {', '.join(parts)}"
    if report.avg_score is not None and any(run.is_eval for run in report.runs):
        line += f"; average score {report.avg_score:.2f}"
        if len(report.scores) < len(report.details):
            line += f", with {len(report.scores):,} of {len(report.details):,} scored"
    if rule := report.rule:
        line += f"; {rule}"
    return line
