"""Rules that ask whether the last line ends as the lines before it do."""

from __future__ import annotations

import re

from ...text.folding import is_cjk
from .lines import WHOLE, Line, has_inner_stop, is_figure, size

_LINES_COMPARED = 4
_TERSE = 3  # words
_SHARED_MARKS = (":", "：", " - ", " – ", ")", "）", "》", "**", '"')
_TAG = r"[(\[（【].*[)\]）】]|\W+"  # (Chorus), or a rule

# How short the last line may be, as a share of the shortest line like it.
_LEAST_FOR_FIELD = 0.3
_LEAST_FOR_ITEM = 0.55
_LEAST_FOR_VERSE = 0.7
# In bytes, so that a Chinese character weighs about as much as a short word.
_SHORTEST_COMPARED = 25
_SHORTEST_METRE = 15


def list_item(last: Line, earlier: list[Line]) -> str | None:
    """The last item of a list is built like the items before it."""
    if not last.kind or not earlier:
        return None
    items = [line for line in earlier if line.kind == last.kind]
    above = earlier[-1]
    if above.is_lead_in or above.is_heading:
        return _first_item(last, items)
    if not items:
        return None
    if is_figure(last.field.value):
        return WHOLE
    siblings = items[-_LINES_COMPARED:]
    most_have_stops = 2 * sum(line.is_punctuated for line in siblings) > len(siblings)
    if most_have_stops or siblings[-1].is_stopped or has_inner_stop(last.body):
        return "the last item lacks the stop that the others have"
    if last.label and above is not items[-1]:
        return "the last item lacks the lines that the others have"
    return _unlike(last, siblings, _LEAST_FOR_ITEM) if len(siblings) > 1 else WHOLE


def _first_item(last: Line, other_items: list[Line]) -> str:
    """A list of one item is cut, unless it is a quiz's choice, or all the lists are terse."""
    is_choice = last.label in ("B", "C", "D", "E")
    is_terse = other_items and all(size(line.body) <= _TERSE for line in [*other_items, last])
    return WHOLE if is_choice or is_terse else "a list ends in its first item"


def unpunctuated_lines(last: Line, earlier: list[Line]) -> str | None:
    """Verse, names and fields stand one to a line, without stops."""
    others = _lines_like(last, earlier)
    if not others or has_inner_stop(last.body) or any(line.is_punctuated for line in others):
        return None
    return _unlike(last, others, _LEAST_FOR_FIELD if last.field.value else _LEAST_FOR_VERSE)


def _lines_like(last: Line, earlier: list[Line]) -> list[Line]:
    is_item = [bool(line.kind) for line in earlier[-3:]]
    if is_item == [True, False, True]:  # each item of a list has one line under it
        return [earlier[-2]]
    block = []
    below = last
    for line in reversed(earlier[-_LINES_COMPARED:]):
        introduces = line.is_lead_in or line.is_heading or re.fullmatch(_TAG, line.text)
        if below.opens_block or line.kind or introduces:
            break
        block.append(line)
        below = line
    return block


def _unlike(last: Line, others: list[Line], least_share: float) -> str:
    """Lines of one sort share marks, and are alike in length: in classical Chinese verse, equal."""
    are_several = len(others) > 1
    for mark in _SHARED_MARKS:
        if are_several and mark not in last.body and all(mark in line.body for line in others):
            return f"the last line lacks the {mark.strip()} that the others have"
    length, *lengths = (len(line.body.encode("utf-8", "replace")) for line in (last, *others))
    shortest = min(lengths)
    are_even = are_several and shortest == max(lengths) and shortest >= _SHORTEST_METRE
    if are_even and is_cjk(last.body[-1]) and not last.kind:
        is_too_short = length < shortest
    else:
        is_too_short = shortest >= _SHORTEST_COMPARED and length < shortest * least_share
    return "the last line is shorter than those before it" if is_too_short else WHOLE
