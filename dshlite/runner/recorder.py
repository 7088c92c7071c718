"""A unittest result that writes each test to the trace. Any number of threads may share it."""

from __future__ import annotations

import unittest
from _thread import RLock
from collections import deque
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ..trace import scope
from ..trace.reader import FAILING
from .entry import Entry
from .loading import is_import_failure

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from ..trace.writer import Trace


class Recorder(unittest.TestResult):
    """`plan` maps the IDs of the tests that will run, if they are known, to their input order.

    `describe_failure` adds facts to the record of a test that did not pass.
    """

    def __init__(
        self,
        trace: Trace,
        plan: Mapping[str, int],
        describe_failure: Callable[[Entry, Any], None],
        on_finish: Callable[[Entry], None] = lambda entry: None,
    ) -> None:
        super().__init__()
        self._trace = trace
        self.plan = plan
        self.tells_if_more = False  # for a run whose own record could not give its size
        self._describe_failure = describe_failure
        self._on_finish = on_finish  # called in the order in which the tests were begun
        self._entries: dict[int, Entry] = {}
        self._attached: dict[int, ExitStack] = {}
        self._unannounced: deque[Entry] = deque()
        self._count = 0
        self._all_passed = True
        self._lock = RLock()

    def entry(self, test: Any) -> Entry:
        """The entry of a test, or of the test that a subtest belongs to; made at first use."""
        test = _parent(test)
        with self._lock:
            if id(test) not in self._entries:
                entry = Entry(self._trace, test.id(), self.plan.get(test.id(), self._count))
                self._count += 1
                self._entries[id(test)] = entry
                self._unannounced.append(entry)
            return self._entries[id(test)]

    def finish(self, test: Any) -> None:
        """Write the test's record, unless a timeout has done so."""
        with self._lock:
            entry = self.entry(test)
            if entry.written:
                return
            if is_import_failure(test):
                entry.facts["covers"] = test._testMethodName
            if entry.verdict() in FAILING:
                self._all_passed = False
                self._describe_failure(entry, test)
                if self.failfast:
                    self.stop()
            if self.tells_if_more:
                last = entry.index + max(entry.facts.get("stopped", 1), 1) - 1
                entry.facts["more"] = last < len(self.plan) - 1
            entry.finish()
            while self._unannounced and self._unannounced[0].written:
                self._on_finish(self._unannounced.popleft())

    def announce_the_rest(self) -> None:
        """After an interrupt, pass on the tests that ended behind one that never will."""
        with self._lock:
            finished = [entry for entry in self._unannounced if entry.written]
            self._unannounced.clear()
        for entry in finished:
            self._on_finish(entry)

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        entry = self.entry(test)
        entry.begin()
        self._attached[id(test)] = attached = ExitStack()
        attached.enter_context(scope.within(entry))

    def stopTest(self, test: unittest.TestCase) -> None:
        entry = self.entry(test)
        self._keep_buffered_output(entry)
        super().stopTest(test)
        self._attached.pop(id(test), ExitStack()).close()
        if entry.outcome or entry.problems:  # with neither, Ctrl-C has cut the test short
            self.finish(test)
        scope.end(entry)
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
        if id(_parent(test)) in self._attached:
            return
        # Never started: a class or module fixture, or on Python 3.12.1 a skipped test.
        fixture, _, owner = entry.id.removesuffix(")").partition(" (")
        if owner and not isinstance(test, unittest.TestCase):
            self._tie_to_tests(entry, fixture, owner)
            self._keep_buffered_output(entry)
        self.finish(test)
        if not isinstance(test, unittest.TestCase):
            del self._entries[id(test)]

    def _tie_to_tests(self, entry: Entry, fixture: str, owner: str) -> None:
        depth = 1 if fixture.endswith("Class") else 2
        places = [at for test, at in self.plan.items() if test.rsplit(".", depth)[0] == owner]
        entry.facts["covers"] = owner
        if places and fixture.startswith("setUp"):
            entry.index, entry.facts["stopped"] = places[0], len(places)
        elif places:
            entry.index, entry.facts["stopped"] = places[-1], 0

    def _keep_buffered_output(self, entry: Entry) -> None:
        for name in ("stdout", "stderr"):
            buffer = getattr(self, f"_{name}_buffer")
            if buffer and not buffer.closed and buffer.getvalue():
                entry.output.append((name, buffer.getvalue()))


def _parent(test: Any) -> Any:
    return test.test_case if type(test).__name__ == "_SubTest" else test
