"""All that a reader needs to judge one test or case: what was said, checked and raised."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..text.display import headline
from ..trace.reader import FAILING
from ..trace.records import Check, Json, Problem, TestRecord
from .calls import Call, Message, read_messages, write_tool_call
from .scores import failed_by_subtest, raised

_WITHOUT_A_PROBLEM = {
    "unexpected_success": "the test passed, but is marked as an expected failure; remove the mark",
}


class Failure(NamedTuple):
    """One thing that went wrong. It has a `prompt` or an `answer` only if that is known."""

    outcome: str
    message: str
    text: str  # the traceback, or the messages of a case's failed checks
    subtest: str | None = None
    exception: str | None = None
    cause: str | None = None
    decided_by: str | None = None
    prompt: str | None = None
    answer: str | None = None
    hits: Json | None = None
    call: int | None = None  # the place of the call behind it


class Evidence(NamedTuple):
    failures: Sequence[Failure]
    checks: Sequence[Check]
    calls: Sequence[Call]
    answer: str | None
    reason: str | None  # for a skip
    output: str | None
    replay: str | None
    scores: Sequence[float] = ()  # of each run of a repeated case
    lengths: Sequence[int] = ()
    question: str | None = None  # this and what follows are a case's alone
    history: Sequence[Message] = ()
    context: Sequence[str] = ()
    tool_calls: Sequence[str] = ()
    unchecked: Json | None = None

    @property
    def failed_checks(self) -> list[Check]:
        return [check for check in self.checks if not check["passed"]]

    @property
    def main_failure(self) -> Failure:
        """The first error, since a failure beside it may only follow from it; else the first."""
        errors = (failure for failure in self.failures if failure.outcome == "error")
        return next(errors, self.failures[0])

    @property
    def unexplained_calls(self) -> list[Call]:
        """All the exchanges, in order, if some failure cannot be tied to one of them."""
        if all(failure.prompt is not None for failure in self.failures):
            return []
        return [call for call in self.calls if call.kind == "chat"]


def evidence_of_test(test: TestRecord, steps: Sequence[Call | Check]) -> Evidence:
    calls, checks = _tie_checks_to_calls(steps)
    failed = failed_by_subtest(checks)
    failures = [
        _explain(problem, failed.get(problem.get("subtest"), []), calls)
        for problem in test.get("problems", ())
    ]
    if not failures and test["outcome"] in FAILING:
        text = _WITHOUT_A_PROBLEM.get(test["outcome"], "the runner reported no outcome")
        failures = [Failure(test["outcome"], text, text)]
    return Evidence(
        failures=failures,
        checks=checks,
        calls=calls,
        answer=_main_answer(failures, checks, calls),
        reason=test.get("reason"),
        output=test.get("output"),
        replay=test.get("replay"),
    )


def evidence_of_case(case: TestRecord, steps: Sequence[Call | Check]) -> Evidence:
    checks = _checks_of(case)
    question, answer = case.get("question", ""), case.get("answer")
    failures = [_as_failure(problem) for problem in case.get("problems", ())]
    if not failures and case["outcome"] in FAILING:
        failures = [_failure_of_checks([check for check in checks if not check["passed"]])]
    return Evidence(
        failures=[failure._replace(prompt=question, answer=answer) for failure in failures],
        checks=checks,
        calls=[step for step in steps if isinstance(step, Call)],
        answer=answer,
        reason=case.get("reason"),
        output=case.get("output"),
        replay=case.get("replay"),
        scores=case.get("scores", ()),
        lengths=case.get("lengths", ()),
        question=question,
        history=read_messages("openai", {"messages": case["history"]}) if "history" in case else (),
        context=case.get("context", ()),
        tool_calls=[
            write_tool_call(call["name"], call["arguments"]) for call in case.get("tool_calls", ())
        ],
        unchecked=case.get("unchecked"),
    )


class _Sources:
    """The calls that gave each answer: the place of the latest one for each prompt."""

    def __init__(self) -> None:
        self._places: dict[str, dict[str, int]] = {}

    def add(self, call: Call, place: int) -> None:
        if call.kind == "chat" and call.answer is not None:
            self._places.setdefault(call.answer.strip(), {})[call.prompt] = place

    def of(self, answer: str | None) -> Collection[int]:
        return () if answer is None else self._places.get(answer.strip(), {}).values()


def _tie_checks_to_calls(steps: Sequence[Call | Check]) -> tuple[list[Call], list[Check]]:
    """A check read a call's answer if it has that very text, and no other prompt got the same.

    Where several did, the one that was made for the check's own subtest is meant.
    """
    calls: list[Call] = []
    checks: list[Check] = []
    of_the_test, of_the_subtest, since_the_last_check = _Sources(), _Sources(), _Sources()
    for step in steps:
        if isinstance(step, Call):
            for sources in (of_the_test, of_the_subtest, since_the_last_check):
                sources.add(step, len(calls))
            calls.append(step)
            continue
        if checks and checks[-1].get("subtest") != step.get("subtest"):
            of_the_subtest = since_the_last_check
        since_the_last_check = _Sources()
        places = of_the_subtest.of(step.get("answer")) or of_the_test.of(step.get("answer"))
        step["call"] = min(places) if len(places) == 1 else None
        checks.append(step)
    return calls, checks


def _explain(problem: Problem, failed_checks: Sequence[Check], calls: Sequence[Call]) -> Failure:
    failure = _as_failure(problem)
    suspects = [check for check in failed_checks if raised(check, problem)]
    if not suspects:
        chats = [at for at, call in enumerate(calls) if call.kind == "chat"]
        # In a loop of subtests, even the only call may be another subtest's.
        if len(chats) != 1 or failure.subtest:
            return failure
        call = calls[chats[0]]
        return failure._replace(prompt=call.prompt, answer=call.reply_text, call=chats[0])
    check = suspects[-1]
    failure = failure._replace(decided_by=check.get("decided_by"))
    if all(other.get("answer") == check.get("answer") for other in suspects):
        failure = failure._replace(answer=check.get("answer"), hits=check.get("hits"))
    if check["call"] is None:
        return failure
    call = calls[check["call"]]
    for other in suspects:
        if other["call"] is None or calls[other["call"]].messages != call.messages:
            return failure
    return failure._replace(prompt=call.prompt, answer=call.reply_text, call=check["call"])


def _as_failure(problem: Problem) -> Failure:
    return Failure(
        outcome=problem["outcome"],
        message=problem["message"],
        text=problem["traceback"],
        subtest=problem.get("subtest"),
        exception=problem["exception"],
        cause=problem.get("cause"),
    )


def _main_answer(
    failures: Sequence[Failure], checks: Sequence[Check], calls: Sequence[Call]
) -> str | None:
    """The one answer that stands for a test. A failed test never shows one that was fine."""
    if failures:
        return next((failure.answer for failure in reversed(failures) if failure.answer), None)
    telling = [check for check in checks if not check["passed"]] or checks
    if telling and telling[-1].get("answer"):
        return telling[-1]["answer"]
    return next((call.reply_text for call in reversed(calls) if call.kind == "chat"), None)


def _failure_of_checks(failed: Sequence[Check]) -> Failure:
    lines = []
    for check in failed:
        lines.append(f"{check['name']}: {check.get('message', '')}")
        if check.get("decided_by"):
            lines.append(f"  decided by: {check['decided_by']}")
    text = "\n".join(lines) or "the score is below --pass-score"
    return Failure("failed", headline(text), text)


def _checks_of(case: TestRecord) -> list[Check]:
    """Every check of a case, with the keywords that it hit."""
    listed = case.get("checks")
    if listed is None:  # version 1 lists only those that failed
        listed = [{**check, "passed": False} for check in case.get("failed_checks", ())]
    names = {check["name"] for check in listed}
    checks = [part for part in _scored_parts_that_passed(case) if part["name"] not in names]
    checks += listed
    hits = {
        "expected_keywords": {"good": case.get("keyword_result", {}).get("hits", [])},
        "forbidden_keywords": {"bad": case.get("forbidden_result", {}).get("hits", [])},
    }
    for check in checks:
        if check["name"] in hits:
            check.setdefault("hits", hits[check["name"]])
    return checks


def _scored_parts_that_passed(case: TestRecord) -> Iterator[Check]:
    """Their results say all, so a record does not repeat them among its checks."""
    parts = (
        ("expected_keywords", case.get("keyword_result", {}), "hits"),
        ("forbidden_keywords", case.get("forbidden_result", {}), "expected"),
        ("required_format", case.get("format_result", {}), "format"),
    )
    for name, result, what_was_asked in parts:
        if result.get("score") == 100:
            yield {"name": name, "passed": True, "expected": result.get(what_was_asked)}
