"""Bedrock's Converse API. A block has no `type`: its one key says what it is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..answer import ENDED_EARLY, Answer, ToolCall
from .shapes import Event, Json, Turn, as_text, build_answer, get, listed, read_arguments

_ATTACHMENTS = ("image", "document", "video", "audio")


def read(response: object) -> Answer:
    content = listed(response, "output", "message", "content")
    return _read_content(content, get(response, "stopReason"), response)


def read_message(message: object) -> Answer:
    """Read one turn of a conversation's history."""
    return _read_content(listed(message, "content"), None, message)


def _read_content(content: Sequence[Any], finish_reason: object, response: object) -> Answer:
    texts = []
    for block in content:
        for piece in (block, *listed(block, "citationsContent", "content")):
            texts.append(get(piece, "text") or "")
    return build_answer(
        response,
        "".join(texts),
        finish_reason,
        thoughts=[get(block, "reasoningContent", "reasoningText", "text") for block in content],
        tool_calls=_calls_in(content),
    )


def _calls_in(content: Sequence[Any]) -> list[ToolCall]:
    uses = filter(None, (get(block, "toolUse") for block in content))
    return [
        ToolCall(get(use, "name") or "", read_arguments(get(use, "input")), get(use, "toolUseId"))
        for use in uses
    ]


def assemble(events: Iterable[Event]) -> Json:
    response: Json = {"stopReason": ENDED_EARLY}
    pieces: dict[int, list[Json]] = {}
    for event in events:
        for name, payload in event.items():
            if name.endswith("Exception"):
                return {"error": {"code": name, "message": payload.get("message")}}
            if name in ("contentBlockStart", "contentBlockDelta"):
                piece = payload.get("start") or payload.get("delta")
                pieces.setdefault(payload.get("contentBlockIndex", 0), []).append(piece)
            elif name in ("messageStop", "metadata"):
                response.update(payload)
    response.pop("p", None)  # padding
    content = [_block(pieces[index]) for index in sorted(pieces)]
    return {"output": {"message": {"role": "assistant", "content": content}}, **response}


def _block(pieces: list[Json]) -> Json:
    def joined(*path: str) -> str:
        return "".join(get(piece, *path) or "" for piece in pieces)

    if use := get(pieces[0], "toolUse"):
        return {"toolUse": {**use, "input": read_arguments(joined("toolUse", "input"))}}
    if get(pieces[0], "reasoningContent"):
        thought = {name: joined("reasoningContent", name) for name in ("text", "signature")}
        return {"reasoningContent": {"reasoningText": thought}}
    return {"text": joined("text")}


def turns(request: Json) -> list[Turn]:
    found = [Turn("system", _shown(listed(request, "system")))]
    for message in listed(request, "messages"):
        content = listed(message, "content")
        for block in content:
            if result := get(block, "toolResult"):
                text = _shown(listed(result, "content"))
                found.append(Turn("tool", text, call_id=get(result, "toolUseId")))
        found.append(Turn(str(get(message, "role")), _shown(content), _calls_in(content)))
    return found


def _shown(content: Sequence[Any]) -> str:
    lines = []
    for block in content:
        lines += [as_text(get(block, name)) for name in ("text", "json") if get(block, name)]
        lines += [f"[{name}]" for name in _ATTACHMENTS if get(block, name)]
    return "\n".join(lines)
