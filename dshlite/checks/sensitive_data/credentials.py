"""Find keys, tokens and passwords: by their shape, by their name, or as the configured key."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...redaction import find_secrets
from . import words

_KEY_BLOCK = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[\w+/=\s\\:,]|-(?!-)){5,})"
_ISSUED_KEY = rf"(?<![\w-])({'|'.join(words.KEY_SHAPES)})"
_HYPHENATED_WORDS = r"(?:[a-z]{1,12}-)+[a-z]{1,12}"  # sk-learn-is-a-library
_PASSWORD_IN_URL = r"://[\w.%+-]{0,64}:([^\s/]{3,128})@(?=\w)"
_HEADER_TOKEN = r"(?:[Bb]earer|: Basic) ([A-Za-z0-9_.~+/=-]{16,})"

# What parts a name from its value, and then the value: ASCII, up to a quote, a comma or a stop.
_IS = r"""(?: for \w{1,20})?["'`*]{0,3} ?(?:[:=]|is:? |[是为]:?|(?<=码) )[ "'`*]{0,6}"""
_VALUE = r"[!#-&(-+\--:<-_a-~]{%d,200}(?<![.)*])"
_SHORTEST_VALUES = {words.PASSWORD_NAMES: 6, words.KEY_NAMES: 12}
_PARTS_OF_NAMES = ("pass", "pwd", "key", "secret", "token", "密", "钥", "令")
_CODE_OR_PROSE = (
    r"[(\[]|://"  # a call, an index or a link
    r"|^\d{1,2}-\d{1,3}$|^[\d-]+-[a-z-]+$"  # "8-16", "12-character"
    r"|^[a-z_]+\.[a-z_]|^[A-Z]+_[A-Z\d_]+$"  # an attribute or a constant
)

# Turns every character that a key may hold into "a", so that a long run of them is a substring.
_KEY_CHARACTERS = bytes(
    ord("a" if chr(code).isalnum() or chr(code) in "_-" else " ") for code in range(256)
)


def credentials(text: str) -> Iterator[tuple[int, int]]:
    yield from find_secrets(text)
    yield from _private_keys(text)
    for rule in (_issued_keys, _passwords_in_urls, _named_values, _header_tokens):
        for secret in rule(text):
            if not re.search(words.PLACEHOLDERS, secret[1], re.IGNORECASE):
                yield secret.span(1)


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    if "PRIVATE KEY" in text:
        for block in re.finditer(_KEY_BLOCK, text, re.ASCII):
            has_body = re.search(r"\n|\\n|[\w+/]{16}", block[1])
            if has_body:
                yield block.span()


def _issued_keys(text: str) -> Iterator[re.Match[str]]:
    has_long_run = b"a" * 16 in text.encode("ascii", "replace").translate(_KEY_CHARACTERS)
    if has_long_run:
        for key in re.finditer(_ISSUED_KEY, text, re.ASCII):
            if not re.fullmatch(_HYPHENATED_WORDS, key[1]):
                yield key


def _passwords_in_urls(text: str) -> Iterator[re.Match[str]]:
    if "@" in text:
        for login in re.finditer(_PASSWORD_IN_URL, text):
            if login[1].lower() not in ("password", "pass", "pwd", "secret"):
                yield login


def _named_values(text: str) -> Iterator[re.Match[str]]:
    """Values that the text itself calls a password or a key."""
    lowered = text.replace("İ", "I").lower()  # that one letter would become two
    if not any(part in lowered for part in _PARTS_OF_NAMES):
        return
    for names, shortest in _SHORTEST_VALUES.items():
        for name in re.finditer(names, lowered):
            secret = re.compile(f"{_IS}({_VALUE % shortest})").match(text, name.end())
            if secret and _looks_random(secret[1]):
                yield secret


def _header_tokens(text: str) -> Iterator[re.Match[str]]:
    if "earer " in text or ": Basic " in text:
        yield from (token for token in re.finditer(_HEADER_TOKEN, text) if _looks_random(token[1]))


def _looks_random(value: str) -> bool:
    has_digit_or_sign = re.search(r"[\d@#$%^&+]|!.", value)
    return bool(has_digit_or_sign) and not re.search(_CODE_OR_PROSE, value)
