"""Read a list that someone typed into one cell, without its bullets, numbers and quotes."""

from __future__ import annotations

import json
import re
from typing import Any

_SEPARATORS = r"[，、|｜;；\t\r\n]|(?<!\d),|,(?!\d)"  # 2,500 is one item
_LIST_OF_NUMBERS = r"\d+(?:,\d{1,2}){2,}"  # 30,60,90 can be no single number
_LIST_IN_BRACKETS = r"[\[［][^\[\]［］]*[,，、'\"“][^\[\]［］]*[\]］]"
_BULLET = r"(?m)^[ \t]*(?:[-*+–—] +(?:\[[ xX]\] +)?|[•·●○◦▪■□◆★☆✓✔✗✘❌✅🚫]\ufe0f? *)"
# "1." and "(2)" and "③" and "四、" and "e)", wherever they begin an item.
_NUMBER = (
    r"(?<![0-9A-Za-z.$(（-])"
    r"(?:[(（]?(?:\d\d?|[一二三四五六七八九十])[)）]|(?:\d\d?|[一二三四五六七八九十])[.．、]"
    r"|\(?[A-Za-z][.)](?= )|[①-⑳])"
    r"(?![0-9一二三四五六七八九十][、.]|\d+$|(?<=[.．])\d)"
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
    first = re.match(_NUMBER, text)
    if not first:
        return text
    # Alone, "1、退款" may be two items and "A. Smith" a name.
    may_be_content = first[0].endswith("、") or first[0][0].isalpha()
    if may_be_content and len(re.findall(_NUMBER, text)) == 1:
        return text
    return re.sub(_NUMBER, "\n", text)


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
