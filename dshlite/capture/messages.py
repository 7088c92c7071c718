"""A request and a reply in plain terms, whichever library carries them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..llm.bodies import HttpReply
from .compression import decompressed


class Request(NamedTuple):
    method: str
    url: str  # of its target, also if it goes through a proxy
    headers: list[tuple[str, str]]
    body: bytes | None = None  # None if it is a stream that has not been read
    is_for_unix_socket: bool = False

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    def header(self, name: str) -> str:
        return ",".join(value for field, value in self.headers if field.lower() == name)

    def holds(self, text: str) -> bool:
        fields = [self.url, *(value for _, value in self.headers)]
        return any(text in field for field in fields) or text.encode() in (self.body or b"")

    def plain_body(self) -> bytes:
        with suppress(Exception):  # wrongly compressed
            return decompressed(self.body or b"", self.header("content-encoding"))
        return self.body or b""


def parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def joined_url(scheme: str, host: str, port: int | None, target: str) -> str:
    if not target.startswith("/"):  # a request to a proxy holds the whole URL
        return target
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    is_usual = port in (None, {"http": 80, "https": 443}.get(scheme))
    return f"{scheme}://{host}{target}" if is_usual else f"{scheme}://{host}:{port}{target}"


def as_text(headers: Iterable[tuple[Any, Any]]) -> list[tuple[str, str]]:
    """Headers as plain text, whichever way a library holds them."""

    def text(value: object) -> str:
        return value.decode("latin-1") if isinstance(value, bytes) else str(value)

    return [(text(name), text(value)) for name, value in headers]


def headers_of(reply: HttpReply) -> list[tuple[str, str]]:
    others = [field for field in reply.headers.items() if field[0].lower() != "content-type"]
    return [("Content-Type", reply.content_type), *others]


def pieces_of(reply: HttpReply) -> list[bytes]:
    """A stream's events one by one, as they came live: an app may parse each piece alone."""
    if "event-stream" in reply.content_type:
        return re.split(rb"(?<=\n\n)(?=.)", reply.body)
    return reply.body.splitlines(keepends=True) if "ndjson" in reply.content_type else [reply.body]
