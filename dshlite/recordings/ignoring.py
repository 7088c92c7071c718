"""The rules of --ignore: what may differ between a request and its recording."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from ..dialects.pieces import rewrite
from ..dialects.shapes import Json
from ..errors import ConfigError
from .calls import Reply
from .now import TIME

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
