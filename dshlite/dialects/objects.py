"""Read an OpenAI, Anthropic or LangChain response, as object or dict, by its shape alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..answer import Answer, ToolCall
from ..text.strict_json import NotJSON, parse

if TYPE_CHECKING:
    from typing import Any

_MESSAGE_TYPES = ("message", "ai", "AIMessageChunk")
_OTHER_SPEAKERS = ("human", "system", "tool")  # LangChain's types
_FINISH_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_STATUSES = ("completed", "incomplete", "failed", "cancelled", "in_progress", "queued")
_TEXT_PARTS = ("text", "output_text", "summary_text")


def as_answer(response: object) -> Answer:
    """Return `response` as an `Answer`. A plain string is taken as it is."""
    if isinstance(response, Answer):
        return response
    if isinstance(response, str):
        return Answer(str.__str__(response))  # the value, also for a member of a str Enum
    _refuse_mock(response)
    choices = _get(response, "choices")
    if isinstance(choices, (list, tuple)):
        return _from_choice(choices[0], response) if choices else Answer(raw=response)
    if _get(response, "object") == "response" or (
        isinstance(_get(response, "output"), list) and _get(response, "status")
    ):
        return _from_output_items(response)
    if _get(_get(response, "message"), "role") == "assistant":
        return _from_choice(response, response)
    if _get(response, "type") in _OTHER_SPEAKERS:
        raise TypeError(
            f"the answer is a {_get(response, 'type')} message, not the model's; "
            "pass the model's message, or this one's content"
        )
    if _get(response, "type") in _MESSAGE_TYPES and isinstance(_get(response, "data"), Mapping):
        response = _get(response, "data")  # LangChain's message_to_dict
    if _is_message(response):
        metadata = _get(response, "response_metadata") or response
        return _from_message(response, _finish_reason(metadata), response)
    raise TypeError(
        f"the answer is a {type(response).__name__}, not text or a model's response; "
        + (
            "await it first"
            if hasattr(response, "__await__")
            else "pass the text, or json.dumps(value, ensure_ascii=False) for parsed data"
        )
    )


def split_reasoning(text: str) -> tuple[str | None, str]:
    """Split a leading `<think>` block off `text`: return the reasoning, if any, and the rest."""
    before, closed, after = text.partition("</think>")
    opened = before.lstrip().startswith("<think>")
    if opened:
        return before.lstrip()[len("<think>") :].strip(), after.lstrip()
    # Some chat templates open the block themselves. A tag in quotes is the answer's own text.
    quoted = before[-1:] in ("`", '"', "'") and after[:1] == before[-1]
    if not closed or "<think>" in before or quoted or _json_or_text(text) is not text:
        return None, text
    return before.strip(), after.lstrip()


def _get(source: object, name: str) -> Any:
    return source.get(name) if isinstance(source, Mapping) else getattr(source, name, None)


def _refuse_mock(value: object) -> None:
    if hasattr(type(value), "mock_add_spec"):
        raise TypeError(
            f"the answer is a {type(value).__name__}, and a mock has no text to check; "
            "give the mocked call a return_value that is a string"
        )


def _is_message(value: object) -> bool:
    if _get(value, "role") == "assistant" or _get(value, "type") in _MESSAGE_TYPES:
        return True
    has_content = isinstance(_get(value, "content"), (str, list))
    marks = ("response_metadata", "additional_kwargs", "stop_reason")
    return has_content and any(_get(value, mark) is not None for mark in marks)


def _json_or_text(text: str) -> Any:
    try:
        return parse(text)
    except NotJSON:
        return text


def _finish_reason(source: object) -> str | None:
    reasons = [_get(source, name) for name in _FINISH_REASONS]
    reasons.append(_get(_get(source, "incomplete_details"), "reason"))
    if _get(source, "status") in _STATUSES:  # an application's own "status" says nothing of a cut
        reasons.append(_get(source, "status"))
    reason = next(filter(None, reasons), None)
    return str(getattr(reason, "value", reason)) if reason else None


def _from_choice(choice: object, response: object) -> Answer:
    if _get(choice, "delta") is not None and _get(choice, "message") is None:
        raise TypeError("the answer is one chunk of a stream; join the chunks' text first")
    message = _get(choice, "message") or {"content": _get(choice, "text")}
    return _from_message(message, _finish_reason(choice), response)


def _from_output_items(response: object) -> Answer:
    """OpenAI's Responses API gives messages, reasoning and tool calls as one list of items."""
    parts: list[object] = []
    for item in _get(response, "output") or ():
        parts += (_get(item, "content") or ()) if _get(item, "type") == "message" else [item]
    return _from_message({"content": parts}, _finish_reason(response), response)


def _from_message(message: object, finish_reason: str | None, response: object) -> Answer:
    content = _get(message, "content")
    parts = content if isinstance(content, (list, tuple)) else ()
    inline_reasoning, text = split_reasoning(_text_of(content))
    extras = _get(message, "additional_kwargs")  # where LangChain keeps the service's own fields
    thoughts = [_get(source, "reasoning_content") for source in (message, extras)]
    thoughts += [_get(message, "reasoning"), inline_reasoning]
    thoughts += [_text_of(_get(part, "thinking")) for part in _parts(parts, "thinking")]
    thoughts += [_text_of(_get(part, "summary")) for part in _parts(parts, "reasoning")]
    thoughts = list(dict.fromkeys(thought for thought in thoughts if isinstance(thought, str)))
    refusals = [_get(source, "refusal") for source in (message, extras, *_parts(parts, "refusal"))]
    if finish_reason == "refusal":
        refusals.append(text or "refusal")
    usage = _get(response, "usage") or _get(response, "usage_metadata")
    if hasattr(usage, "model_dump"):
        usage = usage.model_dump(exclude_none=True)
    return Answer(
        text,
        finish_reason=finish_reason,
        usage=dict(usage) if isinstance(usage, Mapping) else None,
        reasoning="\n".join(filter(None, thoughts)) if thoughts else None,
        refusal=next((refusal for refusal in refusals if isinstance(refusal, str)), None) or None,
        tool_calls=_tool_calls(message, parts),
        raw=response,
    )


def _parts(parts: Any, *types: str) -> list[object]:
    return [part for part in parts if _get(part, "type") in types]


def _text_of(content: object) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    _refuse_mock(content)
    if not isinstance(content, (list, tuple)):
        raise TypeError(f"the response's content is a {type(content).__name__}, not text")
    return "".join(
        part if isinstance(part, str) else _text_of(_get(part, "text"))
        for part in content
        if isinstance(part, str) or _get(part, "type") in _TEXT_PARTS
    )


def _tool_calls(message: object, parts: Any) -> list[ToolCall]:
    # LangChain repairs the half-written arguments of a stream; only its chunks show the cut.
    listed = _get(message, "tool_call_chunks") or _get(message, "tool_calls") or ()
    calls = [_tool_call(call) for call in listed]
    if not _get(message, "tool_call_chunks"):
        calls += [
            ToolCall(_get(call, "name") or "", _get(call, "args") or "", _get(call, "id"))
            for call in _get(message, "invalid_tool_calls") or ()
        ]
    if not calls and _get(message, "function_call"):
        calls = [_tool_call(_get(message, "function_call"))]
    ids = {call.id for call in calls}  # LangChain gives a call both in its list and as a part
    inline = [_tool_call(p) for p in parts if str(_get(p, "type")).endswith(("tool_use", "_call"))]
    return calls + [call for call in inline if call.id not in ids]


def _tool_call(call: object) -> ToolCall:
    function = _get(call, "function") or _get(call, "custom") or call
    kind = str(_get(call, "type") or "")
    arguments = _get(function, "arguments") or _get(function, "args") or _get(function, "input")
    if kind.startswith("custom"):  # such a tool takes free text
        arguments = {"input": arguments or ""}
    elif isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        arguments = _json_or_text(arguments)
    elif arguments == "null":
        arguments = None
    # A service's built-in tool has no name but its type, such as "web_search_call".
    name = _get(function, "name") or (kind[:-5] if kind.endswith("_call") else "")
    return ToolCall(name, arguments or None, _get(call, "call_id") or _get(call, "id"))
