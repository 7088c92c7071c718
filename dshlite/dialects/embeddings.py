"""The bodies of OpenAI's embeddings route: texts in, vectors out."""

from __future__ import annotations

import base64
import math
import struct
from collections.abc import Sequence
from typing import Any

from .shapes import Json

Vector = list[float]


def texts_in(request: Json) -> list[Any]:
    """What a request asks to embed. Each is a string, or a list of token numbers."""
    given: Any = request.get("input", request.get("prompt"))  # Ollama's older name
    is_several = isinstance(given, list) and not any(isinstance(item, int) for item in given[:1])
    return list(given) if is_several else [given]


def vectors_in(response: Json, count: int) -> list[Vector]:
    """The vectors of `count` texts, in their order. Raises `ValueError` if any is unusable."""
    rows = response.get("data") or ()
    by_index = {row.get("index", place): row.get("embedding") for place, row in enumerate(rows)}
    if len(rows) != count or set(by_index) != set(range(count)):
        raise ValueError(f"it does not hold one embedding for each of {count} texts")
    vectors = [_vector(by_index[index]) for index in range(count)]
    if len(set(map(len, vectors))) > 1:
        raise ValueError("its embeddings differ in length")
    return vectors


def embeddings_body(vectors: Sequence[Vector], request: Json) -> Json:
    """The response that gives `vectors` in the encoding that `request` asks for."""
    wants_base64 = request.get("encoding_format") == "base64"
    rows = [
        {"object": "embedding", "index": index, "embedding": _packed(v) if wants_base64 else v}
        for index, v in enumerate(vectors)
    ]
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    head = {"id": "embeddings", "object": "list"}  # Mistral's SDK needs an ID
    return {**head, "model": request.get("model"), "data": rows, "usage": usage}


def _vector(embedding: Any) -> Vector:
    if isinstance(embedding, str):
        packed = base64.b64decode(embedding)
        embedding = [number for (number,) in struct.iter_unpack("<f", packed)]
    if not embedding or not all(map(math.isfinite, embedding)):
        raise ValueError("an embedding is not a list of finite numbers")
    return list(embedding)


def _packed(vector: Vector) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
