"""The labelled data of `../shared/data`, split once into a part to tune on and a part to report."""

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

    Rows are split by a hash of their first text, so those that share it stay on one side.
    """
    every = read_jsonl(SHARED / "data" / f"{name}.jsonl")
    return [row for row in every if _is_held_out(row) == {"tune": False, "held-out": True}[part]]


def _is_held_out(row):
    text = row.get("context") or row.get("a") or row.get("text", "")
    return zlib.crc32(text[:200].encode("utf-8", "replace")) % 3 == 0


def passes(assertion, *args, **kwargs):
    try:
        assertion(*args, **kwargs)
    except AssertionError:
        return False
    return True


def share(outcomes):
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)
