"""A text in the strict form in which it can be said for sure to equal or to contradict another."""

from __future__ import annotations

import re

from ...text.scale import rounded_numbers
from ...text.word import ID, NUMBER, Word
from ...text.wordlists.roles import ARTICLES, NEGATION_HELPERS, PLAIN_NEGATIONS
from ...text.words import read_words, standard_text
from .comparison import Conflict
from .conflicts.figures import figure_difference, is_other_half_of_day
from .conflicts.negations import find_negations

# What the word reader passes over, and may matter.
_SYMBOLS = (
    r"""[^\w\s.,;:!?'"()。、$€¥₹%*-]""",  # £ too, since "5 pounds" may be a weight
    r"(?<!\w)-[A-Za-z]?|-(?!\w)",  # a dash, or the option -R; but not the hyphen of a word
    r"(?<=[\d )])\*(?=[\d (])",  # a product, but not Markdown's asterisks
    r"(?<=[a-z])[_.](?=[a-z])",  # user_id, config.json
    r"(?<![A-Za-z])(?:m[A-Z]|[KMG]b)\b",  # mW is not MW, and Mb is not MB
)
_FINAL_STOPS = ("", ".", "。", "!", "\n")
_FIGURE = "#"


class Statement:
    """Order, tense, modality, punctuation and symbols all count here. Articles do not."""

    def __init__(self, text: str) -> None:
        self.words = read_words(text)
        self._symbols = tuple(re.findall("|".join(_SYMBOLS), standard_text(text)))
        self._said = [index for index in range(len(self.words)) if not self._is_article(index)]
        while self._said and self.words[self._said[-1]].text in _FINAL_STOPS:
            self._said.pop()
        self._figures = [index for index in self._said if self.words[index].kind in (NUMBER, ID)]

    @property
    def form(self) -> tuple[str, ...]:
        """Equal for statements that surely say the same."""
        return (*(self.words[index].sense for index in self._said), *self._symbols)

    @property
    def frame(self) -> tuple[str, ...]:
        """Equal for statements that differ at most in their figures or in a plain negation."""
        words = [self.words[index] for index in self._said]
        frame = [
            _FIGURE if word.kind in (NUMBER, ID) else word.key
            for word in words
            if not _is_for_negating(word)
        ]
        return (*frame, *self._symbols)

    def sure_conflict(self, other: Statement) -> Conflict | None:
        """The figure or negation by which this contradicts `other`, if it has the same words."""
        if self.frame != other.frame or self._asks():
            return None
        ours, theirs = find_negations(self.words), find_negations(other.words)
        changed = [
            (i, j)
            for i, j in zip(self._figures, other._figures)
            if self.words[i].sense != other.words[j].sense
        ]
        if changed:
            return self._other_figure(other, changed) if len(ours) == len(theirs) else None
        if len(ours) + len(theirs) == 1:
            return Conflict("negation", min(ours, default=None), min(theirs, default=None))
        return None

    def _other_figure(self, other: Statement, changed: list[tuple[int, int]]) -> Conflict | None:
        """Figures in another order may be a list, and a rough one may be near enough."""
        ours = sorted(self.words[i].amount for i, _ in changed)
        theirs = sorted(other.words[j].amount for _, j in changed)
        if ours == theirs or rounded_numbers(self.words) or rounded_numbers(other.words):
            return None
        for i, j in changed:
            if _surely_differ(self.words[i], other.words[j]) and not self._is_marker(i):
                return Conflict(figure_difference(self.words[i], other.words[j]), i, j)
        return None

    def _is_article(self, index: int) -> bool:
        """The A of "plan A" is none, and "a few" is not "few"."""
        word, before = self.words[index], self.words[index - 1]
        if word.base not in ARTICLES:
            return False
        after = self.words[index + 1]
        is_label = not after.weight or (word.text == "A" and before.weight > 0)
        return not (is_label or after.text in ("few", "little"))

    def _is_marker(self, index: int) -> bool:
        """Whether a figure may only number a list item or a citation."""
        opens_an_item = (
            index == 0 and self.words[1].text in (".", ")", "、") and len(self._said) > 1
        )
        is_bare = self.words[index].kind == NUMBER and not self.words[index].unit
        return is_bare and (opens_an_item or "[" in self._symbols or "【" in self._symbols)

    def _asks(self) -> bool:
        return any(word.text == "?" for word in self.words)


def _is_for_negating(word: Word) -> bool:
    return word.base in PLAIN_NEGATIONS or word.base in NEGATION_HELPERS


def _surely_differ(one: Word, other: Word) -> bool:
    """Another unit may convert, and 5:00 may be 17:00."""
    if one.kind != other.kind:
        return False
    if one.kind == ID:
        return True
    is_other_amount = one.unit == other.unit and one.value != other.value
    return is_other_amount and not is_other_half_of_day(one, other)
