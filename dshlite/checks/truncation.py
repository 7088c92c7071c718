"""Whether an answer was cut short, by its finish reason and by the way its text ends."""

from __future__ import annotations

import re
from typing import NamedTuple
from unicodedata import category

from ..answer import Answer, describe_cut
from ..text.display import excerpt
from ..text.fences import fenced_blocks
from ..text.folding import is_cjk
from ..text.sentences import split_sentences
from .result import Result, check, explain, read


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# No sentence, heading or list item ends in one of these.
NEVER_LAST = _words("the an and or nor but because although whereas unless whose your our their")
NEVER_LAST_CHINESE = tuple(_words("因为 由于 但是 而且 并且 以及 或者 虽然 不仅 例如 譬如"))

# These end a sentence now and then ("what it is for"), but hardly one that lacks its full stop.
RARELY_LAST = NEVER_LAST | _words(
    "a of to for with from by at as into onto upon than that which if when while whether where "
    "without within across against toward towards despite "
    "between among during via per including such like is are was were be been being has have had "
    "will would can could should might must shall my its every very also i we they he she "
    "i'm i've i'll it's we're we've we'll you're you'll they're there's here's let's these"
)
RARELY_LAST_CHINESE = NEVER_LAST_CHINESE + tuple(
    _words(
        "的 是 在 和 与 或 及 而 但 且 并 把 被 将 从 对于 关于 位于 属于 至于 为 向 给 让 使 很 "
        "更 最 也 都 就 还 又 这 那 其 该 此 每 第 由 以 如果 所以 因此 然后 然而 首先 其次 比如 "
        "包括 通过 根据 按照 为了 出自 来自 一个 一种 一些 一位 一名 一部 一款 一项 这个 这些 "
        "这种 进行 具有 需要 应该 可能 我们 他们 非常 并没有 并不 无法 已经 正在 叫做 是指 表示 "
        "认为 指出 提到 成为 共有 导致 代表着 包含 采用 作为一 某 各 另 未 仅 虽 之 于 "
        "不 没 两 几 去 比 一起 以下 下列 其中 同时 此外 另外 预计 大约 是否 能够 必须"
    )
)
# Whole words that merely end in one of the characters above.
ONLY_LOOK_UNFINISHED = tuple(
    _words(
        "好的 是的 对的 真的 目的 行的 会的 有的 可以的 不是 现在 存在 实在 自在 所在 不在 温和 "
        "柔和 平和 总和 饱和 缓和 中和 随和 暖和 参与 普及 涉及 不及 合并 棉被 植被 麻将 大将 "
        "服从 行为 作为 方向 正向 负向 倾向 意向 导向 走向 内向 外向 双向 单向 取向 供给 补给 "
        "转让 天使 大使 变更 之最 成都 首都 京都 古都 成就 归还 退还 返还 偿还 彼此 如此 活该 "
        "自由 理由 路由 缘由 可以 不可能 有可能 不需要 联系我们 关于我们 加入我们 关注我们 "
        "已通过 未通过 不通过 审核通过 测试通过 验证通过 土耳其 过去 出去 回去 下去 进去 "
        "对比 占比 百分比 无比 同比 环比 价比 在一起 及以下 岁以下"
    )
)

LEADING_ABBREVIATIONS = _words("e.g. i.e. mr. mrs. vs.")
# Common words of German, French, Spanish and Portuguese that English lacks.
NOT_ENGLISH = _words("der das dem ist ich sie wir und nicht les est une je vous pas que una não")
# The endings of a polite Japanese or Korean sentence, which is whole without its stop.
POLITE_ENDINGS = tuple(
    _words("です ます ません ました でした ください 니다 세요 어요 아요 해요 에요 예요")
)

SALUTATIONS = ("Dear ", "Hi ", "Hello ", "Subject:", "尊敬的", "亲爱的", "敬爱的", "各位", "主题：")
# What follows one of these is a signature, which takes no full stop.
SIGN_OFFS = _words(
    "regards sincerely best cheers thanks thank warmly faithfully respectfully yours wishes "
    "gratitude love cordially truly care soon appreciation "
    "saludo saludos atentamente cordialmente abrazo gracias "  # Spanish
    "atenciosamente cumprimentos abraço abraços obrigado obrigada "  # Portuguese
    "cordialement salutations amicalement sincèrement merci vous bientôt "  # French
    "gruß grüße grüßen grüsse grüssen dank hochachtungsvoll "  # German
    "уважением пожеланиями спасибо искренне доброго "  # Russian
    "敬具 草々 以上 감사합니다"  # Japanese, Korean
)
SIGN_OFFS_CHINESE = tuple(
    _words(
        "此致 敬礼 敬上 谨上 谨启 谢谢 感谢 再次感谢 衷心 祝 顺颂 特此 敬请 期待 爱你的 你的朋友"
    )
)
# A Chinese notice is signed by a body, and a Korean letter with 드림, even without a sign-off.
SIGNERS = tuple(
    _words(
        "公司 团队 中心 委员会 办公室 部 局 处 办 组 客服 物业 学校 医院 银行 代表 敬上 谨上 日期 "
        "드림 올림"
    )
)

# A last line of the form "name: value" that is complete without a full stop.
FIELDS = _words(
    "answer result label category sentiment verdict score rating confidence status priority total "
    "source sources reference references tags keywords date time location price phone tel email "
    "address contact grade intent decision action output title author"
)
FIELDS_CHINESE = tuple(
    _words(
        "答案 答案为 答案是 结果 结论 标签 类别 分类 情感 情绪 评分 得分 置信度 状态 优先级 合计 "
        "总计 来源 参考 关键词 关键字 日期 时间 地点 地址 价格 金额 电话 热线 邮箱 单号 编号 "
        "联系人 意图 标题 作者 横批"
    )
)

# How an answer begins that is bare code, without a fence.
CODE_OPENERS = (
    *("def ", "class ", "import ", "from ", "function ", "const ", "async ", "func ", "package "),
    *("SELECT ", "INSERT ", "UPDATE ", "DELETE ", "CREATE ", "WITH ", "#!", "#include", "$ "),
    *("git ", "pip ", "npm ", "curl ", "docker ", "kubectl ", "sudo "),
)

# In an answer of one line without a stop: words that end a chat reply or a title, and words that
# open a clause of prose, which would have one.
CLOSING_CHINESE = tuple(
    _words(
        "了 吧 呢 吗 哦 啦 呀 哈 谢谢 理解 支持 谅解 稍候 稍等 等待 查收 重试 再试 处理 客服 "
        "联系 送达 到账 发货 完成 成功 失败 即可 满意 不错 研究 分析 报告 指南 方案 通知 总结 "
        "问题 退货 退款 换货 投诉 咨询 愉快 快乐 光临 您"
    )
)
CLAUSE_OPENERS = tuple(
    f"{word} " for word in _words("in on to for as if when after based according")
)
CLAUSE_OPENERS_CHINESE = tuple(_words("因为 由于 如果 虽然 根据 作为 但 所以 而 即 在一 在这 分别"))

COUNTS = {
    word: count
    for numerals in ("three four five six seven eight nine ten", "三 四 五 六 七 八 九 十")
    for count, word in enumerate(numerals.split(), 3)
}


@check
def not_truncated(answer: object, *, finish_reason: str | None = None) -> Result:
    """Neither the finish reason nor the text shows a cut.

    When the service says that the answer is whole, only hard evidence in the text counts.
    """
    if finish_reason is not None and not isinstance(finish_reason, str):
        raise TypeError(f"finish_reason is a string such as 'stop', not {finish_reason!r}")
    text = read(answer)
    reply = text if isinstance(text, Answer) else Answer(text)
    if cut := describe_cut(finish_reason) or reply.cut:
        return Result(False, explain(cut, ends=excerpt(text, len(text))))
    if reply.tool_calls or reply.refusal:
        return _verdict(text, broken_call(reply), "raise max_tokens; a call's arguments count too")
    evidence = broken_reasoning(reply) or hard_evidence(text)
    if evidence or finish_reason or reply.finish_reason:
        return _verdict(text, evidence, "check max_tokens, the stop sequences and any proxy")

    fix = "raise max_tokens; if the answer is whole, pass the response or its finish_reason"
    return _verdict(text, soft_evidence(text), fix)


def _verdict(text: str, evidence: str | None, fix: str) -> Result:
    if evidence is None:
        return Result(True)
    ends = excerpt(text, len(text)) if text else None
    return Result(False, explain(f"the answer looks truncated: {evidence}", ends=ends, fix=fix))


_OPENING_BRACKETS = "([{（【《「"
_SHORTEST_CLAUSE = 4  # words; "and" alone may be an answer
_JSON_SYNTAX = "{}[]:,.+- \r\n\t0123456789eEtrufalsn"  # all that may stand outside its strings


def hard_evidence(text: str) -> str | None:
    """Describe a certain cut, or return None. Cheap on an ordinary answer."""
    text = text.strip()
    if not text:
        return None
    if "```" in text and not all(block.closed for block in fenced_blocks(text)):
        return "a code fence is never closed"
    if _is_open_json(text):
        return "its JSON is never closed"
    earlier, _, line = text.rpartition("\n")
    line = line.strip()
    if _is_bare_list_marker(line, earlier):
        return "it ends in a list marker"
    return _broken_at_mark(line) or _broken_at_word(line)


def broken_call(reply: Answer) -> str | None:
    for call in reply.tool_calls:
        if isinstance(call.arguments, str) and _is_open_json(call.arguments.strip()):
            ends = excerpt(call.arguments, len(call.arguments))
            return f"the arguments of {call.name!r} are never closed: {ends}"
    return None


def broken_reasoning(reply: Answer) -> str | None:
    """A plain text may go back to reasoning after its answer, and stop there."""
    if not isinstance(reply.raw, str) or not reply.reasoning:
        return None
    last_thought = reply.reasoning.rpartition("\n")[2]
    ends_in_it = reply.raw.rstrip().endswith(last_thought) and not reply.endswith(last_thought)
    return "its reasoning is never closed" if ends_in_it else None


def _is_open_json(text: str) -> bool:
    if not text.startswith(("{", "[")):
        return False
    first_value = text.lstrip("[{ \r\n\t")[:1]
    if first_value not in '"-0123456789':
        return False
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"')
    ends_inside_string = len(pieces) % 2 == 0
    if ends_inside_string and text[-1] in "}]":  # a stray quote hides the closing brackets
        return False
    syntax = "".join(pieces[::2])
    is_open = syntax.count("{") + syntax.count("[") > syntax.count("}") + syntax.count("]")
    return is_open and not syntax.strip(_JSON_SYNTAX)


def _is_bare_list_marker(line: str, earlier: str) -> bool:
    """A "3." is an answer, unless it follows an item 2."""
    is_marker = len(line) <= 4 and line.endswith(".") and line[:-1].isdecimal()
    return is_marker and f"\n{int(line[:-1]) - 1}. " in "\n" + earlier


def _broken_at_mark(line: str) -> str | None:
    last = line[-1]
    if last in ",，、":
        # The last cell of a CSV row may be empty.
        is_csv_row = last == "," and line.count(",") > line.count(", ") + 1
        # After a sign-off, the name is left for the sender to add.
        return None if is_csv_row or is_sign_off(line) else "it ends in a comma"
    opens_quotation = last == "“" and "„" not in line  # in German, it closes one
    if (last in _OPENING_BRACKETS or opens_quotation) and len(line) > 1:
        return None if line.endswith(FACES) else f"it ends in an opening {last}"
    return None


def _broken_at_word(line: str) -> str | None:
    starts_a_clause = line[-3:-2] in ("，", "。", ",", "；")
    if starts_a_clause and line.endswith(NEVER_LAST_CHINESE):
        return f"it ends in {line[-2:]!r}"
    words = line.rsplit(None, _SHORTEST_CLAUSE)
    if len(words) <= _SHORTEST_CLAUSE or words[-1] not in NEVER_LAST:
        return None
    is_named = words[-2].endswith(":")  # "The missing word is: the"
    return None if is_named or is_foreign(line) else f"it ends in {words[-1]!r}"


WHOLE = "whole"  # a rule's verdict that the text is not cut

STOPS = ".!?…。！？؟।"
CLOSERS = "\"'”“’»)）]】》」』*_` \u00a0\u202f"
FACES = (":)", ":-)", ";)", ":D", ":(", ":-(", ":'(", ";(", "=(", ":[", "^_^", "^^")
_LONGEST_FIELD_NAME = 6  # words
_LONGEST_SIGN_OFF = 4  # words
_MARKER = (
    r"(\s*)(?:\*\*|#+ )?"
    r"(?:([-*•+])(?: |$)"
    r"|(\d{1,3}|[A-Za-z一二三四五六七八九十])(?:[.)](?: |$)|、|\.(?=[^\x00-\x7f])))"
)


class Field(NamedTuple):
    name: str
    value: str


class Line:
    """A line of the answer. Its `body` is the text after any list marker, such as the `label` 3."""

    __slots__ = ("body", "kind", "label", "opens_block", "text")

    def __init__(self, text: str, opens_block: bool) -> None:
        marker = re.match(_MARKER, text)
        self.text = text.strip()
        self.opens_block = opens_block
        self.body = text[marker.end() :].strip() if marker else self.text
        self.label = marker[3] if marker else None
        # Items of one list share their indent and their sort of marker.
        self.kind = (len(marker[1]), marker[2] or marker[3].isdigit()) if marker else None

    @property
    def is_stopped(self) -> bool:
        last = self.body.rstrip(CLOSERS)[-1:] or " "
        return last in STOPS or _is_emoji(last)

    @property
    def is_punctuated(self) -> bool:
        return self.is_stopped or self.body.endswith(tuple(",;，；"))

    @property
    def is_lead_in(self) -> bool:
        return self.body.rstrip("* ").endswith((":", "："))

    @property
    def is_heading(self) -> bool:
        is_bold = self.text.startswith("**") and self.text.find("**", 2) == len(self.text) - 2
        return is_bold or bool(re.match("#+( |$)", self.text))

    @property
    def field(self) -> Field:
        """The name and value of "name: value", or two empty strings."""
        name, colon, value = self.body.replace("：", ": ").replace("*", "").partition(": ")
        is_field = colon and size(name) <= _LONGEST_FIELD_NAME
        return Field(name, value.strip()) if is_field else Field("", "")


def size(text: str) -> float:
    """The length in words, where a Chinese word has about two characters."""
    return len(text.split()) - 1 + max(sum(map(is_cjk, text)) / 2, 1)


def _is_emoji(char: str) -> bool:
    return char in "~～\ufe0f\u20e3" or (char > "\u2100" and category(char) in ("So", "Sk"))


def has_inner_stop(text: str) -> bool:
    return len(split_sentences(text[-1000:])) > 1


def is_figure(text: str) -> bool:
    return size(text) <= 3 and any(map(str.isdigit, text))


def is_sign_off(line: str) -> bool:
    """Whether `line` closes a letter, as "Best regards," does."""
    if line.lstrip("*").startswith(SIGN_OFFS_CHINESE):
        return len(line) < 12 or line[-1] in STOPS
    words = line.strip("*_,.! ").lower().split()
    return len(words) <= _LONGEST_SIGN_OFF and not SIGN_OFFS.isdisjoint(words[:1] + words[-1:])


def is_foreign(line: str) -> bool:
    """Whether `line` is in a language in which "an", "or" or "was" may end a sentence."""
    return not NOT_ENGLISH.isdisjoint(line.lower().split())


# An interval such as (0, 1] is closed too, so any round or square bracket closes another.
_CLOSERS_OF = {
    **dict.fromkeys("(（[", (")", "）", "]")),
    "【": ("】",),
    "《": ("》",),
    "「": ("」",),
    "“": ("”",),
    "<<": (">>",),
}
_ANNOUNCEMENT = (
    r"[Hh]ere are (?:the |my )?(?:top )?(\w{1,6}) (?!or |to )"
    r"|(?:以下|下面)是?(\d\d?|[三四五六七八九十])[个条种点项](?!月)"
)


def code(last: Line, earlier: list[Line]) -> str | None:
    """Code and markup follow none of the rules of prose."""
    if last.text.endswith(("```", "~~~", '"""', "$$", "\\]", "}", ">", ");")):
        return WHOLE
    text = "".join(line.text for line in [*earlier, last])
    if not text.startswith(CODE_OPENERS):
        return None
    has_open_bracket = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
    return "its code breaks off" if has_open_bracket or text[-1] in ":=+." else WHOLE


def table(last: Line, earlier: list[Line]) -> str | None:
    """A table's last row has as many cells as the row above, and is not its header."""
    above = "" if last.opens_block else earlier[-1].text
    if above.count("|") < 2 or "|" not in last.text:
        return "a table ends at its header" if last.text.startswith("|") else None
    lacks_cells = last.text.count("|") < above.count("|")
    lacks_border = above.endswith("|") and not last.text.endswith("|")
    if lacks_cells or lacks_border:
        return "the last row of a table lacks cells"
    return WHOLE if last.text.strip("|-: ") else "a table has no rows"


def left_open(last: Line, earlier: list[Line]) -> str | None:
    """What the last line opens, it closes."""
    text = re.sub("„[^“]*“", "", last.body)  # German closes a quotation with “
    if text.endswith('"'):  # a model may close a curly quote with a straight one
        text += "”"
    for face in FACES:
        text = text.replace(face, "")
    for opener, closers in _CLOSERS_OF.items():
        if text.rfind(opener) > max(map(text.rfind, closers)):
            return f"{opener} is never closed"
    # After a stop, a lone ** or ` is a stray one: a cut rarely lands there.
    for mark in ('"',) if last.is_stopped else ('"', "**", "`"):
        if _is_unpaired(mark, last, earlier):
            return f"{mark} is never closed"
    return None


def _is_unpaired(mark: str, last: Line, earlier: list[Line]) -> bool:
    """Whether the last line opens a span with `mark`, which is also its closing mark."""
    in_last_line = last.text.count(mark)
    in_all = in_last_line + sum(line.text.count(mark) for line in earlier)
    if in_last_line % 2 == 0 or in_all % 2 == 0:
        return False
    before = last.text.rpartition(mark)[0]
    return not re.fullmatch(f"[A-Za-z0-9{STOPS}]", before[-1:])  # as in 27", it opens nothing


def lead_in(last: Line, earlier: list[Line]) -> str | None:
    """A marker, a heading or a colon promises more."""
    if last.is_lead_in:
        is_form = not last.opens_block and earlier[-1].is_lead_in  # with blanks to fill in
        return WHOLE if is_form else "it ends in a colon"
    if last.text.rpartition(" ")[2].lower() in LEADING_ABBREVIATIONS:
        return "it ends in an abbreviation that leads on"
    if not earlier:
        return None
    if not last.body.strip("*`"):
        return "it ends in a marker"
    if last.label == "1":
        return "a list ends in its first item"
    if last.is_heading and not last.is_stopped:
        # Unless bold lines serve as headings in this text, a last one is its result.
        is_real_heading = last.text[0] == "#" or any(line.is_heading for line in earlier[1:])
        return "it ends in a heading" if is_real_heading else WHOLE
    if last.text == "---" and sum(line.text == "---" for line in earlier) != 1:
        return "it ends in a rule that sets nothing off"
    return None


def short_of_count(last: Line, earlier: list[Line]) -> str | None:
    """A list announced as "here are 5 tips:" runs to 5."""
    if not (earlier and last.label and last.label.isdigit()):
        return None
    announcement = re.search(_ANNOUNCEMENT, earlier[0].text[-200:])
    if not announcement:
        return None
    number = announcement[1] or announcement[2]
    count = int(number) if number.isdecimal() else COUNTS.get(number, 0)
    labels = [int(line.label) for line in [*earlier, last] if line.label and line.label.isdigit()]
    given = max(*labels, len(labels))  # some lists number every item 1
    return f"it announces {count} items and gives {given}" if given < count else None


def dangling_word(last: Line, earlier: list[Line]) -> str | None:
    """Some words and signs need another after them."""
    text = last.field.value or last.body
    is_label = size(text) <= 1
    if is_label and not text.endswith("/"):
        return None
    token = text.rsplit(None, 1)[-1].replace("’", "'")
    is_english_link = token in RARELY_LAST and not is_foreign(text)
    if is_english_link or text[-1] in "=/&—–-；" or token in ("I", "+", "×", "$"):
        return f"it ends in {token[-10:]!r}"
    word = next((word for word in RARELY_LAST_CHINESE if text.endswith(word)), None)
    if not word or text.endswith(ONLY_LOOK_UNFINISHED):
        return None
    # 红色的 and 这是免费的 are complete.
    is_predicate = word == "的" and (len(text) < 5 or "是" in text.rpartition("，")[2][-8:])
    return None if is_predicate else f"it ends in {word!r}"


_QUOTATION = r'(?:^|[:：。！？] ?)["“「《][^"“「《]+["”」》]$'
_RESULT = r"(?:= ?|(?:[Aa]nswer|result|total)(?: is|:) |答案[是为：] ?)\S{1,12}$"
_CHINESE_DATE = r".{2,9}年.{1,3}月.{1,3}日"
# A Chinese sentence that goes on after a title or a quotation, or stops at an ordinal or a figure.
_CHINESE_PROSE = r'[》”"）].|的第[一二三四五]$|[有在于月约达]\d+$'

# Lengths, in words.
_LONGEST_PHRASE = 9  # a longer line without a full stop is a sentence that lacks one
_LONGEST_SIGNATURE_LINE = 10
_LONGEST_NAME = 4
_LONGEST_ITEM = 3


def end_mark(last: Line, earlier: list[Line]) -> str | None:
    """A stop, an emoji, a link, a tag, a citation, an aside or a quotation ends a text."""
    if last.is_stopped or not any(map(str.isalnum, last.body)):
        return WHOLE
    token = last.text.rsplit(None, 1)[-1]
    is_link_or_tag = any(sign in token[:-1] for sign in ("://", "www.", "@", "#"))
    if is_link_or_tag or token.endswith((*FACES, "]", "】", *POLITE_ENDINGS)):
        return WHOLE
    if token.endswith((")", "）")):
        before_aside = re.sub("[(（][^(（]*$", "", last.text).rstrip(CLOSERS)
        if not before_aside or before_aside[-1] in STOPS:
            return WHOLE
    return WHOLE if re.search(_QUOTATION, last.body[-300:]) else None


def signature(last: Line, earlier: list[Line]) -> str | None:
    """A letter ends in a few short lines after its sign-off."""
    is_prose = size(last.text) > _LONGEST_SIGNATURE_LINE or "，" in last.text[:-1]
    if last.kind or is_prose:
        return None
    is_signed = last.text.startswith(("—", "–", "--")) or last.text.endswith(SIGNERS)
    if is_signed or re.fullmatch(_CHINESE_DATE, last.text):
        return WHOLE
    is_letter = len(earlier) > 3 and earlier[0].text.startswith(SALUTATIONS)
    is_name = size(last.text) <= _LONGEST_NAME and (last.text.istitle() or is_cjk(last.text[-1]))
    if is_letter and is_name:
        return WHOLE
    for line in [last, *reversed(earlier[-5:])]:
        if is_sign_off(line.text):
            return WHOLE
        if size(line.text) > _LONGEST_SIGNATURE_LINE:
            break
    return None


def field(last: Line, earlier: list[Line]) -> str | None:
    """A closing "Answer: B" or "Total: $30" takes no stop."""
    name, value = last.field
    if has_inner_stop(value):
        return None
    noun = name.lower().rpartition(" ")[2]
    is_known = noun in FIELDS or noun.endswith(FIELDS_CHINESE)
    return WHOLE if is_figure(value) or (is_known and size(value) <= 2 * _LONGEST_PHRASE) else None


def result(last: Line, earlier: list[Line]) -> str | None:
    """A worked answer may end in its result: "x = 4", "the answer is 42"."""
    return WHOLE if re.search(_RESULT, last.text[-40:]) else None


def phrase(last: Line, earlier: list[Line]) -> str | None:
    """An answer of one short line, perhaps after a lead-in, is a label, a name or a title."""
    text = last.body
    if has_inner_stop(text) or (earlier and not earlier[-1].is_lead_in):
        return None
    is_set_off = text[0] in "\"“《'「*" and text[-1] in CLOSERS
    if is_set_off or _is_enumeration(text):
        return WHOLE
    if earlier:
        asks_for_it = earlier[-1].text.endswith(("is:", "是：", "为："))
        return WHOLE if asks_for_it and size(text) <= _LONGEST_ITEM else None
    opens_something = last.label == "1" or last.text.startswith("#")
    if opens_something and size(text) > 2:
        return None
    is_phrase = _is_chinese_phrase if any(map(is_cjk, text)) else _is_english_phrase
    return WHOLE if is_phrase(text) else None


def _is_enumeration(text: str) -> bool:
    first, *others = re.split("[,;、]", text)
    return len(others) > 1 and size(first) <= 5 and max(map(size, others)) <= _LONGEST_ITEM


def _is_english_phrase(text: str) -> bool:
    has_two_clauses = text.count(",") == 1
    openers = CLAUSE_OPENERS if has_two_clauses else ("here are ", "here is the ")
    if text.lower().startswith(openers):
        return False
    is_title = 2 * sum(word.istitle() for word in text.split()) > size(text)
    return size(text) <= _LONGEST_PHRASE * (1.5 if is_title else 1)


def _is_chinese_phrase(text: str) -> bool:
    """Labels, titles, slogans and chat drop their stop; prose that quotes or defines does not."""
    clauses = re.split("[，,]", text)
    if text.endswith(CLOSING_CHINESE):
        return size(text) <= 2 * _LONGEST_PHRASE
    opens_a_clause = any(clause.startswith(CLAUSE_OPENERS_CHINESE) for clause in clauses)
    if (opens_a_clause and size(text) > 2) or re.search(_CHINESE_PROSE, text[2:]):
        return False
    is_chat = any(word in text for word in "您请已哦与")
    is_noun_phrase = text[-3:-2] == "的"
    if is_chat or is_noun_phrase:
        return size(text) <= _LONGEST_PHRASE
    if len(clauses) > 1:
        # A slogan opens with four characters, or has two even halves.
        is_slogan = len(clauses[0]) in (4, len(clauses[1]))
        return size(text) <= (7 if is_slogan else 4)
    is_statement = "是" in text
    return size(text) <= (5 if is_statement else 6)


_LINES_COMPARED = 4
_TERSE = 3  # words
_SHARED_MARKS = (":", "：", " - ", " – ", ")", "）", "》", "**", '"')
_TAG = r"[(\[（【].*[)\]）】]|\W+"  # (Chorus), or a rule

# How short the last line may be, as a share of the shortest line like it.
_LEAST_FOR_FIELD = 0.3
_LEAST_FOR_ITEM = 0.55
_LEAST_FOR_VERSE = 0.7
# In bytes, so that a Chinese character weighs about as much as a short word.
_SHORTEST_COMPARED = 25
_SHORTEST_METRE = 15


def list_item(last: Line, earlier: list[Line]) -> str | None:
    """The last item of a list is built like the items before it."""
    if not last.kind or not earlier:
        return None
    items = [line for line in earlier if line.kind == last.kind]
    above = earlier[-1]
    if above.is_lead_in or above.is_heading:
        return _first_item(last, items)
    if not items:
        return None
    if is_figure(last.field.value):
        return WHOLE
    siblings = items[-_LINES_COMPARED:]
    most_have_stops = 2 * sum(line.is_punctuated for line in siblings) > len(siblings)
    if most_have_stops or siblings[-1].is_stopped or has_inner_stop(last.body):
        return "the last item lacks the stop that the others have"
    if last.label and above is not items[-1]:
        return "the last item lacks the lines that the others have"
    return _unlike(last, siblings, _LEAST_FOR_ITEM) if len(siblings) > 1 else WHOLE


def _first_item(last: Line, other_items: list[Line]) -> str:
    """A list of one item is cut, unless it is a quiz's choice, or all the lists are terse."""
    is_choice = last.label in ("B", "C", "D", "E")
    is_terse = other_items and all(size(line.body) <= _TERSE for line in [*other_items, last])
    return WHOLE if is_choice or is_terse else "a list ends in its first item"


def unpunctuated_lines(last: Line, earlier: list[Line]) -> str | None:
    """Verse, names and fields stand one to a line, without stops."""
    others = _lines_like(last, earlier)
    if not others or has_inner_stop(last.body) or any(line.is_punctuated for line in others):
        return None
    return _unlike(last, others, _LEAST_FOR_FIELD if last.field.value else _LEAST_FOR_VERSE)


def _lines_like(last: Line, earlier: list[Line]) -> list[Line]:
    is_item = [bool(line.kind) for line in earlier[-3:]]
    if is_item == [True, False, True]:  # each item of a list has one line under it
        return [earlier[-2]]
    block = []
    below = last
    for line in reversed(earlier[-_LINES_COMPARED:]):
        introduces = line.is_lead_in or line.is_heading or re.fullmatch(_TAG, line.text)
        if below.opens_block or line.kind or introduces:
            break
        block.append(line)
        below = line
    return block


def _unlike(last: Line, others: list[Line], least_share: float) -> str:
    """Lines of one sort share marks, and are alike in length: in classical Chinese verse, equal."""
    are_several = len(others) > 1
    for mark in _SHARED_MARKS:
        if are_several and mark not in last.body and all(mark in line.body for line in others):
            return f"the last line lacks the {mark.strip()} that the others have"
    length, *lengths = (len(line.body.encode("utf-8", "replace")) for line in (last, *others))
    shortest = min(lengths)
    are_even = are_several and shortest == max(lengths) and shortest >= _SHORTEST_METRE
    if are_even and is_cjk(last.body[-1]) and not last.kind:
        is_too_short = length < shortest
    else:
        is_too_short = shortest >= _SHORTEST_COMPARED and length < shortest * least_share
    return "the last line is shorter than those before it" if is_too_short else WHOLE


_LINES_READ = 120

# The first rule with a verdict decides.
_RULES = (
    code,
    table,
    left_open,
    lead_in,
    short_of_count,
    end_mark,
    dangling_word,
    signature,
    list_item,
    field,
    unpunctuated_lines,
    result,
    phrase,
)


def soft_evidence(text: str) -> str | None:
    """Describe a likely cut, or return None."""
    written = text.rstrip().splitlines()[-_LINES_READ:]
    *earlier, last = [
        Line(line, opens_block=not above.strip())
        for above, line in zip(["", *written], written)
        if line.strip()
    ]
    for rule in _RULES:
        if verdict := rule(last, earlier):
            return None if verdict == WHOLE else verdict
    return "its last sentence has no end"
