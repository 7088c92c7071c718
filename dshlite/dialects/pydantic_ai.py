"""pydantic-ai's messages, and the result of an agent's run."""

from __future__ import annotations

from typing import Any

from ..answer import ENDED_EARLY, Answer, ToolCall
from .runs import join_run
from .shapes import as_text, build_answer, get, listed, read_arguments

# An agent with an `output_type` gives its answer by calling a tool whose name starts like this.
_OUTPUT_TOOL = "final_result"


def read_result(result: Any) -> Answer:
    """Read this run alone, without the history that it was given."""
    output_tool = get(result, "_output_tool_name") or _OUTPUT_TOOL
    replies = [message for message in result.new_messages() if get(message, "kind") == "response"]
    answers = [read(reply, output_tool) for reply in replies]
    is_finished = get(result, "is_complete") is not False
    return join_run(answers, result, output=get(result, "output"), is_finished=is_finished)


def read(message: object, output_tool: str = _OUTPUT_TOOL) -> Answer:
    texts, thoughts, calls = [], [], []
    for part in listed(message, "parts"):
        kind, tool = get(part, "part_kind"), get(part, "tool_name")
        if kind == "text":
            texts.append(get(part, "content"))
        elif kind == "thinking":
            thoughts.append(get(part, "content"))
        elif kind == "tool-call" and (tool == output_tool or tool.startswith(_OUTPUT_TOOL)):
            texts = [as_text(get(part, "args"))]
        elif kind in ("tool-call", "builtin-tool-call"):
            arguments = read_arguments(get(part, "args"))
            calls.append(ToolCall(tool, arguments, get(part, "tool_call_id")))
    is_whole = get(message, "state") in (None, "complete")
    reason = get(message, "finish_reason") if is_whole else ENDED_EARLY
    return build_answer(message, "\n\n".join(texts), reason, thoughts=thoughts, tool_calls=calls)
