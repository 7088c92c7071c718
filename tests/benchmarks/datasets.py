"""The labelled data of `../shared/data`, split once into a part to tune on and a part to report."""

import re
import zlib
from typing import NamedTuple

from tests.support import SHARED, read_jsonl


class Figure(NamedTuple):
    """One row of the accuracy table. `low` and `high` bound what is acceptable."""

    check: str
    data: str
    measure: str
    value: float
    low: float = float("-inf")
    high: float = float("inf")


def rows(name, part):
    """The rows of a file's "tune" part (two thirds) or its "held-out" part.

    Rows that share a word pair, a document or a question stay on one side.
    """
    wants_held_out = {"tune": False, "held-out": True}[part]
    every = read_jsonl(SHARED / "data" / f"{name}.jsonl")
    return [row for row in every if _is_held_out(_family(name, row)) == wants_held_out]


def _family(name, row):
    if name == "one_word_changed":
        one, other = (set(re.split(r"[\s.,]+", row[side].lower())) for side in "ab")
        return " ".join(sorted((one ^ other) - {"a", "an", ""}))
    if name == "edited_summaries" or name.startswith("true_and_false"):
        return row["b"]
    text = row.get("context") or row.get("a") or row.get("text", "")
    return text if isinstance(text, str) else text[0]


def _is_held_out(family):
    return zlib.crc32(family[:200].encode("utf-8", "replace")) % 3 == 0


def passes(assertion, *args, **kwargs):
    try:
        assertion(*args, **kwargs)
    except AssertionError:
        return False
    return True


def share(outcomes):
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)
