"""Turn a file's rows into cases, and refuse a faulty file before any call is made."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import ConfigError
from .fields import FIELDS, field_of, is_note, likely_field, misspelt_field
from .tables import read_rows

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_NO_CHECKS = ("case_id", "question", "context", "answer", "tags")


class CaseFile:
    """Iterating gives each case's place in the file, its filled fields, and its other columns.

    With `own_checks` a test reads the row itself, so `prompt` or `expected` is a fair column.
    """

    def __init__(self, path: str, encoding: str = "utf-8", *, own_checks: bool = False) -> None:
        self.path = path
        self.fields: set[str] = set()  # that the file has, filled or not
        self.unchecked: dict[str, None] = {}  # other columns that hold something
        self._encoding = encoding
        self._own_checks = own_checks
        self._layouts: dict[tuple[str, ...], list[str | None]] = {}

    def __iter__(self) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
        places: dict[str, str] = {}
        number = 0
        for place, row in read_rows(self.path, self._encoding, _names_a_field):
            number += 1
            fields, others = self._read(place, row)
            case_id = fields.setdefault("case_id", f"case-{number}")
            if places.setdefault(case_id, place) is not place:
                raise self.error(
                    place, f"the ID {case_id!r} is already used in {places[case_id]}; change one"
                )
            yield place, fields, others
        if not number:
            raise ConfigError(f"{self.path} holds no cases; add at least one")

    def error(self, place: str, message: str) -> ConfigError:
        return ConfigError(f"{self.path}, {place}: {message}")

    def _read(self, place: str, row: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        layout = self._layouts.get(tuple(row)) or self._layout(place, tuple(row))
        fields, others = {}, {}
        for field, (header, cell) in zip(layout, row.items()):
            is_blank = not cell.strip() if type(cell) is str else cell is None or cell == []
            if field is None:
                others[header] = cell
                if not is_blank:
                    self.unchecked[header] = None
            elif not is_blank:
                try:
                    fields[field] = FIELDS[field][0](cell)
                except (ValueError, TypeError) as error:
                    raise self.error(place, f"{header}: {error}") from None
        return fields, others

    def _layout(self, place: str, headers: tuple[str, ...]) -> list[str | None]:
        layout = self._layouts[headers] = [field_of(header) for header in headers]
        for at, (header, field) in enumerate(zip(headers, layout)):
            if field and layout.index(field) < at:
                first = headers[layout.index(field)]
                raise self.error(place, f"{first!r} and {header!r} are both {field}; keep one")
            meant = None if field else self._meant_by(header, layout)
            if meant:
                raise self.error(
                    place,
                    f"{header!r} is not a field; did you mean {meant!r}? "
                    "To keep it unchecked, add 'note' or '备注' to its name",
                )
        self.fields.update(filter(None, layout))
        return layout

    def _meant_by(self, header: str, layout: list[str | None]) -> str | None:
        if is_note(header):
            return None
        meant = (None if self._own_checks else likely_field(header)) or misspelt_field(header)
        # "Question type" beside `question` is a note. A check beside its twin is still a check.
        return None if meant in _NO_CHECKS and meant in layout else meant


def _names_a_field(header: str) -> bool:
    return len(header) < 40 and bool(field_of(header) or likely_field(header))
