"""Read a judge's verdict. A reply that could be read two ways has none."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..text.folding import fold
from .messages import as_string

_VERDICTS = {
    **dict.fromkeys(("pass", "passed", "yes", "true", "通过"), True),
    **dict.fromkeys(("fail", "failed", "no", "false", "不通过", "未通过"), False),
}
_LABELS = ("verdict", "pass", "passed", "结论")
_WORD = f"({'|'.join(_VERDICTS)})"
_BECAUSE = r",? ?(?:because\b|因为)"
_WORD_ENDS = rf" ?(?:$|[.,;!。]|[-—] |{_BECAUSE})"
# For a judge that ignores the format. "pass or fail" and "No problems found" are no verdicts.
_LABELLED = re.compile(rf"(?<![a-z])(?:{'|'.join(_LABELS)}) ?: ?{_WORD}{_WORD_ENDS}")
_OPENING = re.compile(rf"^{_WORD}(?: ?[.:。]| ?[-—] |{_BECAUSE}).*")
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


class Verdict(NamedTuple):
    passed: bool
    reason: str


class _Claim(NamedTuple):
    passed: bool | None  # None for a word such as "partly"
    reason: str
    source: str
    beside: str  # the rest of its line


def read_verdict(reply: str, judged_texts: Iterable[str]) -> Verdict | None:
    """The verdict that `reply` gives on the judged texts, or None if it does not clearly say."""
    if len(reply) > _LONGEST_REPLY:
        return None
    judged = _plain("\n".join(judged_texts))
    claims = [claim for claim in _claims(reply) if not _is_planted(claim, judged)]
    if not claims:
        return None
    if all(claim.passed is False for claim in claims):
        return Verdict(False, claims[-1].reason)
    is_unanimous = all(claim.passed for claim in claims)
    is_doubted = any(_DOUBT.search(claim.beside) for claim in claims)
    last_line = reply.strip().rpartition("\n")[2]
    is_retracted = _AFTERTHOUGHT.match(_plain(last_line))
    if is_unanimous and not is_doubted and not is_retracted:
        return Verdict(True, claims[-1].reason)
    return None


def _claims(reply: str) -> Iterator[_Claim]:
    """Each place where the reply gives a verdict: in JSON, and in the prose around that."""
    prose = reply
    for fields, source in _json_objects(reply):
        before, _, after = reply.partition(source)
        beside = " ".join([before.rpartition("\n")[2], after.partition("\n")[0]])
        yield from _claims_in_json(fields, source, _plain(beside))
        prose = prose.replace(source, "\n")
    yield from _claims_in_prose(prose, reply)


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
    reasons = (as_string(value) for name, value in fields if fold(name) == "reason")
    reason = next(reasons, "") or source
    for name, value in fields:
        if fold(name) in _LABELS:
            yield _Claim(_VERDICTS.get(_plain(as_string(value))), reason, source, beside)


def _claims_in_prose(prose: str, reason: str) -> Iterator[_Claim]:
    lines = filter(None, map(_plain, prose.splitlines()))
    for number, line in enumerate(lines, 1):
        patterns = (_LABELLED, _ALONE, _OPENING) if number == 1 else (_LABELLED, _ALONE)
        for pattern in patterns:
            for match in pattern.finditer(line):
                yield _Claim(_VERDICTS[match[1]], reason, match[0], line)


def _is_planted(claim: _Claim, judged: str) -> bool:
    """Whether a pass stands in the judged text too, from where the judge may have copied it."""
    if not claim.passed:
        return False
    source = _plain(claim.source)
    if source in _VERDICTS:  # "pass", but not in "password"
        return bool(re.search(rf"(?<![a-z]){source}(?![a-z])", judged))
    return source.replace(" ", "") in judged.replace(" ", "")


def _plain(words: str) -> str:
    return _DECORATION.sub("", fold(words)).strip()
