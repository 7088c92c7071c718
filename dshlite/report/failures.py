"""The failures of a run, as the console tells them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ..text.display import headline, listing, visible
from .calls import Call, steps_of, transcript
from .detail import Detail
from .evidence import Evidence, Failure
from .terminal import labelled

_MOST_IN_FULL = 50
_MOST_MISSES = 10
_MOST_CALLS = 20
_MOST_TEXT = 1000
_MOST_OUTPUT = 10_000
_SHARED_EXCEPTIONS = ("ModelError", "ConfigError")


class _Told(NamedTuple):
    """A test that is shown in full, and the others that have the same error."""

    detail: Detail
    evidence: Evidence
    others: list[str]


def describe_failures(failing: Sequence[Detail], show_all: bool) -> Iterator[str]:
    """An error that many tests share, such as a service that is down, is given once."""
    told: dict[Hashable, _Told] = {}
    left_out = 0
    for detail in failing:
        has_room = show_all or len(told) < _MOST_IN_FULL
        if not has_room and detail.outcome != "error":
            left_out += 1
            continue
        evidence = detail.evidence()
        cause = _shared_cause(evidence.failures) or detail
        if cause in told:
            told[cause].others.append(detail.key)
        elif has_room:
            told[cause] = _Told(detail, evidence, [])
        else:
            left_out += 1
    for one in told.values():
        yield "\n".join(_lines(one, show_all))
    if left_out:
        yield f"... and {left_out:,} more; -v, --html and --json give them all."


def describe_misses(imperfect: Sequence[Detail], show_all: bool) -> str:
    """Cases that passed on their score, and tests under @repeat that passed on their count."""
    shown = imperfect if show_all else imperfect[:_MOST_MISSES]
    lines = []
    for detail in shown:
        checks = detail.evidence().failed_checks
        missed = "; ".join(headline(check.get("message", "")) for check in checks)
        standing = _standing(detail) or f" ({detail.passes} of {detail.runs} runs)"
        lines.append(visible(f"Passed with a miss: {detail.key}{standing}: {missed}"))
    if len(shown) < len(imperfect):
        lines.append(f"... and {len(imperfect) - len(shown):,} more passed with a miss.")
    return "\n".join(lines)


def exchanges(calls: Sequence[Call]) -> Iterator[tuple[str, str]]:
    """Each call's prompt and answer, in order, with a label that numbers it."""
    for number, (call, continues, messages) in enumerate(steps_of(calls), 1):
        earlier = "" if continues is None else f"(continues call {continues + 1}) "
        yield f"call {number} prompt", earlier + transcript(messages)
        if call.reply_text:
            yield f"call {number} answer", call.reply_text


def facts_of(failure: Failure) -> Iterator[tuple[str, str]]:
    """What is known of a failure besides its text, each fact with its label."""
    facts = {"decided by": failure.decided_by, "prompt": failure.prompt, "answer": failure.answer}
    return ((label, text) for label, text in facts.items() if text)


def _shared_cause(failures: Sequence[Failure]) -> Hashable:
    """What other tests could have in common with these failures; None if they are their own."""
    causes = {failure.cause for failure in failures if failure.cause}
    if causes:  # what else went wrong in such a test follows from the reply that it did not get
        return frozenset(causes)
    if all(failure.exception in _SHARED_EXCEPTIONS for failure in failures):
        return frozenset(failure.message for failure in failures)
    return None


def _lines(told: _Told, show_all: bool) -> Iterator[str]:
    detail, evidence, others = told
    causes_told = set()
    for failure in evidence.failures:
        if failure.cause and failure.cause in causes_told:
            continue
        causes_told.add(failure.cause)
        outcome = failure.outcome.replace("_", " ").upper()
        title = " ".join(filter(None, [outcome, detail.key, failure.subtest]))
        yield visible(title) + _standing(detail)
        yield "  " + failure.text.replace("\n", "\n  ")
        yield from (labelled(label, text, _MOST_TEXT) for label, text in facts_of(failure))
    if not any(causes_told):
        yield from _all_calls(evidence.unexplained_calls, show_all)
    if evidence.output:
        yield labelled("output", evidence.output, _MOST_OUTPUT)
    if evidence.replay:
        yield labelled("replay", evidence.replay)
    if others:
        yield f"  The same error in {len(others):,} more: {visible(listing(others, 5))}"


def _all_calls(calls: Sequence[Call], show_all: bool) -> Iterator[str]:
    shown = calls if show_all else calls[:_MOST_CALLS]
    if shown:
        yield "  The test's calls, in order:"
    yield from (labelled(label, text, _MOST_TEXT) for label, text in exchanges(shown))
    if len(shown) < len(calls):
        yield f"  ... and {len(calls) - len(shown):,} more; -v and --html give them all."


def _standing(detail: Detail) -> str:
    if not detail.is_case:
        return ""
    score = None if detail.shown_score is None else f"score {detail.shown_score:g}"
    standing = "; ".join(filter(None, [score, detail.runs_passed]))
    return f" ({standing})" if standing else ""
