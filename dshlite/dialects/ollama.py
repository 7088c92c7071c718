"""Ollama's own API. Its messages are OpenAI's, with `thinking` beside the content."""

from __future__ import annotations

from collections.abc import Iterable

from ..answer import ENDED_EARLY, Answer
from .openai import calls_of
from .openai import turns as turns
from .shapes import Event, Json, build_answer, get, listed


def read(response: object) -> Answer:
    # /api/generate has no message, and calls its text the response.
    message = get(response, "message") or response
    text = get(message, "content") or get(message, "response")
    reason = ENDED_EARLY if get(response, "done") is False else get(response, "done_reason")
    thoughts = [get(message, "thinking")]
    return build_answer(response, text, reason, thoughts=thoughts, tool_calls=calls_of(message))


def assemble(events: Iterable[Event]) -> Json:
    response: Json = {"done": False}
    deltas = []
    for event in events:
        response.update(event)
        deltas.append(event.get("message"))
    message = {
        "role": "assistant",
        "content": "".join(get(delta, "content") or "" for delta in deltas),
        "thinking": "".join(get(delta, "thinking") or "" for delta in deltas) or None,
        "tool_calls": [call for delta in deltas for call in listed(delta, "tool_calls")],
    }
    return {**response, "message": message}
