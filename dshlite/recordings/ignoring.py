"""The rules of --ignore: the IDs, dates and times that may differ between two runs of a call."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import Any

from ..dialects.shapes import Json
from ..errors import ConfigError

Rules = tuple[str, ...]  # in sorted order
NOW, UUID = "now", "uuid"

UUID_PATTERN = (
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![0-9a-f])[0-9a-f]{12}[1-7][0-9a-f]{3}[89ab][0-9a-f]{15}(?![0-9a-f])"  # as `.hex`
)
# The tags that fence a text for the judge hold its digest, which changes with any ID in it.
_JUDGES_TAG = r"(</?(?:answer|question|context))-[0-9a-f]{16}>"
_SHORTEST_UNMISTAKABLE_ID = 8

_MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_CHINESE_WEEKDAYS = ["一", "二", "三", "四", "五", "六", "日天"]
_SLACK = 120  # seconds; a prompt may have been built at import, or have rounded the time


def _any_of(names: list[str]) -> str:
    return f"(?<![A-Z])(?:{'|'.join([*names, *(name[:3] for name in names)])})(?![a-z])"


_MONTH = _any_of(_MONTHS)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})|20\d{6}"
    r"|(?:\d{4} ?年 ?)?\d{1,2} ?月 ?\d{1,2} ?[日号]"
    rf"|{_MONTH}\.? +{_DAY}(?:,? \d{{4}})?|{_DAY}(?: of |[ -]){_MONTH}(?:,?[ -]\d{{4}})?"
)
_PERIOD = rf"20\d\d(?:-\d\d| ?年 ?\d{{1,2}} ?月)?|{_MONTH}"
_WEEKDAY = rf"{_any_of(_WEEKDAYS)}|(?:星期|周)[{''.join(_CHINESE_WEEKDAYS)}]"
_CLOCK = (
    r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?(?P<offset>[+-]\d\d:?\d\d)?)?(?: ?[AaPp][Mm])?"
    r"|(?:[上下]午|晚上)?\d{1,2}[点时]\d{1,2}分(?:\d{1,2}秒)?"
)
_EPOCH = r"[12]\d{9}(?:\d{3}|\.\d+)?"
TIME = (
    r"(?=[\dADFJMNOSTW上下晚星周])"  # their first characters, which makes a search much quicker
    rf"(?:(?<!\d)(?:(?P<epoch>{_EPOCH})|(?P<date>{_DATE})|(?P<clock>{_CLOCK})|(?P<period>{_PERIOD}))"
    rf"(?!\d)|(?P<weekday>{_WEEKDAY}))"
)


def parse_rules(given: Iterable[str]) -> Rules:
    rules = tuple(sorted(set(given)))
    for rule in rules:
        if rule not in (NOW, UUID) and (problem := _problem_of(rule)):
            raise ConfigError(
                f"cannot ignore {rule!r}: {problem}; give now, uuid, or a regular expression "
                r"such as 'req-\d+'"
            )
    return rules


def _problem_of(pattern: str) -> str | None:
    try:
        if re.fullmatch(pattern, ""):
            return "it matches the empty text"
    except re.error as error:
        return str(error)
    return "it matches only itself" if re.fullmatch(r"[\w ,-]+", pattern) else None


def blank_out(body: Json, rules: Rules) -> tuple[Json, list[str], list[str]]:
    """The body with a blank for each ignored value; its IDs, each once; and its dates and times."""
    patterns = [re.compile(UUID_PATTERN if rule == UUID else rule) for rule in rules if rule != NOW]
    numbers: dict[str, int] = {}
    times: list[str] = []

    def blank_for_id(match: re.Match[str]) -> str:
        number = numbers.setdefault(match[0], len(numbers))
        return f"\0{chr(0xF0000 + number % 0xFFFE)}"  # no later rule finds a digit in it

    def blank_for_time(match: re.Match[str]) -> str:
        times.append(match[0])
        # Its form stays, so that a prompt that writes the date in another way is a changed one.
        in_any_zone = match[0].removesuffix(match["offset"] or "")
        return "\0" + re.sub(r"\w+", "0", " ".join(in_any_zone.split()))

    def blanked(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: blanked(value[name]) for name in sorted(value)}
        if isinstance(value, list):
            return [blanked(item) for item in value]
        if not isinstance(value, str):
            return value
        value = re.sub(_JUDGES_TAG, r"\1>", value)
        for pattern in patterns:
            value = pattern.sub(blank_for_id, value)
        return re.sub(TIME, blank_for_time, value) if NOW in rules else value

    return blanked(body), list(numbers), times


def with_new_ids(text: str, new_ids: Mapping[str, str]) -> str:
    """Put each new ID in the place of the recorded one. A short one must stand alone."""
    patterns = [
        re.escape(old) if len(old) >= _SHORTEST_UNMISTAKABLE_ID else _as_a_word(old)
        for old in sorted(new_ids, key=len, reverse=True)
        if old in text
    ]
    return re.sub("|".join(patterns), lambda old: new_ids[old[0]], text) if patterns else text


def _as_a_word(text: str) -> str:
    return rf"(?<![0-9A-Za-z_]){re.escape(text)}(?![0-9A-Za-z_])"


def real_time() -> float:
    """Ask the file system, which freezegun, time-machine and mock.patch do not reach."""
    try:
        with tempfile.TemporaryFile() as file:
            return os.fstat(file.fileno()).st_mtime
    except OSError:  # nothing here is writable
        return time.time()


def current_among(times: Iterable[str], since: float) -> list[str]:
    """Those of `times` that name a moment from `since` until now, here or in UTC."""
    found = [match for text in dict.fromkeys(times) if (match := re.fullmatch(TIME, text))]
    if not found:
        return []
    start, end = since - _SLACK, real_time() + _SLACK
    offsets = {0, time.localtime(end).tm_gmtoff}
    offsets.update(_seconds_of(match["offset"]) for match in found if match["offset"])
    return [match[0] for match in found if _is_current(match, start, end, offsets)]


def _seconds_of(offset: str) -> int:
    seconds = int(offset[1:3]) * 3600 + int(offset[-2:]) * 60
    return -seconds if offset.startswith("-") else seconds


def _is_current(match: re.Match[str], start: float, end: float, offsets: set[int]) -> bool:
    text = match[0]
    if match["epoch"]:
        return start <= int(text[:10]) <= end
    if match["clock"]:
        return any(_is_between(text, start + offset, end + offset) for offset in offsets)
    moments = [moment + offset for moment in (start, end) for offset in offsets]
    return any(_names(text, datetime.fromtimestamp(moment, timezone.utc)) for moment in moments)


def _is_between(clock: str, start: float, end: float) -> bool:
    hour, minute = map(int, re.findall(r"\d+", clock)[:2])
    if re.search("pm|下午|晚上", clock.lower()):
        hour = hour % 12 + 12
    elif "am" in clock.lower():
        hour %= 12
    seconds_after_start = (hour * 3600 + minute * 60 - start) % (24 * 3600)
    return seconds_after_start <= end - start


def _names(text: str, date: datetime) -> bool:
    """Whether `text` is a way to write this date, or its weekday, month or year."""
    if re.fullmatch(_WEEKDAY, text):
        english, chinese = _WEEKDAYS[date.weekday()], _CHINESE_WEEKDAYS[date.weekday()]
        return english.startswith(text) or text[-1] in chinese
    months = [name[:3] for name in _MONTHS]
    parts = re.findall(r"\d+|[A-Z][a-z]{2}", text)
    numbers = tuple(months.index(part) + 1 if part in months else int(part) for part in parts)
    year, month, day = date.year, date.month, date.day
    day_and_month = [(month, day), (day, month)]
    return numbers in {
        *day_and_month,
        *((*pair, written) for pair in day_and_month for written in (year, year % 100)),
        (year, month, day),
        (year * 10_000 + month * 100 + day,),
        (year, month),
        (year,),
        (month,),
    }
