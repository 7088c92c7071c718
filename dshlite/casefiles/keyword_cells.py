"""Read a cell of keywords as it was meant, or refuse it.

A keyword is looked for as it is written. One that is really a list, a pattern or a remark can never
match. As a forbidden word it would pass every answer, so any doubt is reason to refuse it. An
expected one fails in plain sight, and is refused only if it is surely a slip.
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
    """Another way to read a keyword, and the signs that it may be the one that was meant."""

    reading: str
    remedy: str
    signs: tuple[str, ...]


_LONGEST_KEYWORD = 500
_HAN = "[一-鿿]"
_LETTER = r"[^\W\d_]"
_SIGNS_OF_AMOUNTS = "$€£¥₹°§±≈≤≥"

_A_PATTERN = Doubt(
    "a pattern",
    "write each form out, or use the field `pattern` or `forbidden_pattern`",
    (
        r"[\\*^]|\.[+?]|\w\$$|\{\d|\w\[|\]\w",  # the syntax of a regular expression
        r"\w\?\w|^[a-z]+\?$",  # colou?r, guarantees?
        r"""^/.+/[a-z]*$|^r['"]""",  # as JavaScript or Python writes one
        rf"\.\.|(?:^|{_LETTER})%(?:{_LETTER}|$)|{_LETTER}[-~+]$",  # guarant..., %guarant%, guarant-
        r"(?-i:(?<![A-Za-z])XX+(?![A-Za-z]))",  # XX days
    ),
)
_WITH_A_REMARK = Doubt(
    "a keyword with marks or a remark around it",
    "leave only the words to look for, with commas between them",
    (
        *words.REMARKS,
        r"""[()\[\]{}<>"`【】《》〈〉〔〕〖〗]|(?<!\w)'|(?<!s)'(?!\w)""",  # a stray mark
        rf"^[^\w.@¿¡{_SIGNS_OF_AMOUNTS}]|^_|[/&=]$",  # a bullet or an operator at an edge
        rf"^\d[-:](?: |{_HAN})|^1 \D+ 2 \D|[❶-➓]",  # the numbers of a list
    ),
)
_SEVERAL = Doubt(
    "one keyword or several",
    'part several with commas, write [["a", "b"]] for any of them',
    (
        rf"\w\W*[^\w\s'.,:@%#{_SIGNS_OF_AMOUNTS}-]\W*\w",  # a symbol between two words
        r" - |--|\w  +\w| [#@]\w",  # a dash, a wide gap, or a second #tag
        rf"\w\. +\w|{_LETTER}{{5}}\.{_LETTER}{{5}}",  # a full stop
        r"\D,|^\d+,\d\d?$|\d,\d{4}",  # a comma that groups no thousands
        rf"{_HAN}[ ._丨-]+{_HAN}",  # Chinese has none of these inside a phrase
        r"\w (?:or|nor|vs\.?) \w|\w ?或 ?\w",
        r"^(?:\S+ ){1,2}and(?: \S+){1,2}$",
        rf"^(?:{_HAN}{{2,4}}|[a-z]+) ?(?:[和与及跟]|还有) ?(?:{_HAN}{{2,4}}|[a-z]+)$",
        rf"{_LETTER}: ?{_LETTER}",
        rf"(?-i:[a-z]{{6}} {_HAN}{{2}}|{_HAN}{{2}} [a-z]{{6}})",  # a word and its translation
    ),
)
_DOUBTS_IF_FORBIDDEN = (_A_PATTERN, _WITH_A_REMARK, _SEVERAL)
_DOUBTS_IF_EXPECTED = (
    _A_PATTERN._replace(signs=(rf"^/.+/[a-z]*$|{_LETTER}{{3}}\.?\*$|\\[bdsw]\b",)),
    _SEVERAL._replace(signs=(rf"{_HAN}{{2}} +{_HAN}{{2}}", r"^[({][^)}]*$")),
)


def read_keywords(cell: str, *, forbidden: bool) -> list[Any]:
    """A JSON array is taken as it stands. Anything else is tidied, split and examined."""
    array = json_array(cell)
    return list(_typed_keywords(cell.strip(), forbidden)) if array is None else array


def is_placeholder(cell: str) -> bool:
    return _without_final_stop(clean(cell).strip().rstrip("。")).lower() in words.PLACEHOLDERS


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
        _examine(keyword, _DOUBTS_IF_FORBIDDEN if forbidden else _DOUBTS_IF_EXPECTED)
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
    is_one_word = keyword.isascii() and keyword.isalnum() and keyword.lower() != "etc"
    is_one_symbol = not any(map(str.isalnum, keyword))  # such as an emoji
    if is_one_word or is_one_symbol:
        return
    if len(keyword) > _LONGEST_KEYWORD:
        raise ValueError(
            f"{keyword!r:.40} is over {_LONGEST_KEYWORD} characters, too long for a keyword; "
            'part several with commas, use `reference`, or write it as ["..."]'
        )
    unexplained = re.sub(words.ORDINARY, "x", clean(keyword.replace("\u3000", "  ")))
    for doubt in doubts:
        if re.search("|".join(doubt.signs), unexplained, re.IGNORECASE):
            raise ValueError(
                f"{keyword!r:.80} could be {doubt.reading}; {doubt.remedy}, "
                f"or write {_as_array(keyword):.80} to look for this very text"
            )


def _as_array(keyword: str) -> str:
    return json.dumps([keyword], ensure_ascii=False)
