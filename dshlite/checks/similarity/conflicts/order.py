"""Two things that have changed places: "Ann pays Bob" and "Bob pays Ann"."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ....text.tables import CONJUNCTIONS
from ....text.word import FULL_WEIGHT, Word
from ....text.wordlists.roles import (
    ARTICLES,
    COPULAS,
    ORIGIN_MARKS,
    PERSONS,
    PREPOSITIONS,
)
from ....text.words import length_in_words
from ..comparison import Conflict
from .alignment import shared_runs
from .voice import count_passives, same_order_in_other_voice

_LIST_JOINTS = CONJUNCTIONS | {",", ";", "(", ")"}
_SHORT_JOINT = 3  # words
_MOST_EXCHANGES = 20  # each takes time in proportion to the text


class _Exchange(NamedTuple):
    """Two runs of the answer's words, each of which stands where the other was wanted."""

    first: list[Word]
    between: list[Word]
    last: list[Word]
    preceding: Word
    conflict: Conflict


def exchanged_facts(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Two figures, two opposites or the ends of a route have changed places."""
    for first, between, last, preceding, conflict in _exchanges(found, wanted):
        if (preceding.base in ORIGIN_MARKS or _are_alike(first, last)) and not _is_list(between):
            return conflict
    return None


def exchanged_roles(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Any two things have changed places, where the grammar does not make up for it."""
    if count_passives(found) != count_passives(wanted):
        return same_order_in_other_voice(found, wanted)
    if _has_possessive(found) != _has_possessive(wanted):  # "France's capital", "capital of France"
        return None
    is_copy = _keys(found) == _keys(wanted)
    for first, between, last, _, conflict in _exchanges(found, wanted):
        is_equation = all(word.base in COPULAS for word in between if word.weight)
        is_list = _is_list(between) or _is_short_list(between)
        if _has_role(first, is_copy) and _has_role(last, is_copy) and not (is_equation or is_list):
            return conflict
    return None


def _has_possessive(words: list[Word]) -> bool:
    return any(word.text.endswith("'s") for word in words)


def _has_role(run: list[Word], is_copy: bool) -> bool:
    """Whether the run names something whose place tells its part in the sentence.

    A time, or a phrase that takes its preposition along, may stand anywhere.
    """
    is_time = any(choice.kind == "time" for choice, _ in run[0].sides)
    if is_time or run[0].base in PREPOSITIONS:
        return False
    if any(word.base in PERSONS for word in run):
        return True
    # In texts that differ elsewhere too, single Chinese characters match by chance.
    is_whole = is_copy or length_in_words(run) >= 1
    return is_whole and any(word.weight >= FULL_WEIGHT for word in run)


def _are_alike(first: list[Word], last: list[Word]) -> bool:
    if len(first + last) > 2:
        return False
    shared_choices = dict(first[0].sides).keys() & dict(last[0].sides).keys()
    return bool(shared_choices) or (first[0].is_figure and last[0].is_figure)


def _is_list(between: list[Word]) -> bool:
    """Whether the runs on either side are items of one list, whose order says nothing."""
    said = [word for word in between if word.base not in ARTICLES]
    return bool(said) and said[0].base in _LIST_JOINTS and said[-1].base in _LIST_JOINTS


def _is_short_list(between: list[Word]) -> bool:
    """The runs may leave out a character that their items share: the 教 of 基督教和犹太教."""
    is_short = length_in_words(between) < _SHORT_JOINT
    return is_short and any(word.base in CONJUNCTIONS for word in between)


def _exchanges(found: list[Word], wanted: list[Word]) -> Iterator[_Exchange]:
    runs = shared_runs(found, wanted)
    their_order = sorted(range(len(runs)), key=lambda number: runs[number].their_first)
    swapped = [
        (runs[place], runs[other_place])
        for place, other_place in enumerate(their_order)
        if place < other_place and their_order[other_place] == place
    ]
    for first, last in swapped[:_MOST_EXCHANGES]:
        between = found[first.our_last + 1 : last.our_first]
        their_between = wanted[last.their_last + 1 : first.their_first]
        # Without a word that stays between them, one has only moved: "brick wall", "wall of brick".
        # The 03/04 of a date is the exception.
        are_two_figures = found[first.our_last].is_figure and found[last.our_first].is_figure
        if _keys(between) & _keys(their_between) or (are_two_figures and not between):
            yield _Exchange(
                found[first.our_first : first.our_last + 1],
                between,
                found[last.our_first : last.our_last + 1],
                found[first.our_first - 1],
                Conflict("order", first.our_first, last.their_first),
            )


def _keys(words: list[Word]) -> set[str]:
    return {word.key for word in words if word.weight}
