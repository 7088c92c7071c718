"""Trace the tests of a runner that is built on unittest, such as its own or Django's.

This is loaded only if DSH_TRACE, DSH_RECORD or DSH_OFFLINE is set.
"""

from __future__ import annotations

import atexit
import os
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from itertools import takewhile
from types import FrameType
from typing import Any

from ..capture.hooks import capturing
from ..llm import link, session
from ..settings import AS_VARIABLES, spell_options
from ..trace import scope
from ..trace.file import Trace
from ..trace.patches import Patches
from .commands import is_django, unittest_command
from .entry import Entry, distinct, run_header, write_errors
from .loading import Plan, each_test
from .tracing import TracingResult, fixtures_run_in

__unittest = True

_PROBLEM_EVENTS = ("addFailure", "addError", "addSubTest")
_OTHER_EVENTS = ("addSuccess", "addSkip", "addExpectedFailure", "addUnexpectedSuccess")
_EVENTS = ("startTest", "stopTest", "stopTestRun", *_PROBLEM_EVENTS, *_OTHER_EVENTS)
_ErrorHolder = vars(unittest.suite)["_ErrorHolder"]  # how unittest reports what is no test
_SELECT_NOTHING = frozenset(
    {"discover", "test", "-s", "-v", "-q", "-b", "-f", "--verbose", "--buffer", "--failfast"}
    | {"--keepdb", "--noinput", "--settings", "--verbosity"}
)


def attach() -> None:
    """Listen to a runner that is built on unittest, for the rest of the process."""
    if _is_our_own_command():
        return
    spell_options(AS_VARIABLES)
    runner = "django" if is_django() else "unittest"
    header = run_header(runner, os.path.basename(os.getcwd()))
    trace = Trace(os.environ.get("DSH_TRACE") or None, header)  # opened at its first record
    outside_tests = scope.OutsideTests(trace.write)
    if session.is_the_parents():  # so only the calls of its tests and fixtures are this process's
        outside_tests.process = None
    scope.begin(outside_tests)
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    until_exit.callback(trace.close)
    session.hold_settings()
    session.current().run_only(_roots(sys.argv[1:]))
    until_exit.enter_context(capturing())
    listener = _ResultListener(trace, outside_tests)
    until_exit.enter_context(fixtures_run_in(listener.fixture_block))
    until_exit.callback(listener.warn_if_idle)


def _roots(words: list[str]) -> list[str] | None:
    """The folders and files of which every test is run. Any word that we do not know may select."""
    places = [word for word in words if os.path.exists(word) and word not in _SELECT_NOTHING]
    others = [word for word in words if word not in places and not word.isdecimal()]
    if not _SELECT_NOTHING.issuperset(word.partition("=")[0] for word in others):
        return None
    is_a_script = not is_django() and "unittest" not in sys.argv[0] and sys.argv[0] != "-m"
    return [sys.argv[0]] if is_a_script else places or ["."]


def _is_our_own_command() -> bool:
    """`dshlite run` and `eval` read the same variables, and do the tracing themselves."""
    script = os.path.basename(sys.argv[0]) if sys.argv else ""
    if script.removesuffix(".exe") == "dshlite":
        return True
    starts = _frames_of("_run_module_as_main")
    return any(frame.f_locals.get("mod_name") == "dshlite" for frame in starts)


class _Traced(_ErrorHolder):  # type: ignore[misc, valid-type]
    """Stands for an error that is in the trace already."""


class _ResultListener:
    """Hears the runner's result, since every such result passes its events up to `TestResult`."""

    def __init__(self, trace: Trace, outside_tests: scope.OutsideTests) -> None:
        self._ran_the_whole_suite = False
        self._trace = trace
        self._outside_tests = outside_tests
        self._host: object = None  # the runner's own result
        self._is_echo = False
        self._tracer = TracingResult(trace, Plan({}), lambda _, test: unittest_command(test))
        self._tracer.tells_if_more = True
        for event in _EVENTS:
            Patches().wrap(unittest.TestResult, event, partial(self._listening_for, event))

    def fixture_block(self, result: object, step: str, covered: str) -> Any:
        if isinstance(result, unittest.TestResult) and self._is_traced(result):
            return self._fixture(result, step, covered)
        return nullcontext()

    def warn_if_idle(self) -> None:
        """A process that ran no tests, or only a share of them, may rightly have seen no call."""
        warning = session.current().warning_if_idle()
        if warning and self._ran_the_whole_suite and not link.parent:
            session.current().advise("warning", warning)

    def _listening_for(self, event: str, original: Callable[..., Any]) -> Callable[..., Any]:
        def heard(result: Any, *args: Any, **kwargs: Any) -> Any:
            if event == "stopTestRun":
                self._end_run(result)
            elif self._is_traced(result):
                self._pass_on(result, event, *args, *kwargs.values())
            return original(result, *args, **kwargs)

        return heard

    def _is_host(self, result: object) -> bool:
        """A result first seen inside a test is that test's own, and not the runner's."""
        is_new = result is not self._host and result is not self._tracer
        if is_new and scope.current() is self._outside_tests:
            selves = (frame.f_locals.get("self") for frame in _frames_of("run"))
            suites = [each for each in selves if isinstance(each, unittest.BaseTestSuite)]
            # Under `manage.py test --parallel`, the main process only repeats its workers' events.
            # A forked worker has its parent's suite on the stack too, but runs only a part of it.
            own = list(takewhile(lambda suite: not hasattr(suite, "subsuites"), suites))
            self._host, self._is_echo = result, bool(suites) and not own
            self._tracer.plan = Plan.of(each_test(own[-1]) if own else ())
        return result is self._host

    def _is_traced(self, result: object) -> bool:
        return self._is_host(result) and not self._is_echo

    def _pass_on(self, host: Any, event: str, test: Any, *details: Any) -> None:
        if isinstance(test, _Traced):
            return
        if event == "stopTest":
            _show_hidden_errors(host, test, self._tracer.entry(test))
        getattr(self._tracer, event)(test, *details)
        if event == "startTest" and isinstance(test, unittest.TestCase):
            # Added first, so it runs last: the runner then shows the test once, as an error.
            test.addCleanup(_raise_hidden_error)
        elif event in _PROBLEM_EVENTS and details[-1] is not None:
            _tell_how_to_rerun(test, error=details[-1][1])

    @contextmanager
    def _fixture(self, host: unittest.TestResult, step: str, covered: str) -> Iterator[None]:
        with self._tracer.fixture(step, covered) as entry:
            yield
            _show_hidden_errors(host, _Traced(entry.id), entry)

    def _end_run(self, result: unittest.TestResult) -> None:
        if not self._is_host(result):
            return
        # Django's parallel workers never end a run, and their parent traces no test.
        self._ran_the_whole_suite = self._tracer.testsRun > 0
        for name, errors in self._outside_tests.take_hidden_errors().items():
            write_errors(self._trace, name, errors)
            for error in distinct(errors):
                result.addError(_Traced(name), _as_reported(error))
        was_interrupted = result.shouldStop or sys.exc_info()[0] is not None
        session.current().settle_recordings(is_complete=not was_interrupted)


def _raise_hidden_error() -> None:
    """It is given no entry, since Django's workers pickle a test along with its cleanups."""
    entry = scope.current()
    if isinstance(entry, Entry) and (errors := entry.unshown_errors()):
        raise errors[0]


def _show_hidden_errors(host: unittest.TestResult, test: Any, entry: Entry) -> None:
    """See that the runner counts an error, if it has not yet. A test may run its cleanups early."""
    entry.finish_calls()
    errors = entry.unshown_errors()
    if errors and not entry.has_error():
        host.addError(test, _as_reported(errors[0]))


def _as_reported(error: Exception) -> Any:
    """With no traceback, which Django's workers could not send to their parent."""
    return type(error), error, None


def _frames_of(function: str) -> list[FrameType]:
    """Those on the stack that run a function of this name, the innermost first."""
    frames = traceback.walk_stack(sys._getframe())
    return [frame for frame, _ in frames if frame.f_code.co_name == function]


def _tell_how_to_rerun(test: Any, error: BaseException) -> None:
    command = unittest_command(test)
    if command is None:
        return
    if sys.version_info >= (3, 11):
        with suppress(AttributeError):  # a frozen exception
            error.add_note(f"rerun: {command}")
    else:
        print(f"rerun: {command}", file=sys.stderr)
