"""While tests overlap, keep each one's threads and printed output with that test."""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from ..trace import scope
from .entry import Entry


@contextmanager
def scopes_following_threads() -> Iterator[None]:
    """Have a thread or an executor's job work for the test that started it."""
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_in_scope(thread: Any) -> None:
        thread.run = _in_current_scope(thread.run)
        start(thread)

    def submit_in_scope(executor: Any, job: Any, /, *args: Any, **kwargs: Any) -> Any:
        return submit(executor, _in_current_scope(job), *args, **kwargs)

    _install(start_in_scope, submit_in_scope)
    try:
        yield
    finally:
        _install(start, submit)


def _install(start: Any, submit: Any) -> None:
    threading.Thread.start = start  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit  # type: ignore[method-assign]


def _in_current_scope(job: Callable[..., Any]) -> Callable[..., Any]:
    running = scope.current()
    if running is None or running.test is None:
        return job

    def scoped(*args: Any, **kwargs: Any) -> Any:
        with scope.within(running):
            return job(*args, **kwargs)

    return scoped


class _Router:
    """Stands in for a standard stream, and gives what a test writes to that test's entry."""

    def __init__(self, name: str, buffered: bool) -> None:
        self._name = name
        self._stream = io.StringIO() if buffered else getattr(sys, name)

    def write(self, text: str) -> int:
        running = scope.current()
        if isinstance(running, Entry) and isinstance(text, str):
            running.output.append((self._name, text))
        else:
            self._stream.write(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def getvalue(self) -> str:
        """As under unittest's -b, where the streams are `StringIO`s."""
        self._stream.getvalue()  # without -b, this raises as it would under unittest
        output = getattr(scope.current(), "output", ())
        return "".join(text for name, text in output if name == self._name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def output_kept_with_tests(buffered: bool) -> Iterator[None]:
    stdout: Any = _Router("stdout", buffered)
    stderr: Any = _Router("stderr", buffered)
    with redirect_stdout(stdout), redirect_stderr(stderr):
        yield
