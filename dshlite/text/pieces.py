"""Cut a text into single words, characters, figures and marks, each read without its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, zip_longest

from .folding import has_cjk
from .lexicon import look_up
from .memo import Memo
from .numbers import parse_digits
from .word import FULL_WEIGHT, ID, LINK, NUMBER, NUMBER_WEIGHT, Word, pause, unlisted

CHINESE_RUN = "([\u4e00-\u9fff]+)"

_PAUSES = ",.;:!?()|\n。、—"
# Alphabets with their vowel signs and accents, which `\w` leaves out, less their punctuation.
_LETTERS = "À-ÖØ-öø-\u0588\u05d0-\u05ea\u0620-\u0669\u066e-\u06d3\u0900-\u0963\u0966-\u1fff"
_DOMAINS = (".com", ".org", ".net", ".io", ".cn", ".gov", ".edu", ".ai", ".dev")
_SUFFIXES = {"k": "thousand", "K": "thousand", "M": "million", "bn": "billion", "x": "倍"}
_LONGEST_RUN = 64
_ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")


def read_pieces(text: str) -> list[Word]:
    """Read `text`, which is already cleaned."""
    if any(sign in text for sign in "<>≤≥"):
        text = re.sub("(?<=[<>≤≥=]) ", "", text)  # so that the sign is read with its number
    pieces: list[Word] = []
    for between, characters in _chinese_runs(text):
        # Texts are made of the same few thousand chunks, so each is cut up only once.
        for chunk in between.split(" "):
            pieces += _CHUNKS[chunk]
        pieces += map(_CHARACTERS.__getitem__, characters)
    return pieces


def _chinese_runs(text: str) -> Iterable[tuple[str, str]]:
    """Each run of Chinese characters, after the text that leads up to it."""
    parts = re.split(CHINESE_RUN, text) if has_cjk(text) else [text]
    return zip_longest(parts[::2], parts[1::2], fillvalue="")


def _read_chunk(chunk: str) -> tuple[Word, ...]:
    """The words in what stands between two spaces."""
    if chunk.isascii() and chunk.isalpha() and len(chunk) <= _LONGEST_RUN:  # as most are
        return _PIECES[chunk]
    has_other_letters = not chunk.isascii() and re.search("[À-\u1fff]", chunk)
    pieces = _pattern(_LETTERS if has_other_letters else "").findall(chunk)
    return tuple(chain.from_iterable(map(_PIECES.__getitem__, pieces)))


@cache  # the pattern with other letters takes milliseconds to compile, so it is made on demand
def _pattern(letters: str) -> re.Pattern[str]:
    """Every run is bounded, so that no piece, and no entry of a cache, is large."""
    run = f"[A-Za-z0-9{letters}]{{1,{_LONGEST_RUN}}}"
    kinds = (
        "https?://[!#-&*-;=?-Z_a-z~]{0,500}[A-Za-z0-9/]",
        r"\d(?<=[$€£¥].)[\d.]{0,8}(?=[Bb]\b)",  # the 4 of $4B; seat 4B is an ID
        rf"{run}(?:[-_.,:/@+']{run}){{0,20}}(?:(?<=[A-Za-z])(?:\+\+?|#)(?!\w))?",  # C++ too
        r"[^\W_]",  # a Japanese or Korean character
        r"°[CF]",
        r"-(?=[$€£¥]?\d)",  # a minus sign
        r"\.(?<![\w.)].)\d{1,9}",  # .5
        r"[<>≤≥]=?(?=[$€£¥]?\d)",
        rf"[$€£¥₹%{_PAUSES}]",
    )
    return re.compile("|".join(kinds))


def _read_piece(piece: str) -> tuple[Word, ...]:
    """The words in one run of letters, digits and the marks that join them."""
    if piece.isalpha():
        return (look_up(piece),)
    if piece in _PAUSES or piece == "-":
        return (pause(piece),)
    digits = "0" + piece if piece.startswith(".") else piece
    if parse_digits(digits) is not None:
        return (unlisted(piece, digits, NUMBER),)
    if piece.endswith("-free"):
        return (look_up("free", "without"), *_read_piece(piece.removesuffix("-free")))
    if "@" in piece or "://" in piece or piece.partition("/")[0].endswith(_DOMAINS):
        return (_link(piece),)
    if not any(map(str.isdecimal, piece)) and not piece.endswith(("+", "#")):
        return tuple(map(look_up, _split(piece, "-_.,:/+")))
    if piece.endswith("'s"):
        return _read_piece(piece.removesuffix("'s"))
    return _read_time(piece) or _read_suffixed(piece) or _read_series(piece) or (_id(piece),)


def _split(piece: str, marks: str) -> list[str]:
    for mark in marks:
        piece = piece.replace(mark, " ")
    return piece.split()


def _read_time(piece: str) -> tuple[Word, ...]:
    """A time of day. On the hour it is that number, so "9:00-17:00" holds "from 9"."""
    time = re.fullmatch(r"(\d\d?):(\d\d)", piece)
    if not time:
        return ()
    key = time[1] if time[2] == "00" else piece
    word = unlisted(piece, key, NUMBER)
    word.base = word.sense = piece
    word.terms = {key: NUMBER_WEIGHT}
    word.value = int(time[1]) + int(time[2]) / 60
    return (word,)


def _read_suffixed(piece: str) -> tuple[Word, ...]:
    """30kg, 3rd or 5k."""
    suffix = piece.lstrip("0123456789,.")
    digits = piece.removesuffix(suffix)
    if not suffix.isalpha() or parse_digits(digits) is None:
        return ()
    if suffix.lower() in _ORDINAL_SUFFIXES:
        return (unlisted(piece, digits, NUMBER),)
    word = look_up(suffix, _SUFFIXES.get(suffix))
    if suffix in _SUFFIXES or word.unit:
        return unlisted(digits, digits, NUMBER), word
    return ()


def _read_series(piece: str) -> tuple[Word, ...]:
    """3-5, 30-day, 10/month, 1,2,3 or a missing space after a mark; but A-1042 is one ID."""
    for mark in "/-," if piece[0].isdecimal() else "/,":
        parts = _split(piece, mark)
        if len(parts) > 1:
            return tuple(chain.from_iterable(map(_read_piece, parts)))
    label, _, rest = piece.replace(":", ".", 1).partition(".")
    if rest and (label.isalpha() or rest.isalpha()):  # No.5, total:30, 2.Rinse
        return (*_read_piece(label), *_read_piece("."), *_read_piece(rest))
    return ()


def _link(piece: str) -> Word:
    address = piece.split("://", 1)[-1].removeprefix("www.").rstrip("/")
    word = _identifier(piece, address.casefold(), LINK)
    word.sense = piece  # the scheme and the case of a path may matter
    return word


def _id(piece: str) -> Word:
    return _identifier(piece, "".join(_split(piece.casefold(), "-_")), ID)


def _identifier(text: str, key: str, kind: str) -> Word:
    word = unlisted(text, key, kind)
    parts = re.findall(r"\d+|[^\W\d_]+", key) or [key]  # so GPT-4 is like GPT 4
    word.terms = {part: NUMBER_WEIGHT if part.isdecimal() else FULL_WEIGHT for part in parts}
    return word


_CHUNKS = Memo(_read_chunk)
_PIECES = Memo(_read_piece)
_CHARACTERS = Memo(look_up)
