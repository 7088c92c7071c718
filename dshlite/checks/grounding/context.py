"""The words of the passages an answer should rest on, indexed so that a look-up is one step."""

from __future__ import annotations

from ...text.folding import is_cjk
from ...text.scale import Scale, rounded_numbers
from ...text.sentences import split_sentences
from ...text.tables import EVERYDAY_WORDS, FRAMING_WORDS, LINKING_WORDS
from ...text.word import FULL_WEIGHT, FUNCTION_WEIGHT, LINK, NUMBER, Word
from ...text.words import read_words
from ..similarity.terms import chinese_pairs, held, vocabulary

_NEAR = 3  # full words from one to another that keeps it company


def needs_support(word: Word) -> bool:
    return word.weight >= FULL_WEIGHT and word.base not in FRAMING_WORDS


def is_linking(word: Word) -> bool:
    """Whether any explanation might have `word`: "depend", "mainly", 例如, or a count."""
    is_everyday = word.base in EVERYDAY_WORDS and not word.is_character
    is_count = word.kind == NUMBER and not word.unit
    is_adverb = word.text.endswith("ly") and not word.sides  # "monthly" is a fact
    return word.base in LINKING_WORDS or is_adverb or is_everyday or is_count


def topic(words: list[Word]) -> set[str]:
    """What some words are about: their keys, less negations and numbers."""
    return {
        word.unprefixed or word.key
        for word in words
        if word.weight > FUNCTION_WEIGHT
        and word.kind != NUMBER
        and word.key != "not"
        and word.base not in FRAMING_WORDS
    }


class Context:
    def __init__(self, passages: list[str]) -> None:
        self.sentences = {
            sentence: read_words(sentence)
            for passage in passages
            for sentence in split_sentences(passage)
        }
        words = [word for passage in passages for word in read_words(passage)]
        self.terms = vocabulary(words)
        self.chinese_pairs = chinese_pairs(words)
        distinct = set(words)
        self._amounts = {word.amount for word in distinct if word.kind == NUMBER}
        self._sites = {word.key.partition("/")[0] for word in distinct if word.kind == LINK}
        self._scale = Scale(words)
        keys = [word.key for word in words if word.weight]
        self._runs = {*zip(keys, keys[1:]), *zip(keys, keys[1:], keys[2:])}
        roots = [word.root for word in words if word.weight >= FULL_WEIGHT]
        self._company = {pair for gap in range(1, _NEAR + 1) for pair in zip(roots, roots[gap:])}
        # The "warranty" of "a 2-year warranty".
        self.counted_nouns = {
            noun.key for word, noun in zip(words, words[1:]) if word.measure and needs_support(noun)
        }

    def with_own_figures(self, words: list[Word]) -> list[Word]:
        """`words`, with the context's figure for each that rounds or converts one."""
        rounded = set(rounded_numbers(words))
        own = list(words)
        for index, word in enumerate(words):
            if word.kind == NUMBER and not self.has_fact(word):
                exact = self._scale.rounded_by(word) if index in rounded else None
                own[index] = exact or self._scale.converted_by(word) or word
        return own

    def has_fact(self, word: Word) -> bool:
        """A number is there in its unit, in an equal one, or with none on either side."""
        if word.kind == NUMBER:
            if word.amount in self._amounts or (word.key, "") in self._amounts:
                return True
            return not word.unit and word.key in self.terms
        is_spaced = tuple(word.terms) in self._runs  # GPT-4 as "GPT 4"
        return word.key in self.terms or word.key in self._sites or is_spaced

    def has_quotation(self, words: list[Word]) -> bool:
        """One or two words in quotation marks are a term, not a quotation."""
        keys = [word.key for word in words if word.weight]
        return self._runs.issuperset(zip(keys, keys[1:], keys[2:]))

    def has_word(self, word: Word) -> bool:
        """The word is there, or a kindred one."""
        return not self.terms.isdisjoint((word.key, word.root, word.unprefixed))

    def lacks(self, word: Word) -> bool:
        """The word says something in particular, and nothing of it is there."""
        return needs_support(word) and not is_linking(word) and not self.credit(word)

    def has_together(self, one: Word, other: Word) -> bool:
        """The two words stand near each other somewhere, in either order."""
        pair = one.root, other.root
        return pair in self._company or pair[::-1] in self._company

    def credit(self, word: Word) -> float:
        """How much of `word` is there, from 0 to 1."""
        if word.is_figure:
            return float(self.has_fact(word))
        if is_cjk(word.key[0]):
            return held(word, self.terms)
        return float(self.has_word(word))
