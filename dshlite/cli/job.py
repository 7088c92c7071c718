"""What `run` and `eval` do around their work: the trace, the model session, progress, reports."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from ..errors import ConfigError
from ..llm.settings import setting
from ..report.console import Progress, test_line
from ..report.summary import Report, Run
from ..report.terminal import show
from ..runner.entry import run_header
from ..trace import scope
from ..trace.store import new_trace_path, stored_traces
from ..trace.writer import Trace, holds_other_data
from .calls import call_session
from .codes import INTERRUPTED, NOTHING_SELECTED
from .outputs import Outputs, output_path

if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterator
    from typing import Any

    from ..report.replay import Recorded
    from ..trace.scope import Record


class Job:
    def __init__(self, command: str, args: Namespace, source: str | None = None) -> None:
        self.command = command
        self.args = args
        self.interrupted = False
        self.named_trace: str | None = args.trace or setting("DSH_TRACE")
        if self.named_trace:
            output_path("--trace", self.named_trace, [source])
            with suppress(OSError):  # the writer reports that, and the run goes on
                if holds_other_data(self.named_trace):
                    raise ConfigError(f"{self.named_trace} is not a trace; name a new file")
        self.outputs = Outputs(args, [source, self.named_trace, args.offline])
        self.recorded: Recorded | None = None
        if args.replay:
            from ..report.replay import find_recorded

            self.recorded = find_recorded(args.replay, self.earlier_traces)
        self._early: list[Record] = []  # what importing the tests recorded
        self._replayed: list[Record] = []
        self._trace: Trace | None = None
        self._progress: Progress | None = None
        self._rerun = ""

    @cached_property
    def earlier_traces(self) -> list[str]:
        """The named trace if it holds anything yet, then those of `.dshlite/`, newest first."""
        named = self.named_trace
        is_there = named and os.path.isfile(named) and os.path.getsize(named)
        return [*([named] if named and is_there else []), *stored_traces(self.command)]

    @contextmanager
    def model_session(self, threads: int | None) -> Iterator[None]:
        args = self.args
        replay = [*self.recorded.calls, *self.recorded.fixture_calls] if self.recorded else ()
        calls = call_session(args, threads, replay)
        with scope.opened(scope.Scope(None, self._write_outside_tests)), calls:
            yield

    def begin(self, name: str, planned: int, **facts: Any) -> Trace:
        args = self.args
        header = run_header(
            self.command, name, planned=planned, threads=args.jobs, shard=args.shard, **facts
        )
        self._shown_path = self.named_trace or new_trace_path(self.command)
        self._trace = Trace(self._shown_path, {**header, "replay": args.replay}, self._listen)
        if args.verbosity == 1:
            self._progress = Progress(self.outputs.stderr, planned)
        self._trace.start()
        for record in self._early:
            self._trace.write(record)
        return self._trace

    def announce(self, test: Record) -> None:
        if self.args.verbosity > 1:
            show(self.outputs.stdout, test_line(test))

    def clear_progress(self) -> None:
        if self._progress:
            self._progress.clear()

    def replay_command(self, test_id: str, *words: str) -> str:
        from ..runner import commands

        if not self._rerun:
            places = {"--trace": self.named_trace, "--offline": self.args.offline}
            flags = [
                word for n, path in places.items() if path for word in commands.option(n, path)
            ]
            self._rerun = commands.command_line(*commands.dshlite(), self.command, *words, *flags)
        return f"{self._rerun} {commands.command_line(*commands.option('--replay', test_id))}"

    def nothing_selected(self, message: str) -> int:
        show(self.outputs.stderr, f"dshlite: {message}")
        return NOTHING_SELECTED

    def finish(self, ran_to_its_end: bool = True) -> int:
        """Publish the reports, and return the exit code."""
        assert self._trace
        self._trace.close()
        self.clear_progress()
        run = self._run
        if ran_to_its_end:  # a suite with its own `run` may run fewer tests than it holds
            run.accounted = max(run.accounted, run.header["planned"])
        tests = [record for record in self._replayed if record["type"] == "test"]
        if self.recorded and tests:
            from ..report.replay import Recorded, describe_replay

            calls = [record for record in self._replayed if record["type"] == "call"]
            own, others = ([c for c in calls if bool(c["test"]) is side] for side in (True, False))
            now = Recorded("", run.header, own, tests[0], others)
            show(self.outputs.stdout, describe_replay(self.recorded, now) + "\n")
        report = Report([run])
        if self.interrupted:
            report.faults.insert(0, "interrupted")
        report.trace = self._trace.path and self._shown_path
        code = self.outputs.publish(report, list_tests=self.command == "eval")  # `run` has done so
        return INTERRUPTED if self.interrupted else code

    def _write_outside_tests(self, record: Record) -> None:
        (self._trace.write if self._trace else self._early.append)(record)

    def _listen(self, record: Record) -> None:
        kind = record["type"]
        if kind == "run":
            self._run = Run(record)
            return
        self._run.add(record)
        if self._progress and kind == "test":
            self._progress.count(record)
        if self.recorded:
            self._replayed.append(record)


def exit_now(code: int) -> None:
    """Leave without waiting for the threads that a hung or interrupted test has left."""
    for stream in (sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError, AttributeError):
            stream.flush()  # type: ignore[union-attr]
    os._exit(code)
