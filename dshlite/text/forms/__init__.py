"""Equal forms: one standard spelling for each date, time of day, number and contraction.

A finder for each kind yields `Rewrite`s. Two texts that say the same come out alike.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from ..folding import RECENT_TEXTS
from .contractions import find_contractions
from .dates import find_dates
from .rewrite import Finder, Rewritten
from .times import find_times


def rewritten(text: str, finders: Iterable[Finder]) -> Rewritten:
    return Rewritten(text, (rewrite for find in finders for rewrite in find(text)))


@lru_cache(maxsize=RECENT_TEXTS)
def standard_wording(text: str) -> str:
    """A cleaned text with its dates, times and contractions in their standard spelling.

    Numbers stay as they are written, for a reader that takes their values from `numbers`.
    """
    return rewritten(text, (find_dates, find_times, find_contractions)).text
