"""How each case changed between two runs."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..report.comparison import CaseChange
from .samples import Samples
from .statistics import mean

_WORST_FIRST = ("worse", "error", "missing", "better", "new", "changed")


class Both(NamedTuple):
    """One case in each run."""

    old: Samples
    new: Samples

    @property
    def has_verdicts(self) -> bool:
        return bool(self.old.passes and self.new.passes)

    @property
    def shift(self) -> tuple[float, float]:
        """The change in its pass rate, then that in its score."""
        old, new = self
        score = mean(new.scores) - mean(old.scores) if old.scores and new.scores else 0
        return round(mean(new.passes) - mean(old.passes), 2), round(score, 2)


def changed_cases(before: dict[str, Samples], after: dict[str, Samples]) -> list[CaseChange]:
    ranked = []
    for name in {**before, **after}:
        was, now = before.get(name), after.get(name)
        kind, shift = _kind_of_change(was, now)
        if kind:
            old, new = (side.latest if side else None for side in (was, now))
            change = CaseChange(kind, old, new, _standing(was), _standing(now))
            ranked.append(((_WORST_FIRST.index(kind), shift), change))
    ranked.sort(key=lambda entry: entry[0])
    return [change for _, change in ranked]


def _kind_of_change(was: Samples | None, now: Samples | None) -> tuple[Any, tuple[float, float]]:
    """The kind, which is None if nothing changed, and the shift by which to rank the case."""
    no_shift = (0, 0)
    if now and now.had_error:
        return "error", no_shift
    if not now or not now.passes:
        return "missing" if was and was.was_tried else None, no_shift
    if not was:
        return "new", (mean(now.passes), 0)
    if not was.passes:
        return "changed", no_shift
    shift = Both(was, now).shift
    if shift != no_shift:
        return "worse" if shift < no_shift else "better", shift
    is_reworded = was.latest.evidence().answer != now.latest.evidence().answer
    return "changed" if is_reworded else None, no_shift


def _standing(samples: Samples | None) -> str:
    if samples is None:
        return "not run"
    if not samples.passes:
        return samples.latest.outcome.replace("_", " ")
    if len(samples.passes) > 1:
        verdict = f"{samples.times_passed} of {len(samples.passes)} passed"
    else:
        verdict = samples.latest.outcome
    if not samples.scores:
        return verdict
    return f"{verdict} (score {mean(samples.scores):.4g})"
