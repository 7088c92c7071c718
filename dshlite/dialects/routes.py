"""Tell a model call from other HTTP traffic, by its path and its body."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

CHAT = "chat"
EMBEDDINGS = "embeddings"
OTHER = "other"  # a model call that no dialect reads, such as a rerank
RAW = "raw"  # the dialect of those


class Route(NamedTuple):
    dialect: str  # the name of the module that reads it
    kind: str
    model: str | None
    streams: bool
    on_bedrock: bool = False  # another dialect, whose stream comes in Bedrock's frames


class _Endpoint(NamedTuple):
    ending: str  # of the path, as a pattern
    dialect: str
    kind: str
    # The fields that show a model call, where other services use the path too: an SMS service
    # also has /v1/messages. Fields joined by "|" stand in for each other.
    needs: tuple[str, ...] = ()


_AZURE = "/deployments/(?P<model>[^/]+)"
_GEMINI = "/(?:models|tunedModels|endpoints)/(?P<model>[^/:]+):"
_BEDROCK = "/model/(?P<model>.+)/"
_CLAUDE = ("anthropic_version",)

# The calls that a dialect reads. The first that fits wins.
_ENDPOINTS = (
    _Endpoint(f"(?:{_AZURE})?/chat/completions", "openai", CHAT),
    _Endpoint("/responses", "responses", CHAT, ("model|prompt", "input|prompt|conversation")),
    _Endpoint("/v1/responses", "responses", CHAT, ("model|previous_response_id",)),
    _Endpoint("/messages", "anthropic", CHAT, ("model", "messages")),
    _Endpoint(
        f"(?!/models/count-tokens){_GEMINI}(?:streamR|r)awPredict", "anthropic", CHAT, _CLAUDE
    ),
    _Endpoint(f"{_BEDROCK}invoke(?:-with-response-stream)?", "anthropic", CHAT, _CLAUDE),
    _Endpoint(f"{_GEMINI}(?:streamG|g)enerateContent", "gemini", CHAT),
    _Endpoint("/api/chat", "ollama", CHAT, ("model", "messages")),
    _Endpoint(f"{_BEDROCK}converse(?:-stream)?", "bedrock", CHAT),
    _Endpoint("/api/embed(?:dings)?", "ollama", EMBEDDINGS, ("model", "input|prompt")),
    _Endpoint(f"{_AZURE}/embeddings", "openai", EMBEDDINGS),
    _Endpoint("/v1/embeddings", "openai", EMBEDDINGS, ("input",)),  # a local server needs no model
    _Endpoint("/embeddings", "openai", EMBEDDINGS, ("model", "input")),
    _Endpoint(f"{_GEMINI}(?:embedContent|batchEmbedContents)", "gemini", EMBEDDINGS),
    _Endpoint("/models/(?P<model>[\\w-]*-embedding-[\\w-]+):predict", "gemini", EMBEDDINGS),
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


def is_model_path(method: str, path: str) -> bool:
    """Whether a request to `path` may be a model call, even if it is not labelled as JSON."""
    path = _bare(path)
    return _shows_a_call(method, path) or (method == "POST" and bool(_endpoints_at(path)))


def recognise(method: str, path: str, body: object) -> Route | None:
    """The model call that this is, if any. `body` is the parsed JSON, or None if it is not JSON."""
    path = _bare(path)
    if method == "POST" and isinstance(body, dict):
        for endpoint, model_in_path in _endpoints_at(path):
            if all(body.keys() & set(field.split("|")) for field in endpoint.needs):
                model = _model_of(endpoint.dialect, model_in_path, body)
                streams = endpoint.kind == CHAT and _streams(endpoint.dialect, path, body)
                on_bedrock = path.endswith("/invoke-with-response-stream")
                return Route(endpoint.dialect, endpoint.kind, model, streams, on_bedrock)
        if body.get("model") and isinstance(body["model"], str):
            return Route(RAW, OTHER, body["model"], streams=False)
    return Route(RAW, OTHER, None, streams=False) if _shows_a_call(method, path) else None


def _shows_a_call(method: str, path: str) -> bool:
    if method == "GET":
        return "/responses/" in path and re.search(_POLL, path) is not None
    return method == "POST" and re.search(_OTHER_MODEL_PATH, path) is not None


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
    return bool(body.get("stream")) or path.endswith(("-stream", ":streamGenerateContent"))
