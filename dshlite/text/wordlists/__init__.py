"""The words that similarity and grounding know. Data only.

Each language fills in a `WordList`, which `lexicon.py` reads. The few grammatical words and the
units that rules name directly stand here, for all languages together.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class WordList(NamedTuple):
    """Words in their dictionary form, parted by spaces. An underscore joins those of a phrase.

    They are spelt as the reader folds them, in simplified characters and with "ss" for "ß".
    In a table, `head: a b` says something of a and b in relation to head, and a line or a
    semicolon ends the entry.
    """

    # What words weigh. Any other word has its full weight.
    function_words: str = ""  # they carry grammar, not subject matter
    common_words: str = ""  # they say something, but turn up in texts on any subject
    everyday_words: str = ""  # full words, but texts that share them have little in common

    # How they hold a sentence together.
    negations: str = ""
    clause_openers: str = ""  # a negation reaches no further than one of these
    conjunctions: str = ""  # they join the items of a list, which may come in any order
    set_phrases: str = ""  # they hold a negation or a numeral, and are neither

    # Words that claim nothing.
    framing_words: str = ""  # an answer speaks of its sources and of itself with these
    linking_words: str = ""  # any explanation has these, whatever its subject
    courtesy_cues: str = ""  # every greeting, thanks or offer of more help has one of these
    courtesy_words: str = ""  # and the rest of it is made of these

    # Tables of words under their head.
    irregular: str = ""  # its irregular forms
    synonyms: str = ""  # they mean the same, so surely that no judge need be asked
    near_synonyms: str = ""  # they mostly mean the same
    kinds: str = ""  # they are kinds of the head, so to name the head is not to deny them
    negatives: str = ""  # they mean the head with a negation

    # Words that rule each other out, under the name that a failure gives to the conflict. Each
    # entry is one choice, and `|` parts its sides. A word is listed by its head, and `ship+ed`
    # stands for that form alone.
    contrasts: Mapping[str, str] = {}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The words that show what part a phrase plays in its sentence.
ARTICLES = word_set("a an the")
PERSONS = word_set("i we you he she they 我 你 您 他 她")
POINTING_AHEAD = word_set("follow below 以下 如下")
REFERRING_WORDS = word_set("it its they their this that otherwise 它 其 该 此 这 否则")
COPULAS = word_set("be 是 为 es son est sont ist sind wird wurde é são")
PREPOSITIONS = word_set("in on at for with from to by 在 于 从 向 以")
BEFORE_A_NOUN = word_set("a an the my your his her its our their any some of in on at for with")
COUNTERS = word_set("这 那 每 几")
PASSIVE_MARKS = word_set("被 由")
ORIGIN_MARKS = word_set("from 从")
YES, NO = ("yes", "是", "对"), ("no", "不")
# The negations that do nothing else, and the words that come or go with one.
NEGATION_PARTS = word_set("""
    not no never 不 没 没有 未 尚未 nicht nunca pas não не ない ません 않 안
    do be there any some yet 已 已经 了 还 有 ne ま す
""")

# Rivals as they are written, under the name that a failure gives to the conflict.
SMALL_WORDS = {
    "conjunction": "and | or; 和 与 及 以及 且 并且 | 或 或者",
    "condition": "if | unless; 如果 | 除非",
    "quantity": "all every | most",
    "tense": "is are | was were",
    "person": "i we | you | they; my our | your | his | her; 我 | 你 您",
    "preposition": "before | during | after; until | from since; by | to; in on | under",
}
CONDITIONS = word_set("if unless 如果 只要 除非")
# They narrow a statement.
LIMITS = word_set("only solely exclusively partly partially 只 只有 只能 仅 仅限 唯一")
# They make the number after them a bound.
BOUNDS = word_set(
    "at_least at_most up_to more less fewer over under above below 至少 最少 最多 至多 超过 满"
)
# Other ways to give a bound, which a text may leave out without harm.
LOOSE_BOUNDS = word_set("""
    within minimum maximum max exceed least limit older younger longer > < ≥ ≤ >= <=
    内 以内 以上 以下 不超过 不少于
""")
# Words that claim every case.
ABSOLUTES = word_set("all always every any anyone everyone 所有 全部 任何 一律 总是")
# They stand where an amount might, and so are facts.
BOUNDLESS = word_set("lifetime unlimited forever 终身 永久")
# They say that the number after them is rough.
ROUGHLY = word_set(
    "about around almost nearly roughly approximately some 约 大约 大概 近 差不多 左右"
)

# The words that give a verb its modality or tense.
MOODS = {
    "allowed": "can could allow permit 可以 可 能 能够 允许",
    "required": "must need have_to need_to require_to 必须 须 需要 需 务必",
    "advised": "should ought 应该 应当",
    "forbidden": "不得 不能 不可 不可以 禁止 严禁",
    "optional": "无需 无须 不必 不用",
    "possible": "may might 可能 也许",
    "future": "will shall going 将 会 将会 即将",
    "ongoing": "being 正在",
    "done": "has have had was were 已 已经",
}
# What a word, or else its mood, comes to beside a negation.
NEGATED = {"must": "forbidden", "may": "forbidden", "allowed": "forbidden", "required": "optional"}
# The moods that rule each other out, under the name that a failure gives to the conflict. With no
# helper, "shipped" is past and "ships" is present.
CLASHES = {
    "modality": """
        allowed | required advised; possible | required advised future; forbidden | optional
        done | possible allowed required
    """,
    "tense": "done past | future ongoing present",
}

# Units: what each measures, its size in the smallest one, and its spellings, of which the first
# names it. A word is read as a unit only next to a number.
UNIT_TABLE = """
time 0.001 millisecond ms 毫秒
time 1 second sec s 秒 秒钟
time 60 minute min 分钟
time 3600 hour hr h 小时 个小时 钟头
time 86400 day calendar_day 天 日 自然日 个自然日
time 604800 week wk 周 星期 个星期
workdays 1 business_day working_day work_day workday 工作日 个工作日
months 1 month mo 个月
months 12 year yr 年 岁 周岁
length 1 millimetre millimeter mm 毫米
length 10 centimetre centimeter cm 厘米 公分
length 1000 metre meter m 米
length 1000000 kilometre kilometer km 公里 千米
length 25.4 inch 英寸 寸
length 304.8 foot ft 英尺
length 1609344 mile mi 英里
speed 1 kph kmh
speed 1.609344 mph
mass 0.001 microgram mcg μg 微克
mass 1 milligram mg 毫克
mass 1000 gram g 克
mass 500000 斤
mass 1000000 kilogram kilo kg 公斤 千克
mass 1000000000 tonne ton 吨
mass 28349.523125 ounce oz 盎司
mass 453592.37 pound lb lbs 磅
volume 1 millilitre milliliter ml 毫升
volume 1000 litre liter l 升
volume 3785.411784 gallon gal 加仑
volume 5 teaspoon tsp
volume 15 tablespoon tbsp
data 1 byte 字节
data 1000 kilobyte kb
data 1000000 megabyte mb 兆
data 1000000000 gigabyte gb
data 1000000000000 terabyte tb
bandwidth 1 kbps
bandwidth 1000 mbps
bandwidth 1000000 gbps
frequency 1 hertz hz
frequency 1000 khz
frequency 1000000 mhz
frequency 1000000000 ghz
power 1 watt w 瓦
power 1000 kilowatt kw 千瓦
voltage 1 volt v 伏
charge 1 mah 毫安时
celsius 1 celsius °c degree_celsius degree_c 摄氏度
fahrenheit 1 fahrenheit °f degree_fahrenheit degree_f 华氏度
share 1 percent
share 0.01 basis_point 个基点
discount 1 折
multiple 1 倍
dollar 1 cent 美分
dollar 100 dollar buck
euro 1 euro
yuan 0.1 角 毛
yuan 1 yuan 元 块 块钱
yen 1 yen
rupee 1 rupee
hkd 1 hkd
"""
IMPERIAL = ("inch", "foot", "mile", "mph", "ounce", "pound", "gallon", "fahrenheit")
# These may stand before their number.
CURRENCIES = ("dollar", "euro", "pound", "yuan", "yen", "rupee", "hkd")
