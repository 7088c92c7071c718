"""What differs between two runs of the same call, and says nothing to the model."""

from __future__ import annotations

from typing import Any

from .shapes import Json

_UNMATCHED_FIELDS = (
    *("stream", "stream_options", "encoding_format"),  # they change only how the reply travels
    "prompt_cache_key",  # openai-agents makes one up for each run
)

_PER_REPLY_FIELDS = frozenset(
    {"id", "call_id", "toolUseId", "responseId", "request_id", "previous_response_id"}
    | {"created", "created_at", "completed_at", "createTime", "metrics", "timings"}
    | {"usage", "usageMetadata", "prompt_eval_count", "eval_count", "avgLogprobs"}
    | {"system_fingerprint", "service_tier", "obfuscation", "prompt_cache_key", "x_groq"}
    | {"signature", "thoughtSignature", "encrypted_content"}
)
_ARGUMENT_FIELDS = ("arguments", "args", "input")  # an `id` in these is the model's own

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


def same_reply(first: Json, second: Json) -> bool:
    """Whether two whole replies say the same, whatever their IDs, times and token counts."""
    return bool(_steady(first) == _steady(second))


def _steady(value: Any) -> Any:
    if isinstance(value, list):
        return [_steady(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: item if name in _ARGUMENT_FIELDS else _steady(item)
        for name, item in value.items()
        if name not in _PER_REPLY_FIELDS and not name.endswith("_duration")
    }


def _numbered(value: Any, places: Any, numbers: dict[str, str]) -> Any:
    if places is _ID:
        return numbers.setdefault(str(value), f"call_{len(numbers) + 1}")
    if places and isinstance(value, list):
        return [_numbered(item, places, numbers) for item in value]
    if places and isinstance(value, dict):
        return {name: _numbered(value[name], places.get(name), numbers) for name in sorted(value)}
    return value
