"""Put one reply through a case's checks, and give the verdict and the score."""

from __future__ import annotations

from typing import NamedTuple

from ..checks.result import Result, read
from ..checks.truncation import hard_evidence
from ..trace.scope import Record
from .cases import Case
from .gates import Gates, Reply, demands
from .scorecard import Scorecard, facts_without_answer


class Attempt(NamedTuple):
    """One run of a case."""

    outcome: str  # "passed", "failed" or "error"
    facts: Record  # for the case's record
    errors: tuple[BaseException, ...] = ()


def score_reply(case: Case, reply: Reply, gates: Gates, pass_score: float | None) -> Attempt:
    """With no `pass_score`, a case passes only if every check holds."""
    try:
        text = read(reply.answer, blocked_ok=True)  # being blocked may be what is asked
    except AssertionError as fault:
        message = "the answer is blank" if reply.answer == "" else str(fault)
        return unusable(case, reply, gates, message)
    except TypeError as error:  # it is no kind of answer, and our own frames would not help
        return Attempt("error", facts_without_answer(case), (error.with_traceback(None),))
    card = Scorecard(case, reply)
    errors = []
    for field, value in demands(case):
        try:
            result = getattr(gates, field)(value, reply, case)
        except (Exception, SystemExit) as error:  # the other checks still have things to show
            errors.append(error)
            result = Result(False, f"no verdict: {type(error).__name__}")
        card.add(field, value, result)
    if cut := hard_evidence(text):
        card.add("answer", None, Result(False, f"the answer is truncated: {cut}"))
    if errors:
        return Attempt("error", card.facts(final_score=None), tuple(errors))
    score = card.score
    if pass_score is None:
        passed = not card.has_miss
    else:
        passed = score >= pass_score and not card.has_fatal_miss
    return Attempt("passed" if passed else "failed", card.facts(score))


def unusable(case: Case, reply: Reply, gates: Gates, why: str) -> Attempt:
    """A blank or cut answer fails with the score 0, whatever the case asks."""
    result = Result(False, why)
    if "no_sensitive_data" in case.asks:  # what there is of the answer must still be masked
        found = gates.no_sensitive_data(True, reply, case)
        result = found._replace(passed=False, message=why)
    card = Scorecard(case, reply)
    card.add("answer", None, result)
    card.list_as_unchecked(case)
    return Attempt("failed", card.facts(final_score=0))
