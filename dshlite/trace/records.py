"""The parts of a trace's records that code passes around. docs/formats.md has every field."""

from typing import Any, Optional, TypedDict

Json = dict[str, Any]


class Fingerprint(TypedDict):
    """Enough of a sensitive value to know it again; see `sensitive.py`."""

    kind: str
    start: str
    length: int
    checksum: int
    has_at: bool  # whether it holds an @


class Problem(TypedDict, total=False):
    """An exception that failed a test, or made it an error."""

    outcome: str
    subtest: Optional[str]
    exception: str
    message: str
    traceback: str
    cause: str  # the same in all the errors that have one cause, so that it is told once
