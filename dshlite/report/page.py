"""Put a page together from the files in `pages/`, as one file that needs no network.

Its script puts all text in as text nodes, never as markup, and is the only script that may run.
"""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pkgutil import get_data

from ..trace.encoding import encode
from ..trace.records import Json

_SHARED_SCRIPTS = ("dom.js", "evidence.js", "address.js", "list.js")


def render_page(
    kind: str, scripts: Iterable[str], summary: Json, rows: Iterable[Json]
) -> Iterator[bytes]:
    """`kind` names the page, and the file that holds its header."""
    script = b"\n".join(map(_asset, (*_SHARED_SCRIPTS, *scripts)))
    parts = {
        b"@KIND@": kind.encode(),
        b"@DIGEST@": b64encode(sha256(script).digest()),
        b"@STYLE@": _asset("page.css"),
        b"@HEADER@": _asset(f"{kind}.html"),
        b"@SCRIPT@": script,
    }
    page = _asset("page.html")
    for place, part in parts.items():
        page = page.replace(place, part)
    before, after = page.split(b"@DATA@")
    yield before + b"[" + _inert(summary)
    for row in rows:
        yield b",\n" + _inert(row)
    yield b"]" + after


def _asset(name: str) -> bytes:
    # Browsers hash a script with its line ends as \n, however git checked it out.
    return (get_data(__package__, f"pages/{name}") or b"").replace(b"\r\n", b"\n")


def _inert(value: object) -> bytes:
    """JSON that cannot end the element that holds it."""
    return encode(value).replace(b"<", b"\\u003c")
