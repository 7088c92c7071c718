"""A message's content as typed blocks, which OpenAI, Anthropic, Mistral and LangChain all use."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from ..answer import ToolCall
from .shapes import get, listed, read_arguments, refuse_mock

_TEXT_TYPES = ("text", "input_text", "output_text", "summary_text", "reasoning_text")
_ATTACHMENTS = ("image", "audio", "video", "file", "document")


def of_type(content: object, *types: str) -> list[Any]:
    return [block for block in listed(content) if get(block, "type") in types]


def text_in(content: object) -> str:
    """The text of a content that is a string or a list of blocks."""
    if content is None or isinstance(content, str):
        return content or ""
    refuse_mock(content)
    if not isinstance(content, (list, tuple)):
        raise TypeError(f"the response's content is a {type(content).__name__}, not text")
    pieces: list[str] = []
    is_interrupted = False  # citations split one sentence into blocks; a tool call ends it
    for block in content:
        if isinstance(block, str) or get(block, "type") in _TEXT_TYPES:
            if is_interrupted and pieces:
                pieces.append("\n")
            pieces.append(block if isinstance(block, str) else text_in(get(block, "text")))
            is_interrupted = False
        elif is_call(block):
            is_interrupted = True
    return "".join(pieces)


def without_commentary(parts: Sequence[Any]) -> list[Any]:
    """Drop what OpenAI's models say about their progress, which is not their answer."""
    return [part for part in parts if get(part, "phase") != "commentary"]


def thoughts_in(content: object) -> list[str]:
    return [
        text_in(get(block, field))
        for block in of_type(content, "thinking", "reasoning")
        for field in ("thinking", "reasoning", "summary", "content")
    ]


def refusal_in(content: object) -> str:
    return "".join(get(block, "refusal") or "" for block in of_type(content, "refusal"))


def is_call(block: object) -> bool:
    return str(get(block, "type")).endswith(("tool_use", "_call", "_approval_request"))


def calls_in(content: object) -> list[ToolCall]:
    return [read_call(block) for block in listed(content) if is_call(block)]


def read_call(call: object) -> ToolCall:
    """Read a call that is a block, or an entry of a message's `tool_calls`."""
    function = get(call, "function") or get(call, "custom") or call
    kind = str(get(call, "type") or "")
    fields = ("arguments", "args", "input", "action", "operation")
    arguments = next(filter(None, (get(function, field) for field in fields)), None)
    if kind.startswith("custom"):  # such a tool takes free text
        arguments = {"input": arguments or ""}
    name = get(function, "name") or ""
    if not name and kind.endswith("_call") and kind not in ("function_call", "tool_call"):
        name = kind.removesuffix("_call")  # a built-in tool has only its type: "web_search_call"
    return ToolCall(name, read_arguments(arguments), get(call, "call_id") or get(call, "id"))


def shown(content: object) -> str:
    """A request's content for a reader: its text, with a label such as "[image]" for a file."""
    if not isinstance(content, (list, tuple)):
        return as_text(content)
    lines = []
    for block in content:
        kind = str(get(block, "type"))
        if isinstance(block, str) or kind in _TEXT_TYPES:
            lines.append(block if isinstance(block, str) else as_text(get(block, "text")))
        else:
            lines += [f"[{name}]" for name in _ATTACHMENTS if name in kind]
    return "\n".join(lines)


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)
