"""A request and a reply in plain terms, whichever library carries them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..dialects.routes import is_model_path
from ..llm.bodies import HttpReply
from .compression import decompressed


class Request(NamedTuple):
    method: str
    url: str
    headers: list[tuple[str, str]]
    body: bytes  # always whole if it `may_be_a_call`; otherwise only if it was at hand

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    def holds(self, text: str) -> bool:
        fields = [self.url, *(value for _, value in self.headers)]
        return any(text in field for field in fields) or text.encode() in self.body

    def parsed_body(self) -> Any:
        encodings = [value for name, value in self.headers if name.lower() == "content-encoding"]
        try:
            return json.loads(decompressed(self.body, ",".join(encodings)))
        except Exception:  # no JSON, too deep, or wrongly compressed
            return None


def may_be_a_call(method: str, url: str) -> bool:
    return method.upper() == "POST" and is_model_path(urlsplit(url).path)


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


def pieces_of(reply: HttpReply) -> list[bytes]:
    """A stream's events one by one, as they came live: an app may parse each piece alone."""
    if "event-stream" in reply.content_type:
        return re.split(rb"(?<=\n\n)(?=.)", reply.body)
    return reply.body.splitlines(keepends=True) if "ndjson" in reply.content_type else [reply.body]
