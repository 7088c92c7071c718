"""A list as models write one: marked items, with perhaps a line before and a line after."""

from __future__ import annotations

import re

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
_FIX = "ask for a numbered or bulleted list, one item a line"


def read_list(text: str) -> Result:
    """The value is the outermost items, unmarked, each with the lines that belong to it."""
    lines = without_code(text).split("\n")
    marks = [_ITEM.match(line) for line in lines]
    items, loose = _gather(lines, marks)
    if not items:
        return _no_list("no line with a number or a bullet", text.lstrip().partition("\n")[0])
    fault = _fault(items, loose, len(marks) - marks.count(None))
    if fault is not None:
        return fault
    return Result(True, value=["\n".join(body).strip() for _, body in items])


def _gather(
    lines: list[str], marks: list[re.Match[str] | None]
) -> tuple[list[tuple[re.Match[str], list[str]]], list[str]]:
    """Sort the lines into outermost items, and loose lines that belong to none."""
    items: list[tuple[re.Match[str], list[str]]] = []
    loose: list[str] = []
    pending: list[str] = []  # unindented lines since the last item
    for line, mark in zip(lines, marks):
        if not line.strip().strip(" -*_") and line.strip() not in ("-", "*"):
            continue  # blank, or a horizontal rule
        if mark and (not items or _is_sibling(mark, items[0][0])):
            if pending:
                describes = items and _is_title(items[-1][0]) and len(pending) <= _MOST_DESCRIPTION
                (items[-1][1] if describes else loose).extend(pending)
                pending = []
            items.append((mark, [_text_after(mark)]))
        elif items and (mark or (line[0].isspace() and not pending)):
            items[-1][1].extend([*pending, line.strip()])
            pending = []
        else:
            pending.append(line.strip())
    if items and pending and _takes_description(items):
        items[-1][1].append(pending.pop(0))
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


def _takes_description(items: list[tuple[re.Match[str], list[str]]]) -> bool:
    """The line after the last item is no closing line if each earlier item has such a line."""
    *earlier, (_, last) = items
    described = all(len(body) > 1 and not _ITEM.match(body[1]) for _, body in earlier)
    return bool(earlier) and len(last) == 1 and described


def _text_after(mark: re.Match[str]) -> str:
    rest = mark.string[mark.end() :].strip()
    if not mark["bold"]:
        return rest
    return rest[2:].lstrip() if rest.startswith("**") else "**" + rest


def _fault(
    items: list[tuple[re.Match[str], list[str]]], loose: list[str], marked: int
) -> Result | None:
    for mark, body in items:
        if not any(body):
            return _no_list("an empty item", mark.string)
    first = items[0][0]
    # Headings and lines that introduce items are part of a list.
    prose = [line for line in loose if line[0] != "#" and line.rstrip("*")[-1:] not in ":："]
    if len(items) == 1 and not _stands_alone(first, items[0][1], prose):
        return _no_list("prose with one marked line", first.string)
    if len(prose) > marked:
        return _no_list(f"{counted(len(prose), 'line')} of prose around {marked} items", prose[0])
    if len(items) > 1 and first.lastgroup in ("number", "letter") and not _counts(items):
        return _no_list("lines whose numbers do not follow each other", items[1][0].string)
    return None


def _stands_alone(mark: re.Match[str], body: list[str], prose: list[str]) -> bool:
    """A list of one item is told from a stray marker only by being all that there is."""
    if sum(1 for line in body[1:] if _ITEM.match(line)) > 1:
        return True
    if mark.lastgroup == "bullet":
        return not prose
    runs_on = re.search(r"[\s;；。，]2(?:\. |[、)）])|^\d", body[0])  # or "1、2号线"
    return not prose and mark[0].strip(" #*") in ("1.", "1)", "1、") and not runs_on


def _counts(items: list[tuple[re.Match[str], list[str]]]) -> bool:
    """Whether some item's number is next to that of the one before; Markdown lets all be 1."""
    previous = None
    for mark, _ in items:
        label = mark[mark.lastgroup or 0].strip("().．、）\ufe0f\u20e3")
        number = int(label) if label.isdigit() else ord(label)
        if previous is not None and (abs(number - previous) == 1 or number == previous == 1):
            return True
        previous = number
    return False


def _no_list(found: str, line: str) -> Result:
    return Result(False, explain(f"expected a list, found {found}: {excerpt(line)}", fix=_FIX))
