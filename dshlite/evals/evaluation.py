"""Get each case's answer, score it, and write its record."""

from __future__ import annotations

from collections.abc import Iterable
from time import perf_counter
from typing import NamedTuple

from ..errors import TruncatedError
from ..runner.commands import with_replay_of
from ..runner.problems import describe_problem
from ..trace.scope import Record
from ..trace.writer import Trace
from .answers import Ask
from .case import Case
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

    def run_plainly(self, cases: Iterable[Case], trace: Trace) -> None:
        """One after another, for cases that can neither call a model nor hang."""
        trace.batch = _STORED_BATCH
        for case in cases:
            began = perf_counter()
            outcome, findings, errors = self.evaluate(case)
            facts = self.record_of(case, outcome, findings)
            if errors:
                facts["problems"] = [describe_problem("error", error) for error in errors]
            trace.write_test(case.id, case.position, outcome, perf_counter() - began, facts)

    def evaluate(self, case: Case) -> Attempt:
        if self.repeat == 1:
            return self._attempt(case)
        return _worst_of([self._attempt(case) for _ in range(self.repeat)])

    def record_of(self, case: Case, outcome: str, findings: Record) -> Record:
        facts: Record = {"question": case.question, **findings}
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
        return facts

    def _attempt(self, case: Case) -> Attempt:
        try:
            return score_reply(case, self._reply_to(case), self.gates, self.pass_score)
        except TruncatedError as cut:
            return unusable(case, Reply(cut.answer), self.gates, str(cut))
        except (Exception, SystemExit) as error:
            return Attempt("error", facts_without_answer(case), (error,))

    def _reply_to(self, case: Case) -> Reply:
        try:
            return self.ask(case)
        except TruncatedError as cut:
            if cut.answer is None or not cut.answer.is_blocked:
                raise
            return Reply(cut.answer)  # a provider's filter declined, as `should_refuse` may ask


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
