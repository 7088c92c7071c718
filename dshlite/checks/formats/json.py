"""JSON as the whole answer or, leniently, as the one JSON value that the answer presents."""

from __future__ import annotations

from ...text.display import excerpt
from ...text.reasoning import split_reasoning
from ...text.strict_json import NotJSON, parse
from ..result import Result, explain


def read_json(text: str, lenient: bool) -> Result:
    try:
        return Result(True, value=parse(text))
    except NotJSON as fault:
        return _extract(text) if lenient else _strict_failure(text, fault)


def _extract(whole: str) -> Result:
    """Broken JSON fails, and so do rival values."""
    from .json_in_prose import presented_json  # strict JSON has no need of it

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
