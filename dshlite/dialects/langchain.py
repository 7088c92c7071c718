"""LangChain's messages, which are also what a LangGraph run leaves in its state."""

from __future__ import annotations

import re

from ..answer import ENDED_EARLY, Answer, ToolCall
from . import anthropic, responses, shapes
from .shapes import build_answer, get, has, listed

_FINISH_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_ALWAYS_GIVE_A_REASON = ("openai", "anthropic")


def read(message: object) -> Answer:
    content = get(message, "content")
    said = shapes.without_commentary(content) if isinstance(content, list) else content
    extras = get(message, "additional_kwargs")  # the service's own fields
    metadata = get(message, "response_metadata")
    refusal = get(extras, "refusal") or shapes.refusal_in(content) or anthropic.refusal_of(metadata)
    if get(metadata, "normalized_finish_reason") == "refusal":  # a stream drops its words
        refusal = refusal or "refusal"
    return build_answer(
        message,
        shapes.text_in(said),
        _finish_reason(message, metadata),
        thoughts=[
            get(extras, "reasoning_content"),
            *shapes.thoughts_in([get(extras, "reasoning")]),
            *shapes.thoughts_in(content),
        ],
        refusal=refusal,
        tool_calls=_calls_of(message),
    )


def _finish_reason(message: object, metadata: object) -> object:
    reasons = [get(metadata, "incomplete_details", "reason")]
    reasons += [get(metadata, name) for name in _FINISH_REASONS]
    reason = next(filter(None, reasons), None) or responses.finish_reason_of(metadata)
    if isinstance(reason, str):  # adding chunks up makes "stopstop" of a reason that came twice
        return re.sub(r"^(\w{3,40}?)\1+$", r"\1", reason)
    if reason or not has(message, "chunk_position"):
        return reason
    # LangChain marks a chunk as the last even when the stream was dropped.
    is_last = get(message, "chunk_position") == "last"
    lacks_its_reason = get(metadata, "model_provider") in _ALWAYS_GIVE_A_REASON
    return None if is_last and not lacks_its_reason else ENDED_EARLY


def _calls_of(message: object) -> list[ToolCall]:
    # LangChain repairs the half-written arguments of a stream; only its chunks show the cut.
    chunks = listed(message, "tool_call_chunks")
    calls = [shapes.read_call(call) for call in chunks or listed(message, "tool_calls")]
    if not chunks:
        calls += [
            ToolCall(get(call, "name") or "", get(call, "args") or "", get(call, "id"))
            for call in listed(message, "invalid_tool_calls")
        ]
    extras = get(message, "additional_kwargs")
    if not calls and get(extras, "function_call"):
        calls.append(shapes.read_call(get(extras, "function_call")))
    # The service's built-in tools are only among the blocks, which repeat the calls above.
    known = {call.id for call in calls}
    in_blocks = shapes.calls_in([*listed(message, "content"), *listed(extras, "tool_outputs")])
    return calls + [call for call in in_blocks if call.id not in known]
