"""The binary framing of Bedrock's streams. An event is `{its type: its payload}`, as in boto3.

A frame is its own length, the headers' length and a checksum of these two; then the headers, the
JSON payload and a checksum of all that went before.
"""

from __future__ import annotations

import json
import struct
from base64 import b64decode, b64encode
from binascii import crc32
from collections.abc import Iterable, Iterator

from .shapes import Event

_PRELUDE_SIZE = 12
_CHECKSUM_SIZE = 4
_STRING = 7  # the type of a header's value; Bedrock sends no other


def read_frames(pieces: Iterable[bytes]) -> Iterator[Event]:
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
    headers = (
        _header(f":{kind}-type", name)
        + _header(":content-type", "application/json")
        + _header(":message-type", kind)
    )
    content = headers + json.dumps(payload).encode()
    sizes = struct.pack(">II", _PRELUDE_SIZE + len(content) + _CHECKSUM_SIZE, len(headers))
    return _with_checksum(_with_checksum(sizes) + content)


def _header(name: str, value: str) -> bytes:
    data = value.encode()
    return bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING, len(data)) + data


def _with_checksum(data: bytes) -> bytes:
    return data + struct.pack(">I", crc32(data))
