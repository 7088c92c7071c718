"""Cut a text into single words, characters, figures and marks, each read without its neighbours."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from itertools import chain

from .lexicon import (
    CACHED_WORDS,
    FULL_WEIGHT,
    ID,
    LINK,
    NUMBER,
    NUMBER_WEIGHT,
    PAUSE,
    Word,
    look_up,
)
from .numbers import parse_digits, spell

_PAUSES = ",.;:!?()|\n。、—"
# Alphabets with their vowel signs and accents, which `\w` leaves out, less their punctuation.
_LETTERS = "À-ÖØ-öø-\u0588\u05d0-\u05ea\u0620-\u0669\u066e-\u06d3\u0900-\u0963\u0966-\u1fff"
_MONTHS = "january february march april May june july august september october november december"
_DOMAINS = (".com", ".org", ".net", ".io", ".cn", ".gov", ".edu", ".ai", ".dev")
_SUFFIXES = {"am": "a.m.", "pm": "pm", "k": "thousand", "bn": "billion", "x": "倍"}
_ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")


@cache
def _pattern(letters: str) -> re.Pattern[str]:
    """Every run is bounded, so that no piece, and no entry of a cache, is large."""
    link = "https?://[!#-&*-;=?-Z_a-z~]{0,500}[A-Za-z0-9/]"
    run = f"[A-Za-z0-9{letters}]{{1,64}}"
    word = f"{run}(?:[-_.,:/@+']{run}){{0,20}}"
    of_a_number = r"°[CF]|-(?=[$€£¥]?\d)|(?<![\w.)])\.\d{1,9}|[<>≤≥]=?(?= ?[$€£¥]?\d)|[$€£¥₹%]"
    billions = r"(?<=[$€£¥])[\d.]{1,9}(?=[Bb]\b)"  # $4B, but seat 4B is an ID
    return re.compile(rf"{link}|{billions}|{word}|[^\W_]|{of_a_number}|[{_PAUSES}]")


def read_pieces(text: str) -> list[Word]:
    """Read `text`, which is already cleaned."""
    is_plain = text.isascii() or min(filter("À".__le__, text), default="\u2000") >= "\u2000"
    pieces = _pattern("" if is_plain else _LETTERS).findall(text)
    return list(chain.from_iterable(map(_read_piece, pieces)))


def month(text: str, number: int) -> Word:
    return look_up(text, _MONTHS.split()[number - 1])


def clock(text: str, hour: float, minute: float) -> tuple[Word, ...]:
    """A time of day as hours on the 12-hour clock, and its half of the day if that is known."""
    is_late = 12 < hour < 24
    hours = Word(text, spell(round(hour - 12 * is_late + minute / 60, 2)), NUMBER)
    if is_late or text[0] == "0":
        return hours, look_up("", "pm" if is_late else "a.m.")
    return (hours,)


@lru_cache(maxsize=CACHED_WORDS)
def _read_piece(piece: str) -> tuple[Word, ...]:
    """The words in one run of letters, digits and the marks that join them."""
    if piece in _PAUSES or piece == "-":
        return (Word(piece, piece, PAUSE, 0),)
    if piece.isalpha():
        return (look_up(piece),)
    digits = "0" + piece if piece[0] == "." else piece
    if parse_digits(digits) is not None:
        return (Word(piece, digits, NUMBER),)
    if piece.endswith("-free"):
        return (look_up("free", "without"), *_read_piece(piece[:-5]))
    if "@" in piece or "://" in piece or piece.partition("/")[0].endswith(_DOMAINS):
        address = piece.casefold().split("://", 1)[-1].removeprefix("www.").rstrip("/")
        return (_identifier(piece, address, LINK),)
    if not any(map(str.isdecimal, piece)):
        return tuple(map(look_up, _split(piece, "-_.,:/+")))
    if piece.endswith("'s"):
        return _read_piece(piece[:-2])
    return (
        _read_date(piece)
        or _read_time(piece)
        or _read_suffixed(piece)
        or _read_series(piece)
        or (_identifier(piece, "".join(_split(piece.casefold(), "-_")), ID),)
    )


def _split(piece: str, marks: str) -> list[str]:
    for mark in marks:
        piece = piece.replace(mark, " ")
    return piece.split()


def _read_date(piece: str) -> tuple[Word, ...]:
    """2025-03-14, with its month read as one."""
    parts = _split(piece, "-/.")
    is_date = len(parts) == 3 and len(parts[0]) == 4 and len(piece) <= 10
    if is_date and all(map(str.isdecimal, parts)) and 1 <= int(parts[1]) <= 12:
        return (*_read_piece(parts[0]), month(parts[1], int(parts[1])), *_read_piece(parts[2]))
    return ()


def _read_time(piece: str) -> tuple[Word, ...]:
    """18:30 or 6:30pm."""
    hours, _, rest = piece.partition(":")
    minutes, suffix = rest[:2], _SUFFIXES.get(rest[2:].lower())
    if len(hours) > 2 or len(minutes) < 2 or not (hours + minutes).isdecimal():
        return ()
    if rest[2:] and not suffix:
        return ()
    time = clock(f"{hours}:{minutes}", int(hours), int(minutes))
    return (time[0], look_up(rest[2:], suffix)) if suffix else time


def _read_suffixed(piece: str) -> tuple[Word, ...]:
    """30kg, 3rd, 5k or 9am."""
    suffix = piece.lstrip("0123456789,.")
    digits = piece.removesuffix(suffix)
    if not suffix.isalpha() or parse_digits(digits) is None:
        return ()
    number = Word(digits, digits, NUMBER)
    if suffix.lower() in _ORDINAL_SUFFIXES:
        return (number,)
    entry = "million" if suffix == "M" else _SUFFIXES.get(suffix.lower())
    word = look_up(suffix, entry)
    return (number, word) if entry or word.unit else ()


def _read_series(piece: str) -> tuple[Word, ...]:
    """3-5, 30-day, 10/month, 1,2,3 or a missing space after a mark; but A-1042 is one ID."""
    for marks in ("/", "-" if piece[0].isdecimal() else "", ","):
        parts = _split(piece, marks)
        if len(parts) > 1:
            return tuple(chain.from_iterable(map(_read_piece, parts)))
    label, _, rest = piece.replace(":", ".", 1).partition(".")
    if rest and (label.isalpha() or rest.isalpha()):  # No.5, total:30, 2.Rinse
        return (*_read_piece(label), *_read_piece("."), *_read_piece(rest))
    return ()


def _identifier(text: str, key: str, kind: str) -> Word:
    word = Word(text, key, kind)
    parts = re.findall(r"\d+|[^\W\d_]+", key) or [key]  # so GPT-4 is like GPT 4
    word.terms = {part: NUMBER_WEIGHT if part.isdecimal() else FULL_WEIGHT for part in parts}
    return word
