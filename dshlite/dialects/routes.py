"""Tell a model call from other HTTP traffic, by its path and its body."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

CHAT = "chat"
EMBEDDINGS = "embeddings"
UNRECORDABLE = "unrecordable"  # a model call whose reply dshlite cannot read


class Route(NamedTuple):
    dialect: str  # the name of the module that reads it
    kind: str
    model: str | None
    streams: bool


class _Endpoint(NamedTuple):
    ending: str  # of the path, as a pattern
    dialect: str
    kind: str
    # The fields that show a model call, where other services use the path too: an SMS service
    # also has /v1/messages. Fields joined by "|" stand in for each other.
    needs: tuple[str, ...] = ()


_AZURE = "/deployments/(?P<model>[^/]+)"
_GEMINI = "/(?:models|tunedModels|endpoints)/(?P<model>[^/:]+):"
_GOOGLE = "/(?:v1beta|publishers/[^/]+)/models/(?P<model>[^/:]+):"
_BEDROCK = "/model/(?P<model>.+)/"

# The first that fits wins.
_ENDPOINTS = (
    _Endpoint(f"(?:{_AZURE})?/chat/completions", "openai", CHAT),
    _Endpoint("/responses", "responses", CHAT, ("model|prompt", "input|prompt|conversation")),
    _Endpoint("/v1/responses", "responses", CHAT, ("model|previous_response_id",)),
    _Endpoint("/messages", "anthropic", CHAT, ("model", "messages")),
    _Endpoint(f"{_GEMINI}(?:streamR|r)awPredict", "anthropic", CHAT, ("anthropic_version",)),
    _Endpoint(f"{_GEMINI}(?:streamG|g)enerateContent", "gemini", CHAT),
    _Endpoint("/api/chat", "ollama", CHAT, ("model", "messages")),
    _Endpoint(f"{_BEDROCK}converse(?:-stream)?", "bedrock", CHAT),
    _Endpoint("/api/embed(?:dings)?", "ollama", EMBEDDINGS, ("model", "input|prompt")),
    _Endpoint(f"{_AZURE}/embeddings", "openai", EMBEDDINGS),
    _Endpoint("/v1/embeddings", "openai", EMBEDDINGS, ("input",)),  # a local server needs no model
    _Endpoint("/embeddings", "openai", EMBEDDINGS, ("model", "input")),
    _Endpoint(f"{_GEMINI}(?:embedContent|batchEmbedContents)", "gemini", EMBEDDINGS),
    _Endpoint("/models/(?P<model>[\\w-]*-embedding-[\\w-]+):predict", "gemini", EMBEDDINGS),
    _Endpoint(f"{_GOOGLE}\\w+", "gemini", UNRECORDABLE),
    _Endpoint("/models/(?P<model>(?:gemini|imagen|veo)-[^/:]+):\\w+", "gemini", UNRECORDABLE),
    _Endpoint("/v1/completions", "openai", UNRECORDABLE, ("prompt",)),
    _Endpoint(f"{_BEDROCK}(?:invoke|invoke-with-[a-z-]+|count-tokens)", "bedrock", UNRECORDABLE),
    _Endpoint("/api/generate", "ollama", UNRECORDABLE, ("model",)),
    _Endpoint("/messages/count_tokens", "anthropic", UNRECORDABLE),
    _Endpoint("/messages/batches", "anthropic", UNRECORDABLE, ("requests",)),
    _Endpoint("/responses/(?:compact|input_tokens)", "responses", UNRECORDABLE),
    _Endpoint("/images/(?:generations|edits|variations)", "openai", UNRECORDABLE),
    _Endpoint("/audio/(?:speech|transcriptions|translations)", "openai", UNRECORDABLE),
    _Endpoint("/moderations", "openai", UNRECORDABLE, ("input",)),
    _Endpoint(
        "/(?:completions|complete|chat|embed|generation|interactions|rerank|videos)",
        "openai",
        UNRECORDABLE,
        ("model",),
    ),
)
# With a body that cannot be read, these paths are still taken for a model's.
_OPENAI_PATHS = ("/v1/responses", "/v1/embeddings", "/v1/completions", "/v1/videos")


def is_model_path(path: str) -> bool:
    """Whether a call to `path` may be a model call, so that its body is worth reading."""
    return bool(_endpoints_at(_bare(path)))


def recognise(path: str, body: object) -> Route | None:
    """The model call that this is, if any. `body` is the parsed JSON, or None if it is not JSON."""
    path = _bare(path)
    for endpoint, model_in_path in _endpoints_at(path):
        if isinstance(body, dict):
            if all(body.keys() & set(field.split("|")) for field in endpoint.needs):
                model = _model_of(endpoint.dialect, model_in_path, body)
                streams = endpoint.kind == CHAT and _streams(endpoint.dialect, path, body)
                return Route(endpoint.dialect, endpoint.kind, model, streams)
        elif not endpoint.needs or path.endswith(_OPENAI_PATHS):
            return Route(endpoint.dialect, UNRECORDABLE, model_in_path, False)
    return None


def _bare(path: str) -> str:
    return unquote(path.partition("?")[0]).rstrip("/")


@lru_cache(maxsize=256)
def _endpoints_at(path: str) -> list[tuple[_Endpoint, str | None]]:
    """Each endpoint that `path` may be, with the model that the path names."""
    fitting = []
    for endpoint in _ENDPOINTS:
        if found := re.search(f"{endpoint.ending}$", path):
            fitting.append((endpoint, found.groupdict().get("model")))
    return fitting


def _model_of(dialect: str, in_path: str | None, body: dict[str, object]) -> str | None:
    """Azure's path names a deployment, so there the body has the better name."""
    in_body = body.get("model")
    model = (in_body or in_path) if dialect == "openai" else (in_path or in_body)
    return str(model) if model else None


def _streams(dialect: str, path: str, body: dict[str, object]) -> bool:
    if dialect == "ollama":
        return body.get("stream") is not False
    return bool(body.get("stream")) or path.endswith(("/converse-stream", ":streamGenerateContent"))
