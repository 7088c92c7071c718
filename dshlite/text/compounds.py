"""Amounts that hold the spelling of another: "half a million", "minus five", 一年半, HK$30.

Each gets a standard spelling that no longer holds the other, for keywords and for the word checks
alike. Few texts have one, so a pattern is tried only on a text that has its cues.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from .amounts import ENGLISH_CARDINALS, FIGURE, number_in, spell
from .folding import Rewrite, compiled

LONGEST_COMPOUND = 40  # characters
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "tenth": 10}
_MINUTES_A_DAY = 24 * 60
_MOST_OF_A_UNIT = 100  # 2026年3个月 is a date and a time span


class _Compound(NamedTuple):
    cue: str
    pattern: str
    respell: Callable[[re.Match[str]], str | None]
    second_cue: str = ""


def find_compounds(text: str) -> Iterator[Rewrite]:
    return _find(_COMPOUNDS, text)


def find_signs(text: str) -> Iterator[Rewrite]:
    """Each minus sign that is written as a word, with its number."""
    return _find(_SIGNS, text)


def _find(compounds: list[_Compound], text: str) -> Iterator[Rewrite]:
    lowered = text.lower()
    for cue, pattern, respell, second_cue in compounds:
        if cue in lowered and second_cue in lowered:
            for found in _matches_near(cue, compiled(f"(?i){pattern}"), text):
                if (standard := respell(found)) is not None:
                    yield *found.span(), standard


def _matches_near(cue: str, pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The patterns are too slow to try at every character of a long text."""
    for place in compiled(f"(?i){re.escape(cue)}").finditer(text):
        near = pattern.finditer(
            text, max(place.start() - LONGEST_COMPOUND, 0), place.end() + LONGEST_COMPOUND
        )
        yield from (found for found in near if found.start() <= place.start() < found.end())


def _value(written: str) -> float | None:
    return 1 if written.lower() in ("a", "an") else number_in(written.lower())


def _part_of_a_power(found: re.Match[str]) -> str | None:
    count, power = _value(found["count"] or "a"), _value(found["power"])
    return spell(count * power / _FRACTIONS[found["part"].lower()]) if count and power else None


def _and_a_half(found: re.Match[str]) -> str | None:
    count = _value(found["count"])
    return spell(count + 0.5) + (found["unit"] or "") if count else None


def _and_tenths(found: re.Match[str]) -> str | None:
    count, tenths = _value(found["count"]), _value(found["rest"])
    return spell(count + tenths / 10) + found["unit"] if count and tenths and tenths < 10 else None


def _mixed_fraction(found: re.Match[str]) -> str | None:
    whole, part, parts = map(int, found.groups())
    return spell(whole + part / parts) if part < parts else None


def _negative(found: re.Match[str]) -> str | None:
    count = _value(found["count"])
    return f"-{spell(count)}{found['unit'] or ''}" if count else None


def _in_the_smaller_unit(size: int, found: re.Match[str]) -> str | None:
    """Two hours and 30 minutes are 150 minutes."""
    count, rest = _value(found["count"]), _value(found["rest"])
    if count and rest and count < _MOST_OF_A_UNIT and rest < size:
        return spell(count * size + rest) + found["unit"]
    return None


def _end_of_the_code(sign: re.Match[str]) -> str:
    return "D " if sign.string[sign.start() - 1].isupper() else "d "


def _time_of_day(found: re.Match[str]) -> str | None:
    written = found["minutes"].lower()
    minutes = 60 / _FRACTIONS[written] if written in _FRACTIONS else _value(written)
    hour = _value(found["hour"])
    if not (minutes and hour and minutes < 60 and hour <= 12):
        return None
    if half_of_day := found["half"]:
        hour = hour % 12 + (12 if half_of_day in "Pp" else 0)
    since_midnight = hour * 60 + (minutes if found["way"].lower() != "to" else -minutes)
    return "{:.0f}:{:02.0f}".format(*divmod(since_midnight % _MINUTES_A_DAY, 60))


_CARDINAL = "|".join(ENGLISH_CARDINALS)
_IN_WORDS = rf"\b(?:{_CARDINAL})(?:[ -](?:{_CARDINAL}))?\b"
_NUMBER = rf"(?:{_IN_WORDS}|{FIGURE}{{1,9}}(?!{FIGURE}|[.,:/][0-9]))"
_OPENS = rf"(?<!{FIGURE})(?<![0-9][.,:/])"
_COUNT = rf"{_OPENS}(?P<count>{_NUMBER}|\ban?\b)"
_POWER = r"(?P<power>dozen|hundred|thousand|[mb]illion|trillion)\b"
_HOUR = (
    rf"(?P<hour>{_NUMBER})(?!%| (?:per ?cent|hundred|thousand|[mb]illion))"
    r"(?: o'clock)?(?: ?(?P<half>[ap])(?:m\b|\.m\b\.?))?"
)
# "At ten to nine pm" is a time, but "open ten to nine pm" is a range.
_MINUTES_TO = (
    rf"{_OPENS}(?:(?<=\bat )(?=[a-z])|(?=twenty|2[05] |{_NUMBER} minutes))(?P<minutes>{_NUMBER})"
    rf"(?: minutes)? (?P<way>to) (?={_NUMBER}(?: o'clock| ?[ap]\.?m\b)){_HOUR}"
)
_CHINESE_UNIT = "年|岁|周|天|小时|钟头|分钟|斤|米|倍|块"
_OTHER_DOLLAR = r"\b(?:aud|cad|hkd|mxn|nzd|sgd|twd)\b"
_AFTER_A_COUNTRY = r"(?<=(?<![a-z])[a-z].)|(?<=(?<![a-z])[a-z]{2}.)(?<!us.)"
_BESIDE_ITS_CODE = (
    rf"(?<={_OTHER_DOLLAR}.)|(?<={_OTHER_DOLLAR} .)|(?=[0-9.,]{{1,20}} {_OTHER_DOLLAR})"
)
# A unit, a smaller one that may follow it, and how many of those it holds.
_MIXED_UNITS = [
    ("year", "month", 12),
    ("hour", "min", 60),
    ("hr", "min", 60),
    ("minute", "sec", 60),
    ("dollar", "cent", 100),
    ("feet", "inch", 12),
    ("pound", "ounce", 16),
    ("年", "个月", 12),
    ("小时", "分", 60),
    ("元", "角", 10),
    ("块", "毛", 10),
    ("分", "秒", 60),
]

_COMPOUNDS = [
    *(
        _Compound(
            part,
            rf"(?:{_COUNT}[ -])?\b(?P<part>{part})s?(?: of)? a {_POWER}",
            _part_of_a_power,
            second_cue=" a",
        )
        for part in _FRACTIONS
    ),
    _Compound(
        " and a half",  # `amounts.py` reads "two and a half" itself
        rf"{_COUNT}(?:(?P<unit> [a-z]+)|(?<=[0-9])) and a half(?![a-z-]| {_POWER})",
        _and_a_half,
    ),
    _Compound(
        "半", rf"{_COUNT}(?P<unit> ?个?(?:{_CHINESE_UNIT}))半(?![价票夜径自导])", _and_a_half
    ),
    *(
        _Compound(bar, rf"{_OPENS}([0-9]{{1,9}}) ([1-9]){bar}([2-9])(?![0-9/])", _mixed_fraction)
        for bar in "/⁄"
    ),
    *(
        _Compound(
            smaller,
            rf"{_COUNT} ?个?{larger}s?(?: and |,? |又|零)?(?P<rest>{_NUMBER})(?P<unit> ?{smaller})",
            partial(_in_the_smaller_unit, size),
            second_cue=larger,
        )
        for larger, smaller, size in _MIXED_UNITS
    ),
    *(  # 三块五, 一米八
        _Compound(unit, rf"{_COUNT}(?P<unit>{unit})(?P<rest>{FIGURE})(?!\w|[.,][0-9])", _and_tenths)
        for unit in "块米"
    ),
    _Compound(
        "below zero", rf"{_COUNT}(?P<unit> ?°[CF]?| degrees?(?: [a-z]+)?)? below zero", _negative
    ),
    _Compound(
        " past ",
        rf"(?:\ba )?{_OPENS}(?P<minutes>half|quarter|{_NUMBER})(?: minutes)? (?P<way>past) {_HOUR}",
        _time_of_day,
    ),
    _Compound(
        "quarter ",  # but not "last quarter to 9"
        rf"(?:\ba |(?<=\bat |\bis )|(?<=t's |was ))(?P<minutes>quarter) (?P<way>to|after) {_HOUR}",
        _time_of_day,
    ),
    *(
        _Compound(cue, _MINUTES_TO, _time_of_day)
        for cue in ("five to ", "ten to ", "twenty to ", "20 to ", "25 to ", "minutes to ")
    ),
    # `dates.py` respells this, where it is sure that 点 tells the time.
    _Compound("点", rf"{_COUNT}点(?:半|[一三]刻|{_NUMBER}分)", lambda found: found[0]),
    # HK$30 is "HKD 30", and so are "HKD $30" and "$30 HKD".
    _Compound("$", rf"\$(?=[0-9])(?:{_AFTER_A_COUNTRY})", _end_of_the_code),
    _Compound("$", rf"\$(?:{_BESIDE_ITS_CODE})", lambda found: " "),
]
_SIGNED = rf" ?(?P<count>[0-9][0-9.,]{{0,20}}(?<![.,])|{_NUMBER})(?P<unit>)"
_AFTER_A_VERB = (
    r"(?<![\w%] )|(?<=\b(?:is|of|to|at|by) )|(?<=\b(?:was|are) )|(?<=\b(?:were|grew|fell) )"
)
_A_SHARE_OR_SUM = r"[\w.,-]+(?: [\w-]+)?? ?(?:%|per ?cent|dollar|euro|pound|yuan|usd)"
_SIGNS = [
    # It is no sign in "10 minus 5", "plus or minus 5" or "the price minus 10%".
    _Compound(
        "minus",
        rf"(?<![0-9%] )(?<!\bor )\b(?:{_AFTER_A_VERB}|(?!minus {_A_SHARE_OR_SUM}))minus{_SIGNED}",
        _negative,
    ),
    _Compound("negative", rf"\bnegative{_SIGNED}", _negative),
    # Nor in 3胜2负1平 or 对方负70%的责任.
    _Compound("负", rf"(?:(?<!\w)|(?<=[为是到至了达约于温]))负{_SIGNED}", _negative),
    _Compound("零下", f"零下{_SIGNED}", _negative),
]
