"""The two text framings of a stream: server-sent events, and one JSON object a line."""

from __future__ import annotations

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from .shapes import Event, Json, get

DONE = "[DONE]"  # the last event of an OpenAI chat stream


def read_sse(pieces: Iterable[bytes]) -> Iterator[Event]:
    for data, is_error in _sse_data(pieces):
        if data == DONE:
            yield DONE
            return
        yield _error_event(data) if is_error else _object(data)


def _sse_data(pieces: Iterable[bytes]) -> Iterator[tuple[str, bool]]:
    """Each event's data, and whether it is marked as an error."""
    data: list[str] = []
    is_error = False
    for line, is_whole in _lines(pieces):
        field, _, value = (part.strip() for part in line.partition(":"))
        if not is_whole and value != DONE:
            break
        if field == "error" or (field, value) == ("event", "error"):
            is_error = True
        if field in ("data", "error") and value:
            data.append(value)
        elif line.startswith("{"):  # a proxy that fails midway writes plain JSON
            data.append(line)
        elif not line and (data or is_error):
            yield "\n".join(data), is_error
            data, is_error = [], False
    for each in data:  # some servers leave out the blank lines
        yield each, is_error


def _error_event(data: str) -> Json:
    try:
        event = _object(data)
    except ValueError:
        return {"error": data or "error"}
    return event if event.get("error") or event.get("type") == "error" else {"error": event}


def write_sse(events: Iterable[Event], *, named: bool = False) -> bytes:
    """With `named`, each event's type is also its name, without which Anthropic's SDK skips it."""
    lines = []
    for event in events:
        if named and event != DONE:
            lines.append(f"event: {get(event, 'type') or 'error'}\n")
        lines.append(f"data: {DONE if event == DONE else json.dumps(event)}\n\n")
    return "".join(lines).encode()


def read_json_lines(pieces: Iterable[bytes]) -> Iterator[Event]:
    for line, is_whole in _lines(pieces):
        try:
            if line:
                yield _object(line)
        except ValueError:
            if is_whole:
                raise


def write_json_lines(events: Iterable[Event]) -> bytes:
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def _lines(pieces: Iterable[bytes]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether its end arrived. Split as bytes, since the text may hold U+2028."""
    unfinished: list[bytes] = []
    for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield _decoded([*unfinished, end]), True
            unfinished = []
        unfinished.append(rest)
    yield _decoded(unfinished), False


def _decoded(parts: list[bytes]) -> str:
    return b"".join(parts).removeprefix(BOM_UTF8).strip().decode("utf-8", "replace")


def _object(data: str) -> Json:
    event = json.loads(data)
    if not isinstance(event, dict):
        raise ValueError(f"an event is not a JSON object: {data[:40]!r}")
    return event
