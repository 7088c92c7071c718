"""Trace tests under pytest, which reports through hooks and not through a unittest result."""

from __future__ import annotations

import unittest
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.util import strclass

import pytest
from _pytest.reports import CollectReport  # public only since pytest 7

from ...marks.pytest import tags_of_item
from ...trace import scope
from ...trace.reader import FAILING
from ...trace.writer import Trace
from ..entry import Entry, write_errors
from ..fixtures import fixture_name
from ..problems import hidden_causes
from .rerun import pytest_command

Wrapper = Generator[None, Any, None]

# pytest runs unittest's fixtures through fixtures of its own, whose names start like this.
_UNITTEST_STEPS = {
    "_unittest_setUpClass_": ("setUpClass", "tearDownClass"),
    "_xunit_setup_class_": ("setUpClass", "tearDownClass"),
    "_xunit_setup_module_": ("setUpModule", "tearDownModule"),
}


class Plugin:
    def __init__(self, trace: Trace, outside_tests: scope.OutsideTests) -> None:
        self.ran_the_whole_suite = False
        self._trace = trace
        self._outside_tests = outside_tests
        self._entry: Entry | None = None  # of the test that is running
        self._places: dict[str, int] = {}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Wrapper:
        if not self._places:
            self.ran_the_whole_suite = not hasattr(item.config, "workerinput")  # as xdist's have
            self._places = {test.nodeid: place for place, test in enumerate(item.session.items)}
        entry = self._entry = Entry(self._trace, _test_id(item), self._places.get(item.nodeid, 0))
        entry.facts.update(
            more=nextitem is not None, file=str(getattr(item, "path", None) or item.fspath)
        )
        if tags := tags_of_item(item):
            entry.facts["tags"] = sorted(tags)
        entry.start()
        interruption = (yield).excinfo
        entry.stop()
        self._entry = None
        if entry.verdict() in FAILING:
            entry.facts["replay"] = pytest_command(item)
        if entry.has_verdict() and not interruption:
            entry.conclude(entry.verdict())
            entry.finish()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        report = (yield).get_result()
        entry = self._entry
        if entry is None:
            return
        _add_outcome(entry, item, call, report)
        is_subtest = not call.start  # pytest does not time those
        if not is_subtest:
            _show_hidden_errors(entry, report)
        if report.failed:
            report.sections.append(("rerun", pytest_command(item)))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if request.scope == "function":  # it is part of its test
            yield
            return
        set_up, tear_down = _fixture_names(fixturedef, request)
        # Finalizers run in reverse, so these two go around the fixture's own.
        tearing_down = ExitStack()
        fixturedef.addfinalizer(tearing_down.close)
        with self._fixture(set_up) as fixture:
            if (yield).excinfo:
                fixture.conclude("error")
        fixturedef.addfinalizer(lambda: tearing_down.enter_context(self._fixture(tear_down)))

    @contextmanager
    def _fixture(self, name: str) -> Iterator[scope.Scope]:
        """pytest runs a fixture inside a test, and counts its errors as that test's."""
        fixture, test = scope.Scope(None, self._trace.write, fixture=name), self._entry
        if test:
            scope.end(test)  # or it would be given the calls of the fixture's threads
        try:
            with scope.opened(fixture), scope.within(fixture):
                yield fixture
        finally:
            if test:
                scope.begin(test)
        (test or self._outside_tests).hidden_errors.extend(fixture.hidden_errors)
        fixture.conclude("error" if fixture.hidden_errors else "passed")

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect":
            entry = Entry(self._trace, node.nodeid, 0)
            entry.add_problem("error", call.excinfo.value)
            entry.finish()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        for name, errors in self._outside_tests.take_hidden_errors().items():
            write_errors(self._trace, name, errors)
            report = CollectReport(name, "failed", _in_words(errors), [])
            session.config.hook.pytest_collectreport(report=report)
            if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
                session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _add_outcome(entry: Entry, item: Any, call: Any, report: Any) -> None:
    if report.failed:
        _add_failure(entry, item, call)
    elif hasattr(report, "wasxfail"):
        entry.outcome = "expected_failure" if report.skipped else "passed"
    elif report.skipped:
        entry.outcome = "skipped"
        entry.facts["reason"] = report.longrepr[-1].removeprefix("Skipped: ")
    elif call.when == "call":
        entry.outcome = entry.outcome or "passed"


def _add_failure(entry: Entry, item: Any, call: Any) -> None:
    error = call.excinfo and call.excinfo.value
    is_pytests_failure = isinstance(error, pytest.fail.Exception)
    # With no exception, a strict xfail has passed.
    if error is None or (is_pytests_failure and str(error).startswith("Unexpected success")):
        entry.outcome = "unexpected_success"
        return
    if call.when != "call":
        entry.add_problem("error", error)
        return
    test = getattr(item, "instance", None)
    is_failure = isinstance(error, getattr(test, "failureException", AssertionError))
    subtest = getattr(test, "_subtest", None)
    outcome = "failed" if is_failure or is_pytests_failure else "error"
    entry.add_problem(outcome, error, subtest and subtest._subDescription())


def _show_hidden_errors(entry: Entry, report: Any) -> None:
    """Make pytest's own report of this phase a failure, whatever the test made of the errors."""
    errors = entry.unshown_errors()
    if not errors:
        return
    for error in errors:
        entry.add_problem("error", error)
    if report.failed:
        report.sections.append(("hidden by the code under test", _in_words(errors)))
    else:
        report.outcome, report.longrepr = "failed", _in_words(errors)
        vars(report).pop("wasxfail", None)


def _in_words(errors: Iterable[Exception]) -> str:
    return "\n".join(f"{type(error).__name__}: {error}" for error in hidden_causes(errors))


def _test_id(item: Any) -> str:
    """unittest's ID where there is one, so that traces and recordings serve either runner."""
    kind = getattr(item, "cls", None)
    if kind and issubclass(kind, unittest.TestCase):
        return f"{strclass(kind)}.{item.name}"
    return str(item.nodeid)


def _fixture_names(fixturedef: Any, request: Any) -> tuple[str, str]:
    """The names of a fixture's two halves. They are unittest's, where it has such a fixture."""
    if request.scope == "class" and request.cls:
        covered = strclass(request.cls)
    elif request.scope in ("class", "module"):
        covered = getattr(request.module, "__name__", request.node.nodeid)
    else:
        covered = request.scope
    for prefix, (set_up, tear_down) in _UNITTEST_STEPS.items():
        if fixturedef.argname.startswith(prefix):
            return fixture_name(set_up, covered), fixture_name(tear_down, covered)
    name = fixture_name(f"fixture {fixturedef.argname}", covered)
    return name, name
