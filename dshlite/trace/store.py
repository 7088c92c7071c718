"""The `.dshlite/` folder, where the latest traces are kept unless the user names a file."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from .writer import report_lost_trace

FOLDER = ".dshlite"
_MOST_TRACES = 20  # of each command
_MOST_BYTES = 500_000_000
_STAMP = "%Y%m%d-%H%M%S"
_DAY_TIME_AND_TOKEN = [8, 6, 6]  # the lengths of the parts of a name


def new_trace_path(command: str) -> str | None:
    """Name a new trace, and delete the oldest to make room. None if the folder is not writable."""
    try:
        os.makedirs(FOLDER, exist_ok=True)
        with suppress(FileExistsError), open(os.path.join(FOLDER, ".gitignore"), "xb") as ignore:
            ignore.write(b"*\n")
    except OSError as error:
        report_lost_trace(FOLDER, error)
        return None
    _make_room(command)
    return os.path.join(FOLDER, f"{command}-{time.strftime(_STAMP)}-{os.urandom(3).hex()}.jsonl")


def stored_traces(command: str) -> list[str]:
    """The traces that `command` left in the folder, newest first."""
    written_at = {}
    with suppress(OSError), os.scandir(FOLDER) as files:
        for file in files:
            with suppress(OSError):  # another run has just deleted it
                if _is_ours(file.name, command) and file.stat().st_size:
                    written_at[file.path] = file.stat().st_mtime_ns
    return sorted(written_at, key=lambda path: (written_at[path], path), reverse=True)


def _make_room(command: str) -> None:
    """The newest trace stays whatever its size, for --last-failed and --replay."""
    size = 0
    for count, path in enumerate(stored_traces(command), 1):
        with suppress(OSError):  # another run got there first
            size += os.path.getsize(path)
            if count >= _MOST_TRACES or (count > 1 and size > _MOST_BYTES):
                os.remove(path)


def _is_ours(name: str, command: str) -> bool:
    """Whether dshlite chose this name. A file that the user put here is never deleted."""
    first, *parts = name.removesuffix(".jsonl").split("-")
    return first == command and [len(part) for part in parts] == _DAY_TIME_AND_TOKEN
