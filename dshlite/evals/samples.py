"""What a case did each time it was run: the raw material of baselines and comparisons."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..report.detail import Detail


class Samples:
    """An error or a skip says nothing about the answer, and gives no sample."""

    def __init__(self, latest: Detail) -> None:
        self.latest = latest
        self.passes: list[float] = []  # 100 or 0 a run, so that the mean is the pass rate
        self.scores: list[float] = []
        self.lengths: list[int] = []
        self.had_error = False

    @property
    def times_passed(self) -> int:
        return self.passes.count(100)

    @property
    def was_tried(self) -> bool:
        return bool(self.passes) or self.had_error

    def add(self, detail: Detail) -> None:
        self.latest = detail
        self.had_error = self.had_error or detail.outcome == "error"
        if detail.outcome not in ("passed", "failed"):
            return
        self.passes += [100] * detail.passes + [0] * (detail.runs - detail.passes)
        evidence = detail.evidence()
        if detail.shown_score is not None:
            self.scores += evidence.scores or [detail.shown_score]  # a repeated case has several
        if evidence.lengths:
            self.lengths += evidence.lengths
        elif evidence.answer is not None:
            self.lengths.append(len(evidence.answer))


def shared_ids(details: Iterable[Detail]) -> set[str]:
    """The IDs that more than one case file uses, as any two numbered files do."""
    suites: dict[str, str] = {}
    return {d.id for d in details if suites.setdefault(d.id, d.suite) != d.suite}


def name_with_suite(detail: Detail) -> str:
    return f"{detail.suite}: {detail.id}" if detail.suite else detail.id


def samples_by_case(details: Iterable[Detail], shared: Collection[str]) -> dict[str, Samples]:
    """A case goes by its ID, so that its file may move, unless that ID is among the `shared`."""
    cases: dict[str, Samples] = {}
    for detail in details:
        name = name_with_suite(detail) if detail.id in shared else detail.id
        cases.setdefault(name, Samples(detail)).add(detail)
    return cases
