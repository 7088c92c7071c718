"""Read a service's reply, and refuse one that holds no answer."""

from __future__ import annotations

import base64
import json
import math
import struct
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..dialects.objects import as_answer
from ..dialects.openai_stream import Json, assemble
from ..redaction import redact
from .http.faults import Fault, http_fault, service_message

if TYPE_CHECKING:
    from .http.transport import Response

_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error)


def read_body(response: Response, key_note: str) -> tuple[Json, float | None]:
    """Return the reply's JSON and, for a stream, when its first token came."""
    status, is_success = response.status, 200 <= response.status < 300
    body: Any = None
    text, first_token = "", None
    if response.is_stream and is_success:
        try:
            body, first_token = assemble(response.pieces)
        except _MALFORMED as error:
            raise Fault(f"the stream is malformed: {error}", status=status) from None
    else:
        text = b"".join(response.pieces).decode("utf-8-sig", "replace")
        with suppress(*_MALFORMED):
            body = json.loads(text)
    if not is_success:
        fault = http_fault(status, response.headers, text, body, key_note)
        with suppress(*_MALFORMED):
            fault.code = redact(body["error"]["code"])
        raise fault
    if not isinstance(body, dict) or body.get("error"):
        problem = f"HTTP {status} without an answer: {service_message(text, body)}"
        raise Fault(problem, "run again; if it persists, check the base URL", status=status)
    return body, first_token


def checked(kind: str, request: Json, body: Json) -> Json:
    """Return `body` if it answers `request`; embeddings come back as floats, in input order."""
    try:
        return _embeddings(request, body) if kind == "embeddings" else _completion(body)
    except _MALFORMED as error:
        found = service_message("", body)
        raise Fault(f"the reply is unusable ({error}): {found}", status=200) from None


def _completion(body: Json) -> Json:
    choices = body.get("choices")
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        raise ValueError("it has no choices")
    if choices[0].get("error") or choices[0].get("finish_reason") == "error":
        raise ValueError("the service failed while answering")
    if not all(call.name for call in as_answer(body).tool_calls):
        raise ValueError("a tool call has no name")
    return body


def _embeddings(request: Json, body: Json) -> Json:
    rows, count = body.get("data") or (), len(request["input"])
    by_index = {row.get("index", at): row.get("embedding") for at, row in enumerate(rows)}
    if len(rows) != count or set(by_index) != set(range(count)):
        raise ValueError(f"it does not hold one embedding for each of {count} texts")
    vectors = [_vector(by_index[index]) for index in range(count)]
    if len(set(map(len, vectors))) > 1:
        raise ValueError("its embeddings differ in length")
    return {**body, "data": embedding_rows(vectors)}


def embedding_rows(vectors: list[Any]) -> list[Json]:
    return [
        {"object": "embedding", "index": index, "embedding": vector}
        for index, vector in enumerate(vectors)
    ]


def _vector(embedding: Any) -> list[float]:
    if isinstance(embedding, str):
        packed = base64.b64decode(embedding)
        embedding = struct.unpack(f"<{len(packed) // 4}f", packed)
    if not embedding or not all(map(math.isfinite, embedding)):
        raise ValueError("an embedding is not a list of finite numbers")
    return list(embedding)
