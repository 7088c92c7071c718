"""Requests and replies as the bytes that travel."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..dialects import raw
from ..dialects.embeddings import texts_in, vectors_in
from ..dialects.faults import error_in, is_blocked_prompt
from ..dialects.openai_stream import as_events
from ..dialects.shapes import Json, listed
from ..dialects.wire import AWS_FRAMES, STREAM_TYPES, answer_of, read_events, write_events
from ..recordings.calls import (
    BROKEN,
    CANCELLED,
    EMBEDDINGS,
    ERROR,
    HTTP,
    MALFORMED,
    OPENAI,
    RAW,
    TIMEOUT,
    UNREACHABLE,
    Reply,
    Request,
)
from .http.faults import service_message

FINAL = {"x-should-retry": "false"}  # or an SDK's retries would multiply ours
AS_RECORDED = "the connection failed when this call was recorded"
_NO_CONNECTION = "connect(?:or)?(?:dns)?error|newconnection|nameresolution|urlerror|cannot connect"
_NO_SERVICE = (401, 402, 403, 408, 429)


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def content_type(self) -> str:
        types = (value for name, value in self.headers.items() if name.lower() == "content-type")
        return next(types, "application/json")

    @property
    def is_labelled_a_stream(self) -> bool:
        return self.content_type.lower().startswith(tuple(STREAM_TYPES.values()))


class RecordedFault(NamedTuple):
    """A call that ended without a whole answer, for a transport to act out."""

    reply: HttpReply | None  # as much of it as came
    ending: str
    seconds: float  # until then

    @property
    def is_unfinished(self) -> bool:
        return self.ending != ERROR


def fault_of(
    request: Request,
    ending: str,
    as_sent: HttpReply | None,
    events: list[Any] | None = None,
    **facts: Any,
) -> Reply:
    """What is stored of a call with this ending. A stream's events stand for its body."""
    status, headers, body = as_sent or (0, {}, b"")
    headers = {name.lower(): value for name, value in headers.items()}
    stored = raw.reply_of(status, headers, b"" if events else body, request.kind == HTTP)
    return Reply({**stored, **facts}, events or None, ending)


def acted_out(request: Request, stored: Reply) -> RecordedFault:
    if stored.events:
        body = write_events(request.dialect, stored.events, request.on_bedrock)
    else:
        body = raw.bytes_of(stored.body)
    headers = {**stored.body["headers"], "retry-after-ms": "1"}  # an SDK need not wait for us
    reply = HttpReply(stored.body["status"], headers, body) if stored.body["status"] else None
    return RecordedFault(reply, str(stored.ending), stored.body.get("seconds", 0))


def ending_of(error: BaseException) -> str:
    """What a library's exception means."""
    if not isinstance(error, Exception):
        return CANCELLED
    said = f"{type(error).__name__} {error}".lower()
    if re.search("timeout|timed out", said):
        return TIMEOUT
    return UNREACHABLE if re.search(_NO_CONNECTION, said) else BROKEN


def encode_request(body: Json) -> bytes:
    try:
        text = json.dumps(body, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"a request must be plain JSON data: {error}") from None
    return text.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape


def encode_reply(request: Request, reply: Reply) -> HttpReply:
    """The reply as a service would send it: as a stream if `request` asks for one."""
    if request.dialect == RAW:
        return HttpReply(reply.body["status"], reply.body["headers"], raw.bytes_of(reply.body))
    as_stream = {
        "Content-Type": AWS_FRAMES if request.on_bedrock else STREAM_TYPES[request.dialect]
    }
    if request.streams and reply.events is not None:
        stream = write_events(request.dialect, reply.events, request.on_bedrock)
        return HttpReply(200, as_stream, stream)
    if is_blocked(request, reply):
        return HttpReply(400, {}, json.dumps(reply.body).encode())
    if request.streams and request.dialect == OPENAI:
        return HttpReply(200, as_stream, as_events(reply.body, request.body))
    return HttpReply(200, {}, json.dumps(reply.body).encode())


def error_reply(status: int, message: str, headers: Mapping[str, str] = FINAL) -> HttpReply:
    """An error of dshlite's own, in a form that every SDK quotes."""
    error = {"message": message, "type": "error", "code": None}
    body = {"error": error, "message": message}  # botocore reads the second
    return HttpReply(status, headers, json.dumps(body).encode())


def parse_body(body: bytes) -> tuple[str, Any]:
    """A body's text, and its JSON or None."""
    text = body.decode("utf-8-sig", "replace")
    try:
        return text, json.loads(text)
    except MALFORMED:
        return text, None


def decode_reply(request: Request, as_sent: HttpReply) -> Reply:
    """What an app has been told. Raises one of `MALFORMED` if that is no reply to `request`."""
    is_success = 200 <= as_sent.status < 300
    text, body = parse_body(as_sent.body)
    if request.dialect == RAW and not is_a_failure(request, as_sent.status):
        return Reply(raw.reply_of(*as_sent, with_all_headers=request.kind == HTTP))
    reply = Reply(body)
    # SDKs go by what they asked for, so a proxy may give a stream any type and not be noticed.
    if is_success and (as_sent.is_labelled_a_stream or (request.streams and body is None)):
        events = list(read_events(request.dialect, [as_sent.body], request.on_bedrock))
        reply = Reply.of_stream(request.dialect, events) if events else reply
    if not reply.body or request.dialect == RAW or not (is_success or is_blocked(request, reply)):
        raise ValueError(f"HTTP {as_sent.status}: {service_message(text, body)}")
    require_readable(request, reply)
    return reply


def is_a_failure(request: Request, status: int) -> bool:
    """A tool's 404 is data. But a recorded host may be a model too, whose key can expire."""
    if request.kind == HTTP:
        return status in _NO_SERVICE or status >= 500
    return status >= 300


def is_blocked(request: Request, reply: Reply) -> bool:
    """Whether a content filter has declined the prompt, which is a reply and not a fault."""
    return request.kind != EMBEDDINGS and is_blocked_prompt(reply.body)


def require_readable(request: Request, reply: Reply) -> None:
    """Raises one of `MALFORMED` unless `reply` has the shape of a reply to `request`."""
    if request.is_for_vectors:
        vectors_in(reply.body, len(texts_in(request.body)))
    elif request.kind != EMBEDDINGS:
        choices = listed(reply.body, "choices")
        has_a_choice = bool(choices) and isinstance(choices[0], dict)
        if request.dialect == OPENAI and not has_a_choice and not error_in(reply.body):
            raise ValueError("it has no choices")
        answer_of(request.dialect, reply.body)
