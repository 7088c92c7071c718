"""Tell a change between two runs of the same cases from noise."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import fsum, sqrt
from typing import NamedTuple

Pair = tuple[Sequence[float], Sequence[float]]  # one case's old and new values, each 0 to 100

DEFAULT_TOLERANCE = 5.0
PASS_RATE, ANSWER_RATE = "Pass rate", "Answer rate"
_Z_95 = 1.96  # each measure raises a false alarm at most 2.5% of the time
_Z_POWER = 0.84  # a real fall is then seen four times in five
_MOST_REPEATS = 1000
_ROUNDING = 1e-9


def decide(
    pairs_by_measure: Mapping[str, Sequence[Pair]],
    tolerance: float = DEFAULT_TOLERANCE,
    gaps: Sequence[str] = (),
    to_repeat: str = "--repeat {}",
) -> tuple[Conclusion, dict[str, Change]]:
    """`gaps` say what could not be compared. Anything that is left unknown is never "no worse"."""
    changes = {name: paired_change(pairs) for name, pairs in pairs_by_measure.items() if pairs}
    fallen = [name.lower() for name, each in changes.items() if each.fell_by_more_than(each.margin)]
    if fallen:
        reason = f"the {' and the '.join(fallen)} fell by more than noise explains"
        return Conclusion("worse", reason), changes
    doubts = list(gaps)
    rate = changes.get(PASS_RATE)
    if rate and rate.fell_by_more_than(tolerance):
        repeats = _repeats_to_settle(pairs_by_measure[PASS_RATE])
        doubts.append(
            f"the pass rate fell by {rate.fall:.1f} points, but noise might explain that; "
            f"{repeats:,} repeats of each case in both runs ({to_repeat.format(repeats)}) "
            "should settle it"
        )
    if doubts or not rate:
        return Conclusion("cannot tell", "; ".join(doubts) or "no case ran both times"), changes
    # Fewer errors say nothing of the answers.
    risen = [
        name.lower() for name, each in changes.items() if each.has_risen and name != ANSWER_RATE
    ]
    if risen and not rate.fell_by_more_than(0):
        reason = f"the {' and the '.join(risen)} rose by more than noise explains"
        return Conclusion("better", reason), changes
    reason = "the pass rate did not fall"
    if -rate.fall > _ROUNDING:
        reason = f"the pass rate rose by {-rate.fall:.1f} points, but noise might explain that"
    elif rate.fell_by_more_than(0):
        reason = (
            f"the pass rate fell by {rate.fall:.1f} points, "
            f"within both noise and the tolerance of {tolerance:g}"
        )
    return Conclusion("no worse", reason), changes


class Conclusion(NamedTuple):
    outcome: str  # "worse", "cannot tell", "no worse" or "better"
    reason: str


class Change(NamedTuple):
    old: float
    new: float
    margin: float  # half the width of the 95% interval

    @property
    def fall(self) -> float:
        return self.old - self.new

    def fell_by_more_than(self, points: float) -> bool:
        return self.fall > points + _ROUNDING

    @property
    def has_risen(self) -> bool:
        """By more than noise explains."""
        return -self.fall > self.margin + _ROUNDING

    @property
    def interval(self) -> tuple[float, float]:
        """Of the change. With the runs swapped, it is mirrored."""
        rise = self.new - self.old
        return max(rise - self.margin, -100), min(rise + self.margin, 100)


def interval_of_a_rate(passed: int, judged: int) -> tuple[float, float]:
    """Wilson's 95% interval of one run's pass rate, which holds for few cases and near 100 too."""
    z_squared = _Z_95**2
    spread = passed * (judged - passed) / judged if judged else 0
    middle = (passed + z_squared / 2) / (judged + z_squared)
    margin = _Z_95 * sqrt(spread + z_squared / 4) / (judged + z_squared)
    return round(100 * max(middle - margin, 0), 2), round(100 * (middle + margin), 2)


def paired_change(pairs: Sequence[Pair]) -> Change:
    """The change in the mean over cases, and how far noise alone could move it.

    If nothing changed, any of a case's values could as well have come from the other run. The
    margin is that of this permutation test, in its normal form with a continuity correction.
    For one pass or fail on each side it is McNemar's test.
    """
    variance = 0.0
    steps = []  # by how much each case's change moves when two of its values swap sides
    for old, new in pairs:
        values = [*old, *new]
        if min(values) < max(values):
            middle, weight = mean(values), 1 / len(old) + 1 / len(new)
            variance += weight * fsum((value - middle) ** 2 for value in values) / (len(values) - 1)
            steps.append(weight * (max(values) - min(values)))
    correction = mean(steps) / 2 if steps else 0
    return Change(
        old=mean([mean(old) for old, _ in pairs]),
        new=mean([mean(new) for _, new in pairs]),
        margin=(_Z_95 * sqrt(variance) + correction) / len(pairs),
    )


def _repeats_to_settle(pairs: Sequence[Pair]) -> int:
    """How many runs of each case, on both sides, would show this fall in the pass rate to be real.

    It supposes that each case goes on passing as often as it has. If the fall was noise, that many
    runs show so too, since it then shrinks.
    """
    rates = [(mean(old), mean(new)) for old, new in pairs]
    total_fall = fsum(old - new for old, new in rates)
    pooled = [(old + new) / 2 for old, new in rates]
    spread = fsum(rate * (100 - rate) for rate in pooled)
    runs_so_far = max(min(len(old), len(new)) for old, new in pairs)
    for runs in range(runs_so_far + 1, _MOST_REPEATS):
        variance = 4 * spread / (2 * runs - 1)  # what `paired_change` would find
        if total_fall > (_Z_95 + _Z_POWER) * sqrt(variance) + 100 / runs:
            return runs
    return _MOST_REPEATS


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)
