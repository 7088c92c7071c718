"""What the rules share: the conflict that they report, and how they pair its two words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ....text.folding import is_cjk
from ....text.word import FULL_WEIGHT, NUMBER, Word


class Conflict(NamedTuple):
    """What kind of thing differs, and its index among the words of each text that has it."""

    kind: str
    ours: int | None  # in the answer
    theirs: int | None  # in the expected text or the context


def rivals(
    found: list[Word], ours: list[int], wanted: list[Word], theirs: list[int]
) -> Iterator[tuple[int, int]]:
    """Pair words that stand in each other's place. A vague one must share a neighbour to count."""
    for step in (1, -1):
        by_neighbour = {wanted[j + step].key: j for j in theirs if wanted[j + step].weight}
        for i in ours:
            neighbour = found[i + step].key
            if neighbour in by_neighbour:
                yield i, by_neighbour[neighbour]
    our_clear = [i for i in ours if not _is_vague(found[i])]
    their_clear = [j for j in theirs if not _is_vague(wanted[j])]
    yield from zip(our_clear, their_clear)


def _is_vague(word: Word) -> bool:
    """Whether a word has so many uses that it says little alone: "on", "one", "first", 上, 三."""
    is_one_character = len(word.text) == 1 and is_cjk(word.text)
    if word.kind == NUMBER:
        return not word.unit and word.text.isalpha() and (word.value <= 1 or is_one_character)
    return word.weight < FULL_WEIGHT or is_one_character
