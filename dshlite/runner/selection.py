"""Choose which of the loaded tests run."""

from __future__ import annotations

import unittest
from typing import TYPE_CHECKING
from zlib import crc32

from ..marks import tags_of
from ..text.folding import fold
from ..trace.reader import FAILING, read_trace
from .loading import each_test, is_import_failure

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Any


def keep(suite: Any, wanted: Callable[[Any], bool]) -> None:
    """Drop the other tests in place, since a suite from `load_tests` may have its own `run`."""
    suite._tests = [
        test for test in suite if isinstance(test, unittest.BaseTestSuite) or wanted(test)
    ]
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            keep(test, wanted)


def tags_match(tags: Iterable[str], wanted: Collection[str], unwanted: Collection[str]) -> bool:
    has = set(map(fold, tags))
    return has.isdisjoint(map(fold, unwanted)) and not (
        wanted and has.isdisjoint(map(fold, wanted))
    )


def keep_tagged(suite: Any, wanted: Collection[str], unwanted: Collection[str]) -> None:
    # A module that does not import may hold any tag, so its error stays.
    keep(suite, lambda test: is_import_failure(test) or tags_match(tags_of(test), wanted, unwanted))


def in_shard(name: str, shard: tuple[int, int]) -> bool:
    """By name alone, so that adding a test moves no other."""
    number, count = shard
    # A CRC is linear, and would deal names that differ in one digit unevenly; the product mixes it.
    mixed = crc32(name.encode("utf-8", "replace")) * 0x9E3779B1 % 2**32
    return mixed * count >> 32 == number - 1


def keep_shard(suite: Any, shard: tuple[int, int]) -> None:
    """A class whose tests may hand state to each other goes to one shard, whole."""
    from .isolation import Inspector
    from .isolation.footprint import Footprint

    inspector = Inspector()
    classes: dict[type, Footprint] = {}
    for test in each_test(suite):
        classes.setdefault(type(test), Footprint()).absorb(inspector.footprint(test))
    whole = {kind for kind, did in classes.items() if did.leaves_state or did.collides_with(did)}
    keep(
        suite,
        lambda test: in_shard(
            test.id().rpartition(".")[0] if type(test) in whole else test.id(), shard
        ),
    )


def keep_last_failed(suite: Any, traces_newest_first: list[str]) -> None:
    """Keep the tests whose latest outcome, or their fixture's or module's, was a failure."""
    latest: dict[str, tuple[int, bool]] = {}
    records = (record for path in reversed(traces_newest_first) for record in read_trace(path))
    for order, record in enumerate(records):
        if record["type"] == "test":
            latest[record.get("covers") or record["id"]] = order, record["outcome"] in FAILING

    def failed_last(test: Any) -> bool:
        parts = test.id().split(".")
        names = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return is_import_failure(test) or max(latest.get(name, (-1, False)) for name in names)[1]

    keep(suite, failed_last)


def keep_replayed(suite: Any, record: dict[str, Any]) -> None:
    """Keep the recorded test; for a fixture or an import that failed, the tests behind it."""
    prefix = f"{record.get('covers')}."
    keep(
        suite,
        lambda test: (
            test.id() == record["id"]
            or test.id().startswith(prefix)
            or (is_import_failure(test) and record["id"].startswith(test._testMethodName + "."))
        ),
    )
