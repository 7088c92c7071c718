"""Choose a similarity threshold from pairs of texts labelled same or different."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil
from typing import Any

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
_KINDS = {
    **dict.fromkeys(("same", "true", "yes", "y", "1", "1.0", "相同", "是"), "same"),
    **dict.fromkeys(("different", "false", "no", "n", "0", "0.0", "不同", "否"), "different"),
}
_LONGEST_BAR = 24
_FEW_PAIRS = 30


def calibrate(path: str, encoding: str, sheet: str | None, scorer: Any) -> str:
    """Both distributions of scores, the error rates, and the recommendation."""
    pairs = _read_pairs(path, encoding, sheet)
    if not all(pairs.values()):
        raise ConfigError("the file needs pairs of both kinds; add some same and some different")

    def scores(kind: str) -> list[float]:
        return sorted(checks.similar(a, b, 0, scorer=scorer).score or 0 for a, b in pairs[kind])

    same, different = scores("same"), scores("different")

    def error_rates(threshold: float) -> tuple[float, float]:
        """Of false passes, and of false failures."""
        false_passes = 1 - bisect_left(different, threshold) / len(different)
        return false_passes, bisect_left(same, threshold) / len(same)

    # The fewest errors; then the fewest false passes; then the middle of the gap that remains.
    rates = {hundredths / 100: error_rates(hundredths / 100) for hundredths in range(1, 101)}
    costs = {threshold: (round(sum(both), 9), both[0]) for threshold, both in rates.items()}
    equally_good = [threshold for threshold in costs if costs[threshold] == min(costs.values())]
    best = equally_good[len(equally_good) // 2]
    rows = [["", "Threshold", "False passes", "False failures"]]
    for name, threshold in (("Recommended", best), ("Default", DEFAULT_SIMILARITY)):
        rows.append([name, f"{threshold:.2f}", *(f"{rate:.1%}" for rate in error_rates(threshold))])
    advice = _advice(best, min(len(same), len(different)))
    return "\n\n".join([_histograms(same, different), table(rows), "\n".join(advice)])


def _read_pairs(path: str, encoding: str, sheet: str | None) -> dict[str, list[tuple[str, str]]]:
    """The answer and the expected text of each pair, under "same" or "different"."""
    headers = [name for names in _COLUMNS.values() for name in names]
    file = Table(path, encoding, sheet, lambda header: plain_name(header) in headers)
    pairs: dict[str, list[tuple[str, str]]] = {"same": [], "different": []}
    for place, row in file:
        cells = {plain_name(name): "" if cell is None else str(cell) for name, cell in row.items()}
        found = {}
        for column, names in _COLUMNS.items():
            found[column] = next((cells[name] for name in names if name in cells), "")
            if not found[column].strip():
                raise file.error(place, f"no {column!r}; a pair has a, b and label")
        if not (kind := _KINDS.get(fold(found["label"]))):
            raise file.error(place, f"label {found['label']!r} is not same or different")
        pairs[kind].append((found["a"], found["b"]))
    return pairs


def _histograms(same: list[float], different: list[float]) -> str:
    def bar(scores: list[float], tenth: int) -> str:
        count = sum(min(max(int(score * 10), 0), 9) == tenth for score in scores)
        return f"{'#' * ceil(_LONGEST_BAR * count / len(scores))} {count}" if count else ""

    rows = [["Score", f"Same ({len(same):,})", f"Different ({len(different):,})"]]
    for tenth in reversed(range(10)):
        label = f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}"
        rows.append([label, bar(same, tenth), bar(different, tenth)])
    return table(rows, left=3)


def _advice(best: float, fewest_pairs: int) -> Iterator[str]:
    yield f"Recommended threshold: {best:.2f}"
    if fewest_pairs < _FEW_PAIRS:
        yield f"Note: with under {_FEW_PAIRS} pairs of a kind, these rates are rough."
    if best < DEFAULT_SIMILARITY:
        yield (
            f"Note: a built-in scorer holds a contradiction just under {DEFAULT_SIMILARITY}, "
            "so a lower threshold lets it pass."
        )
