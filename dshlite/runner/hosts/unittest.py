"""Trace tests that another runner runs. Loaded only if DSH_TRACE, _RECORD or _OFFLINE is set."""

from __future__ import annotations

import atexit
import os
import sys
import traceback
import unittest
from contextlib import suppress
from functools import wraps
from itertools import takewhile
from typing import TYPE_CHECKING

from ...trace import scope
from ...trace.writer import Trace
from .. import commands
from ..entry import Entry, run_header
from ..loading import each_test
from ..recorder import Recorder

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

_EVENTS = (
    "startTest stopTest addSuccess addSkip addFailure addError addSubTest "
    "addExpectedFailure addUnexpectedSuccess"
)


def attach() -> None:
    pytest_config = _running_pytest()
    runner = "pytest" if pytest_config else "django" if _is_django() else "unittest"
    header = run_header(runner, os.path.basename(os.getcwd()))
    trace = Trace(os.environ.get("DSH_TRACE") or None, header)  # opened at its first record
    atexit.register(trace.close)
    outside_tests = scope.Scope(None, trace.write)
    scope.begin(outside_tests)
    if pytest_config:
        from .pytest import Plugin

        pytest_config.pluginmanager.register(Plugin(trace))
    else:
        _listen_to_results(Recorder(trace, {}, _describe_failure), outside_tests)


def _running_pytest() -> Any:
    """Found on the stack, so that a copied folder needs no entry point to be a plugin."""
    module = sys.modules.get("_pytest.config")
    found = (frame.f_locals.get("config") for frame in _callers())
    return module and next((config for config in found if type(config) is module.Config), None)


def _callers() -> Iterator[FrameType]:
    return (frame for frame, _ in traceback.walk_stack(sys._getframe()))


def _is_django() -> bool:
    return "django" in sys.modules and sys.argv[1:2] == ["test"]


def _listen_to_results(recorder: Recorder, outside_tests: scope.Scope) -> None:
    """Every unittest runner's result passes its events up to `TestResult`."""
    hosts: list[object] = []

    def listen(event: str) -> None:
        original = getattr(unittest.TestResult, event)

        @wraps(original)
        def tell_recorder(result: object, test: Any, *args: Any, **kwargs: Any) -> Any:
            # A result first seen inside a test, or inside `dshlite run`, is not the runner's.
            if result is not recorder and result not in hosts and scope.current() is outside_tests:
                hosts[:] = [] if _is_replayed() else [result]
                recorder.plan, recorder.tells_if_more = _running_suite(), True
            if hosts and result is hosts[0]:
                getattr(recorder, event)(test, *args, *kwargs.values())
                _tell_how_to_rerun(event, test, [*args, *kwargs.values()])
            return original(result, test, *args, **kwargs)

        setattr(unittest.TestResult, event, tell_recorder)

    for event in _EVENTS.split():
        listen(event)


def _running_suite() -> dict[str, int]:
    """The place of each test of the outermost suite that is being run."""
    selves = [frame.f_locals.get("self") for frame in _callers() if frame.f_code.co_name == "run"]
    suites = [suite for suite in selves if isinstance(suite, unittest.BaseTestSuite)]
    # A forked worker of Django's has its parent's suite on the stack, but runs only a part.
    own = list(takewhile(lambda suite: not hasattr(suite, "subsuites"), suites))
    tests = each_test(own[-1]) if own else ()
    return {test.id(): at for at, test in enumerate(tests) if hasattr(test, "id")}


def _is_replayed() -> bool:
    """The main process of `manage.py test --parallel` repeats the events of its workers."""
    django = (f for f in _callers() if f.f_globals.get("__name__") == "django.test.runner")
    suite = next((frame.f_locals.get("self") for frame in django), None)
    return hasattr(suite, "subsuites")


def _tell_how_to_rerun(event: str, test: Any, details: list[Any]) -> None:
    if event in ("addFailure", "addError", "addSubTest") and details[-1] is not None:
        command = _rerun_command(test)
        if command:
            _add_note(details[-1][1], command)


def _add_note(error: BaseException, command: str) -> None:
    if sys.version_info >= (3, 11):
        with suppress(AttributeError):  # a frozen exception
            error.add_note(f"rerun: {command}")
    else:
        print(f"rerun: {command}", file=sys.stderr)


def _describe_failure(entry: Entry, test: Any) -> None:
    entry.facts["replay"] = _rerun_command(test)


def _rerun_command(test: Any) -> str | None:
    module = sys.modules.get(type(test).__module__)
    file = getattr(module, "__file__", None)
    if not (module and file) or module.__name__.startswith("unittest."):
        return None
    start = [commands.python(), "-m", "unittest"]
    if _is_django():
        return commands.command_line(commands.python(), sys.argv[0], "test", test.id())
    if module.__name__ == "__main__":
        return commands.command_line(commands.python(), file, test.id().removeprefix("__main__."))
    root = os.path.abspath(file)
    for _ in module.__name__.split("."):
        root = os.path.dirname(root)
    if root == os.getcwd():
        return commands.command_line(*start, test.id())
    folder = root.removeprefix(os.path.join(os.getcwd(), ""))
    only = ["-p", os.path.basename(file), "-k", f"*{test.id()}"]
    return commands.command_line(*start, "discover", "-s", folder, *only)
