"""One entry of a keyword list, and how to read such a list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ...text.boundaries import merged
from ...text.folding import Span
from ...text.search import Phrase

_FLAG_LETTERS = {
    re.ASCII: "a",
    re.IGNORECASE: "i",
    re.MULTILINE: "m",
    re.DOTALL: "s",
    re.VERBOSE: "x",
}


class _Pattern:
    """A keyword that is looked for in the text as it is."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern

    def is_in(self, text: str) -> bool:
        return self._pattern.search(text) is not None

    def spans(self, text: str) -> list[Span]:
        return [match.span() for match in self._pattern.finditer(text)]

    def one_span(self, text: str) -> Span:
        return next(self._pattern.finditer(text)).span()


class Keyword:
    """A string, a number or a pattern, or several of which any will do."""

    __slots__ = ("_matchers", "exact", "label", "options")  # a case file may hold 100,000 of them

    def __init__(self, given: Any, exact: bool) -> None:
        self.exact = exact
        if isinstance(given, (tuple, list, set, frozenset)):
            if not given:
                raise ValueError("a tuple of keywords is empty; name at least one alternative")
            self.options = tuple(given)
            self._matchers = [_matcher(option, exact) for option in given]
            self.label: Any = [_label(option) for option in given]
        else:
            self.options = (given,)
            self._matchers = [_matcher(given, exact)]
            self.label = _label(given)

    def is_in(self, text: str) -> bool:
        for matcher in self._matchers:  # noqa: SIM110 (a generator doubles the time)
            if matcher.is_in(text):
                return True
        return False

    def spans(self, text: str) -> list[Span]:
        """Every hit in `text`, with the ending that its word has there."""
        return merged(span for matcher in self._matchers for span in matcher.spans(text))

    def one_span(self, text: str) -> Span | None:
        """One hit, which is quicker to find than all of them."""
        for matcher in self._matchers:
            if matcher.is_in(text):
                return matcher.one_span(text)
        return None

    def __str__(self) -> str:
        return " or ".join(
            f"/{option.pattern}/" if isinstance(option, re.Pattern) else repr(option)
            for option in self.options
        )


def _matcher(option: object, exact: bool) -> Phrase | _Pattern:
    if isinstance(option, str):
        if exact and option:
            return _Pattern(re.compile(re.escape(option)))
        phrase = Phrase(option)
        if not phrase.folded:
            raise ValueError(f"the keyword {option!r} is empty, so any answer holds it; remove it")
        return phrase
    if isinstance(option, (int, float)) and not isinstance(option, bool):
        return _matcher(str(option), exact)
    if isinstance(option, re.Pattern):
        if not option.pattern:
            raise ValueError("a keyword's pattern is empty, so any answer holds it; remove it")
        return _Pattern(option)
    raise TypeError(
        f"a keyword is a string, a number, a compiled pattern or a tuple of these, not {option!r}"
    )


def _label(option: Any) -> Any:
    """The option as JSON can hold it, for the trace."""
    if not isinstance(option, re.Pattern):
        return option
    flags = "".join(letter for flag, letter in _FLAG_LETTERS.items() if option.flags & flag)
    return {"pattern": f"(?{flags}){option.pattern}" if flags else option.pattern}


def from_label(label: Any) -> Keyword:
    """The keyword that a label in the trace stands for."""
    labels = label if isinstance(label, list) else [label]
    options = [re.compile(one["pattern"]) if isinstance(one, dict) else one for one in labels]
    return Keyword(options, exact=False)


def parse_keywords(keywords: Any, exact: bool = False) -> list[Keyword]:
    """Validate a list of keywords, or a single one. Those that are parsed already are kept."""
    if not isinstance(keywords, list):
        if isinstance(keywords, Mapping):
            raise TypeError("keywords is a mapping; pass a list of its keys or of its values")
        if isinstance(keywords, (str, bytes)) or not isinstance(keywords, Iterable):
            keywords = [keywords]
    parsed = [
        _parse_string(given, exact) if type(given) is str else _parse_other(given, exact)
        for given in keywords
    ]
    if not parsed:
        raise ValueError("keywords is empty, so the check could never fail; name at least one")
    return parsed


def _parse_other(given: Any, exact: bool) -> Keyword:
    return given if type(given) is Keyword else Keyword(given, exact)


_parse_string = lru_cache(maxsize=256)(Keyword)  # the cases of a file share many keywords
