"""Another name."""

from __future__ import annotations

from ....text.names import find_names
from ....text.phrases import joined
from ....text.word import Word
from ..comparison import Conflict
from .rivals import rivals

_SHORTEST_ABBREVIATION = 3


def other_name(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Each text has a name that the other lacks, next to the same word."""
    ours = find_names(found, unless_in={word.key for word in wanted})
    theirs = find_names(wanted, unless_in={word.key for word in found}) if ours else []
    for i, j in rivals(found, ours, wanted, theirs):
        same_before = found[i - 1].key == wanted[j - 1].key
        same_after = found[i + 1].key == wanted[j + 1].key
        if (same_before or same_after) and not abbreviates(found[i], wanted[j]):
            return Conflict("name", i, j, (_whole(found, ours, i), _whole(wanted, theirs, j)))
    return None


def _whole(words: list[Word], names: list[int], index: int) -> str:
    """The name of several words that `words[index]` is part of."""
    indexes = set(names)
    start, end = index, index + 1
    while start - 1 in indexes:
        start -= 1
    while end in indexes:
        end += 1
    return joined(words[start:end])


def abbreviates(one: Word, other: Word) -> bool:
    """Whether one name is the other cut short, as "Corp" is "Corporation"."""
    short, long = sorted((one.base, other.base), key=len)
    are_names = one.text[0].isupper() and other.text[0].isupper()  # a car is no carton
    is_much_shorter = _SHORTEST_ABBREVIATION <= len(short) <= len(long) / 2  # Niger is not Nigeria
    return are_names and is_much_shorter and long.startswith(short)
