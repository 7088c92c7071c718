"""Did it get worse? Pair the cases of two runs, and tell a fall from noise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import fsum, sqrt
from typing import NamedTuple

from ..errors import ConfigError
from ..report.summary import Report
from ..report.terminal import labelled, table
from ..text.display import counted, headline, listing, visible
from .samples import Samples, samples_by_case

_Z = 1.96  # each of two measures raises a false alarm at most 2.5% of the time
_MOST_SHOWN = 20
_MOST_TEXT = 400


class Change(NamedTuple):
    old: float
    new: float
    margin: float  # half the width of the 95% interval

    @property
    def is_fall(self) -> bool:
        return self.new - self.old + self.margin < -1e-9


def paired_change(pairs: Sequence[tuple[Sequence[float], Sequence[float]]]) -> Change:
    """The change in the mean over cases, and how far noise alone could move it.

    If nothing changed, any of a case's values could as well have come from the other run. The
    margin is that of this permutation test, in its normal form with a continuity correction.
    For one pass or fail on each side it is McNemar's test.
    """
    variance = 0.0
    steps = []
    for old, new in pairs:
        values = [*old, *new]
        if min(values) < max(values):
            mean, weight = _mean(values), 1 / len(old) + 1 / len(new)
            variance += weight * fsum((value - mean) ** 2 for value in values) / (len(values) - 1)
            steps.append(weight * (max(values) - min(values)))
    margin = (_Z * sqrt(variance) + _mean(steps or [0]) / 2) / len(pairs)
    old_mean, new_mean = (_mean([_mean(pair[side]) for pair in pairs]) for side in (0, 1))
    return Change(old_mean, new_mean, margin)


class Comparison:
    def __init__(self, old: Report, new: Report) -> None:
        self._reports = old, new
        self._old, self._new = samples_by_case(old.details), samples_by_case(new.details)
        self._pairs = {
            case_id: (self._old[case_id], now)
            for case_id, now in self._new.items()
            if now.passes and case_id in self._old and self._old[case_id].passes
        }
        if not self._pairs:
            raise ConfigError(
                "no case has a verdict in both traces; compare two runs of the same cases, "
                "and see `dshlite report` for their errors"
            )
        pairs = self._pairs.values()
        self.changes = {"Pass rate": paired_change([(a.passes, b.passes) for a, b in pairs])}
        if scores := [(a.scores, b.scores) for a, b in pairs if a.scores and b.scores]:
            self.changes["Score"] = paired_change(scores)
        # An error is no zero, but a version that mostly crashes has not held its ground.
        answered = [
            ([100 * bool(was.passes)], [100 * bool(self._new.get(case_id, Samples()).passes)])
            for case_id, was in self._old.items()
            if _was_tried(was)
            and (_was_tried(self._new[case_id]) if case_id in self._new else new.faults)
        ]
        if any(pair != ([100], [100]) for pair in answered):
            self.changes["Answer rate"] = paired_change(answered)

    @property
    def is_worse(self) -> bool:
        return any(change.is_fall for change in self.changes.values())

    def describe(self, all_cases: bool = False) -> str:
        changed = sorted(
            (shift, case_id) for case_id, pair in self._pairs.items() if any(shift := _shift(*pair))
        )
        shown = changed if all_cases else changed[:_MOST_SHOWN]
        blocks = [_describe_case(case_id, *self._pairs[case_id], shift) for shift, case_id in shown]
        if len(shown) < len(changed):
            blocks.append(f"... and {len(changed) - len(shown):,} more changed; -v shows them all.")
        worse = sum(shift < (0, 0) for shift, _ in changed)
        fallen = [name.lower() for name, change in self.changes.items() if change.is_fall]
        verdict = (
            f"WORSE: the {' and the '.join(fallen)} fell by more than noise explains"
            if fallen
            else "OK: no fall beyond what noise explains"
        )
        counts = f"{counted(len(self._pairs), 'case')} paired: {worse:,} worse, "
        counts += f"{len(changed) - worse:,} better"
        return "\n\n".join([*blocks, self._table(), "\n".join([*self._notes(), counts, verdict])])

    def _table(self) -> str:
        rows = [["", "Old", "New", "Change", "95% interval"]]
        for name, (before, after, margin) in self.changes.items():
            unit, gap = "%" * (name != "Score"), after - before
            interval = f"{gap - margin:+.1f} to {gap + margin:+.1f}"
            rows.append(
                [name, f"{before:.1f}{unit}", f"{after:.1f}{unit}", f"{gap:+.1f}", interval]
            )
        old, new = self._reports
        rows.append(
            ["Tokens", f"{old.tokens:,}", f"{new.tokens:,}", f"{new.tokens - old.tokens:+,}", ""]
        )
        times = (
            f"{old.seconds:.2f} s",
            f"{new.seconds:.2f} s",
            f"{new.seconds - old.seconds:+.2f} s",
        )
        return table([*rows, ["Time", *times, ""]])

    def _notes(self) -> Iterator[str]:
        unpaired = {
            "only in the old run": [case for case in self._old if case not in self._new],
            "only in the new run": [case for case in self._new if case not in self._old],
            "left out for an error or a skip": [
                case for case in self._new if case in self._old and case not in self._pairs
            ],
        }
        for why, cases in unpaired.items():
            if cases:
                yield visible(f"Note: {counted(len(cases), 'case')} {why}: {listing(cases)}.")
        for side, report in zip(("old", "new"), self._reports):
            yield from (f"Note, on the {side} run: {fault}." for fault in report.faults)
        old, new = (report.runs[-1].header.get("settings", {}) for report in self._reports)
        for name in sorted({*old, *new} - {"DSH_TRACE"}):
            if old.get(name) != new.get(name):
                yield f"Note: {name} was {old.get(name)!r}, and is now {new.get(name)!r}."


def _was_tried(samples: Samples) -> bool:
    return bool(samples.passes or (samples.latest and samples.latest.outcome == "error"))


def _mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def _shift(old: Samples, new: Samples) -> tuple[float, float]:
    score = _mean(new.scores) - _mean(old.scores) if old.scores and new.scores else 0
    return round(_mean(new.passes) - _mean(old.passes), 2), round(score, 2)


def _describe_case(case_id: str, old: Samples, new: Samples, shift: tuple[float, float]) -> str:
    direction = "WORSE" if shift < (0, 0) else "BETTER"
    lines = [visible(f"{direction} {case_id}: was {_standing(old)}, now {_standing(new)}")]
    before, after = (side.latest.data() if side.latest else {} for side in (old, new))
    texts = {
        "old question": before.get("question") != after.get("question") and before.get("question"),
        "question": after.get("question"),
        "old answer": before.get("answer"),
        "new answer": after.get("answer"),
        "misses": "\n".join(headline(c["message"]) for c in after["failed_checks"]),
    }
    return "\n".join(lines + [labelled(n, text, _MOST_TEXT) for n, text in texts.items() if text])


def _standing(samples: Samples) -> str:
    passes, runs = sum(map(bool, samples.passes)), len(samples.passes)
    verdict = f"{passes} of {runs} passed" if runs > 1 else "passed" if passes else "failed"
    return verdict + (f" (score {_mean(samples.scores):.4g})" if samples.scores else "")
