"""Look one word up: its dictionary form, its weight, and what it denies or rules out."""

from __future__ import annotations

from functools import lru_cache

from . import tables
from .folding import is_cjk
from .numbers import NUMERALS
from .stems import dictionary_form, ending_of, stem
from .word import FULL_WEIGHT, FUNCTION_WEIGHT, NUMBER, WORD, Choice, Word
from .wordlists import english
from .wordlists.english import NEGATING_PREFIXES, UNPREFIXED
from .wordlists.layout import word_set

CACHED_WORDS = 2**15
ROOT_LETTERS = 5  # kindred words share so many

_EVERYDAY_WEIGHT = 0.5
COMMON_WEIGHT = 0.25
_NEGATION_WEIGHT = 0.5
_WEIGHTS = {
    **dict.fromkeys(tables.COMMON_WORDS, COMMON_WEIGHT),
    **dict.fromkeys(tables.FUNCTION_WORDS, FUNCTION_WEIGHT),
    "not": _NEGATION_WEIGHT,
}
_EVERYDAY_WORDS = tables.EVERYDAY_WORDS | tables.LINKING_WORDS | tables.FRAMING_WORDS
_FOREIGN_FUNCTION_WORDS = tables.FUNCTION_WORDS - word_set(english.WORDS.function_words)
_NO_FOLLOWERS: frozenset[str] = frozenset()
_SYNONYM_HEADS = frozenset(tables.SYNONYMS.values())


@lru_cache(maxsize=CACHED_WORDS)
def look_up(text: str, entry: str | None = None) -> Word:
    """The word written as `text`. A phrase gives its `entry` in the word lists too."""
    base = entry or dictionary_form(text)
    head = head_of(base)
    key = stem(head)
    ending = ending_of(text)
    is_acronym = text.isupper() and len(text) > 1 and head in _FOREIGN_FUNCTION_WORDS  # EST, MIT
    weight = FULL_WEIGHT if is_acronym else _WEIGHTS.get(head, FULL_WEIGHT)
    is_spelt = weight == FULL_WEIGHT and not is_cjk(key[0])
    word = Word(
        text,
        base,
        key,
        root=_root(key) if is_spelt else key,
        sense=_sense(text, base, ending),
        terms=_terms(head, key, weight),
        stem=key if is_spelt else "",
        kind=NUMBER if base in NUMERALS else WORD,
        weight=weight,
        ending=ending,
        ends_clause=base in tables.CLAUSE_OPENERS,
        negates=head == "not" or base in tables.NEGATIVES,
        sides=_sides(base, head, ending),
        followers=tables.FOLLOWERS.get(base, _NO_FOLLOWERS),
        unit=tables.UNITS.get(head),
    )
    if word.negates:
        word.terms["not"] = _NEGATION_WEIGHT
    elif weight == FULL_WEIGHT:
        _read_prefix(word)
    return word


def head_of(base: str) -> str:
    """The word that stands for all of its synonyms, and for the words that deny it."""
    base = tables.NEGATIVES.get(base, base)
    if base in tables.NEGATIONS:
        return "not"
    synonym = tables.SYNONYMS.get(base, base)
    return tables.NEAR_SYNONYMS.get(synonym, synonym)


def _root(key: str) -> str:
    return f"{key[:ROOT_LETTERS]}-" if len(key) >= ROOT_LETTERS else key


def _sense(text: str, base: str, ending: str) -> str:
    """The same for "bought" and "purchased"; but "buys" is neither, and "was" is not "is"."""
    if base not in tables.SYNONYMS and base not in _SYNONYM_HEADS:
        return text.casefold()
    return f"{tables.SYNONYMS.get(base, base)}+{ending}"


def _sides(base: str, head: str, ending: str) -> tuple[tuple[Choice, int], ...]:
    """The word lists name a word by its head, by one form of that, or by itself."""
    sides = tables.SIDES.get(head, ()) + tables.SIDES.get(f"{head}+{ending}", ())
    return sides if base == head else sides + tables.SIDES.get(base, ())


def _terms(head: str, key: str, weight: float) -> dict[str, float]:
    """A Chinese word's characters; another word's stem."""
    if weight < FULL_WEIGHT:
        return {key: weight}
    if is_cjk(head[0]):
        return {char: _WEIGHTS.get(char) or _rarity(char) for char in head}
    return {key: _rarity(head)}


def _rarity(word: str) -> float:
    is_everyday = word in _EVERYDAY_WORDS or word.endswith("ly")  # as most adverbs are
    return _EVERYDAY_WEIGHT if is_everyday else FULL_WEIGHT


def _read_prefix(word: Word) -> None:
    """Note what `word` would deny if its prefix, or its "-less", is a negating one."""
    folded = word.text.casefold()
    if folded.startswith(NEGATING_PREFIXES) and not folded.startswith(UNPREFIXED):
        prefix = next(filter(folded.startswith, NEGATING_PREFIXES))
        rest = folded.removeprefix(prefix)
    else:
        prefix, rest = "", folded.removesuffix("less")
    if rest == folded or len(rest) < 3:
        return
    head = head_of(dictionary_form(rest))
    word.unprefixed = stem(head)
    if prefix in ("un", "non"):  # the others are as often part of the word
        word.stem, word.root = word.unprefixed, _root(word.unprefixed)
        word.terms = {**_terms(head, word.unprefixed, FULL_WEIGHT), "not": _NEGATION_WEIGHT}
