"""Write a trace, read it back, and keep the latest ones in `.dshlite/`.

A trace has one JSON record a line. It is only ever appended to, and several runs may share it.
"""

from __future__ import annotations

import json
import os
import sys
import time
from _thread import allocate_lock
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import FileIO
from typing import Any

from ..errors import ConfigError
from ..redaction import holds_secret, keep_environment_keys_secret, redact
from ..text.display import visible
from .scope import Record

FORMAT_VERSION = 3  # each version only adds kinds of records and calls
FAILING = ("failed", "error", "unexpected_success")  # the outcomes that fail a run
_OPENING = b'{"type":"run"'  # of every trace


class Trace:
    """The records of one run. With no `path` they go to `listener` alone.

    Each is on disk when `write` returns, so it outlives a `kill -9`, unless `batch` is raised.
    `listener` gets each record with its line, and `after_test` is called once it has a test's.
    """

    def __init__(
        self,
        path: str | None,
        header: Record,
        listener: Callable[[tuple[Record, bytes]], None] | None = None,
        after_test: Callable[[], None] | None = None,
    ) -> None:
        keep_environment_keys_secret()
        self.path = path and os.path.abspath(path)  # tests may change directory
        self.batch = 1  # how many records are written at a time
        self._run, self._began = os.urandom(6).hex(), time.perf_counter()
        self._unwritten_header: Record | None = {
            "type": "run",
            "run": self._run,
            "format_version": FORMAT_VERSION,
            "started": round(time.time(), 3),
            "folder": os.getcwd(),
            **header,
        }
        self._listener, self._after_test = listener, after_test
        self._lock = allocate_lock()
        self._file: FileIO | None = None
        self._lines: list[bytes] = []
        self._is_closed = False

    def start(self, **facts: object) -> None:
        """Write the run's own record, unless it is written. The first `write` does so too."""
        with self._lock:
            if header := self._unwritten_header:
                self._unwritten_header = None
                self._add({**header, **facts})

    def write(self, record: Record) -> None:
        record["run"] = self._run
        if self._unwritten_header:
            self.start()
        with self._lock:
            self._add(record)

    def write_test(
        self, id: str, index: int, outcome: str, duration: float, facts: Record
    ) -> Record:
        """Write the record of a test or case that has ended, and return it."""
        at = round(time.perf_counter() - self._began, 4)
        record = {"type": "test", "run": self._run, "id": id, "index": index, "at": at}
        record.update({"outcome": outcome, "duration": round(duration, 4), **facts})
        self.write(record)
        return record

    def close(self) -> None:
        with self._lock:
            self._is_closed = True  # a test that writes later is abandoned, and has been reported
            self._flush()
            if self._file:
                self._file.close()

    def _add(self, record: Record) -> None:
        if self._is_closed or not (self.path or self._listener):
            return
        line = encode(record)
        self._lines.append(line)
        if len(self._lines) >= self.batch:
            self._flush()
        if self._listener:
            self._listener((record, line))
        if self._after_test and record["type"] == "test":
            self._after_test()

    def _flush(self) -> None:
        lines, self._lines = self._lines, []
        if lines and self.path:
            try:
                self._file = self._file or _open_for_lines(self.path)
                _append(self._file, b"\n".join(lines) + b"\n")
            except (OSError, ValueError) as error:
                _report_lost_trace(self.path, error)
                self.path = None


def holds_other_data(path: str) -> bool:
    """Whether appending a trace to `path` would spoil a file that is not one."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        start = file.read(len(_OPENING)).strip()
    return not _OPENING.startswith(start)  # a start that is shorter is still being written


def _open_for_lines(path: str) -> FileIO:
    if holds_other_data(path):
        raise ValueError("the file holds something else")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    file = FileIO(path, "a+")
    if os.fstat(file.fileno()).st_size:
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":  # an earlier run was killed in mid-line
            _append(file, b"\n")
    return file


def _append(file: FileIO, data: bytes) -> None:
    """Windows appends by seeking and then writing, so there the processes take turns."""
    takes_turns = sys.platform == "win32"
    if takes_turns:
        _wait_for_turn(file)
    try:
        while data:
            data = data[file.write(data) :]
    finally:
        if takes_turns:
            _set_lock(file, is_locked=False)


def _wait_for_turn(file: FileIO, tries: int = 5000, pause: float = 0.002) -> None:
    for _ in range(tries):
        with suppress(PermissionError):
            return _set_lock(file, is_locked=True)
        time.sleep(pause)
    raise TimeoutError("another process keeps it locked")


def _set_lock(file: FileIO, is_locked: bool) -> None:
    if sys.platform == "win32":
        import msvcrt

        file.seek(2**31 - 2)  # far past the end, since a lock also keeps readers out
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if is_locked else msvcrt.LK_UNLCK, 1)


def _report_lost_trace(path: str, error: Exception) -> None:
    cause = getattr(error, "strerror", None) or error
    problem = visible(f"dshlite: cannot write the trace {path}: {cause}.")
    remedy = "Verdicts are not affected; name another file with --trace or DSH_TRACE."
    print(problem, remedy, file=sys.__stderr__)


# Encoding

_DEEPEST = 100
_strict = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
).encode


def encode(value: object) -> bytes:
    """Turn any value into one line of strict UTF-8 JSON, with readable Chinese and no keys."""
    try:
        text = _strict(value)
    except (TypeError, ValueError, RecursionError):
        value = _plain(value, ())
        text = _strict(value)
    if holds_secret(text):
        text = _strict(redact(value))
    # A lone surrogate comes out as \ud800, which is also how JSON spells it.
    return text.encode("utf-8", "backslashreplace")


def _plain(value: object, parents: tuple[int, ...]) -> object:
    """Copy `value`, with a description in place of whatever JSON cannot hold."""
    if isinstance(value, (dict, list, tuple)):
        if id(value) in parents or len(parents) > _DEEPEST:
            return "…"
        parents += (id(value),)
        if isinstance(value, dict):
            return {str(name): _plain(item, parents) for name, item in value.items()}
        return [_plain(item, parents) for item in value]
    with suppress(TypeError, ValueError):
        _strict(value)
        return value
    with suppress(Exception):
        return repr(value)
    return f"<{type(value).__name__}>"


# Reading

_NUMBER = (int, float)
_TEXT_OR_NULL = (str, type(None))
# The fields that a record of each type must have besides `run`, and what they hold.
_REQUIRED: dict[str, dict[str, Any]] = {
    "run": {"format_version": object, "started": _NUMBER},
    "call": {"test": _TEXT_OR_NULL},
    "check": {"test": _TEXT_OR_NULL, "name": str, "passed": bool},
    "note": {"level": str, "text": str},
    "test": {"id": str, "outcome": str, "duration": _NUMBER, "index": int, "at": _NUMBER},
}
_decode = json.JSONDecoder(parse_constant=int).decode  # `int` refuses NaN, which is not JSON


def read_trace(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Yield the records of a trace. A line torn by the end of its run is left out.

    Version 2 has no `raw` calls. Version 1 has no `note` records either, and only `openai` calls.
    """
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as lines:
            yield from _records(lines, str(path))
    except OSError as error:
        raise ConfigError(
            f"cannot read the trace {path}: {error.strerror}; "
            "name a file that --trace or DSH_TRACE wrote, or one in .dshlite/"
        ) from None


def _records(lines: Iterable[str], path: str) -> Iterator[Record]:
    runs = set()
    torn_line = None  # harmless if the file ends there, or if a new run follows
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        record = _parse(line)
        if record and record["type"] == "run" and _is_sound(record):
            if record["format_version"] not in range(1, FORMAT_VERSION + 1):
                raise ConfigError(
                    f"{path} has trace format {record['format_version']!r}, and this dshlite "
                    f"reads formats up to {FORMAT_VERSION}; upgrade dshlite"
                )
            runs.add(record["run"])
        elif not runs:
            break
        elif torn_line or (record and not (_is_sound(record) and record["run"] in runs)):
            raise ConfigError(
                f"{path}, line {torn_line or number}: the record is damaged, and may have held a "
                "failure; restore the file, or delete the line to read the rest"
            )
        torn_line = None if record else number
        if record:
            yield record
    if not runs:
        raise ConfigError(
            f"{path} is not a trace: it does not begin with a run record; "
            "name a file that --trace or DSH_TRACE wrote, not a report, baseline or case file"
        )


def _parse(line: str) -> Record | None:
    try:
        record = _decode(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) and "type" in record else None


def _is_sound(record: Record) -> bool:
    """An outcome or a level that is not known here must not be taken for a harmless one."""
    kind = str(record["type"])
    if kind not in _REQUIRED or not isinstance(record.get("run"), str):
        return False
    for name, expected in _REQUIRED[kind].items():
        if name not in record or not isinstance(record[name], expected):
            return False
    if kind == "test":
        return record["outcome"] in (*FAILING, "passed", "skipped", "expected_failure")
    return kind != "note" or record["level"] in ("note", "warning", "fault")


# The folder where traces go unless the user names a file

_FOLDER = ".dshlite"
_MOST_TRACES = 20  # of each command
_MOST_BYTES = 500_000_000
_DAY_TIME_AND_TOKEN = [8, 6, 6]  # the lengths of the parts of a name


def new_trace_path(command: str) -> str | None:
    """Name a new trace, and delete the oldest to make room. None if the folder is not writable."""
    try:
        os.makedirs(_FOLDER, exist_ok=True)
        with suppress(FileExistsError), open(os.path.join(_FOLDER, ".gitignore"), "xb") as ignore:
            ignore.write(b"*\n")
    except OSError as error:
        _report_lost_trace(_FOLDER, error)
        return None
    size = 0
    for count, path in enumerate(stored_traces(command), 1):
        with suppress(OSError):  # another run got there first
            size += os.path.getsize(path)
            # The newest stays whatever its size, for --last-failed and --replay.
            if count >= _MOST_TRACES or (count > 1 and size > _MOST_BYTES):
                os.remove(path)
    name = f"{command}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.jsonl"
    return os.path.join(_FOLDER, name)


def stored_traces(command: str) -> list[str]:
    """The traces that `command` left in the folder, newest first, and none of the user's files."""
    written_at = {}
    with suppress(OSError), os.scandir(_FOLDER) as files:
        for file in files:
            first, *parts = file.name.removesuffix(".jsonl").split("-")
            is_ours = first == command and [len(part) for part in parts] == _DAY_TIME_AND_TOKEN
            with suppress(OSError):  # another run has just deleted it
                if is_ours and file.stat().st_size:
                    written_at[file.path] = file.stat().st_mtime_ns
    return sorted(written_at, key=lambda path: (written_at[path], path), reverse=True)
