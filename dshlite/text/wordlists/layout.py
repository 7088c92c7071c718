"""What a word list holds, and how it is written."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class WordList(NamedTuple):
    """Words in their dictionary form, parted by spaces. An underscore joins those of a phrase.

    They are spelt as the reader folds them, in simplified characters and with "ss" for "ß".
    In a table, `head: a b` says something of a and b in relation to head, and a line or a
    semicolon ends the entry.
    """

    # What words weigh. Any other word has its full weight.
    function_words: str = ""  # they carry grammar, not subject matter
    common_words: str = ""  # they say something, but turn up in texts on any subject
    everyday_words: str = ""  # full words, but texts that share them have little in common

    # How they hold a sentence together.
    negations: str = ""
    clause_openers: str = ""  # a negation reaches no further than one of these
    conjunctions: str = ""  # they join the items of a list, which may come in any order
    set_phrases: str = ""  # they hold a negation or a numeral, and are neither

    # Words that claim nothing.
    framing_words: str = ""  # an answer speaks of its sources and of itself with these
    linking_words: str = ""  # any explanation has these, whatever its subject
    courtesy_cues: str = ""  # every greeting, thanks or offer of more help has one of these
    courtesy_words: str = ""  # and the rest of it is made of these

    # Tables of words under their head.
    irregular: str = ""  # its irregular forms
    synonyms: str = ""  # they mean the same, so surely that no judge need be asked
    near_synonyms: str = ""  # they mostly mean the same
    kinds: str = ""  # they are kinds of the head, so to name the head is not to deny them
    negatives: str = ""  # they mean the head with a negation

    # Words that rule each other out, under the name that a failure gives to the conflict. Each
    # line is one choice, and `|` parts its sides. A word is listed by its head, and `ship+ed`
    # stands for that form alone.
    contrasts: Mapping[str, str] = {}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
