"""Find the part of an answer that restates the expected text, and see whether the two conflict.

This serves `coverage`, under which the rest of the answer may deny or count what it likes. Any
expected text is compared with the words around its match. A statement, unlike a short fact, is also
compared with the answer's nearest sentence, by every rule.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..text.lexicon import COMMON_WEIGHT, END, FULL_WEIGHT, FUNCTION_WEIGHT, Word
from ..text.sentences import split_sentences
from ..text.wordlists import NO, YES
from ..text.words import clauses, length_in_words, read_words, unrounded, without_courtesies
from .conflicts import (
    Clause,
    ClauseIndex,
    Conflict,
    Topic,
    find_conflict,
    find_negations,
    other_word,
    split_clauses,
    spoken_of,
)

_NEAR = 3  # words either side of a match
_SHORTEST_STATEMENT = 3  # words, unless it ends with a full stop
_RESTATED = 0.6  # the share of a statement that a sentence speaks of, if it restates it
# These keep the time linear.
_LONGEST_TOPIC = 40  # words
_MOST_TIES = 4  # sentences that are equally near a statement


class Misstatement(NamedTuple):
    conflict: Conflict
    said: Clause  # a sentence of the answer, or a clause of one
    statement: Clause


def find_misstatement(answer: str, expected: str) -> Misstatement | None:
    """The first sentence or clause of `expected` that the answer's nearest one gets wrong."""
    statements = list(filter(_is_statement, _sentences(expected)))
    if not statements:
        return None
    said = _sentences(answer)
    if misstated := next(_misstatements(said, statements), None):
        return misstated
    # Two plans that have swapped their terms still have every word, and only their clauses differ.
    # A clause is so short that a word from nowhere in `expected` is as likely to be a synonym.
    expected_keys = {word.key for statement in statements for word in statement.words}
    parts = list(filter(_is_statement, _clauses(statements)))
    for misstated in _misstatements(_clauses(said), parts) if len(parts) > 1 else ():
        ours = misstated.conflict.ours
        if ours is not None and misstated.said.words[ours].key in expected_keys:
            return misstated
    return None


@lru_cache(maxsize=8)  # many answers are compared with one expected text
def _sentences(text: str) -> list[Clause]:
    claims = {one: without_courtesies(read_words(one)) for one in split_sentences(text)}
    return [Clause(words, 0, _terms_of(words), sentence) for sentence, words in claims.items()]


def _clauses(sentences: list[Clause]) -> list[Clause]:
    return [part for one in sentences for part in split_clauses(one.words, _terms_of, one.sentence)]


def _is_statement(part: Clause) -> bool:
    has_a_stop = any(word.text in (".", "。") for word in part.words[-2:])
    return has_a_stop or length_in_words(part.words) >= _SHORTEST_STATEMENT


def _misstatements(said: list[Clause], statements: list[Clause]) -> Iterator[Misstatement]:
    """If one of several that are equally near agrees with a statement, the answer holds it.

    But not if another, which speaks of nothing else, takes it back.
    """
    index = ClauseIndex(said)
    expected = {tuple(statement.words) for statement in statements}
    for statement in statements:
        fits = index.best_fits(statement.topic)[:_MOST_TIES]
        if not fits or len(spoken_of(statement.topic, fits[0])) < _RESTATED * len(statement.topic):
            continue
        conflicts = [(_conflict_in(fit.words, statement.words), fit) for fit in fits]
        is_held = any(conflict is None for conflict, _ in conflicts)
        for conflict, fit in conflicts:
            if conflict and (not is_held or _takes_back(fit, statement, conflict, expected)):
                yield Misstatement(conflict, fit, statement)
                break


def _takes_back(
    said: Clause, statement: Clause, conflict: Conflict, expected: set[tuple[Word, ...]]
) -> bool:
    """ "Actually, shipping is not free" does, but "Express shipping is not free" does not."""
    others = said.topic.keys() - statement.topic.keys()
    says_more = any(said.topic[term].terms[term] >= FULL_WEIGHT for term in others)
    return conflict.kind == "negation" and not says_more and tuple(said.words) not in expected


def _conflict_in(sentence: list[Word], statement: list[Word]) -> Conflict | None:
    if _quotes(sentence, statement):
        return None
    found, wanted = unrounded(_without_asides(sentence, statement), statement)
    conflict = find_conflict(found, wanted, whole=True)
    # The answer may have it in another sentence, and `conflict_near_match` has looked there.
    lacks_a_negation = conflict and conflict.kind == "negation" and conflict.ours is None
    if conflict and not lacks_a_negation:
        return conflict
    return other_word(found, wanted, may_say_more=True)


def _without_asides(sentence: list[Word], statement: list[Word]) -> list[Word]:
    """`sentence`, with pauses for its clauses about something else. No word moves."""
    stated = list(split_clauses(sentence, _terms_of))
    matching = {clause.start for clause in _matching_clauses(stated, statement)}
    kept = list(sentence)
    for clause in stated:
        is_an_item = len(clause.topic) <= 1 and not find_negations(clause.words)  # "red and blue"
        if clause.start not in matching and not is_an_item:
            size = len(clause.words) - 1
            kept[clause.start : clause.start + size] = [END] * size
    # So is a negation after its end: "Shipping is free on all orders with no minimum."
    restates = _restates(statement)
    last = max((index for index, word in enumerate(kept) if restates(word)), default=0)
    return [END if word.negates and index > last else word for index, word in enumerate(kept)]


def _restates(wanted: list[Word]) -> Callable[[Word], bool]:
    """A test for whether a word is one of the expected words, or a rival of one."""
    content = [word for word in wanted if word.weight > COMMON_WEIGHT]
    terms = {term for word in content or wanted for term in word.terms}
    questions = {question for word in content for question in word.questions}
    return lambda word: not (terms.isdisjoint(word.terms) and questions.isdisjoint(word.questions))


# The words around a match.


def conflict_near_match(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Look only next to the answer's best match."""
    if _quotes(found, wanted):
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


def _quotes(found: list[Word], wanted: list[Word]) -> bool:
    return _clause_by_clause(wanted) in _clause_by_clause(found)


def _clause_by_clause(words: list[Word]) -> str:
    """The texts of `words`, with a bar for every pause, so that only whole clauses match."""
    texts = [_between_bars(word) if word.ends_clause else word.text for word in words[:-1]]
    return f"| {' '.join(texts).strip('| ')} |"


def _between_bars(pause: Word) -> str:
    return f"| {pause.text} |" if pause.weight else "|"  # "if" is not "unless"


def _near_matches(found: list[Word], wanted: list[Word]) -> set[int]:
    """The places around the expected words and their rivals, and that of an opening yes or no."""
    restates = _restates(wanted)
    stated = list(split_clauses(found, _terms_of))
    # A light word such as "okay" fits any clause that has it.
    if any(word.weight > COMMON_WEIGHT for word in wanted):
        stated = list({fit.start: fit for fit in _matching_clauses(stated, wanted)}.values())
    near = {0} if found[0].base in YES + NO else set()
    for clause in stated:
        places = range(clause.start, clause.start + len(clause.words) - 1)
        for offset, word in enumerate(clause.words):
            if restates(word):
                near.update(places[max(offset - _NEAR, 0) : offset + _NEAR + 1])
    return near


def _matching_clauses(stated: list[Clause], wanted: list[Word]) -> Iterator[Clause]:
    """For each expected clause, the answer's best fit, and then the best for what that lacks."""
    index = ClauseIndex(stated)
    for expected in _topics(wanted):
        unfound = expected
        while fits := index.best_fits(unfound):
            best = max(fits, key=lambda fit: len(fit.topic.keys() & expected.keys()))
            yield best
            # A better clause's "7 days" is not made good by a worse one's "5 days".
            settled = spoken_of(unfound, best)
            unfound = {term: word for term, word in unfound.items() if term not in settled}
    terms = _terms_of(wanted)
    for clause in stated:  # the last item of "from Monday to Friday, and on Sunday"
        is_expected = clause.topic and clause.topic.keys() <= terms.keys()
        if is_expected and all(word.questions for word in clause.topic.values()):
            yield clause


def _topics(words: list[Word]) -> Iterator[Topic]:
    """What each clause is about. A very long one comes in parts, which keeps the time linear."""
    for start, end in clauses(words):
        for first in range(start, end, _LONGEST_TOPIC):
            yield _terms_of(words[first : min(first + _LONGEST_TOPIC, end)])


def _terms_of(words: list[Word]) -> Topic:
    """What some words are about. A negation is left out, since it may deny anything."""
    terms = {term: word for word in words if word.weight > FUNCTION_WEIGHT for term in word.terms}
    terms.pop("not", None)
    return terms
