"""Run a suite's tests on threads, and keep what each prints and writes from the others.

unittest's own suite still runs every fixture, once, on the main thread.
"""

from __future__ import annotations

import io
import os
import sys
import threading
import traceback
import unittest
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from .. import recordings
from ..mixin import SemanticAssertionsMixin
from ..text.display import listing
from ..trace import scope
from ..trace.following import scopes_following_threads
from .commands import portable_path
from .entry import Entry, is_in
from .isolation import Inspector
from .loading import FIXTURE_STEPS, fixture_due
from .pool import Pool

_PLAIN_SUITE = (unittest.TestSuite.run, unittest.TestSuite.__call__)
_REPLACING_FLAGS = os.O_TRUNC | os.O_EXCL | os.O_RDWR


@contextmanager
def on_threads(
    suite: unittest.TestSuite, result: Any, threads: int
) -> Iterator[tuple[unittest.TestSuite, Pool]]:
    """Give a suite that runs the tests of `suite` on a pool, and that pool.

    `result` is a `TracingResult`.
    """
    with closing(Pool(threads)) as pool, scopes_following_threads(), closing(_Overwrites()):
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
        for test in _units(self._suite):
            is_a_suite = isinstance(test, unittest.BaseTestSuite)
            if is_a_suite or _has_fixture_between(self._result._previousTestClass, type(test)):
                self._drain()
            if self._result.shouldStop:
                break
            yield test if is_a_suite else _StandIn(test, self)
        self._drain()

    def dispatch(self, test: Any) -> None:
        """Called after the class's fixtures, so that what they made can be inspected."""
        has_mixin = isinstance(test, SemanticAssertionsMixin)
        reason = self._inspector.admit(test) if has_mixin else "its class does not use the mixin"
        if reason is None:
            self._result.entry(test)  # takes its place in the order of results
            self._pool.enqueue(partial(self._run, test))
            return
        self._drain()
        if isinstance(test, unittest.TestCase):
            self._result.entry(test).facts["serial"] = reason
        self._run(test)

    def _run(self, test: Any) -> None:
        if not self._result.shouldStop:  # as after a failure under -f, while this test waited
            test(self._result)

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
    steps = () if previous is following else FIXTURE_STEPS
    return any(fixture_due(step, previous, following) for step in steps)


# What tests print


@contextmanager
def output_kept_with_tests(buffered: bool) -> Iterator[None]:
    """With `buffered`, what is printed outside tests is dropped, as under unittest's -b."""
    originals = {"stdout": sys.stdout, "stderr": sys.stderr}
    routers = {name: _Router(name, buffered) for name in originals}
    vars(sys).update(routers)
    try:
        yield
    finally:
        # An app may have wrapped a stream's buffer anew. Dropping its wrapper would close that.
        for name, original in originals.items():
            if getattr(sys, name) is routers[name]:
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


# What tests write


class _Overwrites:
    """Fails a run in which tests that overlapped overwrote one file. Code does not show paths."""

    def __init__(self) -> None:
        self._is_on = True
        self._writers: dict[str, list[Entry]] = {}  # the latest of each file
        self._clashes: dict[str, set[Entry]] = {}
        self._lock = threading.RLock()
        sys.addaudithook(self._hear)

    def close(self) -> None:
        self._is_on = False  # Python has no way to remove the hook
        run = scope.current()
        assert run, "a run keeps a scope open for its own records"
        for file, tests in list(self._clashes.items()):
            names = [test.id for test in sorted(tests, key=lambda test: test.index)]
            text = (
                f"tests that ran at once overwrote {portable_path(file)}, so their verdicts cannot "
                f"be trusted: {listing(names)}; give each a file of its own, or mark them @serial"
            )
            run.note("fault", text)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Python calls this for every audited event, so the usual case returns at once."""
        if event == "open":
            path, _, flags = arguments
            if flags & _REPLACING_FLAGS and not flags & os.O_APPEND:
                self._note_writer(path)
        elif event == "os.rename":
            self._note_writer(arguments[1])
        elif event == "os.truncate":
            self._note_writer(arguments[0])

    def _note_writer(self, path: Any) -> None:
        test = scope.current()
        is_named = isinstance(path, (str, bytes, os.PathLike))  # and not a descriptor
        if not (self._is_on and is_named and isinstance(test, Entry) and test.test):
            return
        file = os.path.normcase(os.path.realpath(os.fsdecode(path)))
        if _is_exempt(os.fsdecode(path), file):
            return
        with self._lock:
            others = [
                other
                for other in self._writers.get(file, ())
                if other is not test and (other.ended is None or other.ended > test.began)
            ]
            self._writers[file] = [*others, test]
            if others and not _is_our_own_writing():
                self._clashes.setdefault(file, set()).update(self._writers[file])


def _is_exempt(given: str, file: str) -> bool:
    """Bytecode, and whatever is no regular file. /dev/stdout may well lead to one."""
    is_bytecode = ".pyc" in os.path.basename(file) or "__pycache__" in file  # or its draft
    is_device = given.startswith(("/dev/std", "/dev/fd/")) or given == os.devnull
    return is_bytecode or is_device or (os.path.exists(file) and not os.path.isfile(file))


def _is_our_own_writing() -> bool:
    """Tests share some recordings, which are written whole and under a lock."""
    frames = traceback.walk_stack(sys._getframe())
    return any(is_in(frame, (f"{recordings.__name__}.",)) for frame, _ in frames)
