"""The JSON report: the figures, then one detail a line."""

from __future__ import annotations

from ..trace.encoding import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .summary import Report


def render(report: Report) -> Iterator[bytes]:
    yield encode(report.figures())[:-1] + b',"details":['
    separator = b"\n"
    for detail in report.details:
        yield separator + detail.json
        separator = b",\n"
    yield b"\n]}\n"
