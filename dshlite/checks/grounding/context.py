"""The words of the passages an answer should rest on, indexed so that a look-up is one step."""

from __future__ import annotations

from bisect import bisect

from ...text.contrasts import SURNAMES
from ...text.folding import is_cjk
from ...text.lexicon import FRAMING, FULL_WEIGHT, ID, LINK, NUMBER, Word
from ...text.names import find_names
from ...text.units import IMPERIAL
from ...text.words import read_words
from ..similarity.scorers import character_pairs, held, strays, vocabulary

_ROOT = 5  # letters from which two words are taken as kindred: "circular", "circulation"
_CHARACTER = 0.7  # of a word; most Chinese words have two
_ROUNDING = 0.02  # of a measure converted between metric and imperial


class Context:
    def __init__(self, passages: list[str]) -> None:
        words = [word for passage in passages for word in read_words(passage)]
        distinct = set(words)
        self._terms = vocabulary(words)
        self._roots = {word.key[:_ROOT] for word in distinct}
        self._amounts = {word.amount for word in distinct if word.kind == NUMBER}
        self._sites = {word.key.partition("/")[0] for word in distinct if word.kind == LINK}
        self._measures = {_measure(word): word for word in words if word.amount[1]}
        self._scale = sorted(self._measures)
        self._pairs = character_pairs(words)
        keys = [word.key for word in words if word.weight]
        self._runs = {*zip(keys, keys[1:]), *zip(keys, keys[1:], keys[2:])}

    def unconverted(self, word: Word) -> Word:
        """The context's "5 km" for "3.1 miles"; any other word as it is."""
        if word.amount[1] and not self.has_fact(word):
            kind, is_imperial, size = _measure(word)
            low, high = ((kind, not is_imperial, size * (1 + d)) for d in (-_ROUNDING, _ROUNDING))
            index = bisect(self._scale, low)
            if index < bisect(self._scale, high):
                return self._measures[self._scale[index]]
        return word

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
            is_sure = word.base in SURNAMES if len(word.text) == 1 else words[index - 1].weight
            if is_sure and _is_claim(word) and not (is_known or is_label):
                unknown.append(word)
        return unknown

    def support(self, words: list[Word]) -> tuple[float, float, list[list[Word]]]:
        """How many of the full words are held, how many there are, and the runs that are not."""
        have = total = 0.0
        absent: list[list[Word]] = [[]]
        stray = strays(words, self._pairs)
        for word in words:
            credit = 1.0
            if _is_claim(word):
                size = _CHARACTER if len(word.key) == 1 else 1
                credit = self._credit(word) / (1 if stray.isdisjoint(word.terms) else 2)
                have, total = have + size * credit, total + size
            if credit < 1:
                absent[-1].append(word)
            elif absent[-1]:
                absent.append([])
        return have, total, absent

    def _is_held(self, word: Word) -> bool:
        return word.key[:_ROOT] in self._roots or not self._terms.isdisjoint((word.key, word.bare))

    def _credit(self, word: Word) -> float:
        if word.kind == NUMBER:
            return self.has_fact(word)
        return held(word, self._terms) if is_cjk(word.key[0]) else self._is_held(word)


def _measure(word: Word) -> tuple[str, bool, float]:
    size, kind = word.amount
    if kind == "fahrenheit":
        return "celsius", True, (word.value - 32) / 1.8
    return kind, bool(word.unit and word.unit[0] in IMPERIAL), float(size)


def _is_claim(word: Word) -> bool:
    return word.weight >= FULL_WEIGHT and word.base not in FRAMING
