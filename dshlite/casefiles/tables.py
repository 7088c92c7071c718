"""Read the rows of a JSON, JSON Lines, CSV or TSV file, as people and spreadsheets save them."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from ..errors import ConfigError

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TextIO, TypeVar

    Item = TypeVar("Item")
    Rows = Iterator[tuple[str, dict[str, Any]]]  # where each row is, and its cells

MOST_BYTES = 1_000_000_000
_MOST_TITLE_ROWS = 30


def read_rows(path: str, encoding: str, is_field: Callable[[str], bool]) -> Rows:
    """`is_field` knows a header when it sees one, which tells it from a title above it."""
    kind = os.path.splitext(path)[1].lower()
    if kind not in (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt"):
        raise ConfigError(
            f"{path}: only .json, .jsonl, .csv and .tsv files can be read; "
            "from a spreadsheet, save as CSV UTF-8"
        )
    try:
        if os.path.getsize(path) > MOST_BYTES:
            raise ConfigError(f"{path} is over 1 GB; split it into several files")
        with open(path, encoding=encoding) as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            if kind == ".json":
                yield from _json_rows(file, path)
            elif kind in (".jsonl", ".ndjson"):
                yield from _json_lines(file, path)
            else:
                yield from _csv_rows(file, path, is_field)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}; check the path") from None
    except UnicodeError:
        raise ConfigError(
            f"{path} is not {encoding} text; save it as UTF-8, or name its encoding with "
            "--encoding (gb18030 from a Chinese Excel, cp1252 from a Western one, or utf-16)"
        ) from None
    except LookupError as error:
        raise ConfigError(f"{error}; give --encoding a name such as gb18030 or utf-16") from None


def emptying(items: list[Item]) -> Iterator[Item]:
    """Iterate, and let go of each item on the way, which halves the peak memory."""
    items.reverse()
    while items:
        yield items.pop()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        names = [name for name, _ in pairs]
        repeated = next(name for name in fields if names.count(name) > 1)
        raise ValueError(f"{repeated!r} is given twice in one object; keep one")
    return fields


_decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode


def _parse(text: str, path: str, first_line: int = 1) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        fix = "look for a missing quote or bracket, a comment, or a comma too many"
        if "\0" in text:
            fix = "it looks like UTF-16; name that with --encoding"
        elif text.lstrip().startswith("```"):
            fix = "remove the lines of ``` around it"
        elif error.msg == "Extra data" or text.strip() == "[":
            fix = "a .json file holds one list, and a .jsonl file one object a line"
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise ConfigError(f"{path}, {where}: not valid JSON ({error.msg}); {fix}") from None
    except RecursionError:
        raise ConfigError(f"{path}: the JSON is nested too deeply; flatten it") from None
    except ValueError as error:
        raise ConfigError(f"{path}, from line {first_line}: {error}") from None


def _as_row(value: object, path: str, place: str) -> tuple[str, dict[str, Any]]:
    if not isinstance(value, dict):
        raise ConfigError(f"{path}, {place}: expected an object, {{...}}, found {value!r:.60}")
    return place, value


def _json_rows(file: TextIO, path: str) -> Rows:
    data = _parse(file.read(), path)
    if isinstance(data, dict) and data.keys() == {"cases"}:
        data = data["cases"]
    if not isinstance(data, list):
        raise ConfigError(f"{path}: expected a list of objects; write it as [{{...}}, {{...}}]")
    for number, row in enumerate(emptying(data), 1):
        yield _as_row(row, path, f"row {number}")


def _json_lines(file: TextIO, path: str) -> Rows:
    for number, line in enumerate(file, 1):
        if line.strip():
            yield _as_row(_parse(line.rstrip(), path, number), path, f"line {number}")


def _csv_rows(file: TextIO, path: str, is_field: Callable[[str], bool]) -> Rows:
    import csv

    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    lines = file.readlines()
    if lines and "\0" in lines[0]:
        raise UnicodeError
    delimiter, start = _find_header(lines[:_MOST_TITLE_ROWS], path, is_field)
    body: list[list[str]] = []
    try:
        body += csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    except csv.Error:  # read leniently, a stray quote would swallow the cases below it
        raise ConfigError(
            f"{path}, row {start + len(body) + 1}: a quote is never closed, or text follows it; "
            'put the whole cell in double quotes, and write each " inside it as ""'
        ) from None
    header = body.pop(0)
    lines.clear()
    names = _column_names(header, body, path)
    for number, cells in enumerate(emptying(body), start + 2):
        if not "".join(cells).strip() or cells == header:
            continue
        if len(cells) != len(names):
            raise ConfigError(
                f"{path}, row {number}: it has {len(cells)} cells and the header has {len(names)}; "
                f"put double quotes round a cell that holds {delimiter!r}, "
                "and keep the separator of an empty cell"
            )
        yield f"row {number}", dict(zip(names, cells))


def _find_header(lines: list[str], path: str, is_field: Callable[[str], bool]) -> tuple[str, int]:
    """The separator, and the first line, that give the most known field names."""
    import csv

    candidates = [
        (sum(map(is_field, cells)), len(cells) > 1, -number, len(cells), delimiter)
        for number, line in enumerate(lines)
        for delimiter in ",;\t"
        for cells in csv.reader(
            [line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True
        )
        if "".join(cells).strip() and not line.lower().startswith("sep=")
    ]
    if not candidates:
        raise ConfigError(f"{path} is empty; add a header row, then one row for each case")
    _, _, line, _, delimiter = max(candidates)
    return delimiter, -line


def _column_names(header: list[str], body: list[list[str]], path: str) -> list[str]:
    filled = [cells for cells in body if any(cells) and cells != header]
    # A separator at the end of every row, or of the header alone, is a habit and not a shift.
    if filled and all(len(cells) == len(header) + 1 and not cells[-1] for cells in filled):
        header = [*header, ""] if len(filled) > 1 else header
    elif not header[-1].strip() and all(len(cells) == len(header) - 1 for cells in filled):
        header = header[:-1]
    names = [name.strip() or f"column {number}" for number, name in enumerate(header, 1)]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ConfigError(f"{path}: two columns are called {repeated!r}; merge them or rename one")
    return names
