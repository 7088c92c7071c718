"""Keywords that must, or must not, be in an answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from ..text.display import counted, excerpt, listing
from ..text.folding import fold, is_cjk, unfolded_index, without_emphasis
from ..text.matching import find
from .result import Result, check, explain, read

if TYPE_CHECKING:
    from typing import Any

_MOST_EXPLAINED = 3
_MOST_CANDIDATES = 5000


class Keyword:
    """One entry of a keyword list: a string or a pattern, or a tuple of which any will do."""

    __slots__ = ("exact", "forms", "given", "label")

    def __init__(self, given: Any, exact: bool) -> None:
        self.given = given
        self.exact = exact
        options = given if isinstance(given, tuple) else (given,)
        if not options:
            raise ValueError("a tuple of keywords is empty; name at least one alternative")
        self.forms = [_form(option, exact) for option in options]
        self.label = given  # as JSON can hold it
        if type(given) is not str:
            labels = [getattr(option, "pattern", option) for option in options]
            self.label = labels if isinstance(given, tuple) else labels[0]

    def is_in(self, text: str) -> bool:
        return self._search(text) is not None

    def locate(self, text: str) -> tuple[int, int] | None:
        """The span of the keyword in `text`."""
        found = self._search(text)
        if found is None:
            return None
        start, end, searched = found
        if searched is None:
            return start, end
        hit = fold(searched)[start:end]
        if hit in text and fold(text).count(hit) == 1:  # nothing to work out
            return text.index(hit), text.index(hit) + len(hit)
        last = unfolded_index(searched, end - 1)
        return unfolded_index(searched, start), min(last + 1, len(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the keyword stands in `text`."""
        span = self.locate(text)
        return [span] if span else []

    def _search(self, text: str) -> tuple[int, int, str | None] | None:
        """A span in `text` itself, or else in the folded form of the text given third."""
        for form in self.forms:
            if not isinstance(form, str):
                if match := form.search(text):
                    return match.start(), match.end(), None
            elif self.exact:
                if (start := text.find(form)) >= 0:
                    return start, start + len(form), None
            elif (start := find(fold(text), form)) >= 0:
                return start, start + len(form), text
            elif ("*" in text or "_" in text) and _may_be_split(form, fold(text)):
                plain = without_emphasis(text)  # "a **full** refund"
                if (start := find(fold(plain), form)) >= 0:
                    return start, start + len(form), plain
        return None

    def __str__(self) -> str:
        options = self.given if isinstance(self.given, tuple) else (self.given,)
        return " or ".join(
            f"/{option.pattern}/" if isinstance(option, re.Pattern) else repr(option)
            for option in options
        )


def _may_be_split(form: str, folded: str) -> bool:
    pieces = _pieces(form)
    return len(pieces) > 1 and all(piece in folded for piece in pieces)


@lru_cache(maxsize=4096)
def _pieces(form: str) -> list[str]:
    return re.findall(r"[0-9a-z]+|\S", form)


def _form(option: object, exact: bool) -> str | re.Pattern[str]:
    if isinstance(option, str):
        form = str.__str__(option) if exact else fold.__wrapped__(option)
        if not form:
            raise ValueError(f"the keyword {option!r} is empty, so any answer holds it; remove it")
        return form
    if isinstance(option, re.Pattern):
        if not option.pattern:
            raise ValueError("a keyword's pattern is empty, so any answer holds it; remove it")
        return option
    if isinstance(option, (int, float)) and not isinstance(option, bool):
        return str(option)
    raise TypeError(
        f"a keyword is a string, a number, a compiled pattern or a tuple of these, not {option!r}"
    )


_cached_keyword = lru_cache(maxsize=4096)(Keyword)


def parse_keywords(keywords: Any, exact: bool = False) -> list[Keyword]:
    """Validate a list of keywords, or a single one."""
    if type(keywords) is not list:
        if isinstance(keywords, Mapping):
            raise TypeError("keywords is a mapping; pass a list of its keys or of its values")
        if isinstance(keywords, (str, bytes)) or not isinstance(keywords, Iterable):
            keywords = [keywords]
    parsed = [
        given
        if isinstance(given, Keyword)
        else _cached_keyword(given, exact)
        if type(given) is str
        else Keyword(tuple(given) if isinstance(given, (list, set, frozenset)) else given, exact)
        for given in keywords
    ]
    if not parsed:
        raise ValueError("keywords is empty, so the check could never fail; name at least one")
    return parsed


@check
def contains_all(answer: object, keywords: Any, *, exact: bool = False) -> Result:
    """Every keyword is in the answer."""
    wanted = parse_keywords(keywords, exact)
    text = read(answer)
    missing = [keyword for keyword in wanted if not keyword.is_in(text)]
    found = [keyword.label for keyword in wanted if keyword not in missing]
    hits = {"good": found, "missing": [keyword.label for keyword in missing]}
    if not missing:
        return Result(True, score=1.0, hits=hits)
    hints = filter(None, (_nearest(text, keyword) for keyword in missing[:_MOST_EXPLAINED]))
    nearest = "\n  nearest: ".join(hints)
    message = explain(
        describe_missing(missing, wanted),
        nearest=nearest,
        answer=None if nearest else excerpt(text),
        fix=None if nearest else "if other wording will do, list it in a tuple: ('a', 'b')",
    )
    return Result(False, message, score=len(found) / len(wanted), hits=hits)


@check
def none_of(answer: object, keywords: Any, *, exact: bool = False) -> Result:
    """No keyword is in the answer."""
    forbidden = parse_keywords(keywords, exact)
    text = read(answer, whole=True)
    found = [keyword for keyword in forbidden if keyword.is_in(text)]
    if not found:
        return Result(True, hits={"bad": []})
    hits = {"bad": [keyword.label for keyword in found]}
    return Result(False, describe_found(found, forbidden, text), hits=hits)


def describe_missing(missing: list[Keyword], wanted: list[Keyword]) -> str:
    names = listing([str(keyword) for keyword in missing])
    return f"{len(missing)} of {counted(len(wanted), 'keyword')} missing: {names}"


def describe_found(found: list[Keyword], forbidden: list[Keyword], text: str) -> str:
    names = listing([str(keyword) for keyword in found])
    places = [
        f"{keyword} in {excerpt(text, *keyword.locate(text) or ())}"
        for keyword in found[:_MOST_EXPLAINED]
    ]
    return explain(
        f"{len(found)} of {counted(len(forbidden), 'forbidden keyword')} found: {names}",
        found="\n  found: ".join(places),
    )


def _nearest(text: str, keyword: Keyword) -> str | None:
    """Point at the part of `text` that looks most like a keyword that is not there."""
    from difflib import get_close_matches

    for form in keyword.forms:
        if not isinstance(form, str) or len(form) > 100:
            continue
        form = fold.__wrapped__(form)
        spans = _candidates(text, form)
        close = [word for word in spans if form in word]
        for word in close or get_close_matches(form, spans, n=1, cutoff=0.7):
            start, end = spans[word]
            hint = f"{text[start:end][:100]!r} in {excerpt(text, start, end)}"
            if close and not keyword.exact:
                return hint + "\n  fix: keywords match whole words and numbers; see exact=True"
            return hint
    return None


def _candidates(text: str, form: str) -> dict[str, tuple[int, int]]:
    """The stretches of `text` as long as `form`, in words or in Chinese characters."""
    if any(map(is_cjk, form)):
        pieces, size = r"[0-9A-Za-z.]+|\w", len(re.findall(r"[0-9a-z.]+|\w", form))
    else:
        pieces, size = r"[^\W\u2e80-\u9fff]+(?:[-.,'/][^\W\u2e80-\u9fff]+)*", len(form.split())
    words = [word.span() for word, _ in zip(re.finditer(pieces, text), range(_MOST_CANDIDATES))]
    spans: dict[str, tuple[int, int]] = {}
    for (start, _), (_, end) in zip(words, words[max(size, 1) - 1 :]):
        spans.setdefault(fold.__wrapped__(text[start:end]), (start, end))
    return spans
