"""Another number, unit, sign, ID or link."""

from __future__ import annotations

from collections import Counter

from ....text.word import ID, LINK, NUMBER, Word
from ..comparison import Conflict
from .rivals import rivals


def other_figure(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Each text has a number, ID or link that the other lacks, or gives it another unit."""
    ours, theirs = _unmatched(found, wanted), _unmatched(wanted, found)
    for i, j in rivals(found, ours, wanted, theirs):
        return Conflict(figure_difference(found[i], wanted[j]), i, j)
    return None


def figure_difference(one: Word, other: Word) -> str:
    """Name what differs between two figures."""
    if one.kind != NUMBER or other.kind != NUMBER:
        return LINK if one.kind == LINK else ID
    if is_other_half_of_day(one, other):
        return "time"
    if one.value == other.value:
        return "unit or currency"
    return "sign" if one.value == -other.value else NUMBER


def is_other_half_of_day(one: Word, other: Word) -> bool:
    return ":" in one.text + other.text and round(abs(one.value - other.value), 3) == 12


def _unmatched(words: list[Word], others: list[Word]) -> list[int]:
    """The indexes of the figures that `others` lack. A bare "4" is in "4 days" and "GPT-4"."""
    ours = [index for index, word in enumerate(words) if word.is_figure]
    theirs = [word for word in others if word.is_figure]
    unused = Counter(word.amount for word in theirs)
    our_amounts = {words[index].amount for index in ours}
    bare_numbers: set[str] = set()
    for word in theirs:
        if word.amount not in our_amounts:
            bare_numbers.update([word.key] if word.unit else word.terms)
    unmatched = []
    for index in ours:
        word = words[index]
        if unused[word.amount] > 0:
            unused[word.amount] -= 1
        elif word.unit or word.key not in bare_numbers:
            unmatched.append(index)
    return unmatched
