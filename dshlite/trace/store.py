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


def new_trace_path(command: str) -> str | None:
    """Name a new trace, and delete the oldest to make room. None if the folder is not writable."""
    try:
        os.makedirs(FOLDER, exist_ok=True)
        with suppress(FileExistsError), open(os.path.join(FOLDER, ".gitignore"), "xb") as ignore:
            ignore.write(b"*\n")
    except OSError as error:
        report_lost_trace(FOLDER, error)
        return None
    size = 0
    for kept, path in enumerate(stored_traces(command), 1):
        with suppress(OSError):  # another run got there first
            size += os.path.getsize(path)
            if kept >= _MOST_TRACES or (kept > 1 and size > _MOST_BYTES):
                os.remove(path)
    return os.path.join(FOLDER, f"{command}-{time.strftime(_STAMP)}-{os.urandom(3).hex()}.jsonl")


def stored_traces(command: str) -> list[str]:
    """The traces that `command` left in the folder, newest first."""
    paths = []
    with suppress(OSError):
        paths = [os.path.join(FOLDER, name) for name in os.listdir(FOLDER) if _ours(name, command)]
    dated = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            if status.st_size:
                dated.append((status.st_mtime_ns, path))
    return [path for _, path in sorted(dated, reverse=True)]


def _ours(name: str, command: str) -> bool:
    """Whether dshlite chose this name. A file that the user put here is never deleted."""
    parts = name.removesuffix(".jsonl").split("-")
    return parts[0] == command and [len(part) for part in parts[1:]] == [8, 6, 6]
