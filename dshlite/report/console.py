"""The report on the console: progress, then the failures, then the summary."""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING

from ..text.display import counted, headline, listing, visible
from ..trace.reader import FAILING
from .detail import explanations, runs_passed
from .terminal import labelled, show, table, write

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TextIO

    from ..trace.scope import Record
    from .detail import Detail
    from .summary import Report

_MOST_IN_FULL = 50
_MOST_MISSES = 10
_MOST_GROUPS = 30
_MOST_TEXT = 1000
_SHARED_CAUSES = ("ModelError", "ConfigError")


class Progress:
    """A line that updates in place on a terminal. A log gets a line now and then."""

    def __init__(self, stream: TextIO, total: int) -> None:
        self._stream = stream
        self._total = total
        self._in_place = stream.isatty()
        self._every = 0.1 if self._in_place else 10
        self._next = monotonic() + (0 if self._in_place else self._every)
        self._done = self._failing = self._shown = 0

    def count(self, test: Record) -> None:
        self._done += test.get("stopped", 1)
        self._failing += test["outcome"] in FAILING
        if monotonic() >= self._next:
            self._next = monotonic() + self._every
            line = f"{self._done:,} of {self._total:,} done, {self._failing:,} failing"
            self._shown = len(line) if self._in_place else 0
            write(self._stream, line + ("\r" if self._in_place else "\n"))

    def clear(self) -> None:
        if self._shown:
            write(self._stream, " " * self._shown + "\r")
            self._shown = 0


def test_line(test: Record) -> str:
    """What -v says of one test."""
    notes = [f"{test['duration']:.2f} s", test.get("reason")]
    if test.get("final_score") is not None:
        notes.insert(0, f"score {test['final_score']:g}")
    notes.append(runs_passed(test))
    if test.get("serial"):
        notes.append(f"ran alone: {test['serial']}")
    outcome = test["outcome"].upper() if test["outcome"] in FAILING else test["outcome"]
    name = test.get("id") or test["case_id"]
    return visible(f"{name} ... {outcome.replace('_', ' ')} ({'; '.join(filter(None, notes))})")


def print_report(report: Report, stream: TextIO, verbosity: int = 1) -> None:
    blocks = [*_failures(report, verbosity > 1), *_misses(report, verbosity > 1)]
    if report.drift is not None:
        blocks.append(_drift(report.drift, None if verbosity > 1 else _MOST_IN_FULL))
    if verbosity:
        blocks.append(_table(report))
    lines = [visible(f"Note: {note}.") for note in (*report.faults, *report.notes, *_hints(report))]
    if verbosity and report.trace:
        lines.append(f"Trace: {report.trace}")
    blocks.append("\n".join([*lines, _verdict(report)]))
    show(stream, "\n\n".join(blocks))


def _failures(report: Report, all_of_them: bool) -> Iterator[str]:
    """An error that many tests share, such as a service that is down, is given once."""
    shown: dict[object, tuple[dict[str, Any], list[str]]] = {}
    failing = [detail for detail in report.details if detail.outcome in FAILING]
    left_out = 0
    for detail in failing:
        room = all_of_them or len(shown) < _MOST_IN_FULL
        data = detail.data() if room or detail.outcome == "error" else {}
        causes = {(p["exception"], p["message"]) for p in data.get("problems", ())}
        is_shared = causes and all(name in _SHARED_CAUSES for name, _ in causes)
        cause = frozenset(causes) if is_shared else detail
        if cause in shown:
            shown[cause][1].append(detail.id)
        elif room:
            shown[cause] = data, []
        else:
            left_out += 1
    for data, others in shown.values():
        yield _failure(data, others)
    if left_out:
        yield f"... and {left_out:,} more; -v, --html and --json give them all."


def _failure(data: dict[str, Any], others: list[str]) -> str:
    lines = []
    for problem in explanations(data) or [{"traceback": "the runner reported no outcome"}]:
        outcome = problem.get("outcome", data["outcome"]).replace("_", " ").upper()
        lines.append(visible(f"{outcome} {data['case_id']} {problem.get('subtest') or ''}".strip()))
        lines[-1] += _standing(data)
        lines.append("  " + problem["traceback"].replace("\n", "\n  "))
        for name in ("prompt", "answer"):
            if problem.get(name):
                lines.append(labelled(name, problem[name], _MOST_TEXT))
    if data.get("output"):
        lines.append(labelled("output", data["output"], 10 * _MOST_TEXT))
    if data.get("replay"):
        lines.append(labelled("replay", data["replay"]))
    if others:
        lines.append(f"  The same error in {len(others):,} more: {visible(listing(others, 5))}")
    return "\n".join(lines)


def _standing(data: dict[str, Any]) -> str:
    if "question" not in data or data["final_score"] is None:
        return ""
    runs = f"; {runs_passed(data)}" if "runs" in data else ""
    return f" (score {data['final_score']:g}{runs})"


def _misses(report: Report, all_of_them: bool) -> Iterator[str]:
    """Cases that passed on their score, and tests under @repeat that passed on their count."""
    imperfect = [
        detail
        for detail in report.details
        if detail.outcome == "passed" and b'"failed_checks":[{' in detail.json
    ]
    lines = []
    for data in (detail.data() for detail in imperfect[: None if all_of_them else _MOST_MISSES]):
        if "question" in data or "runs" in data:
            missed = "; ".join(headline(check["message"]) for check in data["failed_checks"])
            runs = "" if "question" in data else f" ({data['passes']} of {data['runs']} runs)"
            name = f"{data['case_id']}{_standing(data)}{runs}"
            lines.append(visible(f"Passed with a miss: {name}: {missed}"))
    if lines and len(imperfect) > _MOST_MISSES and not all_of_them:
        lines.append(f"... and {len(imperfect) - _MOST_MISSES:,} more passed with a miss.")
    if lines:
        yield "\n".join(lines)


def _drift(drift: dict[str, Any], most: int | None) -> str:
    flagged = list(drift["flagged"].items())
    lines = [f"Against the baseline: {counted(len(flagged), 'case')} outside the usual spread"]
    lines += [f"  {case}: {why}" for case, why in flagged[:most]]
    for name in ("new", "missing"):
        if drift[name]:
            lines.append(f"  {len(drift[name]):,} {name}: {listing(drift[name], most or 10**9)}")
    return "\n".join(map(visible, lines))


def _table(report: Report) -> str:
    groups: dict[str, list[Detail]] = {}
    for detail in report.details:
        for group in detail.groups:
            groups.setdefault(group, []).append(detail)
    rows = [["", "Passed", "Rate", "Time", "Calls", "Tokens"]]
    for name, details in groups.items() if 1 < len(groups) <= _MOST_GROUPS else ():
        passed = sum(detail.outcome == "passed" for detail in details)
        judged = passed + sum(detail.outcome in FAILING for detail in details)
        seconds = sum(detail.duration for detail in details)
        calls, tokens = sum(d.calls for d in details), sum(d.tokens for d in details)
        rows.append(_row(name, passed, judged, seconds, calls, tokens))
    passed = report.outcomes["passed"]
    rows.append(_row("Total", passed, report.judged, report.seconds, report.calls, report.tokens))
    return table(rows)


def _row(name: str, passed: int, judged: int, seconds: float, calls: int, tokens: int) -> list[str]:
    rate = f"{1000 * passed // judged / 10:g}%" if judged else "-"  # 99.99 must not read as 100
    return [name, f"{passed:,}/{judged:,}", rate, f"{seconds:.2f} s", f"{calls:,}", f"{tokens:,}"]


def _hints(report: Report) -> Iterator[str]:
    alone = [run for run in report.runs if run.header["command"] == "run" and run.details]
    for run in alone[: len(report.runs) == 1]:
        may_overlap = not run.header.get("threads") and not run.header.get("replay")
        if may_overlap and run.waiting > max(run.seconds / 2, 0.1):
            share = min(run.waiting / run.seconds, 1)
            yield f"{share:.0%} of the time went to waiting for a model; -j 8 runs tests at once"


def _verdict(report: Report) -> str:
    outcomes = report.outcomes
    parts = [f"{outcomes['passed']:,} passed"]
    parts += [f"{outcomes[name]:,} {name}" for name in ("failed", "skipped") if outcomes[name]]
    for name in ("error", "expected_failure", "unexpected_success"):
        if outcomes[name]:
            parts.append(counted(outcomes[name], name.replace("_", " ")))
    line = f"{'OK' if report.passed else 'FAILED'}: {', '.join(parts)}"
    if report.avg_score is not None and any(run.header["command"] == "eval" for run in report.runs):
        line += f"; average score {report.avg_score:.2f}"
        if len(report.scores) < len(report.details):
            line += f", with {len(report.scores):,} of {len(report.details):,} scored"
    if report.min_pass_rate < 100:
        line += f"; the pass rate needed is {report.min_pass_rate:g}%"
    return line
