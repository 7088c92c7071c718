"""Find a clause of an answer that copies a clause of its context and changes what it says.

A context says more than its answer, and in other words, so this is far stricter about what is
compared than a scorer is.
"""

from __future__ import annotations

from ..text.lexicon import FRAMING, FUNCTION_WEIGHT, NUMBER, Word
from ..text.sentences import split_sentences
from ..text.words import END, clauses, read_words
from .conflicts import find_conflict
from .polarity import target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .conflicts import Conflict

_SAME_CLAUSE = 0.8  # the share of a clause's words that the one it restates holds
_SAME_SENTENCE = 0.6  # and of its sentence's, or the two may be about different things
_CONDITIONS = ("if", "unless", "如果")
# The clauses kept for each word, and the words in one that is compared: both keep the time linear.
_MOST_PLACES = 12
_LONGEST_CLAUSE = 60


class Statements:
    """The clauses of some passages, indexed by their words."""

    def __init__(self, passages: list[str]) -> None:
        self._sentences: list[tuple[str, list[Word], set[str]]] = []
        self._places: dict[str, list[tuple[int, int, int]]] = {}  # sentence, start and end
        self._subjects: dict[tuple[int, int, int], set[str]] = {}
        self._copies: set[tuple[str, ...]] = set()
        for sentence in dict.fromkeys(one for text in passages for one in split_sentences(text)):
            words = read_words(sentence)
            for start, end in _statements(words):
                place = len(self._sentences), start, end
                self._subjects[place] = _subject(words[start:end])
                self._copies.add(tuple(word.text for word in words[start:end]))
                for key in self._subjects[place]:
                    places = self._places.setdefault(key, [])
                    if len(places) < _MOST_PLACES:
                        places.append(place)
            self._sentences.append((sentence, words, _subject(words)))

    def contradiction(self, words: list[Word]) -> tuple[Conflict, str, list[Word]] | None:
        """The first conflict of a sentence with what it restates; that sentence; and its words."""
        subject = _subject(words)
        for start, end in _statements(words):
            clause = [*words[start:end], END]
            places = self._restated(clause)
            conflicts = [
                _conflict_in_place(clause, [*self._sentences[number][1][first:last], END])
                for number, first, last in places
            ]
            # If one of them agrees, the context says this too, whatever it says elsewhere.
            if conflicts and conflicts[0] and all(conflicts):
                kind, ours, theirs = conflicts[0]
                number, first, _ = places[0]
                sentence, original, its_subject = self._sentences[number]
                if len(subject & its_subject) >= _SAME_SENTENCE * len(subject):
                    return (kind, _shift(ours, start), _shift(theirs, first)), sentence, original
        return None

    def _restated(self, clause: list[Word]) -> list[tuple[int, int, int]]:
        """The clauses that hold the most of `clause`, if that is nearly all of it."""
        keys = _subject(clause)
        if tuple(word.text for word in clause[:-1]) in self._copies:
            return []
        rarest = sorted(
            (self._places[key] for key in sorted(filter(self._places.__contains__, keys))), key=len
        )
        counts = {one: len(keys & self._subjects[one]) for some in rarest[:3] for one in some}
        most = max(counts.values(), default=0)
        may_differ = any(word.choices or word.text.istitle() for word in clause[1:])
        if most < max(2, _SAME_CLAUSE * (len(keys) - may_differ)):
            return []
        return sorted(place for place in counts if counts[place] == most)[:_MOST_PLACES]


def _shift(index: int | None, offset: int) -> int | None:
    return None if index is None else index + offset


def _statements(words: list[Word]) -> list[tuple[int, int]]:
    """The spans of the clauses that state something, which a condition or a question does not."""
    return [
        (start, end)
        for start, end in clauses(words)
        if 0 < end - start <= _LONGEST_CLAUSE
        and words[start - 1].key not in _CONDITIONS
        and words[end].text != "?"
    ]


def _subject(words: list[Word]) -> set[str]:
    """What a clause is about: its words, less its negations and the numbers it gives them."""
    return {
        word.bare or word.key
        for word in words
        if word.weight > FUNCTION_WEIGHT
        and word.kind != NUMBER
        and word.key != "not"
        and word.base not in FRAMING
    }


def _conflict_in_place(clause: list[Word], original: list[Word]) -> Conflict | None:
    """A conflict that stands between the same words in both clauses."""
    conflict = find_conflict(clause, original)
    if not conflict:
        return None
    _, ours, theirs = conflict
    if ours is not None and theirs is not None:
        before, after = (clause[ours + i].key == original[theirs + i].key for i in (-1, 1))
        says_no_more = _subject(original) - {original[theirs].key} <= _subject(clause)
        is_last = clause[ours + 1] is END and ours > 0
        # If the original gives this figure as well, the answer has only left the other out.
        is_there = clause[ours].kind == NUMBER and clause[ours].key in {w.key for w in original}
        is_in_place = says_no_more or (before and (after or is_last))
        return conflict if is_in_place and not is_there else None
    if not _subject(clause) <= _subject(original):  # it denies, or affirms, something else
        return None
    negated, other = (original, clause) if ours is None else (clause, original)
    index = ours or theirs or 0
    around = {target(negated, index), *_subject(negated[max(index - 3, 0) : index])} - {None}
    return conflict if around <= _subject(other).union(word.key for word in other) else None
