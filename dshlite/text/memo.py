"""Remember how short texts were read."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

Reading = TypeVar("Reading")

_MOST_ENTRIES = 2**16
_LONGEST_TEXT = 32  # a longer one is unlikely to come again


class Memo(dict[str, Reading]):
    """`memo[text]` is `read(text)`. A hit costs half of what it does with `lru_cache`."""

    def __init__(self, read: Callable[[str], Reading]) -> None:
        self._read = read

    def __missing__(self, text: str) -> Reading:
        reading = self._read(text)
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        if len(text) <= _LONGEST_TEXT:
            self[text] = reading
        return reading
