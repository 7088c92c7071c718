"""The length of an answer, in characters, words and sentences."""

from __future__ import annotations

from typing import NamedTuple

from ..text.display import counted, excerpt
from ..text.folding import has_cjk, is_cjk, without_list_numbers
from .result import Bounds, Result, check, explain, read

_WORD_BREAKS = "—…，；：！？（）|"  # these part two words even without a space


class _Limit(NamedTuple):
    unit: str
    least: int
    most: int | None

    def is_exceeded_by(self, count: int) -> bool:
        return self.most is not None and count > self.most

    def __str__(self) -> str:
        if self.most is None:
            return f"at least {counted(self.least, self.unit)}"
        if self.least == self.most:
            return f"exactly {counted(self.most, self.unit)}"
        if self.least:
            return f"{self.least:,} to {counted(self.most, self.unit)}"
        return f"at most {counted(self.most, self.unit)}"


@check
def length(
    answer: object,
    *,
    chars: Bounds | None = None,
    words: Bounds | None = None,
    sentences: Bounds | None = None,
) -> Result:
    """Each count given is within its maximum, or its `(min, max)` where either may be None.

    Characters are those of the trimmed answer. Words are counted as a word processor does: what
    stands between spaces is one, and so is each Chinese character (字数). Punctuation, emoji and
    list markers are no words.
    """
    given = [
        ("chars", "character", chars),
        ("words", "word", words),
        ("sentences", "sentence", sentences),
    ]
    limits = [_limit(name, unit, bounds) for name, unit, bounds in given if bounds is not None]
    if not limits:
        raise ValueError(
            "no limit is given, so the check could never fail; set chars, words or sentences"
        )
    text = read(answer).strip()
    faults = []
    for limit in limits:
        count = _count(limit.unit, text)
        if count < limit.least or limit.is_exceeded_by(count):
            faults.append(_describe(text, limit, count))
    if not faults:
        return Result(True)
    fix = "state the limit in the prompt, or widen it here"
    return Result(False, explain("\n".join(faults), answer=excerpt(text), fix=fix))


def _limit(name: str, unit: str, bounds: object) -> _Limit:
    pair = bounds if isinstance(bounds, (tuple, list)) else (None, bounds)
    if len(pair) != 2 or any(type(end) not in (int, type(None)) for end in pair):
        raise TypeError(f"{name} is a whole number or a pair (min, max), not {bounds!r}")
    limit = _Limit(unit, pair[0] or 0, pair[1])
    if limit.least < 0 or limit.is_exceeded_by(limit.least):
        raise ValueError(f"{name}={bounds!r} can never be met; give 0 <= min <= max")
    if not limit.least and limit.most is None:
        raise ValueError(f"{name}={bounds!r} could never fail; give a minimum or a maximum")
    return limit


def _count(unit: str, text: str) -> int:
    if unit == "character":
        return len(text)
    if unit == "word":
        return _count_words(text)
    return len(_sentences(text))


def _count_words(text: str) -> int:
    text = without_list_numbers(text)
    spaced = dict.fromkeys(map(ord, _WORD_BREAKS), " ")
    # Any letter will do for a Chinese character, and a million pieces "w" share one string.
    for char in filter(is_cjk, set(text)):
        spaced[ord(char)] = " w " if char.isalnum() else " "
    pieces = text.translate(spaced).split()
    return sum(piece.isalnum() or any(map(str.isalnum, piece)) for piece in pieces)


def _sentences(text: str) -> list[str]:
    from ..text.sentences import split_sentences  # its patterns take 2 ms to compile

    return split_sentences(text)


def _describe(text: str, limit: _Limit, count: int) -> str:
    headline = f"expected {limit}, found {count:,}"
    if limit.unit == "sentence" and limit.is_exceeded_by(count):
        return explain(headline, extra=excerpt(_sentences(text)[limit.most or 0]))
    if limit.unit == "word" and has_cjk(text):
        return explain(headline, note="each Chinese character is a word")
    return headline
