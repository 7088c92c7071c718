"""Read a list that someone typed into one cell.

A keyword that keeps a stray quote or bullet never matches, so a forbidden word would pass.
"""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

_TWO_CHINESE_WORDS = r"[一-鿿]{2}[ \u3000/]+[一-鿿]{2}"
_SEPARATORS = (
    r"[，、|｜;；\t\r\n]|(?<!\d),|,(?!\d)"  # 2,500 is one keyword
    r"|(?<=[】”」])\s*(?=[【“「])"
)
_LIST_OF_NUMBERS = r"\d+(?:,\d{1,2}){2,}"  # 30,60,90 can be no single number
_BULLET = r"(?m)^\s*(?:[-*] |[•·] ?|\d\d?(?:[.)] |[、）]))"
_WRAPPERS = ('""', "''", "“”", "‘’", "「」", "【】", "``")
_PLACEHOLDERS = ("n/a", "#n/a", "none", "null", "nan", "-", "--", "—", "/", "无", "暂无")


def read_list(cell: str) -> list[Any]:
    """A JSON array, or items between separators, without their bullets and quotes."""
    cell = cell.strip()
    if cell.startswith("["):
        try:
            return list(json.loads(cell))
        except (ValueError, RecursionError):
            pass
    if re.fullmatch(r"[\[［][^\[\]［］]*[,，、'\"“][^\[\]［］]*[\]］]", cell):
        cell = cell[1:-1]
    if "\n" in cell:
        cell = re.sub(_BULLET, "", cell)
    pieces = re.split("," if re.fullmatch(_LIST_OF_NUMBERS, cell) else _SEPARATORS, cell)
    items = [item for item in map(_unwrapped, pieces) if item]
    if not items:
        raise ValueError(f"{cell!r:.60} has separators and nothing between them; empty the cell")
    return items


def read_keywords(cell: str) -> list[Any]:
    """`read_list`, which also refuses what could be read two ways."""
    cell = cell.strip()
    if cell.lower() in _PLACEHOLDERS:
        raise ValueError(
            f'{cell!r} could mean no keyword; empty the cell, or write ["{cell}"] to look for it'
        )
    if cell.startswith('["'):
        return read_list(cell)
    keywords = read_list(re.sub(r"(?<=\w\w)[.。]$", "", cell))
    for keyword in keywords if not cell.isascii() else ():
        if re.search(_TWO_CHINESE_WORDS, str(keyword)):
            raise ValueError(
                f"{keyword!r} could be one keyword or several; part them with 、 "
                f'or write ["{keyword}"] for one'
            )
    return keywords


def _unwrapped(item: str) -> str:
    item = item.strip()
    if len(item) > 1 and item[0] + item[-1] in _WRAPPERS:
        return item[1:-1].strip()
    is_open = any(item[:1] == pair[0] and pair[1] not in item[1:] for pair in _WRAPPERS)
    if is_open or item[:2] in ('["', "['", "[“"):
        raise ValueError(
            f"{item!r:.60} opens a quote or an array and does not close it; "
            'for an item that holds a separator, write a JSON array: ["a, b"]'
        )
    return item
