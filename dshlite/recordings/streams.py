"""Store a stream's events with the fields that all of them repeat written once."""

from __future__ import annotations

from ..dialects.shapes import Event, Json


def packed(events: list[Event]) -> Json:
    objects = [event for event in events if isinstance(event, dict)]
    first = objects[0] if len(objects) > 1 else {}
    shared = {
        name: value
        for name, value in first.items()
        if all(name in event and event[name] == value for event in objects)
    }

    def own_part(event: Event) -> Event:
        if not isinstance(event, dict):
            return event
        return {name: value for name, value in event.items() if name not in shared}

    return {"in_every_event": shared, "events": [own_part(event) for event in events]}


def unpacked(stream: Json) -> list[Event]:
    shared = stream["in_every_event"]
    return [{**shared, **event} if isinstance(event, dict) else event for event in stream["events"]]
