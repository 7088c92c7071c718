"""Find an amount that the context has, but for something else.

"Refunds take 30 days" is wrong if returns have 30 days and refunds have 7.
"""

from __future__ import annotations

from ...text.word import NUMBER, Word
from ..similarity.comparison import Conflict
from .context import Context, needs_support
from .restatements import Contradiction

_MOST_SENTENCES = 50  # for each measure, which keeps the time linear


def misplaced_amount(words: list[Word], context: Context) -> Contradiction | None:
    """No sentence of the context with the amount has the subject, and one with another has."""
    subject = {word.key for word in words if _names_a_subject(word) and word.key in context.terms}
    for index, word in enumerate(words):
        measured = context.by_measure.get(word.measure, [])
        if not subject or len(measured) > _MOST_SENTENCES:
            continue
        on_subject = [
            (sentence, place) for sentence, place in measured if subject <= context.keys[sentence]
        ]
        amounts = {context.sentences[sentence][place].amount for sentence, place in on_subject}
        if amounts and word.amount not in amounts:
            sentence, place = on_subject[0]
            return Contradiction(
                Conflict(NUMBER, index, place), sentence, context.sentences[sentence]
            )
    return None


def _names_a_subject(word: Word) -> bool:
    return needs_support(word) and word.kind != NUMBER
