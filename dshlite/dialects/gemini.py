"""Gemini's generateContent and embeddings, on Google AI and on Vertex."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import Any

from ..answer import ENDED_EARLY, Answer
from .shapes import Event, Json, Turn, as_text, build_answer, get, listed, one_of, turns_in


def read(response: object) -> Answer:
    if _field(_field(response, "promptFeedback"), "blockReason"):
        return build_answer(response, "", "PROMPT_BLOCKED")
    answers = []
    for candidate in listed(response, "candidates"):
        reason = _field(candidate, "finishReason") or ENDED_EARLY  # a stream has no other end mark
        answers.append(build_answer(response, _blocks(get(candidate, "content")), reason))
    return one_of(answers, response)


def read_message(content: object) -> Answer:
    """Read one turn of a chat's history."""
    return build_answer(content, _blocks(content), None)


def turns(request: Json) -> list[Turn]:
    found = turns_in("system", _blocks(_field(request, "systemInstruction")))
    to_embed = [get(each, "content") for each in (request, *listed(request, "requests"))]
    for content in (*listed(request, "contents"), *to_embed):
        role = "assistant" if get(content, "role") == "model" else "user"
        found += turns_in(role, _blocks(content))
    found += [Turn("user", as_text(get(each, "content"))) for each in listed(request, "instances")]
    return found


def _blocks(content: object) -> list[Json]:
    """The parts as typed blocks. Tool calls come last, since the text around one runs on."""
    said, calls = [], []
    for part in listed(content, "parts"):
        if text := get(part, "text"):
            kind = "thinking" if get(part, "thought") else "text"
            said.append({"type": kind, kind: text})
        if call := _field(part, "functionCall"):
            calls.append({"type": "tool_use", "function": call, "id": get(call, "id")})
        elif code := _field(part, "executableCode"):
            arguments = {"code": get(code, "code")}
            calls.append({"type": "tool_use", "name": "code_execution", "input": arguments})
        elif result := _field(part, "functionResponse"):
            text = as_text(get(result, "response"))
            said.append({"type": "tool_result", "name": get(result, "name"), "content": text})
        elif file := _field(part, "inlineData") or _field(part, "fileData"):
            said.append({"type": "image" if "image/" in str(_field(file, "mimeType")) else "file"})
    return said + calls


def _field(source: object, name: str) -> Any:
    """The wire spells a name `finishReason`, and the SDK's objects `finish_reason`."""
    return get(source, name) or get(source, _in_snake_case(name))


@cache
def _in_snake_case(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


def assemble(events: Iterable[Event]) -> Json:
    """Each event is a response of its own, with the next parts of each candidate."""
    response: Json = {}
    candidates: dict[int, Json] = {}
    parts: dict[int, list[Json]] = {}
    for event in events:
        response.update(event)
        for candidate in listed(event, "candidates"):
            index = candidate.get("index") or 0
            candidates.setdefault(index, {}).update(candidate)
            parts.setdefault(index, []).extend(listed(candidate, "content", "parts"))
    for index, candidate in candidates.items():
        candidate["content"] = {"role": "model", "parts": _with_text_joined(parts[index])}
    return {**response, "candidates": [candidates[index] for index in sorted(candidates)]}


def _with_text_joined(parts: list[Json]) -> list[Json]:
    joined = []
    for (is_text, _), group in groupby(parts, lambda part: ("text" in part, part.get("thought"))):
        neighbours = list(group)
        if is_text:
            joined.append({**neighbours[-1], "text": "".join(part["text"] for part in neighbours)})
        else:
            joined += neighbours
    return joined
