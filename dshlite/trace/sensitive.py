"""Tell the reports which sensitive values a check found, without writing the values down.

A report that is made later, or from several traces, has to know a value wherever it recurs. So a
record holds the value's fingerprint: its first characters, its length and its checksum.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Optional
from unicodedata import normalize
from zlib import crc32

from .records import Fingerprint

ESCAPED_SPACE = re.compile(r"\\[nrt]")  # as JSON and repr() spell a line break or a tab
_LONGEST_START = 3
_SHORTEST_VALUE = 2
_LOCAL_DIGITS = 10  # of a phone number, which often recurs without its country code
# A Chinese character counts as a word, and so does a mask such as "[name]".
_WORD = r"\[\w+\]|[0-9A-Za-z]+|[\s\S]"


class _EssentialForms(dict[int, Optional[str]]):
    """A table for `str.translate`, filled in as characters are met."""

    def __missing__(self, code: int) -> str | None:
        plain = normalize("NFKC", chr(code)).lower()[0]
        self[code] = plain if plain.isalnum() or plain == "@" else None
        return self[code]


PLAIN_FORMS = _EssentialForms()
_ASCII_FILLING = bytes(code for code in range(128) if PLAIN_FORMS[code] is None)
_CHINESE_MARKS = "，。、：…"  # the most common, which are quicker to take out first
_NEITHER_ASCII_NOR_CHINESE = re.compile("[\x80-\u4dff\ua000-\U0010ffff]")


def essence(text: str) -> str:
    """`text` without case, width, spaces and punctuation, which differ where a value recurs."""
    # This is `translate(PLAIN_FORMS)`, but quicker: ASCII goes as bytes, and Chinese characters
    # are plain already.
    data = ESCAPED_SPACE.sub("", text).encode("utf-8", "ignore")
    text = data.translate(None, _ASCII_FILLING).lower().decode()
    if text.isascii():
        return text
    for mark in _CHINESE_MARKS:
        text = text.replace(mark, "")
    return _NEITHER_ASCII_NOR_CHINESE.sub(lambda char: PLAIN_FORMS[ord(char[0])] or "", text)


def checksum(value: str) -> int:
    return crc32(value.encode())


def fingerprints(values: Mapping[str, str]) -> list[Fingerprint]:
    """The `sensitive` field of a record, from each value that was found and its kind."""
    kinds = {essence(value): kind for value, kind in values.items()}
    kinds.update({value[-_LOCAL_DIGITS:]: kind for value, kind in kinds.items() if kind == "phone"})
    return [
        {
            "kind": kind,
            "start": value[: min(_LONGEST_START, len(value) // 2)],
            "length": len(value),
            "checksum": checksum(value),
            "has_at": "@" in value,
        }
        for value, kind in kinds.items()
        if len(value) >= _SHORTEST_VALUE
    ]


def masked_values(text: str, masked: str) -> dict[str, str]:
    """What a check took out of `text` to make `masked`, each value with the kind "masked"."""
    from difflib import SequenceMatcher

    before, after = re.findall(_WORD, text), re.findall(_WORD, masked)
    values = {}
    for edit, start, end, _, _ in SequenceMatcher(None, before, after).get_opcodes():
        if edit in ("replace", "delete"):
            if len("".join(before[start:end])) < _SHORTEST_VALUE:  # as in 张* for 张三
                start = max(start - 1, 0)
            values["".join(before[start:end])] = "masked"
    return values
