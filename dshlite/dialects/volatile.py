"""What differs between two runs of the same call, and says nothing to the model."""

from __future__ import annotations

from typing import Any

from .shapes import Json, get, listed
from .wire import answer_of

_UNMATCHED_FIELDS = (
    *("stream", "stream_options", "encoding_format"),  # they change only how the reply travels
    "prompt_cache_key",  # openai-agents makes one up for each run
)

# Where the IDs of tool calls lie. Frameworks invent random ones if the service gives none.
# An `id` anywhere else, such as among a call's arguments, is data.
_ID = object()
_CALL_IDS: Json = {
    "messages": {
        "tool_call_id": _ID,
        "tool_calls": {"id": _ID},
        "content": {
            "id": _ID,
            "tool_use_id": _ID,
            "toolUse": {"toolUseId": _ID},
            "toolResult": {"toolUseId": _ID},
        },
    },
    "input": {"call_id": _ID},
    "contents": {"parts": {"functionCall": {"id": _ID}, "functionResponse": {"id": _ID}}},
}


def without_volatile(request: Json) -> Json:
    """A copy of `request` for matching, with its tool calls numbered in place of their IDs."""
    kept = {name: value for name, value in request.items() if name not in _UNMATCHED_FIELDS}
    numbered: Json = _numbered(kept, _CALL_IDS, {})
    return numbered


def same_reply(dialect: str, first: Json, second: Json) -> bool:
    """Whether two whole replies say the same, whatever their IDs, times and token counts."""
    return _gist(dialect, first) == _gist(dialect, second)


def _gist(dialect: str, body: Json) -> list[object]:
    answer = answer_of(dialect, body)
    calls = [(call.name, call.arguments) for call in answer.tool_calls]
    vectors = [get(body, name) for name in ("data", "embedding", "embeddings", "predictions")]
    logprobs = [get(choice, "logprobs") for choice in listed(body, "choices")]
    said = [answer, answer.reasoning, answer.refusal, answer.finish_reason, calls]
    return [*said, vectors, logprobs, get(body, "error")]


def _numbered(value: Any, places: Any, numbers: dict[str, str]) -> Any:
    if places is _ID:
        return numbers.setdefault(str(value), f"call_{len(numbers) + 1}")
    if places and isinstance(value, list):
        return [_numbered(item, places, numbers) for item in value]
    if places and isinstance(value, dict):
        return {name: _numbered(value[name], places.get(name), numbers) for name in sorted(value)}
    return value
