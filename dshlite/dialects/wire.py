"""Read and write what travels over HTTP, in any dialect: bodies, streams and requests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from ..answer import Answer
from . import framing
from .faults import blocked_answer, error_in, is_blocked_prompt
from .shapes import Event, Json, Turn, get

AWS_FRAMES = "application/vnd.amazon.eventstream"
# Each dialect, and the content type of its streams.
STREAM_TYPES = {
    **dict.fromkeys(("openai", "responses", "anthropic", "gemini"), "text/event-stream"),
    "ollama": "application/x-ndjson",
    "bedrock": AWS_FRAMES,
}


class _Dialect(Protocol):
    """What the module of each dialect offers."""

    def read(self, response: object) -> Answer: ...

    def assemble(self, events: Iterable[Event]) -> Json: ...

    def turns(self, request: Json) -> list[Turn]: ...


@cache
def _module(dialect: str) -> _Dialect:
    if dialect not in (*STREAM_TYPES, "raw"):  # the name may come from a file
        raise ValueError(f"{dialect!r} is not one of the dialects {', '.join(STREAM_TYPES)}")
    return cast(_Dialect, import_module(f"{__package__}.{dialect}"))


def read_events(dialect: str, pieces: Iterable[bytes], on_bedrock: bool = False) -> Iterator[Event]:
    """A stream's events as they arrive. Half an event at the end is dropped.

    Raises `ValueError` if the stream is malformed.
    """
    if dialect == "bedrock" or on_bedrock:
        from .eventstream import read_frames, unwrapped

        return map(unwrapped, read_frames(pieces)) if on_bedrock else read_frames(pieces)
    return framing.read_json_lines(pieces) if dialect == "ollama" else framing.read_sse(pieces)


def write_events(dialect: str, events: Iterable[Event], on_bedrock: bool = False) -> bytes:
    """The stream from which the dialect's SDK reads `events`."""
    if dialect == "bedrock" or on_bedrock:
        from .eventstream import wrapped, write_frames

        return write_frames(map(wrapped, events) if on_bedrock else events)
    if dialect == "ollama":
        return framing.write_json_lines(events)
    return framing.write_sse(events, named=dialect in ("anthropic", "responses"))


def assemble(dialect: str, events: Iterable[Event]) -> Json:
    """The body that the service would have sent in place of this stream.

    It holds what did arrive, with an `error` beside it if the stream broke off with one.
    Raises `ValueError` if an event is malformed.
    """
    errors = []

    def until_error() -> Iterator[Event]:
        for event in events:
            if error := error_in(event):
                errors.append(get(event, "error") or {"message": error.message, "code": error.code})
                return
            yield event

    try:
        body = _module(dialect).assemble(until_error())
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"an event does not have its usual shape ({error!r})") from None
    return {**body, "error": errors[0]} if errors else body


def answer_of(dialect: str, body: object) -> Answer:
    """The answer in a reply's body. One that reports an error is marked as cut."""
    if is_blocked_prompt(body):
        return blocked_answer(body)
    if dialect == "gemini" and isinstance(body, list):  # a stream asked for without alt=sse
        body = assemble(dialect, body)
    answer = _module(dialect).read(body)
    if error_in(body) and not answer.cut:
        answer.finish_reason = "error"
    return answer


def turns_of(dialect: str, request: Json) -> list[Turn]:
    """A request's conversation in order, with each tool result under its tool's name."""
    turns = []
    tool_names: dict[str, str] = {}
    for turn in _module(dialect).turns(request):
        tool_names.update((str(call.id), call.name) for call in turn.tool_calls if call.id)
        if turn.role == "tool":
            turns.append(turn._replace(tool=turn.tool or tool_names.get(str(turn.call_id))))
        elif turn.text or turn.tool_calls:
            turns.append(turn)
    return turns
