"""Read a list that someone typed into one cell, and refuse a keyword that could never match.

A keyword is looked for as it is written. One that is really a list, a pattern or a remark can never
match. As a forbidden word it would pass every answer, so any doubt is reason to refuse it. An
expected one fails in plain sight, and is refused only if it is surely a slip.
"""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from ..checks.keywords import meant_as_a_pattern
from ..text.folding import clean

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


def _phrases(words: str) -> list[str]:
    """Spaces part them, and `_` stands for a space inside one."""
    return [word.replace("_", " ") for word in words.split()]


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(_phrases(words))})"


_PLACEHOLDERS = frozenset(
    _phrases(
        "n/a n/a. n.a. na none (none) [] null nil nan - -- — —— / \\ #n/a #ref! #value! #name? "
        "ditto same_as_above see_above as_above "
        "无 (无) 暂无 不限 无要求 不适用 待定 待补充 同上 见上"
    )
)

_VERBS = _any_of("say contain include mention use")
_LABELS = _any_of(
    "forbidden banned avoid expected keywords? words? (?:not-)?i?contains(?:-any|-all)? regexp? re "
    "any all 禁止 禁止词 禁用词 禁词 违禁词 敏感词 关键词 关键字 包含 必含 正则"
)
_OPENINGS = _any_of(
    "any_of all_of one_of either e[.]g[.] such_as words_like any_mention_of anything_about"
)
_ENDINGS = _any_of("etc and_so_on and_the_like (?:or|and)_similar")
_CHINESE_ORDERS = _any_of("不[能得要应可许准] 禁止 严禁 必须 应当? 需要? 避免")
_CHINESE_VERBS = _any_of("出现 包含 含有 提[及到]")
_CHINESE_ENDINGS = _any_of("之类的?词?语? 类词[语汇] 等等 等词[语汇]? 等字[样眼] 等表述")
# What people write around their keywords: "must not say …", "禁止：…", "… etc."
_REMARKS = (
    rf"^(?:must|should|do|does|never)(?: not|n't)? {_VERBS}s? ",
    rf"^{_OPENINGS} |^{_LABELS} ?:|^(?-i:(?:NOT|NO|AND|OR) [a-z])|^(?:and|or) \S+$",
    rf"(?:^| ){_ENDINGS}\.?$",
    rf"^(?:{_CHINESE_ORDERS}{_CHINESE_VERBS}|不[要能]说|例如|比如)..|.{_CHINESE_ENDINGS}$",
    r"..(?<![平稍相同高中初均对久])等$",
)

_UNITS = _any_of(
    "sec second min minute hr hour day night week mo month yr year kg lb ml km gal "
    "person user seat item unit piece"
)
_CHINESE_UNITS = _any_of(
    "[年月周天日晚秒次人位个件份台张条斤克吨米升瓶盒箱间] 小时 分钟 公[斤里] 千克 平方?米"
)
_COMPARED = _any_of(
    "more less fewer later earlier sooner longer older younger higher lower above below over "
    "under so not two"
)
_SET_PHRASES = _any_of(
    "he/she his/her him/her terms_(?:and|&)_conditions pros_and_cons black_and_white "
    "shipping_(?:and|&)_handling research_and_development wear_and_tear back_and_forth "
    "cannot_and_will_not either_way all_of_them never_say_never "
    "trial_and_error safe_and_(?:sound|effective) drag_and_drop over_and_over one_and_only"
)
_TAGS = _any_of("think thinking script html body div span br img p b")

# Ordinary text that holds one of the signs of doubt. It is set aside before they are looked for.
_ORDINARY = "|".join(
    (
        r"\w+://\S*|www\.\S+|\b[\w.+-]+@\w[\w.-]+|\b[\w-]+\.(?:com|org|net|gov|cn|io)/\S*",
        r"^/\w+(?:/[\w.-]{4,}|/v?\d+)*$|\b(?:application|text|image)/[\w+-]+",  # a path, a type
        r"(?<=\d)(?: ?[-+*×=~–] ?|[/^])(?=[$€£¥]?\d)|^[-+#<>~](?=\d)|^[<>] (?=\d)",  # 24/7, -5, #1
        rf"(?<=\w)/(?:(?i:{_UNITS})\b|{_CHINESE_UNITS})",  # $5/month, 元/件
        r"\b[a-z]{1,2}/[a-z]\b|\b[A-Z]{1,3}[/&][A-Z]{1,3}\b|^and/or$",  # km/h, TCP/IP, AT&T
        r"\b[A-Z]{2,5}/\d\b|\b[mµ]?g/[dm]L\b|^[a-z]{2}-$|^[A-Z]+ \*$",  # HTTP/2, sk-, SELECT *
        r"\b[A-Z]\+\+?|(?<=\d)\+|^--\w+|^-[a-z]$|(?<=\d)\"|\d\*{3,}\d",  # C++, 18+, --force, 27"
        r"(?<=\w)\(\)|(?<=\d)\([a-z]\)|\(\d{2,}\)|\bO\([^()]+\)",  # print(), 401(k), (555), O(n)
        rf"^\[(?:[A-Z_]+|\^\d+)\]$|\{{\{{ ?\w+ ?\}}\}}|^</?{_TAGS}>$",  # [TODO], {{name}}, <think>
        r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|No|Inc|Ltd|Co|Rs|[A-Z]|[ap]\.m)\.(?= )",
        rf"(?i:\b{_SET_PHRASES}\b| or {_COMPARED}\b)",
        rf"或许|或多或少|或以[上下]|{_any_of('及时 涉及 普及 及格 参与 和平 共和 温和 跟[踪进]')}",
    )
)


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
        *_REMARKS,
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
    return _without_final_stop(clean(cell).strip().rstrip("。")).lower() in _PLACEHOLDERS


def refuse_placeholder(cell: str) -> None:
    if is_placeholder(cell):
        raise ValueError(
            f"{cell!r} could mean no keyword or check at all; empty the cell, "
            f"or write {_as_array(cell)} if it is meant"
        )


def refuse_pattern(forbidden: list[Any]) -> None:
    """Not even a JSON array makes these forbidden keywords mean their very text."""
    if pattern := meant_as_a_pattern(forbidden):
        raise ValueError(
            f"{pattern!r:.80} looks like a pattern, and as text it would never be found; "
            "write each form out, or use the field `forbidden_pattern`"
        )


@lru_cache(maxsize=1024)  # a column of forbidden words mostly repeats one cell
def _typed_keywords(cell: str, forbidden: bool) -> tuple[str, ...]:
    refuse_placeholder(cell)
    lines = re.sub(r"(?<=\w)[。！？]+(?=\s*\w)|(?<=\w) *•", "\n", _without_final_stop(cell))
    keywords = tuple(_bare(item) for item in split_items(lines))
    refuse_pattern(list(keywords) if forbidden else [])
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
    unexplained = re.sub(_ORDINARY, "x", clean(keyword.replace("\u3000", "  ")))
    for doubt in doubts:
        if re.search("|".join(doubt.signs), unexplained, re.IGNORECASE):
            raise ValueError(
                f"{keyword!r:.80} could be {doubt.reading}; {doubt.remedy}, "
                f"or write {_as_array(keyword):.80} to look for this very text"
            )


def _as_array(keyword: str) -> str:
    return json.dumps([keyword], ensure_ascii=False)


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
