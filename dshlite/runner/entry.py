"""One test's or fixture's entry in the trace, filled in the same way whichever runner runs it."""

from __future__ import annotations

import os
import sys
import traceback
from _thread import get_ident
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter
from types import FrameType
from typing import TYPE_CHECKING, Any
from zlib import crc32

from .. import __version__
from ..errors import DshliteError
from ..llm import session
from ..settings import describe_environment
from ..text.display import headline
from ..trace import scope
from ..trace.file import FAILING, Trace

if TYPE_CHECKING:
    from ..trace.records import Problem

# A traceback leaves out the frames of these packages.
OUR_RUNNERS = ("dshlite.runner.", "dshlite.evals.", "dshlite.cli.")
RUNNERS = ("_pytest.", "pluggy.", "asyncio.", "importlib.", *OUR_RUNNERS)
# When dshlite raises on purpose, the message says it all, and the way there is noise.
_WAY_TO_OUR_ERRORS = (*RUNNERS, "dshlite.", "unittest.", "contextlib.")
_MOST_OUTPUT = 100_000


class Entry(scope.Scope):
    """Gathers problems while a test runs, and writes its record when it ends."""

    def __init__(self, trace: Trace, id: str, index: int, *, is_test: bool = True) -> None:
        super().__init__(id if is_test else None, trace.write, fixture=id)
        self.id = id
        self.index = index
        self.outcome: str | None = None  # as the runner gave it; a problem overrides it
        self.problems: list[Problem] = []
        self.output: list[tuple[str, str]] = []  # the stream's name, and the text
        self.began = perf_counter()
        self.ended: float | None = None
        self.has_started = self.timed_out = False
        self.written: scope.Record | None = None
        self._trace = trace
        self._shown_causes: set[str] = set()

    def describe(self, file: str | None, tags: Iterable[str], own_code: list[Any]) -> None:
        """Say where the test is written, and which classes and functions are the test itself."""
        self.file, self.hidden.own_code = file, own_code
        known = {"file": file, "tags": sorted(tags)}
        self.facts.update({name: fact for name, fact in known.items() if fact})

    def start(self) -> None:
        """Record the calling thread's calls and checks here, until it calls `stop`."""
        self._trace.start(more=True)  # before the test can patch `open` or `os.path`
        self.began, self.has_started = perf_counter(), True
        self.hidden.thread = get_ident()
        scope.begin(self)
        self._leave = scope.enter(self)

    def stop(self) -> None:
        self._leave()
        scope.end(self)

    def add_problem(self, outcome: str, error: BaseException, subtest: str | None = None) -> None:
        if self.timed_out:  # what follows a timeout is only its echo
            return
        cause = self._hidden_cause_of(error)
        if cause is not None:
            if str(cause) in self._shown_causes and not subtest:
                return
            self._shown_causes.add(str(cause))
            outcome, error = "error", cause.with_traceback(error.__traceback__)
        self.problems.append(describe_problem(outcome, error, subtest))

    def unshown_errors(self) -> list[Exception]:
        """The hidden errors that no problem tells of yet."""
        return [
            each for each in distinct(self.hidden_errors) if str(each) not in self._shown_causes
        ]

    def has_verdict(self) -> bool:
        """False for a test that Ctrl-C cut short, and for a fixture that simply worked."""
        return bool(self.outcome or self.problems or self.hidden_errors)

    def has_error(self) -> bool:
        return any(problem["outcome"] == "error" for problem in self.problems)

    def verdict(self) -> str:
        if self.hidden_errors or self.has_error():
            return "error"
        # A runner that says nothing has not passed the test.
        return "failed" if self.problems else self.outcome or "error"

    def finish(self) -> None:
        """Write the record."""
        self.ended = perf_counter()
        scope.end(self)
        self.hidden.release()
        for error in self.unshown_errors():
            self.add_problem("error", error)
        verdict = self.verdict()
        if verdict == "error":
            session.current().has_had_an_error = True
        if self.problems:
            self.facts["problems"] = self.problems
        if self.output and verdict in FAILING:
            self.facts["output"] = "".join(text for _, text in self.output)[-_MOST_OUTPUT:]
        duration = self.ended - self.began
        self.written = self._trace.write_test(self.id, self.index, verdict, duration, self.facts)

    def _hidden_cause_of(self, error: BaseException) -> Exception | None:
        """The hidden error that `error` is, or quotes, as an SDK quotes the reply to a miss."""
        if not self.hidden_errors:
            return None
        candidates = [*self.unshown_errors(), *self.hidden_errors]
        message = describe_problem("error", error)["message"]
        same = (hidden for hidden in candidates if hidden is error)
        quoted = (hidden for hidden in candidates if headline(str(hidden)) in message)
        return next(same, None) or next(quoted, None)


class FixtureEntry(Entry):
    """That of a fixture which serves several tests, such as `setUpClass (shop.CartTest)`."""

    def __init__(self, trace: Trace, step: str, covered: str, index: int = 0) -> None:
        super().__init__(trace, f"{step} ({covered})", index, is_test=False)
        self.step = step
        self.covered = covered  # the class or the module
        is_of_a_class = step.endswith("Class")
        module, _, member = covered.rpartition(".") if is_of_a_class else (covered, "", step)
        self.describe(file_of_module(module), (), [getattr(sys.modules.get(module), member, None)])

    @contextmanager
    def running(self) -> Iterator[None]:
        self.start()
        try:
            yield
        finally:
            self.stop()
        self.finish_calls()
        self.hidden.release()
        self.conclude(self.verdict() if self.has_verdict() else "passed")


def write_errors(trace: Trace, name: str, errors: Iterable[BaseException]) -> None:
    """Write the record of errors that belong to no test, such as those hidden by an import."""
    entry = Entry(trace, name, 0, is_test=False)
    for error in distinct(errors):
        entry.add_problem("error", error)
    entry.facts["stopped"] = 0
    entry.finish()


def run_header(command: str, name: str, **facts: Any) -> scope.Record:
    """The record that opens a run's trace."""
    settings = describe_environment()
    fingerprint = crc32(ascii(sorted(settings.items())).encode())
    return {
        "command": command,
        "name": name,
        "dshlite": __version__,
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "settings": settings,
        "fingerprint": f"{fingerprint:08x}",
        **facts,
    }


def describe_problem(outcome: str, error: BaseException, subtest: str | None = None) -> Problem:
    """An exception as the trace holds it. `outcome` is "failed" or "error"."""
    report = traceback.TracebackException(type(error), error, error.__traceback__)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    noise = _WAY_TO_OUR_ERRORS if isinstance(error, (DshliteError, AssertionError)) else RUNNERS
    report.stack[:] = [step for step, frame in zip(report.stack, frames) if is_shown(frame, noise)]
    problem: Problem = {
        "outcome": outcome,
        "subtest": subtest,
        "exception": type(error).__name__,
        "message": str(report),
        "traceback": "".join(report.format()).rstrip(),
    }
    if isinstance(error, DshliteError) and (cause := getattr(error, "cause", None)):
        problem["cause"] = cause
    return problem


def is_shown(frame: FrameType, noise: tuple[str, ...]) -> bool:
    return "__unittest" not in frame.f_globals and not is_in(frame, noise)


def is_in(frame: FrameType, packages: tuple[str, ...]) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(packages)


def distinct(errors: Iterable[Any]) -> list[Any]:
    """One error for each message, since an app that swallows a fault often tries again."""
    return list({str(error): error for error in errors}.values())


def file_of_module(module: str) -> str | None:
    file: str | None = getattr(sys.modules.get(module), "__file__", None)
    return file if not file or os.path.isabs(file) else os.path.abspath(file)
