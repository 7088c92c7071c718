"""Gemini's generateContent and embeddings, on Google AI and on Vertex."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from ..answer import ENDED_EARLY, Answer, ToolCall
from .shapes import Event, Json, Turn, as_text, build_answer, get, listed, one_of, read_arguments


def read(response: object) -> Answer:
    if _field(_field(response, "promptFeedback"), "blockReason"):
        return build_answer(response, "", "PROMPT_BLOCKED")
    answers = []
    for candidate in listed(response, "candidates"):
        reason = _field(candidate, "finishReason") or ENDED_EARLY  # a stream has no other end mark
        answers.append(_read_parts(listed(candidate, "content", "parts"), reason, response))
    return one_of(answers, response)


def read_message(content: object) -> Answer:
    """Read one turn of a chat's history."""
    return _read_parts(listed(content, "parts"), None, content)


def _read_parts(parts: Sequence[Any], finish_reason: object, response: object) -> Answer:
    return build_answer(
        response,
        "".join(get(part, "text") or "" for part in parts if not get(part, "thought")),
        finish_reason,
        thoughts=[get(part, "text") for part in parts if get(part, "thought")],
        tool_calls=_calls_in(parts),
    )


def _calls_in(parts: Sequence[Any]) -> list[ToolCall]:
    calls = []
    for part in parts:
        if call := _field(part, "functionCall"):
            arguments = read_arguments(get(call, "args"))
            calls.append(ToolCall(get(call, "name") or "", arguments, get(call, "id")))
        elif code := _field(part, "executableCode"):
            calls.append(ToolCall("code_execution", {"code": get(code, "code")}))
    return calls


def _field(source: object, name: str) -> Any:
    """The wire spells a name `finishReason`, and the SDK's objects `finish_reason`."""
    return get(source, name) or get(source, re.sub("([A-Z])", r"_\1", name).lower())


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


def turns(request: Json) -> list[Turn]:
    found = [Turn("system", _shown(listed(_field(request, "systemInstruction"), "parts")))]
    to_embed = [get(each, "content") for each in (request, *listed(request, "requests"))]
    for content in (*listed(request, "contents"), *to_embed):
        parts = listed(content, "parts")
        for part in parts:
            if result := _field(part, "functionResponse"):
                found.append(
                    Turn("tool", as_text(get(result, "response")), tool=get(result, "name"))
                )
        role = "assistant" if get(content, "role") == "model" else "user"
        found.append(Turn(role, _shown(parts), _calls_in(parts)))
    found += [Turn("user", as_text(get(each, "content"))) for each in listed(request, "instances")]
    return found


def _shown(parts: Sequence[Any]) -> str:
    lines = []
    for part in parts:
        if file := _field(part, "inlineData") or _field(part, "fileData"):
            lines.append("[image]" if "image/" in str(_field(file, "mimeType")) else "[file]")
        elif get(part, "text") and not get(part, "thought"):
            lines.append(as_text(get(part, "text")))
    return "\n".join(lines)
