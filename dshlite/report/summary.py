"""Fold a trace's records into what every report shows, as they are written or read."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ..text.display import counted, listing
from ..trace.reader import FAILING, read_trace
from .detail import Detail, tokens_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..trace.scope import Record


class Run:
    """One process's share of a trace."""

    def __init__(self, header: Record) -> None:
        self.header = header
        self.details: list[Detail] = []
        self.open_events: dict[str | None, list[Record]] = {}
        self.seconds = 0.0
        self.waiting = 0.0  # for a model
        self.calls = 0
        self.tokens = 0
        self.accounted = 0  # tests that ran, or that a fixture stopped
        self.had_more = False  # after its last test, by the word of a runner that plans none
        self.over_budget: dict[str, None] = {}
        self.covers: dict[str, str] = {}  # the class or module of each fixture or import failure
        self.remarks: dict[str, str] = {}  # the text of each note, and its level

    def add(self, record: Record) -> None:
        if record["type"] == "note":
            self.remarks[record["text"]] = record["level"]
            return
        if record["type"] == "test":
            self.details.append(Detail(record, self.open_events.pop(record["id"], ())))
            self.seconds = record["at"]
            self.had_more = record.get("more", False)
            self.accounted += record.get("stopped", 1)
            if "covers" in record:
                self.covers[record["id"]] = record["covers"]
            return
        if record["test"] is not None:
            self.open_events.setdefault(record["test"], []).append(record)
        if record.get("over_budget"):
            self.over_budget[record["test"] or "a fixture"] = None
        elif record["type"] == "call":
            self.calls += 1
            self.tokens += tokens_of(record)
            self.waiting += 0 if record.get("recorded") else record.get("latency") or 0

    def faults(self) -> list[str]:
        """What keeps the run from passing, whatever its tests did."""
        faults = [text for text, level in self.remarks.items() if level == "fault"]
        planned = self.header.get("planned")
        if planned is not None and self.accounted < planned:
            faults.append(f"the run stopped early: {self.accounted:,} of {planned:,} finished")
        elif planned is None and (unfinished := self._unfinished()):
            faults.append(f"the run stopped early, during {listing(unfinished)}")
        elif self.had_more:
            faults.append("the run stopped early, with tests still to go")
        if self.over_budget:
            faults.append(
                f"the token budget ran out, which left out calls of "
                f"{counted(len(self.over_budget), 'test')}: {listing(list(self.over_budget))}"
            )
        return faults

    def _unfinished(self) -> list[str]:
        finished = {detail.id for detail in self.details}
        return [str(test) for test in self.open_events if test not in finished]

    def drop_rerun(self, later: Run) -> int:
        """Forget the results that `later` has produced again; return how many."""
        ids = {detail.id for detail in later.details}
        for failure, owner in self.covers.items():
            if any(test.startswith(owner + ".") for test in ids):
                ids.add(failure)
        before = len(self.details)
        self.details = [detail for detail in self.details if detail.id not in ids]
        return before - len(self.details)

    def was_over_before(self, other: Run) -> bool:
        same_python = self.header.get("python") == other.header.get("python")
        return same_python and self.header["started"] + self.seconds <= other.header["started"]


def read_runs(path: str) -> list[Run]:
    runs: dict[str, Run] = {}
    for record in read_trace(path):
        if record["type"] == "run":
            runs.setdefault(record["run"], Run(record))
        else:
            runs[record["run"]].add(record)
    # A replay looks into a result, and must not replace it.
    return [run for run in runs.values() if not run.header.get("replay")] or list(runs.values())


class Report:
    """The runs of one or more traces, merged, with their tests in input order."""

    def __init__(self, runs: Sequence[Run], notes: Iterable[str] = ()) -> None:
        self.runs = runs
        self.notes = [
            *dict.fromkeys(n for run in runs for n in run.header.get("notes", ())),
            *(text for run in runs for text, level in run.remarks.items() if level != "fault"),
            *notes,
        ]
        self.trace: str | None = None  # where the run has just written it
        self.drift: Record | None = None  # from the baseline, if there is one
        self.faults = [fault for run in runs for fault in run.faults()]
        suites: dict[str, list[Detail]] = {}
        for run in runs:
            suites.setdefault(run.header.get("name", ""), []).extend(run.details)
        self.name = ", ".join(suites)
        self.details = [d for ds in suites.values() for d in sorted(ds, key=lambda d: d.index)]
        self.outcomes = Counter(detail.outcome for detail in self.details)
        self.scores = [detail.score for detail in self.details if detail.score is not None]
        self.calls = sum(run.calls for run in runs)
        self.tokens = sum(run.tokens for run in runs)
        self.seconds = _time_covered(runs)
        self.failing = sum(self.outcomes[outcome] for outcome in FAILING)
        self.judged = self.outcomes["passed"] + self.failing  # not skips or expected failures
        self.pass_rate = 100 * self.outcomes["passed"] / self.judged if self.judged else 0.0
        self.avg_score = sum(self.scores) / len(self.scores) if self.scores else None
        self.min_pass_rate = max(run.header.get("min_pass_rate", 100) for run in runs)

    @classmethod
    def read(cls, paths: Iterable[str]) -> Report:
        """A rerun in the same file replaces the earlier result; across files, all are kept."""
        runs: dict[str, Run] = {}
        replaced = 0
        for path in paths:
            current: list[Run] = []
            for run in read_runs(path):
                for earlier in [other for other in current if other.was_over_before(run)]:
                    replaced += earlier.drop_rerun(run)
                    if not earlier.details and run.details:
                        current.remove(earlier)
                current.append(run)
            runs.update({run.header["run"]: run for run in current})
        notes = [f"{counted(replaced, 'earlier result')} gave way to reruns in the same trace"]
        report = cls(list(runs.values()), notes[: bool(replaced)])
        # One shard's report is fine by itself. Several are meant to be the whole suite.
        (report.faults if len(runs) > 1 else report.notes).extend(_missing_shards(runs.values()))
        return report

    @property
    def passed(self) -> bool:
        enough = not self.failing or self.pass_rate >= self.min_pass_rate
        return bool(self.details) and enough and not (self.outcomes["error"] or self.faults)

    def figures(self) -> Record:
        """The top level of the JSON report."""
        from time import gmtime, strftime

        return {
            "report_name": self.name,
            "generate_time": strftime("%Y-%m-%dT%H:%M:%SZ", gmtime()),
            "passed": self.passed,
            "total_cases": len(self.details),
            "passed_cases": self.outcomes["passed"],
            "pass_rate": round(self.pass_rate, 2),
            "avg_score": None if self.avg_score is None else round(self.avg_score, 2),
            "failures": self.failing - self.outcomes["error"],
            "errors": self.outcomes["error"],
            "skips": self.outcomes["skipped"],
            "expected_failures": self.outcomes["expected_failure"],
            "calls": self.calls,
            "tokens": self.tokens,
            "duration": round(self.seconds, 3),
            "faults": self.faults,
            "notes": self.notes,
            **({} if self.drift is None else {"baseline": self.drift}),
        }


def _time_covered(runs: Sequence[Run]) -> float:
    """The wall time during which any run was going."""
    total = end = 0.0
    for start, seconds in sorted((run.header["started"], run.seconds) for run in runs):
        total += max(0.0, min(seconds, start + seconds - end))
        end = max(end, start + seconds)
    return total


def _missing_shards(runs: Iterable[Run]) -> list[str]:
    shards = {tuple(run.header["shard"]) for run in runs if run.header.get("shard")}
    missing = [
        f"{number}/{count}"
        for count in sorted({count for _, count in shards})
        for number in range(1, count + 1)
        if (number, count) not in shards
    ]
    return [f"not the whole suite: there is no trace of shard {listing(missing)}"] * bool(missing)
