"""Tell the reports which sensitive values a check found, without writing the values down."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING
from unicodedata import normalize
from zlib import crc32

if TYPE_CHECKING:
    from .records import Fingerprint

START_LENGTH = 2
# Everything but letters, digits and "@", and also a line break as JSON or a repr spells it.
_FILLING = r"\\+[nrt]|[^\w@]|_"


def essence(text: str) -> str:
    """`text` without case, spaces and punctuation, which differ where a value recurs."""
    return re.sub(_FILLING, "", normalize("NFKC", text)).lower()


def checksum(text: str) -> int:
    return crc32(text.encode())


def fingerprints(values: Mapping[str, str]) -> list[Fingerprint]:
    """The `sensitive` field of a record, from each value that was found and its kind."""
    kinds = {essence(value): kind for value, kind in values.items()}
    return [
        {
            "kind": kind,
            "start": value[:START_LENGTH],
            "length": len(value),
            "checksum": checksum(value),
        }
        for value, kind in kinds.items()
        if len(value) >= START_LENGTH
    ]


def masked_values(text: str, masked: str) -> dict[str, str]:
    """What a check took out of `text` to make `masked`, each value with the kind "masked"."""
    from difflib import SequenceMatcher

    # A Chinese character is a word here, and "[name]" is one, so that no part of it is matched.
    word = r"\[\w+\]|[0-9A-Za-z]+|[\s\S]"
    before, after = re.findall(word, text), re.findall(word, masked)
    edits = SequenceMatcher(None, before, after).get_opcodes()
    removed = ("".join(before[start:end]) for edit, start, end, _, _ in edits if edit != "equal")
    return dict.fromkeys(filter(None, removed), "masked")
