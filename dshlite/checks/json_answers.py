"""JSON as the whole answer or, leniently, as the one JSON value that the answer presents."""

from __future__ import annotations

import re

from ..text.display import excerpt
from ..text.reasoning import split_reasoning
from ..text.sentences import CodeBlock as Block
from ..text.sentences import fenced_blocks, without_code
from ..text.strict_json import STRING, NotJSON, parse
from .citations import SOURCE_LABELS
from .result import Result, explain


def read_json(text: str, lenient: bool) -> Result:
    try:
        return Result(True, value=parse(text))
    except NotJSON as fault:
        return _extract(text) if lenient else _strict_failure(text, fault)


def _extract(whole: str) -> Result:
    """Broken JSON fails, and so do rival values."""

    reasoning, text = split_reasoning(whole)
    sources = presented_json(text)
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
        return _no_json(found, "ask for one value, with no draft or example", "one JSON value")
    where = "none" if reasoning is None else "none outside the reasoning"
    return _no_json(f"{where}: {excerpt(whole, len(whole))}", "ask for JSON, or use a JSON mode")


def _strict_failure(text: str, fault: NotJSON) -> Result:
    if split_reasoning(text)[0] is not None:
        found = "reasoning, such as a <think> block,"
    elif text.lstrip().startswith(("{", "[", '"')) and fault.reason != "extra data":
        return _broken(text, fault)
    elif "```" in text or "~~~" in text:
        found = "a Markdown code fence (```)"
    elif "{" in text or "[" in text:
        found = "other text"
    else:
        return _no_json(f"text: {excerpt(text)}", "ask for JSON alone, or use a JSON mode")
    return _no_json(
        f"{found} with it: {excerpt(text, fault.position)}",
        "ask for JSON alone; lenient=True finds it in a fence, in prose or after reasoning",
        "JSON alone",
    )


def _broken(text: str, fault: NotJSON) -> Result:
    line = text.count("\n", 0, fault.position) + 1
    column = fault.position - text.rfind("\n", 0, fault.position)
    is_cut = fault.position >= len(text.rstrip()) or fault.reason == "unterminated string"
    return Result(
        False,
        explain(
            f"expected JSON, found a fault at line {line}, column {column}: {fault.reason}",
            near=excerpt(text, fault.position),
            fix="it ends early, so it may be cut; raise the token limit"
            if is_cut
            else "ask for valid JSON, or use a JSON mode; nothing is repaired",
        ),
    )


def _no_json(found: str, fix: str, expected: str = "JSON") -> Result:
    return Result(False, explain(f"expected {expected}, found {found}", fix=fix))


# How an attempt at JSON begins. `{name}` and `[see below]` are prose.
_ATTEMPT = re.compile(
    r"""\{\s*(?:["'“{}#]|/[/*]|\.\.\.|[\w$-]+"?\s*[:：]|\Z)"""
    r"""|\[\s*(?:["'“{\[\]]|/[/*]|\.\.\.\s*,|\Z|-?[\d.]+\s*(?:[,\]]|\Z)|(?:true|false|null)\b)"""
)
_OPENING = re.compile(r"[\[{]")
_STRING_OR_BRACKET = re.compile(rf"{STRING}|[\[\]{{}}]")

# What stands beside one member of a larger value.
_KEY_BEFORE = re.compile(r'"\s*:\s*\Z')
_MORE_AFTER = re.compile(r"\s*(?:[\]}]|,\s*[\"{\[]|,\s*\Z)")

_PLACEHOLDER = r"\[\[\d+\]\]|\{\{\s*[\w.]+\s*\}\}|\{\.\.\.\}"
# Citations and checkboxes are valid JSON by accident, unless the text presents them as its result.
_ACCIDENT = r"\{\s*\}|\[\s*(?:\d{1,4}\s*(?:,\s*\d{1,4}\s*)*)?\]"
_PRESENTS_A_VALUE = r"(?:[:：\n]|\A)[\s`*]*\Z"
_PRESENTS_A_LIST = r"(?:[:：\n]|\A|\bis|\bare|[是为])[\s`*]*\Z"
_SOURCES_LABEL = rf"(?i)(?:{SOURCE_LABELS}|see)\W*\Z"
_END_OF_LINE = re.compile(r"(?m)[ \t\r`*.。]*$")
_NEAR = 30  # characters before a value that may say what it is


def presented_json(text: str) -> list[str]:
    """The source of each candidate. A fence's JSON is preferred to that of prose."""
    blocks = fenced_blocks(text)
    prose = without_code(text)
    spans, left_open = _outermost_brackets(prose)
    fenced = [_source_in(block, text) for block in blocks if _holds_json(block)]
    if left_open is not None:  # whatever follows is a fragment of it
        return [prose[left_open:].rstrip()]
    return fenced or _in_prose(prose, spans) or _lone_value(text, blocks)


def _holds_json(block: Block) -> bool:
    return block.language.startswith("json") or _ATTEMPT.match(block.code.lstrip()) is not None


def _source_in(block: Block, text: str) -> str:
    """In a fence that is never closed, 12 may be what is left of 123, so it must not parse."""
    is_whole = block.closed or block.code.endswith(("]", "}"))
    return block.code if is_whole else text[block.start :]


def _outermost_brackets(prose: str) -> tuple[list[tuple[int, int]], int | None]:
    """The spans of outermost brackets, and where an attempt at JSON starts that is left open."""
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    position = 0
    while token := (_STRING_OR_BRACKET if opened else _OPENING).search(prose, position):
        position = token.end()
        if token[0] in ("[", "{"):
            opened.append(token.start())
        elif token[0] in ("]", "}"):
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, position))
    # A bracket that is only mentioned has a space after it.
    attempts = (at for at in opened if _ATTEMPT.match(prose, at) or not prose[at + 1].isspace())
    return spans, next(attempts, None)


def _in_prose(prose: str, spans: list[tuple[int, int]]) -> list[str]:
    sources = []
    for start, end in spans:
        before = prose[max(start - _NEAR, 0) : start]
        if not _ATTEMPT.match(prose[start:end]) or _is_prose(prose, before, start, end):
            continue
        if _KEY_BEFORE.search(before) or _MORE_AFTER.match(prose, end):
            return [prose.strip()]  # a larger value has lost a bracket
        sources.append(prose[start:end])
    return sources


def _is_prose(prose: str, before: str, start: int, end: int) -> bool:
    """Whether these brackets are an index, a link or a citation, though they may parse as JSON."""
    source = prose[start:end]
    is_index = re.search(r"[A-Za-z0-9_\]]\Z", before) and not before.endswith("```json")
    is_link = prose.startswith("(", end)
    if source.startswith("[") and (is_index or is_link):
        return True
    if re.fullmatch(_PLACEHOLDER, source):
        return True
    if not re.fullmatch(_ACCIDENT, source):
        return False
    lead = _PRESENTS_A_LIST if "," in source else _PRESENTS_A_VALUE
    is_presented = re.search(lead, before) and not re.search(_SOURCES_LABEL, before)
    return not (is_presented and _END_OF_LINE.match(prose, end))


def _lone_value(text: str, blocks: list[Block]) -> list[str]:
    """A string, number or constant counts only if it is all that the answer says."""
    is_in_plain_fence = len(blocks) == 1 and blocks[0].closed and not blocks[0].language
    source = blocks[0].code if is_in_plain_fence else text
    try:
        parse(source)
    except NotJSON:
        return []
    return [source]
