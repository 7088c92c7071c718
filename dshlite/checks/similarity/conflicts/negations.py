"""Find a text's negations, and tell whether another text has the same ones."""

from __future__ import annotations

from itertools import takewhile

from ....text.tables import CONJUNCTIONS
from ....text.word import FUNCTION_WEIGHT, Word
from ....text.words import clauses
from ..comparison import Conflict

_REACH = 4  # words from a negation to what it denies
_DOUBLE_REACH = 2  # and to a negative word that it cancels


def find_negations(words: list[Word]) -> set[int]:
    """The indexes of the words that deny something."""
    negations: set[int] = set()
    for index, word in enumerate(words):
        if not word.negates or _denies_nothing(words, index):
            continue
        earlier = negation_before(words, index, negations, _DOUBLE_REACH)
        if earlier is not None and word.key != "not":  # "did not fail"
            negations.remove(earlier)
        else:
            negations.add(index)
    return negations


def _denies_nothing(words: list[Word], index: int) -> bool:
    before, word, after = words[index - 1], words[index], words[index + 1]
    opens_clause = not before.weight
    if word.base == "nor":  # it only carries on an earlier negation
        return True
    if word.text == "No" and after.text == ".":  # No. 5
        return True
    if word.base in ("no_problem", "没问题"):
        return opens_clause and not after.weight
    if opens_clause:  # the "no" of "No, it is closed" only announces the answer
        return word.base in ("no", "不", "нет") and after.text in (",", "!", "—")
    if word.base in ("不", "没", "没有"):  # 到了没? 是不是 and 有没有 ask a question
        return after.text == "?" or before.text[-1] in (after.text[:1], word.base[1:])
    return False


def negation_before(
    words: list[Word], index: int, negations: set[int], reach: int = _REACH
) -> int | None:
    """The negation that `words[index]` is, or stands under."""
    for before in reversed(range(max(index - reach, 0), index + 1)):
        if words[before].ends_clause:
            break
        if before in negations:
            return before
    return None


def unshared_negation(
    found: list[Word], ours: set[int], wanted: list[Word], theirs: set[int]
) -> Conflict | None:
    """A negation that only one text has, or one in each that the other has elsewhere."""
    if len(ours) > len(theirs):
        extra = _extra(found, ours, wanted, theirs)
        return None if extra is None else Conflict("negation", extra, None)
    if len(ours) < len(theirs):
        extra = _extra(wanted, theirs, found, ours)
        return None if extra is None else Conflict("negation", None, extra)
    our_moved = _affirmed_elsewhere(found, ours, wanted, theirs)
    their_moved = _affirmed_elsewhere(wanted, theirs, found, ours)
    if our_moved is None or their_moved is None:
        return None
    return Conflict("negation", our_moved, their_moved)


def target(words: list[Word], index: int) -> str | None:
    """The key of the first word that the negation at `index` denies."""
    return next(iter(_scope(words, index)), None)


def _scope(words: list[Word], index: int) -> list[str]:
    reached = takewhile(lambda word: not word.ends_clause, words[index : index + _REACH + 1])
    return [word.key for word in reached if word.weight > FUNCTION_WEIGHT and word.key != "not"]


def _extra(words: list[Word], ours: set[int], others: list[Word], theirs: set[int]) -> int | None:
    """One of our surplus negations, unless the other text spreads one of its own over a list."""
    spread = _denied_in_lists(others, theirs)
    unspread = sorted(index for index in ours if target(words, index) not in spread)
    if len(unspread) <= len(theirs):
        return None
    denied = {target(others, index) for index in theirs}
    return next((index for index in unspread if target(words, index) not in denied), unspread[-1])


def _denied_in_lists(words: list[Word], negations: set[int]) -> set[str]:
    """The "exchange" of "cannot be returned or exchanged"."""
    denied = set()
    is_negated = False
    for index, word in enumerate(words):
        if index in negations:
            is_negated = True
        elif word.ends_clause and word.base != "、":
            is_negated = False
        elif is_negated and word.base in CONJUNCTIONS:
            denied.add(target(words, index + 1))
    return {key for key in denied if key}


def _affirmed_elsewhere(
    words: list[Word], ours: set[int], others: list[Word], theirs: set[int]
) -> int | None:
    """One of our negations of a word that the other text has only in clauses without one."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    for start, end in clauses(others):
        keys = affirmed if theirs.isdisjoint(range(start, end)) else denied
        keys.update(word.key for word in others[start:end])
    affirmed -= denied
    return next((i for i in sorted(ours) if affirmed.intersection(_scope(words, i))), None)
