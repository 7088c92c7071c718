"""How a stream's events are framed: as server-sent events, JSON lines, or Bedrock's binary frames.

A reader takes the bytes in any pieces, and drops half an event at the end.
"""

from __future__ import annotations

import json
import struct
from base64 import b64decode, b64encode
from binascii import crc32
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from .shapes import Event, Json, get

DONE = "[DONE]"  # the last event of an OpenAI chat stream

# A frame is its own length, the headers' length and a checksum of these two; then the headers, the
# JSON payload and a checksum of all that went before.
_PRELUDE_SIZE, _CHECKSUM_SIZE = 12, 4
_STRING = 7  # the type of a header's value; Bedrock sends no other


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


def read_frames(pieces: Iterable[bytes]) -> Iterator[Event]:
    """Each event is `{its type: its payload}`, as in boto3."""
    unread = bytearray()
    for piece in pieces:
        unread += piece
        while len(unread) >= _PRELUDE_SIZE:
            size, headers_size, checksum = struct.unpack_from(">III", unread)
            if checksum != crc32(unread[:8]) or size < _PRELUDE_SIZE + _CHECKSUM_SIZE:
                raise ValueError("a frame of the event stream is damaged")
            if len(unread) < size:
                break
            content = bytes(unread[_PRELUDE_SIZE : size - _CHECKSUM_SIZE])
            del unread[:size]
            headers = _read_headers(content[:headers_size])
            name = headers.get(":event-type") or headers.get(":exception-type") or "error"
            yield {name: json.loads(content[headers_size:] or json.dumps(headers))}


def unwrapped(frame: Event) -> Event:
    """InvokeModel wraps each event of the model's own dialect in a `chunk`."""
    ((name, payload),) = frame.items()
    if name == "chunk":
        return json.loads(b64decode(payload["bytes"]))
    return {"error": {"code": name, "message": payload.get("message")}}


def wrapped(event: Event) -> Event:
    return {"chunk": {"bytes": b64encode(json.dumps(event).encode()).decode()}}


def _read_headers(data: bytes) -> dict[str, str]:
    headers = {}
    while data:
        name_end = 1 + data[0]
        value_start = name_end + 3  # after the value's type and its length
        value_end = value_start + int.from_bytes(data[name_end + 1 : value_start], "big")
        headers[data[1:name_end].decode()] = data[value_start:value_end].decode()
        data = data[value_end:]
    return headers


def write_frames(events: Iterable[Event]) -> bytes:
    return b"".join(_frame(name, payload) for event in events for name, payload in event.items())


def _frame(name: str, payload: object) -> bytes:
    kind = "exception" if name.endswith("Exception") else "event"
    fields = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    headers = b""
    for field, value in fields.items():
        headers += bytes([len(field)]) + field.encode()
        headers += struct.pack(">BH", _STRING, len(value.encode())) + value.encode()
    content = headers + json.dumps(payload).encode()
    sizes = struct.pack(">II", _PRELUDE_SIZE + len(content) + _CHECKSUM_SIZE, len(headers))
    return _with_checksum(_with_checksum(sizes) + content)


def _with_checksum(data: bytes) -> bytes:
    return data + struct.pack(">I", crc32(data))
