"""Times of day, on the 24-hour clock: "9 pm" and 晚上九点 are 21:00, and 08:30 is 8:30."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..numbers import ENGLISH_CARDINALS
from .numerals import FIGURE, chinese_value
from .rewrite import Rewrite, word_before

_HALF_OF_DAY = r"(?P<half>[AaPp])(?:[Mm](?![A-Za-z])|\.[Mm]\b\.?)"
_IN_FIGURES = (
    r"(?P<hour>[0-9](?<![0-9].)(?<![0-9][:.].)[0-9]?)(?=[:.][0-5]| ?[AaPp])"
    r"(?:(?P<separator>[:.])(?P<minute>[0-5][0-9])(?![0-9]))?"
    rf"(?: ?{_HALF_OF_DAY})?"
)
_HOURS = {word: hour for word, hour in ENGLISH_CARDINALS.items() if 1 <= hour <= 12}
_AFTER_A_WORD = rf" {_HALF_OF_DAY}"

_MORNING = ("凌晨", "清晨", "早上", "早晨", "上午")
_EVENING = ("傍晚", "晚上", "今晚", "明晚", "夜里")
_PERIODS = (*_MORNING, "中午", "下午", *_EVENING)
_IN_CHINESE = (
    rf"(?:(?P<period>{'|'.join(_PERIODS)}) ?)?"
    rf"(?<![0-9])(?<![0-9][.:])(?P<hour>{FIGURE}{{1,3}}) ?(?:"
    r":(?P<digits>[0-5][0-9])(?![0-9])"
    # Without its 分, a minute has two figures: 三点五 is 3.5.
    rf"|点(?:(?P<named>半|一刻|三刻|钟|整)| ?(?P<minute>{FIGURE}{{1,3}}(?= ?分)|[0-5][0-9]"
    r"|[二三四五]?十[一二三四五六七八九]?)(?: ?分)?)?)"
)
_SIGN_OF_CHINESE = rf"[点:](?:(?<={FIGURE}.)|(?<=[0-9] .))"  # far quicker to look for
_BEFORE_A_POINT = ("这", "那", "哪", "第", "有")  # 这一点十分重要 is "this point matters"
_BEFORE_HOUR = ("点到", "点至", "点-", "点~", "每天", "今天", "明天")
_AFTER_HOUR = "[到至开~-]|[之以]?[前后]|关门|左右|准时"
_NAMED_MINUTES = {"半": 30, "一刻": 15, "三刻": 45, "钟": 0, "整": 0}


def find_times(text: str) -> Iterator[Rewrite]:
    for time in re.finditer(_IN_FIGURES, text):
        if time["half"] or time["separator"] == ":":  # 8.30 alone is a number
            hour = _english_hour(int(time["hour"]), time["half"])
            yield from _time(time, hour, int(time["minute"] or 0))
    for mark in re.finditer(_AFTER_A_WORD, text):
        word = word_before(text, mark.start())
        if word.lower() in _HOURS:
            hour = _english_hour(_HOURS[word.lower()], mark["half"])
            yield Rewrite(mark.start() - len(word), mark.end(), f"{hour}:00")
    if not text.isascii() and re.search(_SIGN_OF_CHINESE, text):
        yield from _in_chinese(text)


def _time(written: re.Match[str], hour: float, minute: float) -> Iterator[Rewrite]:
    if hour <= 24 and minute < 60:
        yield Rewrite(*written.span(), f"{hour:.0f}:{minute:02.0f}")


def _english_hour(hour: int, half: str | None) -> int:
    if not half:
        return hour
    return hour % 12 + (12 if half in "Pp" else 0)


def _in_chinese(text: str) -> Iterator[Rewrite]:
    for time in re.finditer(_IN_CHINESE, text):
        written_minute = time["digits"] or time["minute"]
        if not _is_time_of_day(time):
            continue
        hour = chinese_value(time["hour"])
        if written_minute:
            minute = chinese_value(written_minute.removeprefix("零") or "0")
        else:
            minute = _NAMED_MINUTES.get(time["named"], 0)
        if hour is not None and minute is not None:
            yield from _time(time, _chinese_hour(hour, time["period"]), minute)


def _is_time_of_day(time: re.Match[str]) -> bool:
    """点 is a point too: 一点 is "a little", and 三点建议 are three suggestions."""
    text, start, end = time.string, time.start(), time.end()
    if time["period"]:
        return True
    if text.endswith(_BEFORE_A_POINT, 0, start):
        return False
    if time["named"] or time["minute"]:
        return True
    is_beside_a_sign = text.endswith(_BEFORE_HOUR, 0, start) or re.compile(_AFTER_HOUR).match(
        text, end
    )
    return bool(is_beside_a_sign) and time["hour"] != "一"


def _chinese_hour(hour: float, period: str | None) -> float:
    if hour == 12 and (period == "凌晨" or period in _EVENING):
        return 0
    is_after_noon = (
        period == "下午" or (period == "中午" and hour < 3) or (period in _EVENING and hour > 4)
    )
    return hour + 12 if is_after_noon and hour < 12 else hour
