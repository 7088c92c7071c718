"""A loopback URL through which an app's own SDK gets the trace, limiter, retries and recordings."""

from __future__ import annotations

import base64
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ...dialects.openai_stream import Json
from ...errors import ConfigError, ModelError
from ...redaction import redact
from ...trace import scope
from .. import session
from ..bodies import embedding_rows
from ..http.endpoint import EMBEDDINGS
from .loopback import Loopback, Outgoing, failure, success

if TYPE_CHECKING:
    from ..client import Client


@contextmanager
def gateway(client: Client) -> Iterator[str]:
    running = scope.current()
    # A gateway that a fixture opened serves whichever test is running.
    owner = running if running and running.test is not None else None
    unrecorded: list[ModelError] = []
    server = Loopback(partial(_forward, client, owner, unrecorded))
    try:
        yield server.url
    finally:
        server.close()
    if unrecorded:  # the app hid it, so the test has checked a fallback and not the model
        raise unrecorded[0]


def _forward(
    client: Client,
    owner: scope.Scope | None,
    unrecorded: list[ModelError],
    route: str,
    request: Json,
    headers: dict[str, str],
) -> Outgoing:
    """Send the app's body as it is. Its headers, and so its own key, go no further."""
    try:
        with scope.within(owner):
            if route == EMBEDDINGS:
                return success(_embeddings(client, request), request)
            return success(client._call("chat", request).response, request)
    except ModelError as error:
        if session.current().player:
            unrecorded.append(error)
        status = error.status or 0
        return failure(status if status >= 400 else 502, str(error), code=error.code)
    except Exception as error:
        cause = "" if isinstance(error, ConfigError) else f"{type(error).__name__}: "
        return failure(400, redact(f"{cause}{error}"))


def _embeddings(client: Client, request: Json) -> Json:
    inputs = request["input"]
    is_one = isinstance(inputs, str) or isinstance(inputs[0], int)  # a text, or a text's tokens
    plain = {name: value for name, value in request.items() if name != "encoding_format"}
    body = client._call("embeddings", {**plain, "input": [inputs] if is_one else inputs}).response
    if request.get("encoding_format") != "base64":
        return body
    vectors = [row["embedding"] for row in body["data"]]
    packed = [base64.b64encode(struct.pack(f"<{len(each)}f", *each)).decode() for each in vectors]
    return {**body, "data": embedding_rows(packed)}
