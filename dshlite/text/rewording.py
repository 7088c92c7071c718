"""Find a keyword that a text words another way: "30 days" in "a thirty-day window"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from .boundaries import merged, whole_spans, word_starts, words_in
from .endings import inflections, stem_of
from .folding import RECENT_TEXTS, Span
from .forms import rewritten
from .forms.contractions import CONTRACTED_WORDS, find_contractions
from .forms.dates import find_dates
from .forms.numerals import find_numbers
from .forms.rewrite import Finder, Rewritten
from .forms.times import find_times
from .numbers import NUMERALS
from .spellings import spellings_of

# By itself, a one is as often a pronoun or an article, so it matches only its own spelling.
_LONE_ONES = ("1", "one", "一")
_LONGEST_REWRITES = 80  # characters by which another wording may be longer than the keyword
_HYPHEN_BEFORE_WORD = r"-(?<=[a-z0-9%].)(?=[a-z])"


class Rewording:
    """A folded keyword in its standard spelling, to find in the standard spelling of a text.

    Only the kinds of form that the keyword has are rewritten, so 21 is never found in "9 pm".
    """

    def __init__(self, keyword: str) -> None:
        self._finders = _finders_for(keyword)
        standard, text = _standard(keyword, self._finders)
        self._forms = [form for spelling in spellings_of(text) for form in inflections(spelling)]
        stems = map(stem_of, _words_outside(standard, keyword))
        self.clues = [stem for stem in stems if all(stem in form for form in self._forms)]
        self._keyword = keyword

    def spans(self, folded: str) -> Iterator[Span]:
        for offset, limit in self._stretches(folded):
            for start, end in self._spans_in(folded[offset:limit]):
                may_be_cut = start == 0 and offset > 0  # a stretch can begin inside a word
                if not may_be_cut:
                    yield offset + start, offset + end

    def _stretches(self, folded: str) -> list[Span]:
        """Where the keyword could be: rewriting is slow, so only the text near a clue is read."""
        if not self.clues:
            return [(0, len(folded))]
        reach = len(self._keyword) + _LONGEST_REWRITES
        places = word_starts(folded, max(self.clues, key=len))
        return merged((max(0, place - reach), place + reach) for place in places)

    def _spans_in(self, folded: str) -> Iterator[Span]:
        standard, text = _standard(folded, self._finders)
        for form in self._forms:
            for start, end in whole_spans(text, form):
                if standard.left_over(end) != " not":  # "we can" is not in "we can't"
                    yield standard.original_span(start, end)

    def cuts_a_number(self, folded: str, start: int) -> bool:
        """Whether the keyword's own spelling is here only a part, as "thirty" of "thirty-one"."""
        return any(
            _numbers_in(folded).is_inside_a_rewrite(start + edge) for edge in self._number_edges
        )

    @cached_property
    def _number_edges(self) -> list[int]:
        """The keyword's start and end, where a number stands there."""
        edges = {edge for number in _numbers_in(self._keyword).rewrites for edge in number[:2]}
        return [edge for edge in (0, len(self._keyword)) if edge in edges]


@lru_cache(maxsize=RECENT_TEXTS)
def _standard(folded: str, finders: tuple[Finder, ...]) -> tuple[Rewritten, str]:
    """The rewritten text, and the same with spaces for hyphens, which moves no character."""
    standard = rewritten(folded, finders)
    return standard, re.sub(_HYPHEN_BEFORE_WORD, " ", standard.text)


def _numbers_in(folded: str) -> Rewritten:
    return _standard(folded, (find_numbers,))[0]


def _finders_for(keyword: str) -> tuple[Finder, ...]:
    words = words_in(keyword)
    finders: list[Finder] = []
    if keyword not in _LONE_ONES and any(word.isdigit() or word in NUMERALS for word in words):
        finders += [find for find in (find_dates, find_times, find_numbers) if any(find(keyword))]
    if not CONTRACTED_WORDS.isdisjoint(words) or any(find_contractions(keyword)):
        finders.append(find_contractions)
    return tuple(finders)


def _words_outside(standard: Rewritten, keyword: str) -> list[str]:
    """The keyword's words and characters that no rewrite touches, or could have made."""
    starts = [0, *(rewrite.end for rewrite in standard.rewrites)]
    ends = [*(rewrite.start for rewrite in standard.rewrites), len(keyword)]
    outside = " ".join(keyword[start:end] for start, end in zip(starts, ends))
    return [word for word in words_in(outside) if word not in CONTRACTED_WORDS]
