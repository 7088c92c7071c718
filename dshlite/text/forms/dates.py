"""Dates, written as "14 September 2026", "14 September" or "September 2026"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .numerals import FIGURE, chinese_value
from .rewrite import Rewrite, word_before

_NAMES = "January February March April May June July August September October November December"
_MONTHS = _NAMES.split()
_NUMBER_OF = {
    **{name.lower(): number for number, name in enumerate(_MONTHS, 1)},
    **{name.lower()[:3]: number for number, name in enumerate(_MONTHS, 1)},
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

_CHINESE = (
    rf"(?<![0-9])(?:(?P<year>{FIGURE}{{4}}) ?年 ?)?(?P<month>{FIGURE}{{1,2}}) ?月"
    rf"(?: ?(?P<day>{FIGURE}{{1,3}}) ?[日号])?"
)


def find_dates(text: str) -> Iterator[Rewrite]:
    for digit in re.finditer(_FIRST_DIGIT, text):
        start = digit.start()
        may_lead = digit["leads"] is not None
        date = may_lead and (_in_figures(text, start) or _day_first(text, start))
        if date := date or _month_first(text, start):
            yield date
            if _match("T[0-9]{2}:", text, date.end):  # 2026-09-14T08:30
                yield Rewrite(date.end, date.end + 1, " ")
    if "月" in text:
        yield from _in_chinese(text)


def _match(pattern: str, text: str, start: int) -> re.Match[str] | None:
    return re.compile(pattern, re.IGNORECASE).match(text, start)


def _date(
    start: int, end: int, year: str | None, month: int | None, day: str | None
) -> Rewrite | None:
    if month is None or not 1 <= month <= 12 or (day and not 1 <= int(day) <= 31):
        return None
    parts = [day and str(int(day)), _MONTHS[month - 1], year]
    return Rewrite(start, end, " ".join(part for part in parts if part))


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
    ends_a_sentence = gap == ". " and name.title() in _MONTHS
    if not month or ends_a_sentence:
        return None
    if gap != ", " and (date := _match(_AFTER_MONTH, text, start)):  # not "in May, 3 were sold"
        return _date(name_end - len(name), date.end(), date["year"], month, date["day"])
    if date := _match(_YEAR, text, start):
        return _date(name_end - len(name), date.end(), date["year"], month, None)
    return None


def _in_chinese(text: str) -> Iterator[Rewrite]:
    for date in re.finditer(_CHINESE, text):
        year, month, day = (_whole_number(part) for part in date.group("year", "month", "day"))
        if month and (year or day) and (found := _date(*date.span(), year, int(month), day)):
            yield found


def _whole_number(numerals: str | None) -> str | None:
    value = numerals and chinese_value(numerals)
    return str(int(value)) if value else None
