"""Read whatever is passed as an answer: a response, a message, a list of them, an agent's run.

First comes what tells them apart, then how a run becomes one Answer, and last the messages of
LangChain and pydantic-ai, which no provider's module reads.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

from ..answer import ENDED_EARLY, NO_REPLY, SEVERAL_CHOICES, Answer, ToolCall
from ..text.reasoning import split_reasoning
from . import anthropic, bedrock, gemini, ollama, openai, responses, shapes
from .shapes import (
    as_text,
    build_answer,
    get,
    has,
    is_call,
    listed,
    read_arguments,
    refuse_mock,
)
from .wire import blocked_answer, is_blocked_prompt, raise_service_fault

Reader = Callable[[Any], Answer]

_MODEL_ROLES = ("assistant", "model", "ai")
_LANGCHAIN_MODEL_TYPES = ("ai", "AIMessageChunk")
_LANGCHAIN_OTHER_TYPES = ("human", "system", "tool", "function", "remove")
_FINISH_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_ALWAYS_GIVE_A_REASON = ("openai", "anthropic")
# An agent with an `output_type` gives its answer by calling a tool whose name starts like this.
_OUTPUT_TOOL = "final_result"


def as_answer(response: object) -> Answer:
    """Return `response` as an `Answer`. A plain string is taken as it is.

    Raises `ModelError` if it reports that the service failed, and `TypeError` if it is no answer.
    """
    if isinstance(response, Answer):
        return response
    if isinstance(response, str):
        return Answer(str.__str__(response))  # the value, also for a member of a str Enum
    refuse_mock(response)
    if isinstance(response, (list, tuple)):
        return _read_run(response, response)
    # A run comes first: its state and its output are the app's, and may look like anything.
    if (run := _read_result(response)) is not None:
        return run
    if speaker := other_speaker(response):
        raise TypeError(
            f"the answer is a {speaker} message, not the model's; "
            "pass the model's message, or this one's content"
        )
    if is_blocked_prompt(response):
        return blocked_answer(response)
    reader = _response_reader(response) or _message_reader(response)
    if reader or get(response, "error", "message"):
        raise_service_fault(response)
    if not reader:
        raise _not_an_answer(response)
    answer = reader(response)
    if answer.finish_reason == SEVERAL_CHOICES:
        raise TypeError(answer.cut)
    return answer


def _response_reader(value: object) -> Reader | None:
    """The reader of a provider's whole response."""
    if isinstance(get(value, "choices"), (list, tuple)):
        return openai.read
    if get(value, "object") == "response" or (listed(value, "output") and get(value, "status")):
        return responses.read
    if has(value, "response_id") and listed(value, "output"):  # one reply in openai-agents
        return responses.read
    if has(value, "stop_reason") and has(value, "content"):
        return anthropic.read
    if listed(value, "candidates") or get(value, "promptFeedback") or get(value, "prompt_feedback"):
        return gemini.read
    if get(value, "output", "message") or get(value, "stopReason"):
        return bedrock.read
    if has(value, "done") and (get(value, "message", "role") or has(value, "done_reason")):
        return ollama.read
    return None


def _message_reader(value: object) -> Reader | None:
    """The reader of one of the model's messages, or of another piece of a response."""
    kind = get(value, "type")
    if kind in _LANGCHAIN_MODEL_TYPES and isinstance(get(value, "data"), Mapping):
        return lambda stored: as_answer(stored["data"])  # from LangChain's message_to_dict
    has_extras = has(value, "response_metadata") or has(value, "additional_kwargs")
    if kind in _LANGCHAIN_MODEL_TYPES or (has_extras and has(value, "content")):
        return _read_langchain
    if get(value, "kind") == "response" and has(value, "parts"):
        return _read_pydantic
    if get(value, "message", "role") == "assistant":
        return lambda choice: openai.read_choice(choice, choice)
    if get(value, "content", "role") == "model":
        return lambda candidate: gemini.read({"candidates": [candidate]})
    if _is_output_item(value):
        return lambda item: responses.read_items([item])
    if get(value, "role") not in _MODEL_ROLES:
        return None
    if has(value, "parts"):
        return gemini.read_message
    if bedrock.has_its_blocks(value):
        return bedrock.read_message
    return lambda message: openai.read_message(message, get(message, "finish_reason"), message)


def _is_output_item(value: object) -> bool:
    """Whether the model wrote this item of the Responses API."""
    if get(value, "type") == "message":
        return not has(value, "stop_reason") and not other_speaker(value)
    if is_call(value):  # and not an app's own data, such as {"type": "phone_call"}
        return any(has(value, field) for field in ("call_id", "arguments", "action", "status"))
    return get(value, "type") in ("reasoning", "mcp_list_tools", "compaction")


def other_speaker(message: object) -> str | None:
    """Who wrote `message`, if it was not the model."""
    role, kind = get(message, "role"), str(get(message, "type"))
    if isinstance(role, str):
        return None if role in _MODEL_ROLES else role
    if get(message, "kind") == "request":  # pydantic-ai
        return "request"
    if kind.endswith(("_call_output", "_search_output", "_approval_response")):
        return "tool"
    speaker = kind.removesuffix("MessageChunk").lower()
    return speaker if speaker in _LANGCHAIN_OTHER_TYPES else None


def _not_an_answer(value: object) -> TypeError:
    if hasattr(value, "__await__"):
        remedy = "await it first"
    elif hasattr(value, "__next__") or hasattr(value, "__anext__"):
        remedy = "read the stream and join its text first"
    else:
        remedy = "pass the text, or json.dumps(value, ensure_ascii=False) for parsed data"
    name = type(value).__name__
    return TypeError(f"the answer is a {name}, not text or a model's response; {remedy}")


def _read_result(result: Any) -> Answer | None:
    """The answer in what an agent framework returns; None if `result` is something else."""
    if callable(get(result, "new_messages")):  # pydantic-ai's run, without the history it was given
        output_tool = get(result, "_output_tool_name") or _OUTPUT_TOOL
        steps = [
            _read_pydantic(message, output_tool) if get(message, "kind") == "response" else message
            for message in result.new_messages()
        ]
        return _joined(steps, result, get(result, "output"), get(result, "is_complete"))
    if has(result, "raw_responses") and has(result, "final_output"):  # OpenAI's Agents SDK
        output = get(result, "final_output")
        return _joined(_steps_of_agents(result), result, output, get(result, "is_complete"))
    for state in (result, get(result, "value"), get(result, "values")):  # LangGraph may wrap it
        if isinstance(get(state, "messages"), list):
            return _read_run(get(state, "messages"), result)
    return None


def _steps_of_agents(result: object) -> list[object]:
    """Each reply, and then the results of its calls, which the Agents SDK keeps apart."""
    items = [get(item, "raw_item") for item in listed(result, "new_items")]
    results = {get(item, "call_id"): item for item in items if other_speaker(item) == "tool"}
    steps: list[object] = []
    for response in listed(result, "raw_responses"):
        reply = responses.read_items(listed(response, "output"))
        steps += [reply, *(results[call.id] for call in reply.tool_calls if call.id in results)]
    return steps


def _read_run(messages: Sequence[Any], raw: object) -> Answer:
    # The Agents SDK lists a call again while it waits for approval, and wraps each item.
    distinct = [message for message in messages if get(message, "type") != "tool_approval_item"]
    unwrapped = [get(message, "raw_item") or message for message in distinct]
    steps: list[object] = []
    for are_items, group in groupby(unwrapped, _is_output_item):
        if are_items:  # neighbouring items of the Responses API are one reply
            steps.append(responses.read_items(list(group)))
        else:
            steps += [each if other_speaker(each) else _read_step(each) for each in group]
    last = next((step for step in reversed(steps) if isinstance(step, Answer)), None)
    if last is not None and last.cut:
        raise_service_fault(last.raw)
    return _joined(steps, raw)


def _read_step(message: object) -> Answer:
    is_plain_text = isinstance(message, str) and not isinstance(message, Answer)
    if is_plain_text or isinstance(message, (list, tuple)):
        raise TypeError(
            f"the answer is a list that holds a {type(message).__name__}, not a model's message; "
            "join the text, or pass json.dumps(value, ensure_ascii=False) for parsed data"
        )
    answer = as_answer(message)
    is_unfinished = answer.finish_reason == ENDED_EARLY and answer is not message
    # Before version 1, LangChain does not mark the last chunk.
    is_unmarked = get(message, "type") == "AIMessageChunk" and not has(message, "chunk_position")
    if is_unfinished or (is_unmarked and not answer.finish_reason):
        raise TypeError("the answer is a list of a stream's chunks; join the chunks first")
    return answer


def _joined(
    steps: Sequence[object], raw: object, output: object = None, is_complete: object = None
) -> Answer:
    """Join a run's replies. `output` is what a framework returned, which a tool may have made."""
    answers = [step for step in steps if isinstance(step, Answer)]
    if not answers and not output:
        return Answer(finish_reason=NO_REPLY)
    last = answers[-1] if answers else Answer()
    text = split_reasoning(output, may_start_inside=False)[1] if isinstance(output, str) else last
    if last.is_blank and not text:
        return last  # its earlier tool calls must not hide that the run ended with nothing
    # An app may ask again after a cut, so an earlier cut counts only if its tool calls do.
    cut = [each for each in answers if each.cut and each.tool_calls and not each.allow_truncated]
    decisive = cut[0] if cut else last
    usage: Counter[str] = Counter()
    for answer in answers:
        usage.update({name: n for name, n in answer.usage.items() if isinstance(n, int)})
    latencies = [answer.latency for answer in answers if answer.latency is not None]
    run = Answer(
        text,
        finish_reason=ENDED_EARLY if is_complete is False else decisive.finish_reason,
        allow_truncated=decisive.allow_truncated,
        usage=dict(usage),
        latency=sum(latencies) if latencies else None,
        reasoning=last.reasoning,
        refusal=last.refusal,
        tool_calls=[call for answer in answers for call in answer.tool_calls],
        request=last.request,
        raw=raw,
    )
    run.steps = steps
    return run


def _read_langchain(message: object) -> Answer:
    content = get(message, "content")
    said = shapes.without_commentary(content) if isinstance(content, list) else content
    extras = get(message, "additional_kwargs")  # the service's own fields
    metadata = get(message, "response_metadata")
    refusal = get(extras, "refusal") or shapes.refusal_in(content) or anthropic.refusal_of(metadata)
    if get(metadata, "normalized_finish_reason") == "refusal":  # a stream drops its words
        refusal = refusal or "refusal"
    thoughts = shapes.thoughts_in([get(extras, "reasoning"), *listed(content)])
    return build_answer(
        message,
        shapes.text_in(said),
        _langchain_reason(message, metadata),
        asides=[shapes.text_in([block]) for block in shapes.commentary_in(listed(content))],
        thoughts=[get(extras, "reasoning_content"), *thoughts],
        refusal=refusal,
        tool_calls=_langchain_calls(message),
    )


def _langchain_reason(message: object, metadata: object) -> object:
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


def _langchain_calls(message: object) -> list[ToolCall]:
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


def _read_pydantic(message: object, output_tool: str = _OUTPUT_TOOL) -> Answer:
    texts: list[str] = []
    asides, thoughts, calls = [], [], []
    for part in listed(message, "parts"):
        kind, tool = get(part, "part_kind"), get(part, "tool_name")
        if kind == "text":
            texts.append(get(part, "content"))
        elif kind == "thinking":
            thoughts.append(get(part, "content"))
        elif kind == "tool-call" and (tool == output_tool or tool.startswith(_OUTPUT_TOOL)):
            asides += texts
            texts = [as_text(get(part, "args"))]
        elif kind in ("tool-call", "builtin-tool-call"):
            arguments = read_arguments(get(part, "args"))
            calls.append(ToolCall(tool, arguments, get(part, "tool_call_id")))
    is_whole = get(message, "state") in (None, "complete")
    reason = get(message, "finish_reason") if is_whole else ENDED_EARLY
    text = "\n\n".join(texts)
    return build_answer(message, text, reason, asides=asides, thoughts=thoughts, tool_calls=calls)
