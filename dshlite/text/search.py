"""Find a keyword in an answer, in any spelling that a reader would call the same."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from .boundaries import merged, whole_spans, word_starts, words_in
from .endings import inflections, stem_of
from .folding import Span, fold, unfolded_spans, without_emphasis, without_list_numbers
from .numbers import NUMERALS

if TYPE_CHECKING:
    from .rewording import Rewording

_WORD_OR_ID = r"[^\W\d]+|[a-z]+-?[0-9]+"
_NEGATIONS = ("not", "cannot")  # these may be contracted
_RECENT_KEYWORDS = 1024


class Phrase:
    """A keyword that matches as whole words and numbers."""

    __slots__ = ("_has_numerals", "folded")  # a case file may hold 100,000 of them

    def __init__(self, keyword: str) -> None:
        self.folded = fold(keyword)
        self._has_numerals = not NUMERALS.isdisjoint(words_in(self.folded))

    def is_in(self, text: str) -> bool:
        folded = fold(text)
        if self.folded in folded and any(self._as_written(folded, self.folded)):
            return True
        for clue in _clues(self.folded):  # these rule most texts out quickly
            if clue not in folded or next(word_starts(folded, clue), None) is None:
                return False
        return any(self._in_any_form(fold(self._plain(text))))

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
        spans = whole_spans(folded, form)
        if not self._has_numerals:
            return spans
        rewording = _rewording(self.folded)
        return (span for span in spans if not rewording.cuts_a_number(folded, span[0]))

    def _in_any_form(self, folded: str) -> Iterator[Span]:
        for form in inflections(self.folded):
            yield from self._as_written(folded, form)
        if _has_other_wordings(self.folded):
            yield from _rewording(self.folded).spans(folded)


def _has_other_wordings(keyword: str) -> bool:
    is_one_word = re.fullmatch(_WORD_OR_ID, keyword) and keyword not in _NEGATIONS
    return not is_one_word or not NUMERALS.isdisjoint(words_in(keyword))


@lru_cache(maxsize=_RECENT_KEYWORDS)
def _clues(keyword: str) -> list[str]:
    """What every form of the keyword holds."""
    if _has_other_wordings(keyword):
        return _rewording(keyword).clues
    return [stem_of(word) for word in words_in(keyword)]


@lru_cache(maxsize=_RECENT_KEYWORDS)
def _rewording(keyword: str) -> Rewording:
    from .rewording import Rewording  # a test whose keywords are plain words never loads it

    return Rewording(keyword)
