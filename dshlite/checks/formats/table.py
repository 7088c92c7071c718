"""A Markdown table: a header, a rule of dashes, and rows with as many cells."""

from __future__ import annotations

import re

from ...text.display import counted, excerpt
from ..result import Result, explain

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_RULE_CELL = re.compile(r":?-+:?")


def read_table(text: str) -> Result:
    """The value is the first table's rows, header first. Every table must be sound."""
    lines = [line.strip() for line in text.splitlines()]
    tables: list[list[list[str]]] = []
    index = 1
    while index < len(lines):
        if "|" not in lines[index - 1] or not _is_rule(lines[index]):
            index += 1
            continue
        header, end = lines[index - 1], index + 1
        while end < len(lines) and _CELL_BORDER.search(lines[end]):
            end += 1
        fault = _fault(header, lines[index], lines[index + 1 : end])
        if fault:
            return Result(False, fault)
        tables.append([_cells(line) for line in [header, *lines[index + 1 : end]]])
        index = end + 1
    if tables:
        return Result(True, value=tables[0])
    return Result(
        False,
        explain(
            f"expected a table, found no header with a |---|---| line under it: {excerpt(text)}",
            fix="ask for a Markdown table",
        ),
    )


def _cells(line: str) -> list[str]:
    cells = _CELL_BORDER.split(line.removeprefix("|"))
    if not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _is_rule(line: str) -> bool:
    return "|" in line and all(map(_RULE_CELL.fullmatch, _cells(line)))


def _fault(header: str, rule: str, rows: list[str]) -> str | None:
    width = len(_cells(header))
    for line in [rule, *rows]:
        if len(_cells(line)) != width:
            return explain(
                f"expected {counted(width, 'cell')} in each row of the table, "
                f"found {len(_cells(line)):,}",
                row=excerpt(line),
                fix="ask for every cell to be filled; a | inside a cell is written \\|",
            )
    if not any(any(_cells(row)) for row in rows):
        return f"expected a table, found a header and no rows: {excerpt(header)}"
    others_have_borders = all(line.endswith("|") for line in [header, *rows[:-1]])
    if others_have_borders and not rows[-1].endswith("|"):
        return explain(
            "expected a table, found its last row unfinished",
            row=excerpt(rows[-1], len(rows[-1])),
            fix="the answer may be cut; raise the token limit",
        )
    return None
