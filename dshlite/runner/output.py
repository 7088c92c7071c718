"""While tests overlap, keep what each one prints with that test."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..trace import scope
from .entry import Entry


@contextmanager
def output_kept_with_tests(buffered: bool) -> Iterator[None]:
    """With `buffered`, what is printed outside tests is dropped, as under unittest's -b."""
    with _routed("stdout", buffered), _routed("stderr", buffered):
        yield


@contextmanager
def _routed(name: str, buffered: bool) -> Iterator[None]:
    original, router = getattr(sys, name), _Router(name, buffered)
    setattr(sys, name, router)
    try:
        yield
    finally:
        # An app may have wrapped the stream's buffer anew. Dropping its wrapper would close that.
        if getattr(sys, name) is router:
            setattr(sys, name, original)


class _Router:
    """Stands in for a standard stream, and gives what a test writes to that test's entry."""

    def __init__(self, name: str, buffered: bool) -> None:
        self._name = name
        self._buffered = buffered
        self._stream = io.StringIO() if buffered else getattr(sys, name)

    def write(self, text: str) -> int:
        entry = self._entry()
        if entry and isinstance(text, str):
            entry.output.append((self._name, text))
        else:
            self._stream.write(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def getvalue(self) -> str:
        """As under unittest's -b, where the streams are `StringIO`s."""
        self._stream.getvalue()  # without -b, this raises as it would under unittest
        entry = self._entry()
        output = entry.output if entry else []
        return "".join(text for name, text in output if name == self._name)

    def _entry(self) -> Entry | None:
        """A fixture runs alone, so its output can go straight through unless -b holds it back."""
        running = scope.current()
        if isinstance(running, Entry) and (running.test or self._buffered):
            return running
        return None

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
