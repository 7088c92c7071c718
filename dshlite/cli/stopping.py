"""End a run early, with its reports written."""

from __future__ import annotations

import os
import signal
from _thread import start_new_thread
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from time import sleep
from typing import NoReturn

from .masking import flush_console

_GRACE = 1.5  # seconds; a CI system soon follows SIGTERM with SIGKILL


class Termination:
    """Handles SIGTERM, as from a CI job's time limit, by the interrupt that Ctrl-C causes.

    The code under test may swallow that, or be stuck. So unless the process has ended after a
    moment, `last_resort` is called on another thread.
    """

    def __init__(self, last_resort: Callable[[], object]) -> None:
        self.was_asked_for = False
        self.may_interrupt = False  # true while there is work that an interrupt would end
        self._last_resort = last_resort

    def listen(self) -> None:
        if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            with suppress(ValueError):  # only the main thread may handle signals
                signal.signal(signal.SIGTERM, self)
                _spare_forked_children()

    def __call__(self, number: int, frame: object) -> None:
        if self.was_asked_for:
            return
        self.was_asked_for = True
        start_new_thread(self._insist, ())
        if self.may_interrupt:
            raise KeyboardInterrupt

    def _insist(self) -> None:
        sleep(_GRACE)
        self._last_resort()


def stop_handling_sigterm() -> None:
    if isinstance(signal.getsignal(signal.SIGTERM), Termination):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


@cache
def _spare_forked_children() -> None:
    """A test's child must still end on `terminate()`, even one sent the moment it is forked."""
    if not hasattr(os, "register_at_fork"):
        return

    def hold_signal() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

    def let_signal_through() -> None:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])

    os.register_at_fork(before=hold_signal, after_in_parent=let_signal_through)
    os.register_at_fork(after_in_child=stop_handling_sigterm)
    os.register_at_fork(after_in_child=let_signal_through)


def exit_now(code: int) -> NoReturn:
    """Leave without waiting for the threads that a hung or interrupted test has left."""
    flush_console()
    os._exit(code)
