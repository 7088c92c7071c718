"""JSON as the whole answer or, leniently, as the one JSON value that the answer presents."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...text.display import excerpt
from ...text.fences import fenced_blocks, without_code
from ...text.strict_json import STRING, NotJSON, parse
from ..citations.words import SOURCE_LABELS
from ..result import Result, explain

if TYPE_CHECKING:
    from collections.abc import Iterator

_REASONING_TAG = r"<(/?)(think|thinking|reasoning)>"
# How an attempt at JSON begins, sound or not. `{name}` and `[see below]` are prose.
_ATTEMPT = (
    r"""\{\s*(?:["'“{}#]|/[/*]|\.\.\.|[\w$-]+"?\s*[:：]|\Z)"""
    r"""|\[\s*(?:["'“{\[\]]|/[/*]|\.\.\.\s*,|\Z|-?[\d.]+\s*(?:[,\]]|\Z)|(?:true|false|null)\b)"""
)
# Citations, checkboxes and placeholders are valid JSON by accident.
_ACCIDENT = r"\{\s*\}|\[\s*(?:\d{1,4}\s*(?:,\s*\d{1,4}\s*)*)?\]"
_SOURCES_LABEL = rf"(?i)(?:{SOURCE_LABELS}|see)\W*\Z"
_NEAR = 30  # characters before a value that may say what it is


def read_json(text: str, lenient: bool) -> Result:
    try:
        return Result(True, value=parse(text))
    except NotJSON as fault:
        return _extract(text) if lenient else _strict_failure(text, fault)


def _strict_failure(text: str, fault: NotJSON) -> Result:
    start = text.lstrip()[:1]
    if start in '{["' and fault.reason != "extra data":
        return _broken(text, fault)
    if "```" in text or "~~~" in text:
        found = "a Markdown code fence (```)"
    elif "</think>" in text:
        found = "a <think> block"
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
    cut = fault.position >= len(text.rstrip()) or fault.reason == "unterminated string"
    return Result(
        False,
        explain(
            f"expected JSON, found a fault at line {line}, column {column}: {fault.reason}",
            near=excerpt(text, fault.position),
            fix="it ends early, so it may be cut; raise the token limit"
            if cut
            else "ask for valid JSON, or use a JSON mode; nothing is repaired",
        ),
    )


def _no_json(found: str, fix: str, expected: str = "JSON") -> Result:
    return Result(False, explain(f"expected {expected}, found {found}", fix=fix))


def _extract(whole: str) -> Result:
    """A fence's JSON is preferred to that of prose. Broken or rival JSON fails."""
    text = _after_reasoning(whole)
    fenced = [
        block.code if block.closed or block.code[-1:] in "]}" else text[block.start :]
        for block in fenced_blocks(text)
        if block.language.startswith("json") or re.match(_ATTEMPT, block.code.lstrip())
    ]
    spans = list(_attempts(without_code(text)))
    if fenced:  # prose may quote parts of it, but a fence inside open JSON is only a fragment
        sources = [source for source, closed in spans if not closed] + fenced
    else:
        sources = [source for source, _ in spans] or _lone_value(text)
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
    where = "none" if text == whole else "none outside the reasoning"
    return _no_json(f"{where}: {excerpt(whole, len(whole))}", "ask for JSON, or use a JSON mode")


def _lone_value(text: str) -> list[str]:
    """A string, number or constant counts only if it is all that the answer says."""
    blocks = fenced_blocks(text)
    fenced = len(blocks) == 1 and blocks[0].closed and not blocks[0].language
    source = blocks[0].code if fenced else text
    try:
        parse(source)
    except NotJSON:
        return []
    return [source]


def _after_reasoning(text: str) -> str:
    """Drop reasoning blocks, and all before a lone closing tag. A tag in a string is data."""
    tokens = re.compile(rf"(?:\A|(?<=[\[{{:,]))\s*{STRING}|{_REASONING_TAG}")
    kept: list[str] = []
    start = position = 0
    while token := tokens.search(text, position):
        position = token.end()
        if token[1]:
            kept, start = [], position
        elif token[2]:
            kept.append(text[start : token.start()])
            end = text.find(f"</{token[2]}>", position)
            start = position = len(text) if end < 0 else end + len(f"</{token[2]}>")
    return "\n".join([*kept, text[start:]])


def _attempts(prose: str) -> Iterator[tuple[str, bool]]:
    """Each outermost piece of `prose` that is meant as JSON, and whether it is closed."""
    attempt, spans = re.compile(_ATTEMPT), _outermost(prose)
    for start, end in spans:
        if end is None:
            yield prose[start:].rstrip(), False
            return
        source = prose[start:end]
        if attempt.match(source) and not _is_prose(prose, start, end):
            if re.compile(r"\s*(?:[\]}]|,\s*[\"{\[]|,\s*\Z)").match(prose, end) or re.search(
                r'"\s*:\s*\Z', prose[max(start - _NEAR, 0) : start]
            ):  # one member of a larger value, which has lost a bracket
                source = prose.strip()
            yield source, True


def _outermost(prose: str) -> list[tuple[int, int | None]]:
    """The spans of outermost brackets. An attempt at JSON that is left open ends at None."""
    outside, inside = re.compile(r"[\[{]"), re.compile(rf"{STRING}|[\[\]{{}}]")
    spans: list[tuple[int, int | None]] = []
    opened: list[int] = []
    position = 0
    while token := (inside if opened else outside).search(prose, position):
        position = token.end()
        if token[0] in "[{":
            opened.append(token.start())
        elif token[0] in "]}":
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, position))
    attempt = re.compile(rf"{_ATTEMPT}|.\S")  # a bracket that is only mentioned has a space after
    cut = next((start for start in opened if attempt.match(prose, start)), None)
    return spans if cut is None else [(cut, None)]


def _is_prose(prose: str, start: int, end: int) -> bool:
    """Whether these brackets are an index, a link or a citation, though they may parse as JSON."""
    before = prose[max(start - _NEAR, 0) : start]
    if prose[start] == "[" and (
        re.search(r"[A-Za-z0-9_\]]\Z", before) or prose[end : end + 1] == "("
    ):
        return not before.endswith("```json")
    if re.fullmatch(r"\[\[\d+\]\]|\{\{\s*[\w.]+\s*\}\}|\{\.\.\.\}", prose[start:end]):
        return True
    if not re.fullmatch(_ACCIDENT, prose[start:end]):
        return False
    lead = r"[:：\n]|\A|\bis|\bare|[是为]" if "," in prose[start:end] else r"[:：\n]|\A"
    presented = re.search(rf"(?:{lead})[\s`*]*\Z", before) and not re.search(_SOURCES_LABEL, before)
    return not (presented and re.compile(r"(?m)[ \t\r`*.。]*$").match(prose, end))
