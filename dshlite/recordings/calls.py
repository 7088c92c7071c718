"""A model call as values: the request, the reply, and the ways in which a call can end."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

from ..dialects.shapes import Event, Json
from ..dialects.wire import CHAT as CHAT
from ..dialects.wire import EMBEDDINGS as EMBEDDINGS
from ..dialects.wire import OTHER as OTHER
from ..dialects.wire import RAW as RAW

# The kinds of call, besides those that a route can be.
JUDGE = "judge"
HTTP = "http"  # a request to a host that --record-host names
OPENAI = "openai"  # the dialect of our own client

# How a call can end without a whole answer. The app must meet the same when it is played.
ERROR = "error"  # the service said so
UNREACHABLE = "unreachable"
BROKEN = "broken"  # the connection was lost, before the reply or within it
TIMEOUT = "timeout"
LEFT = "left"  # the app stopped reading
CANCELLED = "cancelled"
GIVEN_UP = (LEFT, CANCELLED)  # by the app, so they are no fault of the service
ENDINGS = (ERROR, UNREACHABLE, BROKEN, TIMEOUT, *GIVEN_UP)

# What reading a body of the wrong shape may raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error)


class Model(NamedTuple):
    name: str | None
    is_default: bool = False  # the code did not name it
    must_match: bool = True  # or else the variable that named it may be unset offline


class Request(NamedTuple):
    kind: str  # CHAT, JUDGE, EMBEDDINGS, OTHER or HTTP
    body: Json
    model: Model
    dialect: str = OPENAI
    streams: bool = False
    on_bedrock: bool = False  # so its stream comes in Bedrock's frames

    def with_model(self, name: str | None) -> Request:
        body = {**self.body, "model": name} if "model" in self.body else self.body
        return self._replace(body=body, model=self.model._replace(name=name))


class Reply(NamedTuple):
    body: Any  # whole, also if it was streamed
    events: list[Event] | None = None  # of a stream that an app read, and must get again
    ending: str | None = None  # if it has one, the body is raw, with the status 0 for no reply


def stored_fault(reply: Reply) -> Json:
    """A call that ended without a whole answer, as a recording or a trace holds it."""
    stream = packed(reply.events) if reply.events else {}
    return {"ending": reply.ending, "body": reply.body, **stream}


def packed(events: list[Event]) -> Json:
    """A stream as it is stored, with the fields that all its events repeat written once."""
    objects = [event for event in events if isinstance(event, dict)]
    first = objects[0] if len(objects) > 1 else {}
    shared = {
        name: value
        for name, value in first.items()
        if all(name in event and event[name] == value for event in objects)
    }

    def own_part(event: Json) -> Json:
        return {name: value for name, value in event.items() if name not in shared}

    rest = [own_part(event) if isinstance(event, dict) else event for event in events]
    return {"in_every_event": shared, "events": rest}


def unpacked(stream: Json) -> list[Event]:
    shared = stream["in_every_event"]
    return [{**shared, **event} if isinstance(event, dict) else event for event in stream["events"]]
