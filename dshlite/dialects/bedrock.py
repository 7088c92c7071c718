"""Bedrock's Converse API. A block has no `type`: its one key says what it is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..answer import ENDED_EARLY, Answer
from . import shapes
from .shapes import Event, Json, Turn, as_text, build_answer, get, listed, read_arguments, turns_in


def read(response: object) -> Answer:
    content = _blocks(get(response, "output", "message", "content"))
    return build_answer(response, content, get(response, "stopReason"))


def has_its_blocks(message: object) -> bool:
    return any(isinstance(one, Mapping) and "type" not in one for one in listed(message, "content"))


def read_message(message: object) -> Answer:
    """Read one turn of a conversation's history."""
    return build_answer(message, _blocks(get(message, "content")), None)


def turns(request: Json) -> list[Turn]:
    found = turns_in("system", _blocks(request.get("system")))
    for message in listed(request, "messages"):
        found += turns_in(get(message, "role"), _blocks(get(message, "content")))
    return found


def _blocks(content: object) -> list[Json]:
    """The content as typed blocks. Tool calls come last, since the text around one runs on."""
    said, calls = [], []
    for block in listed(content):
        for piece in (block, *listed(block, "citationsContent", "content")):
            if text := get(piece, "text") or as_text(get(piece, "json")):
                said.append({"type": "text", "text": text})
        said += [{"type": name} for name in shapes.ATTACHMENTS if get(block, name)]
        if thought := get(block, "reasoningContent", "reasoningText"):
            said.append({"type": "thinking", "thinking": get(thought, "text")})
        if result := get(block, "toolResult"):
            inside, call_id = _blocks(get(result, "content")), get(result, "toolUseId")
            said.append({"type": "tool_result", "content": inside, "tool_use_id": call_id})
        if use := get(block, "toolUse"):
            calls.append({"type": "tool_use", "function": use, "id": get(use, "toolUseId")})
    return said + calls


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
    content = [_joined(pieces[index]) for index in sorted(pieces)]
    return {"output": {"message": {"role": "assistant", "content": content}}, **response}


def _joined(pieces: list[Json]) -> Json:
    def joined(*path: str) -> str:
        return "".join(get(piece, *path) or "" for piece in pieces)

    if use := get(pieces[0], "toolUse"):
        return {"toolUse": {**use, "input": read_arguments(joined("toolUse", "input"))}}
    if get(pieces[0], "reasoningContent"):
        thought = {name: joined("reasoningContent", name) for name in ("text", "signature")}
        return {"reasoningContent": {"reasoningText": thought}}
    return {"text": joined("text")}
