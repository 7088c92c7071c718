"""Find a clause of an answer that copies a clause of its context and changes what it says.

A context says more than its answer, and in other words, so this is far stricter about what is
compared than a scorer is.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...text.word import END, FUNCTION_WEIGHT, Choice, Word
from ...text.wordlists.small_words import CONDITIONS, LIMITS
from ...text.words import clauses
from ..result import explain
from ..similarity.comparison import Conflict
from ..similarity.conflicts import find_conflict
from ..similarity.conflicts.negations import target
from ..similarity.messages import describe_conflict
from .context import Context, topic
from .copies import change_in_copy

_SAME_CLAUSE = 0.8  # the share of a clause's words that the one it restates holds
_SAME_SENTENCE = 0.6  # and of its sentence's, or the two may be about different things
_FEWEST_SHARED = 2
_BEFORE_A_NEGATION = 3  # words that must be the same, for it to deny the same thing
# These keep the time linear.
_MOST_CANDIDATES = 12  # clauses kept for each word
_RAREST_WORDS = 3  # of a clause, by which its candidates are found
_LONGEST_CLAUSE = 60  # words


class Contradiction(NamedTuple):
    conflict: Conflict
    original: str  # the sentence of the context
    words: list[Word]  # and its words

    def describe(self, sentence: str, words: list[Word]) -> str:
        """The failure of the answer's `sentence`."""
        details = describe_conflict(
            self.conflict, sentence, words, self.original, self.words, "context"
        )
        return explain("the answer contradicts the context", **details)


class _Clause(NamedTuple):
    words: list[Word]
    start: int  # among the words of its sentence
    topic: set[str]
    sentence: str
    sentence_words: list[Word]
    sentence_topic: set[str]

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)


class Restatements:
    """The clauses of a context, indexed by their words."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_key: dict[str, list[_Clause]] = {}
        self._copies: set[tuple[str, ...]] = set()
        for sentence, words in context.sentences.items():
            for clause in _statements(sentence, words):
                self._copies.add(clause.texts)
                for key in clause.topic:
                    candidates = self._by_key.setdefault(key, [])
                    if len(candidates) < _MOST_CANDIDATES:
                        candidates.append(clause)

    def contradiction(self, sentence: str, words: list[Word]) -> Contradiction | None:
        """The first conflict of an answer's sentence with what it restates."""
        for clause in _statements(sentence, words):
            originals = self._most_like(clause)
            if not originals:
                continue
            original = originals[0]
            conflict = _conflict(clause, originals)
            conflict = conflict or change_in_copy(words, original.sentence_words, self._context)
            if conflict:
                return Contradiction(conflict, original.sentence, original.sentence_words)
        return None

    def _most_like(self, clause: _Clause) -> list[_Clause]:
        """The clauses that hold the most of `clause`; none if one is its very copy."""
        if clause.texts in self._copies:
            return []
        found = [self._by_key[key] for key in sorted(clause.topic) if key in self._by_key]
        rarest = sorted(found, key=len)[:_RAREST_WORDS]
        candidates = list({id(other): other for some in rarest for other in some}.values())
        overlaps = [_overlap(clause, other) for other in candidates]
        most = max(overlaps, default=0)
        return [other for other, overlap in zip(candidates, overlaps) if overlap == most]


def _statements(sentence: str, words: list[Word]) -> Iterator[_Clause]:
    """The clauses of a sentence that are neither a condition nor a question."""
    whole = topic(words)
    for start, end in clauses(words):
        is_condition = words[start - 1].key in CONDITIONS
        if end - start <= _LONGEST_CLAUSE and not is_condition and words[end].text != "?":
            clause = [*words[start:end], END]
            yield _Clause(clause, start, topic(clause), sentence, words, whole)


def _overlap(clause: _Clause, other: _Clause) -> int:
    """How many words two clauses share. "Is free" and "costs $5" speak of one thing."""
    unshared = _choices(clause, other.topic) & _choices(other, clause.topic)
    return len(clause.topic & other.topic) + min(len(unshared), 1)


def _choices(clause: _Clause, unless_in: set[str]) -> set[Choice]:
    words = [word for word in clause.words if word.key in clause.topic - unless_in]
    return {choice for word in words for choice, _ in word.sides}


def _conflict(clause: _Clause, originals: list[_Clause]) -> Conflict | None:
    """A conflict with the first of `originals`, by indexes in the two sentences."""
    original = originals[0]
    conflicts = [_conflict_in_place(clause, other) for other in originals]
    # If one of them agrees, the context says this too, whatever it says elsewhere.
    if conflicts[0] is None or None in conflicts or not _restates(clause, original):
        return None
    _, ours, theirs, _ = conflicts[0]
    return conflicts[0]._replace(
        ours=None if ours is None else clause.start + ours,
        theirs=None if theirs is None else original.start + theirs,
    )


def _restates(clause: _Clause, original: _Clause) -> bool:
    """It has nearly all its words but one from `original`, and its sentence has most."""
    size = len(clause.topic)
    enough = max(min(size, _FEWEST_SHARED), _SAME_CLAUSE * (size - 1))
    shared = clause.sentence_topic & original.sentence_topic
    has_same_subject = len(shared) >= _SAME_SENTENCE * len(clause.sentence_topic)
    return has_same_subject and _overlap(clause, original) >= enough


def _conflict_in_place(clause: _Clause, original: _Clause) -> Conflict | None:
    conflict = find_conflict(clause.words, original.words)
    if not conflict:
        return None
    if conflict.ours is None or conflict.theirs is None:
        return conflict if _denies_the_same(clause, original, conflict) else None
    is_in_place = _is_in_place(clause.words, conflict.ours, original.words, conflict.theirs)
    return conflict if is_in_place else None


def _is_in_place(words: list[Word], ours: int, original: list[Word], theirs: int) -> bool:
    """Whether two words follow the same word, and also lead to the same one or to the end."""
    our_before, our_after = _neighbours(words, ours)
    their_before, their_after = _neighbours(original, theirs)
    closes_clause = our_after == END.key and our_before != END.key
    return our_before == their_before and (our_after == their_after or closes_clause)


def _neighbours(words: list[Word], index: int) -> tuple[str, str]:
    return _first_key(reversed(words[:index])), _first_key(words[index + 1 :])


def _first_key(words: Iterable[Word]) -> str:
    content = (word for word in words if word.weight > FUNCTION_WEIGHT and word.base not in LIMITS)
    return next(content, END).key


def _denies_the_same(clause: _Clause, original: _Clause, conflict: Conflict) -> bool:
    """Whether the clause without the negation has the words around it."""
    if clause.topic - original.topic and original.topic - clause.topic:
        return False
    negated, plain = (original, clause) if conflict.ours is None else (clause, original)
    index = conflict.ours or conflict.theirs or 0
    before = negated.words[max(index - _BEFORE_A_NEGATION, 0) : index]
    around = {target(negated.words, index), *topic(before)} - {None}
    return around <= plain.topic.union(word.key for word in plain.words)
