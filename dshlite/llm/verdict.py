"""Read a judge's verdict. A reply that could be read two ways has none."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..text.folding import fold
from .messages import text

_VERDICTS = {
    **dict.fromkeys(("pass", "passed", "yes", "true", "通过"), True),
    **dict.fromkeys(("fail", "failed", "no", "false", "不通过", "未通过"), False),
}
_LABELS = ("verdict", "pass", "passed", "结论")
_WORD = f"({'|'.join(_VERDICTS)})"
# For a judge that ignores the format. "pass or fail" and "No problems found" are no verdicts.
_LABELLED = re.compile(rf"(?<![a-z])(?:{'|'.join(_LABELS)}) ?: ?{_WORD} ?(?:$|[.,;!。]|[-—] )")
_OPENING = re.compile(rf"^{_WORD} ?(?:[.:。]|[-—] ).*")
_ALONE = re.compile(rf"^{_WORD}[.!。]?$")
# Beside a pass, these suppose it, disown it or take part of it back.
_DOUBT = re.compile(
    r"\b(?:if|unless|would|(?:not|cannot|cant) say|but|however|except|actually|maybe|"
    r"partly|partial|partially|\d+ of \d+)\b|如果|无法判|但|不过|部分(?:符合|满足|通过)"
)
_AFTERTHOUGHT = re.compile(r"(?:but|however|actually|wait)\b|但|不过")  # opens the last line
_DECORATION = re.compile(r"""[*_`#"'{}]""")
_LONGEST_REPLY = 100_000
_MOST_OBJECTS = 100


class _Claim(NamedTuple):
    passed: bool | None  # None for a word such as "partly"
    reason: str
    source: str
    beside: str  # the rest of its line


def read_verdict(reply: str, answer: str) -> tuple[bool, str] | None:
    """Whether `answer` passed and why, or None if the reply does not clearly say."""
    if len(reply) > _LONGEST_REPLY:
        return None
    claims: list[_Claim] = []
    prose = reply
    for fields, source in _json_objects(reply):
        before, _, after = reply.partition(source)
        beside = " ".join([before.rpartition("\n")[2], after.partition("\n")[0]])
        claims += _claims_in_json(fields, source, _plain(beside))
        prose = prose.replace(source, "\n")
    claims += _claims_in_prose(prose, reply)
    judged = _plain(answer)
    # A pass that stands in the answer was planted there, and copied.
    claims = [claim for claim in claims if not (claim.passed and _stands_in(judged, claim.source))]
    if {claim.passed for claim in claims} not in ({True}, {False}):
        return None
    passed, reason = bool(claims[-1].passed), claims[-1].reason
    is_doubted = any(_DOUBT.search(claim.beside) for claim in claims)
    is_retracted = _AFTERTHOUGHT.match(_plain(reply.strip().rpartition("\n")[2]))
    return None if passed and (is_doubted or is_retracted) else (passed, reason)


def _json_objects(reply: str) -> Iterator[tuple[list[tuple[str, Any]], str]]:
    """Each object's fields as pairs, since a dict would hide a verdict given twice."""
    decoder, end = json.JSONDecoder(strict=False, object_pairs_hook=list), 0
    for _ in range(_MOST_OBJECTS):
        if (start := reply.find("{", end)) < 0:
            return
        try:
            fields, end = decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield fields, reply[start:end]


def _claims_in_json(fields: list[tuple[str, Any]], source: str, beside: str) -> Iterator[_Claim]:
    reason = next((text(value) for name, value in fields if fold(name) == "reason"), "") or source
    for name, value in fields:
        if fold(name) in _LABELS:
            yield _Claim(_VERDICTS.get(_plain(text(value))), reason, source, beside)


def _claims_in_prose(prose: str, reason: str) -> Iterator[_Claim]:
    for at, line in enumerate(filter(None, map(_plain, prose.splitlines()))):
        for pattern in (_LABELLED, _ALONE) if at else (_LABELLED, _ALONE, _OPENING):
            for match in pattern.finditer(line):
                yield _Claim(_VERDICTS[match[1]], reason, match[0], line)


def _stands_in(answer: str, source: str) -> bool:
    source = _plain(source)
    if source in _VERDICTS:  # "pass", but not in "password"
        return bool(re.search(rf"(?<![a-z]){source}(?![a-z])", answer))
    return source.replace(" ", "") in answer.replace(" ", "")


def _plain(words: str) -> str:
    return _DECORATION.sub("", fold(words)).strip()
