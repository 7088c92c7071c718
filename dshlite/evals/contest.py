"""What `compare` says of two or more runs, each held against the first, in each of its forms."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..report import markdown
from ..report.console import labelled, remark_line, shown_rate, table
from ..report.counterparts import Counterparts, differs
from ..report.evidence import Evidence
from ..report.html import filled, flags_of, render_page, view_of
from ..report.summary import Report, unify_tags
from ..text.display import headline, listing, visible
from ..trace.file import encode
from ..trace.records import Json
from .baseline import Samples
from .compare import CaseChange, Comparison, Measure
from .statistics import interval_of_a_rate, mean

# The worst first, each with its heading and what is said of a run.
_OUTCOMES = {
    "worse": ("WORSE", "is worse"),
    "cannot tell": ("CANNOT TELL", "may be worse"),
    "no worse": ("OK, no worse", "is no worse"),
    "better": ("OK, better", "is better"),
}
_MEASURE_COLUMNS = ("", "Old", "New", "Change", "95% interval")
_TAG_COLUMNS = ("Tag", "Cases", "Old", "New", "Change")
_MOST_IN_FULL = 20
_MOST_PAIRS = 3  # of one case, on the console
_MOST_TEXT = 400
_MOST_TAGS = 30


class Entrant(NamedTuple):
    """One whole run, with the figures of its own report. The judge's calls stand apart."""

    name: str
    report: Report

    def figures(self) -> Json:
        tally, (app, judge) = self.report.tally, self.report.bills()
        details = self.report.details
        seconds = app.seconds if app.models else sum(each.duration for each in details)
        return {
            "trace": self.name,
            "models": app.models,
            "passed_cases": tally.passed,
            "judged_cases": tally.judged,
            "errors": tally.outcomes["error"],
            "pass_rate": round(tally.rate, 2),
            "interval": interval_of_a_rate(tally.passed, tally.judged),
            "latency": round(seconds / max(sum(each.runs for each in details), 1), 4),
            "tokens": app.tokens,
            "judge_tokens": judge.tokens if judge else 0,
            **self.report.costs(),
        }

    def cells(self) -> dict[str, str]:
        figures, (app, judge) = self.figures(), self.report.bills()
        cells = {
            "Run": self.name,
            "Model": listing(app.models, 3) or "-",
            "Passed": "{passed_cases:,}/{judged_cases:,}".format(**figures),
            "Rate": shown_rate(self.report.tally),
            "95% interval": "{:.1f} to {:.1f}".format(*figures["interval"]),
            "Latency": f"{figures['latency']:.2f} s",
            "Tokens": f"{app.tokens:,}",
        }
        if self.report.prices is not None:
            return {
                **cells,
                "Cost": app.shown_cost,
                "Judge's cost": judge.shown_cost if judge else "-",
            }
        return {**cells, "Judge's tokens": f"{judge.tokens:,}" if judge else "-"}


class Contest:
    def __init__(
        self, reports: Sequence[Report], paths: Sequence[str], tolerance: float, tags: Sequence[str]
    ) -> None:
        sensitive = [value for report in reports for value in report.sensitive]
        for report in reports:  # they are shown together
            report.mask(sensitive)
        unify_tags([detail for report in reports for detail in report.details])
        self._entrants = list(map(Entrant, _short_names(paths), reports))
        self._first, *others = self._entrants
        self._has_several = len(others) > 1
        self._rounds = [
            (other, Comparison(self._first.report, other.report, tolerance, tags))
            for other in others
        ]
        outcomes = [comparison.conclusion.outcome for _, comparison in self._rounds]
        self.outcome = min(outcomes, key=list(_OUTCOMES).index)
        self.passed = self.outcome in ("no worse", "better")
        self._reason = self._rounds[0][1].conclusion.reason
        if self._has_several:
            said = [f"{run.name} {_OUTCOMES[outcome][1]}" for run, outcome in zip(others, outcomes)]
            self._reason = f"against {self._first.name}, {'; '.join(said)}"
        self._notes = [
            f"in {name}, {note}"
            for name, report in self._entrants
            for note in report.notes_on_costs()
        ]

    def describe(self, all_cases: bool) -> str:
        """For the console. Past the first few cases, each that may be bad news is still named."""
        blocks = []
        for run, comparison in self._rounds:
            if self._has_several:
                blocks.append(visible(f"== {run.name} against {self._first.name} =="))
            telling = [case for case in comparison.cases if all_cases or _is_telling(case)]
            in_full = telling if all_cases else telling[:_MOST_IN_FULL]
            blocks += [_in_full(case, all_cases) for case in in_full]
            if rest := telling[len(in_full) :]:
                named = [_heading(case) for case in rest if case.kind != "better"]
                blocks.append("\n".join([*named, f"... -v shows {len(rest):,} more in full."]))
            first, *others = map(table, _tables_of(comparison))
            blocks += [f"{comparison.scope}\n{first}", *others]
            blocks += [_closing_lines(comparison)] if self._has_several else []
        return "\n\n".join([*blocks, table(self._table(), left=2), self._last_lines()])

    def render_json(self) -> Iterator[bytes]:
        comparisons = [
            {**self._facts(run, comparison), "cases": list(map(_as_json, comparison.cases))}
            for run, comparison in self._rounds
        ]
        runs = [entrant.figures() for entrant in self._entrants]
        verdict = {"outcome": self.outcome, "passed": self.passed, "reason": self._reason}
        whole = {"type": "comparison", **verdict, "notes": self._notes, "runs": runs}
        yield encode({**whole, "comparisons": comparisons}) + b"\n"

    def render_markdown(self) -> Iterator[bytes]:
        parts = [markdown.fenced(self._last_lines()), markdown.table(self._table(), left=2)]
        changes = []
        for run, comparison in self._rounds:
            name = markdown.code(run.name)
            if self._has_several:
                parts.append(f"### {name} against {markdown.code(self._first.name)}")
                parts.append(markdown.fenced(_closing_lines(comparison)))
            parts += [comparison.scope, *map(markdown.table, _tables_of(comparison))]
            telling = list(filter(_is_telling, comparison.cases))
            blocks = [_in_full(case, in_all=False) for case in telling[:_MOST_IN_FULL]]
            changes += markdown.first_few(f"Changes in {name}", blocks, len(telling) - len(blocks))
        return markdown.document(_OUTCOMES[self.outcome][0], [*parts, *changes])

    def render_html(self) -> Iterator[bytes]:
        reports = [entrant.report for entrant in self._entrants]
        summary = {
            "outcome": self.outcome,
            "verdict": self._reason,
            "names": list(dict.fromkeys(report.name for report in reports)),
            "started": [[name, report.started] for name, report in self._entrants],
            "runs": self._table(),
            "comparisons": [self._facts(run, comparison) for run, comparison in self._rounds],
            "notes": self._notes,
            "warnings": [warning for report in reports[1:] for warning in report.warnings],
        }
        return render_page("comparison", summary, self._page_rows())

    def _page_rows(self) -> Iterator[Json]:
        for run, comparison in self._rounds:
            flags = flags_of(run.report.drift)
            for row in map(_page_row, comparison.cases):
                name = f"{run.name}: {row['id']}" if self._has_several else row["id"]
                yield row | filled(id=name, flag=flags.get(row["id"]))

    def _last_lines(self) -> str:
        verdict = visible(f"{_OUTCOMES[self.outcome][0]}: {self._reason}")
        closing = verdict if self._has_several else _closing_lines(self._rounds[0][1])
        return "\n".join([*(remark_line("note", note) for note in self._notes), closing])

    def _table(self) -> list[list[str]]:
        """A row for each run, without the judge's column if there was no judge."""
        rows = [entrant.cells() for entrant in self._entrants]
        has_a_judge = any(entrant.report.bills()[1] for entrant in self._entrants)
        names = list(rows[0]) if has_a_judge else list(rows[0])[:-1]
        return [names, *([row[name] for name in names] for row in rows)]

    def _facts(self, run: Entrant, comparison: Comparison) -> Json:
        return {
            "old": self._first.name,
            "new": run.name,
            **comparison.conclusion._asdict(),
            "scope": comparison.scope,
            "measures": [measure._asdict() for measure in comparison.measures],
            "tags": [tag._asdict() for tag in comparison.tags],
            "unchanged": comparison.unchanged,
            "notes": comparison.notes,
        }


def _short_names(paths: Sequence[str]) -> list[str]:
    """A reader elsewhere needs no folder, unless only that tells two traces apart."""
    names = list(map(os.path.basename, paths))
    return names if len(set(names)) == len(set(paths)) else list(paths)


def _closing_lines(comparison: Comparison) -> str:
    outcome, reason = comparison.conclusion
    lines = [remark_line("note", note) for note in comparison.notes]
    return "\n".join([*lines, comparison.counts(), visible(f"{_OUTCOMES[outcome][0]}: {reason}")])


def _tables_of(comparison: Comparison) -> Iterator[list[Sequence[str]]]:
    yield [_MEASURE_COLUMNS, *map(_measure_row, comparison.measures)]
    if 0 < len(comparison.tags) <= _MOST_TAGS:
        yield [_TAG_COLUMNS, *map(_measure_row, comparison.tags)]


def _measure_row(measure: Measure) -> list[str]:
    name, old, new, unit, interval, cases = measure
    figures = [f"{old:.1f}{unit}", f"{new:.1f}{unit}", f"{new - old:+.1f}"]
    if interval:
        return [name, *figures, "{:+.1f} to {:+.1f}".format(*interval)]
    return [name, f"{cases:,}", *figures]


# One case that differs


def _standing(case: Samples | None) -> str:
    if case is None:
        return "not run"
    verdict = case.latest.outcome.replace("_", " ")
    if len(case.passes) > 1:
        verdict = f"{case.times_passed} of {len(case.passes)} passed"
    return f"{verdict} (score {mean(case.scores):.4g})" if case.scores else verdict


def _is_telling(case: CaseChange) -> bool:
    """One that is new or reworded, and passes, is not. A remark names those that are missing."""
    if case.new and case.kind in ("new", "changed"):
        return case.new.latest.is_failing and _standing(case.old) != _standing(case.new)
    return case.kind != "missing"


def _name_of(case: CaseChange) -> str:
    return next(side.latest.key for side in (case.new, case.old) if side)


def _heading(case: CaseChange) -> str:
    standings = f"was {_standing(case.old)}, now {_standing(case.new)}"
    return visible(f"{case.kind.upper()} {_name_of(case)}: {standings}")


def _in_full(case: CaseChange, in_all: bool) -> str:
    kind, _, was, now = case
    texts = [
        ("old question", was.question if was and now and was.question != now.question else None),
        ("question", now.question if now else None),
    ]
    pairs = case.counterparts()
    telling = list(filter(differs, pairs)) or pairs[:1]
    for pair in telling if in_all else telling[:_MOST_PAIRS]:
        sides = zip(("old", "new"), pair)
        texts += [(f"{side} {said.label}", said.content) for side, said in sides if said]
    if now:
        evidence = Evidence(now.latest)
        misses = [check.get("message", "") for check in evidence.failed_checks]
        if kind == "error" or not misses:
            misses = [failure.message for failure in evidence.failures]
        texts.append(("misses", "\n".join(dict.fromkeys(map(headline, misses)))))
    lines = [labelled(visible(name), text, _MOST_TEXT) for name, text in texts if text]
    return "\n".join([_heading(case), *lines])


def _as_json(case: CaseChange) -> Json:
    return {
        "case_id": _name_of(case),
        "change": case.kind,
        "was": _standing(case.old),
        "now": _standing(case.new),
        "differences": list(map(_pair_as_json, filter(differs, case.counterparts()))),
    }


def _pair_as_json(pair: Counterparts) -> Json:
    return {
        side: filled(label=said.label, text=said.text, tool_calls=said.tool_calls)
        for side, said in zip(("old", "new"), pair)
        if said
    }


def _page_row(case: CaseChange) -> Json:
    old, new = (view_of(side.latest) if side else {} for side in (case.old, case.new))
    return filled(
        **{name: (new or old).get(name) for name in ("id", "tags", "group", "flaky")},
        outcome=case.kind,
        reason=new.get("reason"),
        was=_standing(case.old),
        now=_standing(case.new),
        pairs=list(map(_pair_as_json, case.counterparts())),
        old=old,
        new=new,
    )
