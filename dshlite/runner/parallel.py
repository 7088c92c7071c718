"""Run a suite on a pool. unittest's own suite still runs every fixture, once, on this thread."""

from __future__ import annotations

import sys
import unittest
from collections.abc import Iterator
from typing import Any

from ..mixin import SemanticAssertionsMixin
from .isolation import Inspector, has_class_fixtures
from .isolation.footprint import Footprint
from .pool import Pool
from .recorder import Recorder


class _StandIn:
    """Looks like its test to a `TestSuite`, but lets the scheduler decide where that runs."""

    def __init__(self, test: Any, scheduler: Scheduler) -> None:
        self._test = test
        self._scheduler = scheduler

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._test)

    def __call__(self, result: Recorder) -> None:
        self._scheduler.dispatch(self._test)

    def countTestCases(self) -> int:
        return 1


class Scheduler(unittest.TestSuite):
    """Starts tests in input order, and empties the pool before anything that must be alone."""

    _cleanup = False  # the tests come from __iter__, not from a list to tidy

    def __init__(self, suite: unittest.TestSuite, pool: Pool, recorder: Recorder) -> None:
        super().__init__()
        self._suite = suite
        self._pool = pool
        self._recorder = recorder
        self._inspector = Inspector()
        self._in_pool = Footprint()

    def __iter__(self) -> Iterator[Any]:
        previous: type | None = None
        for test in _units(self._suite):
            self._pool.wait_for_room()  # so that -f sees a failure before the next test starts
            own_suite = isinstance(test, unittest.BaseTestSuite)
            if own_suite or _fixture_between(previous, type(test)):
                self._drain()
            if self._recorder.shouldStop:
                break
            yield test if own_suite else _StandIn(test, self)
            previous = getattr(self._recorder, "_previousTestClass", None)
        self._drain()

    def dispatch(self, test: Any) -> None:
        """Called after the class's fixtures, so that what they made can be inspected."""
        if not isinstance(test, SemanticAssertionsMixin):
            self._run_alone(test, "its class does not use the mixin")
            return
        footprint = self._inspector.footprint(test)
        if footprint.reason:
            self._run_alone(test, footprint.reason)
            return
        if footprint.collides_with(self._in_pool):
            self._run_alone(test, "it shares a container with a test before it")
            return
        self._in_pool.absorb(footprint)
        self._recorder.entry(test)  # takes its place in the order of results
        self._pool.submit(lambda: test(self._recorder))  # type: ignore[operator]

    def _run_alone(self, test: Any, reason: str) -> None:
        self._drain()
        if not self._recorder.shouldStop:
            if isinstance(test, unittest.TestCase):
                self._recorder.entry(test).facts["serial"] = reason
            test(self._recorder)

    def _drain(self) -> None:
        self._pool.drain()
        self._in_pool = Footprint()


def _units(suite: Any) -> Iterator[Any]:
    """The tests in order. A suite with a `run` of its own stays whole."""
    for test in suite:
        kind = type(test)
        if isinstance(test, unittest.TestSuite) and (kind.run, kind.__call__) == _PLAIN_SUITE:
            yield from _units(test)
        else:
            yield test


_PLAIN_SUITE = (unittest.TestSuite.run, unittest.TestSuite.__call__)


def _fixture_between(previous: type | None, following: type) -> bool:
    if previous is None or previous is following:
        return False
    if has_class_fixtures(previous) or has_class_fixtures(following):
        return True
    return previous.__module__ != following.__module__ and bool(
        vars(unittest.case)["_module_cleanups"]
        or hasattr(sys.modules.get(previous.__module__), "tearDownModule")
        or any(hasattr(sys.modules.get(c.__module__), "setUpModule") for c in (previous, following))
    )
