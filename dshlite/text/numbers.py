"""Read a number however it is spelt: 1,200, "twelve hundred", 一千二 and 0.12万 are one value."""

from __future__ import annotations

from functools import lru_cache

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"

_ENGLISH = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), 1)},
    "once": 1,
    "twice": 2,
}
_ENGLISH_POWERS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
_ENGLISH_POWERS.update(billion=10**9, bn=10**9, trillion=10**12)
_CHINESE = {**{char: value for value, char in enumerate("零一二三四五六七八九")}, "〇": 0, "两": 2}
_CHINESE_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_POWERS = {**_ENGLISH_POWERS, **_CHINESE_POWERS}
_HALVES = ("half", "半")
_MOST_DIGITS = 15  # what a float holds exactly; a longer number is an ID

NUMERALS = frozenset([*_ENGLISH, *_CHINESE, *_POWERS, *_HALVES])


def parse_digits(text: str) -> float | None:
    """The value of "1,200.50" or "1.200,50"; None for what is no amount, like "007" or "1.2.3"."""
    if not text[:1].isdecimal() or len(text) > _MOST_DIGITS + 4 * ("," in text):
        return None
    for group_mark, point in (",.", ".,"):
        whole, has_point, fraction = text.partition(point)
        first, *groups = whole.split(group_mark)
        grouped = not groups or (len(first) < 4 and all(len(group) == 3 for group in groups))
        digits = "".join([first, *groups])
        if grouped and (digits + fraction).isdecimal() and (point == "." or has_point):
            return None if digits[0] == "0" and len(digits) > 2 else float(f"{digits}.{fraction}")
    return None


def spell(value: float) -> str:
    """The one spelling of `value`."""
    return f"{value:.{_MOST_DIGITS}g}"


@lru_cache(maxsize=1024)
def read_number(pieces: tuple[str, ...]) -> tuple[float, int]:
    """Read the number that `pieces` open with: its value, and how many of them it takes.

    A piece is an English word, a Chinese character or digits. None is taken if there is no number.
    """
    if pieces[0] in _HALVES:
        return 0.5, 1 + (pieces[:2] in (("half", "a"), ("half", "an")))
    in_a_row = _leading(pieces, _CHINESE)
    if in_a_row > 2:  # 二〇二四
        return float(_digits(pieces[:in_a_row])), in_a_row
    value, taken = _read_whole(pieces)
    for half in (("and", "a", "half"), ("个", "半")):
        if taken and pieces[taken : taken + len(half)] == half:
            return value + 0.5, taken + len(half)
    if taken and pieces[taken : taken + 1] == ("点",):
        places = _leading(pieces[taken + 1 :], _CHINESE)
        end = taken + 1 + places
        following = "".join(pieces[end : end + 1])
        if places and following not in ("十", "分", "刻"):  # 三点五, but 三点五十 is a time
            value += float("." + _digits(pieces[taken + 1 : end]))
            power = _CHINESE_POWERS.get(following, 1)
            return value * power, end + (power > 1)
    return value, taken


def _leading(pieces: tuple[str, ...], table: dict[str, int]) -> int:
    return next((i for i, piece in enumerate(pieces) if piece not in table), len(pieces))


def _digits(numerals: tuple[str, ...]) -> str:
    return "".join(str(_CHINESE[numeral]) for numeral in numerals)


def _read_whole(pieces: tuple[str, ...]) -> tuple[float, int]:
    """Add up parts of falling size; a power multiplies the smaller parts before it."""
    parts: list[float] = []
    room = float("inf")  # what may still be added: under 10 after "twenty", nothing after "five"
    taken = 0
    for index, piece in enumerate(pieces):
        if piece in _POWERS and (parts or piece == "十" or piece in _ENGLISH_POWERS):
            room = _POWERS[piece]
            smaller = sum(part for part in parts if part < room)
            parts = [part for part in parts if part >= room]
            if smaller or not parts or piece == "十":
                parts.append((smaller or 1) * room)
            else:  # "million million" is no number
                break
        elif piece in ("and", "零") and parts and room >= 100:
            continue
        else:
            value = _ENGLISH.get(piece, _CHINESE.get(piece, parse_digits(piece)))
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
    is_last = "".join(pieces[index + 1 : index + 2]) not in _CHINESE_POWERS
    if index and is_last and len(pieces[index]) == 1:
        return _CHINESE_POWERS.get(pieces[index - 1], 10) // 10
    return 1
