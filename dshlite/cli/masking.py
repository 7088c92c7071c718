"""Keep keys off the console, whoever prints them."""

from __future__ import annotations

import atexit
import sys
from contextlib import suppress
from typing import Any

from ..redaction import keep_environment_keys_secret, redact, unfinished_secret


def mask_console() -> None:
    """From now on, mask whatever is written to standard output and standard error.

    The mask goes on each stream's buffer, in place. So it also covers a log handler or a new
    wrapper that holds on to the stream, and the stream stays the object that it was.
    """
    for stream in (sys.stdout, sys.stderr):
        buffer: Any = getattr(stream, "buffer", None)
        if hasattr(buffer, "__dict__") and "write" not in vars(buffer):
            buffer.write = _MaskedWrite(buffer.write)
    atexit.register(flush_console)  # registered early, so that it runs after the tests' own


def flush_console() -> None:
    """Write out everything, including what was held back in case it began a key."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError, AttributeError):  # closed, or replaced by a test
            stream.flush()  # type: ignore[union-attr]
            stream.buffer.write.release()  # type: ignore[union-attr]
            stream.flush()  # type: ignore[union-attr]


class _MaskedWrite:
    def __init__(self, write: Any) -> None:
        self._write = write
        self._held = ""  # a streamed reply is printed in pieces, which may split a key

    def __call__(self, data: Any) -> int:
        keep_environment_keys_secret()  # an app may load its keys at any time, as from a .env file
        given = bytes(memoryview(data))
        held, self._held = self._held, ""
        text = redact(held + given.decode("utf-8", "surrogateescape"))
        safe = len(text) - unfinished_secret(text)
        self._held += text[safe:]
        self._send(text[:safe])
        return len(given)

    def release(self) -> None:
        held, self._held = self._held, ""
        self._send(held)

    def _send(self, text: str) -> None:
        data = text.encode("utf-8", "surrogateescape")  # the bytes as they came, in any encoding
        while data:  # under `python -u` a write may take only a part
            data = data[self._write(data) or 0 :]
