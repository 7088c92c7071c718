"""Run cases that may call a model or hang: each in its own scope, several at once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from ..runner.entry import Entry
from ..runner.pool import Pool
from ..runner.watchdog import TestTimeout, Watchdog
from ..trace.following import scopes_following_threads
from ..trace.writer import Trace
from .cases import Case
from .evaluation import Evaluation
from .scorecard import facts_without_answer


class PooledRun:
    """`lock`, `running` and `finish` are also what the watchdog works with."""

    def __init__(self, evaluation: Evaluation, trace: Trace) -> None:
        self.lock = threading.RLock()
        self.running: dict[int, tuple[Entry, Any]] = {}  # each thread's entry and case
        self.has_hung_threads = False
        self._evaluation = evaluation
        self._trace = trace

    def run(
        self,
        cases: Iterable[Case],
        threads: int,
        timeout: float | None,
        give_up: Callable[[], object],
    ) -> None:
        """With one thread it is the main one, for a target that is bound to its importer's."""
        pool = Pool(threads) if threads > 1 else None
        watchdog = Watchdog(self, timeout, pool, give_up) if timeout else None
        with ExitStack() as stack:
            stack.enter_context(scopes_following_threads())
            if watchdog:
                stack.enter_context(watchdog.running())
            for case in cases:
                if pool:
                    pool.submit(partial(self._run_case, case))
                else:
                    self._run_case(case)
            if pool:
                pool.drain()
                pool.close()
        self.has_hung_threads = bool(watchdog and watchdog.has_fired)

    def _run_case(self, case: Case) -> None:
        entry = Entry(self._trace, case.id, case.position)
        entry.start()
        try:
            with suppress(TestTimeout):  # the watchdog has told the entry
                self.running[threading.get_ident()] = entry, case
                attempt = self._evaluation.evaluate(case)
                entry.finish_calls()
                with self.lock:
                    entry.outcome, entry.facts = attempt.outcome, attempt.facts
                    for error in attempt.errors:
                        entry.add_problem("error", error)
        finally:
            self.running.pop(threading.get_ident(), None)
            entry.stop()
        self.finish(entry, case)

    def finish(self, entry: Entry, case: Any) -> None:
        """Write the case's record, unless the watchdog has done so."""
        with self.lock:
            if entry.written:
                return
            outcome = entry.verdict()
            entry.facts = entry.facts or facts_without_answer(case)
            self._evaluation.complete(entry.facts, case, outcome)
            entry.finish()
        entry.conclude(outcome)
