"""All that a reader needs to judge one test or case: what was said, checked and raised."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..answer import Answer, ToolCall, tokens_in
from ..text.display import headline
from ..trace.records import Json
from .results import Detail, checks_that_raised

# Masking these would leave a reader unable to tell the test, or to run it again.
_NEVER_MASKED = ("id", "outcome", "replay")
_UNEXPECTED_SUCCESS = "the test passed, but is marked as an expected failure; remove the mark"
_ESCAPES = r"(\\\\)|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+"  # a doubled backslash is none
# The parts of a case's score: the field, its result in the record, and what that calls the demand.
_SCORED_PARTS = (
    ("expected_keywords", "keyword_result", "hits"),
    ("forbidden_keywords", "forbidden_result", "expected"),
    ("required_format", "format_result", "format"),
)


class Evidence:
    """A detail's texts, with sensitive data masked. A test and a case have the same parts."""

    def __init__(self, detail: Detail) -> None:
        record = json.loads(detail.line)
        events = map(json.loads, detail.event_lines)
        steps = [read_call(event) if event["type"] == "call" else event for event in events]
        if masker := detail.run.masker:
            kept = {name: record[name] for name in _NEVER_MASKED if name in record}
            record, steps = masker.mask((record, steps))
            record.update(kept)
        self.record: Json = record
        self.calls = [step for step in steps if isinstance(step, Call)]
        # An assertion's `call` is the place of the call whose answer it read, if that is known.
        self.checks = self._checks_of_each_run() if detail.is_case else _tied_to_calls(steps)
        self.failures = [_failure_of(problem) for problem in record.get("problems", ())]
        self.answer: str | None = record.get("answer")  # the one that stands for the whole
        if detail.is_case:
            self._explain_case(detail)
        else:
            self._explain_test(detail)

    @property
    def failed_checks(self) -> list[Json]:
        return [check for check in self.checks if not check["passed"]]

    @property
    def main_failure(self) -> Failure:
        """The first error, since a failure beside it may only follow from it; else the first."""
        return min(self.failures, key=lambda failure: failure.outcome != "error")

    @property
    def unexplained_calls(self) -> list[Call]:
        """All the exchanges, in order, if some failure cannot be tied to one of them."""
        if all(failure.prompt is not None for failure in self.failures):
            return []
        return [call for call in self.calls if call.kind == "chat"]

    @property
    def model_errors(self) -> frozenset[str]:
        """The messages of the failures that came from a service or a setting."""
        exceptions = ("ModelError", "ConfigError")
        return frozenset(each.message for each in self.failures if each.exception in exceptions)

    def _checks_of_each_run(self) -> list[Json]:
        """Each run of a repeated case is like a subtest."""
        return [
            {**check, "subtest": name}
            for name, run in self.runs()
            for check in _checks_of_case(run)
        ]

    def runs(self) -> list[tuple[str | None, Json]]:
        """The facts of each run of a case, with its name if there are several."""
        repeats = enumerate(self.record.get("repeats", ()), 1)
        return [(f"run {number}", run) for number, run in repeats] or [(None, self.record)]

    def _explain_case(self, case: Detail) -> None:
        asked = self.record.get("question", "")
        self.failures = [each._replace(prompt=asked, answer=self.answer) for each in self.failures]
        told = set()  # several runs may fail alike
        for name, run in self.runs():
            text = _why_it_failed(run) if run["outcome"] == "failed" else None
            if text and (text, run.get("answer")) not in told and (name or not self.failures):
                told.add((text, run.get("answer")))
                failure = Failure("failed", headline(text), text, name)
                self.failures.append(failure._replace(prompt=asked, answer=run.get("answer")))
        if case.is_failing and not self.failures:
            text = _why_it_failed(self.record)
            self.failures = [Failure("failed", headline(text), text, prompt=asked)]

    def _explain_test(self, test: Detail) -> None:
        suspects = checks_that_raised(self.record.get("problems", ()), self.checks)
        chats = [at for at, call in enumerate(self.calls) if call.kind == "chat"]
        self.failures = [self._with_exchange(*each, chats) for each in zip(self.failures, suspects)]
        if test.is_failing and not self.failures:
            is_unexpected = test.outcome == "unexpected_success"
            text = _UNEXPECTED_SUCCESS if is_unexpected else "the runner reported no outcome"
            self.failures = [Failure(test.outcome, text, text)]
        if self.failures:  # a failed test never shows an answer that was fine
            self.answer = next((each.answer for each in self.failures[::-1] if each.answer), None)
        else:
            last_check = (self.failed_checks or self.checks or [{}])[-1]
            last_reply = self.calls[chats[-1]].reply_text if chats else None
            self.answer = last_check.get("answer") or last_reply

    def _with_exchange(self, failure: Failure, suspects: list[Json], chats: list[int]) -> Failure:
        """Add what is known of the prompt and the answer. Any of `suspects` may have raised it."""
        if not suspects:  # in a loop of subtests, even the only call may be another subtest's
            place = chats[0] if len(chats) == 1 and not failure.subtest else None
        else:
            check = suspects[-1]
            failure = failure._replace(decided_by=check.get("decided_by"))
            if all(other.get("answer") == check.get("answer") for other in suspects):
                failure = failure._replace(answer=check.get("answer"), hits=check.get("hits"))
            places = [other["call"] for other in suspects]
            is_known = None not in places and len({self.calls[at].prompt for at in places}) == 1
            place = check["call"] if is_known else None
        if place is None:
            return failure
        call = self.calls[place]
        return failure._replace(prompt=call.prompt, answer=call.reply_text, call=place)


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

    def facts(self) -> list[tuple[str, str]]:
        """What is known besides its text, each fact with its label."""
        facts = {"decided by": self.decided_by, "prompt": self.prompt, "answer": self.answer}
        return [(label, text) for label, text in facts.items() if text]


class Message(NamedTuple):
    """A turn of a conversation, which reads the same in every dialect."""

    role: str  # "system", "user", "assistant" or "tool"
    text: str
    tool_calls: Sequence[str] = ()  # each written as `name(arguments)`
    tool: str | None = None  # whose result this is

    def as_text(self) -> str:
        return " ".join(filter(None, [self.text, *self.tool_calls]))


class Call(NamedTuple):
    """One exchange with a model."""

    kind: str  # as in the trace
    messages: list[Message]
    reply: Message | None
    answer: str | None  # the text that the caller got, and that a check may have read
    reasoning: str | None
    facts: Json  # the model, the cost and the like, for the pages

    @property
    def prompt(self) -> str:
        return _transcript(self.messages)

    @property
    def reply_text(self) -> str | None:
        return self.reply.as_text() if self.reply else None


def read_call(record: Json) -> Call:
    from ..dialects.wire import answer_of  # a run of stored answers need not load the dialects

    dialect = record.get("dialect") or "openai"  # the only one in a version 1 trace
    request, response = record.get("request") or {}, record.get("response")
    kind = record.get("kind", "chat")
    reply = reasoning = None
    if response and kind != "embeddings":
        try:
            answer = answer_of(dialect, response)
        except (TypeError, ValueError):  # no answer in this dialect, so show what did come
            answer = Answer(json.dumps(response, ensure_ascii=False))
        reply = Message("assistant", str(answer) or answer.refusal or "", _tool_calls_of(answer))
        reasoning = answer.reasoning
    facts = {
        "model": request.get("model") or record.get("model"),
        "tokens": tokens_in(record.get("usage") or {}) or None,
        "seconds": record.get("latency") or 0,
        **{name: record.get(name) or None for name in ("error", "fixture", "recorded", "loose")},
    }
    messages = read_messages(dialect, request)
    return Call(kind, messages, reply, record.get("answer"), reasoning, facts)


def read_messages(dialect: str, request: Json) -> list[Message]:
    from ..dialects.wire import turns_of

    turns = turns_of(dialect, request)
    return [
        _readable(Message(each.role, each.text, _tool_calls_of(each), each.tool)) for each in turns
    ]


def stored_turns(record: Json) -> list[Message]:
    """Those of a run that the app gave as a list of messages."""
    return [
        _readable(
            Message(turn["role"], turn.get("text", ""), tool_calls_in(turn), turn.get("tool"))
        )
        for turn in record.get("turns", ())
    ]


def tool_calls_in(record: Json) -> tuple[str, ...]:
    return tuple(str(ToolCall(**call)) for call in record.get("tool_calls", ()))


def _readable(message: Message) -> Message:
    """A tool's JSON often spells each Chinese character as an escape."""
    if message.role != "tool" or "\\u" not in message.text:
        return message
    text = re.sub(_ESCAPES, lambda run: run[1] or json.loads(f'"{run[0]}"'), message.text)
    return message._replace(text=text)


def with_new_messages(calls: Sequence[Call]) -> Iterator[tuple[Call, int | None, list[Message]]]:
    """Each call, the place of the one whose conversation it continues, and what it adds to that.

    An agent sends the whole conversation with each call, and a reader needs it only once.
    """
    so_far: list[Message] = []
    latest = None
    for place, call in enumerate(calls):
        if call.messages[: len(so_far)] == so_far:
            yield call, latest, call.messages[len(so_far) :]
        else:
            yield call, None, call.messages
        if call.kind == "chat" and call.reply:
            so_far, latest = [*call.messages, call.reply], place


def exchanges(calls: Sequence[Call]) -> Iterator[tuple[str, str]]:
    """Each call's prompt and answer, in order, with a label that numbers it."""
    for number, (call, continues, messages) in enumerate(with_new_messages(calls), 1):
        earlier = "" if continues is None else f"(continues call {continues + 1}) "
        yield f"call {number} prompt", earlier + _transcript(messages)
        if call.reply_text:
            yield f"call {number} answer", call.reply_text


def _transcript(messages: Sequence[Message]) -> str:
    """Messages as text. A lone user message needs no role."""
    if [message.role for message in messages] == ["user"]:
        return messages[0].as_text()
    return "\n".join(f"[{message.role}] {message.as_text()}" for message in messages)


def _tool_calls_of(turn: Any) -> tuple[str, ...]:
    return tuple(map(str, turn.tool_calls))


def _failure_of(problem: Json) -> Failure:
    told = problem["outcome"], problem["message"], problem["traceback"]
    return Failure(*told, problem.get("subtest"), problem["exception"], problem.get("cause"))


def _tied_to_calls(steps: Sequence[Call | Json]) -> list[Json]:
    """A check read a call's answer if it has that very text, and no other prompt got the same.

    Where several did, the one that was made for the check's own subtest is meant. A check that
    names a culprit belongs to the latest call that holds it, and one on tool calls to no other.
    """
    checks: list[Json] = []
    sources: dict[str, dict[str, int]] = {}  # the place of the latest call, by answer and prompt
    holders: dict[str, int] = {}  # the same, by each text and tool call of its reply
    calls = calls_before_last_check = calls_before_subtest = 0
    for step in steps:
        if isinstance(step, Call):
            if step.kind == "chat" and step.answer is not None:
                sources.setdefault(step.answer.strip(), {})[step.prompt] = calls
            if step.kind == "chat" and step.reply:
                holders.update(dict.fromkeys([step.reply.text, *step.reply.tool_calls], calls))
            calls += 1
            continue
        if checks and checks[-1].get("subtest") != step.get("subtest"):
            calls_before_subtest = calls_before_last_check
        calls_before_last_check = calls
        answer = step.get("answer")
        places = [] if answer is None else list(sources.get(answer.strip(), {}).values())
        places = [place for place in places if place >= calls_before_subtest] or places
        if step.get("culprits") or (step["name"] == "assertToolCalls" and calls > 1):
            places = [holders[each] for each in step.get("culprits", ())[:1] if each in holders]
        checks.append({**step, "call": places[0] if len(places) == 1 else None})
    return checks


def _why_it_failed(case: Json) -> str:
    lines = []
    checks = _checks_of_case(case)
    for check in checks:
        if not check["passed"]:
            lines.append(f"{check['name']}: {check.get('message', '')}")
            if check.get("decided_by"):
                lines.append(f"  decided by: {check['decided_by']}")
    if any(check["name"] == "expected_context" and check["passed"] for check in checks):
        lines.append("expected_context: it was retrieved, so the fault is in the answer")
    return "\n".join(lines) or "the score is below --pass-score"


def _checks_of_case(case: Json) -> list[Json]:
    """Every check of a case, with the keywords that it hit."""
    listed = case.get("checks")
    if listed is None:  # version 1 lists only those that failed
        listed = [{**check, "passed": False} for check in case.get("failed_checks", ())]
    names = {check["name"] for check in listed}
    unlisted = [  # the result of a part that passed says all, so the record does not repeat it
        {"name": name, "passed": True, "expected": case[result].get(demand)}
        for name, result, demand in _SCORED_PARTS
        if name not in names and case.get(result, {}).get("score") == 100
    ]
    hits = {
        "expected_keywords": {"good": case.get("keyword_result", {}).get("hits")},
        "forbidden_keywords": {"bad": case.get("forbidden_result", {}).get("hits")},
    }
    checks = [{"hits": hits.get(check["name"]), **check} for check in (*unlisted, *listed)]
    return sorted(checks, key=lambda check: check["name"] != "expected_context")  # the first cause
