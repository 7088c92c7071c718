"""Evidence of a cut that is as good as certain, and counts even when the service said "stop"."""

from __future__ import annotations

from ...answer import Answer
from ...text.display import excerpt
from ...text.fences import fenced_blocks
from .lines import FACES, is_foreign, is_sign_off
from .words import NEVER_LAST, NEVER_LAST_CHINESE

_OPENING_BRACKETS = "([{（【《「"
_SHORTEST_CLAUSE = 4  # words; "and" alone may be an answer
_JSON_SYNTAX = "{}[]:,.+- \r\n\t0123456789eEtrufalsn"  # all that may stand outside its strings


def hard_evidence(text: str) -> str | None:
    """Describe a certain cut, or return None. Cheap on an ordinary answer."""
    text = text.strip()
    if not text:
        return None
    if "```" in text and not all(block.closed for block in fenced_blocks(text)):
        return "a code fence is never closed"
    if _is_open_json(text):
        return "its JSON is never closed"
    earlier, _, line = text.rpartition("\n")
    line = line.strip()
    if _is_bare_list_marker(line, earlier):
        return "it ends in a list marker"
    return _broken_at_mark(line) or _broken_at_word(line)


def broken_call(reply: Answer) -> str | None:
    for call in reply.tool_calls:
        if isinstance(call.arguments, str) and _is_open_json(call.arguments.strip()):
            ends = excerpt(call.arguments, len(call.arguments))
            return f"the arguments of {call.name!r} are never closed: {ends}"
    return None


def broken_reasoning(reply: Answer) -> str | None:
    """A plain text may go back to reasoning after its answer, and stop there."""
    if not isinstance(reply.raw, str) or not reply.reasoning:
        return None
    last_thought = reply.reasoning.rpartition("\n")[2]
    ends_in_it = reply.raw.rstrip().endswith(last_thought) and not reply.endswith(last_thought)
    return "its reasoning is never closed" if ends_in_it else None


def _is_open_json(text: str) -> bool:
    if not text.startswith(("{", "[")):
        return False
    first_value = text.lstrip("[{ \r\n\t")[:1]
    if first_value not in '"-0123456789':
        return False
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"')
    ends_inside_string = len(pieces) % 2 == 0
    if ends_inside_string and text[-1] in "}]":  # a stray quote hides the closing brackets
        return False
    syntax = "".join(pieces[::2])
    is_open = syntax.count("{") + syntax.count("[") > syntax.count("}") + syntax.count("]")
    return is_open and not syntax.strip(_JSON_SYNTAX)


def _is_bare_list_marker(line: str, earlier: str) -> bool:
    """A "3." is an answer, unless it follows an item 2."""
    is_marker = len(line) <= 4 and line.endswith(".") and line[:-1].isdecimal()
    return is_marker and f"\n{int(line[:-1]) - 1}. " in "\n" + earlier


def _broken_at_mark(line: str) -> str | None:
    last = line[-1]
    if last in ",，、":
        # The last cell of a CSV row may be empty.
        is_csv_row = last == "," and line.count(",") > line.count(", ") + 1
        # After a sign-off, the name is left for the sender to add.
        return None if is_csv_row or is_sign_off(line) else "it ends in a comma"
    opens_quotation = last == "“" and "„" not in line  # in German, it closes one
    if (last in _OPENING_BRACKETS or opens_quotation) and len(line) > 1:
        return None if line.endswith(FACES) else f"it ends in an opening {last}"
    return None


def _broken_at_word(line: str) -> str | None:
    starts_a_clause = line[-3:-2] in ("，", "。", ",", "；")
    if starts_a_clause and line.endswith(NEVER_LAST_CHINESE):
        return f"it ends in {line[-2:]!r}"
    words = line.rsplit(None, _SHORTEST_CLAUSE)
    if len(words) <= _SHORTEST_CLAUSE or words[-1] not in NEVER_LAST:
        return None
    is_named = words[-2].endswith(":")  # "The missing word is: the"
    return None if is_named or is_foreign(line) else f"it ends in {words[-1]!r}"
