"""Run a unittest suite, and write each test and fixture to the trace."""

from __future__ import annotations

import sys
import unittest
import warnings
from _thread import RLock, get_ident
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import wraps
from time import perf_counter
from typing import Any
from unittest.util import strclass

from ..marks import tags_of
from ..trace.file import FAILING, Trace
from .entry import (
    Entry,
    code_of_fixture,
    file_of_fixture,
    file_of_module,
    fixture_name,
    split_fixture_name,
)
from .loading import (
    Plan,
    has_class_fixtures,
    has_module_set_up,
    has_module_tear_down,
    is_import_failure,
)


def run_suite(
    suite: unittest.TestSuite,
    result: TracingResult,
    threads: int | None,
    timeout: float | None,
    give_up: Callable[[], object],
) -> bool:
    """Return whether a test timed out. `give_up` ends the process if the main thread stays hung."""

    def fixture_scope(given: object, name: str) -> Any:
        return result.fixture(name) if given is result else nullcontext()  # a test's own suite

    pool = watchdog = None
    with warnings.catch_warnings(), fixtures_run_in(fixture_scope), ExitStack() as stack:
        if not sys.warnoptions:
            warnings.simplefilter("default")  # as unittest's own runner does
        if threads:
            from .threads import on_threads

            suite, pool = stack.enter_context(on_threads(suite, result, threads))
        if timeout:
            from .watchdog import Watchdog

            watchdog = Watchdog(result, timeout, pool, give_up)
            stack.enter_context(watchdog.running())
        suite(result)
    return bool(watchdog and watchdog.has_fired)


class TracingResult(unittest.TestResult):
    """`rerun_command` gives the command that runs a failed test again, from its ID and the test.

    `announce` is given each written entry, in the order in which the tests were begun.
    """

    def __init__(
        self,
        trace: Trace,
        plan: Plan,
        rerun_command: Callable[[str, Any], str | None],
        announce: Callable[[Entry], None] = lambda entry: None,
    ) -> None:
        super().__init__()
        self.plan = plan
        self.tells_if_more = False  # for a run whose own record could not give its size
        self.lock = RLock()
        self.running: dict[int, tuple[Entry, Any]] = {}  # by thread, with the test if it is one
        self._trace = trace
        self._rerun_command = rerun_command
        self._announce = announce
        self._entries: dict[int, Entry] = {}  # by the id() of the test
        self._unannounced: deque[Entry] = deque()
        self._never_started: list[Any] = []
        self._set_ups: dict[str, Entry] = {}  # by the class or module that each covers
        self._count = 0
        self._all_passed = True

    def entry(self, test: Any) -> Entry:
        """The entry of a test, or of the test that a subtest belongs to; made at first use."""
        if type(test).__name__ == "_SubTest":
            test = test.test_case
        entry = self._entries.get(id(test))
        if entry:
            return entry
        fixture, _ = self.running.get(get_ident(), (None, None))
        if fixture and fixture.test is None and fixture.id == test.id():
            return fixture  # `test` is the stand-in by which unittest reports a fixture
        return self._new_entry(test)

    def _new_entry(self, test: Any) -> Entry:
        test_id = test.id()
        with self.lock:
            entry = Entry(self._trace, test_id, self.plan.places.get(test_id, self._count))
            self._count += 1
            self._entries[id(test)] = entry
            self._unannounced.append(entry)
        if is_import_failure(test):
            entry.facts["covers"] = test._testMethodName
        else:
            entry.facts.update(_facts_of(test))
            entry.file = entry.facts.get("file")
            entry.hidden.own_code = [type(test)]
            covering = (type(test).__module__, strclass(type(test)))
            entry.fixtures = [self._set_ups[name] for name in covering if name in self._set_ups]
        return entry

    def finish(self, entry: Entry, test: Any) -> None:
        """Write the record of a test, or with None of a fixture, unless a timeout has done so."""
        with self.lock:
            if entry.written:
                return
            if test is None:
                self._tie_to_its_tests(entry)
                self._unannounced.append(entry)
            if entry.verdict() in FAILING:
                self._all_passed = False
                entry.facts["replay"] = self._rerun_command(entry.id, test)
                if self.failfast:
                    self.stop()
            if self.tells_if_more:
                last_place = entry.index + max(entry.facts.get("stopped", 1), 1) - 1
                entry.facts["more"] = last_place < len(self.plan.places) - 1
            entry.finish()
            while self._unannounced and self._unannounced[0].written:
                self._announce(self._unannounced.popleft())

    def announce_the_rest(self) -> None:
        """After an interrupt, pass on the tests that ended behind one that never will."""
        with self.lock:
            finished = [entry for entry in self._unannounced if entry.written]
            self._unannounced.clear()
        for entry in finished:
            self._announce(entry)

    # Fixtures

    @contextmanager
    def fixture(self, name: str) -> Iterator[Entry]:
        """Run a class or module fixture. It gets a record only if it fails or skips."""
        thread = get_ident()
        entry = Entry(self._trace, name, self._count, is_test=False)
        entry.hidden.own_code = [code_of_fixture(name)]
        step, covered = split_fixture_name(name)
        entry.file = file_of_fixture(name)
        if step.startswith("setUp"):
            self._set_ups[covered] = entry
        outer = self.running.get(thread)  # unittest ends one module inside the start of the next
        self.running[thread] = entry, None
        entry.start()
        try:
            yield entry
            entry.conclude(entry.verdict() if entry.has_verdict() else "passed")
        finally:
            entry.stop()
            del self.running[thread]
            if outer:
                outer[0].began = perf_counter()
                self.running[thread] = outer
        if entry.has_verdict():
            self.finish(entry, None)

    def _tie_to_its_tests(self, fixture: Entry) -> None:
        step, covered = split_fixture_name(fixture.id)
        places = self.plan.places_in(covered)
        comes_first = step.startswith("setUp")
        stops_them = comes_first and fixture.outcome is not None  # not if it only hid an error
        fixture.facts.update({"file": fixture.file} if fixture.file else {}, covers=covered)
        fixture.facts["stopped"] = len(places) if stops_them else 0
        if places:
            fixture.index = places[0] if comes_first else places[-1]

    # unittest's events

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        entry = self.entry(test)
        entry.start()
        self.running[get_ident()] = entry, test

    def stopTest(self, test: unittest.TestCase) -> None:
        entry = self.entry(test)
        self._keep_buffered_output(entry)
        super().stopTest(test)
        self.running.pop(get_ident(), None)
        if entry.has_started:
            entry.stop()
        entry.finish_calls()
        if entry.outcome or entry.problems:  # with neither, Ctrl-C has cut the test short
            entry.conclude(entry.verdict())
            self.finish(entry, test)
        self._entries.pop(id(test), None)

    def addSuccess(self, test: unittest.TestCase) -> None:
        self._settle(test, "passed")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.entry(test).facts["reason"] = reason
        self._settle(test, "skipped")

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._settle(test, "expected_failure")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self._settle(test, "unexpected_success")

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.entry(test).add_problem("failed", err[1])
        self._settle(test, "failed")

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.entry(test).add_problem("error", err[1])
        self._settle(test, "error")

    def addSubTest(self, test: unittest.TestCase, subtest: Any, err: Any) -> None:
        if err is not None:
            outcome = "failed" if issubclass(err[0], test.failureException) else "error"
            self.entry(test).add_problem(outcome, err[1], subtest._subDescription())

    def wasSuccessful(self) -> bool:
        return self._all_passed

    def _settle(self, test: Any, outcome: str) -> None:
        entry = self.entry(test)
        entry.outcome = outcome
        if entry.test is None:
            self._keep_buffered_output(entry)
        elif not entry.has_started:  # Python 3.12.1 does not start a test that is skipped
            self.finish(entry, test)
            self._never_started.append(test)  # kept, so that no later test is given its id()

    def _keep_buffered_output(self, entry: Entry) -> None:
        if not self.buffer:
            return
        entry.output.clear()  # for a fixture with two errors, the buffers still hold it all
        for name in ("stdout", "stderr"):
            buffer = getattr(self, f"_{name}_buffer")
            if buffer and not buffer.closed and buffer.getvalue():
                entry.output.append((name, buffer.getvalue()))


def _facts_of(test: Any) -> dict[str, Any]:
    """What a test's record says of the test itself: its file and its tags."""
    file = file_of_module(type(test).__module__)
    facts: dict[str, Any] = {"file": file} if file else {}
    tags = tags_of(test)
    if tags:
        facts["tags"] = sorted(tags)
    return facts


__unittest = True

# Given a result and a fixture's name, gives the block in which that fixture is to run.
FixtureScope = Callable[[Any, str], AbstractContextManager[object]]


def _previous_class(result: Any) -> type | None:
    return getattr(result, "_previousTestClass", None)


def _class_set_up(test: Any, result: Any) -> str | None:
    kind = test.__class__
    if kind is _previous_class(result) or not has_class_fixtures(kind):
        return None
    return fixture_name("setUpClass", strclass(kind))


def _class_tear_down(test: Any, result: Any) -> str | None:
    previous = _previous_class(result)
    if previous is None or previous is test.__class__ or not has_class_fixtures(previous):
        return None
    return fixture_name("tearDownClass", strclass(previous))


def _module_set_up(test: Any, result: Any) -> str | None:
    previous, module = _previous_class(result), test.__class__.__module__
    is_same_module = previous is not None and previous.__module__ == module
    if is_same_module or not has_module_set_up(module):
        return None
    return fixture_name("setUpModule", module)


def _module_tear_down(result: Any) -> str | None:
    previous = _previous_class(result)
    if previous is None or not has_module_tear_down(previous.__module__):
        return None
    return fixture_name("tearDownModule", previous.__module__)


# The methods by which a suite runs fixtures, each with a function that takes the same arguments
# and names the fixture that is due, if one is. unittest offers no hook for this.
_STEPS: dict[str, Callable[..., str | None]] = {
    "_handleClassSetUp": _class_set_up,
    "_tearDownPreviousClass": _class_tear_down,
    "_handleModuleFixture": _module_set_up,
    "_handleModuleTearDown": _module_tear_down,
}


@contextmanager
def fixtures_run_in(fixture_scope: FixtureScope) -> Iterator[None]:
    originals = {method: getattr(unittest.TestSuite, method) for method in _STEPS}
    for method, original in originals.items():
        setattr(unittest.TestSuite, method, _scoped(original, _STEPS[method], fixture_scope))
    try:
        yield
    finally:
        for method, original in originals.items():
            setattr(unittest.TestSuite, method, original)


def _scoped(
    step: Callable[..., None], name_of: Callable[..., str | None], fixture_scope: FixtureScope
) -> Callable[..., None]:
    @wraps(step)
    def step_in_scope(suite: unittest.TestSuite, *arguments: Any) -> None:
        name, result = name_of(*arguments), arguments[-1]
        if name is None:
            step(suite, *arguments)
            return
        with fixture_scope(result, name):
            step(suite, *arguments)

    return step_in_scope
