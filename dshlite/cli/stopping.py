"""End a run early, with its reports written."""

from __future__ import annotations

import os
import signal
from _thread import start_new_thread
from collections.abc import Callable
from contextlib import suppress
from time import sleep
from typing import NoReturn

from .masking import flush_console

_GRACE = 1.5  # seconds; a CI system soon follows SIGTERM with SIGKILL


class Termination:
    """Turns SIGTERM, as from a CI job's time limit, into the interrupt that Ctrl-C causes.

    If the code under test swallows that, or is stuck, `last_resort` is called on another thread.
    """

    def __init__(self, last_resort: Callable[[], object]) -> None:
        self.was_asked_for = False
        self.interrupts = True  # until the work is over, and only the reports are left
        self._last_resort = last_resort

    def listen(self) -> None:
        if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            with suppress(ValueError):  # only the main thread may handle signals
                signal.signal(signal.SIGTERM, self._on_signal)
                self._spare_forked_children()

    def stop_listening(self) -> None:
        if signal.getsignal(signal.SIGTERM) == self._on_signal:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def _on_signal(self, number: int, frame: object) -> None:
        is_first, self.was_asked_for = not self.was_asked_for, True
        if is_first and self.interrupts:
            start_new_thread(self._insist, ())
            raise KeyboardInterrupt

    def _insist(self) -> None:
        sleep(_GRACE)
        self._last_resort()

    def _spare_forked_children(self) -> None:
        """A test's child must still end on `terminate()`, even one sent the moment it is forked."""
        if not hasattr(os, "register_at_fork"):
            return

        def hold_signal() -> None:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

        def let_signal_through() -> None:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])

        os.register_at_fork(before=hold_signal, after_in_parent=let_signal_through)
        os.register_at_fork(after_in_child=self.stop_listening)
        os.register_at_fork(after_in_child=let_signal_through)


def exit_now(code: int) -> NoReturn:
    """Leave without waiting for the threads that a hung or interrupted test has left."""
    flush_console()
    os._exit(code)
