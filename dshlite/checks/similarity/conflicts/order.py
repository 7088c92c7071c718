"""Two things that have changed places: "Ann pays Bob" and "Bob pays Ann"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ....text.folding import is_cjk
from ....text.tables import CONJUNCTIONS
from ....text.word import END, FULL_WEIGHT, FUNCTION_WEIGHT, Word
from ....text.wordlists.roles import (
    ARTICLES,
    COPULAS,
    ORIGIN_MARKS,
    PASSIVE_MARKS,
    PERSONS,
    PREPOSITIONS,
)
from ....text.words import length_in_words
from ..comparison import Conflict

_LIST_JOINTS = CONJUNCTIONS | {",", ";", "(", ")"}
_SHORT_JOINT = 3  # words


class _Run(NamedTuple):
    """Words that both texts have in one order, by the indexes of the first and last in each."""

    our_first: int
    our_last: int
    their_first: int
    their_last: int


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
    if _count_passives(found) != _count_passives(wanted):
        return _same_order_in_other_voice(found, wanted)
    if _has_possessive(found) != _has_possessive(wanted):  # "France's capital", "capital of France"
        return None
    is_copy = _keys(found) == _keys(wanted)
    for first, between, last, _, conflict in _exchanges(found, wanted):
        is_equation = all(word.base in COPULAS for word in between if word.weight)
        is_list = _is_list(between) or _is_chinese_list(between)
        if _has_role(first, is_copy) and _has_role(last, is_copy) and not (is_equation or is_list):
            return conflict
    return None


def _has_possessive(words: list[Word]) -> bool:
    return any(word.text.endswith("'s") for word in words)


def _count_passives(words: list[Word]) -> int:
    """How often a text has 被, "is paid" or "is cut by"."""
    said = [word for word in words if word.weight > FUNCTION_WEIGHT or word.base in ("be", "by")]
    participles = [
        verb
        for helper, verb, after in zip(said, said[1:], [*said[2:], END])
        if helper.base == "be" and verb.base != "be" and (verb.ending == "ed" or after.base == "by")
    ]
    return len(participles) + sum(word.base in PASSIVE_MARKS for word in words)


def _same_order_in_other_voice(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """A passive turns the roles round, so "Ann is paid by Bob" is not "Ann pays Bob"."""
    ours, theirs = _verbs_between(found), _verbs_between(wanted)
    for (keys, is_passive), index in ours.items():
        if (keys, not is_passive) in theirs:
            return Conflict("order", index, theirs[keys, not is_passive])
    return None


def _verbs_between(words: list[Word]) -> dict[tuple[tuple[str, ...], bool], int]:
    """The index of each word, under its key and its neighbours', and whether it is a passive."""
    content = [index for index, word in enumerate(words) if word.weight > FUNCTION_WEIGHT]
    verbs = {}
    for before, verb, after in zip(content, content[1:], content[2:]):
        keys = tuple(words[index].key for index in (before, verb, after))
        is_passive = words[verb - 1].base == "be" and words[verb + 1].base == "by"
        takes_object = all(word.base in ARTICLES for word in words[verb + 1 : after])
        if is_passive or takes_object:
            verbs[keys, is_passive] = verb
    return verbs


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
    if len(first) > 1 or len(last) > 1:
        return False
    shared_choices = dict(first[0].sides).keys() & dict(last[0].sides).keys()
    return bool(shared_choices) or (first[0].is_figure and last[0].is_figure)


def _is_list(between: list[Word]) -> bool:
    """Whether the runs on either side are items of one list, whose order says nothing."""
    said = [word for word in between if word.base not in ARTICLES]
    return bool(said) and said[0].base in _LIST_JOINTS and said[-1].base in _LIST_JOINTS


def _is_chinese_list(between: list[Word]) -> bool:
    """The runs may leave out a character that their items share: the 教 of 基督教和犹太教."""
    is_short = length_in_words(between) < _SHORT_JOINT
    return is_short and any(word.base in CONJUNCTIONS and is_cjk(word.base) for word in between)


def _exchanges(found: list[Word], wanted: list[Word]) -> Iterator[_Exchange]:
    runs = _shared_runs(found, wanted)
    their_order = sorted(range(len(runs)), key=lambda number: runs[number].their_first)
    for place, other_place in enumerate(their_order):
        if place >= other_place or their_order[other_place] != place:
            continue
        first, last = runs[place], runs[other_place]
        between = found[first.our_last + 1 : last.our_first]
        their_between = wanted[last.their_last + 1 : first.their_first]
        # Without a word that stays between them, one has only moved: "brick wall", "wall of brick".
        are_two_figures = found[first.our_last].is_figure and found[first.our_last + 1].is_figure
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


def _shared_runs(found: list[Word], wanted: list[Word]) -> list[_Run]:
    """Align the texts by the words that each has once, in the answer's order."""
    ours, theirs = _unique_words(found), _unique_words(wanted)
    pairs = [(i, theirs[key]) for key, i in ours.items() if key in theirs]
    their_indexes = sorted(j for _, j in pairs)
    their_next = dict(zip(their_indexes, their_indexes[1:]))
    runs: list[_Run] = []
    for i, j in pairs:
        if runs and their_next.get(runs[-1].their_last) == j:
            runs[-1] = runs[-1]._replace(our_last=i, their_last=j)
        else:
            runs.append(_Run(i, i, j, j))
    return runs


def _unique_words(words: list[Word]) -> dict[str, int]:
    counts = Counter(word.key for word in words)
    return {word.key: i for i, word in enumerate(words) if word.weight and counts[word.key] == 1}
