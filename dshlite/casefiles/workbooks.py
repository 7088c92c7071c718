"""The rows of a workbook's sheet, as its reader sees them. This module needs openpyxl."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape

from ..errors import ConfigError
from ..text.display import listing
from ..text.folding import fold
from .grids import MOST_TITLE_ROWS, IsField, Rows, column_names, header_fit, is_filled, no_rows
from .number_formats import show_moment, show_number
from .sheet_xml import Merge, merges_and_uncomputed

_MOST_UNPACKED_BYTES = 1_000_000_000
_MOST_COLUMNS = 1000
# The date formats that a file gives by number alone. Those that follow the reader's locale are
# written as ISO dates. The others are those of a Chinese Excel, which openpyxl does not know.
_BUILT_IN_DATES = {
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd h:mm",
    30: "m-d-yy",
    31: "yyyy年m月d日",
    32: "h时mm分",
    33: "h时mm分ss秒",
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    **dict.fromkeys((34, 55), "上午/下午h时mm分"),
    **dict.fromkeys((35, 56), "上午/下午h时mm分ss秒"),
}
_SYSTEM_DATES = ("[$-f800]", "[$-x-sysdate]")  # these follow the reader's locale too

Grid = dict[int, list[str]]  # the rows that hold something, by their number


class Unreadable(str):
    """The best that can be shown of a cell. In a field, it is refused with `why`."""

    why: str


def read_sheet(path: str, name: str | None, is_field: IsField) -> tuple[str, list[str], Rows]:
    """The name of the sheet that is read, those of the sheets passed over, and the rows."""
    with _opened(path) as (archive, sheets):
        if name is None:
            name, others = _choose_sheet(path, sheets, is_field)
        else:
            name, others = _find_sheet(path, list(sheets), name), []
        grid = dict(_filled_rows(sheets[name]))
        merges, uncomputed = merges_and_uncomputed(archive, name)
    source = f"{path}, sheet {name!r}"
    if uncomputed:
        raise ConfigError(
            f"{source}: {uncomputed[0]} is a formula with no stored value; open the workbook "
            "in a spreadsheet program and save it, or paste the values"
        )
    return name, others, _rows(grid, merges, source, is_field)


@contextmanager
def _opened(path: str) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    """The workbook's files, and its sheets by their title."""
    try:
        with ZipFile(path) as archive, warnings.catch_warnings():
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise ConfigError(f"{path} unpacks to over 1 GB; split it into several files")
            warnings.simplefilter("ignore")  # about styles and drop-down lists, which go unread
            with closing(load_workbook(path, read_only=True, data_only=True)) as book:
                if not book.worksheets:  # openpyxl finds none in a Strict Open XML file
                    raise ConfigError(
                        f"{path} has no sheet that can be read; save it as an ordinary Excel "
                        "Workbook (.xlsx), and not as Strict Open XML"
                    )
                yield archive, {sheet.title: sheet for sheet in book.worksheets}
    except ConfigError:
        raise
    except Exception as error:  # a damaged file raises nearly anything
        raise ConfigError(
            f"{path} cannot be read as a workbook ({error}); open it, remove any password, "
            "and save as .xlsx again, or save as CSV UTF-8"
        ) from None


def _find_sheet(path: str, titles: list[str], name: str) -> str:
    matches = [name] if name in titles else [t for t in titles if fold(t) == fold(name)]
    if len(matches) != 1:
        raise ConfigError(f"{path} has no sheet {name!r}; its sheets are {_quoted(titles)}")
    return matches[0]


def _choose_sheet(path: str, sheets: dict[str, Any], is_field: IsField) -> tuple[str, list[str]]:
    """The one visible sheet with a header, and the others, such as a cover or a legend."""
    known_names = {}
    for title, sheet in sheets.items():
        top = [row for _, row in islice(_filled_rows(sheet), MOST_TITLE_ROWS)]
        if top and sheet.sheet_state == "visible":
            known_names[title] = max(header_fit(row, 0, is_field).known_names for row in top)
    if not known_names:
        raise no_rows(path)
    candidates = [title for title, known in known_names.items() if known > 1] or list(known_names)
    if len(candidates) > 1:
        raise ConfigError(
            f"{path} has several sheets that could be meant: {_quoted(candidates)}; "
            "name one with --sheet, or with sheet= in @cases"
        )
    return candidates[0], [title for title in known_names if title not in candidates]


def _quoted(titles: list[str]) -> str:
    return listing([repr(title) for title in titles], most=50)


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some writers state too few, which would drop cases
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_shown(cell) for cell in cells[:_MOST_COLUMNS]]
        while row and not row[-1]:
            row.pop()
        if is_filled(row):
            yield number, row


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return _unreadable(cell, f"shows the error {value}; mend its formula")
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    date_code = _BUILT_IN_DATES.get(cell.style_array.numFmtId)
    code = cell.number_format or "General"
    if code.lower().startswith(_SYSTEM_DATES):
        date_code = "yyyy-mm-dd"
    try:
        if not isinstance(value, (int, float)):
            return show_moment(value, date_code or code)
        if date_code:
            return show_moment(from_excel(value, cell.parent.parent.epoch), date_code)
        return show_number(value, code)
    except (ValueError, ArithmeticError):
        problem = f"has the number format {code!r}, which cannot be followed"
        return _unreadable(cell, f"{problem}; format the cell as text and retype it")


def _unreadable(cell: Any, problem: str) -> Unreadable:
    shown = Unreadable(cell.value)
    shown.why = f"{cell.coordinate} {problem}"
    return shown


def _put(row: list[str], column: int, value: str) -> None:
    row.extend([""] * (column + 1 - len(row)))
    row[column] = value


def _rows(grid: Grid, merges: list[Merge], source: str, is_field: IsField) -> Rows:
    if not grid:
        raise no_rows(source)
    _fill_merged(grid, merges, is_field)
    numbers = sorted(grid)
    top = max(numbers[:MOST_TITLE_ROWS], key=lambda n: header_fit(grid[n], n, is_field))
    header = grid[top]
    headings = _section_headings(grid, merges, width=sum(map(bool, header)))
    body = [n for n in numbers if n > top and n not in headings and grid[n] != header]
    names = _names_by_column(header, [grid[number] for number in body], source)
    for number in body:
        cells = grid.pop(number)
        row = {name: cells[at] if at < len(cells) else "" for at, name in names.items()}
        for name, cell in row.items():
            if isinstance(cell, Unreadable):
                if is_field(name):
                    raise ConfigError(f"{source}, row {number}: {name}: {cell.why}")
                row[name] = str(cell)
        yield f"row {number}", row


def _fill_merged(grid: Grid, merges: list[Merge], is_field: IsField) -> None:
    """A merged cell holds for each of its rows, and a merged header for each of its columns."""
    for merge in merges:
        first_row = grid.get(merge.top, [])
        value = first_row[merge.left - 1] if merge.left <= len(first_row) else ""
        if not value:
            continue
        is_header = merge.top <= MOST_TITLE_ROWS and is_field(value)
        right = min(merge.right, _MOST_COLUMNS) if is_header else merge.left
        # A row with nothing of its own is only the lower part of a tall one, and is not in `grid`.
        for number in filter(grid.__contains__, range(merge.top, merge.bottom + 1)):
            for column in range(merge.left - 1, right):
                _put(grid[number], column, value)


def _section_headings(grid: Grid, merges: list[Merge], width: int) -> set[int]:
    """The rows that are one cell, merged across most of the table."""
    wide = (merge.top for merge in merges if merge.right - merge.left >= max(width // 2, 1))
    return {number for number in wide if len(set(grid.get(number, ())) - {""}) == 1}


def _names_by_column(header: list[str], body: list[list[str]], source: str) -> dict[int, str]:
    """An empty column is left out if it has no name of its own, as in a margin."""
    used = {column for cells in body for column, cell in enumerate(cells) if cell.strip()}
    width = max(len(header), max(used, default=0) + 1)
    titles = header + [""] * (width - len(header))
    for column, title in enumerate(titles):
        if column not in used and title in titles[:column]:
            titles[column] = ""
    names = column_names(titles, source)
    return {at: name for at, name in enumerate(names) if at in used or titles[at].strip()}
