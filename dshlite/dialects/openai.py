"""OpenAI's chat completions and embeddings, as Azure and many other services also speak them."""

from __future__ import annotations

from ..answer import ENDED_EARLY, Answer, ToolCall, is_known_cut
from . import blocks
from .embeddings import texts_in
from .faults import FAULT_REASONS, native_reason
from .openai_stream import assemble as assemble
from .shapes import Json, Turn, build_answer, get, has, listed, one_of, read_arguments


def read(response: object) -> Answer:
    choices = listed(response, "choices")
    return one_of([_read_choice(choice, response) for choice in choices], response)


def read_choice(choice: object) -> Answer:
    """Read a choice that was taken out of its response."""
    return _read_choice(choice, choice)


def read_message(message: object) -> Answer:
    """Read a message that was taken out of its choice, or that an app keeps in its history."""
    return _read_message(message, get(message, "finish_reason"), message)


def _read_choice(choice: object, response: object) -> Answer:
    if get(choice, "delta") is not None and get(choice, "message") is None:
        raise TypeError("the answer is one chunk of a stream; join the chunks' text first")
    message = get(choice, "message") or {"content": get(choice, "text")}
    reason = get(choice, "finish_reason")
    native = str(native_reason(choice))
    has_failed_upstream = is_known_cut(native) or native.lower() in FAULT_REASONS
    if has_failed_upstream and reason in ("stop", "tool_calls"):
        reason = native
    # Compatible services may leave the reason out. But `parsed` shows that the SDK's stream helper
    # built this message, and that helper says nothing when a stream just stops.
    if not reason and has(message, "parsed"):
        reason = ENDED_EARLY
    return _read_message(message, reason, response)


def _read_message(message: object, finish_reason: object, response: object) -> Answer:
    content = get(message, "content") or get(message, "audio", "transcript")
    thoughts = [get(message, name) for name in ("reasoning_content", "reasoning", "thinking")]
    if not any(thoughts):
        thoughts += [get(detail, "text") for detail in listed(message, "reasoning_details")]
    return build_answer(
        response,
        blocks.text_in(content),
        finish_reason,
        thoughts=[*thoughts, *blocks.thoughts_in(content)],
        refusal=get(message, "refusal") or blocks.refusal_in(content),
        tool_calls=[*calls_of(message), *blocks.calls_in(content)],
    )


def calls_of(message: object) -> list[ToolCall]:
    calls = [blocks.read_call(call) for call in listed(message, "tool_calls")]
    if not calls and get(message, "function_call"):
        calls.append(blocks.read_call(get(message, "function_call")))
    for tool in listed(message, "executed_tools"):  # those that Groq ran itself
        name = get(tool, "name") or get(tool, "type")
        calls.append(ToolCall(name, read_arguments(get(tool, "arguments"))))
    return calls


def turns(request: Json) -> list[Turn]:
    if "messages" not in request:  # it asks for embeddings
        return [Turn("user", blocks.as_text(text)) for text in texts_in(request)]
    return [turn_of(message) for message in listed(request, "messages")]


def turn_of(message: object) -> Turn:
    role, text = str(get(message, "role")), blocks.shown(get(message, "content"))
    for _ in listed(message, "images"):  # Ollama's
        text += "\n[image]"
    if role in ("tool", "function"):
        tool = get(message, "name") or get(message, "tool_name")
        return Turn("tool", text, tool=tool, call_id=get(message, "tool_call_id"))
    return Turn("system" if role == "developer" else role, text, calls_of(message))
