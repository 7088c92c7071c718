"""Get each case's answer, score it, and write its record."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from time import perf_counter
from typing import NamedTuple

from ..errors import TruncatedError
from ..runner.commands import with_replay_of
from ..trace import scope
from ..trace.scope import Record
from ..trace.writer import Trace
from .answers import Ask
from .cases import Case
from .gates import Gates, Reply
from .scorecard import facts_without_answer
from .scoring import Attempt, score_reply, unusable

_STORED_BATCH = 200  # stored answers can be scored again, so a kill -9 may cost a few records
_WORST_FIRST = ("error", "failed", "passed")


class Evaluation(NamedTuple):
    """How the cases of one run are answered and scored."""

    ask: Ask
    gates: Gates
    pass_score: float | None
    repeat: int
    rerun: str  # the command that runs a case again, but for `--replay ID`

    def run_plainly(self, cases: Iterator[Case], trace: Trace) -> None:
        """For cases that can neither call a model nor hang. A batch is scored, then written."""
        trace.batch = _STORED_BATCH
        while batch := list(islice(cases, _STORED_BATCH)):
            for ended in [self._run_alone(case) for case in batch]:
                trace.write_test(*ended)

    def _run_alone(self, case: Case) -> tuple[str, int, str, float, Record]:
        """The case's ID, position, outcome, duration and facts."""
        began = perf_counter()
        outcome, facts, errors = self.evaluate(case)
        self.complete(facts, case, outcome)
        if errors:
            from ..runner.problems import describe_problem  # it loads `traceback`

            facts["problems"] = [describe_problem("error", error) for error in errors]
        return case.id, case.position, outcome, perf_counter() - began, facts

    def evaluate(self, case: Case) -> Attempt:
        if self.repeat == 1:
            return self._attempt(case)
        attempts = []
        for _ in range(self.repeat):
            attempts.append(self._attempt(case))
            if running := scope.current():
                running.hidden.end_round()
        return _worst_of(attempts)

    def complete(self, facts: Record, case: Case, outcome: str) -> None:
        """Add to what the checks found the rest of the case's record."""
        if case.history:
            facts["history"] = case.history
        if case.context:
            facts["context"] = case.passages
        if case.tags:
            facts["tags"] = case.tags
        if case.unchecked:
            facts["unchecked"] = case.unchecked
        if outcome == "error":
            facts["final_score"] = None
        if outcome != "passed":
            facts["replay"] = with_replay_of(case.id, self.rerun)

    def _attempt(self, case: Case) -> Attempt:
        try:
            return score_reply(case, self.ask(case), self.gates, self.pass_score)
        except TruncatedError as cut:
            reply = Reply(cut.answer)
            if cut.answer is not None and cut.answer.is_blocked:  # as `should_refuse` may ask
                return score_reply(case, reply, self.gates, self.pass_score)
            return unusable(case, reply, self.gates, str(cut))
        except (Exception, SystemExit) as error:
            return Attempt("error", facts_without_answer(case), (error,))


def _worst_of(attempts: list[Attempt]) -> Attempt:
    """A repeated case passes if every run does. Its record shows the worst, with the mean score."""

    def standing(attempt: Attempt) -> tuple[int, float]:
        return _WORST_FIRST.index(attempt.outcome), attempt.facts["final_score"] or 0

    worst = min(attempts, key=standing)
    scored = [attempt.facts for attempt in attempts if attempt.outcome != "error"]
    scores = [facts["final_score"] for facts in scored]
    facts = {
        **worst.facts,
        "final_score": round(sum(scores) / len(scores), 2) if scores else None,
        "runs": len(attempts),
        "passes": sum(attempt.outcome == "passed" for attempt in attempts),
        "scores": scores,
        "lengths": [len(facts["answer"] or "") for facts in scored],
    }
    # The calls of every run are in the trace, so the reports must mask what any of them leaked.
    if sensitive := [mark for run in attempts for mark in run.facts.get("sensitive", ())]:
        facts["sensitive"] = sensitive
    return worst._replace(facts=facts)
