"""An opposite, another of a known set such as the weekdays, a negating prefix or a negation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ....text.word import Choice, Word
from ..comparison import Conflict
from .negations import find_negations, negation_before, unshared_negation
from .rivals import rivals

YES, NO = ("yes", "是", "对"), ("no", "不")
_OPPOSITE, _PREFIX = "opposite", "prefix"


def other_side(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """The texts take other sides. An opposite and a negation cancel: "not open" is "closed"."""
    if _says_yes_to_no(found, wanted) or _says_yes_to_no(wanted, found):
        return Conflict(_OPPOSITE, 0, 0)
    ours, theirs = find_negations(found), find_negations(wanted)
    our_unspent, their_unspent = set(ours), set(theirs)
    for kind, i, j in (*_other_choices(found, wanted), *_prefixes(found, wanted)):
        our_not, their_not = negation_before(found, i, ours), negation_before(wanted, j, theirs)
        only_one_is_negated = (our_not is None) != (their_not is None)
        if kind not in (_OPPOSITE, _PREFIX) or not only_one_is_negated:
            return Conflict(kind, i, j)
        our_unspent -= {our_not}
        their_unspent -= {their_not}
    return unshared_negation(found, our_unspent, wanted, their_unspent)


def _says_yes_to_no(one: list[Word], other: list[Word]) -> bool:
    return one[0].base in YES and other[0].base in NO and not other[1].weight


def _other_choices(found: list[Word], wanted: list[Word]) -> Iterator[tuple[str, int, int]]:
    """One text takes a side of a choice more often than the other, which takes another side."""
    ours, theirs = _places_by_side(found), _places_by_side(wanted)
    their_surplus: dict[Choice, list[int]] = {}
    for (choice, side), places in theirs.items():
        if len(places) > len(ours.get((choice, side), ())):
            their_surplus.setdefault(choice, []).extend(places)
    for (choice, side), places in ours.items():
        if choice in their_surplus and len(places) > len(theirs.get((choice, side), ())):
            pair = next(rivals(found, places, wanted, their_surplus[choice]), None)
            if pair:
                yield (choice.kind, *pair)


def _places_by_side(words: list[Word]) -> dict[tuple[Choice, int], list[int]]:
    places: dict[tuple[Choice, int], list[int]] = {}
    for index, word in enumerate(words):
        for side in word.sides:
            places.setdefault(side, []).append(index)
    return places


def _prefixes(found: list[Word], wanted: list[Word]) -> Iterator[tuple[str, int, int]]:
    for i, j in _prefixed(found, wanted):
        yield _PREFIX, i, j
    for j, i in _prefixed(wanted, found):
        yield _PREFIX, i, j


def _prefixed(words: list[Word], others: list[Word]) -> Iterator[tuple[int, int]]:
    """Where `words` have "unlock", and where `others` have "lock" in its place."""
    prefixed = {word.unprefixed: index for index, word in enumerate(words) if word.unprefixed}
    if not prefixed:
        return
    ours, theirs = Counter(word.key for word in words), Counter(word.key for word in others)
    for j, plain in enumerate(others):
        if plain.key in prefixed and theirs[plain.key] > ours[plain.key]:
            i = prefixed.pop(plain.key)
            if ours[words[i].key] > theirs[words[i].key]:
                yield i, j
