"""Find sensitive numbers: cards, IBANs, national IDs and phones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from . import words

Spans = Iterator[tuple[int, int]]

_CUE_REACH = 40  # characters before a number
_CARD = r"\d{12,19}|\d{4}([ .-])\d{4,6}\1\d{4,5}(?:\1\d{1,4})?"
_CARD_OF_FIVE_GROUPS = r"6\d{3}(?:[ -]\d{4}){3}[ -]\d{3}"
_IBAN_CHECK_DIGITS = r"[0-9](?<=[A-Za-z]{2}.)(?<![A-Za-z0-9]...)[0-9](?=[ -]?\w{4})"
_CHINESE_ID = r"[1-8]\d{5}[ -]?(?:19|20)\d\d ?[01]\d[0-3]\d[ -]?\d{3}[\dXx]"
_SOCIAL_SECURITY_NUMBER = r"(?!000|666)\d{3}([ -]?)(?!00)\d\d\1(?!0000)\d{4}"
_ANY_PHONE = r"(?:\(\d{2,4}\) ?\d|\+?\d(?:[ .-]?\d){2})(?:[ .-]?\d){4,12}"
_NO_PHONE = (
    r"(?:19|20)\d\d(?:[-.]\d\d?[-.]\d\d?(?: \d\d?)?|[01]\d[0-3]\d| ?- ?(?:19|20)\d\d)"  # dates
    r"|\d\d?[-.]\d\d?[-.](?:19|20)\d\d|\d+\.\d+|\d{1,3}(?:\.\d{1,3}){2,3}"  # decimal, version, IP
    r"|\d{1,3}(?: 000)+|\d+00-\d+00"  # round amounts and ranges
)
# What may stand between a number and its name, as in "order no. is …".
_LINKING_WORDS = r"(?:\W|\d+[,、]|numbers?|num|no|id|is|was|of|[号码为是])*"
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


class _Called(Enum):
    """What the words before a number call it."""

    THIS_KIND = auto()
    SOMETHING_ELSE = auto()
    NOTHING = auto()


def cards(text: str) -> Spans:
    # A fifth group may be the card's own, or its security code, so both readings are tried.
    for shape in (_CARD_OF_FIVE_GROUPS, _CARD):
        for number in _numbers(shape, text):
            if _is_card(number):
                yield number.span()


def _is_card(number: re.Match[str]) -> bool:
    digits = _digits(number[0])
    if not _passes_luhn(digits):
        return False
    called = _called(words.CARD_CUES, number)
    if called is _Called.THIS_KIND:
        return True
    is_grouped = " " in number[0]  # as cards are, and order numbers are not
    has_issuer = re.fullmatch(words.CARD_ISSUERS, digits) is not None
    return has_issuer and (called is _Called.NOTHING or is_grouped)


def _passes_luhn(digits: str) -> bool:
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0


def ibans(text: str) -> Spans:
    for check_digits in re.finditer(_IBAN_CHECK_DIGITS, text):
        start = check_digits.start() - 2
        head = text[start : check_digits.end()]
        length = words.IBAN_LENGTHS.get(head[:2].upper())
        if length is None:
            continue
        account_shape = rf"(?:[ -]?[A-Za-z0-9]){{{length - len(head)}}}(?![A-Za-z0-9])"
        account = re.compile(account_shape).match(text, check_digits.end())
        if account and _passes_mod_97(account[0] + head):
            yield start, account.end()


def _passes_mod_97(iban: str) -> bool:
    return int("".join(str(int(char, 36)) for char in iban if char.isalnum())) % 97 == 1


def national_ids(text: str) -> Spans:
    """Chinese resident IDs, by checksum; US Social Security numbers; and passports, by name."""
    for number in _numbers(_CHINESE_ID, text):
        if _passes_mod_11(number[0]):
            yield number.span()
    for number in _numbers(_SOCIAL_SECURITY_NUMBER, text):
        has_usual_dashes = number[1] == "-"
        called = _called(words.ID_CUES if has_usual_dashes else words.SSN_CUES, number)
        is_one_by_shape = has_usual_dashes and not number[0].startswith("9")
        if called is _Called.THIS_KIND or (called is _Called.NOTHING and is_one_by_shape):
            yield number.span()
    if "assport" in text or "护照" in text:
        yield from (number.span(1) for number in re.finditer(words.PASSPORT, text))


def _passes_mod_11(number: str) -> bool:
    values = [10 if char in "Xx" else int(char) for char in number if char.isalnum()]
    return sum(value << place for place, value in enumerate(reversed(values))) % 11 == 1


def phones(text: str) -> Spans:
    """Numbers in a shape that only phones have, and any others that the text calls a phone."""
    for number in _numbers(words.PHONE_SHAPES, text):
        if _is_signed_amount(number[0]) or _ends_longer_number(number) or _has_unit(number):
            continue
        if _called(words.PHONE_CUES, number) is not _Called.SOMETHING_ELSE:
            yield number.span()
    for number in _numbers(_ANY_PHONE, text):
        if re.fullmatch(_NO_PHONE, number[0]) or _has_unit(number):
            continue
        has_label = re.match(words.PHONE_LABELS, _after(number))
        if has_label or _called(words.PHONE_CUES, number) is _Called.THIS_KIND:
            yield number.span()


def _is_signed_amount(number: str) -> bool:
    return number.startswith("+") and (len(_digits(number)) < 9 or number.count(".") == 1)


def _ends_longer_number(number: re.Match[str]) -> bool:
    """Whether it is the last groups of a number that is written in fours."""
    follows_a_group = re.search(r"\b\d{4} $", _before(number))
    return bool(follows_a_group) and number[0][4:5] == " "


def _has_unit(number: re.Match[str]) -> bool:
    return re.match(words.UNITS, _after(number).lower(), re.ASCII) is not None


def _numbers(shape: str, text: str) -> Iterator[re.Match[str]]:
    """Matches of `shape` that are no part of a longer number, an ID, a price or a path."""
    if not _has_long_number(text):
        return iter(())
    alone = rf"(?<![\w$€£¥#+])(?<![A-Z\d]-|\d\.|[a-z]/)(?:{shape})(?![0-9A-Za-wyz_]|[.-]\d)"
    return re.finditer(alone, text, re.ASCII)


@lru_cache(maxsize=1)
def _has_long_number(text: str) -> bool:
    """Most answers have none, and this is much quicker than the patterns."""
    outline = text.encode("ascii", "replace").translate(_DIGITS_AS_ZEROS, delete=b" .-()")
    return b"0" * 6 in outline or "1-8" in text  # 1-800-FLOWERS


def _called(cues: str, number: re.Match[str]) -> _Called:
    in_words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", _before(number)).lower()
    sentence = re.split(r"[.!?](?<!tel\.)(?<!no\.) |。", in_words)[-1]
    this_kind, something_else = _last_end(cues, sentence), _last_end(words.OTHER_CUES, sentence)
    if this_kind > something_else:
        return _Called.THIS_KIND
    # Another name clears a number only from right beside it.
    if something_else > this_kind and re.fullmatch(_LINKING_WORDS, sentence[something_else:]):
        return _Called.SOMETHING_ELSE
    return _Called.NOTHING


def _last_end(pattern: str, text: str) -> int:
    return max((match.end() for match in re.finditer(pattern, text, re.ASCII)), default=0)


def _before(number: re.Match[str]) -> str:
    return number.string[max(0, number.start() - _CUE_REACH) : number.start()]


def _after(number: re.Match[str]) -> str:
    return number.string[number.end() : number.end() + 12]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
