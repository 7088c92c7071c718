"""Append one run's records to a trace file, which other processes may be appending to as well."""

from __future__ import annotations

import os
import sys
import time
from _thread import allocate_lock
from typing import TYPE_CHECKING

from ..redaction import keep_environment_keys_secret
from ..text.display import visible
from .encoding import encode
from .reader import FORMAT_VERSION, RUN_PREFIX

if TYPE_CHECKING:
    from collections.abc import Callable
    from io import FileIO
    from typing import Any

    from .scope import Record


class Trace:
    """The records of one run. With no `path` they go to `listener` alone.

    Each is on disk when `write` returns, so it outlives a `kill -9`, unless `batch` is raised.
    """

    def __init__(
        self, path: str | None, header: Record, listener: Callable[[Record], None] | None = None
    ) -> None:
        keep_environment_keys_secret()
        self.path = path and os.path.abspath(path)  # tests may change directory
        self.batch = 1
        self._run = os.urandom(6).hex()
        self._began = time.perf_counter()
        self._header: Record | None = {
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

    def start(self) -> None:
        """Write the run's own record. The first `write` does so too."""
        with self._lock:
            self._start()

    def write(self, record: Record) -> None:
        record["run"] = self._run
        with self._lock:
            if self._closed:  # by now the test is an abandoned one, and has been reported
                return
            if self._header:
                self._start()
            self._add(record)

    def write_test(self, id: str, index: int, outcome: str, duration: float, facts: Any) -> Record:
        record = {
            "type": "test",
            "id": id,
            "outcome": outcome,
            "duration": round(duration, 4),
            "index": index,
            "at": round(time.perf_counter() - self._began, 4),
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

    def _start(self) -> None:
        header, self._header = self._header, None
        if header:
            self._add(header)

    def _add(self, record: Record) -> None:
        if self.path:
            self._lines.append(encode(record))
            if len(self._lines) >= self.batch:
                self._flush()
        if self._listener:
            self._listener(record)

    def _flush(self) -> None:
        lines, self._lines = self._lines, []
        if not (lines and self.path):
            return
        try:
            self._file = self._file or _open(self.path)
            _append(self._file, b"\n".join(lines) + b"\n")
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
        return not RUN_PREFIX.startswith(file.read(len(RUN_PREFIX)).strip()[: len(RUN_PREFIX)])


def _open(path: str) -> FileIO:
    if holds_other_data(path):
        raise ValueError("the file holds something else")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    file = open(path, "a+b", buffering=0)  # noqa: SIM115 - open for the length of the run
    if os.fstat(file.fileno()).st_size:
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":  # an earlier run was killed in mid-line
            _append(file, b"\n")
    return file


def _write_all(file: FileIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]


if sys.platform == "win32":
    import msvcrt

    # Windows appends by seeking and then writing, so writers take turns. Its locks also keep
    # readers out, hence a byte far past the end.
    _LOCK_BYTE = 2**31 - 2

    def _append(file: FileIO, data: bytes) -> None:
        for _ in range(5000):
            try:
                _lock(file, msvcrt.LK_NBLCK)
                break
            except PermissionError:
                time.sleep(0.002)
        else:
            raise TimeoutError("another process keeps it locked")
        try:
            _write_all(file, data)
        finally:
            _lock(file, msvcrt.LK_UNLCK)

    def _lock(file: FileIO, mode: int) -> None:
        file.seek(_LOCK_BYTE)
        msvcrt.locking(file.fileno(), mode, 1)
else:
    _append = _write_all
