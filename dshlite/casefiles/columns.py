"""Find a table's header, and tell which field each column is, or only looks like.

Left unchecked, a column that was meant as a check would let a run pass without what it asks for.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import ConfigError
from ..text.folding import clean, fold
from . import cells

Rows = Iterator[tuple[str, dict[str, Any]]]  # where each row is, and its cells
IsField = Callable[[str], bool]

MOST_TITLE_ROWS = 30


class Field(NamedTuple):
    read: Callable[[Any], Any]
    other_names: str = ""  # with spaces between them
    blank: Callable[[], Any] = lambda: None  # makes what a test gets for a blank cell


FIELDS = {
    "case_id": Field(cells.name, "id 编号 用例编号"),
    "question": Field(cells.text, "问题", str),
    "context": Field(cells.texts, "参考资料 上下文", str),
    "history": Field(cells.history, "对话历史 历史对话 历史消息 历史", list),
    "answer": Field(cells.answer, "回答", str),
    "tags": Field(cells.names, "标签", list),
    "expected_keywords": Field(cells.expected_keywords, "期望关键词", list),
    "forbidden_keywords": Field(cells.forbidden_keywords, "禁止词", list),
    "required_format": Field(cells.format_name, "format 格式"),
    "allowed": Field(cells.names, "允许值", list),
    "reference": Field(cells.texts, "参考答案", str),
    "schema": Field(cells.schema),
    "should_refuse": Field(cells.flag, "应拒答"),
    "max_chars": Field(cells.count, "最大字数"),
    "sources": Field(cells.items, "引用来源", list),
    "no_sensitive_data": Field(cells.flag, "无敏感信息"),
    "pattern": Field(cells.patterns, "正则 正则表达式 期望正则 匹配模式", str),
    "forbidden_pattern": Field(cells.forbidden_patterns, "禁止正则 禁止模式", str),
    "rubric": Field(cells.criteria, "评分标准 评判标准 评分细则", str),
    "grounded": Field(cells.flag_or_threshold, "有依据 须有依据 基于资料"),
    "tool_calls": Field(cells.tool_calls, "工具调用 期望工具调用"),
    "checks": Field(cells.names, "自定义检查 检查函数", list),
}
FIELD_BY_NAME = {
    name.replace("_", ""): field
    for field in FIELDS
    for name in (field, *FIELDS[field].other_names.split())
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


# What other tools and teams call each field, as plain names. The first match counts.
_OTHER_NAMES = {
    "question": "(user|test)?(prompt|query|input|question|message)|(用户|测试)?(提问|输入|问题)",
    "answer": "(actual|model|llm|bot|ai|generated)(output|response|answer|result|reply)"
    "|output|response|actual|completion|prediction|回复|输出|(模型|实际)(回答|回复|答案|输出|结果)",
    "context": "(retrieved|retrieval)?contexts?|documents|passages|(检索|召回)(结果|内容|文档)",
    "history": ".+history|conversation|messages|turns|dialog(ue)?|多轮对话|对话记录|上文",
    "forbidden_pattern": ".*(forbid|banned|not|禁|不).*(regex|pattern|match|正则).*",
    "pattern": ".*(regex|pattern|mustmatch|正则).*",
    "forbidden_keywords": ".*(forbid|banned|prohibit|mustnot|shouldnot|notcontain|blacklist"
    "|blocklist|denylist|excluded|禁[止用词]|违禁|敏感词|黑名单|不[能得应可](包含|出现)).*",
    "expected_keywords": "expected|contains|.*(keyword|mustcontain|mustinclude|关键[词字]|必含).*",
    "required_format": "(expected|output)format|格式要求|(输出|期望)格式",
    "reference": "(expected|reference|gold|golden|ideal|correct)(answer|output|response|result)s?"
    "|groundtruths?|gold|ideal|target|答案|(标准|期望|预期|正确|理想)(答案|回答|回复|结果|输出)",
    "rubric": ".*(rubric|criteri|(评分|评判|评价|评估|验收|判定)(标准|规则|要点)).*",
    "tool_calls": "(expected|reference)(tools?|toolcalls?)|(期望|预期)工具.*",
    "allowed": "allowed(values|labels)|enum|choices|(expected|gold)?label",
    "grounded": "faithful(ness)?|groundedness|忠实度",
    "schema": "jsonschema",
    "should_refuse": "refuse|refusal|拒答|是否拒答",
    "max_chars": "max(length|len|characters)|字数(上限|限制)|最大长度",
}
# Words that ask something of an answer. English ones are matched where a word begins.
_DEMANDS = "|".join(
    (
        # What is wanted, or is not.
        r"\b(expect|exp\b|assert|must|should|shall|require[sd]|desired|accept|allow|whitelist)",
        r"\b(no |not |don ?t|cannot|never|avoid|disallow|exclu|unwanted|unexpected)",
        r"期望|期待|预期|必[须含答需中]|应[当该答含包]|需要?提[及到]|禁|不[能得应可许要]|避免|红线",
        r"\b(wanted|truth|true\b|gold|ideal|(?<!is )correct)|(?<!是否)正确",
        # How it is compared, or a bound.
        r"\b(i?contain|includ|mention|match|equal|exact|(start|end)s? ?with|similar|is json)",
        r"\b(max|min\b|minim|at (least|most)|threshold|limit|constraint)",
        r"\b(pass|fail) (if|when|cond)",
        r"包含|匹配|断言|阈值|[上下]限|限制|约束|最[大小多少长短]|通过条件",
        # The metrics of other tools.
        r"\b(relevan|faithful|factual|hallucinat|toxic|refus|precision|recall|guardrail|pii)",
        r"\b(model graded|levenshtein|rouge|bleu|javascript|python$)",
        r"拒[答绝]|幻觉|敏感",
    )
)
# These do too, unless the column only says who, when or where: "checked by", "答案来源".
_LIKELY_DEMANDS = "|".join(
    (
        # The right answer, or parts of it.
        r"\b(key ?(point|fact|phrase)|answer key)|\b(answers?|words|phrases|terms)$",
        r"答案|标答|标注|[要得分]点|采分|((?<!提示)词|回答)$",
        # How it is judged.
        r"\b(check|verif|valid|require|rule|guideline|standard|metric|grad(er|ing)|judg|eval)",
        r"\b(scorer|scoring|reference|gt\b|target|solution|facts?\b|cit(e|ation))",
        r"\b(length|word count|format|schema|json|tools?$|function calls?)",
        r"标准|要求|规则|参考|检查|校验|验证|考[察查点]|评[判估测价]|判[定断]|指标",
        r"关键|核心|引用|依据|字数|长度|格式|工具",
    )
)
_BOOKKEEPING = "|".join(
    (
        r"\b(by|on|at|id|url|link|date|time|owner|status|version|audience|user|from|until|set|name)$",
        r"\b(checked|verified|validated|evaluated|evaluator)$|^has answer$",
        r"(人|人员|者|日期|时间|编号|链接|状态|版本|集|来源|出处|程度|场景|维度|答案类型)$",
    )
)
_BOUND_ON_A_CALL = r"\b(max|maximum) (latency|response time|duration|cost)|最[大长](延迟|耗时|响应)"
_NOTE = r"\b(note|comment|remark)|备注"
_NO_CHECKS = ("case_id", "question", "context", "tags")
# A column that is nearly called so, as `source` or `content`, is as likely to be another word.
_EVERYDAY_WORDS = (*_NO_CHECKS, *OPEN_TO_OWN_USE, "answer", "reference", "sources")


class HeaderFit(NamedTuple):
    """How much a row looks like the header. The greatest is taken."""

    known_names: int
    has_several_cells: bool
    earliness: int


def header_fit(cells: Sequence[str], index: int, is_field: IsField) -> HeaderFit:
    distinct = set(cells)
    return HeaderFit(sum(map(is_field, distinct)), len(distinct) > 1, -index)


def is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def column_names(header: Sequence[str], source: str) -> list[str]:
    names = [name.strip() or f"column {number}" for number, name in enumerate(header, 1)]
    seen = set()
    for name in names:
        if name in seen:
            raise ConfigError(
                f"{source}: two columns are called {name!r}; merge them or rename one"
            )
        seen.add(name)
    return names


def no_rows(source: str) -> ConfigError:
    return ConfigError(f"{source} is empty; add a header row, then one row for each case")


def plain_name(header: str) -> str:
    """A header without case, spacing or punctuation."""
    return "".join(filter(str.isalnum, fold(header)))


@lru_cache(maxsize=1024)
def field_of(header: str) -> str | None:
    return FIELD_BY_NAME.get(plain_name(header))


def doubt_about(header: str, fields: Collection[str]) -> str | None:
    """Why `eval` cannot leave this column unchecked beside `fields`, or None if it can."""
    words = _as_words(header)
    if re.search(_NOTE, words) or bounds_a_call(header):
        return None
    if words in ("expected", "期望", "预期"):
        return (
            "call it `expected_keywords` for words that the answer must hold, `reference` for a "
            "text that it must agree with, or `allowed` for the exact answer"
        )
    known = known_elsewhere_as(header)
    if known == "answer" and known in fields:
        return "it could be the answer to check; call that `answer`, and the right one `reference`"
    is_bookkeeping = re.search(_BOOKKEEPING, words) and not re.search(_DEMANDS, words)
    if is_bookkeeping and not known:
        return None
    meant = known or _misspelt_field(header)
    # "Question type" beside `question` is a note. A check beside its twin is still a check.
    is_about_a_field = meant in fields and meant in (*_NO_CHECKS, "answer")
    if meant and not is_about_a_field:
        return f"did you mean {meant!r}?"
    if re.search(f"{_DEMANDS}|{_LIKELY_DEMANDS}", words):
        return "it looks like a check, so name it as one of the fields, or write it under `checks`"
    return None


def misspelt_check(header: str) -> str | None:
    """The only doubt under `@cases`, where a test may read any column."""
    meant = _misspelt_field(header)
    if not meant or meant in _EVERYDAY_WORDS or re.search(_NOTE, _as_words(header)):
        return None
    return f"did you mean {meant!r}?"


def bounds_a_call(header: str) -> bool:
    """As `max_latency_ms` does. That asks nothing of a stored answer, which needs no call."""
    words = _as_words(header)
    return bool(re.search(_BOUND_ON_A_CALL, words)) and not re.search(_NOTE, words)


def known_elsewhere_as(header: str) -> str | None:
    name = plain_name(header)
    return next((field for field, names in _OTHER_NAMES.items() if re.fullmatch(names, name)), None)


def _as_words(header: str) -> str:
    """`mustNot_say2` as "must not say 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|[\W_]+", " ", clean(header))
    return re.sub(r"(?<=[一-鿿])(?=[a-z])", " ", fold(spaced))


def _misspelt_field(header: str) -> str | None:
    """The field whose name `header` nearly is, or is with a remark in brackets."""
    from difflib import get_close_matches  # most files have no other column

    name = plain_name(re.split(r"[(（\[]", header)[0])
    if name.isascii():
        least_likeness = 0.8
    elif len(name) > 2 and not name.endswith("说明"):
        least_likeness = 0.66  # one wrong character of three
    else:
        least_likeness = 1
    names = [known for known in FIELD_BY_NAME if known != "id"]
    if name.isascii():  # a slip spares the first letter: `story` is no `history`
        names = [known for known in names if known[0] == name[:1]]
    close = get_close_matches(name, names, n=1, cutoff=least_likeness)
    return FIELD_BY_NAME[close[0]] if close else None
