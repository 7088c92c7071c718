"""Read a text as words, phrases, numbers with their units, IDs and pauses.

Chinese is read by single characters, but for the words that the word lists hold.
"""

from __future__ import annotations

from functools import lru_cache

from .folding import clean, is_cjk
from .lexicon import FULL_WEIGHT, KNOWN, NUMBER, NUMBER_WEIGHT, PAUSE, UNITS, WORD, Word, look_up
from .numbers import NUMERALS, read_number, spell
from .pieces import clock, month, read_pieces
from .units import CURRENCIES

END = Word("", "", PAUSE, 0)
_MINUS = ("-", "minus", "negative", "负", "零下")
_CONTINUES_A_NUMBER = NUMERALS | {"and", "a", "an", "点", "个"}
_LARGEST_FIRST = sorted(set(UNITS.values()), key=lambda unit: -unit[2])
_LONGEST_PHRASE = 4
_LONGEST_NUMBER = 16
_UNIT_WEIGHT = 0.6
_ONE_WEIGHT = 0.1  # "one" and 一 are mostly an article or a pronoun


@lru_cache(maxsize=8)  # a failure's message reads the same texts again
def read_words(text: str) -> list[Word]:
    """The words of `text` in order. A pause stands for each mark that ends a clause, and last.

    The list is shared, so it is never changed.
    """
    pieces = read_pieces(clean(text))
    pieces.append(END)
    words: list[Word] = []
    end = 0
    for index, word in enumerate(pieces):
        if index < end:
            continue
        opens_a_phrase = word.opens and pieces[index + 1].base in word.opens
        # 十分 is "very", but 十分钟 is ten minutes.
        if opens_a_phrase and not (word.kind is NUMBER and _read_phrase(pieces, index + 1)[0].unit):
            word, end = _read_phrase(pieces, index)
        if word.kind is NUMBER:
            end = _read_amount(pieces, index, words)
        elif word.unit and words and words[-1].base in ("a", "an"):
            words[-1] = _amount(joined([words[-1], word]), 1, word.unit)
        else:
            words.append(word)
    return words


def has_words(words: list[Word]) -> bool:
    return any(word.weight for word in words)


def clauses(words: list[Word]) -> list[tuple[int, int]]:
    """Where each clause starts and ends, without the pause or conjunction that ends it."""
    ends = [index for index, word in enumerate(words) if word.ends_clause]
    return list(zip([0, *(end + 1 for end in ends)], ends))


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


def joined(words: list[Word]) -> str:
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
                text = (joint and " ").join([word.text for word in pieces[start : start + size]])
                return look_up(text, entry), start + size
    return first, start + 1


def _read_amount(pieces: list[Word], start: int, words: list[Word]) -> int:
    """Add the number at `start` to `words`, with its sign and unit; return where it ends."""
    value, taken = _read_number(pieces, start)
    if not taken:  # 百 or 万 as part of a word
        words.append(_ordinary(pieces[start].text))
        return start + 1
    end = start + taken
    written = pieces[start:end]
    following, after = _read_phrase(pieces, end)
    if following.base == "月" and value in range(1, 13):
        words.append(month(joined([*written, following]), int(value)))
        return after
    if following.base == "点" and value in range(25):
        minute, after = _read_minute(pieces, after)
        hours, *half = clock(joined(pieces[start:after]), value, minute)
        words += [_amount(hours.text, float(hours.key), None), *half]
        return after
    if following.text.lower() == "am":
        words += [_amount(joined(written), value, None), look_up(following.text, "a.m.")]
        return after
    unit = _take_leading_unit(words, written)
    if following.base in ("日", "号") and start and pieces[start - 1].base == "月":
        end = after  # a date, not so many days
    elif following.unit and (unit is None or unit == following.unit):
        unit, end = following.unit, after
        written.append(following)
    elif following.base in ("m", "b") and unit:  # $5m
        value, end = value * (10**6 if following.base == "m" else 10**9), after
    if _take_minus(words, written):
        value = -value
        unit = unit or _take_leading_unit(words, written)
    words.append(_amount(joined(written), value, unit))
    return end


def _read_number(pieces: list[Word], start: int) -> tuple[float, int]:
    size = _LONGEST_NUMBER if pieces[start + 1].base in _CONTINUES_A_NUMBER else 1
    return read_number(tuple([word.base for word in pieces[start : start + size]]))


def _read_minute(pieces: list[Word], start: int) -> tuple[float, int]:
    """The minutes of 三点半 or 3点30分, and where they end."""
    value, taken = _read_number(pieces, start) if pieces[start].kind is NUMBER else (0, 0)
    end = start + taken
    return 30 if value == 0.5 else value, end + (taken > 0 and pieces[end].base == "分")


def _take_leading_unit(words: list[Word], written: list[Word]) -> tuple[str, str, float] | None:
    """Move a currency, or 百分之, from the end of `words` to the start of `written`."""
    last = words[-1] if words else END
    unit = UNITS["percent"] if last.base == "百分之" else last.unit
    if unit and last.kind is WORD and (unit[0] in CURRENCIES or last.base == "百分之"):
        written.insert(0, words.pop())
        return unit
    return None


def _take_minus(words: list[Word], written: list[Word]) -> bool:
    """Move a minus sign likewise. After another number it marks a range, as in 3天-5天."""
    if not words or words[-1].base not in _MINUS:
        return False
    if len(words) > 1 and words[-2].kind is NUMBER:
        return False
    written.insert(0, words.pop())
    return True


@lru_cache(maxsize=1024)
def _amount(text: str, value: float, unit: tuple[str, str, float] | None) -> Word:
    is_article = value == 1 and not unit and not text.isdecimal()
    word = Word(text, spell(value), NUMBER, _ONE_WEIGHT if is_article else FULL_WEIGHT)
    word.terms = {"one": _ONE_WEIGHT} if is_article else {word.key: NUMBER_WEIGHT}
    word.value, word.unit = value, unit
    if unit:
        word.amount = spell(value * unit[2]), unit[1]
        count, name = _in_largest_unit(value, unit)
        word.terms = {spell(count): NUMBER_WEIGHT, name: _UNIT_WEIGHT}
    return word


@lru_cache(maxsize=64)
def _ordinary(text: str) -> Word:
    return Word(text, text)


def _in_largest_unit(value: float, unit: tuple[str, str, float]) -> tuple[float, str]:
    """14 days are 2 weeks, and 0.5 hours are 30 minutes."""
    for name, _, size in (other for other in _LARGEST_FIRST if other[1] == unit[1]):
        count = round(value * unit[2] / size, 9)
        if count and count.is_integer():
            return count, name
    return value, unit[0]
