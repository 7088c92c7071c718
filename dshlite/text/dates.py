"""Find dates and times of day, and give each its standard spelling.

A date is "14 September 2026", "14 September" or "September 2026". A time is on the 24-hour clock:
"9 pm" and 晚上九点 are 21:00, and 08:30 is 8:30.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .amounts import ENGLISH_CARDINALS, FIGURE, number_in
from .folding import Rewrite, compiled, word_before

_NAMES = "January February March April May June July August September October November December"
MONTHS = _NAMES.split()
_NUMBER_OF = {
    **{name.lower(): number for number, name in enumerate(MONTHS, 1)},
    **{name.lower()[:3]: number for number, name in enumerate(MONTHS, 1)},
    "sept": 9,
}
_YEAR = r"(?P<year>[12][0-9]{3})(?![0-9]|[.,][0-9])"
_DAY = r"(?P<day>[0-9]{1,2})(?P<ordinal>st|nd|rd|th)?"
_FIRST_DIGIT = (
    r"[0-9](?<![0-9A-Za-z].)(?<![0-9][.,:/].)(?<![A-Za-z]-.)"  # it opens a number, and no ID
    r"(?:(?P<leads>(?=[0-9]{0,3}[-/.][0-9]|[0-9]?(?:[a-z]{2})?[ -][JFMASONDjfmasond]))"
    r"|(?<=[A-Za-z.,] .))"  # or it follows a word, which may be a month
)
_YEAR_FIRST = r"(?P<year>[12][0-9]{3})([-/.])(?P<month>[0-9]{1,2})\2(?P<day>[0-9]{1,2})(?!\.?[0-9])"
_YEAR_LAST = rf"(?P<first>[0-9]{{1,2}})([-/.])(?P<second>[0-9]{{1,2}})\2{_YEAR}"
_DAY_FIRST = rf"{_DAY}(?: of | |-)(?P<name>[a-z]{{3,9}})(?![a-z])(?:\.?,?[ -]{_YEAR})?"
_AFTER_MONTH = rf"{_DAY}(?![0-9a-z%]|[.,:][0-9])(?:,? {_YEAR})?"
_BEFORE_DATE = ("on", "by", "from", "until", "till", "since")
_CHINESE_DATE = (
    rf"(?<![0-9])(?:(?P<year>{FIGURE}{{4}}) ?年 ?)?(?P<month>{FIGURE}{{1,2}}) ?月"
    rf"(?: ?(?P<day>{FIGURE}{{1,3}}) ?[日号])?"
)

_HALF_OF_DAY = r"(?P<half>[AaPp])(?:[Mm](?![A-Za-z])|\.[Mm]\b\.?)"
_TIME_IN_FIGURES = (
    r"(?P<hour>[0-9](?<![0-9].)(?<![0-9][:.].)[0-9]?)(?=[:.][0-5]| ?[AaPp])"
    r"(?:(?P<separator>[:.])(?P<minute>[0-5][0-9])(?![0-9]))?"
    rf"(?: ?{_HALF_OF_DAY})?"
)
_HOURS = {word: hour for word, hour in ENGLISH_CARDINALS.items() if 1 <= hour <= 12}
_MORNING = ("凌晨", "清晨", "早上", "早晨", "上午")
_EVENING = ("傍晚", "晚上", "今晚", "明晚", "夜里")
_PERIODS = (*_MORNING, "中午", "下午", *_EVENING)
_CHINESE_TIME = (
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


def find_dates(text: str) -> Iterator[Rewrite]:
    for digit in re.finditer(_FIRST_DIGIT, text):
        start = digit.start()
        may_lead = digit["leads"] is not None
        date = may_lead and (_in_figures(text, start) or _day_first(text, start))
        if date := date or _month_first(text, start):
            yield date
            _, end, _ = date
            if _match("T[0-9]{2}:", text, end):  # 2026-09-14T08:30
                yield end, end + 1, " "
    for chinese in re.finditer(_CHINESE_DATE, text) if "月" in text else ():
        year, month, day = map(_whole_number, chinese.group("year", "month", "day"))
        if month and (year or day) and (date := _date(*chinese.span(), year, int(month), day)):
            yield date


def _match(pattern: str, text: str, start: int) -> re.Match[str] | None:
    return compiled(f"(?i){pattern}").match(text, start)


def _date(
    start: int, end: int, year: str | None, month: int | None, day: str | None
) -> Rewrite | None:
    if month is None or not 1 <= month <= 12 or (day and not 1 <= int(day) <= 31):
        return None
    parts = [day and str(int(day)), MONTHS[month - 1], year]
    return start, end, " ".join(part for part in parts if part)


def _in_figures(text: str, start: int) -> Rewrite | None:
    if date := _match(_YEAR_FIRST, text, start):
        return _date(*date.span(), date["year"], int(date["month"]), date["day"])
    if date := _match(_YEAR_LAST, text, start):
        month, day = sorted([int(date["first"]), int(date["second"])])
        is_certain = day > 12 or day == month  # 03/04/2026 is in March or in April
        if is_certain:
            return _date(*date.span(), date["year"], month, str(day))
    return None


def _day_first(text: str, start: int) -> Rewrite | None:
    date = _match(_DAY_FIRST, text, start)
    if not date or (date["name"] == "may" and _is_verb(date)):
        return None
    return _date(*date.span(), date["year"], _NUMBER_OF.get(date["name"].lower()), date["day"])


def _is_verb(date: re.Match[str]) -> bool:
    """Whether "may" is the verb, as in "those under 14 may apply"."""
    before = word_before(date.string, max(0, date.start() - 1))
    if date["year"] or date["ordinal"] or before.lower() in _BEFORE_DATE:
        return False
    return _match(" [a-z]", date.string, date.end()) is not None


def _month_first(text: str, start: int) -> Rewrite | None:
    if not text.endswith(" ", 0, start):
        return None
    name_end = start - 2 if text.endswith((". ", ", "), 0, start) else start - 1
    name, gap = word_before(text, name_end), text[name_end:start]
    month = _NUMBER_OF.get(name.lower())
    ends_a_sentence = gap == ". " and name.title() in MONTHS
    if not month or ends_a_sentence:
        return None
    if gap != ", " and (date := _match(_AFTER_MONTH, text, start)):  # not "in May, 3 were sold"
        return _date(name_end - len(name), date.end(), date["year"], month, date["day"])
    if date := _match(_YEAR, text, start):
        return _date(name_end - len(name), date.end(), date["year"], month, None)
    return None


def _whole_number(numerals: str | None) -> str | None:
    value = numerals and number_in(numerals)
    return str(int(value)) if value else None


def find_times(text: str) -> Iterator[Rewrite]:
    for time in re.finditer(_TIME_IN_FIGURES, text):
        if time["half"] or time["separator"] == ":":  # 8.30 alone is a number
            hour = _english_hour(int(time["hour"]), time["half"])
            yield from _time(time, hour, int(time["minute"] or 0))
    for mark in re.finditer(f" {_HALF_OF_DAY}", text):
        word = word_before(text, mark.start())
        if word.lower() in _HOURS:
            hour = _english_hour(_HOURS[word.lower()], mark["half"])
            yield mark.start() - len(word), mark.end(), f"{hour}:00"
    if not text.isascii() and re.search(_SIGN_OF_CHINESE, text):
        for time in filter(_is_time_of_day, re.finditer(_CHINESE_TIME, text)):
            yield from _chinese_time(time)


def _time(written: re.Match[str], hour: float, minute: float) -> Iterator[Rewrite]:
    if hour <= 24 and minute < 60:
        yield *written.span(), f"{hour:.0f}:{minute:02.0f}"


def _english_hour(hour: int, half: str | None) -> int:
    if not half:
        return hour
    return hour % 12 + (12 if half in "Pp" else 0)


def _is_time_of_day(time: re.Match[str]) -> bool:
    """点 is a point too: 一点 is "a little", and 三点建议 are three suggestions."""
    text, start, end = time.string, time.start(), time.end()
    if time["period"]:
        return True
    if text.endswith(_BEFORE_A_POINT, 0, start):
        return False
    has_a_sign = text.endswith(_BEFORE_HOUR, 0, start) or _match(_AFTER_HOUR, text, end)
    return bool(time["named"] or time["minute"] or (has_a_sign and time["hour"] != "一"))


def _chinese_time(time: re.Match[str]) -> Iterator[Rewrite]:
    hour = number_in(time["hour"])
    if written_minute := time["digits"] or time["minute"]:
        minute = number_in(written_minute.removeprefix("零") or "0")
    else:
        minute = _NAMED_MINUTES.get(time["named"], 0)
    if hour is not None and minute is not None:
        yield from _time(time, _chinese_hour(hour, time["period"]), minute)


def _chinese_hour(hour: float, period: str | None) -> float:
    if hour == 12 and (period == "凌晨" or period in _EVENING):
        return 0
    is_after_noon = (
        period == "下午" or (period == "中午" and hour < 3) or (period in _EVENING and hour > 4)
    )
    return hour + 12 if is_after_noon and hour < 12 else hour
