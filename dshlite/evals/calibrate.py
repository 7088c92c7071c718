"""Choose a similarity threshold from pairs of texts labelled same or different."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from .. import checks
from ..casefiles.fields import plain_name
from ..casefiles.tables import read_rows
from ..checks.result import DEFAULT_SIMILARITY
from ..errors import ConfigError
from ..report.terminal import table
from ..text.folding import fold

_COLUMNS = {
    "a": ("a", "answer", "text1", "sentence1", "回答", "文本1"),
    "b": ("b", "expected", "reference", "text2", "sentence2", "参考答案", "文本2"),
    "label": ("label", "same", "标签"),
}
_LABELS = {
    **dict.fromkeys(("same", "true", "yes", "1", "1.0", "相同", "是"), True),
    **dict.fromkeys(("different", "false", "no", "0", "0.0", "不同", "否"), False),
}
_BAR = 24
_FEW_PAIRS = 30


def read_pairs(path: str, encoding: str) -> Iterator[tuple[str, str, bool]]:
    known = {name for names in _COLUMNS.values() for name in names}
    for place, row in read_rows(path, encoding, lambda header: plain_name(header) in known):
        cells = {plain_name(name): "" if cell is None else str(cell) for name, cell in row.items()}
        pair = {
            column: next((cells[name] for name in names if name in cells), "")
            for column, names in _COLUMNS.items()
        }
        for column, cell in pair.items():
            if not cell.strip():
                raise ConfigError(f"{path}, {place}: no {column!r}; a pair has a, b and label")
        if fold(pair["label"]) not in _LABELS:
            raise ConfigError(f"{path}, {place}: label {pair['label']!r} is not same or different")
        yield pair["a"], pair["b"], _LABELS[fold(pair["label"])]


def calibrate(path: str, encoding: str, scorer: Any) -> str:
    pairs = list(read_pairs(path, encoding))
    if len({is_same for _, _, is_same in pairs}) < 2:
        raise ConfigError(f"{path} needs pairs of both kinds; add some same and some different")
    scores = [(checks.similar(a, b, 0, scorer=scorer).score or 0, kind) for a, b, kind in pairs]
    same, different = (sorted(s for s, kind in scores if kind is side) for side in (True, False))

    def errors(threshold: float) -> tuple[float, float]:
        false_passes = 1 - bisect_left(different, threshold) / len(different)
        return false_passes, bisect_left(same, threshold) / len(same)

    # The fewest errors; then the fewest false passes; then the middle of the gap that remains.
    costs = {n / 100: (round(sum(errors(n / 100)), 9), errors(n / 100)[0]) for n in range(1, 101)}
    least = min(costs.values())
    equals = [threshold for threshold, cost in costs.items() if cost == least]
    best = equals[len(equals) // 2]
    rows = [["", "Threshold", "False passes", "False failures"]]
    for name, threshold in (("Recommended", best), ("Default", DEFAULT_SIMILARITY)):
        rows.append([name, f"{threshold:.2f}", *(f"{rate:.1%}" for rate in errors(threshold))])
    notes = [f"Recommended threshold: {best:.2f}"]
    if min(len(same), len(different)) < _FEW_PAIRS:
        notes.append(f"Note: with under {_FEW_PAIRS} pairs of a kind, these rates are rough.")
    if best < DEFAULT_SIMILARITY:
        notes.append(
            f"Note: a built-in scorer holds a contradiction just under {DEFAULT_SIMILARITY}, "
            "so a lower threshold lets it pass."
        )
    return "\n\n".join([_histograms(same, different), table(rows), "\n".join(notes)])


def _histograms(same: list[float], different: list[float]) -> str:
    rows = [["Score", f"Same ({len(same):,})", f"Different ({len(different):,})"]]
    for tenth in range(9, -1, -1):
        row = [f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}"]
        for scores in (same, different):
            count = sum(min(max(int(score * 10), 0), 9) == tenth for score in scores)
            row.append(f"{'#' * -(-_BAR * count // len(scores))} {count}" if count else "")
        rows.append(row)
    return table(rows, left=3)
