"""Read a trace's records back."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator

from ..errors import ConfigError
from .scope import Record

FORMAT_VERSION = 3
_READABLE_VERSIONS = (1, 2, 3)  # each later one only adds kinds of records and calls
FAILING = ("failed", "error", "unexpected_success")  # the outcomes that fail a run
_OUTCOMES = (*FAILING, "passed", "skipped", "expected_failure")
_LEVELS = ("note", "warning", "fault")

_NUMBER = (int, float)
_TEXT_OR_NULL = (str, type(None))
# The fields that a record of each type must have besides `run`, and what they hold.
_REQUIRED: dict[str, dict[str, type | tuple[type, ...]]] = {
    "run": {"format_version": object, "started": _NUMBER},
    "call": {"test": _TEXT_OR_NULL},
    "check": {"test": _TEXT_OR_NULL, "name": str, "passed": bool},
    "note": {"level": str, "text": str},
    "test": {"id": str, "outcome": str, "duration": _NUMBER, "index": int, "at": _NUMBER},
}


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_constant=_refuse).decode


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


def _records(lines: Iterable[str], path: str) -> Iterator[Record]:
    runs = set()
    torn_line = None  # harmless if the file ends there, or if a new run follows
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        record = _parse(line)
        if record and record["type"] == "run" and _is_sound(record):
            _check_version(record, path)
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
        return record["outcome"] in _OUTCOMES
    return kind != "note" or record["level"] in _LEVELS


def _check_version(run: Record, path: str) -> None:
    if run["format_version"] not in _READABLE_VERSIONS:
        raise ConfigError(
            f"{path} has trace format {run['format_version']!r}, and this dshlite reads formats "
            f"up to {FORMAT_VERSION}; upgrade dshlite"
        )
