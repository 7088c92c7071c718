"""Run a suite on a pool. unittest's own suite still runs every fixture, once, on this thread."""

from __future__ import annotations

import io
import sys
import unittest
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from ..mixin import SemanticAssertionsMixin
from ..trace import scope
from ..trace.following import scopes_following_threads
from .entry import Entry
from .isolation import Inspector
from .isolation.overwrites import overwrites_reported
from .loading import has_class_fixtures, has_module_set_up, has_module_tear_down
from .pool import Pool

_PLAIN_SUITE = (unittest.TestSuite.run, unittest.TestSuite.__call__)


@contextmanager
def on_threads(
    suite: unittest.TestSuite, result: Any, threads: int
) -> Iterator[tuple[unittest.TestSuite, Pool]]:
    """Give a suite that runs the tests of `suite` on a pool, and that pool."""
    with closing(Pool(threads)) as pool, scopes_following_threads(), overwrites_reported():
        yield _Scheduler(suite, pool, result), pool


class _Scheduler(unittest.TestSuite):
    """Starts tests in input order, and empties the pool before anything that must be alone."""

    _cleanup = False  # the tests come from __iter__, not from a list to tidy

    def __init__(self, suite: unittest.TestSuite, pool: Pool, result: Any) -> None:
        super().__init__()
        self._suite = suite
        self._pool = pool
        self._result = result
        self._inspector = Inspector()

    def __iter__(self) -> Iterator[Any]:
        previous: type | None = None
        for test in _units(self._suite):
            is_a_suite = isinstance(test, unittest.BaseTestSuite)
            if is_a_suite or _has_fixture_between(previous, type(test)):
                self._drain()
            if self._result.shouldStop:
                break
            yield test if is_a_suite else _StandIn(test, self)
            previous = getattr(self._result, "_previousTestClass", None)
        self._drain()

    def dispatch(self, test: Any) -> None:
        """Called after the class's fixtures, so that what they made can be inspected."""
        if isinstance(test, SemanticAssertionsMixin):
            reason = self._inspector.admit(test)
        else:
            reason = "its class does not use the mixin"
        if reason:
            self._run_alone(test, reason)
            return
        self._result.entry(test)  # takes its place in the order of results
        self._pool.enqueue(partial(self._run, test))

    def _run(self, test: Any) -> None:
        if not self._result.shouldStop:  # as after a failure under -f, while this test waited
            test(self._result)

    def _run_alone(self, test: Any, reason: str) -> None:
        self._drain()
        if isinstance(test, unittest.TestCase):
            self._result.entry(test).facts["serial"] = reason
        self._run(test)

    def _drain(self) -> None:
        self._pool.drain()
        self._inspector.forget_admitted()


class _StandIn:
    """Looks like its test to a `TestSuite`, but lets the scheduler decide where that runs."""

    def __init__(self, test: Any, scheduler: _Scheduler) -> None:
        self._test = test
        self._scheduler = scheduler

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._test)

    def __call__(self, result: Any) -> None:
        self._scheduler.dispatch(self._test)


def _units(suite: Any) -> Iterator[Any]:
    """The tests in order. A suite with a `run` of its own stays whole."""
    for test in suite:
        kind = type(test)
        if isinstance(test, unittest.TestSuite) and (kind.run, kind.__call__) == _PLAIN_SUITE:
            yield from _units(test)
        else:
            yield test


def _has_fixture_between(previous: type | None, following: type) -> bool:
    if previous is None or previous is following:
        return False
    if has_class_fixtures(previous) or has_class_fixtures(following):
        return True
    leaving, entering = previous.__module__, following.__module__
    if leaving == entering:
        return False
    was_set_up = has_module_set_up(leaving)
    return was_set_up or has_module_tear_down(leaving) or has_module_set_up(entering)


@contextmanager
def output_kept_with_tests(buffered: bool) -> Iterator[None]:
    """With `buffered`, what is printed outside tests is dropped, as under unittest's -b."""
    with _routed("stdout", buffered), _routed("stderr", buffered):
        yield


@contextmanager
def _routed(name: str, buffered: bool) -> Iterator[None]:
    original, router = getattr(sys, name), _Router(name, buffered)
    setattr(sys, name, router)
    try:
        yield
    finally:
        # An app may have wrapped the stream's buffer anew. Dropping its wrapper would close that.
        if getattr(sys, name) is router:
            setattr(sys, name, original)


class _Router:
    """Stands in for a standard stream, and gives what a test writes to that test's entry."""

    def __init__(self, name: str, buffered: bool) -> None:
        self._name = name
        self._buffered = buffered
        self._stream = io.StringIO() if buffered else getattr(sys, name)

    def write(self, text: str) -> int:
        entry = self._entry()
        if entry and isinstance(text, str):
            entry.output.append((self._name, text))
        else:
            self._stream.write(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def getvalue(self) -> str:
        """As under unittest's -b, where the streams are `StringIO`s."""
        self._stream.getvalue()  # without -b, this raises as it would under unittest
        entry = self._entry()
        output = entry.output if entry else []
        return "".join(text for name, text in output if name == self._name)

    def _entry(self) -> Entry | None:
        """A fixture runs alone, so its output can go straight through unless -b holds it back."""
        running = scope.current()
        if isinstance(running, Entry) and (running.test or self._buffered):
            return running
        return None

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
