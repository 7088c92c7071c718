"""What the dialects share: fields of dicts and objects alike, typed blocks, and building an Answer.

OpenAI, Anthropic, Mistral and LangChain give a message's content as a string or as a list of typed
blocks. The other dialects translate theirs into such blocks.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..answer import SEVERAL_CHOICES, Answer, ToolCall
from ..text.reasoning import split_reasoning
from ..text.strict_json import NotJSON, parse

Json = dict[str, Any]
Event = Any  # one event of a stream: a JSON object, or the string "[DONE]"

ATTACHMENTS = ("image", "audio", "video", "file", "document")
_MAPPINGS = (dict, Mapping)  # the first is several times as quick to test for
_TEXT_TYPES = ("text", "input_text", "output_text", "summary_text", "reasoning_text")


class Turn(NamedTuple):
    """One turn of a request's conversation, in no provider's format."""

    role: str  # "system", "user", "assistant" or "tool"
    text: str
    tool_calls: Sequence[ToolCall] = ()
    tool: str | None = None  # the tool whose result this is
    call_id: str | None = None  # the call that the result belongs to


def get(source: object, *path: str) -> Any:
    """Follow `path` through keys or attributes; None where it ends early."""
    for name in path:
        if source is None:
            break
        source = source.get(name) if isinstance(source, _MAPPINGS) else getattr(source, name, None)
    return source


def has(source: object, name: str) -> bool:
    """Whether the field is there, even if it is None."""
    return name in source if isinstance(source, _MAPPINGS) else hasattr(source, name)


def listed(source: object, *path: str) -> Sequence[Any]:
    """The list at `path`; empty if there is anything else."""
    value = get(source, *path)
    return value if isinstance(value, (list, tuple)) else ()


def as_string(value: Any) -> str:
    """Arguments and results travel as strings, so other data becomes its JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_text(value: object) -> str:
    """Any value for a reader."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def build_answer(
    response: object,
    content: object,
    finish_reason: object,
    *,
    asides: Iterable[str] = (),
    thoughts: Iterable[object] = (),
    refusal: object = None,
    tool_calls: Sequence[ToolCall] = (),
) -> Answer:
    """The Answer in a content, with what came beside it. Reasoning is moved out of the text."""
    reasoning = [each for each in (*thoughts, *thoughts_in(content)) if isinstance(each, str)]
    inline, text = split_reasoning(text_in(content), may_start_inside=not any(reasoning))
    if inline is not None:
        reasoning.append(inline)
    distinct = dict.fromkeys(filter(None, reasoning))  # some services give it in two fields
    refusal = refusal or refusal_in(content)
    answer = Answer(
        text,
        finish_reason=_reason_name(finish_reason) if finish_reason else None,
        usage=usage_of(response),
        reasoning="\n".join(distinct) if reasoning else None,
        refusal=refusal if refusal and isinstance(refusal, str) else None,
        tool_calls=[*tool_calls, *calls_in(content)],
        raw=response,
    )
    answer.steps = [Answer(aside) for aside in asides]
    return answer


def _reason_name(reason: object) -> str:
    """SDKs give a finish reason as a string, or as an enum of strings or of numbers."""
    value = getattr(reason, "value", reason)
    return value if isinstance(value, str) else str(getattr(reason, "name", reason))


def one_of(choices: Sequence[Answer], response: object) -> Answer:
    """The one answer that a response's choices make up.

    GitHub Copilot gives an answer's text and its tool calls as separate choices. Real
    alternatives, as `n=2` asks for, are marked so that no check takes one of them for all.
    """
    if len(choices) == 1:
        return choices[0]
    texts = [choice for choice in choices if choice]
    callers = [choice for choice in choices if choice.tool_calls]
    cut = [choice for choice in choices if choice.cut]
    reason = next((choice.finish_reason for choice in (*cut, *callers, *choices)), None)
    answer = build_answer(
        response,
        "\n\n".join(texts),
        SEVERAL_CHOICES if len(texts) > 1 or len(callers) > 1 else reason,
        thoughts=[choice.reasoning for choice in choices],
        refusal="\n".join(choice.refusal for choice in choices if choice.refusal),
        tool_calls=[call for choice in callers for call in choice.tool_calls],
    )
    answer.choices = choices
    return answer


def usage_of(response: object) -> Json:
    """The token counts of a response in any dialect, under the service's own names."""
    if isinstance(response, list) and response:  # Gemini's stream, asked for without alt=sse
        response = response[-1]
    for name in ("usage", "usageMetadata", "usage_metadata"):
        usage = _dumped(get(response, name))
        if usage and isinstance(usage, Mapping):
            return dict(usage)
    counts = {name: get(response, name) for name in ("prompt_eval_count", "eval_count")}  # Ollama
    return {name: count for name, count in counts.items() if count is not None}


def _dumped(value: Any) -> Any:
    """An SDK's object as a dict; anything else as it is."""
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_none=True)
    return value if isinstance(value, Mapping) else getattr(value, "__dict__", value)


def refuse_mock(value: object) -> None:
    if hasattr(type(value), "mock_add_spec"):
        raise TypeError(
            f"the answer is a {type(value).__name__}, and a mock has no text to check; "
            "give the mocked call a return_value that is a string"
        )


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


def commentary_in(parts: Sequence[Any]) -> list[Any]:
    return [part for part in parts if get(part, "phase") == "commentary"]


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


def read_arguments(arguments: object) -> Any:
    """A call's arguments as a dict; text that is no JSON object stays as the model wrote it."""
    if not arguments or arguments == "null":
        return {}
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        try:
            return parse(arguments)
        except NotJSON:
            return arguments
    return _dumped(arguments)


def turns_in(role: object, content: object) -> list[Turn]:
    """A request's message as turns: the tool results that it brings, and then what it says."""
    turns = []
    for result in of_type(content, "tool_result"):
        text = shown(get(result, "content"))
        turns.append(Turn("tool", text, (), get(result, "name"), get(result, "tool_use_id")))
    return [*turns, Turn(str(role), shown(content), calls_in(content))]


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
            lines += [f"[{name}]" for name in ATTACHMENTS if name in kind]
    return "\n".join(lines)
