"""Get each case's answer, score it, and write its record."""

from __future__ import annotations

from time import perf_counter
from typing import TYPE_CHECKING

from ..casefiles.tables import emptying
from ..errors import ConfigError, TruncatedError
from ..text.display import listing
from ..trace import scope
from .scoring import CHECK_FIELDS, Case, unscored

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..casefiles.casefile import CaseFile
    from ..trace.scope import Record
    from ..trace.writer import Trace
    from .scoring import Rubric

_STORED_BATCH = 200  # stored answers can be scored again, so a kill -9 may cost a few records


def read_cases(file: CaseFile, has_target: bool) -> list[Case]:
    cases = []
    without_question = None
    for index, (place, fields, others) in enumerate(file):
        try:
            case = Case(index, fields, others)
        except (ValueError, TypeError) as error:
            raise file.error(place, str(error)) from None
        if not case.has_checks:
            unknown = f" ({listing([repr(name) for name in others])}: not a field)" * bool(others)
            raise file.error(
                place,
                f"this case has no checks{unknown}, so it could never fail; "
                f"fill in one of {', '.join(CHECK_FIELDS)}",
            )
        if not has_target and "answer" in fields:
            case.context = ""  # often most of the file, and no use to a stored answer
        without_question = without_question or (None if case.question else place)
        cases.append(case)
    if without_question and (has_target or "answer" not in file.fields):
        raise file.error(without_question, "there is no question to ask; fill in `question`")
    return cases


class Evaluation:
    """`ask` gives a case's answer; without it the stored one is scored."""

    def __init__(
        self,
        trace: Trace,
        rubric: Rubric,
        ask: Callable[[Case], object] | None,
        repeat: int,
        replay_command: Callable[[str], str],
    ) -> None:
        self._trace = trace
        self._rubric = rubric
        self._ask = ask
        self._repeat = repeat
        self._replay_command = replay_command

    def run(self, cases: list[Case], threads: int) -> None:
        if self._ask is None and self._rubric.scorer is None:  # nothing can call a model
            self._trace.batch = _STORED_BATCH
            for case in emptying(cases):
                self._evaluate(case)
            return
        from ..runner.pool import Pool
        from ..runner.threads import scopes_following_threads

        pool = Pool(threads)
        with scopes_following_threads():
            for case in emptying(cases):
                if threads == 1:  # for a target that is bound to the thread that imported it
                    self._evaluate_in_scope(case)
                else:
                    pool.submit(lambda case=case: self._evaluate_in_scope(case))  # type: ignore[misc]
            pool.drain()
        pool.close()

    def _evaluate_in_scope(self, case: Case) -> None:
        running = scope.Scope(case.id, self._trace.write)
        with scope.opened(running), scope.within(running):
            self._evaluate(case)

    def _evaluate(self, case: Case) -> None:
        began = perf_counter()
        outcome, results = self._attempt(case) if self._repeat == 1 else self._attempts(case)
        facts = {"question": case.question, **results}
        if case.tags:
            facts["tags"] = case.tags
        if case.others:
            facts["unchecked"] = case.others
        if outcome != "passed":
            facts["replay"] = self._replay_command(case.id)
        self._trace.write_test(case.id, case.index, outcome, perf_counter() - began, facts)

    def _attempt(self, case: Case) -> tuple[str, Record]:
        answer = case.answer
        try:
            answer = self._ask(case) if self._ask else answer
            passed, results = self._rubric.score(case, answer)
        except TruncatedError as cut:
            return "failed", unscored(cut.answer, 0, [{"name": "answer", "message": str(cut)}])
        except (Exception, SystemExit) as error:
            from ..runner.entry import describe_problem

            problems = [describe_problem("error", error)]
            return "error", {
                **unscored(answer if not self._ask else None, None, []),
                "problems": problems,
            }
        return "passed" if passed else "failed", results

    def _attempts(self, case: Case) -> tuple[str, Record]:
        """The case passes if every run does. Its record shows the worst, with the mean score."""
        attempts = [self._attempt(case) for _ in range(self._repeat)]
        scored = [results for outcome, results in attempts if outcome != "error"]
        scores = [results["final_score"] for results in scored]
        passes = sum(outcome == "passed" for outcome, _ in attempts)
        # "error" sorts before "failed", and that before "passed".
        outcome, worst = min(
            attempts, key=lambda attempt: (attempt[0], attempt[1]["final_score"] or 0)
        )
        return outcome, {
            **worst,
            "final_score": None if outcome == "error" else round(sum(scores) / len(scores), 2),
            "runs": self._repeat,
            "passes": passes,
            "scores": scores,
            "lengths": [len(results["answer"] or "") for results in scored],
        }


def load_scorer(name: str | None) -> object:
    """The scorer that --scorer names."""
    from .. import checks

    if name is None:
        return None
    if name in ("bag_of_words", "coverage"):
        return getattr(checks, name)
    if name.lower() == "embeddings":
        from ..llm.embeddings import Embeddings

        return Embeddings()
    if ":" not in name:
        raise ConfigError(
            f"unknown scorer {name!r}; use coverage, bag_of_words, embeddings or module:function"
        )
    from .answers import load_function

    return load_function(name, "--scorer")
