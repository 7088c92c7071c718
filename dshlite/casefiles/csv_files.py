"""The rows of a CSV or TSV file, as people and spreadsheets save it."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterable
from itertools import chain, islice
from typing import TextIO

from ..errors import ConfigError
from .grids import MOST_TITLE_ROWS, IsField, Rows, column_names, header_fit, is_filled, no_rows

_LONGEST_CELL = 1_000_000_000


def read_csv(file: TextIO, path: str, is_field: IsField) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    top = list(islice(file, MOST_TITLE_ROWS))
    if top and "\0" in top[0]:
        raise UnicodeError  # UTF-16 without a BOM
    delimiter, titles = _find_header(top, path, is_field)
    body = _parse(chain(top[titles:], file), delimiter, path, titles)
    header = body.popleft()
    names = column_names(_fitted(header, body), path)
    number = titles + 1
    while body:  # each row is let go of as it is read, which halves the peak memory
        cells = body.popleft()
        number += 1
        if not is_filled(cells) or cells == header:
            continue
        if len(cells) != len(names):
            raise ConfigError(
                f"{path}, row {number}: it has {len(cells)} cells and the header has {len(names)}; "
                f"put double quotes round a cell that holds {delimiter!r}, "
                "and keep the separator of an empty cell"
            )
        yield f"row {number}", dict(zip(names, cells))


def _find_header(lines: list[str], path: str, is_field: IsField) -> tuple[str, int]:
    """The separator and the line that give the most known names."""
    candidates = []
    for index, line in enumerate(lines):
        for delimiter in ",;\t":
            reader = csv.reader(
                [line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True
            )
            cells = next(reader, [])
            if is_filled(cells) and not line.lower().startswith("sep="):
                candidates.append(
                    (header_fit(cells, index, is_field), len(cells), delimiter, index)
                )
    if not candidates:
        raise no_rows(path)
    _, _, delimiter, index = max(candidates)
    return delimiter, index


def _parse(lines: Iterable[str], delimiter: str, path: str, titles: int) -> deque[list[str]]:
    rows: deque[list[str]] = deque()
    try:
        rows.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:  # read leniently, a stray quote would swallow the cases below it
        raise ConfigError(
            f"{path}, row {titles + len(rows) + 1}: a quote is never closed, or text follows it; "
            'put the whole cell in double quotes, and write each " inside it as ""'
        ) from None
    return rows


def _fitted(header: list[str], body: Iterable[list[str]]) -> list[str]:
    """A separator at the end of every row, or of the header alone, is a habit and not a shift."""
    rows = [cells for cells in body if any(cells) and cells != header]
    if len(rows) > 1 and all(len(cells) == len(header) + 1 and not cells[-1] for cells in rows):
        return [*header, ""]
    if not header[-1].strip() and all(len(cells) == len(header) - 1 for cells in rows):
        return header[:-1]
    return header
