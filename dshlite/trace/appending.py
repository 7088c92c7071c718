"""Append whole lines to a file that other processes may be appending to as well."""

from __future__ import annotations

import os
import sys
import time
from io import FileIO


def open_for_lines(path: str) -> FileIO:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    file = FileIO(path, "a+")
    if os.fstat(file.fileno()).st_size:
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":  # an earlier run was killed in mid-line
            append(file, b"\n")
    return file


def _write_all(file: FileIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]


if sys.platform == "win32":
    import msvcrt

    # Windows appends by seeking and then writing, so writers take turns. Its locks also keep
    # readers out, hence a byte far past the end.
    _LOCK_BYTE = 2**31 - 2
    _TRIES = 5000
    _PAUSE = 0.002

    def append(file: FileIO, data: bytes) -> None:
        _wait_for_turn(file)
        try:
            _write_all(file, data)
        finally:
            _lock(file, msvcrt.LK_UNLCK)

    def _wait_for_turn(file: FileIO) -> None:
        for _ in range(_TRIES):
            try:
                return _lock(file, msvcrt.LK_NBLCK)
            except PermissionError:
                time.sleep(_PAUSE)
        raise TimeoutError("another process keeps it locked")

    def _lock(file: FileIO, mode: int) -> None:
        file.seek(_LOCK_BYTE)
        msvcrt.locking(file.fileno(), mode, 1)
else:
    append = _write_all
