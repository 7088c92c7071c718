"""Bodies as bytes: read a service's reply, refusing one that holds no answer, and write one."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import ENDED_EARLY
from ..dialects.embeddings import texts_in, vectors_in
from ..dialects.openai_stream import as_events
from ..dialects.pieces import has_token
from ..dialects.shapes import Event, Json, get, listed
from ..dialects.wire import answer_of, assemble, error_in, read_events, write_events
from ..recordings.calls import EMBEDDINGS, MALFORMED, OPENAI, Reply, Request
from .http.faults import Fault, http_fault, service_message

if TYPE_CHECKING:  # it loads requests
    from .http.transport import Response

_STREAM_TYPES = {"ollama": "application/x-ndjson", "bedrock": "application/vnd.amazon.eventstream"}


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Received(NamedTuple):
    reply: Reply
    as_sent: HttpReply
    first_token_at: float | None  # by `time.monotonic`; streams only


def encode_request(body: Json) -> bytes:
    try:
        text = json.dumps(body, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"a request must be plain JSON data: {error}") from None
    return text.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape


def encode_reply(request: Request, reply: Reply) -> tuple[str, bytes]:
    """The content type and the bytes of a reply: a stream if `request` asks for one."""
    stream_type = _STREAM_TYPES.get(request.dialect, "text/event-stream")
    if request.streams and reply.events is not None:
        return stream_type, write_events(request.dialect, reply.events)
    if request.streams and request.dialect == OPENAI:
        return stream_type, as_events(reply.body, request.body)
    return "application/json", json.dumps(reply.body).encode()


def parse_body(body: bytes) -> tuple[str, Any]:
    """A body's text, and its JSON or None."""
    text = body.decode("utf-8-sig", "replace")
    try:
        return text, json.loads(text)
    except MALFORMED:
        return text, None


def require_readable(request: Request, reply: Reply) -> None:
    """Raises one of `MALFORMED` unless `reply` has the shape of an answer to `request`."""
    if request.is_for_vectors:
        vectors_in(reply.body, len(texts_in(request.body)))
    elif request.kind != EMBEDDINGS:
        choices = listed(reply.body, "choices")
        if request.dialect == OPENAI and not (choices and isinstance(choices[0], dict)):
            raise ValueError("it has no choices")
        answer_of(request.dialect, reply.body)


def receive(response: Response, request: Request, key_note: str) -> Received:
    """Read the reply to one of our own requests. Raises `Fault` if it holds no answer."""
    pieces: list[bytes] = []

    def kept_pieces() -> Iterator[bytes]:
        for piece in response.pieces:
            pieces.append(piece)
            yield piece

    def as_sent() -> HttpReply:
        return HttpReply(response.status, response.headers, b"".join(pieces))

    text, first_token_at = "", None
    try:
        if response.is_stream and 200 <= response.status < 300:
            reply, first_token_at = _read_stream(kept_pieces())
        else:
            text, body = parse_body(b"".join(kept_pieces()))
            reply = Reply(body)
        is_object = isinstance(reply.body, dict)
        if not 200 <= response.status < 300 or not is_object or error_in(reply.body):
            raise http_fault(response.status, response.headers, text, reply.body, key_note)
        _require_usable(request, reply)
    except Fault as fault:
        if fault.status:  # or else the reply was not read to its end
            fault.reply = as_sent()
        raise
    return Received(reply, as_sent(), first_token_at)


def _read_stream(pieces: Iterator[bytes]) -> tuple[Reply, float | None]:
    events: list[Event] = []
    first_token_at = None

    def timed_events() -> Iterator[Event]:
        nonlocal first_token_at
        for event in read_events(OPENAI, pieces):
            if first_token_at is None and has_token(event):
                first_token_at = time.monotonic()
            events.append(event)
            yield event

    try:
        body = assemble(OPENAI, timed_events())  # it reads no further than the stream's end mark
    except MALFORMED as error:
        raise Fault(f"the stream is malformed: {error}", status=200) from None
    return Reply(body, events), first_token_at


def _require_usable(request: Request, reply: Reply) -> None:
    try:
        require_readable(request, reply)
        calls = () if request.kind == EMBEDDINGS else answer_of(OPENAI, reply.body).tool_calls
        if not all(call.name for call in calls):
            raise ValueError("a tool call has no name")
    except MALFORMED as error:
        found = service_message("", reply.body)
        raise Fault(f"the reply is unusable ({error}): {found}", status=200) from None
    if any(get(choice, "finish_reason") == ENDED_EARLY for choice in listed(reply.body, "choices")):
        fix = "run again, and check any proxy between you and the service"
        raise Fault("the stream ended before the service had finished", fix, status=200)
