"""Put one reply through a case's checks, and give the verdict and the score."""

from __future__ import annotations

from typing import NamedTuple

from ..checks.result import Result, check, read
from ..checks.truncation import hard_evidence
from ..trace.scope import Record
from .case import Case
from .findings import NEAR_MISSES, WEIGHTS, Finding, checks_not_made, facts_of, points_for
from .gates import Gates, Reply, demands


class Attempt(NamedTuple):
    """One run of a case."""

    outcome: str  # "passed", "failed" or "error"
    facts: Record  # for the case's record
    errors: tuple[BaseException, ...] = ()


def score_reply(case: Case, reply: Reply, gates: Gates, pass_score: float | None) -> Attempt:
    """With no `pass_score`, a case passes only if every check holds."""
    usable = _usable(reply.answer)
    if not usable.passed:
        message = "the answer is blank" if reply.answer == "" else usable.message
        return unusable(case, reply, gates, message)
    findings, errors = [], []
    for field, value in demands(case):
        try:
            result = gates.run(field, value, reply, case)
        except (Exception, SystemExit) as error:  # the other checks still have things to show
            errors.append(error)
            result = Result(False, f"no verdict: {type(error).__name__}")
        findings.append(Finding(field, value, result))
    if cut := hard_evidence(usable.value):
        findings.append(Finding("answer", None, Result(False, f"the answer is truncated: {cut}")))
    facts = facts_of(reply, findings)
    if errors:
        return Attempt("error", facts, tuple(errors))
    misses = [finding for finding in findings if not finding.result.passed]
    score = facts["final_score"] = _weighted_score(findings, misses)
    if pass_score is None:
        passed = not misses
    else:
        passed = score >= pass_score and all(map(_costs_only_points, misses))
    return Attempt("passed" if passed else "failed", facts)


def unusable(case: Case, reply: Reply, gates: Gates, why: str) -> Attempt:
    """A blank or cut answer fails with the score 0, whatever the case asks."""
    findings = [Finding("answer", None, Result(False, why))]
    if "no_sensitive_data" in case.asks:  # what there is of the answer must still be masked
        found = gates.run("no_sensitive_data", True, reply, case)
        findings = [Finding("answer", None, found)] if found.masked else findings
    facts = facts_of(reply, findings)
    facts.update(final_score=0, checks=facts["checks"] + checks_not_made(case))
    return Attempt("failed", facts)


@check
def _usable(answer: object) -> Result:
    return Result(True, value=read(answer, blocked_ok=True))  # being blocked may be what is asked


def _weighted_score(findings: list[Finding], misses: list[Finding]) -> float:
    points = weights = 0.0
    for finding in findings:
        if weight := WEIGHTS.get(finding.field):
            points += weight * points_for(finding)
            weights += weight
    if not weights:
        return 0.0 if misses else 100.0
    return round(points / weights, 2)


def _costs_only_points(miss: Finding) -> bool:
    """Under --pass-score. Any other miss fails the case, whatever its score."""
    is_near_miss = miss.field == "required_format" and miss.value in NEAR_MISSES
    return is_near_miss or miss.field == "expected_keywords"
