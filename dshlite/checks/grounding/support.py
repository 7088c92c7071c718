"""Measure how much of an answer's wording its context holds."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from ...text.word import Word
from ...text.words import length_in_words
from ..similarity.terms import chinese_pairs, strays
from .claims import Claim
from .context import Context, is_linking, needs_support

# A sentence is granted some supported words, so that a new word or two cannot sink it. The answer
# as a whole is granted only one, and only if it is short and not wholly new.
_SENTENCE_ALLOWANCE = 4
_SHORT_ANSWER = 10  # words
_ENOUGH_FOR_A_GRANT = 2  # supported words
_LONG_SENTENCE = 5  # words; a shorter one may well bring together what the context has far apart
_LOOSE = 0.5  # the credit for a word that the context has, but apparently about something else
_PART = 0.25  # and for a Chinese character that it has only as part of another word
_LINKING = 0.1  # of a word, is what the lack of a linking word costs


class Support(NamedTuple):
    """What the context holds of a sentence, or of the whole answer."""

    text: str
    held: float  # in words
    total: float
    absent: list[list[Word]]  # the runs of words that it lacks

    @property
    def score(self) -> float:
        return self.held / self.total if self.total else 0.0

    def granted(self, words: int) -> Support:
        return self._replace(held=self.held + words, total=self.total + words)


def least_support(text: str, claims: list[Claim], context: Context) -> Support:
    """The support of the worst sentence, or of the whole answer if that is less."""
    supports = [_support(claim, context) for claim in claims]
    whole = Support(
        text,
        sum(support.held for support in supports),
        sum(support.total for support in supports),
        [run for support in supports for run in support.absent],
    )
    if whole.held >= _ENOUGH_FOR_A_GRANT and whole.total < _SHORT_ANSWER:
        whole = whole.granted(1)
    sentences = [
        support.granted(_SENTENCE_ALLOWANCE)
        for claim, support in zip(claims, supports)
        if not claim.leads_in
    ]
    return min([*sentences, whole], key=lambda support: support.score)


def _support(claim: Claim, context: Context) -> Support:
    words = [word for word in claim.words if needs_support(word)]
    doubts = {
        **dict.fromkeys(_out_of_company(words, context), _LOOSE),
        **dict.fromkeys(_parts_of_other_words(claim.words, context), _PART),
    }
    credits = {word: context.credit(word) * doubts.get(word, 1) for word in words}
    held = lacking = 0.0
    for word, credit in credits.items():
        size = length_in_words([word])
        held += size * credit
        lacking += size * (1 - credit) * (_LINKING if is_linking(word) else 1)
    runs = groupby(claim.words, lambda word: credits.get(word, 1) < 1)
    absent = [list(run) for is_absent, run in runs if is_absent]
    return Support(claim.sentence, held, held + lacking, absent)


def _out_of_company(words: list[Word], context: Context) -> set[Word]:
    """The words that the context has near none of their neighbours in the answer."""
    if length_in_words(words) < _LONG_SENTENCE:
        return set()
    pairs = [*zip(words, words[1:]), *zip(words, words[2:])]
    return set(words).difference(*(pair for pair in pairs if context.has_together(*pair)))


def _parts_of_other_words(words: list[Word], context: Context) -> set[Word]:
    """The Chinese characters that the context has only beside others."""
    pairs = chinese_pairs(words)
    characters = strays(pairs, pairs & context.chinese_pairs)
    return {word for word in words if not characters.isdisjoint(word.terms)}
