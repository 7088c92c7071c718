"""The rows of a JSON or JSON Lines file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from ..errors import ConfigError
from .grids import Rows

_CHUNK = 2**18  # characters
_START_OF_LIST = re.compile(r"\s*\[\s*")
_AFTER_ITEM = re.compile(r"\s*,\s*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        names = [name for name, _ in pairs]
        repeated = next(name for name in fields if names.count(name) > 1)
        raise ValueError(f"{repeated!r} is given twice in one object; keep one")
    return fields


_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)


def read_json_lines(file: TextIO, path: str) -> Rows:
    for number, line in enumerate(file, 1):
        if line.strip():
            yield _as_row(_parse(line.rstrip(), path, number), path, f"line {number}")


def read_json(file: TextIO, path: str) -> Rows:
    for number, item in enumerate(_items(file, path), 1):
        yield _as_row(item, path, f"row {number}")


def _items(file: TextIO, path: str) -> Iterator[Any]:
    """A plain list is read a piece at a time, since whole it takes three times the file's size.

    Anything else, a fault included, is left to one reading of the whole, which knows the line.
    """
    start = file.tell()
    done = 0
    try:
        for item in _items_of_plain_list(file):
            done += 1
            yield item
    except (ValueError, RecursionError):
        file.seek(start)
        yield from islice(_whole_list(file.read(), path), done, None)


def _items_of_plain_list(file: TextIO) -> Iterator[Any]:
    text = file.read(_CHUNK)
    gap = _START_OF_LIST.match(text)
    while gap:
        item, text, end = _next_item(file, text, gap.end())
        yield item
        if end > len(text) // 2:  # let go of what has been read
            text, end = text[end:] + file.read(_CHUNK), 0
        gap = _AFTER_ITEM.match(text, end)
        if not gap and (text[end:] + file.read()).strip() == "]":
            return
    raise ValueError("not a plain list")


def _next_item(file: TextIO, text: str, start: int) -> tuple[Any, str, int]:
    """The item at `start`, the text that had to be read for it, and where in that it ends."""
    while True:
        try:
            item, end = _decoder.raw_decode(text, start)
        except json.JSONDecodeError:
            more = file.read(len(text))
            if not more:
                raise
            text += more
        else:
            return item, text, end


def _whole_list(text: str, path: str) -> list[Any]:
    data = _parse(text, path)
    if isinstance(data, dict) and data.keys() == {"cases"}:
        data = data["cases"]
    if not isinstance(data, list):
        raise ConfigError(f"{path}: expected a list of objects; write it as [{{...}}, {{...}}]")
    return data


def _parse(text: str, path: str, first_line: int = 1) -> Any:
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        remedy = _remedy(text, error)
        raise ConfigError(f"{path}, {where}: not valid JSON ({error.msg}); {remedy}") from None
    except RecursionError:
        raise ConfigError(f"{path}: the JSON is nested too deeply; flatten it") from None
    except ValueError as error:
        raise ConfigError(f"{path}, from line {first_line}: {error}") from None


def _remedy(text: str, error: json.JSONDecodeError) -> str:
    if "\0" in text:
        return "it looks like UTF-16; name that with --encoding"
    if text.lstrip().startswith("```"):
        return "remove the lines of ``` around it"
    if error.msg == "Extra data" or text.strip() == "[":
        return "a .json file holds one list, and a .jsonl file one object a line"
    if "escape" in error.msg:
        return r"write each \ as \\"
    return "look for a missing quote or bracket, a comment, or a comma too many"


def _as_row(value: object, path: str, place: str) -> tuple[str, dict[str, Any]]:
    if not isinstance(value, dict):
        raise ConfigError(f"{path}, {place}: expected an object, {{...}}, found {value!r:.60}")
    return place, value
