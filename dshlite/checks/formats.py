"""An answer that must have a shape: JSON, a list, a table, a paragraph, code or a pattern."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ..answer import Answer, is_blank
from ..text.display import counted, excerpt
from ..text.fences import fenced_blocks, without_code
from .result import Format, Result, check, explain, read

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
    from .schema import fault_finder, verdict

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
        from .json_answers import read_json

        return read_json(text, lenient)
    if format == "list":
        return read_list(text)
    if format == "table":
        return read_table(text)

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


_NUMERAL = "[一二三四五六七八九十]{1,3}"
# The kinds of marker. A second kind under the first is a nested list, indented or not.
_MARKERS = {
    "bullet": r"[-*+–](?=\s|$)|-(?=[^\x00-\x7f])|[•·●○◦▪■‣・◆►▶➤✓✔✅]\ufe0f?",
    "number": r"\d{1,3}(?:[.．](?!\d)|[、)）]|\ufe0f?\u20e3)",  # the 3. of 3.14 is none
    "bracketed": r"[(（]\d{1,3}[)）]",
    "circled": r"[①-⑳❶-❿]",
    "letter": r"\(?[A-Za-z][.)](?=\s)",
    "step": r"Step \d{1,2}[:.]",
    "chinese": rf"{_NUMERAL}[、.．]|第{_NUMERAL}[步点条]?[、，：:]",
    "chinese_bracketed": rf"[(（]{_NUMERAL}[)）]",
}
_ITEM = re.compile(
    r"\s*(?:#{1,6} )?(?P<bold>\*\*(?!\s))?(?:"
    + "|".join(f"(?P<{kind}>{marker})" for kind, marker in _MARKERS.items())
    + ")"
)
_MOST_DESCRIPTION = 3  # unindented lines under an item; more make it a section of an essay
_RUNS_ON = r"[\s;；。，]2(?:\. |[、)）])|^\d"  # to a second item on the same line, or as 1、2号线
_FIX = "ask for a numbered or bulleted list, one item a line"


class _Item(NamedTuple):
    """An outermost item: the match of its marker, and its lines, the first without the marker."""

    mark: re.Match[str]
    lines: list[str]


def read_list(text: str) -> Result:
    """The value is the outermost items, unmarked, each with the lines that belong to it."""
    lines = [line for line in without_code(text).split("\n") if not _is_blank_or_rule(line)]
    marks = [_ITEM.match(line) for line in lines]
    items, loose = _gather(lines, marks)
    if not items:
        return _no_list("no line with a number or a bullet", text.lstrip().partition("\n")[0])
    fault = _fault(items, loose, marked=len(marks) - marks.count(None))
    if fault is not None:
        return fault
    return Result(True, value=["\n".join(item.lines).strip() for item in items])


def _is_blank_or_rule(line: str) -> bool:
    is_empty_item = line.strip() in ("-", "*")
    return not line.strip().strip(" -*_") and not is_empty_item


def _gather(lines: list[str], marks: list[re.Match[str] | None]) -> tuple[list[_Item], list[str]]:
    """Sort the lines into outermost items, and loose lines that belong to none."""
    items: list[_Item] = []
    loose: list[str] = []
    pending: list[str] = []  # unindented lines since the last item
    for line, mark in zip(lines, marks):
        if mark and (not items or _is_sibling(mark, items[0].mark)):
            if items and _is_title(items[-1].mark) and len(pending) <= _MOST_DESCRIPTION:
                items[-1].lines.extend(pending)
            else:
                loose.extend(pending)
            pending = []
            items.append(_Item(mark, [_text_after(mark)]))
        elif items and (mark or (line[0].isspace() and not pending)):  # nested, or indented
            items[-1].lines.extend([*pending, line.strip()])
            pending = []
        else:
            pending.append(line.strip())
    if items and pending and _takes_description(items):
        items[-1].lines.append(pending.pop(0))
    return items, loose + pending


def _is_sibling(mark: re.Match[str], first: re.Match[str]) -> bool:
    # One space deeper is alignment, not nesting.
    return mark.lastgroup == first.lastgroup and _indent(mark) <= _indent(first) + 1


def _indent(mark: re.Match[str]) -> int:
    marker = mark[0].expandtabs(4)
    return len(marker) - len(marker.lstrip())


def _is_title(mark: re.Match[str]) -> bool:
    """Whether unindented lines up to the next item belong to this one. A dash may be a stray."""
    return mark.lastgroup != "bullet" or mark.string.rstrip().endswith(("**", ":", "："))


def _takes_description(items: list[_Item]) -> bool:
    """The line after the last item is no closing line if each earlier item has such a line."""
    *earlier, last = items
    are_described = all(len(item.lines) > 1 and not _ITEM.match(item.lines[1]) for item in earlier)
    return bool(earlier) and are_described and len(last.lines) == 1


def _text_after(mark: re.Match[str]) -> str:
    rest = mark.string[mark.end() :].strip()
    if not mark["bold"]:
        return rest
    is_only_the_marker_bold = rest.startswith("**")
    return rest[2:].lstrip() if is_only_the_marker_bold else "**" + rest


def _fault(items: list[_Item], loose: list[str], marked: int) -> Result | None:
    for item in items:
        if not any(item.lines):
            return _no_list("an empty item", item.mark.string)
    first = items[0]
    prose = [line for line in loose if not _introduces_items(line)]
    if len(items) == 1 and not _stands_alone(first, prose):
        return _no_list("prose with one marked line", first.mark.string)
    if len(prose) > marked:
        return _no_list(f"{counted(len(prose), 'line')} of prose around {marked} items", prose[0])
    if len(items) > 1 and first.mark.lastgroup in ("number", "letter") and not _counts(items):
        return _no_list("lines whose numbers do not follow each other", items[1].mark.string)
    return None


def _introduces_items(line: str) -> bool:
    return line.startswith("#") or line.rstrip("*").endswith((":", "："))


def _stands_alone(item: _Item, prose: list[str]) -> bool:
    """A list of one item is told from a stray marker only by being all that there is."""
    nested = [line for line in item.lines[1:] if _ITEM.match(line)]
    if len(nested) > 1:
        return True
    if prose:
        return False
    if item.mark.lastgroup == "bullet":
        return True
    is_number_one = item.mark[0].strip(" #*") in ("1.", "1)", "1、")
    return is_number_one and not re.search(_RUNS_ON, item.lines[0])


def _counts(items: list[_Item]) -> bool:
    """Whether some item's number is next to that of the one before; Markdown lets all be 1."""
    numbers = [_number_of(item.mark) for item in items]
    return any(
        abs(one - other) == 1 or one == other == 1 for one, other in zip(numbers, numbers[1:])
    )


def _number_of(mark: re.Match[str]) -> int:
    label = mark[mark.lastgroup or 0].strip("().．、）\ufe0f\u20e3")
    return int(label) if label.isdigit() else ord(label)


def _no_list(found: str, line: str) -> Result:
    return Result(False, explain(f"expected a list, found {found}: {excerpt(line)}", fix=_FIX))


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
        fault = _fault_table(header, lines[index], lines[index + 1 : end])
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


def _fault_table(header: str, rule: str, rows: list[str]) -> str | None:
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


# Each needs its punctuation too: "import duties apply" and "let me see" are prose.
_FIRST_LINES = (
    r"#!/|<\?php|<!DOCTYPE |#include ?[<\"]|@[\w.]+\(.*\)$",
    r"import [\w.]+(?:, [\w.]+)*(?: as \w+)?;?$|from [\w.]+ import [\w*(]|import .* from ['\"]",
    r"(?:package|using|use) [\w.:]+;$|package \w+$",
    r"(?:(?:export|default|pub|async) )*(?:def|function|func|fn) \w+ ?\(",
    r"(?:(?:export|public|final) )*(?:class|interface|struct) \w+(?:\(.*\):$|:$| .*\{$)",
    r"(?:(?:export )?(?:const|let|var) )?[a-z_][\w.]*(?:: \w+)? = \S",
    r"(?:[\w<>\[\]*]+ ){1,4}\w+\([^()]*\) ?\{|[A-Za-z_][\w.]*\((?!s\)).*\);?$",
    r"(?:for|while|if) ?\(.*\{$|for \w+(?:, \w+)* in \w[\w.]*(?:\(.*\))?:$",
    r"SELECT |INSERT INTO |UPDATE \w+ SET |DELETE FROM |(?:CREATE|ALTER) TABLE |WITH \w+ AS \(",
)
_COMMENT_MARKS = ("# ", "//", "-- ", "/*", "*")
_LONGEST_FIRST_LINE = 300


def read_code(text: str) -> Result:
    """The value is the code of the first block that has any, or all of bare code."""
    blocks = fenced_blocks(text)
    if blocks and not blocks[-1].closed:
        return _no_code(
            f"a fence that is never closed: {excerpt(text, blocks[-1].start)}",
            "the answer may be cut; raise the token limit",
        )
    for block in blocks:
        if block.code.strip():
            return Result(True, value=block.code)
    if not blocks and _is_bare_code(text):
        return Result(True, value=text.strip())
    found = "an empty fence" if blocks else "no fenced block"
    return _no_code(f"{found}: {excerpt(text)}", "ask for the code in a ``` fence")


def _is_bare_code(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith(_COMMENT_MARKS)]
    if not lines or _is_sentence(lines[-1]):  # about code, or an explanation after it
        return False
    return any(re.match(first, lines[0][:_LONGEST_FIRST_LINE], re.ASCII) for first in _FIRST_LINES)


def _is_sentence(line: str) -> bool:
    return line.endswith((".", "。", "!", "！", "？")) and not line.endswith("...")


def _no_code(found: str, fix: str) -> Result:
    return Result(False, explain(f"expected code, found {found}", fix=fix))
