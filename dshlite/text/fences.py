"""Part Markdown text into fenced code and the prose around it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

# A fence begins its line. Models also open one at the end of a line of prose.
_OPENING = (
    r"(?m)(?:^(?P<margin>[ \t]*)|(?<=[:：.。]) ?(?=`{3,}[\w+#-]*\r?$))"
    r"(?P<fence>`{3,}|~{3,})(?![`~])(?P<info>[^`\n]*)$"
)
# They may close one straight after the code, or go on writing after it.
_INSIDE = (
    r"(?m)(?:^[ \t]*|(?<=[^\s`~]))(?P<fence>`{3,}|~{3,})(?:(?P<language>[a-z]+)\r?$|(?![!-~]))"
)


class Block(NamedTuple):
    """A fenced block. `start` and `end` are its place in the text, fences included."""

    language: str
    code: str
    start: int
    end: int
    closed: bool


def fenced_blocks(text: str) -> list[Block]:
    """The fenced blocks of `text`. One that is never closed runs to the end."""
    return list(_blocks(text)) if "```" in text or "~~~" in text else []


@lru_cache(maxsize=4)  # several checks read one answer in a row
def _blocks(text: str) -> tuple[Block, ...]:
    blocks = []
    end = 0
    while opening := re.compile(_OPENING).search(text, end):
        closing = _closing(text, opening.end(), opening["fence"])
        code_end, end = closing.span() if closing else (len(text), len(text))
        lines = text[opening.end() : code_end].rstrip().split("\n")[1:]
        code = "\n".join(line.removeprefix(opening["margin"] or "") for line in lines)
        info = opening["info"].lower().split()
        language = info[0] if info else ""
        blocks.append(Block(language, code, opening.start(), end, closed=closing is not None))
    return tuple(blocks)


def without_code(text: str) -> str:
    """Put spaces in the place of fenced blocks, so that the prose keeps its positions."""
    pieces, position = [], 0
    for block in fenced_blocks(text):
        pieces += [text[position : block.start], " " * (block.end - block.start)]
        position = block.end
    return "".join([*pieces, text[position:]])


def _closing(text: str, start: int, fence: str) -> re.Match[str] | None:
    """Models nest fences of one length, so one that names a language opens an inner block."""
    depth = 0
    for mark in re.compile(_INSIDE).finditer(text, start):
        if mark["fence"].startswith(fence):
            depth += 1 if mark["language"] else -1
            if depth < 0:
                return mark
    return None
