"""Anthropic's Messages API."""

from __future__ import annotations

from collections.abc import Iterable

from ..answer import ENDED_EARLY, Answer
from .shapes import Event, Json, Turn, build_answer, get, listed, read_arguments, turns_in


def read(message: object) -> Answer:
    reason = get(message, "stop_reason") or ENDED_EARLY  # it is null only until a stream ends
    return build_answer(message, get(message, "content"), reason, refusal=refusal_of(message))


def refusal_of(message: object) -> str | None:
    """A classifier stopped the answer. Any text that came before is not the refusal."""
    if get(message, "stop_reason") != "refusal":
        return None
    return str(get(message, "stop_details", "explanation") or "refusal")


def assemble(events: Iterable[Event]) -> Json:
    message: Json = {"type": "message", "role": "assistant", "stop_reason": None}
    content: dict[int, Json] = {}
    fragments: dict[tuple[int, str], list[str]] = {}
    for event in events:
        kind = get(event, "type")
        if kind == "message_start":
            message.update(event["message"])
        elif kind == "content_block_start":
            content[event["index"]] = dict(event["content_block"])
        elif kind == "content_block_delta":
            for field in ("text", "thinking", "signature", "partial_json"):
                if piece := event["delta"].get(field):
                    fragments.setdefault((event["index"], field), []).append(piece)
        elif kind == "message_delta":
            message.update(event["delta"])
            usage = event.get("usage") or {}
            counted = {name: count for name, count in usage.items() if count is not None}
            message["usage"] = {**(message.get("usage") or {}), **counted}
    for (index, field), pieces in fragments.items():
        block = content.setdefault(index, {"type": "text"})
        if field == "partial_json":
            block["input"] = read_arguments("".join(pieces))
        else:
            block[field] = (block.get(field) or "") + "".join(pieces)
    return {**message, "content": [content[index] for index in sorted(content)]}


def turns(request: Json) -> list[Turn]:
    found = turns_in("system", request.get("system"))
    for message in listed(request, "messages"):
        found += turns_in(get(message, "role"), get(message, "content"))
    return found
