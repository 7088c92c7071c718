"""What a command does around the work that calls models: its options, trace, session and reports.

`run` and `eval` make a `Job`. `exec` and the pytest plugin use `model_calls` by itself.
"""

from __future__ import annotations

import os
import signal
from _thread import allocate_lock, start_new_thread
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property, partial
from time import sleep
from typing import TYPE_CHECKING, Any

from ..capture.hooks import capturing
from ..errors import ConfigError
from ..llm.session import Session, session
from ..report.console import Progress, show
from ..report.results import Run
from ..report.summary import Report
from ..runner.entry import run_header, write_errors
from ..settings import SECOND_OPINION, has_flags, option, setting
from ..text.display import counted
from ..trace import scope
from ..trace.file import Trace, new_trace_path, stored_traces
from ..trace.scope import Record
from .outputs import (
    INTERRUPTED,
    NOTHING_SELECTED,
    TERMINATED,
    Outputs,
    add_reports,
    check_trace_path,
    flush_console,
    number,
)

if TYPE_CHECKING:
    from ..recordings.pruning import Test
    from ..report.replay import Replay

Remark = Callable[[str, str], None]  # takes a note's level and its text

_MOST_SHARDS = 10_000
_GRACE = 1.5  # seconds; a CI system soon follows SIGTERM with SIGKILL


class Job:
    """Inside `with Job(...)`, a command works within `running` and returns what `finish` gives.

    The work calls `begin` once it knows what it will run.
    """

    def __init__(
        self,
        command: str,
        args: Namespace,
        source: str | None = None,
        is_same_suite: Callable[[Record], bool] = lambda header: True,
    ) -> None:
        """`is_same_suite` tells by an earlier run's own record whether --replay may use it."""
        self.command = command
        self.args = args
        self.has_hung_threads = False
        self.loaded: Collection[Test] = ()  # all tests or cases, selected or not
        self.whole_files: Collection[str] = ()
        self._named_trace: str | None = args.trace or setting("DSH_TRACE")
        self.outputs = Outputs(args, [source, self._named_trace, args.offline])
        if self._named_trace:
            check_trace_path(self._named_trace, source)
        self._replay: Replay | None = None
        if args.replay:
            from ..report.replay import Replay

            self._replay = Replay(args.replay, self.earlier_traces, is_same_suite)
        self._early: list[Record] = []  # what was recorded before the trace began, as by imports
        self._outside_tests = scope.OutsideTests(self._write_outside_tests)
        self._unfolded: deque[tuple[Record, bytes]] = deque()
        self._calls: ModelCalls | None = None
        self._trace: Trace | None = None
        self._ended_by: BaseException | None = None  # Ctrl-C, or `sys.exit` in a fixture
        self._is_working = self._was_terminated = False
        self._finishing = allocate_lock()

    def __enter__(self) -> Job:
        if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            with suppress(ValueError):  # only the main thread may handle signals
                signal.signal(signal.SIGTERM, self._terminate)
                _spare_forked_children()
        return self

    def __exit__(self, *error: object) -> None:
        _stop_handling_sigterm()

    @property
    def replayed_run(self) -> Record:
        """Under --replay, the own record of that test's earlier run, if a trace here has it."""
        return self._replay.earlier.run.header if self._replay and self._replay.earlier else {}

    @cached_property
    def earlier_traces(self) -> list[str]:
        """The named trace if it holds anything yet, then those of `.dshlite/`, newest first."""
        named, stored = self._named_trace, stored_traces(self.command)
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
        args = self.args
        is_selective = any((args.keywords, args.tag, args.exclude_tag, args.shard, args.replay))
        replayed = self._replay.earlier_calls() if self._replay else []
        calls = model_calls(args, threads, replayed, case_file)
        try:
            self._is_working = True
            with scope.opened(self._outside_tests), calls as self._calls:
                self._calls.session.run_only(None if is_selective else roots)
                yield
        except Exception:
            raise
        except BaseException as ending:  # unittest lets an exit out of a fixture, even with code 0
            self._ended_by = ending
        finally:
            self._is_working = False

    def begin(self, name: str, planned: int, **facts: Any) -> Trace:
        """Open the trace. `facts` go into the run's own record."""
        args = self.args
        facts.update(planned=planned, threads=args.jobs, shard=args.shard, replay=args.replay)
        self._trace_path = self._named_trace or new_trace_path(self.command)
        self.progress = Progress(self.outputs.stderr, planned)
        header = run_header(self.command, name, **facts)
        trace = Trace(self._trace_path, header, self._unfolded.append, self._count_test)
        trace.start()
        own_record, _ = self._unfolded.popleft()
        self._run = Run(own_record)
        self._trace = trace
        for record in self._early:
            trace.write(record)
        return trace

    def note(self, level: str, text: str) -> None:
        self._outside_tests.note(level, text)

    def rerun_command(self, paths: Iterable[str], options: Mapping[str, object]) -> str:
        """All of a replay's command but `--replay ID`. It also works without the trace.

        `paths` and `options` say what to load and how to score it. An option may be None.
        """
        from ..runner import commands

        args, portable = self.args, commands.portable_path
        trace = portable(self._named_trace or "")
        settings = [
            *((name, one) for name, value in options.items() for one in _each(value)),
            ("--offline", args.offline or (None if args.record else setting("DSH_OFFLINE"))),
            *(("--allow-host", host) for host in args.allow_host),
            ("--second-opinion", args.second_opinion or None),
            ("--no-capture", args.no_capture or None),
            ("--trace", None if os.path.isabs(trace) else trace),  # or it is this machine's alone
        ]
        words = [*commands.dshlite(), self.command, *map(portable, paths)]
        for name, value in settings:
            if value not in (None, ""):
                words += [name] if value is True else commands.option(name, portable(str(value)))
        return commands.command_line(*words)

    def nothing_selected(self, message: str) -> int:
        if self._replay and not self._replay.earlier:
            raise ConfigError(
                f"{message}; and no trace here holds {self.args.replay!r}; "
                "give the whole ID, or name the trace that does with --trace"
            )
        show(self.outputs.stderr, f"dshlite: {message}")
        return NOTHING_SELECTED

    def give_up(self) -> None:
        """From another thread: report what there is, and end a process that is stuck."""
        self.has_hung_threads = True
        self.finish(ran_to_its_end=False)

    def finish(self, ran_to_its_end: bool = True) -> int:
        """Publish the reports and return the exit code, or exit with it if threads are left."""
        with self._finishing:  # `give_up` may be at it too
            trace = self._trace or self.begin(self.command, 0)  # stopped while it was loading
            is_complete = ran_to_its_end and not (self._was_terminated or self._ended_by)
            was_interrupted = isinstance(self._ended_by, KeyboardInterrupt)
            if was_interrupted or self._was_terminated:
                self.note("fault", "stopped by SIGTERM" if self._was_terminated else "interrupted")
            self._close(trace, is_complete)
            code = self._publish(trace, is_complete)
            if self._was_terminated or was_interrupted:  # perhaps while the reports were written
                code = TERMINATED if self._was_terminated else INTERRUPTED
            elif not self.has_hung_threads:
                return code
            flush_console()
            os._exit(code)  # without waiting for the threads that a test has left

    def _close(self, trace: Trace, is_complete: bool) -> None:
        for name, errors in self._outside_tests.take_hidden_errors().items():
            write_errors(trace, name, errors)
        if self._ended_by and not isinstance(self._ended_by, KeyboardInterrupt):
            write_errors(trace, "the run was ended from inside", [self._ended_by])
        if self._calls:
            details = self._run.details if self.args.prune else []
            passed = [(detail.id, detail.file) for detail in details if detail.outcome == "passed"]
            tests = (passed, self.loaded, self.whole_files)
            unused = self._calls.save(self.note, tests if is_complete else None)
            if is_complete:
                self._calls.sum_up(self.note, unused)
        trace.close()
        self._fold()

    def _publish(self, trace: Trace, is_complete: bool) -> int:
        self.progress.clear()
        run = self._run
        if is_complete:  # a suite with its own `run` may run fewer tests than it holds
            run.accounted = max(run.accounted, run.header["planned"])
        if self._replay and run.details:
            show(self.outputs.stdout, self._replay.describe(run.details[0]) + "\n")
        report = Report([run])
        report.trace = self._trace_path if trace.path else None
        return self.outputs.publish(report, list_tests=self.command == "eval")  # `run` has done so

    def _write_outside_tests(self, record: Record) -> None:
        (self._trace.write if self._trace else self._early.append)(record)

    def _count_test(self) -> None:
        """Records wait until a test ends, which keeps the reports out of a model call's way."""
        self._fold()
        if self.args.verbosity == 1:
            self.progress.count(self._run.details[-1])

    def _fold(self) -> None:
        while self._unfolded:
            self._run.add(*self._unfolded.popleft())

    def _terminate(self, number: int, frame: object) -> None:
        """SIGTERM, as from a CI job's time limit, interrupts the work as Ctrl-C does."""

        def insist() -> None:  # the code under test may swallow the interrupt, or be stuck
            sleep(_GRACE)
            self.give_up()

        if not self._was_terminated:
            self._was_terminated = True
            start_new_thread(insist, ())
            if self._is_working:
                raise KeyboardInterrupt


def _each(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _stop_handling_sigterm() -> None:
    if isinstance(getattr(signal.getsignal(signal.SIGTERM), "__self__", None), Job):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


@cache
def _spare_forked_children() -> None:
    """A test's child must still end on `terminate()`, even one sent the moment it is forked."""
    if hasattr(os, "register_at_fork"):
        hold = partial(signal.pthread_sigmask, signal.SIG_BLOCK, [signal.SIGTERM])
        let_through = partial(signal.pthread_sigmask, signal.SIG_UNBLOCK, [signal.SIGTERM])
        os.register_at_fork(before=hold, after_in_child=_stop_handling_sigterm)
        os.register_at_fork(after_in_parent=let_through, after_in_child=let_through)


# The model calls of a run


@contextmanager
def model_calls(
    args: Namespace, threads: int | None, replay: Iterable[Record], case_file: str | None = None
) -> Iterator[ModelCalls]:
    """Apply the options to every model call of the block, the app's own included."""
    _refuse_contradictions(args)
    calls = session(
        record=args.record,
        offline=args.offline,
        missing_only=args.missing_only,
        ignore=args.ignore,
        allow_hosts=args.allow_host,
        record_hosts=args.record_host,
        case_file=case_file,
        trace=args.trace,
        traces_apps=not args.no_capture,
        threads=threads,
        token_budget=args.token_budget,
        replay=replay,
    )
    with calls as opened, ExitStack() as stack:
        if not args.no_capture:
            stack.enter_context(capturing())
        if args.second_opinion:
            stack.enter_context(with_variables({SECOND_OPINION: "1"}))
        yield ModelCalls(opened, args.prune)


class ModelCalls:
    def __init__(self, run: Session, prunes: bool) -> None:
        self.session = run
        self._prunes = prunes

    def save(self, note: Remark, tests: tuple[Any, ...] | None) -> list[str]:
        """Write the recordings, and prune them. `tests` are a `Finished`, if the run was whole.

        Returns the file of each recording that was deleted, or that --prune would delete.
        """
        try:
            self.session.settle_recordings(is_complete=tests is not None)
            cassette = self.session.cassette()
            if not (cassette and cassette.records and tests and self.session.has_seen_a_call):
                return []
            from ..recordings.pruning import Finished, prune

            unused = prune(cassette, Finished(*tests)) if self._prunes else cassette.unused()
            return [str(recording.file) for recording in unused]
        except ConfigError as error:
            note("fault", str(error))
            return []

    def sum_up(self, note: Remark, unused: list[str]) -> None:
        """Add the last notes of a run that reached its end. `unused` is what `save` gave."""
        prune, recordings = option("prune"), counted(len(unused), "unused recording")
        if self._prunes and unused:
            by_file = sorted(Counter(unused).items())
            listed = ", ".join(f"{count} from {file}" for file, count in by_file)
            note("note", f"{prune} deleted {recordings}: {listed}")
        elif self._prunes and not self.session.has_seen_a_call:
            note("note", f"{prune} deleted nothing, since a run with no call shows no use")
        elif self._prunes:
            note("note", f"{prune} found no unused recording")
        elif unused and has_flags():
            note("note", f"{prune} would delete {recordings}")
        if warning := self.session.warning_if_idle():
            note("warning", warning)


def _refuse_contradictions(args: Namespace) -> None:
    records = args.record or (setting("DSH_RECORD") and not args.offline)
    is_offline = args.offline or setting("DSH_OFFLINE")
    for_recording = {
        "missing-only": args.missing_only,
        "prune": args.prune,
        "ignore": args.ignore,
        "record-host": args.record_host and not is_offline,
    }
    for name, is_given in for_recording.items():
        if is_given and not records:
            raise ConfigError(
                f"{option(name)} applies while recording; give {option('record', 'DIR')} too"
            )
    governs_calls = {
        "record": records,
        "offline": is_offline,
        "token-budget": args.token_budget is not None,
    }
    for name, is_given in governs_calls.items():
        if is_given and args.no_capture:
            raise ConfigError(
                f"with {option('no-capture')}, the app's own calls would escape {option(name)}; "
                "drop one of them"
            )


@contextmanager
def with_variables(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


# The options


def add_running(parser: ArgumentParser, default_threads: str) -> None:
    """What `run` and `eval` share."""
    add_reports(parser)
    add = parser.add_argument_group("selection").add_argument
    add_many = partial(add, action="append", default=[])
    add_many("-k", dest="keywords", metavar="TEXT", help="only IDs that hold this; * is a wildcard")
    add_many("--tag", help="only those with this tag; repeat it for any of several")
    add_many("--exclude-tag", metavar="TAG", help="none with this tag")
    add("--shard", metavar="I/N", type=_shard, help="the Ith of N stable parts")
    add("--replay", metavar="ID", help="run one again, and show what differs from its record")
    add = parser.add_argument_group("running").add_argument
    threads, seconds = number(int, 1, 1000), number(float, 0.01, 1_000_000, "seconds")
    add("-j", "--jobs", metavar="N", type=threads, help=f"threads (default: {default_threads})")
    add("--test-timeout", metavar="S", type=seconds, help="report one that hangs, and go on")
    add("--trace", metavar="FILE", help="append the trace here (default: a new file in .dshlite/)")
    add_call_options(parser)


def add_call_options(parser: ArgumentParser, unlisted: Collection[str] = ()) -> None:
    """The help leaves out the switches that are `unlisted`."""
    add = parser.add_argument_group("model calls").add_argument
    add_many = partial(add, action="append", default=[], metavar="HOST[:PORT]")

    def add_switch(name: str, help: str) -> None:
        add(name, action="store_true", help=SUPPRESS if name in unlisted else help)

    add("--record", metavar="DIR", help="store the model's replies")
    add_switch("--missing-only", "with --record: call only for what is not recorded")
    add_switch("--prune", "with --record: delete the recordings that are no longer used")
    may_differ = "with --record: what may differ when a prompt is played; may be repeated"
    add_many("--ignore", metavar="now|uuid|PATTERN", help=may_differ)
    add("--offline", metavar="DIR_OR_TRACE", help="use stored replies, and call no model")
    add_many("--record-host", help="with --record: store every request to it, such as a tool's")
    add_many("--allow-host", help="never record, play or refuse a request to it")
    budget = number(int, 0, 10**12)
    add("--token-budget", metavar="N", type=budget, help="start no call once N tokens are spent")
    add_switch("--second-opinion", "let a judge settle what words cannot")
    add_switch("--no-capture", "leave the app's own model calls out of the trace")


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    are_numbers = index.isdecimal() and count.isdecimal()
    if not (are_numbers and 1 <= int(index) <= int(count) <= _MOST_SHARDS):
        raise ArgumentTypeError(f"expected I/N with I from 1 to N, such as 1/4, not {text!r}")
    return int(index), int(count)
