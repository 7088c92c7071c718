"""Code: a fenced block, or bare text that begins as only a program does. Syntax is not checked."""

from __future__ import annotations

import re

from ...text.display import excerpt
from ...text.fences import fenced_blocks
from ..result import Result, explain

# Each needs its punctuation too: "import duties apply" and "let me see" are prose.
_FIRST_LINES = (
    r"#!/|<\?php|<!DOCTYPE |#include ?[<\"]|@[\w.]+\(.*\)$",
    r"import [\w.]+(?:, [\w.]+)*(?: as \w+)?;?$|from [\w.]+ import [\w*(]|import .* from ['\"]",
    r"(?:package|using|use) [\w.:]+;$|package \w+$",
    r"(?:(?:export|default|pub|async) )*(?:def|function|func|fn) \w+ ?\(",
    r"(?:(?:export|public|final) )*(?:class|interface|struct) \w+(?:\(.*\):$|:$| .*\{$)",
    r"(?:(?:export )?(?:const|let|var) )?[a-z_][\w.]*(?:: \w+)? = \S",
    r"(?:[\w<>\[\]*]+ ){1,4}\w+\([^()]*\) ?\{|[A-Za-z_][\w.]*\((?!s\)).*\);?$",
    r"(?:for|while|if) ?\(.*\{$|for \w+(?:, \w+)* in \w[\w.]*(?:\(.*\))?:$",
    r"SELECT |INSERT INTO |UPDATE \w+ SET |DELETE FROM |(?:CREATE|ALTER) TABLE |WITH \w+ AS \(",
)
_COMMENT_MARKS = ("# ", "//", "-- ", "/*", "*")
_LONGEST_FIRST_LINE = 300


def read_code(text: str) -> Result:
    """The value is the code of the first block that has any, or all of bare code."""
    blocks = fenced_blocks(text)
    if blocks and not blocks[-1].closed:
        return _no_code(
            f"a fence that is never closed: {excerpt(text, blocks[-1].start)}",
            "the answer may be cut; raise the token limit",
        )
    for block in blocks:
        if block.code.strip():
            return Result(True, value=block.code)
    if not blocks and _is_bare_code(text):
        return Result(True, value=text.strip())
    found = "an empty fence" if blocks else "no fenced block"
    return _no_code(f"{found}: {excerpt(text)}", "ask for the code in a ``` fence")


def _is_bare_code(text: str) -> bool:
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith(_COMMENT_MARKS)]
    if not lines or _is_sentence(lines[-1]):  # about code, or an explanation after it
        return False
    return any(re.match(first, lines[0][:_LONGEST_FIRST_LINE], re.ASCII) for first in _FIRST_LINES)


def _is_sentence(line: str) -> bool:
    return line.endswith((".", "。", "!", "！", "？")) and not line.endswith("...")


def _no_code(found: str, fix: str) -> Result:
    return Result(False, explain(f"expected code, found {found}", fix=fix))
