"""Read a number as one word, together with its sign and its unit or currency."""

from __future__ import annotations

from functools import lru_cache

from .lexicon import look_up
from .numbers import NUMERALS, read_number, spell
from .phrases import joined, read_phrase
from .tables import UNITS
from .word import NUMBER, NUMBER_WEIGHT, WORD, Unit, Word, unlisted
from .wordlists.units import CURRENCIES

_MINUS = ("-", "minus", "negative", "负", "零下")
_CONTINUES_A_NUMBER = NUMERALS | {"and", "a", "an", "point", "点", "个"}
_LONGEST_NUMBER = 16  # pieces
_MONEY_SUFFIXES = {"m": 10**6, "b": 10**9}  # $5m
_MONTHS = "january february march april May june july august september october november december"
_YEARS = range(1000, 2200)
_NOT_A_COUNT = ("st", "2nd", "second", "rd", "th", "once", "twice")
_LARGEST_FIRST = sorted(set(UNITS.values()), key=lambda unit: unit.size, reverse=True)
_UNIT_WEIGHT = 0.6
_ONE_WEIGHT = 0.1  # "one" and 一 are mostly an article or a pronoun


def read_amount(pieces: list[Word], start: int, words: list[Word]) -> int:
    """Add the number at `start` to `words`, and return where it ends.

    A sign or currency that stands before the number is taken back out of `words`.
    """
    value, size = _read_number(pieces, start)
    if not size:  # a time of day, or 百 or 万 as part of a word
        piece = pieces[start]
        words.append(piece if ":" in piece.text else unlisted(piece.text, piece.text))
        return start + 1
    end = start + size
    written = pieces[start:end]
    following, after = read_phrase(pieces, end)
    if following.base == "月" and value in range(1, 13):
        words.append(look_up(joined([*written, following]), _MONTHS.split()[int(value) - 1]))
        return after
    unit = _take_leading_unit(words, written)
    if following.base == "年" and value in _YEARS:  # a date, not so many years
        end = after
    elif following.unit and unit in (None, following.unit):
        unit, end = following.unit, after
        written.append(following)
    elif following.base in _MONEY_SUFFIXES and unit:
        value, end = value * _MONEY_SUFFIXES[following.base], after
        written.append(following)
    if _take_minus(words, written):
        value = -value
        unit = unit or _take_leading_unit(words, written)  # $-5
    words.append(amount(joined(written), value, unit))
    return end


@lru_cache(maxsize=4096)
def amount(text: str, value: float, unit: Unit | None) -> Word:
    """The word for so many of `unit`, which is written as `text`."""
    is_article = value == 1 and not unit and text.isalpha()
    if is_article:
        word = unlisted(text, "1", NUMBER, _ONE_WEIGHT)
        word.terms = {"one": _ONE_WEIGHT}
    else:
        word = unlisted(text, spell(value), NUMBER)
        word.terms = {word.key: NUMBER_WEIGHT}
    word.value, word.unit = value, unit
    if unit:
        count, name = _in_largest_unit(value, unit)
        word.terms = {spell(count): NUMBER_WEIGHT, name: _UNIT_WEIGHT}
        word.sense = f"{spell(count)} {name}"
    elif text.lower().endswith(_NOT_A_COUNT):  # "third" is "3rd", but not "three"
        word.sense += text[-2:].lower()
    elif "." in text and text.endswith("0"):  # version 3.10 is not 3.1
        word.sense = text
    return word


def _read_number(pieces: list[Word], start: int) -> tuple[float, int]:
    size = _LONGEST_NUMBER if pieces[start + 1].base in _CONTINUES_A_NUMBER else 1
    return read_number(tuple([word.base for word in pieces[start : start + size]]))


def _take_leading_unit(words: list[Word], written: list[Word]) -> Unit | None:
    """Move a currency, or 百分之, from the end of `words` to the start of `written`."""
    if not words or words[-1].kind != WORD:
        return None
    unit = words[-1].unit
    if words[-1].base == "百分之":
        unit = UNITS["percent"]
    elif not unit or unit.name not in CURRENCIES:
        return None
    written.insert(0, words.pop())
    return unit


def _take_minus(words: list[Word], written: list[Word]) -> bool:
    """Move a minus sign likewise. After another number it marks a range, as in 3天-5天."""
    if not words or words[-1].base not in _MINUS:
        return False
    if len(words) > 1 and words[-2].kind == NUMBER:
        return False
    written.insert(0, words.pop())
    return True


def _in_largest_unit(value: float, unit: Unit) -> tuple[float, str]:
    """14 days are 2 weeks, and 0.5 hours are 30 minutes."""
    for other in _LARGEST_FIRST:
        if other.measure == unit.measure:
            count = round(value * unit.size / other.size, 9)
            if count.is_integer():
                return count, other.name
    return value, unit.name
