"""Choose a similarity threshold from pairs of texts labelled same or different."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

from .. import checks
from ..casefiles.columns import plain_name
from ..casefiles.tables import Table
from ..checks.result import DEFAULT_SIMILARITY
from ..errors import ConfigError
from ..report.console import table
from ..text.folding import fold

_COLUMNS = {
    "a": ("a", "answer", "text1", "sentence1", "回答", "文本1"),
    "b": ("b", "expected", "reference", "text2", "sentence2", "参考答案", "文本2"),
    "label": ("label", "same", "标签"),
}
_COLUMN_BY_NAME = {name: column for column, names in _COLUMNS.items() for name in names}
_IS_SAME = {
    **dict.fromkeys(("same", "true", "yes", "y", "1", "1.0", "相同", "是"), True),
    **dict.fromkeys(("different", "false", "no", "n", "0", "0.0", "不同", "否"), False),
}
_LONGEST_BAR = 24
_FEW_PAIRS = 30


class Pair(NamedTuple):
    answer: str
    expected: str
    is_same: bool


class Scores(NamedTuple):
    """Those of each kind of pair, in rising order."""

    same: list[float]
    different: list[float]

    def false_passes(self, threshold: float) -> float:
        return 1 - bisect_left(self.different, threshold) / len(self.different)

    def false_failures(self, threshold: float) -> float:
        return bisect_left(self.same, threshold) / len(self.same)


def read_pairs(path: str, encoding: str, sheet: str | None) -> Iterator[Pair]:
    file = Table(path, encoding, sheet, lambda header: plain_name(header) in _COLUMN_BY_NAME)
    for place, row in file:
        cells = {plain_name(name): "" if cell is None else str(cell) for name, cell in row.items()}
        found = []
        for column, names in _COLUMNS.items():
            found.append(next((cells[name] for name in names if name in cells), ""))
            if not found[-1].strip():
                raise file.error(place, f"no {column!r}; a pair has a, b and label")
        answer, expected, label = found
        if fold(label) not in _IS_SAME:
            raise file.error(place, f"label {label!r} is not same or different")
        yield Pair(answer, expected, _IS_SAME[fold(label)])


def calibrate(pairs: list[Pair], scorer: Any) -> str:
    """Both distributions of scores, the error rates, and the recommendation."""
    if len({pair.is_same for pair in pairs}) < 2:
        raise ConfigError("the file needs pairs of both kinds; add some same and some different")
    scores = Scores([], [])
    for answer, expected, is_same in pairs:
        score = checks.similar(answer, expected, 0, scorer=scorer).score or 0
        (scores.same if is_same else scores.different).append(score)
    scores.same.sort()
    scores.different.sort()
    best = _best_threshold(scores)
    return "\n\n".join([_histograms(scores), _error_rates(scores, best), _advice(scores, best)])


def _best_threshold(scores: Scores) -> float:
    """The fewest errors; then the fewest false passes; then the middle of the gap that remains."""

    def cost(threshold: float) -> tuple[float, float]:
        false_passes = scores.false_passes(threshold)
        return round(false_passes + scores.false_failures(threshold), 9), false_passes

    thresholds = [hundredths / 100 for hundredths in range(1, 101)]
    least = min(map(cost, thresholds))
    equally_good = [threshold for threshold in thresholds if cost(threshold) == least]
    return equally_good[len(equally_good) // 2]


def _histograms(scores: Scores) -> str:
    rows = [["Score", f"Same ({len(scores.same):,})", f"Different ({len(scores.different):,})"]]
    for tenth in reversed(range(10)):
        label = f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}"
        rows.append([label, _bar(scores.same, tenth), _bar(scores.different, tenth)])
    return table(rows, left=3)


def _bar(scores: list[float], tenth: int) -> str:
    count = sum(min(max(int(score * 10), 0), 9) == tenth for score in scores)
    return f"{'#' * ceil(_LONGEST_BAR * count / len(scores))} {count}" if count else ""


def _error_rates(scores: Scores, best: float) -> str:
    rows = [["", "Threshold", "False passes", "False failures"]]
    for name, threshold in (("Recommended", best), ("Default", DEFAULT_SIMILARITY)):
        rates = scores.false_passes(threshold), scores.false_failures(threshold)
        rows.append([name, f"{threshold:.2f}", *(f"{rate:.1%}" for rate in rates)])
    return table(rows)


def _advice(scores: Scores, best: float) -> str:
    lines = [f"Recommended threshold: {best:.2f}"]
    if min(len(scores.same), len(scores.different)) < _FEW_PAIRS:
        lines.append(f"Note: with under {_FEW_PAIRS} pairs of a kind, these rates are rough.")
    if best < DEFAULT_SIMILARITY:
        lines.append(
            f"Note: a built-in scorer holds a contradiction just under {DEFAULT_SIMILARITY}, "
            "so a lower threshold lets it pass."
        )
    return "\n".join(lines)
