"""Numbers, written as plain digits: "thirty", 三十 and 30.00 are 30. The text is folded.

Numerals are ordinary words too ("no one", 一起, 十分), so one is rewritten only where it counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .. import numbers
from ..boundaries import CURRENCY_SIGNS
from ..numbers import parse_digits, read_number, spell
from .rewrite import Rewrite

_CHINESE_NUMERAL = f"[{''.join([*numbers.CHINESE_DIGITS, *numbers.CHINESE_POWERS])}]"
FIGURE = f"(?:[0-9]|{_CHINESE_NUMERAL})"  # Chinese text writes numbers with both
_CHINESE_DIGIT = f"[{''.join(numbers.CHINESE_DIGITS)}]"
_DIGITS = r"[0-9]+(?:[.,][0-9]+){0,5}"
_LONGEST_NUMBER = 24  # in words or characters

# Digits that go on from letters belong to an ID, such as A-1042 or v2.
_FREE_DIGITS = r"[0-9](?<![a-z0-9].)(?<![a-z0-9][.,].)(?<![a-z]-.)[0-9]*(?:[.,][0-9]+)*"
_POWER = "|".join(numbers.ENGLISH_POWERS)
_POWER_AFTER = rf"[ -]?({_POWER})(?![a-z])"
_WORD = "(?:{})(?![a-z])".format("|".join([*numbers.ENGLISH_CARDINALS, *numbers.ENGLISH_POWERS]))
_ENGLISH_RUN = rf"(?<![a-z])(?:a (?={_POWER}))?{_WORD}(?:[ -](?:and |point )?{_WORD}| and a half)*"
# "Twenty-first" is no 20, but a "thirty-second delay" is 30 seconds.
_ORDINAL_AFTER = rf"-(?!second)(?:{'|'.join(numbers.ENGLISH_ORDINALS)})\b"
_BEFORE_PRONOUN_ONE = r"\b(?:no|the|this|that|which|any|each|every|some|another)[ -]\Z"
_AFTER_PRONOUN_ONE = r"'s| (?:another|who|that|can|could|may|might|must|should|would)\b"

_CHINESE_RUN = rf"(?:{_DIGITS})?{_CHINESE_NUMERAL}(?:{FIGURE}|点{_CHINESE_DIGIT}|个半)*"
_CHINESE_PERCENT = "百分之"
_VAGUE_TENS = ("几十", "数十")
# What a single numeral must count, to be a number.
_MEASURE = (
    "[个天日号月年周次元块件人位名岁倍折条张台份家层页秒点米斤克升度种项本只款笔单箱瓶盒片粒晚期级步]"
    "|小时|分钟|公[斤里分]|厘米|毫[升克米]|星期|工作日|美元|欧元"
    f"|[到至]{_CHINESE_NUMERAL}"  # it opens a range
)
# "A little", words such as 唯一, and weekdays; but 每周三次 is three times a week.
_NOT_COUNTING = "一点(?!钟)|(?<=[唯统之万])一|(?<=星期)|(?<=(?<![每一])周)"

_PERCENT = r"(?: ?%|[ -]?per ?cent(?![a-z]))"


def find_numbers(text: str) -> Iterator[Rewrite]:
    """Each number, even if it is in plain digits already, and the percent sign after it."""
    percent = re.compile(_PERCENT)
    for number in [*_in_digits(text), *_in_english(text), *_in_chinese(text)]:
        yield number
        if sign := percent.match(text, number.end):
            yield Rewrite(*sign.span(), "%")


def _in_digits(text: str) -> Iterator[Rewrite]:
    power_after = re.compile(_POWER_AFTER)
    for digits in re.finditer(_FREE_DIGITS, text):
        power = power_after.match(text, digits.end())
        value = parse_digits(digits[0])
        if value is None or re.search(r",[0-9]{1,2}\Z", digits[0]):  # 1,2 may well be a list
            continue
        if power:
            value *= numbers.ENGLISH_POWERS[power[1]]
            yield Rewrite(digits.start(), power.end(), spell(value))
        elif text.endswith(_CHINESE_PERCENT, 0, digits.start()):
            yield _counted(text, *digits.span(), value)
        elif text.endswith(tuple(CURRENCY_SIGNS), 0, digits.start()):
            yield Rewrite(*digits.span(), spell(value))
        else:  # other zeros stay, since version 3.10 is not 3.1
            yield Rewrite(*digits.span(), re.sub(r",|\.00?\Z", "", digits[0]))


def _in_english(text: str) -> Iterator[Rewrite]:
    for run in re.finditer(_ENGLISH_RUN, text):
        words = list(re.compile("[a-z]+").finditer(text, *run.span()))
        has_article = words[0][0] == "a"
        names = ["one" if has_article else words[0][0], *(word[0] for word in words[1:])]
        first = 0
        while first < len(words):
            value, taken = read_number(tuple(names[first : first + _LONGEST_NUMBER]))
            if taken:
                start, end = words[first].start(), words[first + taken - 1].end()
                if _is_english_number(text, start, end):
                    yield Rewrite(start, end, spell(value))
            first += max(taken, 1)


def _is_english_number(text: str, start: int, end: int) -> bool:
    written = text[start:end]
    if written.split()[0] in numbers.ENGLISH_POWERS:  # "a few hundred"
        return False
    if written == "one" and not text.startswith("-", end):
        before = re.compile(_BEFORE_PRONOUN_ONE).search(text, max(0, start - 10), start)
        return not before and not re.compile(_AFTER_PRONOUN_ONE).match(text, end)
    return not re.compile(_ORDINAL_AFTER).match(text, end)


def _in_chinese(text: str) -> Iterator[Rewrite]:
    if text.isascii():
        return
    for run in re.finditer(rf"(?<![0-9]){_CHINESE_RUN}", text):
        value = chinese_value(run[0])
        if value is not None and _is_chinese_number(text, *run.span()):
            yield _counted(text, *run.span(), value)


def chinese_value(numerals: str) -> float | None:
    """The value of Chinese numerals, digits or both, if they make one number: 三四 is two."""
    if len(numerals) > _LONGEST_NUMBER:
        return None
    pieces = tuple(re.findall(rf"{_DIGITS}|.", numerals))
    value, taken = read_number(pieces)
    return value if taken == len(pieces) else None


def _is_chinese_number(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start], text[end : end + 1]
    if text[start - 1 : start + 1] in _VAGUE_TENS or after == "几":  # 几十 and 十几 are no 10
        return False
    if re.fullmatch(f"{_CHINESE_DIGIT}{{2,}}", text[start:end]):
        return after == "年"  # 二〇二六年 is a year, and 七七八八 an idiom
    if end - start > 1 or before == "第" or text.endswith(_CHINESE_PERCENT, 0, start):
        return True
    if re.compile(_NOT_COUNTING).match(text, start):
        return False
    return not after.isalpha() or re.compile(_MEASURE).match(text, end) is not None


def _counted(text: str, start: int, end: int, value: float) -> Rewrite:
    if text.endswith(_CHINESE_PERCENT, 0, start):
        return Rewrite(start - len(_CHINESE_PERCENT), end, f"{spell(value)}%")
    return Rewrite(start, end, spell(value))
