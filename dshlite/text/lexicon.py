"""Look one word up: its dictionary form, its weight, and what it denies or rules out."""

from __future__ import annotations

from functools import lru_cache

from . import contrasts, synonyms, units, vocabulary
from .folding import is_cjk
from .numbers import NUMERALS

WORD, NUMBER, ID, LINK, PAUSE = "word", "number", "ID", "link", "pause"
OPPOSITE = "opposite"

NUMBER_WEIGHT = 3.0
FULL_WEIGHT = 1.0
_EVERYDAY_WEIGHT = 0.5
_COMMON_WEIGHT = 0.25
FUNCTION_WEIGHT = 0.06
_NEGATION_WEIGHT = 0.5
_TRIGRAM_WEIGHT = 0.2  # so a long word, which is likely a rare one, counts for more
CACHED_WORDS = 2**14
# Each ending, and what it may have taken the place of.
_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ied", "y")]
_ENDINGS += [("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")]
_SUFFIXES = ("ation", "ment", "ness", "able", "ion", "ate", "ful", "ly", "er", "al")


def _heads(table: str) -> dict[str, str]:
    lines = (line.split() for line in table.strip().splitlines())
    return {word: head[:-1] for head, *words in lines for word in words}


def _choices() -> dict[str, list[tuple[str, int, int]]]:
    """For each word, the choices it takes a side in: their kind, their line, and its side."""
    choices: dict[str, list[tuple[str, int, int]]] = {}
    for kind, table in {OPPOSITE: contrasts.OPPOSITES, **contrasts.SETS}.items():
        for number, line in enumerate(table.splitlines()):
            for side, words in enumerate(line.split("|")):
                for word in words.split():
                    choices.setdefault(word, []).append((kind, number, side))
    return choices


_IRREGULAR = _heads(synonyms.IRREGULAR)
_IRREGULAR.update((variant, usual) for variant, usual in map(list, synonyms.VARIANTS.split()))
_SYNONYMS = _heads(synonyms.SYNONYMS)
_NEGATIVES = _heads(vocabulary.NEGATIVES)
_NEGATIONS = frozenset(vocabulary.NEGATIONS.split())
_CLAUSE_OPENERS = frozenset(vocabulary.CLAUSE_OPENERS.split())
_CHOICES = _choices()
_WEIGHTS = {
    **dict.fromkeys(vocabulary.COMMON_WORDS.split(), _COMMON_WEIGHT),
    **dict.fromkeys(vocabulary.FUNCTION_WORDS.split(), FUNCTION_WEIGHT),
    "not": _NEGATION_WEIGHT,
}
_EVERYDAY = frozenset([*vocabulary.EVERYDAY_WORDS.split(), *vocabulary.EVERYDAY_CHARACTERS])
FRAMING = frozenset(vocabulary.FRAMING_WORDS.split())
TITLES = frozenset(contrasts.TITLES.split())
# Each spelling's name, what it measures, and its size.
UNITS = {
    spelling: (spellings[0], measures, float(size))
    for measures, size, *spellings in map(str.split, units.UNITS.strip().splitlines())
    for spelling in spellings
}
KNOWN = {*_SYNONYMS, *_SYNONYMS.values(), *_NEGATIVES, *_NEGATIVES.values(), *_NEGATIONS}
KNOWN.update(_IRREGULAR.values(), _CHOICES, _WEIGHTS, _CLAUSE_OPENERS, TITLES)
KNOWN.update(vocabulary.SET_PHRASES.split(), _EVERYDAY, FRAMING, UNITS)


def _phrase_openings() -> dict[str, set[str]]:
    """For each word or character that opens a phrase, those that may come second."""
    openings: dict[str, set[str]] = {}
    for phrase in KNOWN:
        if "_" in phrase or (len(phrase) > 1 and phrase >= "\u2e80"):
            pieces = phrase.split("_") if "_" in phrase else phrase
            openings.setdefault(pieces[0], set()).add(pieces[1])
    return openings


_OPENINGS = _phrase_openings()
KNOWN.update(*(phrase.split("_") for phrase in list(KNOWN) if "_" in phrase))


class Word:
    """A word, phrase, number, ID or pause. Instances are shared, so they are never changed."""

    __slots__ = (
        "amount", "bare", "base", "choices", "ends_clause", "key", "kind", "negates", "opens",
        "terms", "text", "unit", "value", "weight",
    )  # fmt: skip

    def __init__(self, text: str, key: str, kind: str = WORD, weight: float = FULL_WEIGHT) -> None:
        self.text = text  # as written
        self.base = key  # its dictionary form
        self.key = key  # the same for all its forms and synonyms
        self.kind = kind
        self.weight = weight
        self.terms = {key: weight} if weight else {}  # what it adds to a bag of words
        self.ends_clause = kind == PAUSE
        self.negates = False
        self.bare: str | None = None  # the key of "lock", for "unlock"
        self.choices: list[tuple[str, int, int]] = []
        self.opens: set[str] | None = None  # what may follow it in a phrase
        self.value = 0.0
        self.amount = key, ""  # the same for "2 weeks" and "14 days"
        self.unit: tuple[str, str, float] | None = None


@lru_cache(maxsize=CACHED_WORDS)
def look_up(text: str, entry: str | None = None) -> Word:
    """The word written as `text`. A phrase gives its `entry` in the word lists too."""
    base = entry or _dictionary_form(text)
    contracted = len(base) > 3 and base.endswith("n't") and base not in _NEGATIVES
    head = _dictionary_form(base[:-3]) if contracted else _NEGATIVES.get(base, base)
    head = "not" if head in _NEGATIONS else _SYNONYMS.get(head, head)
    word = Word(text, stem(head), weight=_WEIGHTS.get(head, FULL_WEIGHT))
    word.base = base
    word.terms = _terms(head, word.key, word.weight)
    word.negates = contracted or head == "not" or base in _NEGATIVES
    word.ends_clause = base in _CLAUSE_OPENERS
    word.opens = _OPENINGS.get(base)
    word.unit = UNITS.get(head)
    word.choices = _CHOICES.get(head, [])
    if word.negates:
        word.terms["not"] = _NEGATION_WEIGHT
    elif text.isascii() and word.weight == FULL_WEIGHT:
        _strip_prefix(word, text.casefold())
    if base in NUMERALS:
        word.kind = NUMBER
    return word


def _dictionary_form(text: str) -> str:
    """The form under which the word lists hold `text`; otherwise it is only folded."""
    if text in KNOWN and text not in _IRREGULAR:  # "May" and "US" are not "may" and "us"
        return text
    word = text.casefold()
    if "'" in word and not word.endswith("n't"):
        left, _, right = word.partition("'")
        word = left if left and len(right) < 3 else right  # "it's", but "l'hôtel" and "O'Brien"
    if word in _IRREGULAR or word in KNOWN or not word.endswith(("s", "ed", "ing")):
        return _IRREGULAR.get(word, word)
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) > 2:
            base = word[: -len(ending)] + restored
            for form in (base, base[:-1] if base[-1] == base[-2] else base):
                if form in KNOWN and _WEIGHTS.get(form) != FUNCTION_WEIGHT:
                    return form
    return word


def stem(word: str) -> str:
    """Cut English endings off, so that "returns", "returned" and "returning" are one word."""
    if len(word) < 4 or not word.isascii():
        return word
    if word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for endings, shortest in ((("ing", "ed"), 3), (_SUFFIXES, 4), (("e", "y"), 3)):
        if word.endswith(endings):
            ending = next(filter(word.endswith, endings))
            word = word[: -len(ending)] if len(word) - len(ending) >= shortest else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _terms(head: str, key: str, weight: float) -> dict[str, float]:
    """A Chinese word's characters; another's stem and trigrams, which kindred words share."""
    if weight < FULL_WEIGHT:
        return {key: weight}
    if is_cjk(head[0]):
        return {char: _WEIGHTS.get(char) or _rarity(char) for char in head}
    rarity, padded = _rarity(head), f"<{key}>"
    terms = {"#" + padded[i : i + 3]: _TRIGRAM_WEIGHT for i in range(len(key))}
    terms[key] = rarity
    return terms


def _rarity(word: str) -> float:
    return _EVERYDAY_WEIGHT if word in _EVERYDAY else FULL_WEIGHT


def _strip_prefix(word: Word, folded: str) -> None:
    """Note what `word` would deny if its prefix, or its "-less", is a negating one."""
    if folded.startswith(vocabulary.UNPREFIXED):
        return
    prefix = next(filter(folded.startswith, vocabulary.NEGATING_PREFIXES), "")
    rest = folded[len(prefix) :] if prefix else folded.removesuffix("less")
    if rest != folded and len(rest) > 2:
        head = _dictionary_form(rest)
        head = _SYNONYMS.get(head, head)
        word.bare = stem(head)
        if prefix in ("un", "non"):  # the others are as often part of the word
            word.terms = {**_terms(head, word.bare, FULL_WEIGHT), "not": _NEGATION_WEIGHT}
