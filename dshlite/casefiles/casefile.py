"""Turn a file's rows into cases, and refuse a faulty file before any call is made."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import ConfigError
from .columns import (
    FIELD_BY_BORROWED_NAME,
    FIELDS,
    NOTE,
    OPEN_TO_OWN_USE,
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

    With `own_checks` a test reads the row itself, so `prompt` or `expected` is a fair column, and
    the first fault is raised. For `eval`, each column's first fault is kept in `faults`, so that
    one refusal can give them all. `columns` has the field that the user chose for some headers.
    """

    def __init__(
        self,
        path: str,
        encoding: str = "utf-8",
        sheet: str | None = None,
        *,
        own_checks: bool = False,
        columns: Mapping[str, str] = {},
    ) -> None:
        self.columns = {plain_name(header) or header: field for header, field in columns.items()}
        self.table = Table(path, encoding, sheet, self._names_a_field)
        self.headers: dict[str, str | None] = {}  # each with its field
        self.fields: set[str] = set()  # that the file has, filled or not
        self.unchecked: dict[str, str] = {}  # where each other column first holds something
        self.borrowed: dict[str, str] = {}  # the field of each column with another tool's name
        self.faults: dict[str, ConfigError] = {}  # by header, of a cell that does not fit its field
        self.doubts: dict[str, str] = {}  # by header, why it needs a decision whatever its name
        self._own_checks = own_checks
        self._layouts: dict[tuple[str, ...], list[str | None]] = {}

    def chosen_for(self, header: str) -> str | None:
        return self.columns.get(plain_name(header) or header)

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
                        self._add_fault(header, self.table.error(place, f"{header}: {error}"))
                        continue
                    value = cell
                if value != [] or field == "tool_calls":  # there, [] asks that no tool be called
                    fields[field] = value
        return fields, others

    def _add_fault(self, header: str, fault: ConfigError) -> None:
        if self._own_checks:
            raise fault from None
        self.faults.setdefault(header, fault)

    def _add_doubt(self, place: str, header: str, doubt: str) -> None:
        if self._own_checks:
            remedy = "To keep it unchecked, add 'note' or '备注' to its name"
            raise self.table.error(place, f"{header!r} {doubt}\n  {remedy}")
        self.doubts.setdefault(header, f"it {doubt}")

    def _layout(self, place: str, headers: tuple[str, ...]) -> list[str | None]:
        """The field of each header. The rows of a JSON file may each have their own."""
        layout = self._layouts[headers] = [self._field_of(header) for header in headers]
        self.headers.update(zip(headers, layout))
        first_headers: dict[str, str] = {}
        for header, field in zip(headers, layout):
            if field and first_headers.setdefault(field, header) != header:
                twice = f"and {first_headers[field]!r} are both {field}; keep one"
                self._add_doubt(place, header, twice)
        self.fields.update(first_headers)
        return layout

    def _field_of(self, header: str) -> str | None:
        if chosen := self.chosen_for(header):
            return None if chosen == NOTE else chosen
        if not self._own_checks and (field := FIELD_BY_BORROWED_NAME.get(plain_name(header))):
            self.borrowed[header] = field
            return field
        return field_of(header)

    def _leave_unchecked(self, place: str, header: str, headers: tuple[str, ...]) -> None:
        self.unchecked[header] = place
        if self._own_checks and (meant := misspelt_check(header)):
            self._add_doubt(place, header, f"is not a field; {meant}")
        elif self._may_continue_keywords(header, headers) and not self.chosen_for(header):
            self._add_doubt(
                place, header, "has no name, and may hold more of the keywords on its left"
            )

    def _may_continue_keywords(self, header: str, headers: tuple[str, ...]) -> bool:
        """As when a header was merged over several columns, with one keyword in each."""
        if not re.fullmatch(_UNNAMED, header):
            return False
        on_its_left = headers[: headers.index(header)]
        named = [name for name in on_its_left if not re.fullmatch(_UNNAMED, name)]
        return bool(named) and self.headers[named[-1]] in (
            "expected_keywords",
            "forbidden_keywords",
        )

    def _names_a_field(self, header: str) -> bool:
        is_known = len(header) <= _LONGEST_HEADER and (
            field_of(header) or known_elsewhere_as(header)
        )
        return bool(is_known or self.chosen_for(header))
