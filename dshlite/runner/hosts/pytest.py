"""Trace tests under pytest, which reports through hooks and not through a unittest result."""

from __future__ import annotations

import unittest
from collections.abc import Generator
from typing import Any

import pytest

from ...trace import scope
from ...trace.reader import FAILING
from ...trace.writer import Trace
from .. import commands
from ..entry import Entry


class Plugin:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._entries: dict[str, Entry] = {}
        self._places: dict[str, int] = {}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Generator[None, Any, None]:
        if not self._places:
            self._places = {test.nodeid: at for at, test in enumerate(item.session.items)}
        entry = Entry(self._trace, _test_id(item), self._places.get(item.nodeid, 0))
        self._entries[item.nodeid] = entry
        entry.facts["more"] = nextitem is not None
        entry.begin()
        with scope.within(entry):
            yield
        del self._entries[item.nodeid]
        if entry.verdict() in FAILING:
            entry.facts["replay"] = _rerun_command(item)
        if entry.outcome or entry.problems:  # with neither, Ctrl-C has cut the test short
            entry.finish()
        scope.end(entry)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        entry = self._entries.get(item.nodeid)
        if entry is None:
            return
        if report.failed:
            _add_failure(entry, item, call, report)
            report.sections.append(("rerun", _rerun_command(item)))
        elif hasattr(report, "wasxfail"):
            entry.outcome = "expected_failure" if report.skipped else "passed"
        elif report.skipped:
            entry.outcome = "skipped"
            entry.facts["reason"] = report.longrepr[-1].removeprefix("Skipped: ")
        elif call.when == "call":
            entry.outcome = entry.outcome or "passed"

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect":
            entry = Entry(self._trace, node.nodeid, 0)
            entry.add_problem("error", call.excinfo.value)
            entry.finish()


def _add_failure(entry: Entry, item: Any, call: Any, report: Any) -> None:
    error = call.excinfo and call.excinfo.value
    gave_up = isinstance(error, pytest.fail.Exception)
    # With no exception, a strict xfail has passed.
    if error is None or (gave_up and str(error).startswith("Unexpected success")):
        entry.outcome = "unexpected_success"
        return
    test = getattr(item, "instance", None) if call.when == "call" else None
    failure = getattr(test, "failureException", AssertionError)
    failed = call.when == "call" and (gave_up or isinstance(error, failure))
    subtest = getattr(test, "_subtest", None)
    entry.add_problem("failed" if failed else "error", error, subtest and subtest._subDescription())


def _test_id(item: Any) -> str:
    """unittest's ID where there is one, so that traces of the same suite can be compared."""
    kind = getattr(item, "cls", None)
    if kind and issubclass(kind, unittest.TestCase):
        return f"{kind.__module__}.{kind.__qualname__}.{item.name}"
    return str(item.nodeid)


def _rerun_command(item: Any) -> str:
    node = item.config.cwd_relative_nodeid(item.nodeid)
    return commands.command_line(commands.python(), "-m", "pytest", node)
