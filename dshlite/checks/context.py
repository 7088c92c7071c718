"""The words of the passages an answer should rest on, indexed so that a look-up is one step."""

from __future__ import annotations

from functools import cached_property

from ..text.folding import is_cjk
from ..text.lexicon import FRAMING, FULL_WEIGHT, ID, LINK, NUMBER, Word
from ..text.names import find_names
from ..text.words import read_words
from .scorers import vocabulary

_ROOT = 5  # letters from which two words are taken as kindred: "circular", "circulation"
_CHARACTER = 0.7  # of a word; most Chinese words have two
_MODIFIER = 0.3  # likewise; rewording changes adverbs and adjectives more than it does nouns
_MODIFIER_ENDINGS = ("ly", "ive", "ing", "able", "al", "ant", "ent")
_STRAY_CHARACTER = 0.5  # credit for a character that the context has only in other company


class Context:
    def __init__(self, passages: list[str]) -> None:
        self._words = [word for passage in passages for word in read_words(passage)]
        distinct = set(self._words)
        self._terms = vocabulary(self._words)
        self._roots = {word.key[:_ROOT] for word in distinct}
        self._amounts = {word.amount for word in distinct if word.kind == NUMBER}
        self._sites = {word.key.partition("/")[0] for word in distinct if word.kind == LINK}

    @cached_property
    def _runs(self) -> set[tuple[str, ...]]:
        """Every two and three words in a row."""
        keys = [word.key for word in self._words if word.weight]
        return {*zip(keys, keys[1:]), *zip(keys, keys[1:], keys[2:])}

    def has_fact(self, word: Word) -> bool:
        """A number is there in its unit, in an equal one, or with none on either side."""
        if word.kind == NUMBER:
            if word.amount in self._amounts or (word.key, "") in self._amounts:
                return True
            return not word.unit and word.key in self._terms
        is_spaced = word.kind == ID and tuple(word.terms) in self._runs  # GPT-4 as "GPT 4"
        return word.key in self._terms or word.key in self._sites or is_spaced

    def has_quotation(self, words: list[Word]) -> bool:
        """One or two words in quotation marks are a term, not a quotation."""
        keys = [word.key for word in words if word.weight]
        return self._runs.issuperset(zip(keys, keys[1:], keys[2:]))

    def unknown_names(self, words: list[Word]) -> list[Word]:
        """The names in mid-sentence of which no part is there. "Pain Relief:" is a label."""
        unknown = []
        for index in find_names(words, self._terms):
            nearby = range(max(index - 1, 0), index + 2)
            is_known = any(words[i].text[:1].isupper() and self._is_held(words[i]) for i in nearby)
            is_label = any(word.text == ":" for word in words[index : index + 4])
            word = words[index]
            if words[index - 1].weight and len(word.text) > 1 and not (is_known or is_label):
                unknown += [word] * _is_claim(word)
        return unknown

    def support(self, words: list[Word]) -> tuple[float, float, list[list[Word]]]:
        """How many of the full words are held, how many there are, and the runs that are not."""
        held = total = 0.0
        absent: list[list[Word]] = [[]]
        for index, word in enumerate(words):
            credit = 1.0
            if _is_claim(word):
                size, credit = _size(word), self._credit(words, index)
                held, total = held + size * credit, total + size
            if credit < 1:
                absent[-1].append(word)
            elif absent[-1]:
                absent.append([])
        return held, total, absent

    def _is_held(self, word: Word) -> bool:
        return word.key[:_ROOT] in self._roots or not self._terms.isdisjoint((word.key, word.bare))

    def _credit(self, words: list[Word], index: int) -> float:
        word = words[index]
        if word.kind == NUMBER:
            return float(self.has_fact(word))
        if not is_cjk(word.key[0]):
            return float(self._is_held(word))
        if word.key not in self._terms:
            return _STRAY_CHARACTER * (not self._terms.isdisjoint(word.terms))
        pairs = (words[index - 1].key, word.key), (word.key, words[index + 1].key)
        return 1.0 if len(word.key) > 1 or not self._runs.isdisjoint(pairs) else _STRAY_CHARACTER


def _size(word: Word) -> float:
    if len(word.key) == 1 and is_cjk(word.key):
        return _CHARACTER
    return _MODIFIER if word.text.endswith(_MODIFIER_ENDINGS) else 1.0


def _is_claim(word: Word) -> bool:
    return word.weight >= FULL_WEIGHT and word.base not in FRAMING
