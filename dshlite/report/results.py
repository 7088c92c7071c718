"""One process's share of a trace, folded record by record as it is written or read."""

from __future__ import annotations

import json
import posixpath
from collections import Counter
from typing import TYPE_CHECKING, cast

from ..answer import tokens_in
from ..text.display import counted, listing
from ..trace.encoding import encode
from .detail import NO_EVENTS, Detail, Events
from .shelf import Shelf

if TYPE_CHECKING:
    from ..trace.records import (
        CallRecord,
        CheckRecord,
        Fingerprint,
        Json,
        Level,
        RunRecord,
        TestRecord,
        TraceRecord,
    )


class Run:
    def __init__(self, first_record: Json) -> None:
        self.header = header = cast("RunRecord", first_record)
        self.details: list[Detail] = []
        self.is_eval = header.get("command") == "eval"
        self.folder = _with_slashes(header.get("folder", ""))
        case_file = header.get("case_file") or header.get("cases")
        self.case_file = _with_slashes(case_file) if case_file else None
        self.seconds = 0.0
        self.waiting = 0.0  # for a model
        self.calls = 0
        self.tokens = 0
        self.loose_calls = 0
        self.accounted = 0  # tests that ran, or that a fixture stopped
        self.deciders: Counter[str] = Counter()  # of the checks that had a second opinion
        self.sensitive: list[Fingerprint] = []
        self._is_version_1 = header["format_version"] == 1
        self._remarks: dict[str, Level] = dict.fromkeys(header.get("notes", ()), "note")
        self._shelf = Shelf()
        self._open_tests: dict[str, Events] = {}
        self._fixtures: dict[str, Events] = {}  # one that fails has a record, as a test does
        self._fixture_calls: dict[tuple[str, str | None], list[bytes]] = {}  # by owner and answer
        self._attempts: dict[str, int] = {}  # of each test that the runner has repeated
        self._sources: dict[str, str] = {}
        self._had_more = header.get("more", False)  # tests, says a runner that plans none
        self._over_budget: dict[str, None] = {}

    def add(self, fields: Json, line: bytes | None = None) -> None:
        """Take the next record. `line` is the same as JSON, which spares encoding it again."""
        record = cast("TraceRecord", fields)
        line = line or encode(record)
        if "attempt" in fields:
            self._forget_earlier_attempts(fields.get("id") or fields["test"], fields["attempt"])
        if record["type"] == "test":
            self._add_test(record, line)
        elif record["type"] == "check":
            self._add_check(record, line)
        elif record["type"] == "call":
            self._add_call(record, line)
        elif record["type"] == "note":
            self._remarks[record["text"]] = record["level"]

    @property
    def size(self) -> int:
        """How many tests the run set out to do, as far as is known."""
        return self.header.get("planned", self.accounted + len(self._unfinished()) + self._had_more)

    @property
    def is_empty_shard(self) -> bool:
        return bool(self.header.get("shard")) and self.header.get("planned") == 0

    def remarks(self, level: Level) -> list[str]:
        return [text for text, its_level in self._remarks.items() if its_level == level]

    def faults(self) -> list[str]:
        """What keeps the run from passing, whatever its tests did."""
        faults = self.remarks("fault")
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

    def _forget_earlier_attempts(self, test: str, attempt: int) -> None:
        if self._attempts.get(test) != attempt:
            self._attempts[test] = attempt
            self._open_tests.pop(test, None)

    def _add_test(self, test: TestRecord, line: bytes) -> None:
        events = self._open_tests.pop(test["id"], None) or self._fixtures.pop(test["id"], NO_EVENTS)
        source = self.case_file if self.is_eval else self._source_of(test)
        rerun = self.header.get("rerun")
        self.details.append(Detail(test, line, events, self._shelf, source, self.is_eval, rerun))
        self.seconds = test["at"]
        self.accounted += test.get("stopped", 1)
        self.sensitive += test.get("sensitive", ())
        self._had_more = test.get("more", False)
        for check in test.get("checks", ()):
            if decider := check.get("decided_by"):
                self.deciders[decider] += 1
        if self._is_version_1 and _leaked(test):
            self.sensitive += _sensitive_in(events)

    def _add_check(self, check: CheckRecord, line: bytes) -> None:
        self.sensitive += check.get("sensitive", ())
        if decider := check.get("decided_by"):
            self.deciders[decider] += 1
        if check["test"] is None:
            return
        events = self._open_tests.setdefault(check["test"], Events())
        self._borrow_fixture_calls(check["test"], check.get("answer"), events)
        if self._is_version_1 and check.get("masked"):
            self.sensitive += _sensitive_in(events)
        events.add(check, line)

    def _add_call(self, call: CallRecord, line: bytes) -> None:
        test, fixture = call["test"], call.get("fixture")
        if call.get("over_budget"):
            self._over_budget[test or "a fixture"] = None
        else:
            self.calls += 1
            self.tokens += tokens_in(call.get("usage") or {})
            self.waiting += 0 if call.get("recorded") else call.get("latency") or 0
            self.loose_calls += bool(call.get("loose"))
        if test:
            self._open_tests.setdefault(test, Events()).add(call, line)
        elif fixture:
            self._fixtures.setdefault(fixture, Events()).add(call, line)
            owner = fixture.rpartition("(")[2].removesuffix(")")  # as in "setUpClass (shop.Test)"
            self._fixture_calls.setdefault((owner, call.get("answer")), []).append(line)

    def _borrow_fixture_calls(self, test: str, answer: str | None, events: Events) -> None:
        """Show a test the call of its class's or module's fixture whose answer it checks."""
        owner = test
        while owner and answer and self._fixture_calls:
            owner = owner.rpartition(".")[0]
            calls = self._fixture_calls.get((owner, answer), ())
            events.lines[:0] = [call for call in calls if call not in events.lines]

    def _source_of(self, test: TestRecord) -> str | None:
        """The test's file, from the run's folder if it is in there."""
        file = test.get("file")
        if file and file not in self._sources:
            self._sources[file] = _with_slashes(file).removeprefix(self.folder + "/")
        return self._sources[file] if file else None

    def _unfinished(self) -> list[str]:
        finished = {detail.id for detail in self.details}
        return [test for test in self._open_tests if test not in finished]


def _leaked(case: TestRecord) -> bool:
    return any(check["name"] == "no_sensitive_data" for check in case.get("failed_checks", ()))


def _sensitive_in(events: Events) -> list[Fingerprint]:
    """A version 1 trace says only that a check found something, so the calls are searched."""
    from ..checks.sensitive_data import sensitive_values
    from ..trace.sensitive import fingerprints

    answers = [json.loads(line).get("answer") or "" for line in events.lines]
    return fingerprints(sensitive_values("\n".join(answers)))


def _with_slashes(path: str) -> str:
    """One spelling of a path, whichever system wrote the trace."""
    return posixpath.normpath(path.replace("\\", "/"))
