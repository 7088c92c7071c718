"""Run a unittest suite, and write each test and fixture to the trace."""

from __future__ import annotations

import sys
import unittest
import warnings
from _thread import RLock, get_ident
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from time import perf_counter
from typing import Any
from unittest.util import strclass

from ..marks import tags_of
from ..trace.file import FAILING, Trace
from ..trace.patches import Patches
from .entry import Entry, FixtureEntry, file_of_module
from .loading import FIXTURE_STEPS, Plan, fixture_due, is_import_failure

__unittest = True

# Given a result, a step and what it covers, gives the block in which that fixture is to run.
FixtureBlock = Callable[[Any, str, str], AbstractContextManager[object]]


def run_suite(
    suite: unittest.TestSuite,
    result: TracingResult,
    threads: int | None,
    timeout: float | None,
    give_up: Callable[[], object],
) -> bool:
    """Return whether a test timed out. `give_up` ends the process if the main thread stays hung."""

    def fixture_block(given: object, step: str, covered: str) -> Any:
        is_a_tests_own_suite = given is not result
        return nullcontext() if is_a_tests_own_suite else result.fixture(step, covered)

    pool = watchdog = None
    with warnings.catch_warnings(), fixtures_run_in(fixture_block), ExitStack() as stack:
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


@contextmanager
def fixtures_run_in(block: FixtureBlock) -> Iterator[None]:
    """unittest has no hook for fixtures, so this wraps the methods by which a suite runs them."""

    def wrap(step: str, method: Callable[..., None]) -> Callable[..., None]:
        def run_step(suite: unittest.TestSuite, *arguments: Any) -> None:
            *following, result = arguments  # the end of a module is not told the next test
            previous = getattr(result, "_previousTestClass", None)
            covered = fixture_due(step, previous, following[0].__class__ if following else object)
            with block(result, step, covered) if covered else nullcontext():
                method(suite, *arguments)

        return run_step

    patches = Patches()
    for step, name in FIXTURE_STEPS.items():
        patches.wrap(unittest.TestSuite, name, partial(wrap, step))
    try:
        yield
    finally:
        patches.undo()


class TracingResult(unittest.TestResult):
    """Any number of threads may share it.

    `rerun_command` gives the command that runs a failed test again, from its ID and the test.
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
        self._entries: dict[int, tuple[Entry, Any]] = {}  # by the test's id(); it must stay alive
        self._unannounced: deque[Entry] = deque()
        self._set_ups: dict[str, Entry] = {}  # by the class or module that each covers
        self._count = 0
        self._all_passed = True

    def entry(self, test: Any) -> Entry:
        """The entry of a test, or of the test that a subtest belongs to; made at first use."""
        if type(test).__name__ == "_SubTest":
            test = test.test_case
        if id(test) in self._entries:
            return self._entries[id(test)][0]
        test_id, kind = test.id(), type(test)
        fixture, _ = self.running.get(get_ident(), (None, None))
        if isinstance(fixture, FixtureEntry) and fixture.id == test_id:
            return fixture  # `test` is the stand-in by which unittest reports a fixture
        with self.lock:
            entry = Entry(self._trace, test_id, self.plan.places.get(test_id, self._count))
            self._count += 1
            self._entries[id(test)] = entry, test
            self._unannounced.append(entry)
        if is_import_failure(test):
            entry.facts["covers"] = test._testMethodName
        else:
            entry.describe(file_of_module(kind.__module__), tags_of(test), [kind])
            covering = (kind.__module__, strclass(kind))
            entry.fixtures = [self._set_ups[name] for name in covering if name in self._set_ups]
        return entry

    @contextmanager
    def fixture(self, step: str, covered: str) -> Iterator[Entry]:
        """Run a class or module fixture. It gets a record only if it fails or skips."""
        entry, thread = FixtureEntry(self._trace, step, covered, self._count), get_ident()
        if step.startswith("setUp"):
            self._set_ups[covered] = entry
        outer = self.running.get(thread)  # unittest ends one module inside the start of the next
        self.running[thread] = entry, None
        try:
            with entry.running():
                yield entry
        finally:
            del self.running[thread]
            if outer:
                outer[0].began = perf_counter()
                self.running[thread] = outer
        if entry.has_verdict():
            self.finish(entry, None)

    def finish(self, entry: Entry, test: Any) -> None:
        """Write the record of a test, or with None of a fixture, unless a timeout has done so."""
        with self.lock:
            if entry.written:
                return
            if isinstance(entry, FixtureEntry):
                self._tie_to_its_tests(entry)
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

    def _tie_to_its_tests(self, fixture: FixtureEntry) -> None:
        places = self.plan.places_in.get(fixture.covered, [])
        comes_first = fixture.step.startswith("setUp")
        stops_them = comes_first and fixture.outcome is not None  # not if it only hid an error
        fixture.facts.update(covers=fixture.covered, stopped=len(places) if stops_them else 0)
        if places:
            fixture.index = places[0] if comes_first else places[-1]
        self._unannounced.append(fixture)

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

    def _keep_buffered_output(self, entry: Entry) -> None:
        if not self.buffer:
            return
        entry.output.clear()  # for a fixture with two errors, the buffers still hold it all
        for name in ("stdout", "stderr"):
            buffer = getattr(self, f"_{name}_buffer")
            if buffer and not buffer.closed and buffer.getvalue():
                entry.output.append((name, buffer.getvalue()))
