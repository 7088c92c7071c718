"""A model call as reports show it, which is the same for every dialect."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..answer import Answer, ToolCall, tokens_in
from ..trace.records import CallRecord, Json


class Message(NamedTuple):
    role: str  # "system", "user", "assistant" or "tool"
    text: str
    tool_calls: Sequence[str] = ()  # each written as `name(arguments)`
    tool: str | None = None  # whose result this is

    def as_text(self) -> str:
        return " ".join(filter(None, [self.text, *self.tool_calls]))


class Call(NamedTuple):
    kind: str  # as in the trace
    model: str | None
    messages: Sequence[Message]
    reply: Message | None
    answer: str | None  # the text that the caller got, and that a check may have read
    reasoning: str | None
    error: str | None
    tokens: int
    latency: float
    fixture: str | None
    is_recorded: bool
    is_loose: bool

    @property
    def prompt(self) -> str:
        return transcript(self.messages)

    @property
    def reply_text(self) -> str | None:
        return self.reply.as_text() if self.reply else None


class Step(NamedTuple):
    """A call, and what it adds to the conversation."""

    call: Call
    continues: int | None  # the place of the call whose conversation it goes on with
    new_messages: Sequence[Message]


def steps_of(calls: Sequence[Call]) -> Iterator[Step]:
    """An agent sends the whole conversation with each call, and a reader needs it only once."""
    so_far: list[Message] = []
    latest = None
    for place, call in enumerate(calls):
        if so_far and list(call.messages[: len(so_far)]) == so_far:
            yield Step(call, latest, call.messages[len(so_far) :])
        else:
            yield Step(call, None, call.messages)
        if call.kind == "chat" and call.reply:
            so_far, latest = [*call.messages, call.reply], place


def transcript(messages: Sequence[Message]) -> str:
    """Messages as text. A lone user message needs no role."""
    if [message.role for message in messages] == ["user"]:
        return messages[0].as_text()
    return "\n".join(f"[{message.role}] {message.as_text()}" for message in messages)


def read_call(record: CallRecord) -> Call:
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
        text = str(answer) or answer.refusal or ""
        reply = Message("assistant", text, _written(answer.tool_calls))
        reasoning = answer.reasoning
    return Call(
        kind=kind,
        model=request.get("model") or record.get("model"),
        messages=read_messages(dialect, request),
        reply=reply,
        answer=record.get("answer"),
        reasoning=reasoning,
        error=record.get("error"),
        tokens=tokens_in(record.get("usage") or {}),
        latency=record.get("latency") or 0,
        fixture=record.get("fixture"),
        is_recorded=bool(record.get("recorded")),
        is_loose=bool(record.get("loose")),
    )


def read_messages(dialect: str, request: Json) -> list[Message]:
    from ..dialects.wire import turns_of

    return [
        Message(turn.role, turn.text, _written(turn.tool_calls), turn.tool)
        for turn in turns_of(dialect, request)
    ]


def write_tool_call(name: str, arguments: Any) -> str:
    is_text = isinstance(arguments, str)
    return f"{name}({arguments if is_text else json.dumps(arguments, ensure_ascii=False)})"


def _written(tool_calls: Sequence[ToolCall]) -> tuple[str, ...]:
    return tuple(write_tool_call(call.name, call.arguments) for call in tool_calls)
