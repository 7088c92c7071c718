"""Describe what went wrong in a test, with the frames that concern the user."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterable
from types import FrameType
from typing import TYPE_CHECKING, TypeVar

from ..errors import DshliteError

if TYPE_CHECKING:
    from threading import Thread

    from ..trace.records import Problem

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
