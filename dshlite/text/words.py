"""Read a text as words, phrases, numbers with their units, IDs and pauses.

It is first cut into pieces, each read without its neighbours, and then the few pieces that belong
together are joined. Chinese is read by single characters, but for the words that the lists hold.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, groupby, zip_longest
from typing import TypeVar

from .amounts import NUMERALS, SHORT_POWERS, parse_digits, read_number, spell
from .compounds import find_compounds
from .dates import MONTHS, find_dates, find_times
from .folding import (
    RECENT_TEXTS,
    Rewritten,
    clean,
    compiled,
    find_contractions,
    has_cjk,
    simplified,
)
from .lexicon import (
    CACHED_WORDS,
    COURTESY_CUES,
    COURTESY_WORDS,
    END,
    FULL_WEIGHT,
    FUNCTION_WEIGHT,
    ID,
    KNOWN,
    LINK,
    NUMBER,
    NUMBER_WEIGHT,
    PHRASES,
    UNITS,
    WORD,
    Unit,
    Word,
    bare_number,
    head_of,
    is_unspaced,
    look_up,
    number_of_units,
    pause,
    stem,
    unlisted,
)
from .wordlists import CURRENCIES, IMPERIAL, ROUGHLY
from .wordlists.chinese import SURNAMES, TITLES
from .wordlists.other_languages import PORTUGUESE_WORDS

Known = TypeVar("Known")

CHINESE_RUN = "([\u4e00-\u9fff]+)"
SENTENCE_ENDS = (".", "!", "?", "。", "\n")

_PAUSES = ",.;:!?()|\n。、—"
# Alphabets with their vowel signs and accents, which `\w` leaves out, less their punctuation.
_LETTERS = "À-ÖØ-öø-\u0588\u05d0-\u05ea\u0620-\u0669\u066e-\u06d3\u0900-\u0963\u0966-\u1fff"
_DOMAINS = (".com", ".org", ".net", ".io", ".cn", ".gov", ".edu", ".ai", ".dev")
_SUFFIXES = {"k": "thousand", "K": "thousand", "M": "million", "bn": "billion", "x": "倍"}
_ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")
_SIGN_OF_A_NAME = (
    r"(?:(?<=[A-Za-z])(?:\+\+?|#)|(?:(?<=\b[A-FO])|(?<=\bAB))-)(?![A-Za-z0-9])"  # C++, A-
)
_SIGNS_OF_NAMES = ("+", "#", "-")
_SYMBOLS = ("=", "==", "!=", "≠", "<", "<=", "≤", ">", ">=", "≥", "+", "−", "×", "÷")
# The sign of "price - tax" or of "6*2", as opposed to a bullet, a hyphen or emphasis.
_OPERATOR = (
    r"[-+*/](?:(?<=[\w)%] .)(?= [\w($])|(?:(?<=[\d)][+*])|(?<=\b[a-z][+*]))(?=[\d(]|[a-z]\b))"
)
_OPERATORS = {"-": "−", "*": "×", "/": "÷"}
_LONGEST_RUN = 64
# The first pieces of every phrase, which tell the reader when to read on.
_OPENINGS = {pieces[:size] for pieces in PHRASES for size in range(2, len(pieces) + 1)}

_MINUS = ("-", "minus", "negative", "负", "零下")
_CONTINUES_A_NUMBER = NUMERALS | {"and", "a", "an", "point", "点", "个"}
_LONGEST_NUMBER = 16  # pieces
_YEARS = range(1000, 2200)
_ONE_WEIGHT = 0.1  # "one" and 一 are mostly an article or a pronoun
_MOST_ROUNDING = 0.05  # "about 100" is not 140
_CONVERSION_ERROR = 0.02

_LETTER_A = unlisted("A", "a")
_CHARACTER = 0.7  # of a word
_POLITE_KEYS = frozenset(stem(head_of(entry)) for entry in COURTESY_CUES | COURTESY_WORDS)
_ORDINARY_ENDINGS = ("ing", "ed", "ly", "ion", "ment", "ness", "ity", "nce", "ure")
_SINGULAR_VERBS = ("is", "was", "has", "does")
_AFTER_A_VERB = ("the", "a", "an", "your", "it", "us", "to", "on")


@lru_cache(maxsize=8)  # a failure's message reads the same texts again
def read_words(text: str) -> list[Word]:
    """The words of `text` in order. A pause stands for each mark that ends a clause, and last.

    So every word has a neighbour on both sides: `words[-1]`, before the first, is that last pause.
    The list is shared, so it is never changed.
    """
    pieces = [*_read_pieces(standard_text(text)), END]
    joinable = [
        index
        for index, piece in enumerate(pieces)
        if piece.may_join
        if pieces[index + 1].base in piece.followers or piece.kind is NUMBER or piece.unit
    ]
    words: list[Word] = []
    done = 0
    for start in joinable:
        if start >= done:
            words += pieces[done:start]
            done = _read_joined(pieces, start, words)
    words += pieces[done:]
    if "A" in text and re.search(r"A\b(?:(?<=\w A)|(?! ?\w))", text):
        words = [_LETTER_A if _is_letter_a(words, i) else word for i, word in enumerate(words)]
    if "no " in text and not PORTUGUESE_WORDS.isdisjoint([word.text for word in words]):
        return [look_up(word.text, "em") if word.base == "no" else word for word in words]
    return words


def _is_letter_a(words: list[Word], index: int) -> bool:
    """As an article, A opens its clause and does not end it."""
    return words[index].text == "A" and bool(words[index - 1].weight or not words[index + 1].weight)


@lru_cache(maxsize=RECENT_TEXTS)
def standard_text(text: str) -> str:
    """`text` with its characters, dates, times and contractions each in one spelling."""
    finders = find_dates, find_times, find_compounds, find_contractions
    return Rewritten(simplified(clean(text)), finders).text


# What can be told from a text's words.


def has_words(words: list[Word]) -> bool:
    return any(word.weight for word in words)


def length_in_words(words: list[Word]) -> float:
    """How many words these come to. Most Chinese words have two characters."""
    return sum([_CHARACTER if word.is_character else 1 for word in words if word.weight])


def clauses(words: list[Word]) -> list[tuple[int, int]]:
    """Where each clause starts and ends, without the pause or conjunction that ends it."""
    ends = [index for index, word in enumerate(words) if word.ends_clause]
    starts = [0, *(end + 1 for end in ends)]
    return list(zip(starts, ends))


def joined(words: list[Word]) -> str:
    """Write `words` out, with a space between two only where the script has one."""
    text = words[0].text
    for word in words[1:]:
        last, first = text[-1], word.text[0]
        if last.isalnum() and first.isalnum() and not is_unspaced(max(last, first)):
            text += " "
        text += word.text
    return text


def without_courtesies(words: list[Word]) -> list[Word]:
    """`words`, less thanks, apologies and offers of more help, which claim nothing.

    A courtesy is a run of clauses in one sentence that has a cue, and only polite words.
    """
    if not _has_cue(words):
        return words
    kept: list[Word] = []
    ends = [index + 1 for index, word in enumerate(words) if word.text in SENTENCE_ENDS]
    for start, end in zip([0, *ends], [*ends, len(words)]):
        sentence = words[start:end]
        kept += _without_polite_runs(sentence) if _has_cue(sentence) else sentence
    return kept


def _without_polite_runs(sentence: list[Word]) -> Iterator[Word]:
    parts = [sentence[start : end + 1] for start, end in clauses(sentence)]
    for is_polite, run in groupby(parts, lambda clause: all(map(_is_polite, clause))):
        said = list(chain.from_iterable(run))
        yield from said[-1:] if is_polite and _has_cue(said) else said  # its last pause stays


def _has_cue(words: list[Word]) -> bool:
    return not COURTESY_CUES.isdisjoint([word.base for word in words])


def _is_polite(word: Word) -> bool:
    is_light = word.weight <= FUNCTION_WEIGHT or word.ends_clause
    return not word.negates and (is_light or word.key in _POLITE_KEYS)


def find_names(words: list[Word], unless_in: Container[str]) -> list[int]:
    """The indexes of the names among `words`, less those whose key is in `unless_in`."""
    return [
        index
        for index, word in enumerate(words)
        if word.key not in unless_in and _is_name(words, index)
    ]


def _is_name(words: list[Word], index: int) -> bool:
    """A name is told by its capital letter, or in Chinese by the title beside it."""
    word, before, after = words[index], words[index - 1], words[index + 1]
    if word.kind != WORD:
        return word.kind == ID and word.text.endswith(_SIGNS_OF_NAMES)  # "A+" is a rival to "A"
    if is_unspaced(word.text):
        return after.base in TITLES or (before.base in TITLES and word.base in SURNAMES)
    opens_clause = not before.weight
    if len(word.text) == 1:  # "plan A", "size M", A座
        is_letter = word.text.isupper() and word.text != "I"
        return is_letter and (not opens_clause or not after.weight or is_unspaced(after.base))
    if word.weight < FULL_WEIGHT or word.text.lower() == word.text:
        return False
    if opens_clause and word.text.istitle():  # it would have a capital anyway
        is_ordinary = word.base in KNOWN or word.base.endswith(_ORDINARY_ENDINGS)
        is_plural = word.text.endswith("s") and after.text not in _SINGULAR_VERBS
        return not (is_ordinary or is_plural or after.base in _AFTER_A_VERB)
    return True


def rounded_numbers(words: list[Word]) -> list[int]:
    """The indexes of the numbers that are said to be rough: "about US$5 million", 5万左右."""
    rounded = []
    for index in [index for index, word in enumerate(words) if word.kind == NUMBER]:
        before = words[index - 1]
        if before.text.isupper() or before.base in ("为", "是", "有"):  # about US$5, 约为5
            before = words[index - 2]
        if before.base in ROUGHLY or words[index + 1].base == "左右":
            rounded.append(index)
    return rounded


def unrounded(found: list[Word], wanted: list[Word]) -> tuple[list[Word], list[Word]]:
    """Both texts, with the other's exact number for each that rounds one."""
    both = list(found), list(wanted)
    for words, other in zip(both, (wanted, found)):
        if rounded := rounded_numbers(words):
            scale = Scale(other)
            for index in rounded:
                words[index] = scale.rounded_by(words[index]) or words[index]
    return both


class Scale:
    """The numbers of a text in order of size, to find the one that another rounds or converts."""

    def __init__(self, words: list[Word]) -> None:
        self._numbers = {_position(word): word for word in words if word.kind == NUMBER}
        self._positions = sorted(self._numbers)

    def rounded_by(self, word: Word) -> Word | None:
        """The "$21,412,300" of which `word` is the "$21.4 million"."""
        digits = f"{abs(word.value):.14e}".partition("e")[0].replace(".", "").rstrip("0")
        error = min(0.5 / int(digits), _MOST_ROUNDING) if digits else 0.0  # half its last digit
        return self._nearest(*_position(word), error)

    def converted_by(self, word: Word) -> Word | None:
        """The "5 km" of which `word` is the "3.1 miles"."""
        measure, is_imperial, size = _position(word)
        return self._nearest(measure, not is_imperial, size, _CONVERSION_ERROR)

    def _nearest(self, measure: str, is_imperial: bool, size: float, error: float) -> Word | None:
        above = bisect_left(self._positions, (measure, is_imperial, size))
        neighbours = self._positions[max(above - 1, 0) : above + 1]
        for position in sorted(neighbours, key=lambda position: abs(position[2] - size)):
            if (
                position[:2] == (measure, is_imperial)
                and abs(position[2] - size) <= abs(size) * error
            ):
                return self._numbers[position]
        return None


def _position(word: Word) -> tuple[str, bool, float]:
    """What a number measures, whether in imperial units, and how much that is."""
    if not word.unit:
        return "", False, word.value
    if word.unit.measure == "fahrenheit":
        return "celsius", True, (word.value - 32) / 1.8
    return word.unit.measure, word.unit.name in IMPERIAL, word.value * word.unit.size


# Cutting a text into pieces.


def _read_pieces(text: str) -> list[Word]:
    if ">" in text:
        text = re.sub(r"(?m)^[> ]+(?<= )", "", text)  # Markdown's quotation
    text = compiled(_OPERATOR).sub(lambda sign: f" {_OPERATORS.get(sign[0], sign[0])} ", text)
    text = text.replace("\n", " \n ")  # or the words on either side would make one rare chunk
    parts = re.split(CHINESE_RUN, text) if has_cjk(text) else [text]
    pieces: list[Word] = []
    for between, characters in zip_longest(parts[::2], parts[1::2], fillvalue=""):
        pieces += chain.from_iterable(map(_words_of_chunk, between.split(" ")))
        pieces += map(_word_of_character, characters)
    return pieces


def _read_chunk(chunk: str) -> tuple[Word, ...]:
    """The words in what stands between two spaces."""
    if chunk.isascii() and chunk.isalpha() and len(chunk) <= _LONGEST_RUN:  # as most are
        return (look_up(chunk),)
    has_other_letters = not chunk.isascii() and re.search("[À-\u1fff]", chunk)
    return _read_each(_pattern(_LETTERS if has_other_letters else "").findall(chunk))


class _Memo(dict[str, Known]):
    """What `read` gives for each short text. A dict finds it twice as fast as `lru_cache` does."""

    def __init__(self, read: Callable[[str], Known]) -> None:
        self._read = read

    def __missing__(self, text: str) -> Known:
        known = self._read(text)
        if len(self) >= 2 * CACHED_WORDS:
            self.clear()
        if len(text) <= _LONGEST_RUN:
            self[text] = known
        return known


# Texts are made of the same few thousand chunks and characters.
_words_of_chunk = _Memo(_read_chunk).__getitem__
_word_of_character = _Memo(look_up).__getitem__


@cache  # the pattern with other letters takes milliseconds to compile, so it is made on demand
def _pattern(letters: str) -> re.Pattern[str]:
    """Every run is bounded, so that no piece, and no entry of a cache, is large."""
    run = f"[A-Za-z0-9{letters}]{{1,{_LONGEST_RUN}}}"
    kinds = (
        "https?://[!#-&*-;=?-Z_a-z~]{0,500}[A-Za-z0-9/]",
        r"\d(?<=[$€£¥].)[\d.]{0,8}(?=[Bb]\b)",  # the 4 of $4B; seat 4B is an ID
        rf"{run}(?:[-_.,:/@+']{run}){{0,20}}(?:{_SIGN_OF_A_NAME})?",
        r"[^\W_]",  # a Japanese or Korean character
        r"°[CF]",
        r"-(?=[$€£¥]?\d)",  # a minus sign
        r"\.(?<![\w.)].)\d{1,9}",  # .5
        r"[<>≤≥]=?(?=[$€£¥]?\d)",
        r"!=|[≠−×÷]|^(?:[<>=]=?|[≤≥+])$|(?<=\w)==?(?=[\w$-])",  # a > b, but not the > of a tag
        rf"[$€£¥₹%{_PAUSES}]",
    )
    return re.compile("|".join(kinds))


def _read_each(pieces: Iterable[str]) -> tuple[Word, ...]:
    return tuple(chain.from_iterable(map(_read_piece, pieces)))


@lru_cache(maxsize=CACHED_WORDS)
def _read_piece(piece: str) -> tuple[Word, ...]:
    """The words in one run of letters, digits and the marks that join them."""
    if piece.isalpha() or piece in _SYMBOLS:
        return (look_up(piece),)
    if piece in _PAUSES or piece == "-":
        return (pause(piece),)
    digits = "0" + piece if piece.startswith(".") else piece
    if (value := parse_digits(digits)) is not None:
        return (bare_number(piece, digits, value),)
    if piece.endswith("-free"):
        return (look_up("free", "without"), *_read_piece(piece.removesuffix("-free")))
    if "@" in piece or "://" in piece or piece.partition("/")[0].endswith(_DOMAINS):
        address = piece.split("://", 1)[-1].removeprefix("www.").rstrip("/")
        return _identifier(piece, address.casefold(), LINK)
    if not any(map(str.isdecimal, piece)) and not piece.endswith(_SIGNS_OF_NAMES):
        return tuple(map(look_up, re.findall("[^-_.,:/+]+", piece)))
    if piece.endswith("'s"):
        return _read_piece(piece.removesuffix("'s"))
    figures = _read_time(piece) or _read_suffixed(piece) or _read_series(piece)
    return figures or _identifier(piece, re.sub("[-_](?=.)", "", piece.casefold()), ID)


def _read_time(piece: str) -> tuple[Word, ...]:
    """A time of day. On the hour it is that number, so "9:00-17:00" holds "from 9"."""
    time = re.fullmatch(r"(\d\d?):(\d\d)", piece)
    if not time:
        return ()
    key = time[1] if time[2] == "00" else piece
    hours = int(time[1]) + int(time[2]) / 60
    word = Word(piece, key, {key: NUMBER_WEIGHT}, NUMBER, value=hours)
    word.base = piece  # which is no numeral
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
        parts = piece.replace(mark, " ").split()
        if len(parts) > 1:
            return _read_each(parts)
    label, _, rest = piece.replace(":", ".", 1).partition(".")
    is_labelled = rest and (label.isalpha() or rest.isalpha())  # No.5, total:30, 2.Never
    return _read_each([label, ".", rest]) if is_labelled else ()


def _identifier(text: str, key: str, kind: str) -> tuple[Word, ...]:
    parts = re.findall(r"\d+|[^\W\d_]+(?:[+#-]+$)?", key) or [key]  # so GPT-4 is like GPT 4
    terms = {part: NUMBER_WEIGHT if part.isdecimal() else FULL_WEIGHT for part in parts}
    return (Word(text, key, terms, kind),)


# Joining pieces into phrases and amounts.


def _read_joined(pieces: list[Word], start: int, words: list[Word]) -> int:
    """Add the phrase or amount at `start` to `words`, and return where it ends."""
    word, end = _read_phrase(pieces, start)
    if pieces[start].kind is NUMBER:
        # 十分 is "very", but 十分钟 is ten minutes.
        if word.kind is NUMBER or _read_phrase(pieces, start + 1)[0].unit:
            return _read_amount(pieces, start, words)
    elif word.unit and words and words[-1].base in ("a", "an"):
        is_rate = len(words) > 1 and (words[-2].kind is NUMBER or words[-2].text == "times")
        if not is_rate:  # "a week" is an amount, but not in "$10 a week"
            word = _amount(joined([words.pop(), word]), 1, word.unit)
    words.append(word)
    return end


def _read_phrase(pieces: list[Word], start: int) -> tuple[Word, int]:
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


def _read_amount(pieces: list[Word], start: int, words: list[Word]) -> int:
    """Add the number at `start` to `words`, with its sign and unit, and return where it ends.

    A sign or currency that stands before the number is taken back out of `words`.
    """
    reach = _LONGEST_NUMBER if pieces[start + 1].base in _CONTINUES_A_NUMBER else 1
    value, size = read_number(tuple([word.base for word in pieces[start : start + reach]]))
    if not size:  # a time of day, or 百 or 万 as part of a word
        piece = pieces[start]
        words.append(piece if ":" in piece.text else unlisted(piece.text, piece.text))
        return start + 1
    end = start + size
    written = pieces[start:end]
    following, after = _read_phrase(pieces, end)
    if following.base == "月" and value in range(1, 13):
        words.append(look_up(joined([*written, following]), look_up(MONTHS[int(value) - 1]).base))
        return after
    unit = _take_leading_unit(words, written)
    if following.base == "年" and value in _YEARS:  # a date, not so many years
        end = after
    elif following.unit and unit in (None, following.unit):
        unit, end = following.unit, after
        written.append(following)
    elif following.base in SHORT_POWERS and unit:  # $5m
        value, end = value * SHORT_POWERS[following.base], after
        written.append(following)
    follows_a_number = len(words) > 1 and words[-2].kind == NUMBER  # the - of 3天-5天 is no sign
    if words and words[-1].base in _MINUS and not follows_a_number:
        written.insert(0, words.pop())
        value, unit = -value, unit or _take_leading_unit(words, written)  # $-5
    # Plain digits are their own word already, which spares a long list of numbers a copy.
    is_plain = len(written) == 1 and written[0].key == written[0].text == spell(value) and not unit
    words.append(written[0] if is_plain else _amount(joined(written), value, unit))
    return end


def _take_leading_unit(words: list[Word], written: list[Word]) -> Unit | None:
    """Move a currency, or 百分之, from the end of `words` to the start of `written`."""
    last = words[-1] if words else END
    is_currency = last.kind == WORD and last.unit and last.unit.name in CURRENCIES
    if not is_currency and last.base != "百分之":
        return None
    written.insert(0, words.pop())
    return last.unit or UNITS["percent"]


@lru_cache(maxsize=4096)
def _amount(text: str, value: float, unit: Unit | None) -> Word:
    """The word for so many of `unit`, which is written as `text`."""
    key = spell(value)
    if unit:
        return number_of_units(text, key, value, unit)
    if value == 1 and text.isalpha():
        return Word(text, key, {"one": _ONE_WEIGHT}, NUMBER, _ONE_WEIGHT, value=1)
    if text.isascii():
        return bare_number(text, key, value)
    return Word(text, key, {key: NUMBER_WEIGHT}, NUMBER, value=value)
