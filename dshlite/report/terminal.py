"""Put text on a terminal: harmless, in any encoding, and lined up also when it is Chinese."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TextIO
from unicodedata import category, east_asian_width

from ..redaction import redact
from ..text.display import visible

SPACING = "\n\t\u3000\xa0\u200d"  # and the joiner inside emoji


def show(stream: TextIO, text: str, end: str = "\n") -> None:
    write(stream, visible(redact(text), keep=SPACING) + end)


def write(stream: TextIO, text: str) -> None:
    """Write `text` as it is, but for what the stream's encoding cannot hold."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except (OSError, ValueError):  # a closed pipe, as after `| head`, changes no verdict
        pass


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = [char for char in text if category(char) not in ("Mn", "Me", "Cf")]
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in shown)


def table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Line up `rows`: the first `left` columns to the left, the others to the right."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells)]
    lines = []
    for row in cells:
        gaps = [" " * (size - width(cell)) for cell, size in zip(row, widths)]
        padded = [c + gap if at < left else gap + c for at, (c, gap) in enumerate(zip(row, gaps))]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def labelled(label: str, text: str, most: int | None = None) -> str:
    """An indented `label: text`. Past `most` characters the middle is left out."""
    if most and len(text) > most:
        text = f"{text[: most // 2]} […{len(text) - most:,} more…] {text[-most // 2 :]}"
    # Every line is indented, so that none of a model's can pass for the report's or a CI command.
    return f"  {label}: " + text.rstrip().replace("\n", "\n" + " " * len(label) + "  | ")
