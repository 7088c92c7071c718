"""Cut a long answer down to the words around its match of a short expected text.

A conflict counts only there: the rest of the answer may deny or count what it likes.
"""

from __future__ import annotations

from math import fsum

from ...text.word import END, FULL_WEIGHT, FUNCTION_WEIGHT, NUMBER, Word
from ...text.words import clauses
from .conflicts.sides import NO, YES
from .terms import held, vocabulary

_NEAR = 3  # words either side of a match
_HELD = 0.6  # the share of a word's terms from which it counts as matched
_SLOT_WEIGHT = 0.4  # what a clause is about counts more than the figure or day that it gives


def near_matches(found: list[Word], wanted: list[Word]) -> list[Word]:
    """`found`, with a pause for each word that is not next to its best match of `wanted`."""
    near = [word if word.ends_clause else END for word in found]
    if found[0].base in YES + NO:
        near[0] = found[0]
    search = _Search(found, wanted)
    for start, end in search.clauses_best_first():
        clause = found[start:end]
        if search.is_copy(clause):
            near[start:end] = clause
        elif not search.adds_to_match(clause):
            continue
        for index in range(start, end):
            if found[index] in search.relevant:
                window = slice(max(start, index - _NEAR), min(end, index + _NEAR + 1))
                near[window] = found[window]
            search.cross_off(found[index])
    return near


class _Search:
    """What is still to be found of the expected text, as the answer's clauses are gone through."""

    def __init__(self, found: list[Word], wanted: list[Word]) -> None:
        self._found = found
        self._copies = {tuple(wanted[start:end]) for start, end in clauses(wanted)}
        self._weights = {word.key: _SLOT_WEIGHT if _slots(word) else word.weight for word in wanted}
        self._unfound = vocabulary(
            [word for word in wanted if word.weight >= FULL_WEIGHT] or wanted
        )
        self._terms_by_slot: dict[object, set[str]] = {}
        for word in wanted:
            for slot in _slots(word):
                self._terms_by_slot.setdefault(slot, set()).update(word.terms)
        distinct = {word for word in found if word.weight}
        self._matches = {word for word in distinct if held(word, self._unfound) > _HELD}
        self._rivals = {word for word in distinct if self._terms_by_slot.keys() & _slots(word)}
        self.relevant = self._matches | self._rivals

    def clauses_best_first(self) -> list[tuple[int, int]]:
        return sorted(clauses(self._found), key=self._fit, reverse=True)

    def _fit(self, span: tuple[int, int]) -> float:
        words = set(self._found[slice(*span)])
        settled = {_slots(word)[0] for word in words & self._rivals}
        return fsum(self._weights.get(word.key, 0) for word in words) + _SLOT_WEIGHT * len(settled)

    def is_copy(self, clause: list[Word]) -> bool:
        return tuple(clause) in self._copies

    def adds_to_match(self, clause: list[Word]) -> bool:
        """It holds something still unfound, or is one more item of a list: "and on Sunday"."""
        matches = self._matches.intersection(clause)
        if not matches:
            return False
        is_new = any(not self._unfound.isdisjoint(word.terms) for word in matches)
        is_item = all(word.weight <= FUNCTION_WEIGHT or word in self._rivals for word in clause)
        return is_new or is_item

    def cross_off(self, word: Word) -> None:
        """A better clause's "7 days" is not made good by a worse one's "5 days"."""
        self._unfound.difference_update(word.terms)
        for slot in _slots(word):
            self._unfound.difference_update(self._terms_by_slot.pop(slot, ()))


def _slots(word: Word) -> list[object]:
    """The questions that a word settles: how long, which day, open or closed, so or not."""
    if word.negates:
        return ["not"]
    if word.weight < FULL_WEIGHT:
        return []
    if word.kind == NUMBER:
        return [word.measure]
    return [choice for choice, _ in word.sides]
