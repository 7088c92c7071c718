"""Find a clause of an answer that copies a clause of its context and changes what it says.

A context says more than its answer, and in other words, so this is far stricter about what is
compared than a scorer is.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...text.lexicon import FRAMING, FUNCTION_WEIGHT, NUMBER, Word
from ...text.sentences import split_sentences
from ...text.words import END, clauses, read_words
from ..similarity.conflicts import find_conflict
from ..similarity.polarity import target

if TYPE_CHECKING:
    from ..similarity.conflicts import Conflict

    # A clause's subject, words and start; its sentence's text, words and subject.
    Place = tuple[set[str], list[Word], int, tuple[str, list[Word], set[str]]]

_SAME_CLAUSE = 0.8  # the share of a clause's words that the one it restates holds
_SAME_SENTENCE = 0.6  # and of its sentence's, or the two may be about different things
_CONDITIONS = ("if", "unless", "如果")
# The clauses kept for each word, and the words in one that is compared: both keep the time linear.
_MOST_PLACES = 12
_LONGEST_CLAUSE = 60


class Statements:
    """The clauses of some passages, indexed by their words."""

    def __init__(self, passages: list[str]) -> None:
        self._places: dict[str, list[Place]] = {}
        self._copies: set[tuple[str, ...]] = set()
        for sentence in dict.fromkeys(one for text in passages for one in split_sentences(text)):
            words = read_words(sentence)
            whole = _subject(words)
            for start, clause in _statements(words):
                self._copies.add(tuple(word.text for word in clause))
                place = _subject(clause), clause, start, (sentence, words, whole)
                for key in place[0]:
                    places = self._places.setdefault(key, [])
                    if len(places) < _MOST_PLACES:
                        places.append(place)

    def contradiction(self, words: list[Word]) -> tuple[Conflict, str, list[Word]] | None:
        """The first conflict of a sentence with what it restates; that sentence; and its words."""
        subject = _subject(words)
        for start, clause in _statements(words):
            places = self._restated(clause)
            conflicts = [_conflict_in_place(clause, place[1]) for place in places]
            # If one of them agrees, the context says this too, whatever it says elsewhere.
            if conflicts and conflicts[0] and all(conflicts):
                kind, ours, theirs = conflicts[0]
                _, _, first, (sentence, original, whole) = places[0]
                if len(subject & whole) >= _SAME_SENTENCE * len(subject):
                    return (kind, _shift(ours, start), _shift(theirs, first)), sentence, original
        return None

    def _restated(self, clause: list[Word]) -> list[Place]:
        """The clauses that hold the most of `clause`, if that is nearly all but one word."""
        if tuple(word.text for word in clause) in self._copies:
            return []
        keys = _subject(clause)
        rarest = sorted(filter(None, map(self._places.get, sorted(keys))), key=len)
        places = list({id(place): place for some in rarest[:3] for place in some}.values())
        most = max([2, *(len(keys & place[0]) for place in places)])
        enough = most >= _SAME_CLAUSE * (len(keys) - 1)
        return [place for place in places if enough and len(keys & place[0]) == most][:_MOST_PLACES]


def _shift(index: int | None, offset: int) -> int | None:
    return None if index is None else index + offset


def _statements(words: list[Word]) -> list[tuple[int, list[Word]]]:
    """The start and words of each clause that is neither a condition nor a question."""
    return [
        (start, [*words[start:end], END])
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
        is_last = clause[ours + 1] is END and ours > 0
        return conflict if before and (after or is_last) else None
    own, its = _subject(clause), _subject(original)
    if own - its and its - own:  # it denies, or affirms, something else
        return None
    negated, other = (original, clause) if ours is None else (clause, original)
    index = ours or theirs or 0
    around = {target(negated, index), *_subject(negated[max(index - 3, 0) : index])} - {None}
    return conflict if around <= {word.key for word in other} | _subject(other) else None
