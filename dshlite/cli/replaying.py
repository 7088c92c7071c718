"""`--replay`: the command that a failure records, and what running that command shows."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Iterable
from typing import TextIO

from ..errors import ConfigError
from ..llm.settings import setting
from ..report.terminal import show
from ..runner.commands import command_line, dshlite, option, portable_path
from ..trace.scope import Record
from .calls import replay_flags


def command_for_replays(
    command: str, words: Iterable[str], args: Namespace, trace: str | None
) -> str:
    """All but the test's ID. It also works for someone who has the code but not the trace."""
    flags = []
    for name, value in replay_flags(args):
        flags += [name] if value is None else option(name, portable_path(value))
    if not (args.offline or args.record) and (offline := setting("DSH_OFFLINE")):
        flags += option("--offline", portable_path(offline))
    if trace and not os.path.isabs(portable_path(trace)):  # else it is this machine's alone
        flags += option("--trace", portable_path(trace))
    return command_line(*dshlite(), command, *words, *flags)


class Replay:
    """One test's new run, and its earlier one if a trace has that."""

    def __init__(
        self,
        test_id: str,
        traces_newest_first: list[str],
        is_same_suite: Callable[[Record], bool] | None,
    ) -> None:
        from ..report.replay import Recorded, find_recorded

        self.recorded: Recorded | None = None
        self.why_unrecorded = ""
        try:
            self.recorded = find_recorded(test_id, traces_newest_first, is_same_suite)
        except ConfigError as error:
            self.why_unrecorded = str(error)
        self._records: list[Record] = []

    def recorded_calls(self) -> list[Record]:
        if self.recorded is None:
            return []
        return [*self.recorded.calls, *self.recorded.fixture_calls]

    def add(self, record: Record) -> None:
        self._records.append(record)

    def show(self, stream: TextIO) -> None:
        """Print the new run's calls in full, and what differs from the earlier run."""
        from ..report.replay import describe_replay, recorded_in

        tests = [record["id"] for record in self._records if record["type"] == "test"]
        new = recorded_in(self._records, tests[0]) if tests else None
        if new:
            show(stream, describe_replay(self.recorded, new) + "\n")
