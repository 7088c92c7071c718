"""What every report shows: the results of one or more runs, and the verdict on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from time import gmtime, strftime
from typing import TYPE_CHECKING

from ..text.display import counted
from ..trace.reader import FAILING
from .detail import Detail
from .merging import apply_reruns, missing_shards, read_runs, tell_apart
from .results import Run

if TYPE_CHECKING:
    from ..trace.records import Json, Level


class Tally:
    """The outcomes of some tests. Skips and expected failures are not judged."""

    def __init__(self, details: Iterable[Detail]) -> None:
        self.outcomes: Counter[str] = Counter(detail.outcome for detail in details)
        self.passed = self.outcomes["passed"]
        self.failing = sum(self.outcomes[outcome] for outcome in FAILING)
        self.judged = self.passed + self.failing
        self.rate = 100 * self.passed / self.judged if self.judged else 0.0

    @property
    def shown_rate(self) -> str:
        """Rounded down, so that 99.99 does not read as 100."""
        return f"{1000 * self.passed // self.judged / 10:g}%" if self.judged else "-"


class Report:
    """Runs, merged, with their tests in input order."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.name = ", ".join(dict.fromkeys(run.header.get("name", "") for run in runs))
        self.trace: str | None = None  # where the run has just written it
        self.drift: Json | None = None  # from the baseline, if there is one
        self.details = _in_input_order(runs)
        self.tally = Tally(self.details)
        self.scores = [
            score for detail in self.details if (score := detail.shown_score) is not None
        ]
        self.avg_score = sum(self.scores) / len(self.scores) if self.scores else None
        self.calls = sum(run.calls for run in runs)
        self.tokens = sum(run.tokens for run in runs)
        self.started = min(run.header["started"] for run in runs)
        self.seconds = _time_covered(runs)
        self.faults = [fault for run in runs for fault in run.faults()]
        self.warnings = self._remarks("warning")
        self.notes = [*self._remarks("note"), *self._notes_on_calls()]
        if len(runs) > 1:
            tell_apart(self.details)
        self._mask_what_was_found_in(runs)

    @classmethod
    def read(cls, paths: Iterable[str]) -> Report:
        """A rerun in the same file replaces the earlier result; across files, all are kept."""
        runs: dict[str, Run] = {}
        every_run: list[Run] = []
        replaced = 0
        for path in dict.fromkeys(paths):
            in_file = read_runs(path)
            kept, count = apply_reruns(in_file)
            runs.update({run.header["run"]: run for run in kept})
            every_run += in_file
            replaced += count
        report = cls(list(runs.values()))
        report._mask_what_was_found_in(every_run)
        if replaced:
            results = counted(replaced, "earlier result")
            report.notes.append(f"{results} gave way to reruns in the same trace")
        # One shard's report is fine by itself. Several are meant to be the whole suite.
        remarks = report.faults if len(runs) > 1 else report.notes
        remarks += missing_shards(runs.values())
        return report

    @classmethod
    def read_pair(cls, old_path: str, new_path: str) -> tuple[Report, Report]:
        """Two runs that are shown together, so that what one found is masked in both."""
        old, new = cls.read([old_path]), cls.read([new_path])
        for report in (old, new):
            report._mask_what_was_found_in([*old.runs, *new.runs])
        return old, new

    @property
    def is_empty(self) -> bool:
        """Whether nothing was selected. A shard that happens to get no test is not that."""
        return not (self.details or self.faults or any(run.is_empty_shard for run in self.runs))

    @property
    def passed(self) -> bool:
        if self.is_empty or self.faults or self.tally.outcomes["error"]:
            return False
        if not self.tally.failing:
            return True
        return all(not tally.failing or tally.rate >= needed for tally, needed in self._standards)

    @property
    def rule(self) -> str | None:
        """The pass rate that is needed, if it is less than all."""
        lenient = sorted({needed for _, needed in self._standards if needed < 100})
        if not lenient:
            return None
        rates = " or ".join(f"{needed:g}%" for needed in lenient)
        is_for_all = len({run.case_file for run in self.runs}) == 1
        return f"the pass rate needed is {rates}" + ("" if is_for_all else ", for each case file")

    def figures(self) -> Json:
        """The top level of the JSON report."""
        outcomes = self.tally.outcomes
        figures = {
            "report_name": self.name,
            "generate_time": strftime("%Y-%m-%dT%H:%M:%SZ", gmtime()),
            "passed": self.passed,
            "total_cases": len(self.details),
            "passed_cases": self.tally.passed,
            "pass_rate": round(self.tally.rate, 2),
            "avg_score": None if self.avg_score is None else round(self.avg_score, 2),
            "failures": self.tally.failing - outcomes["error"],
            "errors": outcomes["error"],
            "skips": outcomes["skipped"],
            "expected_failures": outcomes["expected_failure"],
            "calls": self.calls,
            "tokens": self.tokens,
            "duration": round(self.seconds, 3),
            "faults": self.faults,
            "notes": [*self.warnings, *self.notes],
            "warnings": self.warnings,
        }
        if self.drift is not None:
            figures["baseline"] = self.drift
        return figures

    @cached_property
    def _standards(self) -> list[tuple[Tally, float]]:
        """Each case file answers to its own --min-pass-rate, and cannot make up for another."""
        suites: dict[str | None, list[Run]] = {}
        for run in self.runs:
            suites.setdefault(run.case_file, []).append(run)
        return [
            (
                Tally(detail for run in runs for detail in run.details),
                max(run.header.get("min_pass_rate", 100) for run in runs),
            )
            for runs in suites.values()
        ]

    def _remarks(self, level: Level) -> list[str]:
        return list(dict.fromkeys(text for run in self.runs for text in run.remarks(level)))

    def _notes_on_calls(self) -> list[str]:
        notes = []
        if loose := sum(run.loose_calls for run in self.runs):
            notes.append(f"{counted(loose, 'call')} matched a recording loosely, under --ignore")
        deciders = sum((run.deciders for run in self.runs), Counter[str]())
        if deciders:
            notes.append(
                f"with the second opinion, words decided {counted(deciders['words'], 'check')} "
                f"and the judge decided {deciders['judge']:,}"
            )
        return notes

    def _mask_what_was_found_in(self, runs: Iterable[Run]) -> None:
        found = [value for run in runs for value in run.sensitive]
        if not found:
            return
        from .masking import Masker

        masker = Masker(found)
        for detail in self.details:
            detail.masker = masker
        self.faults, self.warnings, self.notes = masker.mask(
            [self.faults, self.warnings, self.notes]
        )


def _in_input_order(runs: Sequence[Run]) -> list[Detail]:
    suites: dict[tuple[str | None, str], list[Detail]] = {}
    for run in runs:
        suites.setdefault((run.case_file, run.header.get("name", "")), []).extend(run.details)
    by_place = attrgetter("index")
    return [detail for details in suites.values() for detail in sorted(details, key=by_place)]


def _time_covered(runs: Sequence[Run]) -> float:
    """The wall time during which any run was going."""
    total = end = 0.0
    for start, seconds in sorted((run.header["started"], run.seconds) for run in runs):
        total += max(0.0, min(seconds, start + seconds - end))
        end = max(end, start + seconds)
    return total
