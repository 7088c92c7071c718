"""Undo a body's Content-Encoding. A body that stops early gives what it holds so far."""

from __future__ import annotations

import zlib
from contextlib import suppress
from importlib import import_module
from typing import Any

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


def decompressed(body: bytes, encodings: str) -> bytes:
    for encoding in reversed(encodings.lower().replace(",", " ").split()):
        if encoding in ("gzip", "x-gzip", "deflate"):
            body = _inflated(body)
        elif encoding == "br":
            body = _loaded(encoding, "brotli", "brotlicffi").Decompressor().process(body)
        elif encoding == "zstd":
            body = _unzstd(body)
        # Like the HTTP libraries, take any other name to mean no encoding.
    return body


def _inflated(body: bytes) -> bytes:
    try:
        return zlib.decompressobj(_GZIP_OR_ZLIB).decompress(body)
    except zlib.error:  # some servers send "deflate" without its header
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(body)


def _unzstd(body: bytes) -> bytes:
    library = _loaded("zstd", "compression.zstd", "backports.zstd", "zstandard")
    frames = []
    while body:
        reader = library.ZstdDecompressor()
        if library.__name__ == "zstandard":
            reader = reader.decompressobj()
        frames.append(reader.decompress(body))
        body = reader.unused_data
    return b"".join(frames)


def _loaded(encoding: str, *libraries: str) -> Any:
    """An HTTP library accepts an encoding only if one of these is installed."""
    for library in libraries:
        with suppress(ImportError):
            return import_module(library)
    raise ValueError(
        f"the body is compressed with {encoding}, and no library for that is installed"
    )
