"""Find a clause of an answer that copies a clause of its context and changes what it says.

A context says more than its answer, and in other words, so this is far stricter about what is
compared than a scorer is.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...text.tables import CONJUNCTIONS, FRAMING_WORDS
from ...text.word import END, FUNCTION_WEIGHT, NUMBER, Choice, Word
from ...text.wordlists.small_words import ABSOLUTES, BOUNDS, LIMITS
from ...text.words import clauses, length_in_words
from ..result import explain
from ..similarity.comparison import Conflict
from ..similarity.conflicts import find_conflict
from ..similarity.conflicts.alignment import find_gaps
from ..similarity.conflicts.negations import target
from ..similarity.conflicts.small_words import other_small_word
from ..similarity.conflicts.substitutes import other_word
from ..similarity.messages import describe_conflict
from .context import Context

_SAME_CLAUSE = 0.8  # the share of a clause's words that the one it restates holds
_SAME_SENTENCE = 0.6  # and of its sentence's, or the two may be about different things
_FEWEST_SHARED = 2
_BEFORE_A_NEGATION = 3  # words that must be the same, for it to deny the same thing
_CONDITIONS = ("if", "unless", "如果", "只要", "除非")
_RESTRICTIONS = LIMITS.union(BOUNDS, _CONDITIONS)
_SMALL_WORDS = ABSOLUTES.union(_CONDITIONS, CONJUNCTIONS)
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
            conflict = (
                _conflict(clause, originals)
                or self._substitute(words, original.sentence_words)
                or _other_condition(words, original.sentence_words)
            )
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

    def _substitute(self, words: list[Word], original: list[Word]) -> Conflict | None:
        """The whole sentence is a copy but for one word, which the context has nowhere."""
        if max(len(words), len(original)) > _LONGEST_CLAUSE:
            return None
        ours, theirs = find_gaps(words, original), find_gaps(original, words)
        if len(ours) != 1 or len(theirs) != 1:
            return None
        new, old = ours[0].words, theirs[0].words
        is_one_for_one = abs(length_in_words(new) - length_in_words(old)) < 1
        is_unknown = all(self._context.lacks(word) for word in new)
        return other_word(words, original) if is_one_for_one and is_unknown else None


def _statements(sentence: str, words: list[Word]) -> Iterator[_Clause]:
    """The clauses of a sentence that are neither a condition nor a question."""
    whole = _topic(words)
    for start, end in clauses(words):
        is_condition = words[start - 1].key in _CONDITIONS
        if end - start <= _LONGEST_CLAUSE and not is_condition and words[end].text != "?":
            clause = [*words[start:end], END]
            yield _Clause(clause, start, _topic(clause), sentence, words, whole)


def _topic(words: list[Word]) -> set[str]:
    """What some words are about: their keys, less negations and numbers."""
    return {
        word.unprefixed or word.key
        for word in words
        if word.weight > FUNCTION_WEIGHT
        and word.kind != NUMBER
        and word.key != "not"
        and word.base not in FRAMING_WORDS
    }


def _overlap(clause: _Clause, other: _Clause) -> int:
    """How many words two clauses share. "Is free" and "costs $5" speak of one thing."""
    unshared = _choices(clause, other.topic) & _choices(other, clause.topic)
    return len(clause.topic & other.topic) + min(len(unshared), 1)


def _choices(clause: _Clause, unless_in: set[str]) -> set[Choice]:
    words = [word for word in clause.words if word.key in clause.topic - unless_in]
    return {choice for word in words for choice, _ in word.sides if choice.kind == "opposite"}


def _conflict(clause: _Clause, originals: list[_Clause]) -> Conflict | None:
    """A conflict with the first of `originals`, by indexes in the two sentences."""
    original = originals[0]
    conflicts = [_conflict_in_place(clause, other) for other in originals]
    # If one of them agrees, the context says this too, whatever it says elsewhere.
    if not conflicts[0] or not all(conflicts) or not _restates(clause, original):
        return None
    _, ours, theirs, _ = conflicts[0]
    return conflicts[0]._replace(
        ours=None if ours is None else clause.start + ours,
        theirs=None if theirs is None else original.start + theirs,
    )


def _other_condition(words: list[Word], original: list[Word]) -> Conflict | None:
    """A copy but for "or" in place of "and", or "all orders" in place of "orders over $50"."""
    if max(len(words), len(original)) > _LONGEST_CLAUSE:
        return None
    if not _topic([word for word in words if word.base not in _SMALL_WORDS]) <= _topic(original):
        return None
    conflict = other_small_word(words, original)
    if conflict and conflict.kind in ("conjunction", "condition"):
        return conflict
    absolute, limit = _first(words, ABSOLUTES), _first(original, _RESTRICTIONS)
    is_widened = _first(original, ABSOLUTES) is None and _first(words, _RESTRICTIONS) is None
    if absolute is None or limit is None or not is_widened:
        return None
    return Conflict("limit", absolute, limit)


def _first(words: list[Word], bases: frozenset[str]) -> int | None:
    return next((i for i, word in enumerate(words) if word.base in bases), None)


def _restates(clause: _Clause, original: _Clause) -> bool:
    """It has nearly all its words but one from `original`, and its sentence has most."""
    enough = max(_FEWEST_SHARED, _SAME_CLAUSE * (len(clause.topic) - 1))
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
    before = [word.key for word in words[:index] if word.weight > FUNCTION_WEIGHT]
    after = [word.key for word in words[index + 1 :] if word.weight > FUNCTION_WEIGHT]
    return before[-1] if before else END.key, after[0] if after else END.key


def _denies_the_same(clause: _Clause, original: _Clause, conflict: Conflict) -> bool:
    """Whether the clause without the negation has the words around it."""
    if clause.topic - original.topic and original.topic - clause.topic:
        return False
    negated, plain = (original, clause) if conflict.ours is None else (clause, original)
    index = conflict.ours or conflict.theirs or 0
    before = negated.words[max(index - _BEFORE_A_NEGATION, 0) : index]
    around = {target(negated.words, index), *_topic(before)} - {None}
    return around <= plain.topic.union(word.key for word in plain.words)
