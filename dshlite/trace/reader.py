"""Read a trace's records back."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from ..errors import ConfigError

if TYPE_CHECKING:
    import os
    from collections.abc import Iterator

    from .scope import Record

FORMAT_VERSION = 2
_READABLE_VERSIONS = (1, 2)  # version 1 has no notes, and knows only the dialect of OpenAI
RUN_PREFIX = b'{"type":"run"'
FAILING = ("failed", "error", "unexpected_success")  # the outcomes that fail a run
_REQUIRED = {
    "run": {"run", "format_version", "started"},
    "call": {"run", "test"},
    "check": {"run", "test", "name", "passed"},
    "note": {"run", "level", "text"},
    "test": {"run", "id", "outcome", "duration", "index", "at"},
}


def read_trace(path: str | os.PathLike[str]) -> Iterator[Record]:
    """Yield the records of a trace. A line torn by the end of its run is left out."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as lines:
            yield from _records(lines, str(path))
    except OSError as error:
        raise ConfigError(
            f"cannot read the trace {path}: {error.strerror}; "
            "name a file that --trace or DSH_TRACE wrote, or one in .dshlite/"
        ) from None


def _records(lines: Iterator[str], path: str) -> Iterator[Record]:
    runs = set()
    torn = 0
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        record = _parse(line)
        if record and record["type"] == "run":
            _check_version(record, path)
            runs.add(record["run"])
        elif not runs:
            break
        elif torn or (record and record["run"] not in runs):
            raise ConfigError(
                f"{path}, line {torn or number}: the record is damaged, and may have held a "
                "failure; restore the file, or delete the line to read the rest"
            )
        torn = 0 if record else number
        if record:
            yield record
    if not runs:
        raise ConfigError(
            f"{path} is not a trace: it does not begin with a run record; "
            "name a file that --trace or DSH_TRACE wrote, not a report, baseline or case file"
        )


def _parse(line: str) -> Record | None:
    try:
        record: Record = json.loads(line)
        return record if record.keys() >= _REQUIRED[record["type"]] else None
    except (ValueError, RecursionError, AttributeError, LookupError, TypeError):
        return None


def _check_version(run: Record, path: str) -> None:
    if run["format_version"] not in _READABLE_VERSIONS:
        raise ConfigError(
            f"{path} has trace format {run['format_version']!r}, and this dshlite reads format "
            f"{FORMAT_VERSION}; upgrade dshlite"
        )
