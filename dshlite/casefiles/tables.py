"""The rows of a JSON, JSON Lines, CSV or TSV file or a workbook, whatever they hold."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, TextIO

from ..errors import ConfigError
from .grids import IsField, Rows
from .json_files import read_json, read_json_lines

_MOST_BYTES = 1_000_000_000
_WORKBOOKS = (".xlsx", ".xlsm")
_TEXT_FILES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")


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
        if sheet is not None and self._kind not in _WORKBOOKS:
            raise ConfigError(f"{path} is no workbook, so it has no sheet {sheet!r}; drop --sheet")

    @property
    def name(self) -> str:
        return self.path if self.sheet is None else f"{self.path}, sheet {self.sheet!r}"

    def error(self, place: str, message: str) -> ConfigError:
        return ConfigError(f"{self.name}, {place}: {message}")

    def __iter__(self) -> Iterator[tuple[str, dict[str, Any]]]:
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
            from .workbooks import read_sheet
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
            with self._open() as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                if self._kind == ".json":
                    yield from read_json(file, self.path)
                elif self._kind in (".jsonl", ".ndjson"):
                    yield from read_json_lines(file, self.path)
                else:
                    from .csv_files import read_csv

                    yield from read_csv(file, self.path, self._is_field)
        except UnicodeError:
            raise ConfigError(
                f"{self.path} is not {self._encoding} text; save it as UTF-8, or name its encoding "
                "with --encoding (gb18030 from a Chinese Excel, cp1252 from a Western one, "
                "or utf-16)"
            ) from None

    def _open(self) -> TextIO:
        try:
            return open(self.path, encoding=self._encoding)
        except LookupError as error:
            raise ConfigError(
                f"{error}; give --encoding a name such as gb18030 or utf-16"
            ) from None
