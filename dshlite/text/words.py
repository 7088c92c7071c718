"""Read a text as words, phrases, numbers with their units, IDs and pauses.

Chinese is read by single characters, but for the words that the word lists hold.
"""

from __future__ import annotations

from functools import lru_cache

from .amounts import amount, read_amount
from .folding import clean, simplified
from .forms import standard_wording
from .lexicon import look_up
from .phrases import joined, read_phrase
from .pieces import read_pieces
from .word import END, NUMBER, Word
from .wordlists import portuguese

_CHARACTER = 0.7  # of a word
_LONGEST_GAP = 200  # characters of markup between two words


def standard_text(text: str) -> str:
    """`text` with its characters, dates, times and contractions each in one spelling."""
    return standard_wording(simplified(clean(text)))


@lru_cache(maxsize=8)  # a failure's message reads the same texts again
def read_words(text: str) -> list[Word]:
    """The words of `text` in order. A pause stands for each mark that ends a clause, and last.

    So every word has a neighbour on both sides: `words[-1]`, before the first, is that last pause.
    The list is shared, so it is never changed.
    """
    pieces = [*read_pieces(standard_text(text)), END]
    words: list[Word] = []
    done = 0
    for start in _joinable(pieces):
        if start >= done:
            words += pieces[done:start]
            done = _read_joined(pieces, start, words)
    words += pieces[done:]
    return _with_portuguese_no(words) if "no " in text else words


def _joinable(pieces: list[Word]) -> list[int]:
    """The indexes of the few pieces that may make one word with a neighbour."""
    return [
        index
        for index, (piece, following) in enumerate(zip(pieces, pieces[1:]))
        if following.base in piece.followers or piece.kind is NUMBER or piece.unit
    ]


def _read_joined(pieces: list[Word], start: int, words: list[Word]) -> int:
    """Add the phrase or amount at `start` to `words`, and return where it ends."""
    word, end = read_phrase(pieces, start)
    if pieces[start].kind is NUMBER:
        # 十分 is "very", but 十分钟 is ten minutes.
        if word.kind is NUMBER or read_phrase(pieces, start + 1)[0].unit:
            return read_amount(pieces, start, words)
    elif word.unit and _ends_with_one(words):
        word = amount(joined([words.pop(), word]), 1, word.unit)
    words.append(word)
    return end


def _ends_with_one(words: list[Word]) -> bool:
    """Whether the last word is the "a" of "a week", and not that of "$10 a week"."""
    if not words or words[-1].base not in ("a", "an"):
        return False
    is_rate = len(words) > 1 and (words[-2].kind is NUMBER or words[-2].text == "times")
    return not is_rate


def _with_portuguese_no(words: list[Word]) -> list[Word]:
    """In Portuguese, "no" is no negation."""
    if portuguese.OWN_WORDS.isdisjoint([word.text for word in words]):
        return words
    return [look_up(word.text, "em") if word.base == "no" else word for word in words]


def has_words(words: list[Word]) -> bool:
    return any(word.weight for word in words)


def length_in_words(words: list[Word]) -> float:
    """How many words these come to. Most Chinese words have two characters."""
    return sum(_CHARACTER if word.is_character else 1 for word in words if word.weight)


def clauses(words: list[Word]) -> list[tuple[int, int]]:
    """Where each clause starts and ends, without the pause or conjunction that ends it."""
    ends = [index for index, word in enumerate(words) if word.ends_clause]
    starts = [0, *(end + 1 for end in ends)]
    return list(zip(starts, ends))


def locate(text: str, words: list[Word], index: int) -> tuple[str, int, int]:
    """The cleaned `text`, and about where in it `words[index]` starts and ends."""
    text = clean(text)
    searched = simplified(text)
    start = end = 0
    for word in words[: index + 1]:
        opening = word.text.partition(" ")[0]
        found = searched.find(opening, end, end + len(opening) + _LONGEST_GAP)
        if found >= 0:
            start, end = found, found + len(opening)
    return text, start, end
