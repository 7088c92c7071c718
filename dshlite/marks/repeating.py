"""`@repeat`: run a test's body several times, and count the runs that pass."""

from __future__ import annotations

import sys
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from inspect import isawaitable, iscoroutinefunction, signature
from typing import Any

from ..trace import scope

__unittest = True
__tracebackhide__ = True

Step = Callable[[], Any]


def repeated(method: Callable[..., Any], runs: int, min_pass: int) -> Callable[..., Any]:
    """`method` may also be a test of pytest's, whose fixtures arrive as keywords."""

    @wraps(method)
    def repeat_test(*args: Any, **kwargs: Any) -> None:
        test = args[0] if args else None
        if hasattr(test, "asyncSetUp"):  # a plain method cannot await it, and must not skip it
            raise TypeError("in an async test class, a test under @repeat must be `async def`")
        tally = _Tally(test, runs, min_pass)
        for number in range(runs):
            if number:
                for step in _between_runs(test, method):
                    step()
            with tally.one_run():
                method(*args, **kwargs)
        tally.settle()

    @wraps(method)
    async def repeat_async_test(*args: Any, **kwargs: Any) -> None:
        test = args[0] if args else None
        tally = _Tally(test, runs, min_pass)
        for number in range(runs):
            if number:
                for step in _between_runs(test, method):
                    if isawaitable(pending := step()):
                        await pending
            with tally.one_run():
                await method(*args, **kwargs)
        tally.settle()

    return repeat_async_test if iscoroutinefunction(method) else repeat_test


def _between_runs(test: Any, method: Callable[..., Any]) -> Iterator[Step]:
    """The runner itself sets up the first run and tears down the last."""
    if isinstance(test, unittest.TestCase):
        return _unittest_steps(test)
    return _pytest_steps(test, method)


def _unittest_steps(test: Any) -> Iterator[Step]:
    if hasattr(test, "asyncTearDown"):
        yield test.asyncTearDown
    yield test.tearDown
    while test._cleanups:
        function, args, kwargs = test._cleanups.pop()
        yield partial(function, *args, **kwargs)
    yield test.setUp
    if hasattr(test, "asyncSetUp"):
        yield test.asyncSetUp


def _pytest_steps(test: Any, method: Callable[..., Any]) -> Iterator[Step]:
    for name in ("teardown_method", "setup_method"):
        if hasattr(test, name):
            step = getattr(test, name)
            yield partial(step, method) if signature(step).parameters else step


class _Tally:
    """Only a failure counts against a run. An error is no verdict, and ends the test at once."""

    def __init__(self, test: Any, runs: int, min_pass: int) -> None:
        self._test = test
        self._runs = runs
        self._min_pass = min_pass
        self._failures: list[BaseException] = []
        self._passes = 0
        self._failed_runs = 0
        self._failure_class: type[Exception] = getattr(test, "failureException", AssertionError)
        self._failure_classes: list[type[BaseException]] = [self._failure_class, AssertionError]
        self._skip_classes: list[type[BaseException]] = [unittest.SkipTest]
        pytest: Any = sys.modules.get("pytest")
        if pytest:
            self._failure_classes.append(pytest.fail.Exception)
            self._skip_classes += [pytest.skip.Exception, pytest.xfail.Exception]

    @contextmanager
    def one_run(self) -> Iterator[None]:
        failures_before = len(self._failures)
        try:
            with self._subtests_counted(), self._counting():
                yield
        except tuple(self._skip_classes):
            can_still_pass = self._failed_runs <= self._runs - self._min_pass
            if can_still_pass:
                raise
            return  # a skip must not hide that too many runs have failed already
        if running := scope.current():
            running.hidden.end_round()
        if len(self._failures) == failures_before:
            self._passes += 1
        else:
            self._failed_runs += 1

    @contextmanager
    def _subtests_counted(self) -> Iterator[None]:
        """A failure in the real `subTest` would fail the whole test, and not just one run."""
        test = self._test
        if not isinstance(test, unittest.TestCase):
            yield
            return

        @contextmanager
        def subtest(*args: Any, **params: Any) -> Iterator[None]:
            with type(test).subTest(test, *args, **params), self._counting():
                yield

        vars(test)["subTest"] = subtest
        try:
            yield
        finally:
            del vars(test)["subTest"]

    @contextmanager
    def _counting(self) -> Iterator[None]:
        try:
            yield
        except tuple(self._skip_classes):  # pytest's xfail is also one of its failures
            raise
        except tuple(self._failure_classes) as failure:
            self._failures.append(failure)

    def settle(self) -> None:
        running = scope.current()
        if running:
            running.facts.update(runs=self._runs, passes=self._passes)
        if self._passes < self._min_pass:
            first = self._failures[0]
            raise self._failure_class(
                f"passed {self._passes} of {self._runs} runs, and needs {self._min_pass}; "
                f"the first failure:\n{first}"
            ).with_traceback(first.__traceback__)
