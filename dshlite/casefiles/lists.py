"""Read a list that someone typed into one cell, without its bullets, numbers and quotes."""

from __future__ import annotations

import json
import re
from typing import Any

_SEPARATORS = r"[，、|｜;；\t\r\n]|(?<!\d),|,(?!\d)"  # 2,500 is one item
_LIST_OF_NUMBERS = r"\d+(?:,\d{1,2}){2,}"  # 30,60,90 can be no single number
_LIST_IN_BRACKETS = r"[\[［](?=[\s\S]*[,，、'\"“])[^\[\]［］]*[\]］]"
_BULLET = (
    r"(?m)^[ \t]*(?:[-*+–—] +(?:\[[ xX]\] +)?|[•·●○◦▪■□◆★☆✓✔✗✘❌✅🚫]\ufe0f? *)"
    r"(?=[^\s,，、|;；\ufe0f★☆])"
)
_NUMBER_OF_A_LINE = r"(?m)^[ \t]*\d\d?(?:[.)] |[、）])"
# "1." and "(2)" and "三、" and "d)" and "⑤", but not the start of "1.5" or of "1、2、3".
_NUMBER = (
    r"(?<![0-9A-Za-z.$-])[(（]?"
    r"(?:(\d\d?|[一二三四五六七八九十])[)）.．、]|([A-Za-z])[.)、](?=[ 一-鿿])|([①-⑳]))"
    r"(?![0-9一二三四五六七八九十]、|(?<=[.．])\d|$)"
)
_COUNTS = (
    [str(number) for number in range(1, 100)],
    list("一二三四五六七八九十"),
    list("abcdefghijklmnopqrstuvwxyz"),
    list("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
)
_QUOTES = dict(zip("\"'“‘„«「『【《〈`", "\"'”’“»」』】》〉`"))  # each with its closer
_BETWEEN_QUOTED_ITEMS = (
    r"""(?<=[”’»」』】》〉])[ /]*(?=[“‘«「『【《〈])|(?<=\w["'`])[ /]+(?=["'`]\w)"""
)


def read_list(cell: str) -> list[Any]:
    """A JSON array as it stands, or else the items between the separators."""
    array = json_array(cell)
    return split_items(cell) if array is None else array


def json_array(cell: str) -> list[Any] | None:
    if not cell.lstrip().startswith("["):
        return None
    try:
        return list(json.loads(cell))
    except (ValueError, RecursionError):
        return None


def split_items(cell: str) -> list[str]:
    text = cell.strip()
    if re.fullmatch(_LIST_IN_BRACKETS, text):
        text = text[1:-1]
    text = re.sub(_BETWEEN_QUOTED_ITEMS, "\n", _without_numbers(re.sub(_BULLET, "", text)))
    pieces = re.split("," if re.fullmatch(_LIST_OF_NUMBERS, text) else _SEPARATORS, text)
    items = [item for item in map(_unwrapped, pieces) if item]
    if not items:
        raise ValueError(f"{cell!r:.60} has separators and nothing between them; empty the cell")
    return items


def _without_numbers(text: str) -> str:
    """Put a line break for each number of a numbered list, which may be typed on one line."""
    numbers = _numbers_in_sequence(text)
    # Alone, "1、退款" may be two items and "A. Smith" a name.
    if len(numbers) == 1 and re.search("、|[A-Za-z]", numbers[0][0]):
        numbers = []
    for number in reversed(numbers):
        text = f"{text[: number.start()]}\n{text[number.end() :]}"
    return re.sub(_NUMBER_OF_A_LINE, "", text) if "\n" in text.strip() else text


def _numbers_in_sequence(text: str) -> list[re.Match[str]]:
    """Those that count up from the start of `text`. Any other, as in "7、14、30天", is content."""
    if not re.match(_NUMBER, text):
        return []
    found = list(re.finditer(_NUMBER, text))
    names = ["".join(number.groups("")).lower() for number in found]
    count = next((count for count in _COUNTS if count[0] == names[0]), [])
    numbers: list[re.Match[str]] = []
    for number, name in zip(found, names):
        if count[len(numbers) : len(numbers) + 1] == [name]:
            numbers.append(number)
    return numbers


def _unwrapped(item: str) -> str:
    item = item.strip()
    closer = _QUOTES.get(item[:1])
    if closer and len(item) > 1 and item[-1] == closer:
        return item[1:-1].strip()
    is_open = closer and closer not in item[1:]
    if is_open or item[:2] in ('["', "['", "[“"):
        raise ValueError(
            f"{item!r:.60} opens a quote or an array and does not close it; "
            'for an item that holds a separator, write a JSON array: ["a, b"]'
        )
    return item
