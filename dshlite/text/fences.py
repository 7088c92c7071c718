"""Part Markdown text into fenced code and the prose around it."""

from __future__ import annotations

import re

# A fence begins its line. Models also open one at the end of a line of prose.
_OPENING = r"(?m)^([ \t]*)(`{3,}|~{3,})(?![`~])([^`\n]*)$|(?<=[:：.。])( ?)(`{3,})([\w+#-]*)\r?$"
# They may close one straight after the code, or go on writing after it.
_INSIDE = r"(?m)(?:^[ \t]*|(?<=[^\s`~]))(`{3,}|~{3,})(?:([a-z]+)\r?$|(?![!-~]))"


class Block:
    """A fenced block. `start` and `end` are its place in the text, fences included."""

    __slots__ = ("closed", "code", "end", "language", "start")

    def __init__(self, language: str, code: str, start: int, end: int, closed: bool) -> None:
        self.language = language
        self.code = code
        self.start = start
        self.end = end
        self.closed = closed


def fenced_blocks(text: str) -> list[Block]:
    """The fenced blocks of `text`. One that is never closed runs to the end."""
    blocks: list[Block] = []
    if "```" not in text and "~~~" not in text:
        return blocks
    openings = re.compile(_OPENING)
    while opening := openings.search(text, blocks[-1].end if blocks else 0):
        indent, fence, info = (group for group in opening.groups() if group is not None)
        closing = _closing(text, opening.end(), fence)
        stop, end = closing.span() if closing else (len(text), len(text))
        lines = text[opening.end() : stop].rstrip().split("\n")[1:]
        margin = indent if opening[2] else ""
        code = "\n".join(line.removeprefix(margin) for line in lines)
        language = "".join(info.lower().split()[:1])
        blocks.append(Block(language, code, opening.start(), end, closing is not None))
    return blocks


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
        if mark[1].startswith(fence):
            depth += 1 if mark[2] else -1
            if depth < 0:
                return mark
    return None
