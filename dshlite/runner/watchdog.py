"""End tests and fixtures that outlast --test-timeout."""

from __future__ import annotations

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from itertools import takewhile
from time import perf_counter
from typing import Any, Protocol

from ..errors import DshliteError
from .entry import OUR_RUNNERS, RUNNERS, Entry, describe_problem, is_in, is_shown
from .pool import Pool

_CHECK_EVERY = 0.05
_TIME_TO_TEAR_DOWN = 1.0  # after the first interrupt; a test that needs more is resisting
_INTERRUPT_EVERY = 0.1
_MOST_INTERRUPTS = 10


class TestTimeout(BaseException):
    """Not an `Exception`, so that a retry loop in the code under test lets it through."""


class FixtureTimeout(DshliteError):
    """unittest catches nothing but an `Exception` from a class or module fixture."""


class Watched(Protocol):
    """What runs the tests, or the cases of `eval`."""

    @property
    def lock(self) -> AbstractContextManager[Any]:
        """Held while an entry is being finished."""

    @property
    def running(self) -> Mapping[int, tuple[Entry, Any]]:
        """What each thread is running: its entry, and its test, which is None for a fixture."""

    def finish(self, entry: Entry, test: Any, /) -> None:
        """Write the entry's record, unless it is written already."""


class Watchdog:
    """Leaves a hung worker behind, and interrupts a hung main thread as Ctrl-C would.

    `give_up` ends the process, if the main thread stays hung.
    """

    def __init__(
        self,
        result: Watched,
        seconds: float,
        pool: Pool | None,
        give_up: Callable[[], object],
    ) -> None:
        self.has_fired = False
        self._result = result
        self._seconds = seconds
        self._message = f"timed out: still running after {seconds:g} s (--test-timeout)"
        self._pool = pool
        self._give_up = give_up
        self._interrupts: dict[Entry, int] = {}
        self._signalled: Entry | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        stopped = threading.Event()
        handler = signal.signal(signal.SIGINT, self._on_signal)
        threading.Thread(target=self._patrol, args=[stopped], daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            signal.signal(signal.SIGINT, handler)

    def _patrol(self, stopped: threading.Event) -> None:
        while not stopped.wait(_CHECK_EVERY):
            with self._result.lock:  # so that no test finishes while it is being timed out
                for thread in threading.enumerate():
                    entry, test = self._running_on(thread)
                    if entry and not entry.written and perf_counter() > self._deadline(entry):
                        self._time_out(thread, entry, test)

    def _running_on(self, thread: threading.Thread) -> tuple[Entry | None, Any]:
        return self._result.running.get(thread.ident or 0, (None, None))

    def _deadline(self, entry: Entry) -> float:
        interrupts = self._interrupts.get(entry, 0)
        extra = _TIME_TO_TEAR_DOWN + (interrupts - 1) * _INTERRUPT_EVERY if interrupts else 0
        return entry.began + self._seconds + extra

    def _time_out(self, thread: threading.Thread, entry: Entry, test: Any) -> None:
        self.has_fired = True
        if not entry.timed_out:
            self._add_timeout(thread, entry)
            if getattr(test, "_outcome", None):  # or each later subTest swallows an interrupt
                test._outcome.result_supports_subtests = False
        interrupts = self._interrupts.get(entry, 0)
        if self._pool and thread is not threading.main_thread():
            self._result.finish(entry, test)
            self._pool.abandon(thread)
        elif interrupts < _MOST_INTERRUPTS:
            self._interrupts[entry] = interrupts + 1
            self._signalled = entry
            _interrupt(threading.main_thread())
        else:
            self._result.finish(entry, test)
            self._give_up()

    def _add_timeout(self, thread: threading.Thread, entry: Entry) -> None:
        """The problem shows where the thread is stuck."""
        innermost = sys._current_frames().get(thread.ident or 0)
        outwards = traceback.walk_stack(innermost) if innermost else ()
        work = takewhile(lambda step: not is_in(step[0], OUR_RUNNERS), outwards)
        steps = [(frame, line) for frame, line in work if is_shown(frame, RUNNERS)]
        stack = "".join(traceback.StackSummary.extract(reversed(steps)).format())
        heading = "Stack (most recent call last):"
        problem = describe_problem("error", TestTimeout(self._message))
        problem["traceback"] = f"{heading}\n{stack}TestTimeout: {self._message}"
        entry.problems.append(problem)
        entry.timed_out = True

    def _on_signal(self, number: int, frame: object) -> None:
        signalled, self._signalled = self._signalled, None
        if signalled is None:
            raise KeyboardInterrupt
        entry, test = self._running_on(threading.main_thread())
        if entry is signalled:  # else it ended just in time
            timeout = FixtureTimeout if test is None else TestTimeout
            raise timeout(self._message)


def _interrupt(main: threading.Thread) -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(main.ident or 0, signal.SIGINT)  # this one also wakes a blocked call
