"""A passive turns the roles round: "Bob is paid by Ann" is "Ann pays Bob"."""

from __future__ import annotations

from typing import NamedTuple

from ....text.word import END, FUNCTION_WEIGHT, Word
from ....text.wordlists.roles import ARTICLES, PASSIVE_MARKS
from ..comparison import Conflict


class _Verb(NamedTuple):
    """A word that may be a verb, by its key and those of the words on either side."""

    keys: tuple[str, ...]
    is_passive: bool


def count_passives(words: list[Word]) -> int:
    """How often a text has 被, "is paid" or "is cut by"."""
    said = [word for word in words if word.weight > FUNCTION_WEIGHT or word.base in ("be", "by")]
    participles = [
        verb
        for helper, verb, after in zip(said, said[1:], [*said[2:], END])
        if helper.base == "be" and (verb.ending == "ed" or after.base == "by")
    ]
    return len(participles) + sum(word.base in PASSIVE_MARKS for word in words)


def same_order_in_other_voice(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """The conflict of "Ann is paid by Bob" with "Ann pays Bob"."""
    ours, theirs = _verbs(found), _verbs(wanted)
    for verb, index in ours.items():
        turned = verb._replace(is_passive=not verb.is_passive)
        if turned in theirs:
            return Conflict("order", index, theirs[turned])
    return None


def _verbs(words: list[Word]) -> dict[_Verb, int]:
    """The index of each word that is a passive or leads straight to an object."""
    content = [index for index, word in enumerate(words) if word.weight > FUNCTION_WEIGHT]
    verbs = {}
    for before, verb, after in zip(content, content[1:], content[2:]):
        keys = tuple(words[index].key for index in (before, verb, after))
        is_passive = words[verb - 1].base == "be" and words[verb + 1].base == "by"
        takes_object = all(word.base in ARTICLES for word in words[verb + 1 : after])
        if is_passive or takes_object:
            verbs[_Verb(keys, is_passive)] = verb
    return verbs
