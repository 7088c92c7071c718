"""The JSON report: the figures, then one detail a line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..trace.encoding import encode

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
