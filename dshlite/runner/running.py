"""Run a loaded suite: as unittest does, or on threads."""

from __future__ import annotations

import sys
import unittest
import warnings
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from typing import Any

from .fixtures import fixtures_run_in
from .result import TracingResult


def run_suite(
    suite: unittest.TestSuite,
    result: TracingResult,
    threads: int | None,
    timeout: float | None,
    give_up: Callable[[], object],
) -> bool:
    """Return whether a test timed out. `give_up` ends the process if the main thread stays hung."""

    def fixture_scope(given: object, name: str) -> Any:
        return result.fixture(name) if given is result else nullcontext()  # a test's own suite

    pool = watchdog = None
    with warnings.catch_warnings(), fixtures_run_in(fixture_scope), ExitStack() as stack:
        if not sys.warnoptions:
            warnings.simplefilter("default")  # as unittest's own runner does
        if threads:
            from .parallel import on_threads

            suite, pool = stack.enter_context(on_threads(suite, result, threads))
        if timeout:
            from .watchdog import Watchdog

            watchdog = Watchdog(result, timeout, pool, give_up)
            stack.enter_context(watchdog.running())
        suite(result)
    return bool(watchdog and watchdog.has_fired)
