"""Find a keyword in an answer, in any spelling that a reader would call the same."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from .boundaries import whole_spans, words_in
from .endings import inflections, stem_of
from .folding import Span, fold, unfolded_spans, without_emphasis, without_list_numbers
from .numbers import NUMERALS

if TYPE_CHECKING:
    from .rewording import Rewording

_WORD_OR_ID = r"[^\W\d]+|[a-z]+-?[0-9]+"
_NEGATIONS = ("not", "cannot")  # these may be contracted


class Phrase:
    """A keyword that matches as whole words and numbers."""

    def __init__(self, keyword: str) -> None:
        self.folded = fold(keyword)

    def is_in(self, text: str) -> bool:
        folded = fold(text)
        if self.folded in folded and any(self._as_written(folded, self.folded)):
            return True
        return self._may_be_in(folded) and any(self._in_any_form(fold(self._plain(text))))

    def spans(self, text: str) -> list[Span]:
        """Every hit, as a span of `text` itself."""
        # A keyword may hold Markdown's marks, or be split by them: "a **full** refund".
        found = unfolded_spans(text, self._as_written(fold(text), self.folded))
        plain = self._plain(text)
        found += unfolded_spans(plain, merged(self._in_any_form(fold(plain))))
        return merged(found)

    def one_span(self, text: str) -> Span:
        """One hit in a text that has some, which is quicker to find than all of them."""
        as_written = next(self._as_written(fold(text), self.folded), None)
        spans = unfolded_spans(text, [as_written]) if as_written else self.spans(text)
        return spans[0]

    def _plain(self, text: str) -> str:
        """`text` without its Markdown: "two" is not in a list merely because it has an item 2."""
        return without_emphasis(without_list_numbers(text) if self._has_numerals else text)

    def _as_written(self, folded: str, form: str) -> Iterator[Span]:
        for start, end in whole_spans(folded, form):
            if not (self._has_numerals and self._rewording.cuts_a_number(folded, start)):
                yield start, end

    def _in_any_form(self, folded: str) -> Iterator[Span]:
        for form in inflections(self.folded):
            yield from self._as_written(folded, form)
        if self._has_other_wordings:
            yield from self._rewording.spans(folded)

    def _may_be_in(self, folded: str) -> bool:
        """Rule most texts out quickly: every form of the keyword holds all of its clues."""
        return all(map(folded.__contains__, self._clues))

    @cached_property
    def _clues(self) -> list[str]:
        words = self._rewording.fixed_words if self._has_other_wordings else self._words
        return [stem_of(word) for word in words]

    @cached_property
    def _words(self) -> list[str]:
        return words_in(self.folded)

    @cached_property
    def _has_numerals(self) -> bool:
        return not NUMERALS.isdisjoint(self._words)

    @cached_property
    def _has_other_wordings(self) -> bool:
        is_one_word = re.fullmatch(_WORD_OR_ID, self.folded) and self.folded not in _NEGATIONS
        return self._has_numerals or not is_one_word

    @cached_property
    def _rewording(self) -> Rewording:
        from .rewording import Rewording  # a test whose keywords are plain words never loads it

        return Rewording(self.folded)


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one."""
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            apart[-1] = apart[-1][0], max(end, apart[-1][1])
        else:
            apart.append((start, end))
    return apart
