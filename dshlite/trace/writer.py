"""Write one run's records to a trace file, which other runs may share."""

from __future__ import annotations

import os
import sys
import time
from _thread import allocate_lock
from collections.abc import Callable
from io import FileIO

from ..redaction import keep_environment_keys_secret
from ..text.display import visible
from .appending import append, open_for_lines
from .encoding import encode
from .reader import FORMAT_VERSION
from .scope import Record

_OPENING = b'{"type":"run"'  # of every trace


class Trace:
    """The records of one run. With no `path` they go to `listener` alone.

    Each is on disk when `write` returns, so it outlives a `kill -9`, unless `batch` is raised.
    """

    def __init__(
        self,
        path: str | None,
        header: Record,
        listener: Callable[[Record, bytes], None] | None = None,
    ) -> None:
        keep_environment_keys_secret()
        self.path = path and os.path.abspath(path)  # tests may change directory
        self.batch = 1  # how many records are written at a time
        self._run = os.urandom(6).hex()
        self._began = time.perf_counter()
        self._unwritten_header: Record | None = {
            "type": "run",
            "run": self._run,
            "format_version": FORMAT_VERSION,
            "started": round(time.time(), 3),
            "folder": os.getcwd(),
            **header,
        }
        self._listener = listener
        self._lock = allocate_lock()
        self._file: FileIO | None = None
        self._lines: list[bytes] = []
        self._closed = False

    def start(self, **facts: object) -> None:
        """Write the run's own record, unless it is written. The first `write` does so too."""
        with self._lock:
            self._start(**facts)

    def write(self, record: Record) -> None:
        record["run"] = self._run
        with self._lock:
            if self._closed:  # by now the test is an abandoned one, and has been reported
                return
            if self._unwritten_header:
                self._start()
            self._add(record)

    def write_test(
        self, id: str, index: int, outcome: str, duration: float, facts: Record
    ) -> Record:
        """Write the record of a test or case that has ended, and return it."""
        record = {
            "type": "test",
            "run": self._run,
            "id": id,
            "index": index,
            "at": round(time.perf_counter() - self._began, 4),
            "outcome": outcome,
            "duration": round(duration, 4),
            **facts,
        }
        self.write(record)
        return record

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._flush()
            if self._file:
                self._file.close()

    def _start(self, **facts: object) -> None:
        if header := self._unwritten_header:
            self._unwritten_header = None
            self._add({**header, **facts})

    def _add(self, record: Record) -> None:
        if not (self.path or self._listener):
            return
        line = encode(record)
        if self.path:
            self._lines.append(line)
            if len(self._lines) >= self.batch:
                self._flush()
        if self._listener:
            self._listener(record, line)

    def _flush(self) -> None:
        lines, self._lines = self._lines, []
        if not (lines and self.path):
            return
        try:
            if self._file is None:
                if holds_other_data(self.path):
                    raise ValueError("the file holds something else")
                self._file = open_for_lines(self.path)
            append(self._file, b"\n".join(lines) + b"\n")
        except (OSError, ValueError) as error:
            report_lost_trace(self.path, error)
            self.path = None


def report_lost_trace(path: str, error: Exception) -> None:
    cause = getattr(error, "strerror", None) or error
    print(
        visible(f"dshlite: cannot write the trace {path}: {cause}.")
        + " Verdicts are not affected; name another file with --trace or DSH_TRACE.",
        file=sys.__stderr__,
    )


def holds_other_data(path: str) -> bool:
    """Whether appending a trace to `path` would spoil a file that is not one."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(len(_OPENING)).strip()
    return not _OPENING.startswith(start)  # a start that is shorter is still being written
