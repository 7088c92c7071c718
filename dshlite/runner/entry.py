"""One test's or fixture's entry in the trace, filled in the same way whichever runner runs it."""

from __future__ import annotations

import os
import sys
import traceback
from _thread import get_ident
from collections.abc import Iterable
from time import perf_counter
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar
from zlib import crc32

from .. import __version__
from ..errors import DshliteError
from ..llm import session
from ..switches import describe_environment
from ..text.display import headline
from ..trace import scope
from ..trace.file import FAILING, Trace
from ..trace.scope import Record

if TYPE_CHECKING:
    from threading import Thread

    from ..trace.records import Problem

_MOST_OUTPUT = 100_000


class Entry(scope.Scope):
    """Gathers problems while a test or a fixture runs, and writes its record when it ends."""

    def __init__(self, trace: Trace, id: str, index: int, *, is_test: bool = True) -> None:
        super().__init__(id if is_test else None, trace.write, fixture=id)
        self.id = id
        self.index = index
        self.outcome: str | None = None  # as the runner gave it; a problem overrides it
        self.problems: list[Problem] = []
        self.output: list[tuple[str, str]] = []  # the stream's name, and the text
        self.began = perf_counter()
        self.ended: float | None = None
        self.has_started = False
        self.timed_out = False
        self.written: scope.Record | None = None
        self._trace = trace
        self._shown_causes: set[str] = set()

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

    def add_timeout(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.timed_out = True

    def unshown_errors(self) -> list[Exception]:
        """The hidden errors that no problem tells of yet."""
        return hidden_causes(e for e in self.hidden_errors if str(e) not in self._shown_causes)

    def has_verdict(self) -> bool:
        """False for a test that Ctrl-C cut short, and for a fixture that simply worked."""
        return bool(self.outcome or self.problems or self.hidden_errors)

    def verdict(self) -> str:
        if self.hidden_errors:
            return "error"
        if self.problems:
            return "error" if self.has_error() else "failed"
        return self.outcome or "error"  # a runner that says nothing has not passed the test

    def has_error(self) -> bool:
        return any(problem["outcome"] == "error" for problem in self.problems)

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


def write_errors(trace: Trace, name: str, errors: Iterable[BaseException]) -> None:
    """Write the record of errors that belong to no test, such as those hidden by an import."""
    entry = Entry(trace, name, 0, is_test=False)
    for error in hidden_causes(errors):
        entry.add_problem("error", error)
    entry.facts["stopped"] = 0
    entry.finish()


def run_header(command: str, name: str, **facts: Any) -> Record:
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


def fixture_name(step: str, covered: str) -> str:
    """Such as `setUpClass (shop.CartTest)`."""
    return f"{step} ({covered})"


def split_fixture_name(name: str) -> tuple[str, str]:
    """The step, and the class or module that it covers. The second is empty for a test's ID."""
    step, _, covered = name.removesuffix(")").partition(" (")
    return step, covered


def code_of_fixture(name: str) -> object:
    """The class that has this fixture, or the function of a module that is it."""
    step, covered = split_fixture_name(name)
    module, _, member = covered.rpartition(".") if step.endswith("Class") else (covered, "", step)
    return getattr(sys.modules.get(module), member, None)


def file_of_fixture(name: str) -> str | None:
    step, covered = split_fixture_name(name)
    return file_of_module(covered.rpartition(".")[0] if step.endswith("Class") else covered)


def file_of_module(module: str) -> str | None:
    file: str | None = getattr(sys.modules.get(module), "__file__", None)
    return file if not file or os.path.isabs(file) else os.path.abspath(file)


Error = TypeVar("Error", bound=BaseException)

_OUR_RUNNERS = ("dshlite.runner", "dshlite.marks", "dshlite.evals", "dshlite.cli")
_RUNNERS = ("_pytest", "pluggy", "asyncio", "importlib", *_OUR_RUNNERS)
# When dshlite raises on purpose, the message says it all, and the way there is noise.
_WAY_TO_OUR_ERRORS = (*_RUNNERS, "dshlite", "unittest", "contextlib")


def describe_problem(outcome: str, error: BaseException, subtest: str | None = None) -> Problem:
    """An exception as the trace holds it. `outcome` is "failed" or "error"."""
    report = traceback.TracebackException(type(error), error, error.__traceback__)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    hidden = _WAY_TO_OUR_ERRORS if isinstance(error, (DshliteError, AssertionError)) else _RUNNERS
    report.stack[:] = [
        summary for summary, frame in zip(report.stack, frames) if not _is_hidden(frame, hidden)
    ]
    problem: Problem = {
        "outcome": outcome,
        "subtest": subtest,
        "exception": type(error).__name__,
        "message": str(report),
        "traceback": "".join(report.format()).rstrip(),
    }
    cause = getattr(error, "cause", None) if isinstance(error, DshliteError) else None
    if cause:
        problem["cause"] = cause
    return problem


def timeout_message(seconds: float) -> str:
    return f"timed out: still running after {seconds:g} s (--test-timeout)"


def describe_timeout(thread: Thread, seconds: float) -> Problem:
    """Where a thread that has outlasted --test-timeout is stuck."""
    innermost = sys._current_frames().get(thread.ident or 0)
    frames = []
    for frame, line in traceback.walk_stack(innermost) if innermost else ():
        if _starts_the_work(frame):
            break
        if not _is_hidden(frame, _RUNNERS):
            frames.append((frame, line))
    stack = "".join(traceback.StackSummary.extract(reversed(frames)).format())
    message = timeout_message(seconds)
    return {
        "outcome": "error",
        "subtest": None,
        "exception": "TestTimeout",
        "message": message,
        "traceback": f"Stack (most recent call last):\n{stack}TestTimeout: {message}",
    }


def hidden_causes(errors: Iterable[Error]) -> list[Error]:
    """One error for each message, since an app that swallows a fault often tries again."""
    return list({str(error): error for error in errors}.values())


def _starts_the_work(frame: FrameType) -> bool:
    is_unittests_run = frame.f_code.co_name == "run" and "__unittest" in frame.f_globals
    return is_unittests_run or _is_in(frame, ["dshlite.evals", "dshlite.runner.pool"])


def _is_hidden(frame: FrameType, packages: Iterable[str]) -> bool:
    return "__unittest" in frame.f_globals or _is_in(frame, packages)


def _is_in(frame: FrameType, packages: Iterable[str]) -> bool:
    module = f"{frame.f_globals.get('__name__')}."
    return any(module.startswith(f"{package}.") for package in packages)
