"""Two things that have changed places: "Ann pays Bob" and "Bob pays Ann"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ....text.tables import CONJUNCTIONS
from ....text.word import FULL_WEIGHT, FUNCTION_WEIGHT, Word
from .rivals import Conflict

_FROM = ("from", "从", "由")
_PASSIVE = ("by", "被", "由")
_COPULAS = ("be", "是", "为", "es", "est", "ist", "sind", "wird", "wurde", "é")
_PREPOSITIONS = ("in", "on", "at", "for", "with", "from", "to", "by", "在", "于", "从", "向")
_LIST_MARKS = (",", ";", "、", "(", ")")


class Exchange(NamedTuple):
    """Two runs of the answer's words, each of which stands where the other was wanted."""

    first: list[Word]
    between: list[Word]
    last: list[Word]
    conflict: Conflict


def exchanged_facts(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Two figures, two opposites or the ends of a route have changed places."""
    for first, between, last, conflict in _exchanges(found, wanted):
        is_route = found[(conflict.ours or 0) - 1].base in _FROM
        if is_route or (_are_alike(first, last) and not _is_list(between)):
            return conflict
    return None


def exchanged_roles(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Any two things have changed places, unless the grammar allows for it."""
    if _is_passive(found) != _is_passive(wanted):
        return None
    for first, between, last, conflict in _exchanges(found, wanted):
        is_equation = all(word.base in _COPULAS for word in between)
        moves_freely = _moves_freely(first) != _moves_freely(last)
        if not (_is_list(between) or is_equation or moves_freely):
            return conflict
    return None


def _is_passive(words: list[Word]) -> bool:
    return any(word.base in _PASSIVE for word in words)


def _moves_freely(run: list[Word]) -> bool:
    is_time = any(choice.kind in ("time", "weekday") for choice, _ in run[0].sides)
    return is_time or run[0].base in _PREPOSITIONS


def _are_alike(first: list[Word], last: list[Word]) -> bool:
    if len(first) > 1 or len(last) > 1:
        return False
    shared_choices = dict(first[0].sides).keys() & dict(last[0].sides).keys()
    return bool(shared_choices) or (first[0].is_figure and last[0].is_figure)


def _is_list(between: list[Word]) -> bool:
    return between[0].base in _JOINTS and between[-1].base in _JOINTS


_JOINTS = {*CONJUNCTIONS, *_LIST_MARKS}


def _exchanges(found: list[Word], wanted: list[Word]) -> Iterator[Exchange]:
    ours, theirs = _anchors(found), _anchors(wanted)
    shared = [key for key in ours if key in theirs]
    rank = {key: n for n, key in enumerate(key for key in theirs if key in ours)}
    runs: list[list[str]] = []
    for key in shared:
        if runs and rank[key] == rank[runs[-1][-1]] + 1:
            runs[-1].append(key)
        else:
            runs.append([key])
    order = sorted(range(len(runs)), key=lambda n: rank[runs[n][0]])
    for a, b in enumerate(order):
        if a < b and order[b] == a:
            first = found[ours[runs[a][0]] : ours[runs[a][-1]] + 1]
            last = found[ours[runs[b][0]] : ours[runs[b][-1]] + 1]
            between = found[ours[runs[a][-1]] + 1 : ours[runs[b][0]]]
            if between:
                yield Exchange(first, between, last, Conflict("order", ours[runs[a][0]], theirs[runs[b][0]]))


def _anchors(words: list[Word]) -> dict[str, int]:
    counts = Counter(word.key for word in words)
    return {w.key: i for i, w in enumerate(words) if counts[w.key] == 1 and w.weight}
