"""Tell names from ordinary words: by a capital letter, or in Chinese by the title beside them."""

from __future__ import annotations

from collections.abc import Container

from .tables import KNOWN, is_unspaced
from .word import FULL_WEIGHT, WORD, Word
from .wordlists.chinese import SURNAMES, TITLES

_ORDINARY_ENDINGS = ("ing", "ed", "ly", "ion", "ment", "ness", "ity", "nce", "ure")
_SINGULAR_VERBS = ("is", "was", "has", "does")
_AFTER_A_VERB = ("the", "a", "an", "your", "it", "us", "to", "on")
_SHORTEST_HEADLINE = 5  # words


def find_names(words: list[Word], unless_in: Container[str] = ()) -> list[int]:
    """The indexes of the names among `words`, less those whose key is in `unless_in`."""
    names = [
        index
        for index, word in enumerate(words)
        if word.kind == WORD and word.key not in unless_in and _is_name(words, index)
    ]
    return [] if names and _is_headline(words) else names


def _is_name(words: list[Word], index: int) -> bool:
    word, before, after = words[index], words[index - 1], words[index + 1]
    if is_unspaced(word.text):
        return after.base in TITLES or (before.base in TITLES and word.base in SURNAMES)
    opens_clause = not before.weight
    if len(word.text) == 1:  # "plan A", "size M", A座
        is_letter = word.text.isupper() and word.text != "I"
        return is_letter and (not opens_clause or is_unspaced(after.base))
    if word.weight < FULL_WEIGHT or word.text.lower() == word.text:
        return False
    if opens_clause and word.text.istitle():  # it would have a capital anyway
        return not _looks_ordinary(word, after)
    return True


def _looks_ordinary(word: Word, after: Word) -> bool:
    is_plural = word.text.endswith("s") and after.text not in _SINGULAR_VERBS
    is_command = after.base in _AFTER_A_VERB
    return word.base in KNOWN or word.base.endswith(_ORDINARY_ENDINGS) or is_plural or is_command


def _is_headline(words: list[Word]) -> bool:
    """In a text with Every Word Capitalised, a capital says nothing."""
    full = [word.text for word in words if word.stem]
    return len(full) >= _SHORTEST_HEADLINE and all(text[0].isupper() for text in full)
