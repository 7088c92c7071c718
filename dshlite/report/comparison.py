"""What `compare` found, as its page shows it. The statistics are in `evals`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from .detail import Detail
from .summary import Report


class Measure(NamedTuple):
    """One figure of both runs."""

    name: str
    old: float
    new: float
    unit: Literal["%", "s", ""] = ""
    interval: tuple[float, float] | None = None  # the 95% interval of the change
    lower_is_better: bool = False


class CaseChange(NamedTuple):
    """A case that differs. It has no `old` if it is new, and no `new` if it is missing."""

    kind: Literal["worse", "error", "better", "changed", "missing", "new"]
    old: Detail | None
    new: Detail | None
    was: str  # such as "passed (score 100)"
    now: str


class TagChange(NamedTuple):
    tag: str
    cases: int
    old_rate: float  # of passes, 0 to 100
    new_rate: float


class Comparison(NamedTuple):
    outcome: Literal["worse", "no worse", "cannot tell"]
    verdict: str  # the reason, as a sentence that does not repeat the outcome
    measures: Sequence[Measure]  # the pass rate first; tokens and latency are among them
    cases: Sequence[CaseChange]  # worst first
    unchanged: int
    tags: Sequence[TagChange]
    notes: Sequence[str]
    old: Report
    new: Report
