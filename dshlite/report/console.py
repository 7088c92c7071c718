"""The console: progress while a run goes on, then its failures and its summary.

Text gets there harmless, in any encoding, and lined up also when it is Chinese.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, TextIO, TypeVar
from unicodedata import category, east_asian_width

from ..redaction import redact
from ..text.display import counted, headline, listing, visible
from ..trace.file import FAILING
from .results import Detail
from .summary import Report, Tally

if TYPE_CHECKING:
    from ..trace.records import Json
    from .evidence import Evidence

T = TypeVar("T")

_HEADINGS = {"note": "Note", "warning": "WARNING", "fault": "FAULT"}
_SPACING = "\n\t\u3000\xa0\u200d"  # and the joiner inside emoji
_MOST_FAILURES = _MOST_FLAGS = 50  # without -v, as are the next two
_MOST_MISSES = 10
_MOST_EXCHANGE_LINES = 40
_MOST_GROUPS = 30
_MOST_TEXT = 1000
_MOST_OUTPUT = 10_000
_LEAST_WAIT = 0.1  # seconds; less is not worth a hint
_TERMINAL_PAUSE = 0.1  # seconds between two lines of progress
_LOG_PAUSE = 10


def print_report(report: Report, stream: TextIO, verbosity: int = 1) -> None:
    show_all = verbosity > 1
    blocks = describe_failures([each for each in report.details if each.is_failing], show_all)
    if imperfect := [detail for detail in report.details if detail.passed_with_a_miss]:
        blocks.append("\n".join(_first_few(_miss_line, imperfect, _MOST_MISSES, show_all)))
    if report.drift is not None:
        blocks.append(describe_drift(report.drift, show_all))
    if verbosity:
        blocks.append("\n".join([table(totals(report)), *cost_lines(report)]))
    own = [remark_line("note", hint) for hint in _hints(report)]
    own += [f"Trace: {report.trace}"] if verbosity and report.trace else []
    lines = [*remark_lines(report, after_notes=own), verdict(report)]
    show(stream, "\n\n".join([*blocks, "\n".join(lines)]))


def remark_lines(report: Report, after_notes: Sequence[str] = ()) -> list[str]:
    """Warnings and faults come last, next to the verdict, the one line that everybody reads."""
    lines = [*(remark_line("note", note) for note in report.notes), *after_notes]
    lines += [remark_line("warning", warning) for warning in report.warnings]
    return lines + [remark_line("fault", fault) for fault in report.faults]


def cost_lines(report: Report) -> list[str]:
    if report.prices is None:
        return []
    app, judge = report.bills()
    return [f"Cost: {app.shown_cost}" + (f"; the judge's: {judge.shown_cost}" if judge else "")]


def remark_line(level: str, text: str) -> str:
    """A note, a warning or a fault, as every command and the pytest plugin print it."""
    return visible(redact(f"{_HEADINGS[level]}: {text}."))


def result_line(name: str, test: Json, score: float | None = None) -> str:
    """What -v says of a test or case, from its record."""
    notes = [
        None if score is None else f"score {score:g}",
        f"{test['duration']:.2f} s",
        test.get("reason"),
        f"{test['passes']} of {test['runs']} runs passed" if "runs" in test else None,
        test.get("serial") and f"ran alone: {test['serial']}",
    ]
    outcome = test["outcome"].upper() if test["outcome"] in FAILING else test["outcome"]
    return visible(f"{name} ... {outcome.replace('_', ' ')}{_in_brackets(*notes)}")


def list_results(report: Report, stream: TextIO) -> None:
    for detail in report.details:
        show(stream, result_line(detail.key, _evidence_of(detail).record, detail.shown_score))


def describe_failures(failing: Sequence[Detail], show_all: bool) -> list[str]:
    """An error that many tests share, such as a service that is down, is given once."""
    by_cause: dict[object, list[Detail]] = {}
    for detail in failing:
        cause = detail.outcome == "error" and _shared_cause(_evidence_of(detail))
        by_cause.setdefault(cause or detail, []).append(detail)

    def block(sharing: list[Detail]) -> str:
        lines = list(_failure_lines(sharing[0], show_all))
        if others := [detail.key for detail in sharing[1:]]:
            lines.append(f"  The same error in {len(others):,} more: {visible(listing(others, 5))}")
        return "\n".join(lines)

    return _first_few(block, list(by_cause.values()), _MOST_FAILURES, show_all)


def describe_drift(drift: Json, show_all: bool) -> str:
    flagged = [f"  {case}: {why}" for case, why in drift["flagged"].items()]
    lines = [f"Against the baseline: {counted(len(flagged), 'case')} outside the usual spread"]
    lines += _first_few(str, flagged, _MOST_FLAGS, show_all)
    for name in ("new", "missing"):
        if cases := drift[name]:
            names = listing(cases, len(cases) if show_all else _MOST_FLAGS)
            lines.append(f"  {len(cases):,} {name}: {names}")
    return "\n".join(map(visible, lines))


class Progress:
    """A line that updates in place on a terminal. A log gets a line now and then."""

    def __init__(self, stream: TextIO, total: int) -> None:
        self._stream = stream
        self._total = total
        self._in_place = stream.isatty()
        self._next_line_at = monotonic() + (0 if self._in_place else _LOG_PAUSE)
        self._failing = self._shown_width = 0

    def count(self, detail: Detail) -> None:
        self._failing += detail.is_failing
        if monotonic() >= self._next_line_at:
            self._next_line_at = monotonic() + (_TERMINAL_PAUSE if self._in_place else _LOG_PAUSE)
            line = f"{detail.run.accounted:,} of {self._total:,} done, {self._failing:,} failing"
            self._shown_width = len(line) if self._in_place else 0
            write(self._stream, line + ("\r" if self._in_place else "\n"))

    def clear(self) -> None:
        if self._shown_width:
            write(self._stream, " " * self._shown_width + "\r")
            self._shown_width = 0


def show(stream: TextIO, text: str) -> None:
    """Print a text with its keys masked, and with nothing that a terminal would obey."""
    write(stream, visible(redact(text), keep=_SPACING) + "\n")


def write(stream: TextIO, text: str) -> None:
    """Write `text` as it is, but for what the stream's encoding cannot hold."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    with suppress(OSError, ValueError):  # a closed pipe, as after `| head`, changes no verdict
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()


def table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Line up `rows`: the first `left` columns to the left, the others to the right."""
    cells = [list(map(visible, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - _width(cell))
        return cell + gap if column < left else gap + cell

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in cells)


def labelled(label: str, text: str, most: int | None = None) -> str:
    """An indented `label: text`. Past `most` characters the middle is left out."""
    if most and len(text) > most:
        text = f"{text[: most // 2]} […{len(text) - most:,} more…] {text[-most // 2 :]}"
    # Every line is indented, so that none of a model's can pass for the report's or a CI command.
    return f"  {label}: " + text.rstrip().replace("\n", "\n" + " " * len(label) + "  | ")


def _width(text: str) -> int:
    shown = [char for char in text if category(char) not in ("Mn", "Me", "Cf")]
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in shown)


def _first_few(
    describe: Callable[[T], str], items: list[T], most: int, show_all: bool
) -> list[str]:
    texts = list(map(describe, items if show_all else items[:most]))
    left_out = len(items) - len(texts)
    return [*texts, f"... and {left_out:,} more; -v gives them all."] if left_out else texts


def _evidence_of(detail: Detail) -> Evidence:
    from .evidence import Evidence  # a green run is spared the load

    return Evidence(detail)


def _shared_cause(evidence: Evidence) -> frozenset[str] | None:
    """What other tests could have in common with these failures; None if they are their own."""
    # What else went wrong in a test with a cause follows from the reply that it did not get.
    if causes := frozenset(failure.cause for failure in evidence.failures if failure.cause):
        return causes
    messages = frozenset(failure.message for failure in evidence.failures)
    return messages if messages == evidence.model_errors else None


def _failure_lines(detail: Detail, show_all: bool) -> Iterator[str]:
    from .evidence import exchanges

    evidence = _evidence_of(detail)
    standing = _standing(detail)
    causes_told = set()
    for failure in evidence.failures:
        if failure.cause and failure.cause in causes_told:
            continue
        causes_told.add(failure.cause)
        outcome = failure.outcome.replace("_", " ").upper()
        yield visible(" ".join(filter(None, [outcome, detail.key, failure.subtest]))) + standing
        yield "  " + failure.text.replace("\n", "\n  ")
        yield from (labelled(label, text, _MOST_TEXT) for label, text in failure.facts())
    if not any(causes_told) and (calls := evidence.unexplained_calls):
        yield "  The test's calls, in order:"
        lines = [labelled(label, text, _MOST_TEXT) for label, text in exchanges(calls)]
        yield from _first_few(str, lines, _MOST_EXCHANGE_LINES, show_all)
    for label, most in (("output", _MOST_OUTPUT), ("replay", None)):
        if text := evidence.record.get(label):
            yield labelled(label, text, most)


def _miss_line(detail: Detail) -> str:
    checks = _evidence_of(detail).failed_checks
    missed = "; ".join(headline(check.get("message", "")) for check in checks)
    standing = _standing(detail) or f" ({detail.passes} of {detail.runs} runs)"
    return visible(f"Passed with a miss: {detail.key}{standing}: {missed}")


def _standing(detail: Detail) -> str:
    score = None if detail.shown_score is None else f"score {detail.shown_score:g}"
    return _in_brackets(score, detail.runs_passed) if detail.is_case else ""


def _in_brackets(*notes: str | None) -> str:
    return f" ({'; '.join(filter(None, notes))})" if any(notes) else ""


def totals(report: Report) -> list[list[str]]:
    """A row for each class of tests and each tag of cases, and the total."""
    groups: dict[str, list[Detail]] = {}
    for detail in report.details:
        for group in detail.tags if detail.is_case else [detail.group or ""]:
            groups.setdefault(group, []).append(detail)
    rows = [["", "Passed", "Rate", "Time", "Calls", "Tokens"]]
    if 1 < len(groups) <= _MOST_GROUPS:
        for name, details in groups.items():
            costs = [(detail.duration, detail.calls, detail.tokens) for detail in details]
            rows.append(_row(name, Tally(details), *map(sum, zip(*costs))))
    return [*rows, _row("Total", report.tally, report.seconds, report.calls, report.tokens)]


def _row(name: str, tally: Tally, seconds: float, calls: float, tokens: float) -> list[str]:
    passed = f"{tally.passed:,}/{tally.judged:,}"
    return [name, passed, shown_rate(tally), f"{seconds:.2f} s", f"{calls:,}", f"{tokens:,}"]


def shown_rate(tally: Tally) -> str:
    """Rounded down, so that 99.99 does not read as 100."""
    return f"{1000 * tally.passed // tally.judged / 10:g}%" if tally.judged else "-"


def _hints(report: Report) -> Iterator[str]:
    run, *others = report.runs
    is_serial = not (others or run.header.get("threads") or run.header.get("replay"))
    mostly_waited = run.seconds and run.waiting > max(run.seconds / 2, _LEAST_WAIT)
    if run.header["command"] == "run" and is_serial and mostly_waited:
        share = min(run.waiting / run.seconds, 1)
        yield f"{share:.0%} of the time went to waiting for a model; -j 8 runs tests at once"


def verdict(report: Report) -> str:
    if not report.details and report.passed:
        return "OK: this shard has no tests"
    outcomes = report.tally.outcomes
    parts = [f"{outcomes['passed']:,} passed"]
    parts += [f"{outcomes[name]:,} {name}" for name in ("failed", "skipped") if outcomes[name]]
    for name in ("error", "expected_failure", "unexpected_success"):
        if outcomes[name]:
            parts.append(counted(outcomes[name], name.replace("_", " ")))
    line = f"{'OK' if report.passed else 'FAILED'}: {', '.join(parts)}"
    line += f"; {report.flaky:,} flaky" if report.flaky else ""
    if report.avg_score is not None and any(run.is_eval for run in report.runs):
        line += f"; average score {report.avg_score:.2f}"
        if len(report.scores) < len(report.details):
            line += f", with {len(report.scores):,} of {len(report.details):,} scored"
    return f"{line}; {report.rule}" if report.rule else line
