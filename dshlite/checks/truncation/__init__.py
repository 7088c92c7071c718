"""Whether an answer was cut short, by its finish reason and by all but certain evidence."""

from __future__ import annotations

from ...answer import Answer, describe_cut
from ...text.display import excerpt
from ...text.fences import fenced_blocks
from ..result import Result, check, explain, read
from .lines import is_sign_off
from .words import NEVER_LAST, NEVER_LAST_CHINESE

_OPENERS = "([{（【《“「"
_SHORTEST_CLAUSE = 4  # words; "and" alone may be an answer


@check
def not_truncated(answer: object, *, finish_reason: str | None = None) -> Result:
    """Neither the finish reason nor the text shows a cut.

    When the service says that the answer is whole, only hard evidence in the text counts.
    """
    if finish_reason is not None and not isinstance(finish_reason, str):
        raise TypeError(f"finish_reason is a string such as 'stop', not {finish_reason!r}")
    text = read(answer)
    reported = text.finish_reason if isinstance(text, Answer) else None
    cut = describe_cut(finish_reason) or describe_cut(reported)
    if cut:
        return Result(False, explain(cut, ends=excerpt(text, len(text))))
    if isinstance(text, Answer) and (text.tool_calls or text.refusal):
        return _verdict(text, _broken_call(text), "raise max_tokens; a call's arguments count too")
    evidence = hard_evidence(text)
    if evidence or finish_reason or reported:
        return _verdict(text, evidence, "check max_tokens, the stop sequences and any proxy")
    from .endings import soft_evidence

    return _verdict(
        text,
        soft_evidence(text),
        "raise max_tokens; if the answer is whole, pass the response or its finish_reason",
    )


def hard_evidence(text: str) -> str | None:
    """Describe a cut that is as good as certain, or return None. Cheap on an ordinary answer."""
    text = text.strip()
    if not text:
        return None
    if "```" in text and not all(block.closed for block in fenced_blocks(text)):
        return "a code fence is never closed"
    if text[0] in "{[" and _is_open_json(text):
        return "its JSON is never closed"
    if text.startswith("<think>") and "</think>" not in text:
        return "its <think> block is never closed"
    return _broken_line(text)


def _verdict(text: str, evidence: str | None, fix: str) -> Result:
    if evidence is None:
        return Result(True)
    ends = excerpt(text, len(text)) if text else None
    return Result(False, explain(f"the answer looks truncated: {evidence}", ends=ends, fix=fix))


def _broken_call(reply: Answer) -> str | None:
    for call in reply.tool_calls:
        if isinstance(call.arguments, str) and _is_open_json(call.arguments.strip()):
            ends = excerpt(call.arguments, len(call.arguments))
            return f"the arguments of {call.name!r} are never closed: {ends}"
    return None


def _is_open_json(text: str) -> bool:
    if not text.startswith(("{", "[")) or text.lstrip("[{ \r\n\t")[:1] not in '"-0123456789':
        return False
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"')
    syntax = "".join(pieces[::2])
    is_open = syntax.count("{") + syntax.count("[") > syntax.count("}") + syntax.count("]")
    if len(pieces) % 2 == 0 and text[-1] in "}]":  # a stray quote hides the closing brackets
        return False
    return is_open and not syntax.strip("{}[]:,.+- \r\n\t0123456789eEtrufalsn")


def _broken_line(text: str) -> str | None:
    earlier, _, line = text.rpartition("\n")
    line = line.strip()
    last = line[-1]
    if last in ",，、" and _is_broken_at_comma(line):
        return "it ends in a comma"
    if last in _OPENERS and len(line) > 1 and line[-2] not in ":-;='":  # not the face :(
        return f"it ends in an opening {last}"
    if last == "." and line[:-1].isdecimal() and len(line) < 5:
        before = f"\n{int(line[:-1]) - 1}. "
        return "it ends in a list marker" if before in "\n" + earlier else None
    if line.endswith(NEVER_LAST_CHINESE) and line[-3:-2] in ("，", "。", ",", "；"):
        return f"it ends in {line[-2:]!r}"
    words = line.rsplit(None, _SHORTEST_CLAUSE)
    if len(words) > _SHORTEST_CLAUSE and words[-1] in NEVER_LAST:
        is_named = words[-2][-1] == ":"  # "The missing word is: the"
        return None if is_named else f"it ends in {words[-1]!r}"
    return None


def _is_broken_at_comma(line: str) -> bool:
    if is_sign_off(line):  # the name is left for the sender to add
        return False
    return line[-1] != "," or line.count(",") == line.count(", ") + 1  # not a CSV row's empty cell
