"""The rows of a CSV, TSV, JSON or JSON Lines file or a workbook, as people really save them."""

from __future__ import annotations

import csv
import json
import os
from collections.abc import Iterable
from itertools import chain, islice
from sys import intern
from typing import Any, TextIO

from ..errors import ConfigError
from .columns import MOST_TITLE_ROWS, IsField, Rows, column_names, header_fit, is_filled, no_rows

_MOST_BYTES = 1_000_000_000
_WORKBOOKS = (".xlsx", ".xlsm")
_TEXT_FILES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
_JSON_RULES = (
    "a .json file holds one list, and a .jsonl file one object a line; "
    r"look for a missing quote or bracket, a comment, a comma too many, or a \ that is not doubled"
)


class Table:
    """Iterating gives each row's place in the file, and its cells by their column's name.

    `is_field` knows a column's name when it sees one, which tells the header from a title above it.
    """

    def __init__(self, path: str, encoding: str, sheet: str | None, is_field: IsField) -> None:
        self.path = path
        self.sheet = sheet  # once a workbook is read, the sheet that was chosen
        self.unread_sheets: list[str] = []  # that hold something, if the user named none
        self._encoding = encoding
        self._is_field = is_field
        self._kind = os.path.splitext(path)[1].lower()
        if self._kind not in _WORKBOOKS + _TEXT_FILES:
            raise ConfigError(
                f"{path}: only .xlsx, .csv, .tsv, .json and .jsonl files can be read; "
                "from a spreadsheet, save as .xlsx or save as CSV UTF-8"
            )
        try:
            "".encode(encoding)
        except LookupError as error:
            raise ConfigError(f"{error}; give --encoding a name such as gb18030") from None
        if sheet is not None and self._kind not in _WORKBOOKS:
            raise ConfigError(f"{path} is no workbook, so it has no sheet {sheet!r}; drop --sheet")

    @property
    def name(self) -> str:
        return self.path if self.sheet is None else f"{self.path}, sheet {self.sheet!r}"

    def error(self, place: str, message: str) -> ConfigError:
        return ConfigError(f"{self.name}, {place}: {message}")

    def __iter__(self) -> Rows:
        try:
            if os.path.getsize(self.path) > _MOST_BYTES:
                raise ConfigError(f"{self.path} is over 1 GB; split it into several files")
            yield from self._workbook_rows() if self._kind in _WORKBOOKS else self._text_rows()
        except OSError as error:
            raise ConfigError(
                f"cannot read {self.path}: {error.strerror}; check the path"
            ) from None

    def _workbook_rows(self) -> Rows:
        try:
            from .xlsx import read_sheet
        except ModuleNotFoundError:
            raise ConfigError(
                f"{self.path} is a workbook, and reading one needs openpyxl; "
                "run `pip install openpyxl` (it is the extra `dshlite[xlsx]`), "
                "or save the sheet as CSV UTF-8"
            ) from None
        self.sheet, self.unread_sheets, rows = read_sheet(self.path, self.sheet, self._is_field)
        return rows

    def _text_rows(self) -> Rows:
        try:
            with open(self.path, encoding=self._encoding) as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                if self._kind == ".json":
                    yield from _json_rows(file.read(), self.path)
                elif self._kind in (".jsonl", ".ndjson"):
                    yield from _json_lines_rows(file, self.path)
                else:
                    yield from _csv_rows(file, self.path, self._is_field)
        except UnicodeError:
            raise ConfigError(
                f"{self.path} is not {self._encoding} text; save it as UTF-8, or name its encoding "
                "with --encoding (gb18030 from a Chinese Excel, cp1252 from a Western one, "
                "or utf-16)"
            ) from None


def _csv_rows(file: TextIO, path: str, is_field: IsField) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), _MOST_BYTES))
    top = list(islice(file, MOST_TITLE_ROWS))
    if top and "\0" in top[0]:
        raise UnicodeError  # UTF-16 without a BOM
    delimiter, titles = _find_header(top, path, is_field)
    header, *body = _parse_csv(chain(top[titles:], file), delimiter, path, titles)
    names = column_names(_fitted(header, body), path)
    for number, cells in enumerate(body, titles + 2):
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
    for index, line in enumerate(line.replace("\0", "") for line in lines):  # as Python 3.9 needs
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if is_filled(cells) and not line.lower().startswith("sep="):
                fit = header_fit(cells, index, is_field)
                candidates.append((fit, len(cells), delimiter, index))
    if not candidates:
        raise no_rows(path)
    _, _, delimiter, index = max(candidates)
    return delimiter, index


def _parse_csv(lines: Iterable[str], delimiter: str, path: str, titles: int) -> list[list[str]]:
    rows: list[list[str]] = []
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


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        names = [name for name, _ in pairs]
        repeated = next(name for name in fields if names.count(name) > 1)
        raise ValueError(f"{repeated!r} is given twice in one object; keep one")
    for value in fields.values():
        if type(value) is list:  # a large file repeats its keywords, and one copy of each will do
            value[:] = [intern(item) if type(item) is str else item for item in value]
    return fields


_decoder = json.JSONDecoder(object_pairs_hook=_as_object)


def _json_lines_rows(file: TextIO, path: str) -> Rows:
    for number, line in enumerate(file, 1):
        if line.strip():
            yield _as_row(_parse_json(line.rstrip(), path, number), path, f"line {number}")


def _json_rows(text: str, path: str) -> Rows:
    items = _parse_json(text, path)
    if isinstance(items, dict) and items.keys() == {"cases"}:
        items = items["cases"]
    if not isinstance(items, list):
        raise ConfigError(f"{path}: expected a list of objects; write it as [{{...}}, {{...}}]")
    items.reverse()  # so that each is let go of once it is read
    for number in range(1, len(items) + 1):
        yield _as_row(items.pop(), path, f"row {number}")


def _parse_json(text: str, path: str, first_line: int = 1) -> Any:
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise ConfigError(f"{path}, {where}: not valid JSON ({error.msg}); {_JSON_RULES}") from None
    except RecursionError:
        raise ConfigError(f"{path}: the JSON is nested too deeply; flatten it") from None
    except ValueError as error:
        raise ConfigError(f"{path}, from line {first_line}: {error}") from None


def _as_row(value: object, path: str, place: str) -> tuple[str, dict[str, Any]]:
    if not isinstance(value, dict):
        raise ConfigError(f"{path}, {place}: expected an object, {{...}}, found {value!r:.60}")
    return place, value
