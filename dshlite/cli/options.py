"""The options that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any

_MOST_SHARDS = 10_000


def number(kind: type, low: float, high: float, what: str) -> Callable[[str], float]:
    """An option's type: a number of this `kind` within bounds, which an error calls `what`."""

    def parse(text: str) -> float:
        try:
            value: float = kind(text)
            if low <= value <= high:
                return value
        except ValueError:
            pass
        raise ArgumentTypeError(f"expected {what} from {low:,} to {high:,}, not {text!r}")

    return parse


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    are_numbers = index.isdecimal() and count.isdecimal()
    if not (are_numbers and 1 <= int(index) <= int(count) <= _MOST_SHARDS):
        raise ArgumentTypeError(f"expected I/N with I from 1 to N, such as 1/4, not {text!r}")
    return int(index), int(count)


def add_verbosity(parser: ArgumentParser) -> None:
    add = parser.add_argument
    level: dict[str, Any] = {"dest": "verbosity", "action": "store_const", "default": 1}
    add("-v", "--verbose", const=2, help="show every test and every failure", **level)
    add("-q", "--quiet", const=0, help="show only failures and the verdict", **level)


def add_reports(parser: ArgumentParser) -> None:
    add_verbosity(parser)
    add = parser.add_argument_group("reports").add_argument
    add("--json", metavar="FILE", help="write a JSON report")
    add("--junit", metavar="FILE", help="write JUnit XML")
    add("--html", metavar="FILE", help="write a self-contained page")
    add("--baseline", metavar="FILE", help="flag the cases outside their usual spread")


def add_scoring(parser: ArgumentParser, default_scorer: str) -> None:
    parser.add_argument(
        "--scorer",
        help=f"coverage, bag_of_words, embeddings or module:function (default: {default_scorer})",
    )
    parser.add_argument("--encoding", help="of the file (default: utf-8)")


def add_running(parser: ArgumentParser, default_threads: str) -> None:
    """What `run` and `eval` share."""
    add_reports(parser)
    add = parser.add_argument_group("selection").add_argument
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    add(
        "-k",
        dest="keywords",
        metavar="TEXT",
        help="only IDs that hold this; * is a wildcard",
        **repeatable,
    )
    add("--tag", help="only those with this tag; repeat it for any of several", **repeatable)
    add("--exclude-tag", metavar="TAG", help="none with this tag", **repeatable)
    add("--shard", metavar="I/N", type=_shard, help="the Ith of N stable parts")
    add("--replay", metavar="ID", help="run one again, and show what differs from its record")
    add = parser.add_argument_group("running").add_argument
    threads = number(int, 1, 1000, "a whole number")
    add("-j", "--jobs", metavar="N", type=threads, help=f"threads (default: {default_threads})")
    seconds = number(float, 0.01, 1_000_000, "seconds")
    add("--test-timeout", metavar="S", type=seconds, help="report one that hangs, and go on")
    add("--trace", metavar="FILE", help="append the trace here (default: a new file in .dshlite/)")


def add_traces(parser: ArgumentParser) -> None:
    def expand(pattern: str) -> list[str]:  # Windows' shells leave that to the program
        from glob import glob

        matches = sorted(glob(pattern)) if "*" in pattern else []
        return matches or [pattern]

    parser.add_argument("traces", nargs="+", metavar="TRACE", type=expand, help="trace files")
