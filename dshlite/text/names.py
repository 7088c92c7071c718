"""Tell names from ordinary words: by a capital letter, or in Chinese by the title that follows."""

from __future__ import annotations

from .lexicon import FULL_WEIGHT, KNOWN, TITLES, WORD, Word

# A sentence's first word has a capital anyway; with one of these endings it is taken as ordinary.
_ORDINARY_ENDINGS = (
    "ing",
    "ed",
    "ly",
    "tion",
    "sion",
    "ment",
    "ness",
    "ity",
    "ance",
    "ence",
    "ure",
)
_HONORIFICS = ("mr", "mrs", "ms", "dr")
_NATIONALS = ("ian", "an", "ese", "ish")  # "Italian" for "Italy"
_SINGULAR_VERBS = ("is", "was", "has", "does")


def find_names(words: list[Word], unless_in: set[str]) -> list[int]:
    """The indexes of the names among `words`, less those whose key is in `unless_in`."""
    names = [
        index
        for index, word in enumerate(words)
        if word.weight
        and word.key not in unless_in
        and word.kind is WORD
        and _is_name(words, index)
    ]
    return [] if names and _is_headline(words) else names


def _is_name(words: list[Word], index: int) -> bool:
    word, before, after = words[index], words[index - 1], words[index + 1]
    if word.text.islower():
        return False
    if word.text[:1].lower() == word.text[:1] and word.text.lower() == word.text:
        return after.base in TITLES
    if len(word.text) == 1:  # "plan A", "size M"
        return word.text != "I" and (bool(before.weight) or after.base >= "\u2e80")
    if word.weight < FULL_WEIGHT or word.negates or word.unit or word.base in _HONORIFICS:
        return False
    if before.weight or not word.text.istitle():
        return True
    is_plural = word.text.endswith("s") and after.text not in _SINGULAR_VERBS
    takes_object = after.base in ("the", "a", "an", "your", "it", "us", "to", "on")  # an order
    return not (
        word.base in KNOWN or word.base.endswith(_ORDINARY_ENDINGS) or is_plural or takes_object
    )


def stands_alone(words: list[Word], index: int) -> bool:
    """Whether a name is whole, and not the "Hill" of "Capitol Hill"."""
    before, after = words[index - 1], words[index + 1]
    return not any(w.text[:1].isupper() and w.weight >= FULL_WEIGHT for w in (before, after))


def _is_headline(words: list[Word]) -> bool:
    """In a text with Every Word Capitalised, a capital says nothing."""
    cased = [word.text for word in words if word.weight >= FULL_WEIGHT and word.kind is WORD]
    return len(cased) > 4 and all(text[:1].isupper() for text in cased)


def is_same_name(words: list[Word], index: int, others: list[Word], other_index: int) -> bool:
    """Whether one name is short for the other: "Corp" for "Corporation", "NY" for "New York"."""
    one, other = words[index].base.lower(), others[other_index].base.lower()
    for short, long in ((one, other), (other, one)):
        root = next((short[: -len(end)] for end in _NATIONALS if short.endswith(end)), short)
        if len(short) > 2 and long.startswith(root if len(root) > 3 else short):
            return True
    return _spells(one, others, other_index) or _spells(other, words, index)


def _spells(initials: str, words: list[Word], index: int) -> bool:
    nearby = words[max(index - len(initials), 0) : index + 2 * len(initials)]
    capitals = "".join(word.text[0] for word in nearby if word.text[:1].isupper())
    return len(initials) > 1 and initials in capitals.lower()
