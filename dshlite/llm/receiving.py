"""Read the reply to one of our own requests as it arrives, refusing one that holds no answer."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..answer import ENDED_EARLY
from ..dialects.faults import error_in
from ..dialects.pieces import has_token
from ..dialects.shapes import Event, get, listed
from ..dialects.wire import answer_of, assemble, read_events
from ..recordings.calls import EMBEDDINGS, MALFORMED, OPENAI, Reply, Request
from .bodies import HttpReply, is_blocked, parse_body, require_readable
from .http.faults import Fault, http_fault, service_message

if TYPE_CHECKING:  # it loads requests
    from .http.transport import Response


class Received(NamedTuple):
    reply: Reply
    as_sent: HttpReply
    latency: float
    time_to_first_token: float | None  # streams only


def receive(response: Response, request: Request, key_note: str, began: float) -> Received:
    """`began` is the attempt's `time.monotonic`. Raises `Fault` if the reply holds no answer."""
    pieces: list[bytes] = []

    def kept_pieces() -> Iterator[bytes]:
        for piece in response.pieces:
            pieces.append(piece)
            yield piece

    def as_sent() -> HttpReply:
        return HttpReply(response.status, response.headers, b"".join(pieces))

    is_success = 200 <= response.status < 300
    text, first_token_at = "", None
    try:
        if response.is_stream and is_success:
            reply, first_token_at = _read_stream(kept_pieces())
        else:
            text, body = parse_body(b"".join(kept_pieces()))
            reply = Reply(body)
        if is_success and isinstance(reply.body, dict) and not error_in(reply.body):
            _require_usable(request, reply)
        elif not is_blocked(request, reply):
            raise http_fault(response.status, response.headers, text, reply.body, key_note)
    except Fault as fault:
        if fault.status:  # or else the reply was not read to its end
            fault.reply = as_sent()
        raise
    time_to_first_token = first_token_at and first_token_at - began
    return Received(reply, as_sent(), time.monotonic() - began, time_to_first_token)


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
