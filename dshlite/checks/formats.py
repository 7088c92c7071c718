"""An answer that must have a shape: JSON, a list, a table, a paragraph, code or a pattern.

The readers of all but JSON are here. Each gives a `Result` whose value is what it parsed.
"""

from __future__ import annotations

import re
from typing import Any

from ..answer import Answer, is_blank
from ..text.display import counted, excerpt
from ..text.folding import compiled
from ..text.sentences import fenced_blocks, without_code
from .result import Format, Result, as_the_user_sees_it, check, explain, failed, read

FORMATS = ("json", "list", "table", "paragraph", "code")
_MOST_PARAGRAPH_LINES = 3

_NUMERAL = "[一二三四五六七八九十]{1,3}"
# Each group is a kind of marker. A second kind under the first is a nested list, indented or not.
_LIST_MARK = rf"""(?x)(?P<indent>\s*)(?:\#{{1,6}}[ ])?(?P<bold>\*\*(?!\s))?(?:
    (?P<bullet>[-*+–](?=\s|$)|-(?=[^\x00-\x7f])|[•·●○◦▪■‣・◆►▶➤✓✔✅]\ufe0f?)
    |(?P<number>\d{{1,3}}(?:[.．](?!\d)|[、)）]|\ufe0f?\u20e3))  # the 3. of 3.14 is none
    |(?P<bracketed>[(（]\d{{1,3}}[)）])
    |(?P<circled>[①-⑳❶-❿])
    |(?P<letter>\(?[A-Za-z][.)](?=\s))
    |(?P<step>Step[ ]\d{{1,2}}[:.])
    |(?P<chinese>{_NUMERAL}[、.．]|第{_NUMERAL}[步点条]?[、，：:])
    |(?P<chinese_bracketed>[(（]{_NUMERAL}[)）]))"""
_MOST_DESCRIPTION = 3  # unindented lines under an item; more make it a section of an essay
_RUNS_ON = r"[\s;；。，]2(?:\. |[、)）])|^\d"  # to a second item on the same line, or as 1、2号线

_CELL_BORDER = r"(?<!\\)\|"

# How bare code begins. Each needs its punctuation too: "import duties apply" is prose.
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


@check
def format(answer: object, format: Format, *, schema: Any = None, lenient: bool = False) -> Result:
    """The answer has the named format, or fully matches a pattern; the value is what was parsed.

    `schema` and `lenient` concern JSON alone.
    """
    if not isinstance(format.pattern if isinstance(format, re.Pattern) else format, str):
        raise TypeError(
            f"format is a name or a compiled text pattern, not {format!r}; "
            "a schema goes in schema=, with the format 'json'"
        )
    if isinstance(format, str) and format not in FORMATS:
        raise ValueError(
            f"unknown format {format!r}; use one of {', '.join(map(repr, FORMATS))}, "
            "or re.compile(...) for a pattern"
        )
    if schema is None:
        return _read_answer(answer, format, lenient)
    if format != "json":
        raise ValueError(f"schema describes JSON, but the format is {format!r}; use 'json'")
    from .schema import fault_finder, verdict

    find_faults = fault_finder(schema)  # a bad schema is an error, whatever the answer
    result = _read_answer(answer, format, lenient)
    return verdict(result.value, find_faults(result.value)) if result else result


def _read_answer(answer: object, format: Format, lenient: bool) -> Result:
    said = whole = read(answer)
    if isinstance(said, Answer):
        if is_blank(said):
            return Result(False, "expected text, found only a tool call or a refusal")
        said, whole = str(said), str(as_the_user_sees_it(said))
    if not isinstance(format, str):
        return _read_match(whole, format)
    if format == "json":
        from .json_answers import read_json  # the json module is slow to load

        return read_json(whole, lenient)
    if format == "paragraph":
        return _read_paragraph(whole)
    reader = {"list": _read_list, "table": _read_table, "code": _read_code}[format]
    result = reader(whole)
    return reader(said) if result and said != whole else result  # a draft in reasoning is none


def _read_match(text: str, pattern: re.Pattern[str]) -> Result:
    if match := pattern.fullmatch(text.strip()) or pattern.fullmatch(text):
        return Result(True, value=match)
    return failed(
        f"expected the whole answer to match {pattern.pattern!r}, found {excerpt(text)}",
        fix="to find a pattern inside a longer answer, use assertContainsAll",
    )


def _read_paragraph(text: str) -> Result:
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) <= _MOST_PARAGRAPH_LINES:
        return Result(True, value=text.strip())
    return failed(
        f"expected a paragraph of at most {_MOST_PARAGRAPH_LINES} non-empty lines, "
        f"found {len(lines):,}",
        next=excerpt(lines[_MOST_PARAGRAPH_LINES]),
        fix="ask for one paragraph, with no list or headings",
    )


def _read_code(text: str) -> Result:
    """The first fenced block that holds any code, or all of bare code. Syntax is not checked."""
    blocks = fenced_blocks(text)
    if blocks and not blocks[-1].closed:
        return failed(
            f"expected code, found a fence that is never closed: {excerpt(text, blocks[-1].start)}",
            fix="the answer may be cut; raise the token limit",
        )
    for block in blocks:
        if block.code.strip():
            return Result(True, value=block.code)
    if not blocks and _is_bare_code(text):
        return Result(True, value=text.strip())
    found = f"{'an empty fence' if blocks else 'no fenced block'}: {excerpt(text)}"
    return failed(f"expected code, found {found}", fix="ask for the code in a ``` fence")


def _is_bare_code(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith(_COMMENT_MARKS)]
    # A sentence at the end is about code, or an explanation after it.
    if not lines or (lines[-1][-1] in ".。!！？" and not lines[-1].endswith("...")):
        return False
    return any(re.match(first, lines[0][:_LONGEST_FIRST_LINE], re.ASCII) for first in _FIRST_LINES)


def _read_table(text: str) -> Result:
    """The rows of the first Markdown table, header first. Every table must be sound."""
    lines = [line.strip() for line in text.splitlines()]
    tables: list[list[list[str]]] = []
    end = 0
    for start, (header, rule) in enumerate(zip(lines, lines[1:])):
        if start < end or "|" not in header or "|" not in rule:
            continue
        if not all(re.fullmatch(":?-+:?", cell) for cell in _cells(rule)):
            continue
        end = start + 2
        while end < len(lines) and compiled(_CELL_BORDER).search(lines[end]):
            end += 1
        rows = [_cells(line) for line in lines[start:end]]
        if fault := _table_fault(lines[start:end], rows):
            return Result(False, fault)
        tables.append([rows[0], *rows[2:]])
    if tables:
        return Result(True, value=tables[0])
    return failed(
        f"expected a table, found no header with a |---|---| line under it: {excerpt(text)}",
        fix="ask for a Markdown table",
    )


def _cells(line: str) -> list[str]:
    cells = compiled(_CELL_BORDER).split(line.removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in (cells if cells[-1] else cells[:-1])]


def _table_fault(lines: list[str], rows: list[list[str]]) -> str | None:
    """`lines` are the header, the rule and the body, and `rows` their cells."""
    for line, row in zip(lines, rows):
        if len(row) != len(rows[0]):
            width = counted(len(rows[0]), "cell")
            headline = f"expected {width} in each row of the table, found {len(row):,}"
            fix = "ask for every cell to be filled; a | inside a cell is written \\|"
            return explain(headline, row=excerpt(line), fix=fix)
    if not any(map(any, rows[2:])):
        return f"expected a table, found a header and no rows: {excerpt(lines[0])}"
    *others, last = [lines[0], *lines[2:]]
    if all(line.endswith("|") for line in others) and not last.endswith("|"):
        headline = f"expected a table, found its last row unfinished: {excerpt(last, len(last))}"
        return explain(headline, fix="the answer may be cut; raise the token limit")
    return None


class ListItem:
    """A line with a list marker. Its `lines` are its text, and then any that belong to it."""

    def __init__(self, mark: re.Match[str]) -> None:
        self.written = mark.string
        self.kind = str(mark.lastgroup)
        self.marker = mark[0].strip(" #*")
        self.label = mark[self.kind].strip("().．、）\ufe0f\u20e3")  # the 3 of "3."
        self.indent = len(mark["indent"].expandtabs(4))
        text = mark.string[mark.end() :].strip()
        if mark["bold"]:  # it may be the marker alone that is bold
            text = text[2:].lstrip() if text.startswith("**") else "**" + text
        self.lines = [text]


def list_item(line: str) -> ListItem | None:
    """Read `line` as an item of a list, in English or Chinese style, if it is one."""
    mark = compiled(_LIST_MARK).match(line)
    return ListItem(mark) if mark else None


def _read_list(text: str) -> Result:
    """The outermost items, unmarked, each with the lines that belong to it."""
    lines = [line for line in without_code(text).split("\n") if not _is_blank_or_rule(line)]
    marked = list(map(list_item, lines))
    items, loose = _gather(lines, marked)
    prose = [line for line in loose if not _introduces_items(line)]
    empty = [item for item in items if not any(item.lines)]
    if not items:
        found, line = "no line with a number or a bullet", text.lstrip().partition("\n")[0]
    elif empty:
        found, line = "an empty item", empty[0].written
    elif len(items) == 1 and not _stands_alone(items[0], prose):
        found, line = "prose with one marked line", items[0].written
    elif len(prose) > len(marked) - marked.count(None):
        found, line = "more lines of prose than items", prose[0]
    elif len(items) > 1 and items[0].kind in ("number", "letter") and not _counts(items):
        found, line = "lines whose numbers do not follow each other", items[1].written
    else:
        return Result(True, value=["\n".join(item.lines).strip() for item in items])
    fix = "ask for a numbered or bulleted list, one item a line"
    return failed(f"expected a list, found {found}: {excerpt(line)}", fix=fix)


def _is_blank_or_rule(line: str) -> bool:
    return not line.strip().strip(" -*_") and line.strip() not in ("-", "*")  # an empty item


def _introduces_items(line: str) -> bool:
    return line.startswith("#") or line.rstrip("*").endswith((":", "："))


def _gather(lines: list[str], marked: list[ListItem | None]) -> tuple[list[ListItem], list[str]]:
    """Sort the lines into outermost items, and loose lines that belong to none."""
    items: list[ListItem] = []
    loose: list[str] = []
    pending: list[str] = []  # unindented lines since the last item
    for line, item in zip(lines, marked):
        # One space deeper is alignment, not nesting.
        first = items[0] if items else item
        if item and first and item.kind == first.kind and item.indent <= first.indent + 1:
            is_description = items and _is_title(items[-1]) and len(pending) <= _MOST_DESCRIPTION
            (items[-1].lines if is_description else loose).extend(pending)
            pending = []
            items.append(item)
        elif items and (item or (line[0].isspace() and not pending)):  # nested, or indented
            items[-1].lines.extend([*pending, line.strip()])
            pending = []
        else:
            pending.append(line.strip())
    # The line after the last item is no closing line if each earlier item has such a line.
    are_described = all(len(item.lines) > 1 and not list_item(item.lines[1]) for item in items[:-1])
    if pending and len(items) > 1 and are_described and len(items[-1].lines) == 1:
        items[-1].lines.append(pending.pop(0))
    return items, loose + pending


def _is_title(item: ListItem) -> bool:
    """Whether unindented lines up to the next item belong to this one. A dash may be a stray."""
    return item.kind != "bullet" or item.written.rstrip().endswith(("**", ":", "："))


def _stands_alone(item: ListItem, prose: list[str]) -> bool:
    """A list of one item is told from a stray marker only by being all that there is."""
    has_inner_list = len([line for line in item.lines[1:] if list_item(line)]) > 1
    is_number_one = item.marker in ("1.", "1)", "1、") and not re.search(_RUNS_ON, item.lines[0])
    return has_inner_list or (not prose and (item.kind == "bullet" or is_number_one))


def _counts(items: list[ListItem]) -> bool:
    """Whether some item's number is next to that of the one before; Markdown lets all be 1."""
    numbers = [int(item.label) if item.label.isdigit() else ord(item.label) for item in items]
    pairs = zip(numbers, numbers[1:])
    return any(abs(one - other) == 1 or one == other == 1 for one, other in pairs)
