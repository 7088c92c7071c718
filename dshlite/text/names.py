"""Tell names from ordinary words: by a capital letter, or in Chinese by the title beside them."""

from __future__ import annotations

from .contrasts import SURNAMES
from .lexicon import FULL_WEIGHT, KNOWN, TITLES, WORD, Word

# A sentence's first word has a capital anyway; with one of these endings it is taken as ordinary.
_ORDINARY_ENDINGS = ("ing", "ed", "ly", "ion", "ment", "ness", "ity", "nce", "ure")
_SINGULAR_VERBS = ("is", "was", "has", "does")


def find_names(words: list[Word], unless_in: set[str]) -> list[int]:
    """The indexes of the names among `words`, less those whose key is in `unless_in`."""
    unknown = (i for i, word in enumerate(words) if word.weight and word.key not in unless_in)
    names = [i for i in unknown if words[i].kind is WORD and _is_name(words, i)]
    return [] if names and _is_headline(words) else names


def _is_name(words: list[Word], index: int) -> bool:
    word, before, after = words[index], words[index - 1], words[index + 1]
    if word.text.islower():
        return False
    if word.text.lower() == word.text:
        return after.base in TITLES or (before.base in TITLES and word.base in SURNAMES)
    if len(word.text) == 1:  # "plan A", "size M"
        return word.text != "I" and (bool(before.weight) or after.base >= "\u2e80")
    if word.weight < FULL_WEIGHT:
        return False
    if before.weight or not word.text.istitle():
        return True
    is_plural = word.text.endswith("s") and after.text not in _SINGULAR_VERBS
    takes_object = after.base in ("the", "a", "an", "your", "it", "us", "to", "on")  # an order
    return not (
        word.base in KNOWN or word.base.endswith(_ORDINARY_ENDINGS) or is_plural or takes_object
    )


def _is_headline(words: list[Word]) -> bool:
    """In a text with Every Word Capitalised, a capital says nothing."""
    cased = [word.text for word in words if word.weight >= FULL_WEIGHT and word.kind is WORD]
    return len(cased) > 4 and all(text[:1].isupper() for text in cased)
