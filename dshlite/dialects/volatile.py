"""What differs between two runs of the same call, and says nothing to the model."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from .shapes import Json, get, listed

_UNMATCHED_FIELDS = (
    *("stream", "stream_options", "encoding_format"),  # they change only how the reply travels
    "prompt_cache_key",  # openai-agents makes one up for each run
    "prompt_cache_retention",
)

_PER_REPLY_FIELDS = frozenset(
    {"id", "call_id", "toolUseId", "responseId", "request_id", "previous_response_id"}
    | {"created", "created_at", "completed_at", "createTime", "metrics", "timings"}
    | {"usage", "usageMetadata", "prompt_eval_count", "eval_count", "avgLogprobs"}
    | {"system_fingerprint", "service_tier", "obfuscation", "prompt_cache_key", "x_groq"}
    | {"signature", "thoughtSignature", "encrypted_content"}
)
_ARGUMENT_FIELDS = ("arguments", "args", "input")  # an `id` in these is the model's own
_ARGUMENTS_AND_SCHEMAS = ("args", "properties", "json", "response")
_WIDEST_NUMBER = len("call_9999")  # so that call_10 comes after call_9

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
    plain: Json = _without_caching(kept)
    if not _answers_stored_calls(plain):
        plain = _numbered(plain, _CALL_IDS, {})
    for name in ("messages", "input", "contents"):
        if isinstance(plain.get(name), list):
            plain[name] = _in_call_order([_with_plain_parts(turn) for turn in plain[name]])
    return dict(_with_plain_parts(plain))


def _answers_stored_calls(request: Json) -> bool:
    """Whether the service holds the tool calls, so that only their IDs tell the results apart."""
    is_continued = request.get("previous_response_id") or request.get("conversation")
    return bool(is_continued) and any(map(_call_answered_by, listed(request, "input")))


def numbered_as_they_come(request: Json) -> Json | None:
    """Such a request with numbers for its IDs. None for any other."""
    return _numbered(request, _CALL_IDS, {}) if _answers_stored_calls(request) else None


def _without_caching(value: Any) -> Any:
    """Without the marks that say where a prompt may be cached. A tool's data has no such shape."""
    if isinstance(value, list):
        return [_without_caching(item) for item in value if not _is_a_cache_point(item)]
    if not isinstance(value, dict):
        return value
    return {
        name: item if name in _ARGUMENTS_AND_SCHEMAS else _without_caching(item)
        for name, item in value.items()
        if not (name == "cache_control" and (item is None or get(item, "type") == "ephemeral"))
    }


def _is_a_cache_point(block: Any) -> bool:
    return isinstance(block, dict) and block.keys() == {"cachePoint"}  # Bedrock's


def _with_plain_parts(turn: Any) -> Any:
    """A lone text block becomes its text, since an app makes it a block only to cache it."""
    if not isinstance(turn, dict):
        return turn
    plain = dict(turn)
    for name in ("content", "parts", "system"):
        parts = turn.get(name)
        if not isinstance(parts, list):
            continue
        is_one_text = len(parts) == 1 and parts == [{"type": "text", "text": get(parts[0], "text")}]
        plain[name] = parts[0]["text"] if is_one_text else _in_call_order(parts)
    return plain


def _in_call_order(items: list[Any]) -> list[Any]:
    """Tools that run at once end in any order, and each result says which call it answers."""
    ordered: list[Any] = []
    for _, neighbours in groupby(items, lambda item: bool(_call_answered_by(item))):
        ordered += sorted(neighbours, key=_call_answered_by)  # any others keep their order
    return ordered


def _call_answered_by(item: Any) -> str:
    """Empty for anything but a tool's result."""
    if not isinstance(item, dict):
        return ""
    is_an_output = str(item.get("type")).endswith("_output")
    names = [
        *(item.get(field) for field in ("tool_call_id", "tool_use_id", "tool_name")),
        is_an_output and item.get("call_id"),
        get(item, "toolResult", "toolUseId"),
        get(item, "functionResponse", "id") or get(item, "functionResponse", "name"),
    ]
    return next((str(name).rjust(_WIDEST_NUMBER) for name in names if name), "")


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
