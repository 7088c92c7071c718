"""Read whatever is passed as an answer: a response, a message, a list of them, an agent's run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from itertools import groupby
from typing import Any

from ..answer import ENDED_EARLY, SEVERAL_CHOICES, Answer
from .runs import join_run
from .shapes import get, has, is_call, listed, refuse_mock
from .wire import blocked_answer, is_blocked_prompt, raise_service_fault

Reader = Callable[[Any], Answer]

_MODEL_ROLES = ("assistant", "model", "ai")
_LANGCHAIN_MODEL_TYPES = ("ai", "AIMessageChunk")
_LANGCHAIN_OTHER_TYPES = ("human", "system", "tool", "function", "remove")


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
    if read_run := _run_reader(response):
        return read_run(response)
    if speaker := _other_speaker(response):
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


def _reader(module: str, function: str = "read") -> Reader:
    reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
    return reader


def _response_reader(value: object) -> Reader | None:
    """The reader of a provider's whole response."""
    if isinstance(get(value, "choices"), (list, tuple)):
        return _reader("openai")
    if get(value, "object") == "response" or (listed(value, "output") and get(value, "status")):
        return _reader("responses")
    if has(value, "response_id") and listed(value, "output"):  # one reply in openai-agents
        return _reader("responses")
    if has(value, "stop_reason") and has(value, "content"):
        return _reader("anthropic")
    if listed(value, "candidates") or get(value, "promptFeedback") or get(value, "prompt_feedback"):
        return _reader("gemini")
    if get(value, "output", "message") or get(value, "stopReason"):
        return _reader("bedrock")
    if has(value, "done") and (get(value, "message", "role") or has(value, "done_reason")):
        return _reader("ollama")
    return None


def _message_reader(value: object) -> Reader | None:
    """The reader of one of the model's messages, or of another piece of a response."""
    kind = get(value, "type")
    if kind in _LANGCHAIN_MODEL_TYPES and isinstance(get(value, "data"), Mapping):
        return lambda stored: as_answer(stored["data"])  # from LangChain's message_to_dict
    has_extras = has(value, "response_metadata") or has(value, "additional_kwargs")
    if kind in _LANGCHAIN_MODEL_TYPES or (has_extras and has(value, "content")):
        return _reader("langchain")
    if get(value, "kind") == "response" and has(value, "parts"):
        return _reader("pydantic_ai")
    if get(value, "message", "role") == "assistant":
        return _reader("openai", "read_choice")
    if get(value, "content", "role") == "model":
        return lambda candidate: _reader("gemini")({"candidates": [candidate]})
    if _is_output_item(value):
        return lambda item: _reader("responses", "read_items")([item])
    if get(value, "role") not in _MODEL_ROLES:
        return None
    if has(value, "parts"):
        return _reader("gemini", "read_message")
    if any(
        isinstance(block, Mapping) and "type" not in block for block in listed(value, "content")
    ):
        return _reader("bedrock", "read_message")
    return _reader("openai", "read_message")


def _run_reader(value: object) -> Reader | None:
    """The reader of what an agent framework returns."""
    if callable(get(value, "new_messages")):
        return _reader("pydantic_ai", "read_result")
    if has(value, "raw_responses") and has(value, "final_output"):
        return _reader("openai_agents", "read_result")
    for state in (value, get(value, "value"), get(value, "values")):  # LangGraph may wrap it
        if isinstance(get(state, "messages"), list):
            messages = get(state, "messages")
            return lambda result: _read_run(messages, result)
    return None


def _read_run(messages: Sequence[Any], raw: object) -> Answer:
    answers = []
    for are_items, group in groupby(_unwrapped(messages), _is_output_item):
        if are_items:  # neighbouring items of the Responses API are one reply
            answers.append(_reader("responses", "read_items")(list(group)))
        else:
            answers += [_read_step(message) for message in group if not _other_speaker(message)]
    if answers and answers[-1].cut:
        raise_service_fault(answers[-1].raw)
    return join_run(answers, raw)


def _unwrapped(messages: Sequence[Any]) -> list[Any]:
    """openai-agents wraps each item, and lists a call again while it waits for approval."""
    return [
        get(message, "raw_item") or message
        for message in messages
        if get(message, "type") != "tool_approval_item"
    ]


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


def _is_output_item(value: object) -> bool:
    """Whether the model wrote this item of the Responses API."""
    if get(value, "type") == "message":
        return not has(value, "stop_reason") and not _other_speaker(value)
    if is_call(value):  # and not an app's own data, such as {"type": "phone_call"}
        return any(has(value, field) for field in ("call_id", "arguments", "action", "status"))
    return get(value, "type") in ("reasoning", "mcp_list_tools", "compaction")


def _other_speaker(message: object) -> str | None:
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
