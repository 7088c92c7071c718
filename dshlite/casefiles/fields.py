"""The fields of a case: how each one's cells are read, and what its column may be called."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from ..text.folding import fold
from . import cells, conversations


class Field(NamedTuple):
    read: Callable[[Any], Any]
    other_names: str = ""  # with spaces between them


FIELDS = {
    "case_id": Field(cells.name, "id 编号 用例编号"),
    "question": Field(cells.text, "问题"),
    "context": Field(cells.texts, "参考资料 上下文"),
    "history": Field(conversations.history, "对话历史 历史对话 历史消息 历史"),
    "answer": Field(cells.answer, "回答"),
    "tags": Field(cells.names, "标签"),
    "expected_keywords": Field(cells.expected_keywords, "期望关键词"),
    "forbidden_keywords": Field(cells.forbidden_keywords, "禁止词"),
    "required_format": Field(cells.format_name, "format 格式"),
    "allowed": Field(cells.names, "允许值"),
    "reference": Field(cells.texts, "参考答案"),
    "schema": Field(cells.schema),
    "should_refuse": Field(cells.flag, "应拒答"),
    "max_chars": Field(cells.count, "最大字数"),
    "sources": Field(cells.items, "引用来源"),
    "no_sensitive_data": Field(cells.flag, "无敏感信息"),
    "pattern": Field(cells.patterns, "正则 正则表达式 期望正则 匹配模式"),
    "forbidden_pattern": Field(cells.forbidden_patterns, "禁止正则 禁止模式"),
    "rubric": Field(cells.criteria, "评分标准 评判标准 评分细则"),
    "grounded": Field(cells.flag, "有依据 须有依据 基于资料"),
    "tool_calls": Field(conversations.tool_calls, "工具调用 期望工具调用"),
    "checks": Field(cells.names, "自定义检查 检查函数"),
}
FIELD_BY_NAME = {
    name.replace("_", ""): field
    for field, (_, other_names) in FIELDS.items()
    for name in (field, *other_names.split())
}
# Names from other tools that can only mean one check. `eval` reads such a column as that field.
_BORROWED_NAMES = {
    "pattern": "regex regexp regular_expression expected_regex expected_pattern",
    "forbidden_pattern": "forbidden_regex",
    "rubric": "criteria criterion grading_criteria",
    "reference": "expected_output expected_answer reference_answer ground_truth 标准答案 期望答案",
}
FIELD_BY_BORROWED_NAME = {
    name.replace("_", ""): field
    for field, names in _BORROWED_NAMES.items()
    for name in names.split()
}
# A test that reads its own rows may mean something else by one of these.
OPEN_TO_OWN_USE = ("history", "pattern", "rubric", "grounded", "tool_calls", "checks")


def plain_name(header: str) -> str:
    """A header without case, spacing or punctuation."""
    return "".join(filter(str.isalnum, fold(header)))


@lru_cache(maxsize=1024)
def field_of(header: str) -> str | None:
    return FIELD_BY_NAME.get(plain_name(header))
