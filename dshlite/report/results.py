"""Fold a trace's records into runs, and each run's into one `Detail` for each test or case.

Every report, replay, baseline and comparison starts from these, whether the run is still going on
or is read from a file. A detail holds the figures, and `evidence.py` unpacks its texts.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..answer import tokens_in
from ..text.display import counted, listing
from ..trace.file import FAILING, encode

if TYPE_CHECKING:
    from ..trace.records import Fingerprint, Json
    from .masking import Masker

    Event = tuple[Json, bytes]  # the record of a call or a check, and its line in the trace


def runs_of(records: Iterable[Json]) -> list[Run]:
    """Every run that the records hold, reruns and replays included."""
    runs: dict[str, Run] = {}
    for record in records:
        if record["type"] == "run":
            runs.setdefault(record["run"], Run(record))
        else:
            runs[record["run"]].add(record, encode(record))
    return list(runs.values())


class Spent(NamedTuple):
    """What one call took."""

    kind: str
    model: str | None
    usage: Json
    seconds: float
    has_failed: bool


class Run:
    """One process's share of a trace."""

    def __init__(self, header: Json) -> None:
        self.header = header
        self.details: list[Detail] = []
        self.is_eval = header.get("command") == "eval"
        self.folder = with_slashes(header.get("folder", ""))
        case_file = header.get("case_file") or header.get("cases")
        self.case_file = with_slashes(case_file) if case_file else None
        self.remarks: dict[str, str] = dict.fromkeys(header.get("notes", ()), "note")  # and level
        self.seconds = self.waiting = 0.0  # in all, and for a model
        self.spent: list[Spent] = []
        self.tokens = self.loose_calls = 0
        self.accounted = 0  # tests that ran, or that a fixture stopped
        self.deciders: Counter[str] = Counter()  # of the checks that had a second opinion
        self.calls_outside_tests: list[bytes] = []
        self.sensitive: list[Fingerprint] = []  # what its checks found
        self.masker: Masker | None = None  # a report sets it, if any of its runs found something
        self._open: dict[str | None, list[Event]] = {}  # by test or fixture, until it ends
        self._fixture_calls: dict[str | None, list[Event]] = {}  # by answer
        self._had_more = header.get("more", False)  # tests, says a runner that plans none
        self._over_budget: dict[str, None] = {}

    def add(self, record: Json, line: bytes) -> None:
        """Take the next record, and the same as the trace has it."""
        kind = record["type"]
        if kind == "note":
            self.remarks[record["text"]] = record["level"]
            return
        owner = record["id"] if kind == "test" else record["test"] or record.get("fixture")
        events = self._open.pop(owner, []) if kind == "test" else self._open.setdefault(owner, [])
        if events and record.get("attempt", 1) > events[-1][0].get("attempt", 1):
            events.clear()  # a runner has repeated the test, and the last attempt counts
        if kind == "test":
            self.details.append(Detail(self, record, line, events))
            self.seconds = record["at"]
            self.accounted += record.get("stopped", 1)
            self._had_more = record.get("more", False)
        elif kind == "call":
            self._count_call(record, line)
        elif record["test"]:
            events[:0] = [call for call in self._calls_behind(record) if call not in events]
        self._note_findings(record, events)
        if owner and kind != "test":
            events.append((record, line))

    @property
    def size(self) -> int:
        """How many tests the run set out to do, as far as is known."""
        begun = self.accounted + len(self._unfinished()) + self._had_more
        return int(self.header.get("planned", begun))

    def remarks_of(self, level: str) -> list[str]:
        return [text for text, its_level in self.remarks.items() if its_level == level]

    def faults(self) -> list[str]:
        """What keeps the run from passing, whatever its tests did."""
        faults = self.remarks_of("fault")
        planned = self.header.get("planned")
        if planned is not None and self.accounted < planned:
            faults.append(f"the run stopped early: {self.accounted:,} of {planned:,} finished")
        elif planned is None and (unfinished := self._unfinished()):
            faults.append(f"the run stopped early, during {listing(unfinished)}")
        elif self._had_more:
            faults.append("the run stopped early, with tests still to go")
        if self._over_budget:
            faults.append(
                "the token budget ran out, which left out calls of "
                f"{counted(len(self._over_budget), 'test')}: {listing(list(self._over_budget))}"
            )
        return faults

    def _count_call(self, call: Json, line: bytes) -> None:
        if call.get("over_budget"):
            self._over_budget[call["test"] or "a fixture"] = None
        else:
            usage, seconds = call.get("usage") or {}, call.get("latency") or 0
            kind, has_failed = call.get("kind", "chat"), bool(call.get("error"))
            model = call.get("model") or (call.get("request") or {}).get("model")  # version 1
            self.spent.append(Spent(kind, model, usage, seconds, has_failed))
            self.tokens += tokens_in(usage)
            self.waiting += 0 if call.get("recorded") else seconds
            self.loose_calls += bool(call.get("loose"))
        if not call["test"]:
            self.calls_outside_tests.append(line)
            if call.get("fixture") and call.get("answer"):
                self._fixture_calls.setdefault(call["answer"], []).append((call, line))

    def _calls_behind(self, check: Json) -> Iterable[Event]:
        """The calls of the test's class or module fixtures whose answer this check read."""
        for call, line in self._fixture_calls.get(check.get("answer"), ()):
            owner = call["fixture"].rpartition("(")[2].removesuffix(")")  # "setUpClass (shop.Test)"
            if check["test"].startswith(f"{owner}."):
                yield call, line

    def _note_findings(self, record: Json, events: list[Event]) -> None:
        """Take note of who decided the record's checks, and of the sensitive values they found."""
        self.sensitive += record.get("sensitive", ())
        for part in record.get("repeats") or [record]:
            for check in (part, *part.get("checks", ())):  # a case holds its own
                if decider := check.get("decided_by"):
                    self.deciders[decider] += 1
        if self.header["format_version"] == 1:
            self.sensitive += _sensitive_in_version_1(record, events)

    def _unfinished(self) -> list[str]:
        finished = {detail.id for detail in self.details}
        begun = [events[-1][0]["test"] for events in self._open.values() if events]
        return [test for test in begun if test and test not in finished]


class Detail:
    """One test or case. Its texts stay as the trace's lines, a fraction of the objects' size."""

    def __init__(self, run: Run, test: Json, line: bytes, events: Sequence[Event]) -> None:
        self.run = run
        self.line = line
        self.event_lines: Sequence[bytes] = ()
        self.is_case = run.is_eval
        self.id: str = test["id"]
        self.key: str = self.id  # a report adds the source, where two suites share an ID
        self.file: str | None = test.get("file")  # a test's, if the runner named it
        self.source = run.case_file  # the case file, or else that one from the run's folder
        if self.file and not self.is_case:
            self.source = with_slashes(self.file).removeprefix(run.folder + "/")
        self.index: int = test["index"]
        self.covers: str | None = test.get("covers")  # a failed fixture's class or module
        self.tags: Sequence[str] = test.get("tags", ())
        self.outcome: str = test["outcome"]
        self.is_failing = self.outcome in FAILING
        self.runs: int = test.get("runs", 1)
        self.passes: int = test.get("passes", int(self.outcome == "passed"))
        self.is_flaky = 0 < self.passes < self.runs and self.outcome in ("passed", "failed")
        self.was_retrieved = _was_retrieved(test) if self.outcome == "failed" else None
        self.duration: float = test["duration"]
        self.calls = self.tokens = 0
        self.score: float | None = test.get("final_score")
        # A case may pass on its score, and a repeated test on its count.
        self.passed_with_a_miss = self.outcome == "passed" and bool(test.get("failed_checks"))
        if events:
            self._add_events(test, events)
        # A case can fail a gate and keep its weighted 100, which would read as a pass.
        self.shown_score = None if self.score == 100 and self.is_failing else self.score

    def _add_events(self, test: Json, events: Sequence[Event]) -> None:
        self.event_lines = [line for _, line in events]
        checks = []
        for event, _ in events:
            if event["type"] == "check":
                checks.append(event)
            elif self.id == (event["test"] or event["fixture"]) and not event.get("over_budget"):
                self.calls += 1
                self.tokens += tokens_in(event.get("usage") or {})
        if checks and not self.is_case:
            self.score = _score_of(test, checks)
            # A plain test that passes with a failed check has caught it, and so expected it.
            if self.outcome == "passed" and self.passes < self.runs:
                self.passed_with_a_miss = not all(check["passed"] for check in checks)

    @property
    def group(self) -> str | None:
        """A test's class, or its file if it is a pytest function."""
        if self.is_case:
            return None
        return self.covers or self.id.rpartition("::")[0] or self.id.rpartition(".")[0]

    @property
    def runs_passed(self) -> str | None:
        return f"{self.passes} of {self.runs} runs passed" if self.runs > 1 else None


def checks_that_raised(problems: Iterable[Json], checks: Iterable[Json]) -> list[list[Json]]:
    """For each of a test's problems, the failed checks of its subtest whose message it holds."""
    failed: dict[str | None, list[Json]] = {}
    for check in checks:
        if not check["passed"]:
            failed.setdefault(check.get("subtest"), []).append(check)

    def suspects(problem: Json) -> list[Json]:
        candidates = failed.get(problem.get("subtest"), ())
        return [check for check in candidates if check.get("message", "") in problem["message"]]

    return list(map(suspects, problems))


def with_slashes(path: str) -> str:
    """One spelling of a path, whichever system wrote the trace."""
    return posixpath.normpath(path.replace("\\", "/"))


def _was_retrieved(case: Json) -> bool | None:
    """Whether the expected context was, if the case asks for one and gave an answer to check."""
    if not case.get("retrieved"):
        return None
    verdicts = {check["name"]: check["passed"] for check in case["checks"]}
    return None if "answer" in verdicts else verdicts.get("expected_context")


def _score_of(test: Json, checks: Sequence[Json]) -> float | None:
    """The mean of the checks' scores, 0 to 100. An error or a skip is no verdict, and has none."""
    if test["outcome"] not in ("passed", "failed"):
        return None
    if not all(checks_that_raised(test.get("problems", ()), checks)):
        return 0.0  # a plain assertion failed, and the checks that passed must not hide it
    points = [points_of(check["passed"], check.get("score")) for check in checks]
    return round(100 * sum(points) / len(checks), 2)


def points_of(passed: bool, score: float | None) -> float:
    """What a check adds to a score, from 0 to 1."""
    points = passed if score is None else score
    # A check can fail at full marks, as when two texts have the same words in another order.
    return 0 if points >= 1 and not passed else points


def _sensitive_in_version_1(record: Json, events: list[Event]) -> list[Fingerprint]:
    """Such a trace says only that a check found something, so the answers are searched."""
    from ..checks.sensitive_data import sensitive_values
    from ..trace.sensitive import fingerprints

    failed = [check["name"] for check in record.get("failed_checks", ())]
    if not (record.get("masked") or "no_sensitive_data" in failed):
        return []
    answers = [event.get("answer") or "" for event, _ in events]
    return fingerprints(sensitive_values("\n".join(answers)))
