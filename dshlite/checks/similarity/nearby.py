"""Look for a conflict only around a long answer's match of a short expected text.

The rest of the answer may deny or count what it likes.
"""

from __future__ import annotations

from math import fsum

from ...text.word import END, FULL_WEIGHT, FUNCTION_WEIGHT, NUMBER, Word
from ...text.words import clauses
from .comparison import Conflict
from .conflicts import find_conflict
from .conflicts.sides import NO, YES
from .terms import held, vocabulary

_NEAR = 3  # words either side of a match
_HELD = 0.6  # the share of a word's terms from which it counts as matched
_SLOT_WEIGHT = 0.4  # what a clause is about counts more than the figure or day that it gives


def find_nearby_conflict(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """A conflict among the words of `found` that are next to its best match of `wanted`."""
    if _clause_by_clause(wanted) in _clause_by_clause(found):  # the answer quotes it whole
        return None
    near = _near_matches(found, wanted)
    # A pause stands on both sides of each stretch that is kept.
    edges = {index + step for index in near for step in (-1, 1)} | {0, len(found) - 1}
    indexes = sorted((near | edges) - {-1})
    cut_down = [found[i] if i in near or found[i].ends_clause else END for i in indexes]
    conflict = find_conflict(cut_down, wanted)
    if conflict is None or conflict.ours is None:
        return conflict
    return conflict._replace(ours=indexes[conflict.ours])


def _clause_by_clause(words: list[Word]) -> str:
    """The texts of `words`, with a bar for every pause, so that only whole clauses match."""
    texts = ["|" if word.ends_clause else word.text for word in words[:-1]]
    return f"| {' '.join(texts).strip('| ')} |"


def _near_matches(found: list[Word], wanted: list[Word]) -> set[int]:
    near = {0} if found[0].base in YES + NO else set()
    search = _Search(found, wanted)
    for start, end in search.clauses_best_first():
        clause = found[start:end]
        if not search.adds_to_match(clause):
            continue
        for index, word in enumerate(clause, start):
            if word in search.relevant:
                near.update(range(max(start, index - _NEAR), min(end, index + _NEAR + 1)))
            search.cross_off(word)
    return near


class _Search:
    """What is still to be found of the expected text, as the answer's clauses are gone through."""

    def __init__(self, found: list[Word], wanted: list[Word]) -> None:
        self._found = found
        self._weights = {word.key: _SLOT_WEIGHT if _slots(word) else word.weight for word in wanted}
        full_words = [word for word in wanted if word.weight >= FULL_WEIGHT]
        self._unfound = vocabulary(full_words or wanted)
        self._terms_by_slot: dict[object, set[str]] = {}
        for word in wanted:
            for slot in _slots(word):
                self._terms_by_slot.setdefault(slot, set()).update(word.terms)
        distinct = set(found)
        sharing = [word for word in distinct if not self._unfound.isdisjoint(word.terms)]
        self._matches = {word for word in sharing if held(word, self._unfound) > _HELD}
        self._rivals = {word for word in distinct if self._fills_a_slot(word)}
        self.relevant = self._matches | self._rivals

    def _fills_a_slot(self, word: Word) -> bool:
        has_slots = word.sides or word.negates or word.kind == NUMBER
        return bool(has_slots) and not self._terms_by_slot.keys().isdisjoint(_slots(word))

    def clauses_best_first(self) -> list[tuple[int, int]]:
        """The clauses that hold a word of the expected text."""
        spans = [
            (start, end)
            for start, end in clauses(self._found)
            if not self.relevant.isdisjoint(self._found[start:end])
        ]
        return sorted(spans, key=self._fit, reverse=True)

    def _fit(self, span: tuple[int, int]) -> float:
        words = set(self._found[slice(*span)])
        settled = {_slots(word)[0] for word in words & self._rivals}
        shared = fsum([self._weights.get(word.key, 0) for word in words])
        return shared + _SLOT_WEIGHT * len(settled)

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
    if word.weight < FULL_WEIGHT:  # "on", "one"
        return []
    if word.kind == NUMBER:
        return [word.measure]
    return [choice for choice, _ in word.sides]
