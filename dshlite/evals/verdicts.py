"""The outcome of a comparison: worse, no worse, or cannot tell."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from .statistics import Change, Pair, paired_change, repeats_to_settle

DEFAULT_TOLERANCE = 5.0
PASS_RATE = "Pass rate"


class Verdict(NamedTuple):
    outcome: Literal["worse", "no worse", "cannot tell"]
    reason: str


def decide(
    pairs_by_measure: Mapping[str, Sequence[Pair]],
    tolerance: float = DEFAULT_TOLERANCE,
    gaps: Sequence[str] = (),
) -> tuple[Verdict, dict[str, Change]]:
    """`gaps` say what could not be compared. Anything that is left unknown is never "no worse"."""
    changes = {name: paired_change(pairs) for name, pairs in pairs_by_measure.items() if pairs}
    fallen = [name.lower() for name, change in changes.items() if change.is_fall]
    if fallen:
        reason = f"the {' and the '.join(fallen)} fell by more than noise explains"
        return Verdict("worse", reason), changes
    doubts = list(gaps)
    rate = changes.get(PASS_RATE)
    if rate is None:
        return Verdict("cannot tell", "; ".join(doubts or ["no case ran both times"])), changes
    if rate.fell_by_more_than(tolerance):
        repeats = repeats_to_settle(pairs_by_measure[PASS_RATE])
        doubts.append(
            f"the pass rate fell by {rate.fall:.1f} points, but noise might explain that; "
            f"{repeats:,} repeats of each case in both runs (--repeat {repeats}) should settle it"
        )
    if doubts:
        return Verdict("cannot tell", "; ".join(doubts)), changes
    if rate.fell_by_more_than(0):
        reason = (
            f"the pass rate fell by {rate.fall:.1f} points, "
            f"within both noise and the tolerance of {tolerance:g}"
        )
        return Verdict("no worse", reason), changes
    return Verdict("no worse", "the pass rate did not fall"), changes
