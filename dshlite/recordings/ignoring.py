"""The rules of --ignore: what may differ between a request and its recording."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import Any, NamedTuple

from ..dialects.shapes import Json
from ..errors import ConfigError
from ..redaction import rewrite
from .calls import Reply

NOW, UUID = "now", "uuid"
UUID_PATTERN = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![0-9a-f])[0-9a-f]{12}[1-7][0-9a-f]{3}[89ab][0-9a-f]{15}(?![0-9a-f])",  # as `.hex`
    re.IGNORECASE,
)
# The tags that fence a text for the judge hold its digest, which changes with any ID in it.
_JUDGES_TAG = re.compile(r"(</?(?:answer|question|context))-[0-9a-f]{16}>")
Rules = tuple[str, ...]
_SHORTEST_UNMISTAKABLE_ID = 8


class Outline(NamedTuple):
    """A request's body with a blank for each ignored value, and those values in order."""

    body: Json
    ids: list[str]  # each once; its blank holds its number
    times: list[str]  # every date and time, current or not


def united(*rule_sets: Iterable[str]) -> Rules:
    return tuple(sorted({rule for rules in rule_sets for rule in rules}))


def parse_rules(rules: Iterable[str]) -> Rules:
    unique = united(rules)
    for rule in unique:
        if rule not in (NOW, UUID) and (problem := _problem_of(rule)):
            raise ConfigError(
                f"cannot ignore {rule!r}: {problem}; give now, uuid, or a regular expression "
                r"such as 'req-\d+'"
            )
    return unique


def _problem_of(pattern: str) -> str | None:
    try:
        if re.fullmatch(pattern, ""):
            return "it matches the empty text"
    except re.error as error:
        return str(error)
    if re.fullmatch(r"[\w ,-]+", pattern):
        return "it matches only itself"
    return None


def outline(body: Json, rules: Rules) -> Outline:
    if not rules:
        return Outline(body, [], [])
    patterns = [UUID_PATTERN if rule == UUID else re.compile(rule) for rule in rules if rule != NOW]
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
        if isinstance(value, str):
            value = _JUDGES_TAG.sub(r"\1>", value)
            for pattern in patterns:
                value = pattern.sub(blank_for_id, value)
            if NOW in rules:
                value = re.sub(TIME, blank_for_time, value)
        return value

    return Outline(blanked(body), list(numbers), times)


def times_agree(
    recorded: Outline, current_then: Collection[str], wanted: Outline, current: Collection[str]
) -> bool:
    """Whether each date or time is the same in both, or in both is the present moment."""
    return all(
        then == now or (then in current_then and now in current)
        for then, now in zip(recorded.times, wanted.times)
    )


def with_own_ids(reply: Reply, recorded: list[str], own: list[str]) -> Reply:
    """A copy of the reply to a request that had other IDs in the same places."""
    change = partial(
        with_new_ids, new_ids={old: new for old, new in zip(recorded, own) if old != new}
    )
    body, events, ending = reply
    return Reply(rewrite(body, change), events and rewrite(events, change), ending)


def with_new_ids(text: str, new_ids: Mapping[str, str]) -> str:
    """Put each new ID in the place of the recorded one."""
    present = sorted((old for old in new_ids if old in text), key=len, reverse=True)
    if not present:
        return text
    return re.sub("|".join(map(_pattern_of_id, present)), lambda old: new_ids[old[0]], text)


def _pattern_of_id(id: str) -> str:
    if len(id) >= _SHORTEST_UNMISTAKABLE_ID:
        return re.escape(id)
    return rf"(?<![0-9A-Za-z_]){re.escape(id)}(?![0-9A-Za-z_])"


_MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_CHINESE_WEEKDAYS = "一二三四五六日"
_SLACK = 120  # seconds; a prompt may have been built at import, or have rounded the time


def _any_of(names: list[str]) -> str:
    return f"(?<![A-Z])(?:{'|'.join([*names, *(name[:3] for name in names)])})(?![a-z])"


_MONTH = _any_of(_MONTHS)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
        r"\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})",
        r"20\d{6}",
        r"(?:\d{4} ?年 ?)?\d{1,2} ?月 ?\d{1,2} ?[日号]",
        rf"{_MONTH}\.? +{_DAY}(?:,? \d{{4}})?",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:,?[ -]\d{{4}})?",
    ]
)
_PERIOD = rf"20\d\d(?:-\d\d| ?年 ?\d{{1,2}} ?月)?|{_MONTH}"
_WEEKDAY = rf"{_any_of(_WEEKDAYS)}|(?:星期|周)[{_CHINESE_WEEKDAYS}天]"
_CLOCK = (
    r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?(?P<offset>[+-]\d\d:?\d\d)?)?(?: ?[AaPp][Mm])?"
    r"|(?:[上下]午|晚上)?\d{1,2}[点时]\d{1,2}分(?:\d{1,2}秒)?"
)
_EPOCH = r"[12]\d{9}(?:\d{3}|\.\d+)?"
TIME = (  # compiled at first use, which most runs never come to
    rf"(?<!\d)(?:(?P<epoch>{_EPOCH})|(?P<date>{_DATE})|(?P<clock>{_CLOCK})|(?P<period>{_PERIOD}))"
    rf"(?!\d)|(?P<weekday>{_WEEKDAY})"
)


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


def names_a_day(text: str) -> bool:
    """Whether a time will be another one tomorrow, as a year or a month will not."""
    match = re.fullmatch(TIME, text)
    return match is not None and not match["period"]


def _is_current(match: re.Match[str], start: float, end: float, offsets: set[int]) -> bool:
    text = match[0]
    if match["epoch"]:
        seconds = int(text[:10])
        return start <= seconds <= end
    if match["clock"]:
        return any(_is_between(text, start + offset, end + offset) for offset in offsets)
    epoch = datetime(1970, 1, 1, tzinfo=timezone.utc)
    days = [epoch + timedelta(seconds=at + offset) for at in (start, end) for offset in offsets]
    if match["weekday"]:
        return any(_weekday_of(text) == day.weekday() for day in days)
    return any(_numbers_of(text) in _ways_to_write(day) for day in days)


def _is_between(clock: str, start: float, end: float) -> bool:
    hour, minute = map(int, re.findall(r"\d+", clock)[:2])
    if re.search("pm|下午|晚上", clock.lower()):
        hour = hour % 12 + 12
    elif "am" in clock.lower():
        hour %= 12
    seconds_after_start = (hour * 3600 + minute * 60 - start) % (24 * 3600)
    return seconds_after_start <= end - start


def _weekday_of(text: str) -> int:
    if text.isascii():
        return [name[:3] for name in _WEEKDAYS].index(text[:3])
    return _CHINESE_WEEKDAYS.index(text[-1].replace("天", "日"))


def _numbers_of(date: str) -> tuple[int, ...]:
    months = [name[:3] for name in _MONTHS]
    parts = re.findall(r"\d+|[A-Z][a-z]{2}", date)
    return tuple(months.index(part) + 1 if part in months else int(part) for part in parts)


def _ways_to_write(date: datetime) -> set[tuple[int, ...]]:
    year, month, day = date.year, date.month, date.day
    day_and_month = [(month, day), (day, month)]
    return {
        *day_and_month,
        *((*pair, written) for pair in day_and_month for written in (year, year % 100)),
        (year, month, day),
        (year * 10_000 + month * 100 + day,),
        (year, month),
        (year,),
        (month,),
    }


def _seconds_of(offset: str) -> int:
    seconds = int(offset[1:3]) * 3600 + int(offset[-2:]) * 60
    return -seconds if offset.startswith("-") else seconds
