"""The options that govern a run's model calls, which `run` and `eval` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import AbstractContextManager

from ..llm.session import session
from ..trace.scope import Record
from .options import number


def add_call_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model calls").add_argument
    add("--record", metavar="DIR", help="store the model's replies")
    add("--offline", metavar="DIR_OR_TRACE", help="use stored replies, and no network")
    budget = number(int, 0, 10**12, "a whole number")
    add("--token-budget", metavar="N", type=budget, help="start no call once N tokens are spent")


def call_session(
    args: Namespace, threads: int | None, replay: Iterable[Record]
) -> AbstractContextManager[object]:
    return session(
        threads=threads,
        token_budget=args.token_budget,
        record=args.record,
        offline=args.offline,
        replay=replay,
    )
