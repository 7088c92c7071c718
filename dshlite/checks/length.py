"""The length of an answer, in characters, words and sentences."""

from __future__ import annotations

from collections.abc import Callable

from ..text.display import counted, excerpt
from ..text.folding import has_cjk, is_cjk, without_list_numbers
from ..text.sentences import split_sentences
from .result import Bounds, Result, check, explain, failed, read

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
    given = {"chars": chars, "words": words, "sentences": sentences}
    limits = {name: _limit(name, bounds) for name, bounds in given.items() if bounds is not None}
    if not limits:
        raise ValueError("no limit is given, so it could never fail; set chars, words or sentences")
    text = read(answer).strip()
    faults = [_fault(text, name, *limit) for name, limit in limits.items()]
    if not any(faults):
        return Result(True)
    fix = "state the limit in the prompt, or widen it here"
    return failed("\n".join(filter(None, faults)), answer=excerpt(text), fix=fix)


def _limit(name: str, bounds: object) -> tuple[int, int | None]:
    pair = bounds if isinstance(bounds, (tuple, list)) else (None, bounds)
    if len(pair) != 2 or any(type(end) not in (int, type(None)) for end in pair):
        raise TypeError(f"{name} is a whole number or a pair (min, max), not {bounds!r}")
    least, most = pair[0] or 0, pair[1]
    if least < 0 or (most is not None and least > most):
        raise ValueError(f"{name}={bounds!r} can never be met; give 0 <= min <= max")
    if not least and most is None:
        raise ValueError(f"{name}={bounds!r} could never fail; give a minimum or a maximum")
    return least, most


def _fault(text: str, name: str, least: int, most: int | None) -> str | None:
    unit, count_in = _UNITS[name]
    count = count_in(text)
    if least <= count and (most is None or count <= most):
        return None
    if most is None:
        wanted = f"at least {counted(least, unit)}"
    elif least == most:
        wanted = f"exactly {counted(most, unit)}"
    else:
        wanted = (f"{least:,} to " if least else "at most ") + counted(most, unit)
    note = "each Chinese character is a word" if name == "words" and has_cjk(text) else None
    return explain(f"expected {wanted}, found {count:,}", note=note)


def _count_words(text: str) -> int:
    text = without_list_numbers(text)
    spaced = dict.fromkeys(map(ord, _WORD_BREAKS), " ")
    # Any letter will do for a Chinese character, and a million pieces "w" share one string.
    for char in filter(is_cjk, set(text)):
        spaced[ord(char)] = " w " if char.isalnum() else " "
    pieces = text.translate(spaced).split()
    return sum(piece.isalnum() or any(map(str.isalnum, piece)) for piece in pieces)


# What each limit counts, and how.
_UNITS: dict[str, tuple[str, Callable[[str], int]]] = {
    "chars": ("character", len),
    "words": ("word", _count_words),
    "sentences": ("sentence", lambda text: len(split_sentences(text))),
}
