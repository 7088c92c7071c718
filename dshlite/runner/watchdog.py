"""End tests that outlast --test-timeout."""

from __future__ import annotations

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from ..errors import DshliteError
from .recorder import Recorder

_CHECK_EVERY = 0.05
_INTERRUPT_EVERY = 0.5
_MOST_INTERRUPTS = 10


class TestTimeout(BaseException):
    """Not an `Exception`, so that a retry loop in the code under test lets it through."""


class FixtureTimeout(DshliteError):
    """unittest catches nothing but an `Exception` from a class or module fixture."""


class _Watch:
    def __init__(self, test: Any, seconds: float) -> None:
        self.test = test  # None for a class or module fixture
        self.deadline = monotonic() + seconds
        self.interrupts = 0


class Watchdog:
    """A hung worker is left behind; the main thread is interrupted, as Ctrl-C would."""

    def __init__(self, recorder: Recorder, seconds: float, give_up: Callable[[], None]) -> None:
        self.abandon: Callable[[threading.Thread], None] = lambda worker: None
        self.has_fired = False
        self._recorder = recorder
        self._seconds = seconds
        self._give_up = give_up
        self._message = f"timed out: still running after {seconds:g} s (--test-timeout)"
        self._watches: dict[threading.Thread, _Watch] = {}
        self._lock = threading.RLock()
        self._signalled: _Watch | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        self._around("startTest", "stopTest")
        self._around("_setupStdout", "_restoreStdout")  # unittest calls these around fixtures too
        stopped = threading.Event()
        handler = signal.signal(signal.SIGINT, self._on_signal)
        threading.Thread(target=self._patrol, args=[stopped], daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            signal.signal(signal.SIGINT, handler)

    def _around(self, opening: str, closing: str) -> None:
        begin, end = getattr(self._recorder, opening), getattr(self._recorder, closing)

        def begin_watch(*test: Any) -> None:
            begin(*test)
            watch = _Watch(test[0] if test else None, self._seconds)
            self._watches[threading.current_thread()] = watch

        def end_watch(*test: Any) -> None:
            with self._lock:
                self._watches.pop(threading.current_thread(), None)
            end(*test)

        setattr(self._recorder, opening, begin_watch)
        setattr(self._recorder, closing, end_watch)

    def _patrol(self, stopped: threading.Event) -> None:
        while not stopped.wait(_CHECK_EVERY):
            with self._lock:
                for thread, watch in list(self._watches.items()):
                    if monotonic() > watch.deadline:
                        self._time_out(thread, watch)

    def _time_out(self, thread: threading.Thread, watch: _Watch) -> None:
        self.has_fired = True
        if watch.test is not None and not watch.interrupts:
            entry = self._recorder.entry(watch.test)
            entry.problems.append(self._problem(thread))
            entry.timed_out = True
            if getattr(watch.test, "_outcome", None):  # or each later subTest swallows an interrupt
                watch.test._outcome.result_supports_subtests = False
        if thread is not threading.main_thread():
            del self._watches[thread]
            self._recorder.finish(watch.test)
            self.abandon(thread)
        elif watch.interrupts < _MOST_INTERRUPTS:
            # The first interrupt leaves tearDown its own time; after that the test is resisting.
            watch.deadline = monotonic() + (_INTERRUPT_EVERY if watch.interrupts else 1)
            watch.interrupts += 1
            self._signalled = watch
            _interrupt(thread)
        else:
            if watch.test is not None:
                self._recorder.finish(watch.test)
            self._give_up()

    def _problem(self, thread: threading.Thread) -> dict[str, Any]:
        frames = []
        for frame, line in traceback.walk_stack(sys._current_frames()[thread.ident or 0]):
            if frame.f_code.co_name == "run" and "__unittest" in frame.f_globals:
                break
            if "__unittest" not in frame.f_globals:
                frames.append((frame, line))
        stack = "".join(traceback.StackSummary.extract(iter(frames[::-1])).format())
        return {
            "outcome": "error",
            "subtest": None,
            "exception": TestTimeout.__name__,
            "message": self._message,
            "traceback": f"Stack (most recent call last):\n{stack}TestTimeout: {self._message}",
        }

    def _on_signal(self, number: int, frame: object) -> None:
        watch, self._signalled = self._signalled, None
        if watch is None:
            raise KeyboardInterrupt
        if self._watches.get(threading.main_thread()) is watch:  # else it ended just in time
            raise (FixtureTimeout if watch.test is None else TestTimeout)(self._message)


def _interrupt(main: threading.Thread) -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(main.ident or 0, signal.SIGINT)  # this one also wakes a blocked call
