"""Server-sent events to a plain completion, and back."""

from __future__ import annotations

import json
import re
import time
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import Any

from ..answer import describe_cut

Json = dict[str, Any]
ENDED_EARLY = "stream_ended_early"  # the finish reason of a stream that just stops
_DONE = b"[DONE]"
_SAID_ONCE = ("role", "id", "type", "name")  # some services repeat these in every chunk


def assemble(pieces: Iterable[bytes]) -> tuple[Json, float | None]:
    """Return the completion or the error that a stream holds, and when its first token came."""
    completion: Json = {}
    choices: dict[int, Json] = {}
    first_token, is_done = None, False
    for data, is_error in _events(pieces):
        if is_done := data == _DONE:
            break
        words = data.decode("utf-8", "replace")
        chunk: Json = {"error": words or "error"} if is_error else json.loads(words)
        if chunk.get("error") or chunk.get("object") == "error":
            return {"error": chunk.get("error") or chunk}, None
        completion.update((name, value) for name, value in chunk.items() if value)
        for part in chunk.get("choices") or ():
            index, delta = part.get("index") or 0, part.get("delta") or {}
            choice = choices.setdefault(index, {"index": index, "message": {"role": "assistant"}})
            if not describe_cut(choice.get("finish_reason")):  # a closing "stop" mends no cut
                choice["finish_reason"] = part.get("finish_reason") or choice.get("finish_reason")
            if first_token is None and any(delta[name] for name in delta if name != "role"):
                first_token = time.monotonic()
            for call in delta.pop("tool_calls", None) or ():
                _add_tool_call(choice["message"].setdefault("tool_calls", []), call)
            _add(choice["message"], delta)
            _add(choice, {name: part.get(name) or None for name in ("logprobs", "error")})
    for choice in choices.values():
        choice["finish_reason"] = choice["finish_reason"] or (None if is_done else ENDED_EARLY)
        choice["message"].setdefault("content", None)
        for call in choice["message"].get("tool_calls", ()):
            call.pop("index", None)
    whole = [_joined(choices[index]) for index in sorted(choices)]
    return {**completion, "object": "chat.completion", "choices": whole}, first_token


def as_events(completion: Json, request: Json) -> bytes:
    """The stream with which a service would have answered `request`."""
    head = {name: value for name, value in completion.items() if name != "usage"}
    head["object"] = "chat.completion.chunk"
    chunks = [{**head, "choices": [part]} for part in _parts(completion["choices"])]
    if completion.get("usage") and (request.get("stream_options") or {}).get("include_usage"):
        chunks.append({**head, "choices": [], "usage": completion["usage"]})
    events = [*(json.dumps(chunk).encode() for chunk in chunks), _DONE]
    return b"".join(b"data: %s\n\n" % event for event in events)


def _events(pieces: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Each event's data, and whether it is an error. Split as bytes: text may hold U+2028."""
    unfinished: list[bytes] = []
    data: list[bytes] = []
    is_error = False
    for piece in pieces:
        *lines, rest = piece.split(b"\n")
        for line in lines:
            line, unfinished = b"".join([*unfinished, line]).removeprefix(BOM_UTF8).strip(), []
            field, _, value = map(bytes.strip, line.partition(b":"))
            is_error |= field == b"error" or (field, value) == (b"event", b"error")
            if field in (b"data", b"error") and value:
                data.append(value)
            elif line.startswith(b"{"):  # a proxy that fails midway writes plain JSON
                data.append(line)
            elif (data or is_error) and not line:
                yield b"\n".join(data), is_error
                data = []
        unfinished.append(rest)
    # Some servers leave out the last blank line. Any other unfinished event was cut.
    if not data and b"".join(unfinished).split() == [b"data:", _DONE]:
        data = [_DONE]
    yield from ((each, is_error) for each in data)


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
        elif isinstance(value, list) and known is not None:
            if isinstance(known, _Fragments):  # Mistral mixes text with lists of parts
                known = whole[name] = list(known)
            known += value
        else:
            whole[name] = value


def _add_tool_call(calls: list[Json], delta: Json) -> None:
    """Ollama has left `index` out, or repeated 0, so a new id starts a new call too."""
    call = next((call for call in reversed(calls) if call.get("index") == delta.get("index")), None)
    if call is None or (delta.get("id") and call.get("id") and delta["id"] != call["id"]):
        calls.append(call := {})
    _add(call, delta)


def _joined(value: Any) -> Any:
    if isinstance(value, _Fragments):
        return "".join(value)
    if isinstance(value, list):
        return [_joined(item) for item in value]
    if isinstance(value, dict):
        return {name: _joined(item) for name, item in value.items()}
    return value


def _parts(choices: list[Json]) -> Iterator[Json]:
    for index, choice in enumerate(choices):
        opening = {"role": "assistant", **(choice.get("message") or {})}
        calls = opening.pop("tool_calls", None) or ()
        deltas = [opening]
        if isinstance(opening.get("content"), str):
            deltas += [{"content": word} for word in re.findall(r"\s+|\S+\s*", opening["content"])]
            opening["content"] = ""
        deltas += [{"tool_calls": [{**call, "index": at}]} for at, call in enumerate(calls)]
        yield from ({"index": index, "delta": delta, "finish_reason": None} for delta in deltas)
        yield {**{name: choice[name] for name in choice if name != "message"}, "delta": {}}
