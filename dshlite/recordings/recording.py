"""One stored call, and the form of a request by which it is found."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from ..dialects.credentials import without_masked
from ..dialects.shapes import Json
from ..dialects.volatile import without_volatile
from ..redaction import KEY_MARK, MASK, redact
from .calls import EMBEDDINGS, OPENAI, Owner, Reply, Request, storable
from .ignoring import Outline, Rules, outline

VERSION = 3


@dataclass(eq=False)
class Recording:
    owner: Owner
    request: Request  # as `stable` gives it
    reply: Reply
    ignore: Rules = ()
    now: Sequence[str] = ()  # the request's dates and times that were current when it was made
    file: str | None = None  # None if it is new, or comes from a trace
    version: int = VERSION
    is_outdated: bool = False  # its file must be written anew, as for a credential in it

    @cached_property
    def outline(self) -> Outline:
        return outline(self.request.body, self.ignore)

    @cached_property
    def call(self) -> tuple[str | None, str]:
        """Equal for the recordings of one request."""
        return self.request.model.name, key_of(self.request, self.outline.body)


def stable(request: Request) -> Request:
    """A copy without keys, files, the model's name, and what changes from run to run."""
    given = {name: value for name, value in storable(request).items() if value is not None}
    given.pop("model", None)
    return request._replace(body=without_volatile(redact(given)))


def key_of(request: Request, body: Json) -> str:
    """Equal for requests that one recording answers. `body` is the request's, or its outline."""
    # Only in OpenAI's dialect can a whole reply be played as a stream.
    streams = request.streams and request.dialect != OPENAI
    matched = [request.dialect, request.kind == EMBEDDINGS, streams, without_masked(body)]
    text = json.dumps(matched, sort_keys=True)
    return text.replace(KEY_MARK, MASK)  # a prompt may quote a stored reply


def digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
