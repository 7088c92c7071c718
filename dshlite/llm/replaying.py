"""For --replay: give a request the model and the parameters that the test's record shows."""

from __future__ import annotations

import json

from ..dialects.shapes import Json
from ..recordings.calls import Request, storable
from ..redaction import MASK

# A replay keeps today's conversation and takes everything else from the record.
_CONTENT_FIELDS = ("messages", "tools", "input")


def with_recorded_settings(request: Request, records: list[Json]) -> Request:
    """Follow the recorded call with this content, or else the next, and take it from `records`."""
    content = {name: request.body[name] for name in _CONTENT_FIELDS if name in request.body}
    as_traced = storable(request._replace(body=content)).items()
    alike = [call for call in records if _is_like(call, request)]
    with_same_content = [call for call in alike if as_traced <= call["request"].items()]
    of_the_test = [call for call in alike if call.get("test", True)]  # not a fixture's
    chosen = next(iter(with_same_content or of_the_test), None)
    if chosen is None:
        return request
    if chosen in of_the_test and len(of_the_test) > 1:  # the last also serves any further calls
        records.remove(chosen)
    recorded = chosen["request"]
    settings = {name: recorded[name] for name in recorded if name not in _CONTENT_FIELDS}
    for name in [name for name in settings if MASK in json.dumps(settings[name])]:
        settings[name] = request.body.get(name)  # the record does not hold its credential
    name = settings.get("model") or request.model.name
    body = {**settings, **content, "model": name}
    return request._replace(body=body, streams=bool(body.get("stream"))).with_model(name)


def _is_like(call: Json, request: Request) -> bool:
    is_clients = bool(call.get("request")) and not call.get("captured")
    return is_clients and call.get("kind") == request.kind
