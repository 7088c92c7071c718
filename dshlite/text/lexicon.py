"""Look one word up: its dictionary form, its weight, and what it denies or rules out."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, cast

from . import wordlists
from .amounts import NUMERALS, spell
from .folding import is_cjk
from .wordlists import word_set
from .wordlists.chinese import CHINESE, TITLES
from .wordlists.english import ENGLISH, IRREGULAR_PLURALS, NEGATING_PREFIXES, UNPREFIXED
from .wordlists.other_languages import OTHER_LANGUAGES

CACHED_WORDS = 2**14
ROOT_LETTERS = 5  # kindred words share so many

# The kinds of word.
WORD, NUMBER, ID, LINK, PAUSE = "word", "number", "ID", "link", "pause"

FUNCTION_WEIGHT = 0.06
COMMON_WEIGHT = 0.25
_EVERYDAY_WEIGHT = _NEGATION_WEIGHT = 0.5
_UNIT_WEIGHT = 0.6
FULL_WEIGHT = 1.0
NUMBER_WEIGHT = 3.0

_NO_PLURAL = ("ss", "us", "is")
# Each ending, and what it may have taken the place of.
_ENDINGS = {"s": [""], "es": [""], "ies": ["y"], "ied": ["y"], "ed": ["e", ""], "ing": ["e", ""]}
_SUFFIXES = ("ation", "ment", "ness", "able", "ion", "ate", "ful", "ly", "er", "al")
_AMERICAN = {"our": "or", "is": "iz", "ys": "yz"}  # colour, organise, analyse


class Unit(NamedTuple):
    name: str
    measure: str  # what it measures: "time", "mass", "dollar"
    size: float  # in the smallest unit of that measure


class Choice(NamedTuple):
    """A question to which some words give rival answers: which weekday, or open or closed."""

    kind: str
    sides: Hashable  # what tells it from others of its kind, such as its line in the word lists


_NO_SIDES: Mapping[Choice, int] = {}
_NO_FOLLOWERS: frozenset[str] = frozenset()


class Word:
    """A word, phrase, number, ID or pause. Instances are shared, so they are never changed."""

    __slots__ = (
        *("text", "base", "key", "root", "terms", "kind", "weight", "unit", "value", "is_spelt"),
        *("ending", "ends_clause", "negates", "unprefixed", "sides", "followers", "may_join"),
        *("is_figure", "is_character", "measure", "questions"),
    )

    def __init__(
        self,
        text: str,
        key: str,
        terms: dict[str, float],
        kind: str = WORD,
        weight: float = FULL_WEIGHT,
        unit: Unit | None = None,
        value: float = 0.0,
    ) -> None:
        self.text = text  # as it is written
        self.key = key  # the same for all its forms and synonyms
        self.terms = terms  # what it adds to a bag of words
        self.kind = kind
        self.weight = weight
        self.unit = unit  # of a number, or the one that a word names
        self.value = value
        self.is_figure = kind in (NUMBER, ID, LINK)
        # A single Chinese character may be only part of a word.
        self.is_character = len(text) == 1 and is_cjk(text)
        self.measure = unit.measure if unit and kind == NUMBER else ""
        self.ends_clause = kind == PAUSE
        self.may_join = kind == NUMBER or unit is not None  # the next piece, or the one before
        # What it settles, and another word may settle otherwise: how long, or which day.
        self.questions: Collection[Hashable] = ()
        if kind == NUMBER:
            self.questions = (self.measure,) if unit else ("",)
        # `look_up` knows the rest better, from the word lists.
        self.base = key  # its dictionary form
        self.root = key  # the same for kindred words too: "circular" and "circulation"
        self.is_spelt = False  # whether it is a full word in an alphabet
        self.ending = ""  # "s", "ed" or "ing", also where the form is irregular
        self.negates = False
        self.unprefixed: str | None = None  # the key of "lock", for "unlock"
        self.sides = _NO_SIDES  # which it takes in each choice
        self.followers = _NO_FOLLOWERS  # what may come next, if it opens a phrase

    @property
    def amount(self) -> tuple[str, str]:
        """The same for "2 weeks" and "14 days"."""
        size = spell(self.value * self.unit.size) if self.unit and self.measure else self.key
        return size, self.measure


class _BareNumber:
    """Stands for a `Word` in a fifth of the memory, since a text of 1 MB may have 100,000."""

    __slots__ = ("base", "key", "root", "text", "value")

    kind, weight, questions = NUMBER, FULL_WEIGHT, ("",)
    unit: Unit | None = None
    is_figure = may_join = True
    is_character = is_spelt = ends_clause = negates = False
    unprefixed = None
    measure = ending = ""
    sides, followers, amount = _NO_SIDES, _NO_FOLLOWERS, Word.amount

    def __init__(self, text: str, key: str, value: float) -> None:
        self.text, self.value = text, value
        self.key = self.base = self.root = key

    @property
    def terms(self) -> dict[str, float]:
        return {self.key: NUMBER_WEIGHT}


class _Amount(_BareNumber):
    """The same for a number that has a unit."""

    __slots__ = ("_count", "_unit_name", "measure", "questions", "unit")

    def __init__(self, text: str, key: str, value: float, unit: Unit) -> None:
        super().__init__(text, key, value)
        self.unit, self.measure, self.questions = unit, unit.measure, _QUESTIONS[unit.measure]
        count, self._unit_name = _in_largest_unit(value, unit)
        self._count = key if count == value else spell(count)  # no second copy of the string

    @property
    def terms(self) -> dict[str, float]:
        return {self._count: NUMBER_WEIGHT, self._unit_name: _UNIT_WEIGHT}


def _in_largest_unit(value: float, unit: Unit) -> tuple[float, str]:
    """14 days are 2 weeks, and 0.5 hours are 30 minutes."""
    for other in _LARGEST_FIRST:
        if other.measure == unit.measure:
            count = round(value * unit.size / other.size, 9)
            if count.is_integer():
                return count, other.name
    return value, unit.name


def number_of_units(text: str, key: str, value: float, unit: Unit) -> Word:
    return cast(Word, _Amount(text, key, value, unit))


def bare_number(text: str, key: str, value: float) -> Word:
    """A number that has no unit, and is not written in Chinese."""
    return cast(Word, _BareNumber(text, key, value))


@lru_cache(maxsize=CACHED_WORDS)
def look_up(text: str, entry: str | None = None) -> Word:
    """The word written as `text`. A phrase gives its `entry` in the word lists too."""
    base = entry or _dictionary_form(text)
    head = head_of(base)
    key = stem(head)
    is_acronym = text.isupper() and len(text) > 1 and head in _FOREIGN_FUNCTION_WORDS  # EST, MIT
    weight = FULL_WEIGHT if is_acronym else _WEIGHTS.get(head, FULL_WEIGHT)
    kind = NUMBER if base in NUMERALS else WORD
    word = Word(text, key, _terms(head, key, weight), kind, weight, UNITS.get(head))
    word.base, word.ending = base, _ending_of(text)
    word.is_spelt = weight == FULL_WEIGHT and not is_cjk(key[0])
    word.root = _root(key) if word.is_spelt else key
    word.ends_clause = base in _CLAUSE_OPENERS
    word.negates = head == "not" or base in _NEGATIVES
    word.followers = _FOLLOWERS.get(base, _NO_FOLLOWERS)
    word.may_join = word.may_join or bool(word.followers)
    # The contrasts name a word by its head, by one form of that, or by itself.
    names = head, f"{head}+{word.ending}", base
    if not _SIDES.keys().isdisjoint(names):
        word.sides = dict(side for name in names for side in _SIDES.get(name, ()))
        word.questions = word.questions or word.sides
    if word.negates:
        word.terms["not"] = _NEGATION_WEIGHT
    elif weight == FULL_WEIGHT:
        _read_prefix(word)
    return word


def unlisted(text: str, key: str, kind: str = WORD, weight: float = FULL_WEIGHT) -> Word:
    """A word of which the word lists know nothing."""
    return Word(text, key, {key: weight}, kind, weight)


def pause(mark: str) -> Word:
    return Word(mark, mark, {}, PAUSE, weight=0)


def head_of(base: str) -> str:
    """The word that stands for all of its synonyms, and for the words that deny it."""
    base = _NEGATIVES.get(base, base)
    if base in _NEGATIONS:
        return "not"
    synonym = SYNONYMS.get(base, base)
    return _NEAR_SYNONYMS.get(synonym, synonym)


def stem(word: str) -> str:
    """Cut the endings off, so that "returns", "returned" and "returning" are one word."""
    if len(word) < 4 or not word.isascii():
        return word
    if word.endswith(("ies", "ied", "ier", "ily")):
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(_NO_PLURAL):
        word = word[:-1]
    word = _without(word, ("ing", "ed"), shortest=3)
    word = _without(word, _SUFFIXES, shortest=4)
    word = _without(word, ("e", "y"), shortest=3)
    if len(word) > 4 and word.endswith(("our", "is", "ys")):
        british = next(filter(word.endswith, _AMERICAN))
        word = word.removesuffix(british) + _AMERICAN[british]
    return _undoubled(word) if len(word) > 3 else word


def is_unspaced(entry: str) -> bool:
    """Whether `entry` is Chinese, Japanese or Korean, which are read a character at a time."""
    return entry >= "\u2e80"


def _dictionary_form(text: str) -> str:
    """The form under which the word lists hold `text`; otherwise it is only folded."""
    if text in KNOWN and text not in IRREGULAR:  # "May" and "US" are not "may" and "us"
        return text
    word, apostrophe, rest = text.casefold().partition("'")
    if apostrophe and not (word and rest in ("s", "d", "t")):  # "l'hôtel", but not "customer's"
        word = rest
    if word in IRREGULAR or word in KNOWN:
        return IRREGULAR.get(word, word)
    for ending, replaced in _ENDINGS.items():
        if word.endswith(ending) and len(word) - len(ending) > 2:
            for letters in replaced:
                base = word.removesuffix(ending) + letters
                for form in (base, _undoubled(base)):
                    if form in _INFLECTED:
                        return form
    return word


def _ending_of(text: str) -> str:
    """The inflection of `text`, or of the first word of a phrase: "s", "ed", "ing" or none."""
    word = text.casefold().partition(" ")[0]
    if word in IRREGULAR_PLURALS or (word.endswith("s") and not word.endswith(_NO_PLURAL)):
        return "s"
    if word.endswith("ing"):
        return "ing"
    return "ed" if word.endswith("ed") or word in IRREGULAR else ""


def _without(word: str, endings: tuple[str, ...], shortest: int) -> str:
    """`word` without the first of `endings` that it has, unless too little would be left."""
    if not word.endswith(endings):
        return word
    rest = word.removesuffix(next(filter(word.endswith, endings)))
    return rest if len(rest) >= shortest else word


def _undoubled(word: str) -> str:
    return word[:-1] if word[-1] == word[-2] else word


def _root(key: str) -> str:
    return f"{key[:ROOT_LETTERS]}-" if len(key) >= ROOT_LETTERS else key


def _terms(head: str, key: str, weight: float) -> dict[str, float]:
    """A Chinese word's characters; another word's stem."""
    if weight < FULL_WEIGHT:
        return {key: weight}
    if is_cjk(head[0]):
        return {char: _WEIGHTS.get(char) or _rarity(char) for char in head}
    return {key: _rarity(head)}


def _rarity(word: str) -> float:
    is_everyday = word in _UNTELLING_WORDS or word.endswith("ly")  # as most adverbs are
    return _EVERYDAY_WEIGHT if is_everyday else FULL_WEIGHT


def _read_prefix(word: Word) -> None:
    """Note what `word` would deny if its prefix, or its "-less", is a negating one."""
    folded = word.text.casefold()
    if folded.startswith(NEGATING_PREFIXES) and not folded.startswith(UNPREFIXED):
        prefix = next(filter(folded.startswith, NEGATING_PREFIXES))
        rest = folded.removeprefix(prefix)
    else:
        prefix, rest = "", folded.removesuffix("less")
    if rest != folded and len(rest) >= 3:
        head = head_of(_dictionary_form(rest))
        word.unprefixed = stem(head)
        if prefix in ("un", "non"):  # the others are as often part of the word
            word.root = _root(word.unprefixed)
            word.terms = {**_terms(head, word.unprefixed, FULL_WEIGHT), "not": _NEGATION_WEIGHT}


# The word lists of every language, joined into sets and dicts to look words up in.

_LANGUAGES = (ENGLISH, CHINESE, *OTHER_LANGUAGES)


def _words(name: str) -> frozenset[str]:
    return word_set(" ".join(getattr(language, name) for language in _LANGUAGES))


def _heads(name: str) -> dict[str, str]:
    """For each word of a `head: a b` table, its head."""
    heads = {}
    for language in _LANGUAGES:
        for entry in getattr(language, name).replace(";", "\n").splitlines():
            head, _, words = entry.strip().partition(":")
            heads.update(dict.fromkeys(words.split(), head))
    return heads


def sides_in(*contrasts: Mapping[str, str]) -> dict[str, list[tuple[Choice, int]]]:
    """For each word, the choices that it takes a side in, and which side."""
    sides: dict[str, list[tuple[Choice, int]]] = {}
    for kind, lines in chain.from_iterable(table.items() for table in contrasts):
        for line in lines.replace(";", "\n").splitlines():
            choice = Choice(kind, line.strip())
            for side, words in enumerate(line.split("|")):
                for word in words.split():
                    sides.setdefault(word, []).append((choice, side))
    return sides


END = pause("")
EVERYDAY_WORDS = _words("everyday_words")
CONJUNCTIONS = _words("conjunctions")
FRAMING_WORDS = _words("framing_words")
LINKING_WORDS = _words("linking_words")
COURTESY_CUES = _words("courtesy_cues")
COURTESY_WORDS = _words("courtesy_words")
_FUNCTION_WORDS = _words("function_words")
_NEGATIONS = _words("negations")
_CLAUSE_OPENERS = _words("clause_openers")
IRREGULAR = _heads("irregular")
SYNONYMS = _heads("synonyms")
KINDS = _heads("kinds")
_NEAR_SYNONYMS = _heads("near_synonyms")
_NEGATIVES = _heads("negatives")
READ_AS_ANOTHER = (*IRREGULAR, *SYNONYMS, *_NEAR_SYNONYMS, *_NEGATIVES)
_SIDES = sides_in(ENGLISH.contrasts, CHINESE.contrasts)
UNITS = {
    spelling: Unit(spellings[0], measure, float(size))
    for measure, size, *spellings in map(str.split, wordlists.UNIT_TABLE.strip().splitlines())
    for spelling in spellings
}
_WEIGHTS = {
    **dict.fromkeys(_words("common_words"), COMMON_WEIGHT),
    **dict.fromkeys(_FUNCTION_WORDS, FUNCTION_WEIGHT),
    "not": _NEGATION_WEIGHT,
}
_UNTELLING_WORDS = EVERYDAY_WORDS | LINKING_WORDS | FRAMING_WORDS
_FOREIGN_FUNCTION_WORDS = _FUNCTION_WORDS - word_set(ENGLISH.function_words)

_ENTRIES = _words("set_phrases").union(
    *(_WEIGHTS, _UNTELLING_WORDS, _NEGATIONS, _CLAUSE_OPENERS, CONJUNCTIONS),
    *(COURTESY_CUES, COURTESY_WORDS, IRREGULAR.values(), _SIDES, UNITS, TITLES),
    *(table.keys() | table.values() for table in (SYNONYMS, _NEAR_SYNONYMS, KINDS, _NEGATIVES)),
    wordlists.LIMITS | wordlists.BOUNDS | wordlists.LOOSE_BOUNDS,
    wordlists.ABSOLUTES | wordlists.BOUNDLESS,
)
# The entries that take several pieces of a text, under those pieces: "log in", 退款.
PHRASES = {
    **{tuple(entry.split("_")): entry for entry in _ENTRIES if "_" in entry},
    **{tuple(entry): entry for entry in _ENTRIES if is_unspaced(entry) and len(entry) > 1},
}
KNOWN = _ENTRIES.union(*PHRASES)
_INFLECTED = KNOWN - _FUNCTION_WORDS - _NEGATIONS - _CLAUSE_OPENERS  # "mass" is no plural of "mas"
_FOLLOWERS: dict[str, frozenset[str]] = {}
for _first, _second, *_ in PHRASES:
    _FOLLOWERS[_first] = _FOLLOWERS.get(_first, frozenset()) | {_second}
_LARGEST_FIRST = sorted(set(UNITS.values()), key=lambda unit: unit.size, reverse=True)
_QUESTIONS = {unit.measure: (unit.measure,) for unit in _LARGEST_FIRST}
