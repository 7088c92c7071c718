"""See that two texts with much the same words disagree, which no overlap of words can show.

Each rule looks for one thing put in place of another. What only one text mentions is no conflict,
unless it is a negation.
"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ...text.folding import is_cjk
from ...text.lexicon import FULL_WEIGHT, ID, LINK, NUMBER, OPPOSITE, WORD, Word
from ...text.names import find_names
from ...text.vocabulary import CONJUNCTIONS
from ...text.words import has_words, read_words
from ..result import DEFAULT_SIMILARITY
from .polarity import answers_otherwise, find_negations, negation_before, unanswered_negation

if TYPE_CHECKING:
    from collections.abc import Iterator

    # What kind of thing differs, and its index among the words of each text that has it.
    Conflict = tuple[str, int | None, int | None]

_CEILING = DEFAULT_SIMILARITY - 0.01
RELATED = 0.45  # texts that score less have too little in common to be said to conflict


def cap_on_conflict(score: float, answer: str, expected: str) -> float:
    """Keep `score` below the default threshold if the texts conflict; 0 if either has no words."""
    found, wanted = read_words(answer), read_words(expected)
    return capped(score, found, wanted) if has_words(found) and has_words(wanted) else 0.0


def capped(score: float, found: list[Word], wanted: list[Word]) -> float:
    """Press a conflict under the ceiling in proportion, so that such texts still rank."""
    if score <= RELATED or not find_conflict(found, wanted):
        return score
    return _CEILING - (_CEILING - RELATED) * max(1 - score, 0) / (1 - RELATED)


def find_conflict(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """The first way in which two texts disagree."""
    if found == wanted:
        return None
    return (
        _other_figure(found, wanted)
        or _other_side(found, wanted)
        or _other_name(found, wanted)
        or _exchanged(found, wanted)
    )


def _other_figure(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Each text has a number, ID or link that the other lacks, or gives it another unit."""
    ours = [i for i, word in enumerate(found) if word.kind in (NUMBER, ID, LINK)]
    theirs = ours and [i for i, word in enumerate(wanted) if word.kind in (NUMBER, ID, LINK)]
    if not theirs:
        return None
    ours, theirs = _unmatched(found, ours, wanted, theirs), _unmatched(wanted, theirs, found, ours)
    for i, j in _rivals(found, ours, wanted, theirs):
        one, other = found[i], wanted[j]
        if one.kind != NUMBER or other.kind != NUMBER:
            return LINK if one.kind == LINK else ID, i, j
        if one.value == other.value and one.unit and other.unit:
            return "unit or currency", i, j
        return "sign" if one.value == -other.value else NUMBER, i, j
    return None


def _unmatched(
    words: list[Word], ours: list[int], others: list[Word], theirs: list[int]
) -> list[int]:
    """The figures that the other text lacks. A bare "4" is in "4 days" and "GPT-4"."""
    amounts = Counter([others[j].amount for j in theirs])
    own = {words[i].amount for i in ours}
    spare = [others[j] for j in theirs if others[j].amount not in own]
    numbers = {term for word in spare for term in ([word.key] if word.unit else word.terms)}
    unmatched = []
    for i in ours:
        word = words[i]
        if amounts[word.amount] > 0:
            amounts[word.amount] -= 1
        elif word.unit or word.kind != NUMBER or word.key not in numbers:
            unmatched.append(i)
    return unmatched


def _is_vague(word: Word) -> bool:
    """Whether a word has so many uses that it says little alone: "on", "one", "first", 上, 三."""
    if word.kind == NUMBER:
        return not word.unit and word.text.isalpha() and (word.value <= 1 or len(word.text) == 1)
    return word.weight < FULL_WEIGHT or (len(word.base) == 1 and is_cjk(word.base))


def _rivals(
    found: list[Word], ours: list[int], wanted: list[Word], theirs: list[int]
) -> Iterator[tuple[int, int]]:
    """Pair words that stand in each other's place. A vague one must share a neighbour to count."""
    for step in (1, -1):
        places = {wanted[j + step].key: j for j in theirs if wanted[j + step].weight}
        for i in ours:
            if found[i + step].key in places:
                yield i, places[found[i + step].key]
    clear = (
        [i for i in ours if not _is_vague(found[i])],
        [j for j in theirs if not _is_vague(wanted[j])],
    )
    yield from zip(*clear)


def _other_side(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """An opposite, a negating prefix or a negation. Two of them cancel: "not open" is "closed"."""
    if answers_otherwise(found, wanted):
        return OPPOSITE, 0, 0
    ours, theirs = find_negations(found), find_negations(wanted)
    answered = []
    for kind, i, j in (*_other_choices(found, wanted), *_prefixed(found, wanted)):
        our_not, their_not = negation_before(found, i, ours), negation_before(wanted, j, theirs)
        if kind not in (OPPOSITE, "prefix") or (our_not is None) == (their_not is None):
            return kind, i, j
        answered.append((our_not, their_not))
    ours.difference_update([our_not for our_not, _ in answered])
    theirs.difference_update([their_not for _, their_not in answered])
    unanswered = (ours or theirs) and unanswered_negation(found, ours, wanted, theirs)
    return ("negation", *unanswered) if unanswered else None


def _sides(words: list[Word]) -> dict[tuple[str, int, int], list[int]]:
    sides: dict[tuple[str, int, int], list[int]] = {}
    for index, word in enumerate(words):
        for side in word.choices:
            sides.setdefault(side, []).append(index)
    return sides


def _other_choices(found: list[Word], wanted: list[Word]) -> Iterator[tuple[str, int, int]]:
    """One text takes a side of a choice more often than the other, which takes another side."""
    ours, theirs = _sides(found), _sides(wanted)
    surplus: dict[tuple[str, int], list[int]] = {}
    for side, places in theirs.items():
        if len(places) > len(ours.get(side, ())):
            surplus.setdefault(side[:2], []).extend(places)
    for side, places in ours.items():
        if side[:2] in surplus and len(places) > len(theirs.get(side, ())):
            for i, j in _rivals(found, places, wanted, surplus[side[:2]]):
                yield side[0], i, j
                break


def _prefixed(found: list[Word], wanted: list[Word]) -> Iterator[tuple[str, int, int]]:
    """One text has "unlock", and the other has "lock" in its place."""
    for words, others in ((found, wanted), (wanted, found)):
        prefixed = {word.bare: i for i, word in enumerate(words) if word.bare}
        if prefixed:
            surplus = Counter([word.key for word in others])
            surplus.subtract([word.key for word in words])
            for j, other in enumerate(others):
                i = prefixed.pop(other.key, None)
                if i is not None and surplus[other.key] > 0 > surplus[words[i].key]:
                    yield ("prefix", i, j) if words is found else ("prefix", j, i)


def _other_name(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Each text has a name that the other lacks, in one place. "Corp" is "Corporation"."""
    ours = find_names(found, {word.key for word in wanted})
    theirs = ours and find_names(wanted, {word.key for word in found})
    for i, j in _rivals(found, ours, wanted, theirs):
        before, after = (found[i + step].key == wanted[j + step].key for step in (-1, 1))
        short, long = sorted((found[i].base, wanted[j].base), key=len)
        is_same = len(short) > 2 and long.startswith(short)
        if (after or (before and found[i - 1].weight)) and not is_same:
            return "name", i, j
    return None


def _exchanged(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Two numbers, opposites or ends of a route have changed places: "2 adults, 1 child"."""
    if len(found) != len(wanted):
        return None
    moved = [i for i, (one, other) in enumerate(zip(found, wanted)) if one.key != other.key]
    start, end = moved[: len(moved) // 2], moved[len(moved) // 2 :]
    if not start or [found[i].key for i in start + end] != [wanted[j].key for j in end + start]:
        return None
    first, last, between = found[start[0]], found[end[0]], found[start[-1] + 1 : end[0]]
    shared = {side[:2] for side in first.choices} & {side[:2] for side in last.choices}
    are_alike = len(start) == 1 and (shared or first.kind == last.kind != WORD)
    is_list = between and all(word.ends_clause or word.base in CONJUNCTIONS for word in between)
    if (are_alike or found[start[0] - 1].base in ("from", "从")) and not is_list:
        return "order", start[0], start[0]
    return None
