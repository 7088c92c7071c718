"""Find an amount that the context has, but for something else.

"Refunds take 30 days" is wrong if returns have 30 days and refunds have 7.
"""

from __future__ import annotations

from typing import NamedTuple

from ...text.lexicon import look_up
from ...text.word import NUMBER, Word
from ...text.wordlists.roles import REFERRING_WORDS
from ...text.wordlists.units import CURRENCIES
from ..similarity.comparison import Conflict
from .context import Context, needs_support
from .restatements import Contradiction

_FREE = (look_up("free").key, "免费")  # a price too
_MOST_AMOUNTS = 50  # of one measure, which keeps the time linear


class _Amount(NamedTuple):
    sentence: str
    words: list[Word]
    keys: set[str]
    place: int  # among the words


class Amounts:
    """The amounts of a context, by what they measure."""

    def __init__(self, context: Context) -> None:
        self._terms = context.terms
        self._by_measure: dict[str, list[_Amount]] = {}
        previous: list[Word] = []
        for sentence, words in context.sentences.items():
            refers_back = any(word.base in REFERRING_WORDS for word in words)  # "It costs $5."
            keys = {word.key for word in (words + previous if refers_back else words)}
            previous = words
            for place, measure in enumerate(map(_measure, words)):
                if measure:
                    amount = _Amount(sentence, words, keys, place)
                    self._by_measure.setdefault(measure, []).append(amount)

    def misplaced(self, words: list[Word]) -> Contradiction | None:
        """The context's sentences on the subject of `words` give it only other amounts."""
        subject = self._terms.intersection(word.key for word in words if _names_a_subject(word))
        for index, word in enumerate(words):
            amounts = self._by_measure.get(_measure(word), [])
            if not subject or len(amounts) > _MOST_AMOUNTS:
                continue
            given = [amount for amount in amounts if subject <= amount.keys]
            if given and all(one.words[one.place].amount != word.amount for one in given):
                sentence, original, _, place = given[0]
                return Contradiction(Conflict("amount", index, place), sentence, original)
        return None


def _measure(word: Word) -> str:
    return "money" if word.key in _FREE or word.measure in CURRENCIES else word.measure


def _names_a_subject(word: Word) -> bool:
    return needs_support(word) and word.kind != NUMBER and word.key not in _FREE
