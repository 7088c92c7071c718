"""Choose which of the loaded tests run."""

from __future__ import annotations

import unittest
from collections.abc import Callable, Collection, Iterable
from typing import Any
from zlib import crc32

from ..marks import is_serial, tags_of
from ..text.folding import fold
from ..trace.reader import FAILING, read_trace
from .fixtures import split_fixture_name
from .loading import IMPORT_FAILURE, enclosing_names, is_import_failure

_MIXER = 0x9E3779B1  # Knuth's multiplicative hash


def keep(suite: Any, is_wanted: Callable[[Any], bool]) -> None:
    """Drop the other tests in place, since a suite from `load_tests` may have its own `run`."""
    kept = []
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            keep(test, is_wanted)
            kept.append(test)
        elif is_wanted(test):
            kept.append(test)
    suite._tests = kept


def tags_match(tags: Iterable[str], wanted: Collection[str], unwanted: Collection[str]) -> bool:
    own = set(map(fold, tags))
    is_wanted = not wanted or not own.isdisjoint(map(fold, wanted))
    return is_wanted and own.isdisjoint(map(fold, unwanted))


def keep_tagged(suite: Any, wanted: Collection[str], unwanted: Collection[str]) -> None:
    # A module that does not import may hold any tag, so its error stays.
    keep(suite, lambda test: is_import_failure(test) or tags_match(tags_of(test), wanted, unwanted))


def in_shard(name: str, shard: tuple[int, int]) -> bool:
    """By name alone, so that adding or editing a test moves no other."""
    number, count = shard
    # A CRC is linear, so by itself it would deal names that differ in one digit unevenly.
    mixed = crc32(name.encode("utf-8", "replace")) * _MIXER % 2**32
    return mixed * count // 2**32 == number - 1


def keep_shard(suite: Any, shard: tuple[int, int]) -> None:
    """A class that is marked @serial goes to one shard, whole."""

    def name_of(test: Any) -> str:
        test_id: str = test.id()
        return test_id.rpartition(".")[0] if is_serial(type(test)) else test_id

    # A module that does not import may hold tests of any shard, so its error stays.
    keep(suite, lambda test: is_import_failure(test) or in_shard(name_of(test), shard))


def keep_last_failed(suite: Any, traces_newest_first: list[str]) -> None:
    """Keep the tests that failed in the latest run to reach them, or whose fixture did."""
    runs: dict[str, int] = {}  # each with its number, the oldest first
    latest: dict[str, tuple[int, bool]] = {}  # by test, class or module: the run, and if it failed
    for path in reversed(traces_newest_first):
        for record in read_trace(path):
            if record["type"] == "test":
                run = runs.setdefault(record["run"], len(runs))
                name = record.get("covers") or record["id"]
                if latest.get(name) != (run, True):  # a skip must not hide a failed tear-down
                    latest[name] = run, record["outcome"] in FAILING

    def failed_last(test: Any) -> bool:
        results = [latest[name] for name in enclosing_names(test.id()) if name in latest]
        last_run = max((run for run, _ in results), default=None)
        return (last_run, True) in results

    keep(suite, lambda test: is_import_failure(test) or failed_last(test))


def keep_replayed(suite: Any, replayed: str) -> None:
    """Keep the test with this ID; for a fixture or an import, the tests behind it."""
    _, covered = split_fixture_name(replayed)
    name = covered or replayed.removeprefix(IMPORT_FAILURE)

    def is_replayed(test: Any) -> bool:
        if is_import_failure(test):
            return test._testMethodName in enclosing_names(name)
        return test.id() == replayed or name in enclosing_names(test.id())

    keep(suite, is_replayed)
