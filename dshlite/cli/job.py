"""What `run` and `eval` do around their work: the trace, the model session, progress, reports."""

from __future__ import annotations

import os
from _thread import allocate_lock
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..errors import ConfigError
from ..llm.settings import setting
from ..report.progress import Progress, test_line
from ..report.results import Run
from ..report.summary import Report
from ..report.terminal import show
from ..runner.entry import write_errors
from ..runner.header import run_header
from ..trace import scope
from ..trace.scope import Record
from ..trace.store import new_trace_path, stored_traces
from ..trace.writer import Trace
from .calls import ModelCalls, model_calls
from .codes import INTERRUPTED, NOTHING_SELECTED, TERMINATED
from .outputs import Outputs, check_trace_path
from .stopping import Termination, exit_now

if TYPE_CHECKING:
    from ..recordings.pruning import Test
    from ..report.replay import Recorded
    from .replaying import Replay


class Job:
    """A command makes one, does its work inside `running`, and returns what `finish` gives.

    The work calls `begin` once it knows what it will run.
    """

    def __init__(
        self,
        command: str,
        args: Namespace,
        source: str | None = None,
        is_same_suite: Callable[[Record], bool] | None = None,
    ) -> None:
        """`is_same_suite` tells by an earlier run's own record whether --replay may use it."""
        self.command = command
        self.args = args
        self.interrupted = False
        self.has_hung_threads = False
        self.loaded: Collection[Test] = ()  # all tests or cases, selected or not
        self.whole_files: Collection[str] = ()
        self._named_trace: str | None = args.trace or setting("DSH_TRACE")
        self.outputs = Outputs(args, [source, self._named_trace, args.offline])
        if self._named_trace:
            check_trace_path(self._named_trace, source)
        self._replay: Replay | None = None
        if args.replay:
            from .replaying import Replay

            self._replay = Replay(args.replay, self.earlier_traces, is_same_suite)
        self._outside_tests = scope.OutsideTests(self._write_outside_tests)
        self._early: list[Record] = []  # what was recorded before the trace began, as by imports
        self._calls: ModelCalls | None = None
        self._passed: list[Test] = []  # kept only for --prune
        self._trace: Trace | None = None
        self._progress: Progress | None = None
        self._rerun = ""
        self._exit: BaseException | None = None
        self._finishing = allocate_lock()
        self._termination = Termination(self.give_up)
        self._termination.listen()

    @property
    def recorded(self) -> Recorded | None:
        """Under --replay, the earlier run of that test, if a trace here has it."""
        return self._replay.recorded if self._replay else None

    @cached_property
    def earlier_traces(self) -> list[str]:
        """The named trace if it holds anything yet, then those of `.dshlite/`, newest first."""
        stored = stored_traces(self.command)
        named = self._named_trace
        if named and os.path.isfile(named) and os.path.getsize(named):
            return [named, *stored]
        return stored

    @contextmanager
    def running(
        self, threads: int | None, roots: list[str] | None, case_file: str | None = None
    ) -> Iterator[None]:
        """Apply the options to the block's model calls. `roots` hold the tests that are run.

        Ctrl-C, SIGTERM and `sys.exit` end only the block, so that the reports are still written.
        """
        replayed = self._replay.recorded_calls() if self._replay else []
        calls = model_calls(self.args, threads, replayed, case_file)
        try:
            self._termination.may_interrupt = True
            with scope.opened(self._outside_tests), calls as self._calls:
                self._calls.session.run_only(None if self._is_selective() else roots)
                yield
        except KeyboardInterrupt:
            self.interrupted = True
        except Exception:
            raise
        except BaseException as exit:  # unittest lets it out of a fixture, and its code may be 0
            self._exit = exit
        finally:
            self._termination.may_interrupt = False

    def _is_selective(self) -> bool:
        args = self.args
        return any((args.keywords, args.tag, args.exclude_tag, args.shard, args.replay))

    def begin(self, name: str, planned: int, **facts: Any) -> Trace:
        """Open the trace. `facts` go into the run's own record."""
        args = self.args
        facts.update(planned=planned, threads=args.jobs, shard=args.shard, replay=args.replay)
        self._trace_path = self._named_trace or new_trace_path(self.command)
        trace = Trace(self._trace_path, run_header(self.command, name, **facts), self._listen)
        if args.verbosity == 1:
            self._progress = Progress(self.outputs.stderr, planned)
        trace.start()
        self._trace = trace
        for record in self._early:
            trace.write(record)
        return trace

    def note(self, level: str, text: str) -> None:
        self._outside_tests.record("note", level=level, text=text)

    def announce(self, test: Record) -> None:
        if self.args.verbosity > 1:
            show(self.outputs.stdout, test_line(test))

    def clear_progress(self) -> None:
        if self._progress:
            self._progress.clear()

    def rerun_command(self, *words: str) -> str:
        """`words` say what to load and how to score it, and are the same for every test."""
        from .replaying import command_for_replays

        if not self._rerun:
            self._rerun = command_for_replays(self.command, words, self.args, self._named_trace)
        return self._rerun

    def replay_command(self, test_id: str, *words: str) -> str:
        from ..runner.commands import with_replay_of

        return with_replay_of(test_id, self.rerun_command(*words))

    def nothing_selected(self, message: str) -> int:
        if self._replay and self._replay.why_unrecorded:
            raise ConfigError(f"{message}; and {self._replay.why_unrecorded}")
        show(self.outputs.stderr, f"dshlite: {message}")
        return NOTHING_SELECTED

    def give_up(self) -> None:
        """From another thread: report what there is, and end a process that is stuck."""
        self.has_hung_threads = True
        self.finish(ran_to_its_end=False)

    def finish(self, ran_to_its_end: bool = True) -> int:
        """Publish the reports and return the exit code, or exit with it if threads are left."""
        with self._finishing:  # `give_up` may be at it too
            was_terminated = self._termination.was_asked_for
            is_cut_short = self.interrupted or was_terminated
            trace = self._trace or self.begin(self.command, 0)  # stopped while it was loading
            is_complete = ran_to_its_end and not (is_cut_short or self._exit)
            if is_cut_short:
                self.note("fault", "stopped by SIGTERM" if was_terminated else "interrupted")
            self._close(trace, is_complete)
            code = self._publish(trace, is_complete)
            if self._termination.was_asked_for:  # perhaps only while the reports were written
                exit_now(TERMINATED)
            if self.interrupted:
                exit_now(INTERRUPTED)
            if self.has_hung_threads:
                exit_now(code)
            return code

    def _close(self, trace: Trace, is_complete: bool) -> None:
        for name, errors in self._outside_tests.take_hidden_errors().items():
            write_errors(trace, name, errors)
        if self._exit:
            write_errors(trace, "the run was ended from inside", [self._exit])
        if self._calls:
            tests = (self._passed, self.loaded, self.whole_files)
            unused = self._calls.save(self.note, tests if is_complete else None)
            if is_complete:
                self._calls.sum_up(self.note, unused)
        trace.close()

    def _publish(self, trace: Trace, is_complete: bool) -> int:
        self.clear_progress()
        run = self._run
        if is_complete:  # a suite with its own `run` may run fewer tests than it holds
            run.accounted = max(run.accounted, run.header["planned"])
        if self._replay:
            self._replay.show(self.outputs.stdout)
        report = Report([run])
        report.trace = self._trace_path if trace.path else None
        return self.outputs.publish(report, list_tests=self.command == "eval")  # `run` has done so

    def _write_outside_tests(self, record: Record) -> None:
        if self._trace:
            self._trace.write(record)
        else:
            self._early.append(record)

    def _listen(self, record: Record, line: bytes) -> None:
        if self._replay:
            self._replay.add(record)
        if record["type"] == "run":
            self._run = Run(record)
            return
        self._run.add(record, line)
        if record["type"] != "test":
            return
        if self._progress:
            self._progress.count(record)
        if self.args.prune and record["outcome"] == "passed":
            self._passed.append((record["id"], record.get("file")))
