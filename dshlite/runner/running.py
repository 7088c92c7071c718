"""Run a loaded suite: as unittest does, or on threads."""

from __future__ import annotations

import sys
import warnings
from contextlib import ExitStack
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import unittest
    from collections.abc import Callable

    from .recorder import Recorder


def run_suite(
    suite: unittest.TestSuite,
    recorder: Recorder,
    threads: int | None,
    timeout: float | None,
    give_up: Callable[[], None],
) -> bool:
    """Return whether a test timed out. `give_up` ends the process if the main thread stays hung."""
    watchdog = None
    with warnings.catch_warnings(), ExitStack() as stack:
        if not sys.warnoptions:
            warnings.simplefilter("default")  # as unittest's own runner does
        if timeout:
            from .watchdog import Watchdog

            watchdog = Watchdog(recorder, timeout, give_up)
            stack.enter_context(watchdog.running())
        if threads:
            from .parallel import Scheduler
            from .pool import Pool
            from .threads import scopes_following_threads

            pool = Pool(threads)
            stack.callback(pool.close)
            stack.enter_context(scopes_following_threads())
            suite = Scheduler(suite, pool, recorder)
            if watchdog:
                watchdog.abandon = pool.abandon
        suite(recorder)
    return bool(watchdog and watchdog.has_fired)
