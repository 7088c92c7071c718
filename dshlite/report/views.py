"""A test or case as the pages' scripts take it: plain JSON, without the fields that are empty."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ..checks.keywords import spans
from ..llm.messages import as_string
from ..runner.commands import with_replay_of
from ..text.display import headline
from ..trace.records import Check, Json
from .calls import Call, Message, steps_of
from .detail import Detail
from .evidence import Evidence, Failure

_MARKS = {b"g": "good", b"b": "bad"}  # in the order of painting, so that red covers green
_FORBIDDING = ("forbidden_keywords", "forbidden_pattern", "assertNoneOf")


def view_of(detail: Detail) -> Json:
    evidence = detail.evidence()
    return filled(
        id=detail.key,
        outcome=detail.outcome,
        reason=_reason(detail, evidence),
        score=detail.shown_score,
        seconds=detail.duration,
        callCount=detail.calls or None,
        tokens=detail.tokens or None,
        runs=detail.runs_passed,
        tags=detail.tags,
        group=detail.group,
        # A case that failed has no exception, and its checks say why.
        failures=[
            _failure(failure, evidence)
            for failure in evidence.failures
            if failure.exception or not detail.is_case
        ],
        conversation=list(_conversation(evidence)) if detail.is_case else None,
        answer=None if detail.is_case else evidence.answer,
        context=evidence.context,
        calls=list(_calls(evidence)),
        checks=list(_checks(evidence)),
        unchecked={name: as_string(value) for name, value in (evidence.unchecked or {}).items()},
        output=evidence.output,
        replay=evidence.replay or _replay_of_a_pass(detail),
    )


def filled(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value or value == 0}


def _replay_of_a_pass(detail: Detail) -> str | None:
    """Only a failure's record holds its command."""
    if detail.outcome != "passed" or not detail.rerun:
        return None
    return with_replay_of(detail.id, detail.rerun)


def _reason(detail: Detail, evidence: Evidence) -> str | None:
    """The line that stands on the row."""
    if evidence.failures:
        main = evidence.main_failure
        kind = main.exception if main.outcome == "error" else None
        message = headline(main.message)
        if kind and not message.startswith(kind):
            message = f"{kind}: {message}"
        return " ".join(filter(None, [main.subtest, message]))
    if detail.passed_with_a_miss:
        return "with a miss: " + headline(evidence.failed_checks[0].get("message", ""))
    return evidence.reason


def _failure(failure: Failure, evidence: Evidence) -> Json:
    view = filled(
        subtest=failure.subtest, exception=failure.exception, text=failure.text, call=failure.call
    )
    if failure.call is not None and len(evidence.calls) > 1:  # else it is right below
        marks = _marks(failure.answer, [failure.hits])
        view["exchange"] = [
            filled(role="prompt", text=failure.prompt),
            filled(role="answer", text=failure.answer, marks=marks),
        ]
    return view


def _conversation(case: Evidence) -> Iterator[Json]:
    yield from map(_message, case.history)
    if case.question:
        yield filled(role="question", text=case.question)
    if case.answer is not None or case.tool_calls:
        marks = _marks(case.answer, [check.get("hits") for check in case.checks])
        yield filled(role="answer", text=case.answer, marks=marks, toolCalls=case.tool_calls)


def _calls(evidence: Evidence) -> Iterator[Json]:
    hits: dict[int | None, list[Json | None]] = {}
    for check in evidence.checks:
        hits.setdefault(check.get("call"), []).append(check.get("hits"))
    for place, (call, continues, new_messages) in enumerate(steps_of(evidence.calls)):
        messages = [_message(message) for message in new_messages]
        if call.reasoning:
            messages.append(filled(role="reasoning", text=call.reasoning))
        if call.reply:
            messages.append(_message(call.reply, hits.get(place, ())))
        yield filled(
            kind=call.kind,
            model=call.model,
            continues=continues,
            messages=None if _only_repeats(call, evidence) else messages,
            error=call.error,
            tokens=call.tokens or None,
            seconds=call.latency,
            fixture=call.fixture,
            recorded=call.is_recorded or None,
            loose=call.is_loose or None,
        )


def _only_repeats(call: Call, case: Evidence) -> bool:
    """Whether the call holds nothing but the case's own context and conversation."""
    if case.question is None or call.reasoning:
        return False
    own = [*case.history, Message("user", case.question), Message("assistant", case.answer or "")]
    context = Message("system", "\n\n".join(case.context))
    return [*call.messages, call.reply] in (own, [context, *own])


def _message(message: Message, hits: Iterable[Json | None] = ()) -> Json:
    return filled(
        role=message.role,
        tool=message.tool,
        text=message.text,
        marks=_marks(message.text, hits),
        toolCalls=message.tool_calls,
    )


def _checks(evidence: Evidence) -> Iterator[Json]:
    told = {failure.subtest: failure.text for failure in evidence.failures if failure.exception}
    for check in evidence.checks:
        message, answer = check.get("message") or "", check.get("answer")
        forbids = check["name"] in _FORBIDDING
        own_answer = None
        if answer is not None and check.get("call") is None:
            own_answer = filled(text=answer, marks=_marks(answer, [check.get("hits")]))
        yield filled(
            name=check["name"],
            passed=check["passed"],
            subtest=check.get("subtest"),
            score=check.get("score"),
            decidedBy=check.get("decided_by"),
            message=None if message in told.get(check.get("subtest"), "") else message,
            expected=None if forbids else _expected(check),
            forbidden=_expected(check) if forbids else None,
            context=check.get("context"),
            call=check.get("call"),
            answer=own_answer,
        )


def _expected(check: Check) -> list[str]:
    expected = check.get("expected")
    if expected is None:
        return []
    return [_entry(entry) for entry in (expected if isinstance(expected, list) else [expected])]


def _entry(entry: object) -> str:
    if isinstance(entry, list):
        return " or ".join(map(_entry, entry))
    if isinstance(entry, dict) and entry.keys() == {"pattern"}:
        return f"/{entry['pattern']}/"
    return as_string(entry)


def _marks(text: str | None, all_hits: Iterable[Json | None]) -> Sequence[tuple[int, int, str]]:
    """The start, end and kind of each stretch of `text` that a keyword hit, in order."""
    found = [hits for hits in all_hits if hits]
    if not (text and found):
        return ()
    paint = bytearray(len(text))
    for colour, kind in _MARKS.items():
        keywords = [keyword for hits in found for keyword in hits.get(kind) or ()]
        # Masking can spoil a pattern, and a check of the user's own may name anything.
        with suppress(re.error, TypeError, ValueError):
            for start, end in spans(text, keywords):
                paint[start:end] = colour * (end - start)
    return [(*run.span(), _MARKS[bytes(run[0][:1])]) for run in re.finditer(rb"g+|b+", paint)]
