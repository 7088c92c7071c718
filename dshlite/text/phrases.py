"""Join the pieces of a text that the word lists hold as one: "log in", 退款."""

from __future__ import annotations

from functools import lru_cache

from .lexicon import CACHED_WORDS, look_up
from .tables import PHRASES, is_unspaced
from .word import Word

# The first pieces of every phrase, which tell the reader when to read on.
_OPENINGS = {pieces[:size] for pieces in PHRASES for size in range(2, len(pieces) + 1)}


def read_phrase(pieces: list[Word], start: int) -> tuple[Word, int]:
    """The longest listed phrase at `start`, or else the single piece; and where it ends."""
    end = start + 1
    bases: tuple[str, ...] = (pieces[start].base,)
    for index in range(start + 1, len(pieces)):
        bases += (pieces[index].base,)
        if bases not in _OPENINGS:
            break
        if bases in PHRASES:
            end = index + 1
    word = pieces[start] if end == start + 1 else _phrase(*pieces[start:end])
    return word, end


@lru_cache(maxsize=CACHED_WORDS)
def _phrase(*pieces: Word) -> Word:
    entry = PHRASES[tuple(piece.base for piece in pieces)]
    space = "" if is_unspaced(entry) else " "
    return look_up(space.join(piece.text for piece in pieces), entry)


def joined(words: list[Word]) -> str:
    """Write `words` out, with a space between two only where the script has one."""
    text = words[0].text
    for word in words[1:]:
        last, first = text[-1], word.text[0]
        if last.isalnum() and first.isalnum() and not is_unspaced(max(last, first)):
            text += " "
        text += word.text
    return text
