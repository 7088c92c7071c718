"""OpenAI's Responses API, which gives messages, reasoning and tool calls as one list of items."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..answer import ENDED_EARLY, Answer
from . import shapes
from .openai import turn_of
from .shapes import Event, Json, Turn, build_answer, get, listed

_STATUSES = ("completed", "incomplete", "failed", "cancelled", "in_progress", "queued")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def read(response: object) -> Answer:
    return _read(listed(response, "output"), finish_reason_of(response), response)


def read_items(items: Sequence[Any]) -> Answer:
    """Read the items of one reply, taken out of their response."""
    statuses = [get(message, "status") for message in shapes.of_type(items, "message")]
    is_cut = "incomplete" in statuses or "in_progress" in statuses
    return _read(items, "incomplete" if is_cut else None, items)


def finish_reason_of(response: object) -> object:
    status = get(response, "status")
    known_status = status if status in _STATUSES else None  # an app's own says nothing of a cut
    return get(response, "incomplete_details", "reason") or known_status


def _read(items: Sequence[Any], finish_reason: object, response: object) -> Answer:
    messages = shapes.without_commentary(shapes.of_type(items, "message"))
    contents = [get(message, "content") for message in messages]
    return build_answer(
        response,
        "\n".join(filter(None, map(shapes.text_in, contents))),
        finish_reason,
        asides=[shapes.text_in(get(aside, "content")) for aside in shapes.commentary_in(items)],
        thoughts=shapes.thoughts_in(items),
        refusal="".join(map(shapes.refusal_in, contents)),
        tool_calls=shapes.calls_in(items),
    )


def assemble(events: Iterable[Event]) -> Json:
    """The last event holds the whole response. Without it, put together what did arrive."""
    response: Json = {"object": "response"}
    items: dict[int, Json] = {}
    fragments: dict[tuple[int, str], list[str]] = {}
    for event in events:
        kind, index = get(event, "type"), get(event, "output_index") or 0
        response.update(get(event, "response") or {})
        if kind in _LAST_EVENTS:
            # Some compatible services do not repeat the items here.
            return {**response, "output": response.get("output") or _output(items, fragments)}
        if kind in ("response.output_item.added", "response.output_item.done"):
            items[index] = event["item"]
        elif kind == "response.output_text.delta":
            fragments.setdefault((index, "text"), []).append(event["delta"])
        elif kind == "response.function_call_arguments.delta":
            fragments.setdefault((index, "arguments"), []).append(event["delta"])
    response.update(status="incomplete", incomplete_details={"reason": ENDED_EARLY})
    return {**response, "output": _output(items, fragments)}


def _output(items: dict[int, Json], fragments: dict[tuple[int, str], list[str]]) -> list[Json]:
    for (index, field), pieces in fragments.items():
        item = items.get(index, {"type": "message", "role": "assistant"})
        if field == "text":
            items[index] = {**item, "content": [{"type": "output_text", "text": "".join(pieces)}]}
        else:
            items[index] = {**item, "arguments": "".join(pieces)}
    return [items[index] for index in sorted(items)]


def turns(request: Json) -> list[Turn]:
    found = [Turn("system", shapes.shown(request.get("instructions")))]
    if isinstance(request.get("input"), str):
        found.append(Turn("user", request["input"]))
    for item in listed(request, "input"):
        if get(item, "role"):
            found.append(turn_of(item))
        elif shapes.is_call(item):
            found.append(Turn("assistant", "", [shapes.read_call(item)]))
        elif str(get(item, "type")).endswith("_output"):
            result = shapes.shown(get(item, "output"))
            found.append(Turn("tool", result, call_id=get(item, "call_id")))
    return found
