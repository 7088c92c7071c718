"""The words and phrases by which a cell of keywords is examined."""

from __future__ import annotations


def _phrases(words: str) -> list[str]:
    """Spaces part them, and `_` stands for a space inside one."""
    return [word.replace("_", " ") for word in words.split()]


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(_phrases(words))})"


PLACEHOLDERS = frozenset(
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
REMARKS = (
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
ORDINARY = "|".join(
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
