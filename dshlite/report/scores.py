"""A test's score, from its checks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..trace.records import Check, Problem, TestRecord


def score_of(test: TestRecord, checks: Sequence[Check]) -> float | None:
    """The mean of the checks' scores, 0 to 100. An error or a skip is no verdict, and has none."""
    if not checks or test["outcome"] not in ("passed", "failed"):
        return None
    failed = failed_by_subtest(checks)
    for problem in test.get("problems", ()):
        if not any(raised(check, problem) for check in failed.get(problem.get("subtest"), ())):
            return 0.0  # a plain assertion failed, and the checks that passed must not hide it
    return round(100 * sum(map(_points, checks)) / len(checks), 2)


def failed_by_subtest(checks: Sequence[Check]) -> dict[str | None, list[Check]]:
    failed: dict[str | None, list[Check]] = {}
    for check in checks:
        if not check["passed"]:
            failed.setdefault(check.get("subtest"), []).append(check)
    return failed


def raised(check: Check, problem: Problem) -> bool:
    """Whether `problem` is the failure of `check`, a failed check of the same subtest."""
    return check.get("message", "") in problem["message"]


def _points(check: Check) -> float:
    score = check.get("score")
    if score is None:
        return check["passed"]
    # A check can fail at full marks, as when two texts have the same words in another order.
    return 0 if score >= 1 and not check["passed"] else score
