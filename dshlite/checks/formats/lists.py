"""A list as models write one: marked items, with perhaps a line before and a line after."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...text.display import counted, excerpt
from ...text.fences import without_code
from ..result import Result, explain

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
