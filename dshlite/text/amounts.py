"""Read a number however it is spelt: 1,200, "twelve hundred", 一千二 and 0.12万 are one value.

`read_number` gives the value of some pieces. `find_numbers` finds the numbers of a folded text.
Numerals are ordinary words too ("no one", 一起, 十分), so it takes one only where it counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from .folding import Rewrite, compiled

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh
twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""
ENGLISH_CARDINALS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_ENGLISH_ORDINALS = {
    **{word: value for value, word in enumerate(_SMALL_ORDINALS.split(), 1)},
    **{word[:-1] + "ieth": 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_ENGLISH_POWERS = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "lakhs": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "crores": 10**7,
    "billion": 10**9,
    "bn": 10**9,
    "trillion": 10**12,
}
SHORT_POWERS = {"k": 10**3, "m": 10**6, "b": 10**9}
_CHINESE_DIGITS = dict(zip("零一二三四五六七八九〇两", [*range(10), 0, 2]))
_CHINESE_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_ENGLISH = {**ENGLISH_CARDINALS, **_ENGLISH_ORDINALS, "once": 1, "twice": 2}
_POWERS = {**_ENGLISH_POWERS, **_CHINESE_POWERS}
_HALVES = ("half", "半")
NUMERALS = frozenset([*_ENGLISH, *_CHINESE_DIGITS, *_POWERS, *_HALVES])
CURRENCY_SIGNS = tuple("$€£¥₹")

_AND_A_HALF = (("and", "a", "half"), ("个", "半"))
# Each decimal point, and the digits that may follow it.
_DIGITS_AFTER = {"点": _CHINESE_DIGITS, "point": dict(zip(_SMALL.split(), range(10)))}
_MINUTE_MARKS = ("十", "分", "刻")  # 三点五 is a number, but 三点五十 and 三点五分 are times
INDIAN_GROUPS = r"\d\d?(?:,\d\d){1,3},\d{3}"  # 1,24,500
_WITH_POINT = rf"(\d+|\d{{1,3}}(?:,\d{{3}})+|{INDIAN_GROUPS})(?:\.(\d*))?"
_WITH_DECIMAL_COMMA = r"(\d+|\d{1,3}(?:\.\d{3})+),(\d*)"
_MOST_DIGITS = 15  # what a float holds exactly; a longer number is an ID
_LONGEST_NUMBER = 24  # in words or characters

_DIGITS = r"[0-9]+(?:[.,][0-9]+){0,5}"
# Digits that go on from letters belong to an ID, such as A-1042 or v2.
_FREE_DIGITS = r"[0-9](?<![a-z0-9].)(?<![a-z0-9][.,].)(?<![a-z]-.)[0-9]*(?:[.,][0-9]+)*"
_POWER = "|".join(_ENGLISH_POWERS)
POWER_AFTER = rf"[ -]?({_POWER})(?![a-z])"
_PERCENT = r"(?: ?%|[ -]?per ?cent(?![a-z]))"
_WORD = "(?:{})(?![a-z])".format("|".join([*ENGLISH_CARDINALS, *_ENGLISH_POWERS]))
_ENGLISH_RUN = rf"(?<![a-z])(?:a (?={_POWER}))?{_WORD}(?:[ -](?:and |point )?{_WORD}| and a half)*"
# "Twenty-first" is no 20, but a "thirty-second delay" is 30 seconds.
_ORDINAL_AFTER = rf"-(?!second)(?:{'|'.join(_ENGLISH_ORDINALS)})\b"
_BEFORE_PRONOUN_ONE = r"\b(?:no|the|this|that|which|any|each|every|some|another)[ -]\Z"
_AFTER_PRONOUN_ONE = r"'s| (?:another|who|that|can|could|may|might|must|should|would)\b"

_CHINESE_NUMERAL = f"[{''.join([*_CHINESE_DIGITS, *_CHINESE_POWERS])}]"
FIGURE = f"(?:[0-9]|{_CHINESE_NUMERAL})"  # Chinese text writes numbers with both
_CHINESE_DIGIT = f"[{''.join(_CHINESE_DIGITS)}]"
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


def parse_digits(text: str) -> float | None:
    """The value of "1,200.50" or "1.200,50"; None for what is no amount, like "007" or "1.2.3"."""
    if not text[:1].isdecimal():  # most pieces are words
        return None
    if text.isdecimal() and text[0] != "0" and len(text) <= _MOST_DIGITS:  # and most others plain
        return float(text)
    parts = re.fullmatch(_WITH_POINT, text) or re.fullmatch(_WITH_DECIMAL_COMMA, text)
    if not parts:
        return None
    whole, fraction = parts[1].replace(",", "").replace(".", ""), parts[2] or ""
    is_code = whole[0] == "0" and len(whole) > 2
    if is_code or len(whole + fraction) > _MOST_DIGITS:
        return None
    return float(f"{whole}.{fraction}")


def spell(value: float) -> str:
    """The one spelling of `value`."""
    return f"{value:.{_MOST_DIGITS}g}"


@lru_cache(maxsize=1024)
def read_number(pieces: tuple[str, ...]) -> tuple[float, int]:
    """Read the number that `pieces` open with: its value, and how many of them it takes.

    A piece is an English word, a Chinese character or digits. None is taken if there is no number.
    """
    if pieces[0] in _HALVES:
        return 0.5, 2 if pieces[:2] in (("half", "a"), ("half", "an")) else 1
    digits = _leading_digits(pieces, _CHINESE_DIGITS)
    if len(digits) > 2:  # 二〇二四
        return float(digits), len(digits)
    whole, taken = _read_whole(pieces)
    if not taken:
        return 0, 0
    fraction, size = _read_fraction(pieces[taken:])
    value, taken = whole + fraction, taken + size
    following = _piece_at(pieces, taken)
    if fraction and following in _POWERS:  # "two and a half million", 三点五万
        return value * _POWERS[following], taken + 1
    return value, taken


def number_in(numerals: str) -> float | None:
    """The value of some numerals, digits or both, if they make one number: 三四 is two."""
    if len(numerals) > _LONGEST_NUMBER:
        return None
    pieces = tuple(re.findall(rf"{_DIGITS}|[a-z]+|[^ -]", numerals))
    value, taken = read_number(pieces)
    return value if taken == len(pieces) else None


def _piece_at(pieces: tuple[str, ...], index: int) -> str:
    return pieces[index] if index < len(pieces) else ""


def _leading_digits(pieces: tuple[str, ...], values: dict[str, int]) -> str:
    digits = ""
    while _piece_at(pieces, len(digits)) in values:
        digits += str(values[pieces[len(digits)]])
    return digits


def _read_fraction(pieces: tuple[str, ...]) -> tuple[float, int]:
    """Read "and a half" or "point five": the value, and how many pieces it takes."""
    for half in _AND_A_HALF:
        if pieces[: len(half)] == half:
            return 0.5, len(half)
    digits = _leading_digits(pieces[1:], _DIGITS_AFTER.get(_piece_at(pieces, 0), {}))
    size = 1 + len(digits)
    if not digits or _piece_at(pieces, size) in _MINUTE_MARKS:
        return 0, 0
    return float("." + digits), size


def _read_whole(pieces: tuple[str, ...]) -> tuple[float, int]:
    """Add up parts of falling size; a power multiplies the smaller parts before it."""
    parts: list[float] = []
    room = float("inf")  # what may still be added: under 10 after "twenty", nothing after "five"
    taken = 0
    for index, piece in enumerate(pieces):
        # "A hundred" and 十 are numbers by themselves, but the 百 of 百度 is not.
        if piece in _POWERS and (parts or piece == "十" or piece in _ENGLISH_POWERS):
            room = _POWERS[piece]
            if index == 1 and pieces[0][0].isdecimal() and parts[0] >= room:  # 21,412 thousand
                return parts[0] * room, 2
            smaller = sum(part for part in parts if part < room)
            parts = [part for part in parts if part >= room]
            if parts and not smaller and piece != "十":  # "million million" is no number
                break
            parts.append((smaller or 1) * room)
        elif piece in ("and", "零") and parts and room >= 100:
            continue
        else:
            value = _ENGLISH.get(piece, _CHINESE_DIGITS.get(piece, parse_digits(piece)))
            # Digits go on a number only as in 1万5千.
            is_apart = parts and piece[:1].isdecimal() and pieces[index - 1] not in _CHINESE_POWERS
            if value is None or value >= room or is_apart:
                break
            parts.append(value * _implied_power(pieces, index))
            room = 10 if piece in _ENGLISH and value >= 20 else 0
        taken = index + 1
    return sum(parts), taken


def _implied_power(pieces: tuple[str, ...], index: int) -> int:
    """The last digit of 一万五 counts thousands."""
    follows_a_power = index > 0 and pieces[index - 1] in _CHINESE_POWERS
    is_last_digit = len(pieces[index]) == 1 and _piece_at(pieces, index + 1) not in _CHINESE_POWERS
    return _CHINESE_POWERS[pieces[index - 1]] // 10 if follows_a_power and is_last_digit else 1


def find_numbers(text: str) -> Iterator[Rewrite]:
    """Each number in plain digits, even if it is so already, and the percent sign after it."""
    for start, end, digits in [*_in_digits(text), *_in_english(text), *_in_chinese(text)]:
        yield start, end, digits
        if sign := compiled(_PERCENT).match(text, end):
            yield *sign.span(), "%"


def _in_digits(text: str) -> Iterator[Rewrite]:
    for digits in re.finditer(_FREE_DIGITS, text):
        start, end = digits.span()
        value = parse_digits(digits[0])
        if value is None or re.search(r",[0-9]{1,2}\Z", digits[0]):  # 1,2 may well be a list
            continue
        if power := compiled(POWER_AFTER).match(text, end):
            yield start, power.end(), spell(value * _ENGLISH_POWERS[power[1]])
        elif short := _short_power(text, start, end):
            yield start, end + 1, spell(value * short)
        elif text.endswith((_CHINESE_PERCENT, *CURRENCY_SIGNS), 0, start):
            yield _counted(text, start, end, value)
        else:  # other zeros stay, since version 3.10 is not 3.1
            yield start, end, re.sub(r",|\.00?\Z", "", digits[0])


def _short_power(text: str, start: int, end: int) -> int | None:
    """What the letter of 5k or $5m stands for. Without its currency, 5m may be metres."""
    letter = text[end : end + 1]
    counts = letter == "k" or text.endswith(CURRENCY_SIGNS, 0, start)
    return (
        SHORT_POWERS.get(letter) if counts and not "a" <= text[end + 1 : end + 2] <= "z" else None
    )


def _in_english(text: str) -> Iterator[Rewrite]:
    for run in re.finditer(_ENGLISH_RUN, text):
        words = list(compiled("[a-z]+").finditer(text, *run.span()))
        has_article = words[0][0] == "a"
        names = ["one" if has_article else words[0][0], *(word[0] for word in words[1:])]
        first = 0
        while first < len(words):
            value, taken = read_number(tuple(names[first : first + _LONGEST_NUMBER]))
            if taken:
                start, end = words[first].start(), words[first + taken - 1].end()
                if _is_english_number(text, start, end):
                    yield start, end, spell(value)
            first += max(taken, 1)


def _is_english_number(text: str, start: int, end: int) -> bool:
    written = text[start:end]
    if written.split()[0] in _ENGLISH_POWERS:  # "a few hundred"
        return False
    if written == "one" and not text.startswith("-", end):
        before = compiled(_BEFORE_PRONOUN_ONE).search(text, max(0, start - 10), start)
        return not before and not compiled(_AFTER_PRONOUN_ONE).match(text, end)
    return not compiled(_ORDINAL_AFTER).match(text, end)


def _in_chinese(text: str) -> Iterator[Rewrite]:
    if text.isascii():
        return
    for run in re.finditer(rf"(?<![0-9]){_CHINESE_RUN}", text):
        value = number_in(run[0])
        if value is not None and _is_chinese_number(text, *run.span()):
            yield _counted(text, *run.span(), value)


def _is_chinese_number(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start], text[end : end + 1]
    if text[start - 1 : start + 1] in _VAGUE_TENS or after == "几":  # 几十 and 十几 are no 10
        return False
    if re.fullmatch(f"{_CHINESE_DIGIT}{{2,}}", text[start:end]):
        return after == "年"  # 二〇二六年 is a year, and 七七八八 an idiom
    if end - start > 1 or before == "第" or text.endswith(_CHINESE_PERCENT, 0, start):
        return True
    if compiled(_NOT_COUNTING).match(text, start):
        return False
    return not after.isalpha() or compiled(_MEASURE).match(text, end) is not None


def _counted(text: str, start: int, end: int, value: float) -> Rewrite:
    if text.endswith(_CHINESE_PERCENT, 0, start):
        return start - len(_CHINESE_PERCENT), end, f"{spell(value)}%"
    return start, end, spell(value)
