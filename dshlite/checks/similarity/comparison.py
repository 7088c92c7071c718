"""What a built-in scorer finds, which is more than a score: a failure is explained from it."""

from __future__ import annotations

from typing import NamedTuple

from ...text.word import Word
from .conflicts.rivals import Conflict


class Comparison(NamedTuple):
    score: float
    found: list[Word]  # the words of the answer
    wanted: list[Word]  # and of the expected text
    conflict: Conflict | None = None
