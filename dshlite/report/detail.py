"""One test or case, as every report, baseline and comparison knows it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from ..answer import tokens_in
from ..trace.reader import FAILING
from .scores import score_of
from .shelf import Shelf

if TYPE_CHECKING:
    from ..trace.records import Check, Event, Json, TestRecord
    from .calls import Call
    from .evidence import Evidence
    from .masking import Masker

# Masking these would leave a reader unable to tell the test, or to run it again.
_NEVER_MASKED = ("id", "outcome", "replay")


class Events:
    """The calls and checks of a test that has not ended yet."""

    def __init__(self) -> None:
        self.lines: list[bytes] = []
        self.checks: list[Check] = []
        self.calls = 0
        self.tokens = 0
        self.latency = 0.0

    def add(self, event: Event, line: bytes) -> None:
        self.lines.append(line)
        if event["type"] == "check":
            self.checks.append(event)
        elif not event.get("over_budget"):
            self.calls += 1
            self.tokens += tokens_in(event.get("usage") or {})
            self.latency += event.get("latency") or 0


NO_EVENTS = Events()


class Detail:
    """Its figures are attributes, and `evidence()` unpacks its texts.

    Those stay as the trace's own lines, far smaller than the objects, so that a run of 100,000
    cases fits in a small CI job.
    """

    __slots__ = (
        *("id", "key", "source", "is_case", "rerun", "index", "covers", "tags"),
        *("outcome", "score", "runs", "passes", "_has_miss"),
        *("duration", "latency", "calls", "tokens"),
        *("masker", "_shelf", "_place", "_place_of_events"),
    )

    def __init__(
        self,
        test: TestRecord,
        line: bytes,
        events: Events,
        shelf: Shelf,
        source: str | None,
        is_case: bool,
        rerun: str | None,
    ) -> None:
        self.id = test["id"]
        self.key = self.id  # a report adds the source, where two suites share an ID
        self.source = source  # the case file, or the test's file if the runner named it
        self.is_case = is_case
        self.rerun = rerun  # the command that runs it again, but for `--replay ID`
        self.index = test["index"]
        self.covers = test.get("covers")  # the class or module of a failed fixture or import
        self.tags: Sequence[str] = test.get("tags", ())
        self.outcome = test["outcome"]
        if is_case:
            self.score = test.get("final_score")
            self._has_miss = bool(test.get("failed_checks"))
        else:
            self.score = score_of(test, events.checks)
            self._has_miss = not all(check["passed"] for check in events.checks)
        self.runs = test.get("runs", 1)
        self.passes = test.get("passes", int(self.outcome == "passed"))
        self.duration = test["duration"]
        self.latency = events.latency  # the part of it that calls took
        self.calls = events.calls
        self.tokens = events.tokens
        self.masker: Masker | None = None  # a report sets it, if any check found sensitive data
        self._shelf = shelf
        self._place = shelf.put(line)
        self._place_of_events = shelf.put(b",".join(events.lines)) if events.lines else None

    @property
    def suite(self) -> str:
        """A case's file. A test has none, since its ID names its module."""
        return (self.source or "") if self.is_case else ""

    @property
    def group(self) -> str | None:
        """A test's class, or its file if it is a pytest function."""
        if self.is_case:
            return None
        return self.covers or self.id.rpartition("::")[0] or self.id.rpartition(".")[0]

    @property
    def is_failing(self) -> bool:
        return self.outcome in FAILING

    @property
    def passed_with_a_miss(self) -> bool:
        """A plain test that passes with a failed check has caught it, and so expected it."""
        may_miss = self.is_case or self.passes < self.runs
        return self._has_miss and self.outcome == "passed" and may_miss

    @property
    def shown_score(self) -> float | None:
        """A case can fail a gate and keep its weighted 100, which would read as a pass."""
        return None if self.score == 100 and self.outcome in FAILING else self.score

    @property
    def runs_passed(self) -> str | None:
        return f"{self.passes} of {self.runs} runs passed" if self.runs > 1 else None

    @property
    def has_events(self) -> bool:
        return self._place_of_events is not None

    @property
    def unmasked_line(self) -> bytes:
        """Its own record, as the trace has it."""
        return self._shelf.get(self._place)

    def record(self) -> Json:
        """Its own record, with sensitive data masked."""
        if self.masker:
            return self._unpack()[0]
        return cast("Json", json.loads(self.unmasked_line))

    def evidence(self) -> Evidence:
        from .evidence import evidence_of_case, evidence_of_test  # a green run never needs them

        record, steps = self._unpack()
        gather = evidence_of_case if self.is_case else evidence_of_test
        return gather(cast("TestRecord", record), steps)

    def _unpack(self) -> tuple[Json, list[Call | Check]]:
        record = json.loads(self.unmasked_line)
        steps = []
        if self._place_of_events is not None:
            from .calls import read_call

            events = json.loads(b"[%s]" % self._shelf.get(self._place_of_events))
            steps = [read_call(event) if event["type"] == "call" else event for event in events]
        if self.masker:
            kept = {name: record[name] for name in _NEVER_MASKED if name in record}
            record, steps = self.masker.mask((record, steps))
            record.update(kept)
        return record, steps
