"""Read a number however it is spelt: 1,200, "twelve hundred", 一千二 and 0.12万 are one value."""

from __future__ import annotations

import re
from functools import lru_cache

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh
twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""

ENGLISH_CARDINALS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
ENGLISH_ORDINALS = {
    **{word: value for value, word in enumerate(_SMALL_ORDINALS.split(), 1)},
    **{word[:-1] + "ieth": 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
ENGLISH_POWERS = {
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
CHINESE_DIGITS = {
    **{char: value for value, char in enumerate("零一二三四五六七八九")},
    "〇": 0,
    "两": 2,
}
CHINESE_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}

_ENGLISH = {**ENGLISH_CARDINALS, **ENGLISH_ORDINALS, "once": 1, "twice": 2}
_POWERS = {**ENGLISH_POWERS, **CHINESE_POWERS}
_HALVES = ("half", "半")
_AND_A_HALF = (("and", "a", "half"), ("个", "半"))
# Each decimal point, and the digits that may follow it.
_DIGITS_AFTER = {"点": CHINESE_DIGITS, "point": dict(zip(_SMALL.split(), range(10)))}
_MINUTE_MARKS = ("十", "分", "刻")  # 三点五 is a number, but 三点五十 and 三点五分 are times

NUMERALS = frozenset([*_ENGLISH, *CHINESE_DIGITS, *_POWERS, *_HALVES])

INDIAN_GROUPS = r"\d\d?(?:,\d\d){1,3},\d{3}"  # 1,24,500
_WITH_POINT = rf"(\d+|\d{{1,3}}(?:,\d{{3}})+|{INDIAN_GROUPS})(?:\.(\d*))?"
_WITH_DECIMAL_COMMA = r"(\d+|\d{1,3}(?:\.\d{3})+),(\d*)"
_MOST_DIGITS = 15  # what a float holds exactly; a longer number is an ID


def parse_digits(text: str) -> float | None:
    """The value of "1,200.50" or "1.200,50"; None for what is no amount, like "007" or "1.2.3"."""
    if not text[:1].isdecimal():  # most pieces are words
        return None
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
    digits = _leading_digits(pieces, CHINESE_DIGITS)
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
        if piece in _POWERS and (parts or piece == "十" or piece in ENGLISH_POWERS):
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
            value = _ENGLISH.get(piece, CHINESE_DIGITS.get(piece, parse_digits(piece)))
            # Digits go on a number only as in 1万5千.
            is_apart = parts and piece[:1].isdecimal() and pieces[index - 1] not in CHINESE_POWERS
            if value is None or value >= room or is_apart:
                break
            parts.append(value * _implied_power(pieces, index))
            room = 10 if piece in _ENGLISH and value >= 20 else 0
        taken = index + 1
    return sum(parts), taken


def _implied_power(pieces: tuple[str, ...], index: int) -> int:
    """The last digit of 一万五 counts thousands."""
    follows_a_power = index > 0 and pieces[index - 1] in CHINESE_POWERS
    is_last_digit = len(pieces[index]) == 1 and _piece_at(pieces, index + 1) not in CHINESE_POWERS
    return CHINESE_POWERS[pieces[index - 1]] // 10 if follows_a_power and is_last_digit else 1
