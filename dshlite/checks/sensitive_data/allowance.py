"""Read `allow=`: the kinds, values and patterns that are no leak."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ...text.display import listing
from ...text.folding import clean, fold
from .findings import DETECTORS, Allowance

_COULD_BE_SENSITIVE = r"\d|@.|.{16}"
_COUNTRY_CODE = r"^(?:86(?=\d{10,11}$)|1(?=[2-9]\d{9}$))"  # of China and North America


def parse_allowance(allow: Any) -> Allowance:
    is_several = isinstance(allow, Iterable) and not isinstance(allow, (str, bytes))
    kinds, values, patterns = set(), set(), []
    for entry in allow if is_several else [allow]:
        if isinstance(entry, re.Pattern):
            if entry.search(""):
                raise ValueError(f"allow holds {entry!r}, which matches anything; narrow it")
            patterns.append(entry)
        elif not isinstance(entry, str):
            raise TypeError(
                f"allow holds strings and compiled patterns, not {type(entry).__name__}"
            )
        elif entry in DETECTORS:
            kinds.add(entry)
        elif re.search(_COULD_BE_SENSITIVE, clean(entry)):
            values.add(_canonical(entry))
        else:
            raise ValueError(
                f"allow holds {entry!r}, which is neither a sensitive value nor a kind; "
                f"the kinds are {listing(sorted(DETECTORS))}"
            )
    if kinds.issuperset(DETECTORS):
        raise ValueError("allow names every kind, so the check could never fail; remove one")

    def is_allowed(kind: str, value: str) -> bool:
        if kind in kinds or (values and _canonical(value) in values):
            return True
        return any(pattern.search(value) for pattern in patterns)

    return is_allowed


def _canonical(value: str) -> str:
    """One spelling for a value, however it is spaced, and with or without its country code."""
    value = fold(value)
    if "@" in value:
        return value
    return re.sub(_COUNTRY_CODE, "", re.sub(r"[ ().+-]", "", value))
