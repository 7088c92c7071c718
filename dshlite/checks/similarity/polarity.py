"""Find a text's negations, and tell whether another text has the same ones."""

from __future__ import annotations

from itertools import takewhile

from ...text.lexicon import FUNCTION_WEIGHT, Word
from ...text.vocabulary import CONJUNCTIONS
from ...text.words import clauses

_REACH = 4  # words from a negation to what it denies
YES, NO = ("yes", "是", "对"), ("no", "不")


def find_negations(words: list[Word]) -> set[int]:
    """The indexes of the words that deny something."""
    negations: set[int] = set()
    for index in [i for i, word in enumerate(words) if word.negates]:
        word, before, after = words[index], words[index - 1], words[index + 1]
        if word.base == "nor" or _is_interjection(word, before, after):
            continue
        if word.base in ("不", "没", "没有") and before.weight and _asks(words, index):
            continue
        earlier = negation_before(words, index, negations, reach=2)
        if earlier is not None and word.key != "not":  # "did not fail"
            negations.remove(earlier)
        else:
            negations.add(index)
    return negations


def _is_interjection(word: Word, before: Word, after: Word) -> bool:
    """The "no" of "No, it is closed" only announces the answer, and that of "No. 5" is none."""
    if word.text == "No" and after.text == ".":
        return True
    if word.base in ("no_problem", "没问题"):
        return not before.weight and not after.weight
    return word.base in NO and not before.weight and after.text in (",", "!", "—")


def answers_otherwise(found: list[Word], wanted: list[Word]) -> bool:
    """One text opens with "Yes," and the other with "No,"."""
    return any(
        yes[0].base in YES and no[0].base in NO and not no[1].weight
        for yes, no in ((found, wanted), (wanted, found))
    )


def _asks(words: list[Word], index: int) -> bool:
    """是不是, 有没有 and the 没 of "到了没？" ask a question."""
    before, word, after = words[index - 1 : index + 2]
    return after.text == "?" or before.base in (after.base[:1], word.base[1:])


def negation_before(
    words: list[Word], index: int, negations: set[int], reach: int = _REACH
) -> int | None:
    """The negation that `words[index]` is, or stands under."""
    for before in range(index, max(index - 1 - reach, -1), -1):
        if words[before].ends_clause:
            break
        if before in negations:
            return before
    return None


def unanswered_negation(
    found: list[Word], ours: set[int], wanted: list[Word], theirs: set[int]
) -> tuple[int | None, int | None] | None:
    """A negation in `found`, in `wanted` or in each, that the other text does not share."""
    if len(ours) > len(theirs):
        extra = _extra(found, ours, wanted, theirs)
        return None if extra is None else (extra, None)
    if len(ours) < len(theirs):
        extra = _extra(wanted, theirs, found, ours)
        return None if extra is None else (None, extra)
    moved = _affirmed(found, ours, wanted, theirs), _affirmed(wanted, theirs, found, ours)
    return None if None in moved else moved


def target(words: list[Word], index: int) -> str | None:
    """The key of the first word that the negation at `index` denies."""
    return next(iter(_scope(words, index)), None)


def _scope(words: list[Word], index: int) -> list[str]:
    reached = takewhile(lambda word: not word.ends_clause, words[index : index + _REACH + 1])
    return [word.key for word in reached if word.weight > FUNCTION_WEIGHT and word.key != "not"]


def _extra(words: list[Word], ours: set[int], others: list[Word], theirs: set[int]) -> int | None:
    """One of our surplus negations, unless the other text spreads one of its own with "or"."""
    denied = {target(others, index) for index in theirs}
    spread = set()
    negated = False
    for index, word in enumerate(others):
        negated = index in theirs or (
            negated and (word.base in CONJUNCTIONS or not word.ends_clause)
        )
        if negated and word.base in CONJUNCTIONS:
            spread.add(target(others, index + 1))
    spread.discard(None)
    unspread = sorted(index for index in ours if target(words, index) not in spread)
    if len(unspread) <= len(theirs):
        return None
    return next((index for index in unspread if target(words, index) not in denied), unspread[-1])


def _affirmed(
    words: list[Word], ours: set[int], others: list[Word], theirs: set[int]
) -> int | None:
    """One of our negations of a word that the other text has only in clauses without one."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    for start, end in clauses(others):
        keys = affirmed if theirs.isdisjoint(range(start, end)) else denied
        keys.update([word.key for word in others[start:end]])
    affirmed -= denied
    return next((i for i in sorted(ours) if affirmed.intersection(_scope(words, i))), None)
