"""What a case did each time it was run: the raw material of baselines and comparisons."""

from __future__ import annotations

from collections.abc import Iterable

from ..report.detail import Detail


class Samples:
    def __init__(self) -> None:
        self.passes: list[float] = []  # 100 or 0 a run, so that the mean is the pass rate
        self.scores: list[float] = []
        self.lengths: list[int] = []
        self.latest: Detail | None = None


def samples_by_case(details: Iterable[Detail]) -> dict[str, Samples]:
    """An error or a skip says nothing about the answer, and gives no sample."""
    cases: dict[str, Samples] = {}
    for detail in details:
        samples = cases.setdefault(detail.id, Samples())
        samples.latest = detail
        if detail.outcome not in ("passed", "failed"):
            continue
        data = detail.data()
        passes = data.get("passes", data["passed"])
        samples.passes += [100] * passes + [0] * (data.get("runs", 1) - passes)
        samples.scores += data.get("scores") or ([] if detail.score is None else [detail.score])
        answer = data.get("answer")
        samples.lengths += data.get("lengths") or ([] if answer is None else [len(answer)])
    return cases
