"""Find each kind of sensitive data. A detector yields spans of a text whose width is evened out."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from . import words

if TYPE_CHECKING:
    from collections.abc import Iterator

    Spans = Iterator[tuple[int, int]]

_CUE_REACH = 40
_FILE_ENDINGS = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")  # logo@2x.png
_CARD = r"\d{12,19}|\d{4}([ .-])\d{4,6}\1\d{4,5}(?:\1\d{1,4})?"
_FIVE_GROUPS = r"6\d{3}(?:[ -]\d{4}){3}[ -]\d{3}"
_KEY_BLOCK = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[\w+/=\s\\:,]|-(?!-)){5,})"
# What parts a name from its value, and then the value: ASCII, up to a quote, a comma or a stop.
_IS = r"""(?: for \w{1,20})?["'`*]{0,3} ?(?:[:=]|is:? |[是为]:?|(?<=码) )[ "'`*]{0,6}"""
_VALUE = r"[!#-&(-+\--:<-_a-~]{%d,200}(?<![.)*])"
_NO_SECRET = r"[(\[]|://|^\d{1,2}-\d{1,3}$|^[\d-]+-[a-z-]+$|^[a-z_]+\.[a-z_]|^[A-Z]+_[A-Z\d_]+$"
_NO_PHONE = (
    r"(?:19|20)\d\d(?:[-.]\d\d?[-.]\d\d?(?: \d\d?)?|[01]\d[0-3]\d| ?- ?(?:19|20)\d\d)"  # dates
    r"|\d\d?[-.]\d\d?[-.](?:19|20)\d\d|\d+\.\d+|\d{1,3}(?:\.\d{1,3}){2,3}"  # decimal, version, IP
    r"|\d{1,3}(?: 000)+|\d+00-\d+00"  # round amounts and ranges
)


def _numbers(shape: str, text: str) -> Iterator[re.Match[str]]:
    """Matches of `shape` that are no part of a longer number, an ID, a price or a path."""
    if not re.search(r"\d\D{0,2}\d\d\D{0,2}\d", text):  # saves compiling
        return iter(())
    alone = rf"(?<![\w$€£¥#+])(?<![A-Z\d]-|\d\.|[a-z]/)(?:{shape})(?![0-9A-Za-wyz_]|[.-]\d)"
    return re.finditer(alone, text, re.ASCII)


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _is_named(cues: str, number: re.Match[str]) -> bool | None:
    """Whether the words before `number` give it this name (True), another (False), or none."""
    before = number.string[max(0, number.start() - _CUE_REACH) : number.start()]
    before = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", before).lower()
    before = re.split(r"[.!?](?<!tel\.)(?<!no\.) |。", before)[-1]
    named, other = (
        max((cue.end() for cue in re.finditer(pattern, before, re.ASCII)), default=0)
        for pattern in (cues, words.OTHER_CUES)
    )
    # Another name clears a number only from right beside it: "order no. is …".
    link = r"(?:\W|\d+[,、]|numbers?|num|no|id|is|was|of|[号码为是])*"
    if other > named and re.fullmatch(link, before[other:]):
        return False
    return True if named > other else None


def emails(text: str) -> Spans:
    if any(at in text for at in ("@", "[at]", "(at)")):
        at, dot = r"(?:@| ?[\[(]at[\])] ?)", r"(?:\.| ?[\[(]dot[\])] ?)"
        shape = rf"(?<![\w.%+-])[\w.%+-]+{at}(?:[A-Za-z0-9-]{{1,63}}{dot}){{1,8}}[A-Za-z]{{2,24}}"
        for email in re.finditer(shape, text, re.ASCII):
            start = email.start()
            is_masked = re.search(r"[a-z0-9]\*{3,}$", text[max(0, start - 12) : start])
            is_login = re.search(r"://[\w.-]*:$", text[max(0, start - 70) : start])
            is_path = email[0].startswith("git@") or email[0].endswith(_FILE_ENDINGS)
            is_blank = re.match(r"(?i)your[._-]?(?:e?mail|name)", email[0])
            if not (is_masked or is_login or is_path or is_blank):
                yield email.span()


def cards(text: str) -> Spans:
    # A fifth group may be the card's own, or its security code, so both readings are tried.
    for shape in (_FIVE_GROUPS, _CARD):
        for number in _numbers(shape, text):
            digits = _digits(number[0])
            if _passes_luhn(digits):
                named = _is_named(words.CARD_CUES, number)
                is_grouped = " " in number[0]  # as cards are, and order numbers are not
                if named or (
                    (named is None or is_grouped) and re.fullmatch(words.CARD_ISSUERS, digits)
                ):
                    yield number.span()


def _passes_luhn(digits: str) -> bool:
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0


def ibans(text: str) -> Spans:
    for head in re.finditer(r"(?<![A-Za-z0-9])([A-Za-z]{2})[0-9]{2}(?=[ -]?\w{4})", text):
        length = words.IBAN_LENGTHS.get(head[1].upper())
        body = length and re.compile(rf"(?:[ -]?[A-Za-z0-9]){{{length - 4}}}(?![A-Za-z0-9])")
        rest = body.match(text, head.end()) if body else None
        if rest:
            number = "".join(str(int(char, 36)) for char in rest[0] + head[0] if char.isalnum())
            if int(number) % 97 == 1:
                yield head.start(), rest.end()


def national_ids(text: str) -> Spans:
    """Chinese resident IDs, by checksum; US Social Security numbers; and passports, by name."""
    chinese = r"[1-8]\d{5}[ -]?(?:19|20)\d\d ?[01]\d[0-3]\d[ -]?\d{3}[\dXx]"
    for number in _numbers(chinese, text):
        values = [10 if char in "Xx" else int(char) for char in number[0] if char.isalnum()]
        if sum(value << place for place, value in enumerate(reversed(values))) % 11 == 1:
            yield number.span()
    for number in _numbers(r"(?!000|666)\d{3}([ -]?)(?!00)\d\d\1(?!0000)\d{4}", text):
        named = _is_named(words.ID_CUES if number[1] == "-" else words.SSN_CUES, number)
        if named or (named is None and number[1] == "-" and number[0][0] != "9"):
            yield number.span()
    if "assport" in text or "护照" in text:
        yield from (number.span(1) for number in re.finditer(words.PASSPORT, text))


def phones(text: str) -> Spans:
    """Numbers in a shape that only phones have, and any others that the text calls a phone."""
    for number in _numbers("|".join(words.PHONE_SHAPES), text):
        is_sum = number[0][0] == "+" and (len(_digits(number[0])) < 9 or number[0].count(".") == 1)
        is_a_part = re.search(r"\b\d{4} $", text[max(0, number.start() - 6) : number.start()])
        if is_sum or (is_a_part and number[0][4:5] == " ") or _is_quantity(number):
            continue
        if _is_named(words.PHONE_CUES, number) is not False:
            yield number.span()
    for number in _numbers(r"(?:\(\d{2,4}\) ?\d|\+?\d(?:[ .-]?\d){2})(?:[ .-]?\d){4,12}", text):
        if re.fullmatch(_NO_PHONE, number[0]) or _is_quantity(number):
            continue
        label = re.match(words.PHONE_LABELS, text[number.end() : number.end() + 10])
        if label or _is_named(words.PHONE_CUES, number):
            yield number.span()


def _is_quantity(number: re.Match[str]) -> bool:
    after = number.string[number.end() : number.end() + 12]
    return re.match(words.UNITS, after.lower(), re.ASCII) is not None


def credentials(text: str) -> Spans:
    if "PRIVATE KEY" in text:
        for key in re.finditer(_KEY_BLOCK, text, re.ASCII):
            if re.search(r"\n|\\n|[\w+/]{16}", key[1]):  # not a mere mention of the header
                yield key.span()
    for secret in _secrets(text):
        if not re.search(words.PLACEHOLDERS, secret[1], re.IGNORECASE):
            yield secret.span(1)


def _secrets(text: str) -> Iterator[re.Match[str]]:
    if re.search(r"[\w-]{16}", text, re.ASCII):
        for key in re.finditer(rf"(?<![\w-])({'|'.join(words.KEY_SHAPES)})", text, re.ASCII):
            if not re.fullmatch(r"(?:[a-z]{1,12}-)+[a-z]{1,12}", key[1]):  # sk-learn-is-a-library
                yield key
    if "://" in text:
        for login in re.finditer(r"://[\w.%+-]{0,64}:([^\s/]{3,128})@(?=\w)", text):
            if login[1].lower() not in ("password", "pass", "pwd", "secret"):
                yield login
    lowered = text.lower()
    if any(name in lowered for name in ("pass", "pwd", "key", "secret", "token", *"密钥令")):
        for names, shortest in ((words.PASSWORD_NAMES, 6), (words.KEY_NAMES, 12)):
            found = re.finditer(f"(?i:{names}){_IS}({_VALUE % shortest})", text)
            yield from (secret for secret in found if _looks_random(secret[1]))
    if "bearer " in lowered or "basic " in lowered:
        found = re.finditer(r"(?:[Bb]earer|: Basic) ([A-Za-z0-9_.~+/=-]{16,})", text)
        yield from (token for token in found if _looks_random(token[1]))


def _looks_random(value: str) -> bool:
    """A secret holds a digit or a sign; a word, a variable, a call or a link is none."""
    return bool(re.search(r"[\d@#$%^&+]|!.", value)) and not re.search(_NO_SECRET, value)


# In order: where two kinds overlap, the first names the finding.
DETECTORS = {
    "credential": credentials,
    "email": emails,
    "iban": ibans,
    "national_id": national_ids,
    "card": cards,
    "phone": phones,
}
