"""OpenAI's chat completions and embeddings, as Azure and many other services also speak them.

This is also the dialect of dshlite's own client and servers, so it is written as well as read.
"""

from __future__ import annotations

import base64
import math
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..answer import ENDED_EARLY, Answer, ToolCall, describe_cut, is_known_cut
from . import shapes
from .shapes import Event, Json, Turn, as_string, build_answer, get, has, listed, one_of
from .streams import DONE, write_sse
from .wire import FAULT_REASONS, native_reason

Vector = list[float]

# Text arrives in fragments, but these arrive whole, and some services repeat them in every chunk.
_SAID_ONCE = ("role", "id", "type", "name", "format")
_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


def read(response: object) -> Answer:
    choices = listed(response, "choices")
    return one_of([read_choice(choice, response) for choice in choices], response)


def read_choice(choice: object, response: object) -> Answer:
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
    return read_message(message, reason, response)


def read_message(message: object, finish_reason: object, response: object) -> Answer:
    thoughts = [get(message, name) for name in ("reasoning_content", "reasoning", "thinking")]
    if not any(thoughts):
        thoughts += [get(detail, "text") for detail in listed(message, "reasoning_details")]
    return build_answer(
        response,
        get(message, "content") or get(message, "audio", "transcript"),
        finish_reason,
        thoughts=thoughts,
        refusal=get(message, "refusal"),
        tool_calls=calls_of(message),
    )


def calls_of(message: object) -> list[ToolCall]:
    calls = [shapes.read_call(call) for call in listed(message, "tool_calls")]
    if not calls and get(message, "function_call"):
        calls.append(shapes.read_call(get(message, "function_call")))
    for tool in listed(message, "executed_tools"):  # those that Groq ran itself
        name = get(tool, "name") or get(tool, "type")
        calls.append(ToolCall(name, shapes.read_arguments(get(tool, "arguments"))))
    return calls


def turns(request: Json) -> list[Turn]:
    if "messages" not in request:  # it asks for embeddings
        return [Turn("user", shapes.as_text(text)) for text in texts_in(request)]
    return [turn_of(message) for message in listed(request, "messages")]


def turn_of(message: object) -> Turn:
    role, text = str(get(message, "role")), shapes.shown(get(message, "content"))
    for _ in listed(message, "images"):  # Ollama's
        text += "\n[image]"
    if role in ("tool", "function"):
        tool = get(message, "name") or get(message, "tool_name")
        return Turn("tool", text, tool=tool, call_id=get(message, "tool_call_id"))
    return Turn("system" if role == "developer" else role, text, calls_of(message))


def assistant_message(answer: Answer, place: int) -> Json:
    """An answer as services want it back: content never null, and reasoning in its own field.

    `place` is the message's index in its conversation.
    """
    message: Json = {"role": "assistant", "content": str(answer) or answer.refusal or ""}
    sent = [get(choice, "message") for choice in listed(answer.raw, "choices")]
    sent = [part for part in sent if isinstance(part, dict)]
    for part in sent:
        # DeepSeek wants even an empty one.
        message.update((name, part[name]) for name in _REASONING if part.get(name) is not None)
    calls = [call for part in sent for call in listed(part, "tool_calls")]
    if not calls and not any(part.get("executed_tools") for part in sent):  # Groq ran those itself
        calls = [wire_tool_call(call.id, call.name, call.arguments) for call in answer.tool_calls]
    if calls:  # Gemini has given empty IDs, and then refused them
        message["tool_calls"] = [
            {**call, "id": call.get("id") or f"call_{place}_{index}"}
            for index, call in enumerate(calls)
        ]
    return message


def wire_tool_call(id: str | None, name: str, arguments: Any) -> Json:
    function = {"name": name, "arguments": as_string(arguments)}
    return {"id": id, "type": "function", "function": function}


def assemble(events: Iterable[Event]) -> Json:
    """The plain completion that a stream's chunks make up."""
    completion: Json = {}
    choices: dict[int, Json] = {}
    is_done = False
    for chunk in events:
        if chunk == DONE:
            is_done = True
            break
        completion.update((name, value) for name, value in chunk.items() if value)
        for part in chunk.get("choices") or ():
            index = part.get("index") or 0
            start = {"index": index, "message": {"role": "assistant"}, "finish_reason": None}
            _add_to_choice(choices.setdefault(index, start), part)
    for choice in choices.values():
        if not choice["finish_reason"] and not is_done:
            choice["finish_reason"] = ENDED_EARLY
        choice["message"].setdefault("content", None)
        for call in choice["message"].get("tool_calls", ()):
            call.pop("index", None)
    if groq_usage := get(completion, "x_groq", "usage"):
        completion.setdefault("usage", groq_usage)
    whole = [_joined(choices[index]) for index in sorted(choices)]
    return {**completion, "object": "chat.completion", "choices": whole}


def _add_to_choice(choice: Json, part: Json) -> None:
    for name, value in (part.get("delta") or {}).items():
        if name in ("tool_calls", "reasoning_details", "thinking_blocks"):
            add_entry = _add_tool_call if name == "tool_calls" else _add_reasoning
            for entry in value or ():
                add_entry(choice["message"].setdefault(name, []), entry)
        else:
            _add(choice["message"], {name: value})
    for name, value in part.items():
        would_mend_a_cut = name == "finish_reason" and describe_cut(choice[name])
        if name == "logprobs":
            _add(choice, {name: value or None})
        elif value and name not in ("delta", "message") and not would_mend_a_cut:
            choice[name] = value


def _add_tool_call(calls: list[Json], delta: Json) -> None:
    index = delta.get("index")
    call = next((call for call in reversed(calls) if call.get("index") == index), None)
    if call is None or _starts_another(call, delta):
        call = {}
        calls.append(call)
    _add(call, delta)


def _starts_another(call: Json, delta: Json) -> bool:
    """Ollama has given every call the index 0, and Gemini has given neither index nor id."""
    if delta.get("id") and call.get("id"):
        return bool(delta["id"] != call["id"])
    is_anonymous = delta.get("index") is None and not delta.get("id")
    return is_anonymous and bool(get(delta, "function", "name") and get(call, "function", "name"))


def _add_reasoning(details: list[Json], delta: Json) -> None:
    """A signature is valid only beside its whole text, so the fragments of one entry are joined."""
    last = details[-1] if details else {}
    is_same_entry = all(last.get(name) == delta.get(name) for name in ("type", "index"))
    is_sealed = any("".join(last.get(name, ())) for name in ("signature", "data"))
    if not details or not is_same_entry or is_sealed:
        details.append({})
    _add(details[-1], delta)


class _Fragments(list[str]):
    """A string that is still arriving; adding to a str would take quadratic time."""


def _add(whole: Json, delta: Json) -> None:
    for name, value in delta.items():
        known = whole.get(name)
        if value is None or (name in _SAID_ONCE and known):
            continue
        if isinstance(value, dict):
            _add(whole.setdefault(name, {}), value)
        elif isinstance(value, str) and name not in _SAID_ONCE:
            whole.setdefault(name, _Fragments()).append(value)
        elif isinstance(value, list):
            if type(known) is not list:  # Mistral mixes text with lists of parts
                whole[name] = list(known or ())
            whole[name] += value
        else:
            whole[name] = value


def _joined(value: Any) -> Any:
    if isinstance(value, _Fragments):
        return "".join(value)
    if isinstance(value, list):
        return [_joined(item) for item in value]
    if isinstance(value, dict):
        return {name: _joined(item) for name, item in value.items()}
    return value


def as_events(completion: Json, request: Json) -> bytes:
    """The stream with which a service would have answered `request`."""
    head = {name: value for name, value in completion.items() if name != "usage"}
    head["object"] = "chat.completion.chunk"
    chunks = [{**head, "choices": [part]} for part in _parts(completion["choices"])]
    if completion.get("usage") and get(request, "stream_options", "include_usage"):
        chunks.append({**head, "choices": [], "usage": completion["usage"]})
    return write_sse([*chunks, DONE])


def _parts(choices: list[Json]) -> Iterator[Json]:
    for index, choice in enumerate(choices):
        opening = {"role": "assistant", **(choice.get("message") or {})}
        calls = opening.pop("tool_calls", None) or ()
        deltas = [opening]
        if isinstance(opening.get("content"), str):
            deltas += [{"content": word} for word in re.findall(r"\s+|\S+\s*", opening["content"])]
            opening["content"] = ""
        deltas += [{"tool_calls": [{**call, "index": at}]} for at, call in enumerate(calls)]
        for delta in deltas:
            yield {"index": index, "delta": delta, "finish_reason": None}
        closing = {name: value for name, value in choice.items() if name != "message"}
        yield {**closing, "delta": {}}


def texts_in(request: Json) -> list[Any]:
    """What a request asks to embed. Each is a string, or a list of token numbers."""
    given: Any = request.get("input", request.get("prompt"))  # Ollama's older name
    is_several = isinstance(given, list) and not any(isinstance(item, int) for item in given[:1])
    return list(given) if is_several else [given]


def vectors_in(response: Json, count: int) -> list[Vector]:
    """The vectors of `count` texts, in their order. Raises `ValueError` if any is unusable."""
    rows = response.get("data") or ()
    by_index = {row.get("index", place): row.get("embedding") for place, row in enumerate(rows)}
    if len(rows) != count or set(by_index) != set(range(count)):
        raise ValueError(f"it does not hold one embedding for each of {count} texts")
    vectors = [_vector(by_index[index]) for index in range(count)]
    if len(set(map(len, vectors))) > 1:
        raise ValueError("its embeddings differ in length")
    return vectors


def embeddings_body(vectors: Sequence[Vector], request: Json) -> Json:
    """The response that gives `vectors` in the encoding that `request` asks for."""
    rows: list[Json] = []
    for index, vector in enumerate(vectors):
        rows.append({"object": "embedding", "index": index, "embedding": vector})
        if request.get("encoding_format") == "base64":
            packed = struct.pack(f"<{len(vector)}f", *vector)
            rows[-1]["embedding"] = base64.b64encode(packed).decode()
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    head = {"id": "embeddings", "object": "list"}  # Mistral's SDK needs an ID
    return {**head, "model": request.get("model"), "data": rows, "usage": usage}


def _vector(embedding: Any) -> Vector:
    if isinstance(embedding, str):
        packed = base64.b64decode(embedding)
        embedding = [number for (number,) in struct.iter_unpack("<f", packed)]
    if not embedding or not all(map(math.isfinite, embedding)):
        raise ValueError("an embedding is not a list of finite numbers")
    return list(embedding)
