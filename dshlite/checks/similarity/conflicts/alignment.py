"""Align two texts by the words that they share, in time linear in their length."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from ....text.word import END, FULL_WEIGHT, FUNCTION_WEIGHT, Word


class Gap(NamedTuple):
    """A run of words that the other text lacks, between two that it has."""

    words: list[Word]  # less the function words
    start: int
    end: int
    before: Word
    after: Word

    @property
    def particulars(self) -> list[Word]:
        """A light word may stand for many: "get" for "collect"."""
        return [word for word in self.words if word.weight >= FULL_WEIGHT or word.sides]


class Run(NamedTuple):
    """Words that both texts have in one order, by the indexes of the first and last in each."""

    our_first: int
    our_last: int
    their_first: int
    their_last: int


def find_gaps(words: list[Word], others: list[Word]) -> list[Gap]:
    """The runs of `words` that `others` lack. A word that has only moved is in none."""
    indexes = [index for index, word in enumerate(words) if word.weight > FUNCTION_WEIGHT]
    content = [*(words[index] for index in indexes), END]
    is_new = _are_new(_content_keys(words), _content_keys(others))
    gaps = []
    for lacks, group in groupby(range(len(indexes)), is_new.__getitem__):
        if lacks:
            places = list(group)
            first, last = places[0], places[-1]
            run = content[first : last + 1]
            before, after = content[first - 1], content[last + 1]
            gaps.append(Gap(run, indexes[first], indexes[last] + 1, before, after))
    return gaps


def shared_runs(found: list[Word], wanted: list[Word]) -> list[Run]:
    """The runs of words that each text has once, in the order of `found`."""
    ours, theirs = _unique_words(found), _unique_words(wanted)
    pairs = [(i, theirs[key]) for key, i in ours.items() if key in theirs]
    their_indexes = sorted(j for _, j in pairs)
    their_next = dict(zip(their_indexes, their_indexes[1:]))
    runs: list[Run] = []
    for i, j in pairs:
        if runs and their_next.get(runs[-1].their_last) == j:
            runs[-1] = runs[-1]._replace(our_last=i, their_last=j)
        else:
            runs.append(Run(i, i, j, j))
    return runs


def _content_keys(words: list[Word]) -> list[str]:
    return [word.key for word in words if word.weight > FUNCTION_WEIGHT]


def _are_new(keys: list[str], others: list[str]) -> list[bool]:
    """Of a key that comes twice here and once there, the one in other company is the new one."""
    surplus = Counter(keys) - Counter(others)
    their_places = set(_with_neighbours(others))
    return [
        key in surplus and place not in their_places
        for key, place in zip(keys, _with_neighbours(keys))
    ]


def _with_neighbours(keys: list[str]) -> list[tuple[str, str, str]]:
    return list(zip(["", *keys], keys, [*keys[1:], ""]))


def _unique_words(words: list[Word]) -> dict[str, int]:
    counts = Counter(word.key for word in words)
    return {word.key: i for i, word in enumerate(words) if word.weight and counts[word.key] == 1}
