"""Turn a file's rows into cases, and refuse a faulty file before any call is made."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..errors import ConfigError
from .columns import (
    FIELD_BY_BORROWED_NAME,
    FIELDS,
    OPEN_TO_OWN_USE,
    doubt_about,
    field_of,
    known_elsewhere_as,
    misspelt_check,
    plain_name,
)
from .tables import Table

_LONGEST_HEADER = 40
_UNNAMED = r"column \d+|Unnamed: \d+"  # as we and pandas call a column without a header
_TOTALS = frozenset({"Total", "TOTAL", "total", "Sum", "合计", "总计"})


# Its place, such as "row 3"; the fields that are filled in; and the columns that are no field.
FileRow = tuple[str, dict[str, Any], dict[str, Any]]


class CaseFile:
    """Iterating reads the rows.

    With `own_checks` a test reads the row itself, so `prompt` or `expected` is a fair column.
    """

    def __init__(
        self,
        path: str,
        encoding: str = "utf-8",
        sheet: str | None = None,
        *,
        own_checks: bool = False,
    ) -> None:
        self.table = Table(path, encoding, sheet, _names_a_field)
        self.fields: set[str] = set()  # that the file has, filled or not
        self.unchecked: dict[str, str] = {}  # where each other column first holds something
        self.borrowed: dict[str, str] = {}  # the field of each column with another tool's name
        self._own_checks = own_checks
        self._layouts: dict[tuple[str, ...], list[str | None]] = {}

    def __iter__(self) -> Iterator[FileRow]:
        places: dict[str, str] = {}
        for number, (place, cells) in enumerate(self.table, 1):
            fields, others = self._read(place, cells)
            case_id = fields.setdefault("case_id", f"case-{number}")
            if case_id in _TOTALS and fields.keys().isdisjoint(("question", "answer")):
                raise self.table.error(place, "this is a row of totals, not a case; delete it")
            if case_id in places:
                used = f"the ID {case_id!r} is already used in {places[case_id]}; change one"
                raise self.table.error(place, used)
            places[case_id] = place
            yield place, fields, others
        if not places:
            raise ConfigError(f"{self.table.name} holds no cases; add at least one")

    def _read(self, place: str, cells: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        headers = tuple(cells)
        layout = self._layouts.get(headers) or self._layout(place, headers)
        fields, others = {}, {}
        for field, (header, cell) in zip(layout, cells.items()):
            is_filled = cell.strip() if type(cell) is str else cell is not None
            if field is None:
                others[header] = cell
                if is_filled and header not in self.unchecked and cell not in ([], "[]"):
                    self._leave_unchecked(place, header, headers)
            elif is_filled:
                try:
                    value = FIELDS[field].read(cell)
                except (ValueError, TypeError) as error:
                    if not (self._own_checks and field in OPEN_TO_OWN_USE):
                        raise self.table.error(place, f"{header}: {error}") from None
                    value = cell
                if value != [] or field == "tool_calls":  # there, [] asks that no tool be called
                    fields[field] = value
        return fields, others

    def _layout(self, place: str, headers: tuple[str, ...]) -> list[str | None]:
        """The field of each header. The rows of a JSON file may each have their own."""
        layout = self._layouts[headers] = [self._field_of(header) for header in headers]
        first_headers: dict[str, str] = {}
        for header, field in zip(headers, layout):
            if field and first_headers.setdefault(field, header) != header:
                twice = f"{first_headers[field]!r} and {header!r} are both {field}; keep one"
                raise self.table.error(place, twice)
        self.fields.update(first_headers)
        return layout

    def _field_of(self, header: str) -> str | None:
        if not self._own_checks and (field := FIELD_BY_BORROWED_NAME.get(plain_name(header))):
            self.borrowed[header] = field
            return field
        return field_of(header)

    def _leave_unchecked(self, place: str, header: str, headers: tuple[str, ...]) -> None:
        doubt = misspelt_check(header) if self._own_checks else doubt_about(header, self.fields)
        if _may_continue_keywords(header, headers):
            doubt = "it has no name, and may hold more of the keywords on its left"
        if doubt:
            raise self.no_field(place, header, doubt)
        self.unchecked[header] = place

    def no_field(self, place: str, header: str, doubt: str) -> ConfigError:
        return self.table.error(
            place,
            f"{header!r} is not a field; {doubt}\n"
            "  To keep it unchecked, add 'note' or '备注' to its name",
        )


def _may_continue_keywords(header: str, headers: tuple[str, ...]) -> bool:
    """As when a header was merged over several columns, with one keyword in each."""
    if not re.fullmatch(_UNNAMED, header):
        return False
    on_its_left = headers[: headers.index(header)]
    named = [name for name in on_its_left if not re.fullmatch(_UNNAMED, name)]
    return bool(named) and field_of(named[-1]) in ("expected_keywords", "forbidden_keywords")


def _names_a_field(header: str) -> bool:
    return len(header) <= _LONGEST_HEADER and bool(field_of(header) or known_elsewhere_as(header))
