"""A model call as values: who made it, the request and the reply."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from ..dialects.embeddings import embeddings_body, texts_in, vectors_in
from ..dialects.routes import CHAT as CHAT
from ..dialects.routes import EMBEDDINGS as EMBEDDINGS
from ..dialects.routes import OTHER as OTHER
from ..dialects.routes import RAW as RAW
from ..dialects.shapes import Event, Json
from ..dialects.wire import answer_of, assemble
from ..redaction import KEY_MARK, mask_fields, redact, rewrite, without_signing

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

_FILE_FIELDS = ("data", "bytes", "images", "file_data")  # where the dialects put bare base64
_SHORTEST_FILE = 256


class Owner(NamedTuple):
    """The test, case or fixture that made a call. Outside all of them, every field is None."""

    test: str | None = None
    fixture: str | None = None
    case_file: str | None = None  # under `eval`, since every case file may have a `case-1`
    file: str | None = None  # the test's, from the folder of recordings; older ones name none

    @property
    def name(self) -> str | None:
        return self.test or self.fixture

    @property
    def has_an_end(self) -> bool:
        return bool(self.name) and not self.is_an_import

    @property
    def is_an_import(self) -> bool:
        """A module's top-level code, whose end no runner announces."""
        return (self.fixture or "").startswith("import (")


NOBODY = Owner()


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

    @property
    def is_for_vectors(self) -> bool:
        """Whether it can be split into one request for each text."""
        return self.kind == EMBEDDINGS and self.dialect == OPENAI

    def with_model(self, name: str | None) -> Request:
        body = {**self.body, "model": name} if "model" in self.body else self.body
        return self._replace(body=body, model=self.model._replace(name=name))


class Reply(NamedTuple):
    body: Any  # whole, also if it was streamed
    events: list[Event] | None = None  # of a stream that an app read, and must get again
    ending: str | None = None  # if it has one, the body is raw, with the status 0 for no reply

    @classmethod
    def of_stream(cls, dialect: str, events: list[Event]) -> Reply:
        return cls(assemble(dialect, events), events)


def masked(reply: Reply) -> Reply:
    """The reply as it may be stored, with a mark for each key on which a leak check still fails."""

    def without_keys(text: str) -> str:
        return str(redact(text, KEY_MARK))

    events = reply.events and rewrite(reply.events, without_keys)
    return Reply(rewrite(reply.body, without_keys), events, reply.ending)


def stored_fault(reply: Reply) -> Json:
    """A call that ended without a whole answer, as a recording or a trace holds it."""
    stream = packed(reply.events) if reply.events else {}
    return {"ending": reply.ending, "body": reply.body, **stream}


def read_fault(stored: Json) -> Reply:
    if stored["ending"] not in ENDINGS:
        raise ValueError(f"it has the unknown ending {stored['ending']!r}")
    answer_of(RAW, stored["body"])  # raises here, and not in the middle of a test
    events = unpacked(stored) if "events" in stored else None
    return Reply(stored["body"], events, stored["ending"])


def split(request: Request) -> list[Request]:
    """Texts are embedded in batches that depend on which test came first, so each counts alone."""
    if not request.is_for_vectors:
        return [request]
    return [request._replace(body={**request.body, "input": t}) for t in texts_in(request.body)]


def unsplit(request: Request) -> Request:
    """The request under which a failed call is stored. A batch of texts fails as a whole."""
    return request._replace(kind=OTHER, dialect=RAW) if request.is_for_vectors else request


def split_with_reply(request: Request, reply: Reply) -> Iterator[tuple[Request, Reply]]:
    if not request.is_for_vectors:
        yield request, masked(reply)
        return
    parts = split(request)
    for part, vector in zip(parts, vectors_in(reply.body, len(parts))):
        yield part, vector_reply(vector)


def vector_reply(vector: list[float]) -> Reply:
    return Reply({"embedding": vector})


def joined(request: Request, replies: list[Reply]) -> Reply:
    """The reply to `request`, from those to the parts that `split` made of it."""
    if not request.is_for_vectors or any(reply.ending for reply in replies):
        return replies[0]
    return Reply(embeddings_body([reply.body["embedding"] for reply in replies], request.body))


def storable(request: Request) -> Json:
    """The request's body as a trace or a recording may hold it."""
    body: Json = mask_fields(without_files(request.body), request.dialect != RAW)
    return body


def without_files(value: Any, field: str = "") -> Any:
    """A copy of a request's body with a digest for each inline file, and no link's signing."""
    if isinstance(value, dict):
        return {name: without_files(item, name) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [without_files(item, field) for item in value]
    if not isinstance(value, str):
        return value
    if value.startswith("data:") and ";base64," in value[:100]:
        return f"{value.partition(';base64,')[0]};{_digest_of_file(value)}"
    may_be_file = field in _FILE_FIELDS and len(value) >= _SHORTEST_FILE
    if may_be_file and re.fullmatch(r"[\w+/=-]+", value, re.ASCII):
        return _digest_of_file(value)
    return without_signing(value)


def _digest_of_file(text: str) -> str:
    return f"sha256,{sha256(text.encode('utf-8', 'replace')).hexdigest()[:32]}"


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
