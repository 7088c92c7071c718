"""One test's entry in the trace, filled in the same way whichever runner runs it."""

from __future__ import annotations

import sys
import time
import traceback
from typing import TYPE_CHECKING

from .. import __version__
from ..errors import DshliteError
from ..llm.settings import describe_environment
from ..trace import scope
from ..trace.reader import FAILING

if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..trace.scope import Record
    from ..trace.writer import Trace

_PLUMBING = ("_pytest", "pluggy", "asyncio", "importlib", "dshlite.runner", "dshlite.marks")
_MOST_OUTPUT = 100_000


def run_header(command: str, name: str, **facts: Any) -> Record:
    """What a run's own record says."""
    from zlib import crc32

    settings = describe_environment()
    return {
        "command": command,
        "name": name,
        "dshlite": __version__,
        "python": f"{sys.version_info[0]}.{sys.version_info[1]}",
        "settings": settings,
        "fingerprint": f"{crc32(ascii(sorted(settings.items())).encode()):08x}",
        **facts,
    }


class Entry(scope.Scope):
    """Gathers a test's problems while it runs, and writes its record when it ends."""

    def __init__(self, trace: Trace, test: str, index: int) -> None:
        super().__init__(test, trace.write)
        self.id = test
        self.index = index
        self.outcome: str | None = None  # as the runner gave it; a problem overrides it
        self.problems: list[Record] = []
        self.output: list[tuple[str, str]] = []  # the stream's name, and the text
        self.timed_out = False
        self.written: Record | None = None
        self._trace = trace
        self._began = time.perf_counter()

    def begin(self) -> None:
        self._began = time.perf_counter()
        scope.begin(self)

    def add_problem(self, outcome: str, error: BaseException, subtest: str | None = None) -> None:
        if not self.timed_out:  # what follows a timeout is only its echo
            self.problems.append(describe_problem(outcome, error, subtest))

    def verdict(self) -> str:
        if self.problems:
            return "error" if any(p["outcome"] == "error" for p in self.problems) else "failed"
        return self.outcome or "error"  # a runner that says nothing has not passed the test

    def finish(self) -> None:
        scope.end(self)
        if self.problems:
            self.facts["problems"] = self.problems
        if self.output and self.verdict() in FAILING:
            self.facts["output"] = "".join(text for _, text in self.output)[-_MOST_OUTPUT:]
        duration = time.perf_counter() - self._began
        self.written = self._trace.write_test(
            self.id, self.index, self.verdict(), duration, self.facts
        )


def describe_problem(outcome: str, error: BaseException, subtest: str | None = None) -> Record:
    """An exception as the trace holds it, with the frames that concern the user."""
    report = traceback.TracebackException(type(error), error, error.__traceback__)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    ours_too = isinstance(error, (DshliteError, AssertionError))
    report.stack[:] = [
        summary for summary, frame in zip(report.stack, frames) if _is_relevant(frame, ours_too)
    ]
    return {
        "outcome": outcome,
        "subtest": subtest,
        "exception": type(error).__name__,
        "message": str(report),
        "traceback": "".join(report.format()).rstrip(),
    }


def _is_relevant(frame: FrameType, hide_ours: bool) -> bool:
    module = f"{frame.f_globals.get('__name__')}."
    hidden = (*_PLUMBING, "dshlite", "unittest", "contextlib") if hide_ours else _PLUMBING
    return "__unittest" not in frame.f_globals and not any(
        module.startswith(f"{package}.") for package in hidden
    )
