"""Tell the numbers that only mark a citation or a list's item from those that an answer gives."""

from __future__ import annotations

import re
from functools import lru_cache

from .folding import RECENT_TEXTS

# [1], [1-3], 【1】, [^1], [doc-3], 【1†source】. Code comes first, to pass over its arrays.
_CITATION = (
    r"(?P<code>`[^`]*`)|(?i:[\[【]\^?(?:(?:doc|source|ref|passage|chunk)[a-z]*[-_: ]?)?"
    r"[1-9]\d{0,2}(?:[-,:， ]{1,2}\d{1,3}){0,9}(?:†[^】]{0,40})?[\]】])"
)
# After these, brackets hold the answer itself: "It is [64]", "The primes: [2, 3]".
_BEFORE_A_VALUE = r"(?i)(?:\b(?:is|are|was|were)|[=是:：]|(?:答案|结果)为|\],)[ *]{0,3}\Z"
_BEFORE_SOURCES = r"(?i)(?:source|reference|citation|来源|参考|引用|资料)\w{0,2}[:： *]+\Z|\], \Z"
_REACH = 20  # characters that those need
_ITEM = (
    r"(?m)(?:(?P<line>^[ \t*#>]*)"
    r"|(?P<clause>(?<=[:;,.!?：；，。！？])(?<!\d[:,.]) ?| (?=\())|(?<=\s))"
    r"[(（]?(?P<number>\d{1,3})(?:[.．](?![\d,.]|$)|[)）、](?!\d+、|[,.]|$))"
)


@lru_cache(maxsize=RECENT_TEXTS)
def without_markers(text: str) -> str:
    """Put spaces for each such number. No character moves."""
    is_json = text.lstrip().startswith(("{", "[[", '["'))
    return _without_items(text if is_json else re.sub(_CITATION, _without_citation, text))


def _without_citation(found: re.Match[str]) -> str:
    before = found.string[max(found.start() - _REACH, 0) : found.start()]
    is_a_value = re.search(_BEFORE_A_VALUE, before) and not re.search(_BEFORE_SOURCES, before)
    is_the_answer = not before.strip() and not found.string[found.end() :][:_REACH].strip(". \n")
    return found[0] if found["code"] or is_a_value or is_the_answer else " " * len(found[0])


def _without_items(text: str) -> str:
    """Items count on from 1. Inside a line, a 1 is an item only if there is a 2."""
    marks = list(re.finditer(_ITEM, text))
    numbers = {int(mark["number"]) for mark in marks}
    opening_a_line = {int(mark["number"]) for mark in marks if mark["line"] is not None}
    counted = {0}

    def without_item(mark: re.Match[str]) -> str:
        number = int(mark["number"])
        if mark["line"] is not None:
            is_an_item = number - 1 in counted
        elif number == 1:
            is_an_item = mark["clause"] is not None and 2 in numbers
        else:
            is_an_item = number - 1 in counted and number not in opening_a_line
        if is_an_item:
            counted.add(number)
        return " " * len(mark[0]) if is_an_item else mark[0]

    return re.sub(_ITEM, without_item, text) if marks else text
