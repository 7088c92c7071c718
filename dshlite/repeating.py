"""`@repeat`: run a test's body several times, and count the runs that pass."""

from __future__ import annotations

import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import isawaitable, iscoroutinefunction
from typing import Any

from .trace import scope

__unittest = True
__tracebackhide__ = True


def repeated(method: Callable[..., Any], runs: int, min_pass: int) -> Callable[..., Any]:
    @wraps(method)
    def repeat_test(test: unittest.TestCase, *args: Any, **kwargs: Any) -> None:
        if hasattr(test, "asyncSetUp"):  # a plain method cannot await it, and must not skip it
            raise TypeError("in an async test class, a test under @repeat must be `async def`")
        tally = _Tally(test, runs, min_pass)
        for number in range(runs):
            if number:
                for step in _between_runs(test):
                    step()
            with tally.one_run():
                method(test, *args, **kwargs)
        tally.settle()

    @wraps(method)
    async def repeat_async_test(test: unittest.TestCase, *args: Any, **kwargs: Any) -> None:
        tally = _Tally(test, runs, min_pass)
        for number in range(runs):
            if number:
                for step in _between_runs(test):
                    if isawaitable(pending := step()):
                        await pending
            with tally.one_run():
                await method(test, *args, **kwargs)
        tally.settle()

    return repeat_async_test if iscoroutinefunction(method) else repeat_test


def _between_runs(test: Any) -> Iterator[Callable[[], Any]]:
    """unittest itself sets up the first run and tears down the last."""
    if hasattr(test, "asyncTearDown"):
        yield test.asyncTearDown
    yield test.tearDown
    while test._cleanups:
        function, args, kwargs = test._cleanups.pop()
        yield lambda: function(*args, **kwargs)  # noqa: B023 - called before the next is made
    yield test.setUp
    if hasattr(test, "asyncSetUp"):
        yield test.asyncSetUp


class _Tally:
    """Only a failure counts against a run. An error is no verdict, and ends the test at once."""

    def __init__(self, test: unittest.TestCase, runs: int, min_pass: int) -> None:
        self._test = test
        self._runs = runs
        self._min_pass = min_pass
        self._failures: list[BaseException] = []
        self._passes = self._failed_runs = 0

    @contextmanager
    def one_run(self) -> Iterator[None]:
        failures_before = len(self._failures)
        vars(self._test)["subTest"] = self._subtest  # the real one would fail the whole test
        try:
            with self._counting():
                yield
        except unittest.SkipTest:
            if self._failed_runs <= self._runs - self._min_pass:
                raise
            return  # a skip must not hide that too many runs have failed already
        finally:
            del vars(self._test)["subTest"]
        self._passes += len(self._failures) == failures_before
        self._failed_runs += len(self._failures) > failures_before

    @contextmanager
    def _subtest(self, *args: Any, **params: Any) -> Iterator[None]:
        with type(self._test).subTest(self._test, *args, **params), self._counting():
            yield

    @contextmanager
    def _counting(self) -> Iterator[None]:
        try:
            yield
        except (self._test.failureException, AssertionError) as failure:
            self._failures.append(failure)

    def settle(self) -> None:
        running = scope.current()
        if running:
            running.facts.update(runs=self._runs, passes=self._passes)
        if self._passes < self._min_pass:
            first = self._failures[0]
            raise self._test.failureException(
                f"passed {self._passes} of {self._runs} runs, and needs {self._min_pass}; "
                f"the first failure:\n{first}"
            ).with_traceback(first.__traceback__)
