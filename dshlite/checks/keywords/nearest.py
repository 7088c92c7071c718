"""Point at the part of an answer that looks most like a keyword which is not there."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...text.display import excerpt
from ...text.folding import Span, fold, is_cjk, unfolded_spans
from .keyword import Keyword

_LONGEST_KEYWORD = 100
_MOST_PLACES = 8  # that are tried for each end of a keyword
_LEAST_LIKENESS = 0.7
_REACH = 30  # how far a stretch may grow, to take in the whole of a word
_REST_OF_WORD = re.compile(r"[a-zà-ɏ0-9]*(?:[-.,'/][a-zà-ɏ0-9]+)*")


def nearest(text: str, keyword: Keyword) -> str | None:
    folded = fold(text)
    for option in keyword.options:
        form = "" if isinstance(option, re.Pattern) else fold(str(option))
        if not 0 < len(form) <= _LONGEST_KEYWORD:
            continue
        start = folded.find(form)
        if start >= 0:
            hint = _quote(text, _whole_words(folded, start, start + len(form)))
            remedy = "\n  fix: keywords match whole words and numbers; see exact=True"
            return hint if keyword.exact else hint + remedy
        if span := _most_alike(folded, form):
            return _quote(text, span)
    return None


def _quote(text: str, folded_span: Span) -> str:
    ((start, end),) = unfolded_spans(text, [folded_span])
    return f"{text[start:end]!r} in {excerpt(text, start, end)}"


def _most_alike(folded: str, form: str) -> Span | None:
    best, best_likeness = None, _LEAST_LIKENESS
    for start in _likely_starts(folded, form):
        first, last = _whole_words(folded, start, start + len(form))
        likeness = _likeness(form, folded[first:last])
        if likeness > best_likeness:
            best, best_likeness = (first, last), likeness
    return best


def _likely_starts(folded: str, form: str) -> Iterator[int]:
    """A near miss keeps one half of the keyword, and `str.find` gets there quickly."""
    half = max(2, len(form) // 2)
    for offset in (0, len(form) - half):
        place = -1
        for _ in range(_MOST_PLACES):
            place = folded.find(form[offset : offset + half], place + 1)
            if place < 0:
                break
            yield max(0, place - offset)


def _whole_words(folded: str, start: int, end: int) -> Span:
    """Widen a stretch to the ends of its words. A word that it barely touches is dropped."""
    stretch = folded[start:end]
    if len(stretch) > 3 and " " in stretch[:2]:
        start += stretch.index(" ") + 1
    if len(stretch) > 3 and " " in stretch[-2:]:
        end -= len(stretch) - stretch.rindex(" ")
    end = min(end, len(folded))
    if not is_cjk(folded[start]):
        start -= _length_of_word(folded[max(0, start - _REACH) : start][::-1])
    if not is_cjk(folded[end - 1]):
        end += _length_of_word(folded[end : end + _REACH])
    return start, end


def _length_of_word(text: str) -> int:
    word = _REST_OF_WORD.match(text)
    return word.end() if word else 0


def _likeness(first: str, second: str) -> float:
    """The share of their characters that two strings have in common."""
    shared = sum(min(first.count(char), second.count(char)) for char in set(first))
    return 2 * shared / (len(first) + len(second))
