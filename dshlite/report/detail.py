"""One test or case, as every report, baseline and comparison knows it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from ..answer import tokens_in
from ..trace.encoding import encode
from ..trace.reader import FAILING
from .scores import score_of

if TYPE_CHECKING:
    from ..trace.records import Check, Event, Json, TestRecord
    from .calls import Call
    from .evidence import Evidence
    from .masking import Masker

_BOOKKEEPING = ("type", "id", "run", "index", "at", "more", "file", "sensitive")
# Masking these would leave a reader unable to tell the test, or to run it again.
_NEVER_MASKED = ("case_id", "outcome", "replay")


class Events:
    """The calls and checks of a test that has not ended yet."""

    def __init__(self) -> None:
        self.packed: list[bytes] = []
        self.checks: list[Check] = []
        self.calls = 0
        self.tokens = 0
        self.latency = 0.0

    def add(self, event: Event) -> None:
        self.packed.append(encode(event))  # at once, since an app goes on to change its messages
        if event["type"] == "check":
            self.checks.append(event)
        elif not event.get("over_budget"):
            self.calls += 1
            self.tokens += tokens_in(event.get("usage") or {})
            self.latency += event.get("latency") or 0


NO_EVENTS = Events()


class Detail:
    """Its figures are attributes, and `evidence()` unpacks its texts.

    They are kept as encoded JSON, a quarter of the size of the objects, so that a run of 100,000
    cases fits in a small CI job.
    """

    __slots__ = (
        *("id", "key", "source", "is_case", "index", "covers", "tags"),
        *("outcome", "score", "_has_miss", "runs", "passes"),
        *("duration", "latency", "calls", "tokens"),
        *("masker", "packed", "_events"),
    )

    def __init__(self, test: TestRecord, events: Events, source: str | None, is_case: bool) -> None:
        self.id = test["id"]
        self.key = self.id  # a report adds the source, where two suites share an ID
        self.source = source  # the case file, or the test's file if the runner named it
        self.is_case = is_case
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
        self.packed = encode(self._public_fields(test))  # a line of the JSON report
        self._events: Sequence[bytes] = events.packed

    @property
    def suite(self) -> str:
        """A case's file. A test has none, since its ID names its module."""
        return (self.source or "") if self.is_case else ""

    @property
    def is_failing(self) -> bool:
        return self.outcome in FAILING

    @property
    def passed_with_a_miss(self) -> bool:
        """A plain test that passes with a failed check has caught it, and so expected it."""
        may_miss = self.is_case or self.passes < self.runs
        return self.outcome == "passed" and self._has_miss and may_miss

    @property
    def has_events(self) -> bool:
        return bool(self._events)

    @property
    def group(self) -> str | None:
        """A test's class, or its file if it is a pytest function."""
        if self.is_case:
            return None
        return self.covers or self.id.rpartition("::")[0] or self.id.rpartition(".")[0]

    @property
    def shown_score(self) -> float | None:
        """A case can fail a gate and keep its weighted 100, which would read as a pass."""
        return None if self.is_failing and self.score == 100 else self.score

    @property
    def runs_passed(self) -> str | None:
        return f"{self.passes} of {self.runs} runs passed" if self.runs > 1 else None

    def fields(self) -> Json:
        """The record's own fields, as the JSON report names them."""
        return self._unpack()[0] if self.masker else cast("Json", json.loads(self.packed))

    def evidence(self) -> Evidence:
        from .evidence import evidence_of_case, evidence_of_test  # a green run never needs them

        fields, steps = self._unpack()
        gather = evidence_of_case if self.is_case else evidence_of_test
        return gather(cast("TestRecord", fields), steps)

    def _unpack(self) -> tuple[Json, list[Call | Check]]:
        from .calls import read_call

        fields, events = json.loads(self.packed), map(json.loads, self._events)
        steps = [read_call(event) if event["type"] == "call" else event for event in events]
        if self.masker:
            kept = {name: fields[name] for name in _NEVER_MASKED if name in fields}
            fields, steps = self.masker.mask((fields, steps))
            fields.update(kept)
        return fields, steps

    def _public_fields(self, test: TestRecord) -> Json:
        fields: dict[str, Any] = {
            "case_id": self.id,
            "passed": self.outcome == "passed",
            "calls": self.calls,
            "tokens": self.tokens,
            "failed_checks": (),
            **test,
        }
        for name in _BOOKKEEPING:
            fields.pop(name, None)
        if "runs" in test:
            fields["pass_rate"] = round(100 * self.passes / self.runs, 2)
        return fields
