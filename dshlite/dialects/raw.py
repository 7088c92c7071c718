"""An exchange that no dialect reads, such as a rerank or a tool's search, kept as it travelled.

A request has its `method`, `url` and `query`, and its body as `json`, `form` or `sha256`. A reply
has its `status` and `headers`, and `json`, `text` or `base64`.
"""

from __future__ import annotations

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs, urlsplit

from .. import redaction
from ..answer import Answer
from ..redaction import KEY_MARK, is_credential, mask_fields, redact
from . import openai, responses
from .shapes import Json, Turn, as_string, get, listed, usage_of
from .streams import read_sse
from .wire import ServiceError, error_in

_FORM = "application/x-www-form-urlencoded"
_HEADERS_OF_THE_TRANSFER = (
    *("connection", "keep-alive", "transfer-encoding", "content-length", "content-encoding"),
    *("date", "server"),
)
_HEADERS_THAT_SDKS_READ = ("content-type", "location", "x-should-retry", "x-amzn-errortype")
_STILL_WORKING = ("queued", "in_progress")


def request_of(method: str, url: str, content_type: str, body: bytes, *, with_host: bool) -> Json:
    """A request as JSON. The host counts for a tool, but a model is the same on any host."""
    parts = urlsplit(redaction.without_signature(redaction.without_signing(url)))
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if with_host else ""
    request: Json = {"method": method.upper(), "url": origin + parts.path}
    if parts.query:
        request["query"] = _fields(parts.query)
    if not body:
        return request
    with suppress(ValueError, RecursionError):
        return {**request, "json": json.loads(body)}
    if content_type.startswith(_FORM):
        return {**request, "form": _fields(body.decode("utf-8", "replace"))}
    boundary = content_type.partition("boundary=")[2].strip('"').encode()  # it is random
    return {**request, "sha256": sha256(body.replace(boundary, b"")).hexdigest()[:32]}


def _fields(encoded: str) -> Json:
    fields = parse_qs(encoded, keep_blank_values=True, errors="backslashreplace")
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def is_token_exchange(request: Json) -> bool:
    """Whether this is an OAuth login, whose request and reply are all credentials."""
    parts = ("query", "form", "json")
    return any(get(request, part, name) for part in parts for name in ("grant_type", "grantType"))


def reply_of(status: int, headers: Mapping[str, str], body: bytes, with_all_headers: bool) -> Json:
    """A reply as JSON. It is kept only to be stored, so it has no credentials."""
    kept = {
        name: value
        for name, value in headers.items()
        if (with_all_headers or name in _HEADERS_THAT_SDKS_READ)
        and not (name in _HEADERS_OF_THE_TRANSFER or is_credential(name, value))
    }
    reply: Json = {"status": status, "headers": kept}
    try:
        text = body.decode()
    except UnicodeDecodeError:
        without_keys = redact(body.decode("latin-1"), KEY_MARK).encode("latin-1")
        return {**reply, "base64": b64encode(without_keys).decode()}
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        redaction.keep_those_in_text_secret(text)
        return {**reply, "text": text}
    mask_fields(parsed, is_readable=False)  # notes them, so that each gets a key's mark
    return {**reply, "json": mask_fields(redact(parsed, KEY_MARK), is_readable=False)}


def error_in_reply(reply: Json, is_a_models: bool) -> ServiceError | None:
    """The error that came under HTTP 200. In a tool's JSON, a field named `error` may be data."""
    if "json" in reply:
        return error_in(reply["json"]) if is_a_models else None
    if "event-stream" not in reply["headers"].get("content-type", ""):
        return None
    with suppress(ValueError):  # its events are not JSON
        for event in read_sse([bytes_of(reply)]):
            is_named_one = get(event, "event") == "error"
            if error := error_in({"error": event} if is_named_one else event):
                return error
    return None


def bytes_of(reply: Json) -> bytes:
    if "json" in reply:
        return json.dumps(reply["json"]).encode()
    return b64decode(reply["base64"]) if "base64" in reply else str.encode(reply["text"])


def is_finished_response(reply: Json) -> bool:
    """Whether this is the poll that brings the answer of a call with `background=True`."""
    polled = get(reply, "json")
    return get(polled, "object") == "response" and get(polled, "status") not in _STILL_WORKING


def read(response: Any) -> Answer:
    if is_finished_response(response):
        return responses.read(response["json"])
    if not isinstance(response["status"], int) or not isinstance(response["headers"], dict):
        raise ValueError("it has no status or no headers")
    if "json" in response:
        text = json.dumps(response["json"], ensure_ascii=False)
    else:
        text = response.get("text", f"[{len(bytes_of(response)):,} bytes]")
    return Answer(text, usage=usage_of(response.get("json")), raw=response)


def turns(request: Json) -> list[Turn]:
    """What was asked, whichever model it was asked of."""
    body: Any = request.get("json")
    only_counts = "token" in request.get("url", "").lower()  # which is no answer to the prompt
    for asked in () if only_counts else (body, get(body, "input")):
        if listed(asked, "messages"):
            return openai.turns(asked)
        if isinstance(get(asked, "prompt"), str):
            return [Turn("user", get(asked, "prompt"))]
    if isinstance(body, dict):
        return [Turn("user", as_string({name: body[name] for name in body if name != "model"}))]
    return [Turn("user", as_string(request))]
