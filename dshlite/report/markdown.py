"""A short report for a pull request, in GitHub's Markdown.

Any text that could be more than plain words stands in a code span or a fence, where no link, image,
mention or HTML comes alive.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from ..redaction import redact
from ..text.display import visible
from . import console
from .summary import Report

_MOST_BYTES = 60_000  # a comment holds 65,536 characters
_MOST_BLOCKS = 10
_LONGEST_BLOCK = 2500  # characters
_LONGEST_CELL = 100
_HARMLESS = (
    r"\$?[\d,./%+ -]*(?: s| to [\d.%+-]+)?|[A-Za-z ]{1,20}"  # a figure, or a few plain words
)


def render_markdown(report: Report) -> Iterator[bytes]:
    failing = [detail for detail in report.details if detail.is_failing]
    failures = console.describe_failures(failing[:_MOST_BLOCKS], show_all=False)
    remarks = [*console.cost_lines(report), *console.remark_lines(report)]
    if report.drift is not None:
        remarks.append(console.describe_drift(report.drift, show_all=False))
    parts = [code(report.name), table(console.totals(report)), fenced("\n".join(remarks))]
    parts += first_few("Failures", failures, len(failing) - _MOST_BLOCKS)
    return document(console.verdict(report), parts)


def document(heading: str, parts: Iterable[str]) -> Iterator[bytes]:
    """`heading` is dshlite's own text. The parts come in order of importance, while they fit."""
    room = _MOST_BYTES
    for part in filter(None, [f"## dshlite: {heading}", *parts]):
        chunk = f"{part}\n\n".encode()
        room -= len(chunk)
        yield chunk if room >= 0 else b"The rest is left out, to fit a comment.\n"
        if room < 0:
            return


def first_few(title: str, blocks: Sequence[str], left_out: int = 0) -> list[str]:
    left_out = max(left_out, 0) + len(blocks[_MOST_BLOCKS:])
    parts = [f"### {title}", *map(fenced, blocks[:_MOST_BLOCKS])] if blocks else []
    return [*parts, f"... and {left_out:,} more."] if left_out else parts


def fenced(text: str) -> str:
    text = _shortened(visible(redact(text), keep="\n\t\u3000"), _LONGEST_BLOCK)
    fence = _longer_than_any_in(text).ljust(3, "`")
    return text and f"{fence}text\n{text}\n{fence}"


def code(text: str) -> str:
    """A bar would end a table's cell even here, so a broken one stands for it."""
    text = _shortened(visible(redact(text)), _LONGEST_CELL).replace("|", "¦")
    marks = _longer_than_any_in(text)
    gap = " " if "`" in text else ""
    return text.strip() and f"{marks}{gap}{text}{gap}{marks}"


def table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """The first row is dshlite's own text."""
    header, *body = rows
    rule = [":--" if column < left else "--:" for column in range(len(header))]
    cells = [
        [each if re.fullmatch(_HARMLESS, each) else code(each) for each in row] for row in body
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *cells))


def _longer_than_any_in(text: str) -> str:
    return "`" + max(re.findall("`+", text), key=len, default="")


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"
