"""The word lists of every language, joined into sets and dicts to look words up in."""

from __future__ import annotations

from collections.abc import Iterable

from .word import Choice, Unit
from .wordlists import WORD_LISTS, small_words, units
from .wordlists.chinese import TITLES


def _words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(" ".join(texts).split())


def _heads(texts: Iterable[str]) -> dict[str, str]:
    """For each word of a `head: a b` table, its head."""
    heads = {}
    for entry in "\n".join(texts).replace(";", "\n").splitlines():
        head, _, words = entry.strip().partition(":")
        heads.update(dict.fromkeys(words.split(), head))
    return heads


def _sides() -> dict[str, tuple[tuple[Choice, int], ...]]:
    """For each word, the choices that it takes a side in, and which side."""
    sides: dict[str, tuple[tuple[Choice, int], ...]] = {}
    contrasts = [contrast for words in WORD_LISTS for contrast in words.contrasts.items()]
    for kind, lines in contrasts:
        for line in lines.splitlines():
            choice = Choice(kind, line.strip())
            for side, words in enumerate(line.split("|")):
                for word in words.split():
                    sides[word] = (*sides.get(word, ()), (choice, side))
    return sides


def _units() -> dict[str, Unit]:
    lines = map(str.split, units.UNITS.strip().splitlines())
    return {
        spelling: Unit(spellings[0], measure, float(size))
        for measure, size, *spellings in lines
        for spelling in spellings
    }


def is_unspaced(entry: str) -> bool:
    """Whether `entry` is Chinese, Japanese or Korean, which are read a character at a time."""
    return entry >= "\u2e80"


def _phrases(entries: frozenset[str]) -> dict[tuple[str, ...], str]:
    """The entries that take several pieces of a text, under those pieces."""
    spaced = {tuple(entry.split("_")): entry for entry in entries if "_" in entry}
    unspaced = filter(is_unspaced, entries)
    return spaced | {tuple(entry): entry for entry in unspaced if len(entry) > 1}


def _followers(phrases: Iterable[tuple[str, ...]]) -> dict[str, frozenset[str]]:
    """For each piece that opens a phrase, those that may come second."""
    followers: dict[str, frozenset[str]] = {}
    for first, second, *_ in phrases:
        followers[first] = followers.get(first, frozenset()) | {second}
    return followers


FUNCTION_WORDS = _words(words.function_words for words in WORD_LISTS)
COMMON_WORDS = _words(words.common_words for words in WORD_LISTS)
EVERYDAY_WORDS = _words(words.everyday_words for words in WORD_LISTS)
NEGATIONS = _words(words.negations for words in WORD_LISTS)
CLAUSE_OPENERS = _words(words.clause_openers for words in WORD_LISTS)
CONJUNCTIONS = _words(words.conjunctions for words in WORD_LISTS)
FRAMING_WORDS = _words(words.framing_words for words in WORD_LISTS)
LINKING_WORDS = _words(words.linking_words for words in WORD_LISTS)
COURTESY_CUES = _words(words.courtesy_cues for words in WORD_LISTS)
COURTESY_WORDS = _words(words.courtesy_words for words in WORD_LISTS)
IRREGULAR = _heads(words.irregular for words in WORD_LISTS)
SYNONYMS = _heads(words.synonyms for words in WORD_LISTS)
NEAR_SYNONYMS = _heads(words.near_synonyms for words in WORD_LISTS)
NEGATIVES = _heads(words.negatives for words in WORD_LISTS)
KINDS = _heads(words.kinds for words in WORD_LISTS)
SIDES = _sides()
UNITS = _units()

_ENTRIES = _words(words.set_phrases for words in WORD_LISTS).union(
    FUNCTION_WORDS,
    COMMON_WORDS,
    EVERYDAY_WORDS,
    NEGATIONS,
    CLAUSE_OPENERS,
    CONJUNCTIONS,
    FRAMING_WORDS,
    LINKING_WORDS,
    COURTESY_CUES,
    COURTESY_WORDS,
    IRREGULAR.values(),
    *(table.keys() | table.values() for table in (SYNONYMS, NEAR_SYNONYMS, KINDS, NEGATIVES)),
    SIDES,
    UNITS,
    TITLES,
    small_words.LIMITS,
    small_words.BOUNDS,
    small_words.LOOSE_BOUNDS,
    small_words.ABSOLUTES,
    small_words.BOUNDLESS,
)
PHRASES = _phrases(_ENTRIES)
FOLLOWERS = _followers(PHRASES)
KNOWN = _ENTRIES.union(*PHRASES)
