"""An answer that must have a shape: JSON, a list, a table, a paragraph, code or a pattern."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ...answer import is_blank
from ...text.display import excerpt
from ..result import Result, check, explain, read

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Each format's module and reader. A test loads only the one that it asks for.
FORMATS = {
    "json": (".json", "read_json"),
    "list": (".lists", "read_list"),
    "table": (".table", "read_table"),
    "paragraph": (".", "read_paragraph"),
    "code": (".code", "read_code"),
}
_MOST_PARAGRAPH_LINES = 3


@check
def format(
    answer: object, format: str | re.Pattern[str], *, schema: Any = None, lenient: bool = False
) -> Result:
    """The answer has the named format, or fully matches a pattern; the value is what was parsed.

    `schema` and `lenient` concern JSON alone.
    """
    _check_format(format)
    if schema is not None and format != "json":
        raise ValueError(f"schema describes JSON, but the format is {format!r}; use 'json'")
    conforms = None if schema is None else _load(".schema", "validator_for")(schema)
    text = read(answer, whole=True)
    if text is not answer or type(text) is not str:
        if is_blank(text):
            return Result(False, "expected text, found only a tool call or a refusal")
        text = str.__str__(text)
    if not isinstance(format, str):
        return _read_match(text, format)
    reader = _load(*FORMATS[format])
    result = reader(text, lenient) if format == "json" else reader(text)
    return conforms(result.value) if conforms and result.passed else result  # type: ignore[no-any-return]


def read_paragraph(text: str) -> Result:
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) <= _MOST_PARAGRAPH_LINES:
        return Result(True, value=text.strip())
    return Result(
        False,
        explain(
            f"expected a paragraph of at most {_MOST_PARAGRAPH_LINES} non-empty lines, "
            f"found {len(lines):,}",
            next=excerpt(lines[_MOST_PARAGRAPH_LINES]),
            fix="ask for one paragraph, with no list or headings",
        ),
    )


def _check_format(format: object) -> None:
    if isinstance(format, str):
        if format not in FORMATS:
            raise ValueError(
                f"unknown format {format!r}; use one of {', '.join(map(repr, FORMATS))}, "
                "or re.compile(...) for a pattern"
            )
    elif not (isinstance(format, re.Pattern) and isinstance(format.pattern, str)):
        raise TypeError(
            f"format is a name or a compiled text pattern, not {format!r}; "
            "a schema goes in schema=, with the format 'json'"
        )


@cache
def _load(module: str, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(import_module(module, __package__), name)
    return function


def _read_match(text: str, pattern: re.Pattern[str]) -> Result:
    match = pattern.fullmatch(text.strip()) or pattern.fullmatch(text)
    if match:
        return Result(True, value=match)
    start = pattern.match(text.strip())
    return Result(
        False,
        explain(
            f"expected the whole answer to match {pattern.pattern!r}, found {excerpt(text)}",
            unmatched=excerpt(text.strip()[start.end() :]) if start and start.end() else None,
            fix="to find a pattern inside a longer answer, use assertContainsAll",
        ),
    )
