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
    "required_tools": Field(cells.tool_calls, "必须调用的工具 必调工具", list),
    "forbidden_tools": Field(cells.tool_calls, "禁止调用的工具 禁用工具", list),
    "expected_context": Field(cells.expected_keywords, "期望检索内容 检索关键词", list),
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
OPEN_TO_OWN_USE = (
    *("history", "pattern", "rubric", "grounded", "checks"),
    *("tool_calls", "required_tools", "forbidden_tools", "expected_context"),
)
TOOL_FIELDS = ("tool_calls", "required_tools", "forbidden_tools")
DESCRIBING_FIELDS = ("case_id", "question", "context", "history", "answer", "tags")
NOTE = "note"  # as a column's field, it keeps the column unchecked

# What other tools and teams call each field, as plain names, for a refusal to suggest. A wrong
# guess must fail in plain sight, so a prohibition is suggested only if its name says of what.
_BANNED = "(forbidden|banned|prohibited|disallowed|excluded|禁止|禁用|违禁|敏感|屏蔽)"
_NEVER = "((must|should|do|does)?(not|never)|不[能得应可]|禁止)"
_OTHER_NAMES = {
    "question": "(user|test)?(prompt|query|input|question|message)|questions"
    "|(用户|测试)?(提问|输入|问题)",
    "answer": "(actual|model|llm|bot|ai|generated)(output|response|answer|result|reply)"
    "|output|response|actual|completion|prediction|回复|输出|(模型|实际)(回答|回复|答案|输出|结果)",
    "context": "(retrieved|retrieval)?contexts?|documents|passages|(检索|召回)(结果|内容|文档)",
    "history": ".+history|conversation|messages|turns|dialog(ue)?|多轮对话|对话记录|上文",
    "forbidden_pattern": f"{_BANNED}(regex|pattern|正则)s?",
    "forbidden_tools": f"{_BANNED}(tool|toolcall|工具)s?|{_NEVER}(call|调用)",
    "forbidden_keywords": f"{_BANNED}((key)?word|term|phrase|(关键)?词)s?"
    f"|{_NEVER}(contain|include|say|包含|出现)s?",
    "required_format": "(expected|output)format|(输出|期望)格式",
    "expected_keywords": "(expected|required|answer)?(keyword|关键[词字])s?"
    "|(must|should)?(contain|include)s?|必须?包?含",
    "reference": "(expected|ref|reference|gold|golden|ideal|correct|right|true)"
    "(answer|output|response|result)s?|groundtruths?|gold|ideal|target|answers|答案"
    "|(标准|期望|预期|正确|理想)(答案|回答|回复|结果|输出)",
    "rubric": ".*(rubric|criteri|(评分|评判|评价|评估|验收|判定)(标准|规则|要点)).*",
    "tool_calls": "(expected|reference)(tools?|toolcalls?)|(期望|预期)工具",
    "allowed": "(expected|gold)?label",
    "schema": "jsonschema",
    "should_refuse": "refuse|refusal|拒答|是否拒答",
    "max_chars": "max(length|len|characters)|字数(上限|限制)|最大长度",
}
# These are checks too, but no field can be suggested for them.
_OF_NO_ONE_FIELD = (
    ".*(regex|pattern|keyword|forbid|banned|prohibit|(black|block|deny)list|notcontain).*"
    "|.*(正则|黑名单|关键[词字]).*"
    "|enum|choices|groundedness|忠实度|answerable"
)
_SAYS_WHETHER_TO_ANSWER = "(should|can)answer|(is)?answerable|是否应?该?回答"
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
_SURE_LIKENESS = 0.9
_CHINESE_SLIP = 0.14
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


def may_be_a_check(header: str, fields: Collection[str]) -> bool:
    """Whether `eval` cannot leave this column unchecked beside `fields` without being told to."""
    words = _as_words(header)
    if re.search(_NOTE, words) or bounds_a_call(header):
        return False
    if known_elsewhere_as(header) not in (None, *set(fields).intersection(_NO_CHECKS)):
        return True
    if re.search(_DEMANDS, words) or re.fullmatch(_OF_NO_ONE_FIELD, plain_name(header)):
        return True
    if re.search(_BOOKKEEPING, words):
        return False
    # "Question type" beside `question` is a note. A check beside its twin is still a check.
    is_misspelt = _misspelt_field(header) not in (
        None,
        *set(fields).intersection(DESCRIBING_FIELDS),
    )
    return is_misspelt or bool(re.search(_LIKELY_DEMANDS, words))


def likely_field(header: str) -> str | None:
    """The field to suggest for a column, if its name leaves little doubt."""
    misspelt = _misspelt_field(header, least_likeness=_SURE_LIKENESS)
    return known_elsewhere_as(header) or (None if misspelt in DESCRIBING_FIELDS else misspelt)


def remark_on(header: str) -> str:
    """What a refusal says of a column for which it can suggest no field."""
    if bounds_a_call(header):
        return "no field bounds a call's time or cost; --test-timeout bounds every case"
    if re.fullmatch(_SAYS_WHETHER_TO_ANSWER, plain_name(header)):
        return "should_refuse says the opposite, so add that column with yes and no exchanged"
    if _as_words(header) in ("expected", "期望", "预期"):
        return (
            "expected_keywords are words that the answer must hold, reference is a text that it "
            "must agree with, and allowed is the exact answer"
        )
    return "say what it is"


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


def _misspelt_field(header: str, least_likeness: float = 0.8) -> str | None:
    """The field whose name `header` nearly is, or is with a remark in brackets."""
    from difflib import get_close_matches  # most files have no other column

    name = plain_name(re.split(r"[(（\[]", header)[0])
    if not name.isascii():  # one wrong character of three is as much of a slip
        may_slip = len(name) > 2 and not name.endswith("说明")
        least_likeness = least_likeness - _CHINESE_SLIP if may_slip else 1
    names = [known for known in FIELD_BY_NAME if known != "id"]
    if name.isascii():  # a slip spares the first letter: `story` is no `history`
        names = [known for known in names if known[0] == name[:1]]
    close = get_close_matches(name, names, n=1, cutoff=least_likeness)
    return FIELD_BY_NAME[close[0]] if close else None
