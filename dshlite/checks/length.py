"""The length of an answer, in characters, words and sentences."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..text.display import counted, excerpt
from ..text.folding import is_cjk
from .result import Result, check, explain, read

if TYPE_CHECKING:
    Bounds = int | tuple[int | None, int | None]

_LIST_MARKER = r"(?m)^[ \t]*\d{1,3}(?:[.)] |、)"
_WORD_BREAKS = "—…，；：！？（）|"  # these part two words even without a space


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
    given = {"character": chars, "word": words, "sentence": sentences}
    limits = {unit: _limits(unit, bounds) for unit, bounds in given.items() if bounds is not None}
    if not limits:
        raise ValueError(
            "no limit is given, so the check could never fail; set chars, words or sentences"
        )
    text = read(answer).strip()
    faults = []
    for unit, (low, high) in limits.items():
        found = _count(unit, text)
        if found < low or (high is not None and found > high):
            faults.append(_describe(text, unit, low, high, found))
    if not faults:
        return Result(True)
    fix = "state the limit in the prompt, or widen it here"
    return Result(False, explain("\n".join(faults), answer=excerpt(text), fix=fix))


def _limits(unit: str, bounds: object) -> tuple[int, int | None]:
    name = "chars" if unit == "character" else f"{unit}s"
    pair = bounds if isinstance(bounds, (tuple, list)) else (None, bounds)
    if len(pair) != 2 or any(type(limit) not in (int, type(None)) for limit in pair):
        raise TypeError(f"{name} is a whole number or a pair (min, max), not {bounds!r}")
    low, high = pair[0] or 0, pair[1]
    if low < 0 or (high is not None and high < low):
        raise ValueError(f"{name}={bounds!r} can never be met; give 0 <= min <= max")
    if not low and high is None:
        raise ValueError(f"{name}={bounds!r} could never fail; give a minimum or a maximum")
    return low, high


def _count_words(text: str) -> int:
    text = re.sub(_LIST_MARKER, "", text)
    present = set(text)
    chinese = {char for char in present if is_cjk(char)}
    spaced = {ord(char): " " for char in present.intersection(_WORD_BREAKS)}
    spaced.update({ord(char): f" {char} " for char in chinese})
    return sum(any(map(str.isalnum, piece)) for piece in text.translate(spaced).split())


def _sentences(text: str) -> list[str]:
    from ..text.sentences import split_sentences

    return split_sentences(text)


def _count(unit: str, text: str) -> int:
    if unit == "character":
        return len(text)
    return _count_words(text) if unit == "word" else len(_sentences(text))


def _describe(text: str, unit: str, low: int, high: int | None, found: int) -> str:
    if high is None:
        wanted = f"at least {counted(low, unit)}"
    else:
        start = "exactly" if low == high else f"{low:,} to" if low else "at most"
        wanted = f"{start} {counted(high, unit)}"
    is_over = unit == "sentence" and high is not None and found > high
    return explain(
        f"expected {wanted}, found {found:,}",
        extra=excerpt(_sentences(text)[high or 0]) if is_over else None,
        note="each Chinese character is a word"
        if unit == "word" and any(map(is_cjk, text))
        else None,
    )
