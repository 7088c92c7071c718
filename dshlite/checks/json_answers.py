"""JSON as the whole answer or, leniently, as the one JSON value that the answer presents.

Nothing is repaired. Whatever is presented as JSON must parse, so that a sound fragment of a broken
value never passes for the answer.
"""

from __future__ import annotations

import re

from ..text.display import excerpt
from ..text.reasoning import split_reasoning
from ..text.sentences import fenced_blocks, without_code
from ..text.strict_json import STRING, NotJSON, parse
from .result import Result, failed

# How an attempt at JSON begins. `{name}` and `[see below]` are prose.
_ATTEMPT = (
    r"""\{\s*(?:["'“{}#]|/[/*]|\.\.\.|[\w$-]+"?\s*[:：]|\Z)"""
    r"""|\[\s*(?:["'“{\[\]]|/[/*]|\.\.\.\s*,|\Z|-?[\d.]+\s*(?:[,\]]|\Z)|(?:true|false|null)\b)"""
)
# What stands beside one member of a larger value.
_KEY_BEFORE = r'"\s*:\s*\Z'
_MORE_AFTER = r"\s*(?:[\]}]|,\s*[\"{\[]|,\s*\Z)"
_PLACEHOLDER = r"\[\[\d+\]\]|\{\{\s*[\w.]+\s*\}\}|\{\.\.\.\}"
# Citations and checkboxes are valid JSON by accident, unless the text presents them as its result.
_ACCIDENT = r"\{\s*\}|\[\s*(?:\d{1,4}\s*(?:,\s*\d{1,4}\s*)*)?\]"
_PRESENTS_A_VALUE = r"(?:[:：\n]|\A)[\s`*]*\Z"
_PRESENTS_A_LIST = r"(?:[:：\n]|\A|\bis|\bare|[是为])[\s`*]*\Z"
_END_OF_LINE = r"(?m)[ \t\r`*.。]*$"
_NEAR = 30  # characters before a value that may say what it is


def read_json(text: str, lenient: bool) -> Result:
    try:
        return Result(True, value=parse(text))
    except NotJSON as fault:
        if lenient:
            return _extract(text)
        if text.lstrip().startswith(("{", "[", '"')) and fault.reason != "extra data":
            return _broken(text, fault)
        return failed(
            f"expected JSON alone, found other text: {excerpt(text, fault.position)}",
            fix="ask for JSON alone, or use a JSON mode; lenient=True finds JSON in a code fence, "
            "in prose or after reasoning, such as a <think> block",
        )


def _broken(text: str, fault: NotJSON) -> Result:
    line = text.count("\n", 0, fault.position) + 1
    column = fault.position - text.rfind("\n", 0, fault.position)
    headline = f"expected JSON, found a fault at line {line}, column {column}: {fault.reason}"
    fix = "ask for valid JSON, or use a JSON mode; nothing is repaired"
    if fault.position >= len(text.rstrip()) or fault.reason == "unterminated string":
        fix = "it ends early, so it may be cut; raise the token limit"
    return failed(headline, near=excerpt(text, fault.position), fix=fix)


def _extract(whole: str) -> Result:
    """The one value that is presented. Broken JSON fails, and so do two values that differ."""
    reasoning, text = split_reasoning(whole)
    sources = _presented(text)
    values = {}
    for source in dict.fromkeys(sources):
        try:
            value = parse(source)
        except NotJSON as fault:
            return _broken(source, fault)
        values[repr(value)] = value
    if len(values) == 1:
        return Result(True, value=value)
    if values:
        found = f"{len(values):,} that differ: {excerpt(sources[0])} and {excerpt(sources[-1])}"
    else:
        where = "" if reasoning is None else " outside the reasoning"
        found = f"none{where}: {excerpt(whole, len(whole))}"
    fix = "ask for one value, with no draft or example, or use a JSON mode"
    return failed(f"expected one JSON value, found {found}", fix=fix)


def _presented(text: str) -> list[str]:
    """The source of each candidate, sound or not. A fence's JSON is preferred to that of prose."""
    prose = without_code(text)
    spans, left_open = _outermost_brackets(prose)
    if left_open is not None:  # whatever follows is a fragment of it
        return [prose[left_open:].rstrip()]
    blocks = fenced_blocks(text)
    fenced = [
        # In a fence that is never closed, 12 may be what is left of 123, so it must not parse.
        block.code if block.closed or block.code.endswith(("]", "}")) else text[block.start :]
        for block in blocks
        if block.language.startswith("json") or re.match(_ATTEMPT, block.code.lstrip())
    ]
    if sources := fenced or _in_prose(prose, spans):
        return sources
    # A string, number or constant counts only if it is all that the answer says.
    is_in_plain_fence = len(blocks) == 1 and blocks[0].closed and not blocks[0].language
    source = blocks[0].code if is_in_plain_fence else text
    try:
        parse(source)
    except NotJSON:
        return []
    return [source]


def _outermost_brackets(prose: str) -> tuple[list[tuple[int, int]], int | None]:
    """The spans of outermost brackets, and where an attempt at JSON starts that is left open."""
    outside, inside = re.compile(r"[\[{]"), re.compile(rf"{STRING}|[\[\]{{}}]")
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    position = 0
    while token := (inside if opened else outside).search(prose, position):
        position = token.end()
        if token[0] in ("[", "{"):
            opened.append(token.start())
        elif token[0] in ("]", "}"):
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, position))
    for start in opened:  # a bracket that is only mentioned has a space after it
        if re.compile(_ATTEMPT).match(prose, start) or not prose[start + 1].isspace():
            return spans, start
    return spans, None


def _in_prose(prose: str, spans: list[tuple[int, int]]) -> list[str]:
    sources = []
    for start, end in spans:
        before = prose[max(start - _NEAR, 0) : start]
        if not re.match(_ATTEMPT, prose[start:end]) or _is_prose(prose, before, start, end):
            continue
        if re.search(_KEY_BEFORE, before) or re.compile(_MORE_AFTER).match(prose, end):
            return [prose.strip()]  # a larger value has lost a bracket
        sources.append(prose[start:end])
    return sources


def _is_prose(prose: str, before: str, start: int, end: int) -> bool:
    """Whether these brackets are an index, a link or a citation, though they may parse as JSON."""
    source = prose[start:end]
    is_index = re.search(r"[A-Za-z0-9_\]]\Z", before) and not before.endswith("```json")
    is_link = prose.startswith("(", end)
    if (source.startswith("[") and (is_index or is_link)) or re.fullmatch(_PLACEHOLDER, source):
        return True
    if not re.fullmatch(_ACCIDENT, source):
        return False
    from .citations import SOURCE_LABELS

    is_cited = re.search(rf"(?i)(?:{SOURCE_LABELS}|see)\W*\Z", before)
    is_presented = re.search(_PRESENTS_A_LIST if "," in source else _PRESENTS_A_VALUE, before)
    return bool(is_cited) or not (is_presented and re.compile(_END_OF_LINE).match(prose, end))
