"""Trace the tests of a runner that is built on unittest, such as its own or Django's."""

from __future__ import annotations

import atexit
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import wraps
from itertools import takewhile
from typing import Any

from ..capture.hooks import capturing
from ..llm import link, session
from ..switches import AS_VARIABLES, spell_options
from ..trace import scope
from ..trace.file import Trace
from .commands import is_django, unittest_command
from .entry import Entry, hidden_causes, run_header, write_errors
from .loading import Plan, each_test
from .tracing import TracingResult, fixtures_run_in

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
    host = Listener(trace, outside_tests)
    until_exit.enter_context(host.listening())
    until_exit.callback(lambda: _warn_if_idle(host.ran_the_whole_suite))


def _roots(words: list[str]) -> list[str] | None:
    """The folders and files of which every test is run. Any word that we do not know may select."""
    places = [word for word in words if os.path.exists(word) and word not in _SELECT_NOTHING]
    others = [word for word in words if word not in places and not word.isdecimal()]
    if not _SELECT_NOTHING.issuperset(word.partition("=")[0] for word in others):
        return None
    is_a_script = not is_django() and "unittest" not in sys.argv[0] and sys.argv[0] != "-m"
    return [sys.argv[0]] if is_a_script else places or ["."]


def _warn_if_idle(ran_the_whole_suite: bool) -> None:
    """A process that ran no tests, or only a share of them, may rightly have seen no call."""
    warning = session.current().warning_if_idle()
    if warning and ran_the_whole_suite and not link.parent:
        session.current().advise("warning", warning)


def _is_our_own_command() -> bool:
    """`dshlite run` and `eval` read the same variables, and do the tracing themselves."""
    script = os.path.basename(sys.argv[0]) if sys.argv else ""
    if script.removesuffix(".exe") == "dshlite":
        return True
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    starts = (frame for frame in frames if frame.f_code.co_name == "_run_module_as_main")
    return any(frame.f_locals.get("mod_name") == "dshlite" for frame in starts)


__unittest = True

_PROBLEM_EVENTS = ("addFailure", "addError", "addSubTest")
_OTHER_EVENTS = ("addSuccess", "addSkip", "addExpectedFailure", "addUnexpectedSuccess")
_EVENTS = ("startTest", "stopTest", "stopTestRun", *_PROBLEM_EVENTS, *_OTHER_EVENTS)
_ErrorHolder = vars(unittest.suite)["_ErrorHolder"]  # how unittest reports what is no test


class _Traced(_ErrorHolder):  # type: ignore[misc, valid-type]
    """Stands for an error that is in the trace already."""


class Listener:
    """Hears the runner's result, since every such result passes its events up to `TestResult`."""

    def __init__(self, trace: Trace, outside_tests: scope.OutsideTests) -> None:
        self.ran_the_whole_suite = False
        self._trace = trace
        self._outside_tests = outside_tests
        self._host: object = None  # the runner's own result
        self._is_echo = False
        self._tracer = TracingResult(trace, Plan({}), lambda _, test: unittest_command(test))
        self._tracer.tells_if_more = True

    @contextmanager
    def listening(self) -> Iterator[None]:
        for event in _EVENTS:
            self._listen_for(event)
        with fixtures_run_in(self._fixture_scope):
            yield

    def _listen_for(self, event: str) -> None:
        original = getattr(unittest.TestResult, event)

        @wraps(original)
        def heard(result: Any, *args: Any, **kwargs: Any) -> Any:
            if event == "stopTestRun":
                self._end_run(result)
            elif self._is_traced(result):
                self._pass_on(result, event, *args, *kwargs.values())
            return original(result, *args, **kwargs)

        setattr(unittest.TestResult, event, heard)

    def _is_host(self, result: object) -> bool:
        """A result first seen inside a test is that test's own, and not the runner's."""
        is_new = result is not self._host and result is not self._tracer
        if is_new and scope.current() is self._outside_tests:
            suites = _running_suites()
            # A forked worker of Django's has its parent's suite on the stack, but runs only a part.
            own = list(takewhile(lambda suite: not hasattr(suite, "subsuites"), suites))
            self._host = result
            self._is_echo = _is_djangos_echo()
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
            _, error, _ = details[-1]
            _tell_how_to_rerun(test, error)

    def _fixture_scope(self, result: object, name: str) -> AbstractContextManager[object]:
        if isinstance(result, unittest.TestResult) and self._is_traced(result):
            return self._fixture(result, name)
        return nullcontext()

    @contextmanager
    def _fixture(self, host: unittest.TestResult, name: str) -> Iterator[None]:
        with self._tracer.fixture(name) as entry:
            yield
            _show_hidden_errors(host, _Traced(name), entry)

    def _end_run(self, result: unittest.TestResult) -> None:
        if not self._is_host(result):
            return
        # Django's parallel workers never end a run, and their parent traces no test.
        self.ran_the_whole_suite = self._tracer.testsRun > 0
        for name, errors in self._outside_tests.take_hidden_errors().items():
            write_errors(self._trace, name, errors)
            for error in hidden_causes(errors):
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


def _running_suites() -> list[unittest.BaseTestSuite]:
    """The suites whose `run` is on the stack, the innermost first."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    selves = (frame.f_locals.get("self") for frame in frames if frame.f_code.co_name == "run")
    return [suite for suite in selves if isinstance(suite, unittest.BaseTestSuite)]


def _is_djangos_echo() -> bool:
    """The main process of `manage.py test --parallel` repeats the events of its workers."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_globals.get("__name__") == "django.test.runner":
            return hasattr(frame.f_locals.get("self"), "subsuites")
    return False


def _tell_how_to_rerun(test: Any, error: BaseException) -> None:
    command = unittest_command(test)
    if command is None:
        return
    if sys.version_info >= (3, 11):
        with suppress(AttributeError):  # a frozen exception
            error.add_note(f"rerun: {command}")
    else:
        print(f"rerun: {command}", file=sys.stderr)
