"""Trace tests under pytest, which reports through hooks and not through a unittest result."""

from __future__ import annotations

import traceback
import unittest
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.util import strclass

import pytest
from _pytest.reports import CollectReport  # public only since pytest 7

from ..llm import session as model_session
from ..marks import tags_of_item
from ..redaction import redact
from ..text.display import headline
from ..trace import scope
from ..trace.file import FAILING, Trace
from .commands import pytest_command
from .entry import Entry, FixtureEntry, distinct, file_of_module, write_errors

Wrapper = Generator[None, Any, None]

_LONGEST_FOLLOW_UP = 200
# pytest runs unittest's fixtures through fixtures of its own, whose names start like this.
_UNITTEST_STEPS = {
    "_unittest_setUpClass_": ("setUpClass", "tearDownClass"),
    "_xunit_setup_class_": ("setUpClass", "tearDownClass"),
    "_xunit_setup_module_": ("setUpModule", "tearDownModule"),
}


class Collected:
    """All the tests in the files that pytest has read, also those that it then left out."""

    def __init__(self) -> None:
        self._ids: dict[Any, str] = {}  # as they were before xdist put a group's name on them
        self._files: dict[str, str] = {}  # by their ID
        self._unopened: set[str] = set()  # classes that a selection has kept pytest from reading

    def add(self, collector: Any, report: Any) -> None:
        if not report.passed:
            return
        self._unopened.discard(collector.nodeid)
        # Not a package or a file's doctests, nor the empty report of a file that --lf skips.
        if type(collector) is pytest.Module and report.result:
            self._files[collector.nodeid] = _file_of(collector)
        for node in report.result:
            if isinstance(node, pytest.Item):
                self._ids[node] = _test_id(node)
            elif isinstance(node, pytest.Class):
                self._unopened.add(node.nodeid)

    def id_of(self, item: Any) -> str:
        return self._ids.get(item) or _test_id(item)

    def tests(self) -> set[tuple[str, str | None]]:
        """The ID and the file of each test."""
        return {(test_id, _home_of(item)) for item, test_id in self._ids.items()}

    def whole_files(self) -> list[str]:
        """Those whose tests are all known."""
        in_part = {name.partition("::")[0] for name in self._unopened}
        return [file for name, file in self._files.items() if name not in in_part]


class PytestTracer:
    """The plugin that gives each test and each wider fixture its entry."""

    def __init__(self, trace: Trace, outside_tests: scope.OutsideTests) -> None:
        self.collected = Collected()
        self._trace = trace
        self._outside_tests = outside_tests
        self._entry: Entry | None = None  # of the test that is running
        self._attempts = 0  # at that test
        self._fixtures: dict[str, scope.Scope] = {}  # the wider ones that are set up, by name
        self._params: dict[str, list[str]] = {}  # of the same
        self._places: dict[str, int] = {}

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        self.collected.add(collector, (yield).get_result())  # before --lf leaves any test out

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Wrapper:
        if not self._places:
            self._places = {test.nodeid: place for place, test in enumerate(item.session.items)}
        self._attempts = 0
        self._begin(item)
        interruption = (yield).excinfo
        entry, self._entry = self._entry, None
        assert entry
        entry.stop()
        entry.facts["more"] = nextitem is not None
        if entry.verdict() in FAILING:
            entry.facts["replay"] = pytest_command(item)
        if entry.has_verdict() and not interruption:
            entry.conclude(entry.verdict())
            entry.finish()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> Wrapper:
        """A plugin such as rerunfailures sets a test up again, and then that attempt decides."""
        self._attempts += 1
        if self._attempts > 1 and (earlier := self._entry):
            earlier.stop()
            model_session.current().start_over(earlier.id, earlier.file)
            entry = self._begin(item)
            entry.attempt = entry.facts["attempt"] = self._attempts
            entry.fixtures += earlier.fixtures
        yield

    def _begin(self, item: Any) -> Entry:
        place = self._places.get(item.nodeid, 0)
        entry = self._entry = Entry(self._trace, self.collected.id_of(item), place)
        own_code = [getattr(item, "cls", None), getattr(item, "function", None)]
        entry.describe(_home_of(item), tags_of_item(item), own_code)
        names = getattr(item, "fixturenames", ())
        entry.fixtures = [self._fixtures[name] for name in names if name in self._fixtures]
        entry.start()
        return entry

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        report = (yield).get_result()
        entry = self._entry
        if entry is None:
            return
        if call.when == "teardown":
            entry.finish_calls()
        for fixture in entry.fixtures:  # as under pytest a fixture's error is each of its tests'
            for error in fixture.hidden_errors:
                entry.hidden.add(error)
        errors = entry.unshown_errors()
        _add_outcome(entry, item, call, report)
        is_subtest = not call.start  # pytest does not time those
        if errors and (report.failed or not is_subtest):
            for error in entry.unshown_errors():
                entry.add_problem("error", error)
            _fail_briefly(errors, item, call, report)
        if report.failed:
            report.sections.append(("rerun", pytest_command(item)))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if request.scope == "function":  # it is part of its test
            if self._entry:
                self._entry.hidden.own_code.append(fixturedef.func)
            yield
            return
        # Each parameter, also of a fixture that this one uses, makes it another owner.
        params = [param for name in fixturedef.argnames for param in self._params.get(name, ())]
        if hasattr(request, "param"):
            is_plain = isinstance(request.param, (str, int, float))
            params.append(str(request.param if is_plain else request.param_index))
        self._params[fixturedef.argname] = params
        set_up, tear_down = self._entries_of(fixturedef, request, params)
        # Finalizers run in reverse, so these two go around the fixture's own.
        tearing_down = ExitStack()
        fixturedef.addfinalizer(tearing_down.close)
        with self._inside_a_test(set_up):
            self._fixtures[fixturedef.argname] = set_up
            if (yield).excinfo:
                set_up.outcome = "error"

        def begin_tear_down() -> None:
            self._fixtures.pop(fixturedef.argname, None)
            tearing_down.enter_context(self._inside_a_test(tear_down))

        fixturedef.addfinalizer(begin_tear_down)

    def _entries_of(self, fixturedef: Any, request: Any, params: list[str]) -> list[FixtureEntry]:
        """Those of a fixture's two halves. Their names are unittest's, where it has the fixture."""
        is_in_one_file = request.scope in ("class", "module")
        if request.scope == "class" and request.cls:
            covered = strclass(request.cls)
        elif is_in_one_file:
            covered = getattr(request.module, "__name__", request.node.nodeid)
        else:
            covered = request.scope
        name = fixturedef.argname
        own_step = f"fixture {name}[{'-'.join(params)}]" if params else f"fixture {name}"
        known = (steps for prefix, steps in _UNITTEST_STEPS.items() if name.startswith(prefix))
        halves = [FixtureEntry(self._trace, step, covered) for step in next(known, [own_step] * 2)]
        for half in halves:
            half.hidden.own_code.append(fixturedef.func)
            half.file = half.file or (_file_of(request.node) if is_in_one_file else None)
        return halves

    @contextmanager
    def _inside_a_test(self, fixture: FixtureEntry) -> Iterator[None]:
        """pytest runs a fixture inside a test, and counts its errors as that test's."""
        test = self._entry
        if test:
            scope.end(test)  # or it would be given the calls of the fixture's threads
            test.fixtures.append(fixture)
        try:
            with fixture.running():
                yield
        finally:
            if test:
                scope.begin(test)
        for error in () if test else fixture.hidden_errors:
            self._outside_tests.hidden.add(error)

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


def _fail_briefly(errors: list[Exception], item: Any, call: Any, report: Any) -> None:
    """Whatever the test made of the errors, they fail it. An SDK's traceback would bury them."""
    if report.failed and item.config.getoption("fulltrace", False):
        report.sections.append(("the model calls that failed", _in_words(errors)))
        return
    lines = [_in_words(errors)]
    if call.excinfo:
        file = _file_of(item)
        steps = [step for step in traceback.extract_tb(call.excinfo.tb) if step.filename == file]
        lines += [f"{item.location[0]}:{step.lineno}: {step.line}" for step in steps[-1:]]
        follow_up = headline(call.excinfo.exconly())
        if not any(headline(str(error)) in follow_up for error in errors):
            lines.append(f"  then raised {follow_up[:_LONGEST_FOLLOW_UP]}")
    report.outcome, report.longrepr = "failed", redact("\n".join(lines))
    vars(report).pop("wasxfail", None)


def _in_words(errors: Iterable[Exception]) -> str:
    return "\n".join(f"{type(error).__name__}: {error}" for error in distinct(errors))


def _file_of(item: Any) -> str:
    return str(getattr(item, "path", None) or item.fspath)


def _home_of(item: Any) -> str:
    """Where the test is written. A `TestCase` goes by its own module, as it does under unittest."""
    kind = getattr(item, "cls", None)
    if kind and issubclass(kind, unittest.TestCase):
        return file_of_module(kind.__module__) or _file_of(item)
    return _file_of(item)


def _test_id(item: Any) -> str:
    """unittest's ID where there is one, so that traces and recordings serve either runner."""
    kind = getattr(item, "cls", None)
    if kind and issubclass(kind, unittest.TestCase):
        return f"{strclass(kind)}.{item.name}"
    return str(item.nodeid)
