"""Pair a word that only one text has with the word that the other has in its place."""

from __future__ import annotations

from collections.abc import Iterator

from ....text.word import FULL_WEIGHT, Word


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
    """Whether a word has so many uses that it says little alone: "on", "one", 上, 三."""
    return word.weight < FULL_WEIGHT or word.is_character
