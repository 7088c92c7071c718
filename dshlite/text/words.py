"""Read a text as words, phrases, numbers with their units, IDs and pauses.

Chinese is read by single characters, but for the words that the word lists hold.
"""

from __future__ import annotations

from functools import lru_cache

from .folding import clean, is_cjk
from .lexicon import FULL_WEIGHT, KNOWN, NUMBER, PAUSE, UNITS, WORD, Word, look_up
from .numbers import read_number, spell
from .pieces import hour, month, read_pieces
from .units import CURRENCIES

_END = Word("", "", PAUSE, 0)
_MINUS = ("-", "minus", "negative", "负", "零下")
_LONGEST_PHRASE = 4
_LONGEST_NUMBER = 16
_UNIT_WEIGHT = 0.6
_ONE_WEIGHT = 0.1  # "one" and 一 are mostly an article or a pronoun
_NUMBER_WEIGHT = 2.0


def read_words(text: str) -> list[Word]:
    """The words of `text` in order. A pause stands for each mark that ends a clause, and last."""
    pieces = read_pieces(clean(text))
    pieces.append(_END)
    words: list[Word] = []
    end = 0
    for index, word in enumerate(pieces):
        if index < end:
            continue
        if word.opens and pieces[index + 1].base in word.opens:
            word, end = _read_phrase(pieces, index)
        if word.kind is NUMBER:
            end = _read_amount(pieces, index, words)
        elif word.unit and words and words[-1].base in ("a", "an"):
            words[-1] = _amount(_joined([words[-1], word]), 1, word.unit)
        else:
            words.append(word)
    return words


def has_words(words: list[Word]) -> bool:
    return any(word.weight for word in words)


def locate(text: str, words: list[Word], index: int) -> tuple[str, int, int]:
    """The cleaned `text`, and about where in it `words[index]` starts and ends."""
    text = clean(text)
    start = end = 0
    for word in words[: index + 1]:
        opening = word.text.partition(" ")[0]
        found = text.find(opening, end, end + len(opening) + 200)
        if found >= 0:
            start, end = found, found + len(opening)
    return text, start, end


def _joined(words: list[Word]) -> str:
    text = words[0].text
    for word in words[1:]:
        spaced = text[-1:].isalnum() and word.text[:1].isalnum()
        text += " " * (spaced and not is_cjk(max(text[-1], word.text[0]))) + word.text
    return text


def _read_phrase(pieces: list[Word], start: int) -> tuple[Word, int]:
    """The longest listed phrase at `start`, or else the single word; and where it ends."""
    first = pieces[start]
    if first.opens and pieces[start + 1].base in first.opens:
        joint = "" if first.base >= "\u2e80" else "_"
        bases = [word.base for word in pieces[start : start + _LONGEST_PHRASE] if word.base]
        for size in range(len(bases), 1, -1):
            entry = joint.join(bases[:size])
            if entry in KNOWN:
                text = _joined(pieces[start : start + size]) if joint else entry
                return look_up(text, entry), start + size
    return first, start + 1


def _read_amount(pieces: list[Word], start: int, words: list[Word]) -> int:
    """Add the number at `start` to `words`, with its sign and unit; return where it ends."""
    value, taken = read_number([word.base for word in pieces[start : start + _LONGEST_NUMBER]])
    if not taken:  # 百 or 万 in an ordinary word
        words.append(Word(pieces[start].text, pieces[start].key))
        return start + 1
    end = start + taken
    written = pieces[start:end]
    following, after = _read_phrase(pieces, end)
    if following.base == "月" and value in range(1, 13):
        words.append(month(_joined([*written, following]), int(value)))
        return after
    if following.base == "点" and value in range(25):
        digits, *half = hour(_joined(written), int(value))
        words += [_amount(digits.text, float(digits.key), None), *half]
        return after
    unit = _take_leading_unit(words, written)
    if following.unit and (unit is None or unit == following.unit):
        unit, end = following.unit, after
        written.append(following)
    elif following.base == "m" and unit:  # $5m
        value, end = value * 10**6, after
    if _take_minus(words, written):
        value = -value
        unit = unit or _take_leading_unit(words, written)
    words.append(_amount(_joined(written), value, unit))
    return end


def _take_leading_unit(words: list[Word], written: list[Word]) -> tuple[str, str, float] | None:
    """Move a currency, or 百分之, from the end of `words` to the start of `written`."""
    last = words[-1] if words else _END
    unit = UNITS["percent"] if last.base == "百分之" else last.unit
    if unit and last.kind is WORD and (unit[0] in CURRENCIES or last.base == "百分之"):
        written.insert(0, words.pop())
        return unit
    return None


def _take_minus(words: list[Word], written: list[Word]) -> bool:
    """Move a minus sign likewise. After another number it marks a range, as in 3天-5天."""
    if not words or words[-1].base not in _MINUS:
        return False
    if len(words) > 1 and (words[-2].kind is NUMBER or words[-2].choices and not words[-2].text):
        return False
    written.insert(0, words.pop())
    return True


@lru_cache(maxsize=1024)
def _amount(text: str, value: float, unit: tuple[str, str, float] | None) -> Word:
    is_article = value == 1 and not unit and not text.isdecimal()
    word = Word(text, spell(value), NUMBER, _ONE_WEIGHT if is_article else FULL_WEIGHT)
    word.terms = {"one": _ONE_WEIGHT} if is_article else {word.key: _NUMBER_WEIGHT}
    word.value, word.unit = value, unit
    if unit:
        word.terms[unit[0]] = _UNIT_WEIGHT
    return word
