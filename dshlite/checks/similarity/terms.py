"""How much of a word another text holds. Coverage and grounding both count so."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...text.pieces import CHINESE_RUN
from ...text.word import FUNCTION_WEIGHT, Word

_KINDRED = 0.7  # the credit for a word of which the other text has only the root


def vocabulary(words: Iterable[Word]) -> set[str]:
    """The keys, roots and terms of `words`."""
    distinct = set(words)
    terms = {word.key for word in distinct}
    return terms.union([word.root for word in distinct], *[word.terms for word in distinct])


def held(word: Word, terms: set[str]) -> float:
    """How much of `word` is among `terms`, from 0 to 1."""
    if word.key in terms:
        return 1.0
    if terms.isdisjoint(word.terms):
        return _KINDRED if word.root in terms else 0.0
    part = sum(weight for term, weight in word.terms.items() if term in terms)
    return part / sum(word.terms.values())


def chinese_pairs(words: list[Word]) -> set[tuple[str, str]]:
    """The Chinese characters that stand side by side, function words aside."""
    text = _keys_in_a_row(words)
    runs = [] if text.isascii() else re.findall(CHINESE_RUN, text)
    return {pair for run in runs for pair in zip(run, run[1:])}


def pairs_among(pairs: set[tuple[str, str]], words: list[Word]) -> set[tuple[str, str]]:
    """Those of `pairs` that `words` have too."""
    text = _keys_in_a_row(words)
    return pairs.intersection(zip(text, text[1:]))


def _keys_in_a_row(words: list[Word]) -> str:
    return "".join([word.key for word in words if word.weight != FUNCTION_WEIGHT])


def strays(pairs: set[tuple[str, str]], shared: set[tuple[str, str]]) -> set[str]:
    """The characters of `pairs` that are in no `shared` one: 南京 and 北方 are not 北京."""
    return set().union(*pairs).difference(*shared)
