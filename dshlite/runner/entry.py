"""One test's or fixture's entry in the trace, filled in the same way whichever runner runs it."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Iterable
from time import perf_counter
from typing import TYPE_CHECKING

from ..llm import session
from ..text.display import headline
from ..trace import scope
from ..trace.reader import FAILING
from ..trace.writer import Trace
from .problems import describe_problem, hidden_causes

if TYPE_CHECKING:
    from ..trace.records import Problem

_MOST_OUTPUT = 100_000


class Entry(scope.Scope):
    """Gathers problems while a test or a fixture runs, and writes its record when it ends."""

    def __init__(self, trace: Trace, id: str, index: int, *, is_test: bool = True) -> None:
        super().__init__(id if is_test else None, trace.write, fixture=id)
        self.id = id
        self.index = index
        self.outcome: str | None = None  # as the runner gave it; a problem overrides it
        self.problems: list[Problem] = []
        self.output: list[tuple[str, str]] = []  # the stream's name, and the text
        self.began = perf_counter()
        self.ended: float | None = None
        self.has_started = False
        self.timed_out = False
        self.written: scope.Record | None = None
        self._trace = trace
        self._shown_causes: set[str] = set()

    def start(self) -> None:
        """Record the calling thread's calls and checks here, until it calls `stop`."""
        self._trace.start(more=True)  # before the test can patch `open` or `os.path`
        self.began, self.has_started = perf_counter(), True
        self.hidden.thread = get_ident()
        scope.begin(self)
        self._leave = scope.enter(self)

    def stop(self) -> None:
        self._leave()
        scope.end(self)

    def add_problem(self, outcome: str, error: BaseException, subtest: str | None = None) -> None:
        if self.timed_out:  # what follows a timeout is only its echo
            return
        cause = self._hidden_cause_of(error)
        if cause is not None:
            if str(cause) in self._shown_causes and not subtest:
                return
            self._shown_causes.add(str(cause))
            outcome, error = "error", cause.with_traceback(error.__traceback__)
        self.problems.append(describe_problem(outcome, error, subtest))

    def add_timeout(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.timed_out = True

    def unshown_errors(self) -> list[Exception]:
        """The hidden errors that no problem tells of yet."""
        return hidden_causes(e for e in self.hidden_errors if str(e) not in self._shown_causes)

    def has_verdict(self) -> bool:
        """False for a test that Ctrl-C cut short, and for a fixture that simply worked."""
        return bool(self.outcome or self.problems or self.hidden_errors)

    def verdict(self) -> str:
        if self.hidden_errors:
            return "error"
        if self.problems:
            return "error" if self.has_error() else "failed"
        return self.outcome or "error"  # a runner that says nothing has not passed the test

    def has_error(self) -> bool:
        return any(problem["outcome"] == "error" for problem in self.problems)

    def finish(self) -> None:
        """Write the record."""
        self.ended = perf_counter()
        scope.end(self)
        self.hidden.release()
        for error in self.unshown_errors():
            self.add_problem("error", error)
        verdict = self.verdict()
        if verdict == "error":
            session.current().has_had_an_error = True
        if self.problems:
            self.facts["problems"] = self.problems
        if self.output and verdict in FAILING:
            self.facts["output"] = "".join(text for _, text in self.output)[-_MOST_OUTPUT:]
        duration = self.ended - self.began
        self.written = self._trace.write_test(self.id, self.index, verdict, duration, self.facts)

    def _hidden_cause_of(self, error: BaseException) -> Exception | None:
        """The hidden error that `error` is, or quotes, as an SDK quotes the reply to a miss."""
        if not self.hidden_errors:
            return None
        candidates = [*self.unshown_errors(), *self.hidden_errors]
        message = describe_problem("error", error)["message"]
        same = (hidden for hidden in candidates if hidden is error)
        quoted = (hidden for hidden in candidates if headline(str(hidden)) in message)
        return next(same, None) or next(quoted, None)


def write_errors(trace: Trace, name: str, errors: Iterable[BaseException]) -> None:
    """Write the record of errors that belong to no test, such as those hidden by an import."""
    entry = Entry(trace, name, 0, is_test=False)
    for error in hidden_causes(errors):
        entry.add_problem("error", error)
    entry.facts["stopped"] = 0
    entry.finish()
