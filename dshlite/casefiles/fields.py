"""The fields of a case: what they may be called, and how their cells are read."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from ..checks.formats import FORMATS
from ..text.folding import fold
from .lists import read_keywords, read_list

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_YES = ("true", "yes", "y", "1", "是", "对", "真")
_NO = ("false", "no", "n", "0", "否", "假")
_CHINESE_FORMATS = {"列表": "list", "段落": "paragraph", "表格": "table", "代码": "code"}


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if type(value) not in (int, float):
        raise ValueError(f"expected text, found {value!r:.60}; put it in quotes")
    return str(value)


def _name(value: Any) -> str:
    name = _text(value).strip()
    if name.isprintable():
        return name
    name = " ".join(name.replace("\u200b", "").replace("\ufeff", "").split())
    if not name.replace("\u200d", "").isprintable():  # the joiner is part of many an emoji
        raise ValueError(f"{name!r} holds an invisible or control character; retype it")
    return name


def _texts(value: Any) -> str | list[str]:
    return [_text(item) for item in value] if isinstance(value, list) else _text(value)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else read_list(_text(value))


def _keywords(value: Any) -> list[Any]:
    return value if isinstance(value, list) else read_keywords(_text(value))


def _names(value: Any) -> list[str]:
    return [_name(item) for item in _items(value)]


def _flag(value: Any) -> bool:
    word = fold(str(value))
    if word not in _YES + _NO:
        raise ValueError(f"expected true or false (or yes, no, 是, 否), found {value!r:.60}")
    return word in _YES


def _count(value: Any) -> int:
    """1.200 is refused: it is 1200 in some countries and 1.2 in others."""
    cell = fold(str(value))
    if re.fullmatch(r"[1-9]\d{0,8}(?:[, ']\d{3}){0,2}(?:\.00?)?|[1-9](?:\.\d+)?e\+?0?\d", cell):
        number = float(re.sub("[, ']", "", cell))
        if number.is_integer():
            return int(number)
    raise ValueError(f"expected a whole number above 0, such as 1200, found {value!r:.60}")


def _format(value: Any) -> str:
    name = value if type(value) is str and value in FORMATS else fold(_text(value))
    name = _CHINESE_FORMATS.get(name, name)
    if name not in FORMATS:
        raise ValueError(
            f"unknown format {value!r:.60}; use one of {', '.join(FORMATS)}, or leave it empty"
        )
    return name


def _schema(value: Any) -> Any:
    from ..checks.formats.schema import check_schema

    try:
        schema = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON ({error}); write the JSON Schema itself") from None
    check_schema(schema)
    return schema


def _as_given(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


# Each field's reader, and its other names.
FIELDS: dict[str, tuple[Callable[[Any], Any], tuple[str, ...]]] = {
    "case_id": (_name, ("id", "编号", "用例编号")),
    "question": (_text, ("问题",)),
    "context": (_texts, ("参考资料", "上下文")),
    "answer": (_as_given, ("回答",)),
    "tags": (_names, ("标签",)),
    "expected_keywords": (_keywords, ("期望关键词",)),
    "forbidden_keywords": (_keywords, ("禁止词",)),
    "required_format": (_format, ("format", "格式")),
    "allowed": (_names, ("允许值",)),
    "reference": (_texts, ("参考答案",)),
    "schema": (_schema, ()),
    "should_refuse": (_flag, ("应拒答",)),
    "max_chars": (_count, ("最大字数",)),
    "sources": (_items, ("引用来源",)),
    "no_sensitive_data": (_flag, ("无敏感信息",)),
}
# Not misspellings, but a column so named was surely meant to be used. The first match counts.
_LIKELY_MEANT = {
    "question": "prompt|query|input|提问|输入",
    "answer": "output|response|actual|actualoutput|答案|回复|输出|模型回答|实际回答",
    "forbidden_keywords": ".*(forbid|banned|prohibit|mustnot|shouldnot|notcontain|blacklist"
    "|blocklist|excluded|禁[止用词]|违禁|敏感词|不[能得应可](包含|出现)).*",
    "expected_keywords": "expected|contains|.*(keyword|mustcontain|mustinclude|关键[词字]|必含).*",
    "required_format": "expectedformat|outputformat|格式要求|输出格式|期望格式",
    "reference": "expected(answer|output)|referenceanswer|groundtruth|(标准|期望)(答案|回答)",
    "allowed": "allowedvalues|allowedlabels|enum",
    "schema": "jsonschema",
    "should_refuse": "refuse|refusal|拒答|是否拒答",
    "max_chars": "maxlength|maxlen|maxcharacters|字数上限|最大长度",
}
_NOTE_WORDS = ("note", "comment", "remark", "备注", "说明")


def plain_name(header: str) -> str:
    """A header without case, spacing or punctuation."""
    return "".join(filter(str.isalnum, fold.__wrapped__(header)))


_BY_NAME = {
    name.replace("_", ""): field
    for field, (_, others) in FIELDS.items()
    for name in (field, *others)
}


@lru_cache(maxsize=1024)
def field_of(header: str) -> str | None:
    return _BY_NAME.get(plain_name(header))


def misspelt_field(header: str) -> str | None:
    """The field whose name `header` nearly is, or is with a remark in brackets."""
    from difflib import get_close_matches

    name = plain_name(re.split(r"[(（\[]", header)[0])
    # One wrong character of three leaves a Chinese name less alike than an English one.
    cutoff = 0.8 if name.isascii() else 0.66 if len(name) > 2 else 1
    close = get_close_matches(name, [known for known in _BY_NAME if known != "id"], 1, cutoff)
    return _BY_NAME[close[0]] if close else None


def likely_field(header: str) -> str | None:
    name = plain_name(header)
    return next(
        (field for field, names in _LIKELY_MEANT.items() if re.fullmatch(names, name)), None
    )


def is_note(header: str) -> bool:
    return any(word in plain_name(header) for word in _NOTE_WORDS)
