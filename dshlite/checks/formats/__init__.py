"""An answer that must have a shape: JSON, a list, a table, a paragraph, code or a pattern."""

from __future__ import annotations

import re
from typing import Any

from ...answer import Answer, is_blank
from ...text.display import excerpt
from ..result import Result, check, explain, read
from ..types import Format

FORMATS = ("json", "list", "table", "paragraph", "code")
_MOST_PARAGRAPH_LINES = 3


@check
def format(answer: object, format: Format, *, schema: Any = None, lenient: bool = False) -> Result:
    """The answer has the named format, or fully matches a pattern; the value is what was parsed.

    `schema` and `lenient` concern JSON alone.
    """
    _check_format(format)
    if schema is None:
        return _read_answer(answer, format, lenient)
    if format != "json":
        raise ValueError(f"schema describes JSON, but the format is {format!r}; use 'json'")
    from ..schema import fault_finder, verdict

    find_faults = fault_finder(schema)  # a bad schema is an error, whatever the answer
    result = _read_answer(answer, format, lenient)
    return verdict(result.value, find_faults(result.value)) if result else result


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


def _read_answer(answer: object, format: Format, lenient: bool) -> Result:
    reply = read(answer)
    if not isinstance(reply, Answer):
        return _read_text(reply, format, lenient)
    if is_blank(reply):
        return Result(False, "expected text, found only a tool call or a refusal")
    # The app's user sees a plain string whole, with its reasoning.
    said, whole = str(reply), str(read(reply, whole=True))
    result = _read_text(whole, format, lenient)
    if result and said != whole and format in ("list", "table", "code"):
        return _read_text(said, format, lenient)  # a draft in the reasoning does not count
    return result


def _read_text(text: str, format: Format, lenient: bool) -> Result:
    """Each reader is loaded when it is asked for, since together they take some milliseconds."""
    if not isinstance(format, str):
        return _read_match(text, format)
    if format == "paragraph":
        return _read_paragraph(text)
    if format == "json":
        from .json import read_json

        return read_json(text, lenient)
    if format == "list":
        from .lists import read_list

        return read_list(text)
    if format == "table":
        from .table import read_table

        return read_table(text)
    from .code import read_code

    return read_code(text)


def _read_paragraph(text: str) -> Result:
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


def _read_match(text: str, pattern: re.Pattern[str]) -> Result:
    trimmed = text.strip()
    match = pattern.fullmatch(trimmed) or pattern.fullmatch(text)
    if match:
        return Result(True, value=match)
    opening = pattern.match(trimmed)
    return Result(
        False,
        explain(
            f"expected the whole answer to match {pattern.pattern!r}, found {excerpt(text)}",
            unmatched=excerpt(trimmed[opening.end() :]) if opening else None,
            fix="to find a pattern inside a longer answer, use assertContainsAll",
        ),
    )
