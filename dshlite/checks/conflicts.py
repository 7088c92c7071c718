"""See that two texts with much the same words disagree, which no overlap of words can show.

Each rule looks for one thing put in place of another. What only one text mentions is no conflict,
unless it is a negation.
"""

from __future__ import annotations

from collections import Counter

from ..text.folding import is_cjk
from ..text.lexicon import FULL_WEIGHT, ID, LINK, NUMBER, OPPOSITE, WORD, Word
from ..text.names import find_names, is_same_name, stands_alone
from ..text.words import has_words, read_words
from .polarity import answers_otherwise, find_negations, negation_before, unanswered_negation
from .result import DEFAULT_SIMILARITY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # What kind of thing differs, and its index among the words of each text that has it.
    Conflict = tuple[str, int | None, int | None]

_CEILING = DEFAULT_SIMILARITY - 0.01
# Scores above this are pressed under the ceiling in their order, so conflicting texts still rank.
_UNCAPPED = 0.6


def cap_on_conflict(score: float, answer: str, expected: str) -> float:
    """Keep `score` below the default threshold if the texts conflict; 0 if either has no words."""
    found, wanted = read_words(answer), read_words(expected)
    return capped(score, found, wanted) if has_words(found) and has_words(wanted) else 0.0


def capped(score: float, found: list[Word], wanted: list[Word]) -> float:
    if score <= _UNCAPPED or not find_conflict(found, wanted):
        return score
    return _CEILING - (_CEILING - _UNCAPPED) * max(1 - score, 0) / (1 - _UNCAPPED)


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
    """The figures that the other text lacks. One that it gives without a unit is not lacking."""
    amounts = Counter([others[j].amount for j in theirs])
    own = {words[i].amount for i in ours}
    spare = [others[j] for j in theirs if others[j].amount not in own]
    unitless = {term for word in spare if not word.unit for term in word.terms}
    numbers = {word.key for word in spare if word.kind == NUMBER}
    unmatched = []
    for i in ours:
        word = words[i]
        if amounts[word.amount] > 0:
            amounts[word.amount] -= 1
        elif word.key not in unitless and (word.unit or numbers.isdisjoint(word.terms)):
            unmatched.append(i)
    return unmatched


def _is_vague(word: Word) -> bool:
    """Whether a word has so many uses that it says little alone: "on", "one", "first", 上, 三."""
    if word.kind == NUMBER:
        is_spelt = not word.unit and not word.text[-1].isdecimal()
        return is_spelt and (word.value <= 2 or len(word.text) == 1) and word.text.lower() != "two"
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
    """Each text has a name that the other lacks."""
    ours = find_names(found, {word.key for word in wanted})
    theirs = ours and find_names(wanted, {word.key for word in found})
    for i, j in _rivals(found, ours, wanted, theirs or []):
        in_place = found[i + 1].key == wanted[j + 1].key or (
            found[i - 1].weight and found[i - 1].key == wanted[j - 1].key
        )
        # A sentence's first word has a capital anyway, so two of those must be in the same place.
        is_sure = found[i - 1].weight or wanted[j - 1].weight
        is_whole = stands_alone(found, i) and stands_alone(wanted, j)
        if (in_place or (is_sure and is_whole)) and not is_same_name(found, i, wanted, j):
            return "name", i, j
    return None


def _exchanged(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Two numbers or opposites have changed places: "2 adults, 1 child", "1 adult, 2 children"."""
    if len(found) != len(wanted):
        return None
    moved = [i for i, (one, other) in enumerate(zip(found, wanted)) if one.key != other.key]
    if len(moved) != 2 or any(found[i].key != wanted[j].key for i, j in (moved, moved[::-1])):
        return None
    first, last = found[moved[0]], found[moved[1]]
    shared = {side[:2] for side in first.choices} & {side[:2] for side in last.choices}
    is_list = all(
        word.ends_clause or word.base in ("or", "和", "或", "与", "及")
        for word in found[moved[0] + 1 : moved[1]]
    )
    if (shared or first.kind == last.kind != WORD) and not is_list:
        return "order", moved[0], moved[0]
    return None
