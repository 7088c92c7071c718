"""What travels over HTTP, in any dialect: which requests are model calls, and what replies say.

A dialect is a module of this package with `read(response)`, `turns(request)` and, if it streams,
`assemble(events)`. Each is loaded when it is first needed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..answer import Answer
from ..errors import ModelError
from ..redaction import redact
from ..text.display import visible
from . import streams
from .shapes import Event, Json, Turn, as_text, get, listed

CHAT, EMBEDDINGS = "chat", "embeddings"
OTHER = "other"  # a model call that no dialect reads, such as a rerank
RAW = "raw"  # the dialect of those
AWS_FRAMES = "application/vnd.amazon.eventstream"
# Each dialect, and the content type of its streams.
STREAM_TYPES = {
    **dict.fromkeys(("openai", "responses", "anthropic", "gemini"), "text/event-stream"),
    "ollama": "application/x-ndjson",
    "bedrock": AWS_FRAMES,
}
# Finish reasons that say that the service broke down, not that the answer was too long or blocked.
FAULT_REASONS = ("error", "abort", "network_error", "insufficient_system_resource")
_FILTER_CODES = ("content_filter", "data_inspection_failed")  # Azure and Moonshot; DashScope

_AZURE = "/deployments/(?P<model>[^/]+)"
_GEMINI = "/(?:models|tunedModels|endpoints)/(?P<model>[^/:]+):"
_BEDROCK = "/model/(?P<model>.+)/"
_VERTEX_CLAUDE = f"(?!/models/count-tokens){_GEMINI}(?:streamR|r)awPredict"
# The calls that a dialect reads; the first that fits wins. A row is the end of the path, the
# dialect, the kind, and the fields that show a model call where other services use the path too:
# an SMS service also has /v1/messages. Fields joined by "|" stand in for each other.
_CALLS = (
    (f"(?:{_AZURE})?/chat/completions", "openai", CHAT, ""),
    ("/responses", "responses", CHAT, "model|prompt input|prompt|conversation"),
    ("/v1/responses", "responses", CHAT, "model|previous_response_id"),
    ("/messages", "anthropic", CHAT, "model messages"),
    (_VERTEX_CLAUDE, "anthropic", CHAT, "anthropic_version"),
    (f"{_BEDROCK}invoke(?:-with-response-stream)?", "anthropic", CHAT, "anthropic_version"),
    (f"{_GEMINI}(?:streamG|g)enerateContent", "gemini", CHAT, ""),
    ("/api/chat", "ollama", CHAT, "model messages"),
    (f"{_BEDROCK}converse(?:-stream)?", "bedrock", CHAT, ""),
    ("/api/embed(?:dings)?", "ollama", EMBEDDINGS, "model input|prompt"),
    (f"{_AZURE}/embeddings", "openai", EMBEDDINGS, ""),
    ("/v1/embeddings", "openai", EMBEDDINGS, "input"),  # a local server needs no model
    ("/embeddings", "openai", EMBEDDINGS, "model input"),
    (f"{_GEMINI}(?:embedContent|batchEmbedContents)", "gemini", EMBEDDINGS, ""),
    (r"/models/(?P<model>[\w-]*-embedding-[\w-]+):predict", "gemini", EMBEDDINGS, ""),
)
# Any POST whose JSON names a `model` is a model call too. These paths show one without that.
_OTHER_MODEL_PATH = (
    rf"(?:{_BEDROCK}(?:invoke[a-z-]*|converse[a-z-]*|count-tokens)"
    r"|(?:/v1beta/models/|/publishers/[^/]+/models/|/models/(?:gemini|imagen|veo)-)[^/:]+:\w+"
    r"|/(?:chat|v1)/completions|/v1/(?:responses|embeddings|videos)|/rerank|/moderations"
    r"|/messages/batches|/images/(?:generations|edits|variations)"
    r"|/audio/(?:speech|transcriptions|translations))$"
)
_POLL = r"(?:/v1/responses/|/responses/resp_)[\w-]+$"  # for a call with `background=True`


class Route(NamedTuple):
    dialect: str  # the name of the module that reads it
    kind: str
    model: str | None
    streams: bool
    on_bedrock: bool = False  # another dialect, whose stream comes in Bedrock's frames


class ServiceError(NamedTuple):
    message: str
    code: object = None  # the service's own, such as "context_length_exceeded"
    status: int | None = None  # the HTTP status that a numeric code stands for


def is_model_path(method: str, path: str) -> bool:
    """Whether a request to `path` may be a model call, even if it is not labelled as JSON."""
    path = _bare(path)
    return _shows_a_call(method, path) or (method == "POST" and bool(_calls_at(path)))


def recognise(method: str, path: str, body: object) -> Route | None:
    """The model call that this is, if any. `body` is the parsed JSON, or None if it is not JSON."""
    path = _bare(path)
    if method == "POST" and isinstance(body, dict):
        in_body = body.get("model")
        for in_path, dialect, kind, needs in _calls_at(path):
            if not all(body.keys() & set(field.split("|")) for field in needs.split()):
                continue
            # Azure's path names a deployment, so there the body has the better name.
            model = (in_body or in_path) if dialect == "openai" else (in_path or in_body)
            is_stream = kind == CHAT and _asks_for_a_stream(dialect, path, body)
            on_bedrock = path.endswith("/invoke-with-response-stream")
            return Route(dialect, kind, str(model) if model else None, is_stream, on_bedrock)
        if in_body and isinstance(in_body, str):
            return Route(RAW, OTHER, in_body, streams=False)
    return Route(RAW, OTHER, None, streams=False) if _shows_a_call(method, path) else None


def _shows_a_call(method: str, path: str) -> bool:
    if method == "GET":
        return "/responses/" in path and re.search(_POLL, path) is not None
    return method == "POST" and re.search(_OTHER_MODEL_PATH, path) is not None


def _bare(path: str) -> str:
    return unquote(path.partition("?")[0]).rstrip("/")


@lru_cache(maxsize=256)
def _calls_at(path: str) -> list[tuple[str | None, str, str, str]]:
    """The rows that fit `path`, each with the model that the path names in place of its pattern."""
    return [
        (found.groupdict().get("model"), dialect, kind, needs)
        for ending, dialect, kind, needs in _CALLS
        if (found := re.search(f"{ending}$", path))
    ]


def _asks_for_a_stream(dialect: str, path: str, body: Json) -> bool:
    if dialect == "ollama":
        return body.get("stream") is not False
    return bool(body.get("stream")) or path.endswith(("-stream", ":streamGenerateContent"))


def answer_of(dialect: str, body: object) -> Answer:
    """The answer in a reply's body. One that reports an error is marked as cut."""
    if is_blocked_prompt(body):
        return blocked_answer(body)
    if dialect == "gemini" and isinstance(body, list):  # a stream asked for without alt=sse
        body = assemble(dialect, body)
    answer: Answer = _module(dialect).read(body)
    if error_in(body) and not answer.cut:
        answer.finish_reason = "error"
    return answer


def turns_of(dialect: str, request: Json) -> list[Turn]:
    """A request's conversation in order."""
    return with_tool_names(_module(dialect).turns(request))


def with_tool_names(conversation: Iterable[Turn]) -> list[Turn]:
    """The turns that are not empty, with each tool result under its tool's name."""
    turns = []
    tool_names: dict[str, str] = {}
    for turn in conversation:
        tool_names.update((str(call.id), call.name) for call in turn.tool_calls if call.id)
        if turn.role == "tool":
            turns.append(turn._replace(tool=turn.tool or tool_names.get(str(turn.call_id))))
        elif turn.text or turn.tool_calls:
            turns.append(turn)
    return turns


def read_events(dialect: str, pieces: Iterable[bytes], on_bedrock: bool = False) -> Iterator[Event]:
    """A stream's events as they arrive. Raises `ValueError` if the stream is malformed."""
    if on_bedrock:
        return map(streams.unwrapped, streams.read_frames(pieces))
    if dialect == "bedrock":
        return streams.read_frames(pieces)
    return streams.read_json_lines(pieces) if dialect == "ollama" else streams.read_sse(pieces)


def write_events(dialect: str, events: Iterable[Event], on_bedrock: bool = False) -> bytes:
    """The stream from which the dialect's SDK reads `events`."""
    if dialect == "bedrock" or on_bedrock:
        return streams.write_frames(map(streams.wrapped, events) if on_bedrock else events)
    if dialect == "ollama":
        return streams.write_json_lines(events)
    return streams.write_sse(events, named=dialect in ("anthropic", "responses"))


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
        body: Json = _module(dialect).assemble(until_error())
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"an event does not have its usual shape ({error!r})") from None
    return {**body, "error": errors[0]} if errors else body


@cache
def _module(dialect: str) -> Any:
    if dialect not in (*STREAM_TYPES, RAW):  # the name may come from a file
        raise ValueError(f"{dialect!r} is not one of the dialects {', '.join(STREAM_TYPES)}")
    return import_module(f"{__package__}.{dialect}")


def error_in(body: object) -> ServiceError | None:
    """The error that a body, an event of a stream or an SDK's object reports, if any."""
    if isinstance(body, list) and len(body) == 1:  # Gemini wraps its errors in a list
        body = body[0]
    choices = listed(body, "choices")
    errors = [get(body, "error"), get(body, "x_groq", "error")]
    errors += [get(choice, "error") for choice in choices]
    if "error" in (get(body, "object"), get(body, "type")):  # vLLM; a Responses stream
        errors.append(body)
    if error := next(filter(None, errors), None):
        return _as_error(error)
    for choice in choices:
        for reason in (get(choice, "finish_reason"), native_reason(choice)):
            if str(reason).lower() in FAULT_REASONS:
                message = f"the service failed while answering (finish_reason={reason!r})"
                return ServiceError(message, reason)
    return None


def raise_service_fault(response: object) -> None:
    """Raise `ModelError` if `response` reports that the service broke down."""
    error = error_in(response)
    if error and not is_blocked_prompt(response):
        raise ModelError(
            redact(f"the service gave no answer: {error.message}\n  fix: run the test again"),
            status=error.status,
            code=error.code,
        )


def is_blocked_prompt(body: object) -> bool:
    """Whether this is the error, sent with HTTP 400, by which a content filter declines."""
    names = (get(body, "error", "code"), get(body, "error", "type"))
    return not listed(body, "choices") and any(name in _FILTER_CODES for name in names)


def blocked_answer(body: object) -> Answer:
    """A filter's error is a reply like any other that the filter has stopped."""
    return Answer(finish_reason="content_filter", raw=body)


def native_reason(choice: object) -> object:
    """The upstream service's own finish reason, which a proxy may have turned into "stop"."""
    by_litellm = get(choice, "provider_specific_fields", "native_finish_reason")
    return by_litellm or get(choice, "native_finish_reason")


def _as_error(error: object) -> ServiceError:
    message = str(get(error, "message") or error)
    if cause := get(error, "metadata", "raw"):  # OpenRouter keeps the upstream's words here
        message = f"{message}: {cause}"
    code = get(error, "code")
    is_status = str(code).isdecimal() and 400 <= int(code) <= 599
    return ServiceError(message, code or get(error, "type"), int(code) if is_status else None)


def service_message(text: str, body: Any) -> str:
    """What the service said: the message of a JSON error, a page's title, or the text itself."""
    if error := error_in(body):
        return quote(error.message)
    for field in ("detail", "message"):
        if isinstance(body, dict) and body.get(field):
            body = body[field]
    if body is not None:  # written afresh, as escapes would hide a key from the mask
        return quote(as_text(body))
    if text.lstrip().startswith("<"):
        from html import unescape

        title = text.partition("<title>")[2].partition("</title>")[0]
        return f"an HTML page: {quote(unescape(title or text))}"
    return quote(text) or "an empty body"


def quote(text: str, longest: int = 400) -> str:
    """A service's words on one line, redacted before they are cut."""
    text = " ".join(redact(text)[: 10 * longest].split())
    return visible(text) if len(text) <= longest else f"{visible(text[:longest])}…"
