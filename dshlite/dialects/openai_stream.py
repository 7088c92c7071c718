"""The chunks of an OpenAI chat stream to a plain completion, and back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..answer import ENDED_EARLY, describe_cut
from .framing import DONE, write_sse
from .shapes import Event, Json, get

# Text arrives in fragments, but these arrive whole, and some services repeat them in every chunk.
_SAID_ONCE = ("role", "id", "type", "name", "format")


def assemble(events: Iterable[Event]) -> Json:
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
    for name, value in part.items():
        if not value:
            continue
        if name == "delta":
            _add_to_message(choice["message"], value)
        elif name == "logprobs":
            _add(choice, {name: value})
        elif name == "finish_reason":
            if not describe_cut(choice[name]):  # a closing "stop" mends no cut
                choice[name] = value
        elif name != "message":
            choice[name] = value


def _add_to_message(message: Json, delta: Json) -> None:
    for name, value in delta.items():
        if name == "tool_calls":
            for call in value or ():
                _add_tool_call(message.setdefault(name, []), call)
        elif name in ("reasoning_details", "thinking_blocks"):
            for detail in value or ():
                _add_reasoning(message.setdefault(name, []), detail)
        else:
            _add(message, {name: value})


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
    if not details or not is_same_entry or _is_sealed(last):
        details.append({})
    _add(details[-1], delta)


def _is_sealed(detail: Json) -> bool:
    return any("".join(detail.get(name, ())) for name in ("signature", "data"))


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
