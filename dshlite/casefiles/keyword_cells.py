"""Read a cell of keywords as it was meant, or refuse it.

A keyword is looked for as it is written. One that is really a list, a pattern or a remark can never
match, so that as a forbidden word it would pass every answer.
"""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from ..text.folding import clean
from . import keyword_words as words
from .lists import json_array, split_items


class Doubt(NamedTuple):
    """A sign that a keyword is not meant as written."""

    sign: str
    reading: str  # what else it could be
    remedy: str


_HAN = "[一-鿿]"
_LETTER = r"[^\W\d_]"
_PART_THEM = "part several with commas"

_DOUBTS = (
    Doubt(
        r"\\|[*^]|\.[+?]|\w\$$|\w\?\w|^[a-z]+\?$|\{\d|\w\[|\]\w|^/.+/[a-z]*$|^r['\"]"
        rf"|(?:^|{_LETTER})%(?:{_LETTER}|$)|\.\.|{_LETTER}[-~]$",
        "a pattern",
        "write each form out, or use the field `pattern` or `forbidden_pattern`",
    ),
    Doubt(words.REMARKS, "a keyword with a remark", "leave only the words to look for"),
    Doubt(
        r"""[()\[\]{}<>"【】《》〈〉〔〕〖〗`]|(?<!\w)'|(?<!s)'(?!\w)|^[-+=!~#_&/](?= ?\w)""",
        "a keyword with marks or a remark around it",
        "leave only the words to look for, with commas between them",
    ),
    Doubt(
        r"\w\W*[^\w\s'.,:@$€£¥₹%°#-]\W*\w| - |--|\w  +\w| [#@]\w"  # a symbol between two words
        rf"|\w[.。] +\w|{_LETTER}{{5}}\.{_LETTER}{{5}}|^\d+,\d\d?$|\d,\d{{4}}"  # a stop or a comma
        rf"|{_HAN}[ ._-]+{_HAN}"  # Chinese has no such thing inside a phrase
        rf"|\w (?:or|nor|vs\.?) \w|\w或\w",
        "one keyword or several",
        f'{_PART_THEM}, write [["a", "b"]] for any of them',
    ),
)
# These mostly join one phrase. An expected one that misses is seen; a forbidden one never is.
_DOUBTS_IF_FORBIDDEN = (
    Doubt(
        rf"^(?:\S+ ){{1,2}}and(?: \S+){{1,2}}$|^{_HAN}{{2,4}}(?:[和与及跟]|还有){_HAN}{{2,4}}$"
        rf"|{_LETTER}: ?{_LETTER}|(?-i:[a-z]{{6}} {_HAN}{{2}}|{_HAN}{{2}} [a-z]{{6}})",
        "one keyword or several",
        _PART_THEM,
    ),
)


def read_keywords(cell: str, *, forbidden: bool) -> list[Any]:
    """A JSON array is taken as it stands. Anything else is tidied, split and examined."""
    array = json_array(cell)
    return list(_typed_keywords(cell.strip(), forbidden)) if array is None else array


def is_placeholder(cell: str) -> bool:
    return clean(cell).strip().lower() in words.PLACEHOLDERS


def refuse_placeholder(cell: str) -> None:
    if is_placeholder(cell):
        raise ValueError(
            f"{cell!r} could mean no keyword or check at all; empty the cell, "
            f"or write {_as_array(cell)} if it is meant"
        )


@lru_cache(maxsize=1024)  # a column of forbidden words mostly repeats one cell
def _typed_keywords(cell: str, forbidden: bool) -> tuple[str, ...]:
    refuse_placeholder(cell)
    lines = re.sub(r"(?<=\w)[。！？]+(?=\s*\w)|(?<=\w) *•", "\n", _without_final_stop(cell))
    keywords = tuple(_bare(item) for item in split_items(lines))
    for keyword in keywords:
        _examine(keyword, _DOUBTS + _DOUBTS_IF_FORBIDDEN if forbidden else _DOUBTS)
    return keywords


def _without_final_stop(text: str) -> str:
    """The stop of "U.S." is part of it."""
    return re.sub(r"""(?:(?<=\w\w)|(?<=["'”’」】》)）]))(?:\.|[。!！？]+)$""", "", text)


def _bare(item: str) -> str:
    """An item without the stop after it, or the emphasis or round brackets around it."""
    item = _without_final_stop(item)
    wrapped = re.fullmatch(r"(?:\*\*|[(（])([^*()（）]+)(?:\*\*|[)）])", item)
    return wrapped[1].strip() if wrapped else item


def _examine(keyword: str, doubts: tuple[Doubt, ...]) -> None:
    if keyword.isascii() and keyword.isalnum() and keyword.lower() != "etc":
        return  # the usual keyword, and no pattern need be compiled for it
    if not any(map(str.isalnum, keyword)):
        return  # such as an emoji or ``` by itself
    unexplained = re.sub(words.ORDINARY, "x", clean(keyword))
    for doubt in doubts:
        if re.search(doubt.sign, unexplained, re.IGNORECASE):
            raise ValueError(
                f"{keyword!r:.80} could be {doubt.reading}; {doubt.remedy}, "
                f"or write {_as_array(keyword):.80} to look for this very text"
            )


def _as_array(keyword: str) -> str:
    return json.dumps([keyword], ensure_ascii=False)
