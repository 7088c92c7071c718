"""Whether an answer leaks personal data or a credential, told without leaking it again."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...answer import Answer
from ...text.display import counted, excerpt, listing
from ...text.folding import clean, fold
from ..result import Result, check, explain, read
from .detectors import DETECTORS

if TYPE_CHECKING:
    from collections.abc import Callable

    Finding = tuple[int, int, str]  # start, end, kind

_MOST_SHOWN = 3


def no_sensitive_data(answer: object, *, allow: object = ()) -> Result:
    """No e-mail address, phone number, card, IBAN, national ID or credential is in the text.

    `allow` holds values, compiled patterns (searched in each value found), and the kinds "email",
    "phone", "card", "iban", "national_id" and "credential".
    """
    is_allowed = _allowance(allow)
    if not (answer is None or isinstance(answer, str)):
        from ...dialects.objects import as_answer

        answer = as_answer(answer)
    findings = _find(answer or "", is_allowed)
    if not answer or not findings:
        return _usable(answer)
    masked, places = _mask(answer, findings)
    if isinstance(answer, Answer):  # the message about a cut quotes the answer too
        usable = _usable(
            Answer(
                masked, finish_reason=answer.finish_reason, allow_truncated=answer.allow_truncated
            )
        )
        if not usable:
            return Result(False, usable.message, masked=masked)
    kinds = listing(list(dict.fromkeys(kind for _, _, kind in findings)))
    message = explain(
        f"expected no sensitive data, found {counted(len(findings), 'value')}: {kinds}",
        masked="\n  masked: ".join(
            dict.fromkeys(excerpt(masked, *at) for at in places[:_MOST_SHOWN])
        ),
        fix="keep it out of the prompt and the context; if it is public, name it in allow=",
    )
    return Result(False, message, masked=masked)


@check
def _usable(answer: object) -> Result:
    read(answer)
    return Result(True)


def _allowance(allow: object) -> Callable[[str, str], bool]:
    is_one = isinstance(allow, (str, bytes)) or not isinstance(allow, Iterable)
    names, patterns = set(), []
    for entry in [allow] if is_one else allow:  # type: ignore[attr-defined]
        if isinstance(entry, re.Pattern):
            if entry.search(""):
                raise ValueError(f"allow holds {entry!r}, which matches anything; narrow it")
            patterns.append(entry)
        elif not isinstance(entry, str):
            raise TypeError(
                f"allow holds strings and compiled patterns, not {type(entry).__name__}"
            )
        elif entry in DETECTORS or re.search(r"\d|@.|.{16}", clean(entry)):
            names.add(entry)
        else:
            raise ValueError(
                f"allow holds {entry!r}, which is neither a sensitive value nor a kind; "
                f"the kinds are {listing(sorted(DETECTORS))}"
            )
    if names.issuperset(DETECTORS):
        raise ValueError("allow names every kind, so the check could never fail; remove one")
    values = set(map(_canonical, names))
    return lambda kind, value: (
        kind in names
        or (bool(values) and _canonical(value) in values)
        or any(pattern.search(value) for pattern in patterns)
    )


def _canonical(value: str) -> str:
    """One spelling for a value, however it is spaced, and with or without +1 or +86."""
    value = fold.__wrapped__(value)
    if "@" in value:
        return value
    return re.sub(r"^(?:86(?=\d{10,11}$)|1(?=[2-9]\d{9}$))", "", re.sub(r"[ ().+-]", "", value))


def _find(text: str, is_allowed: Callable[[str, str], bool]) -> list[Finding]:
    plain, origins = _evened(text)
    taken = bytearray(len(plain))
    findings = []
    for kind, detector in DETECTORS.items():
        for start, end in detector(plain):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                if not is_allowed(kind, plain[start:end]):
                    findings.append((origins[start], origins[end - 1] + 1, kind))
    return sorted(findings)


def _evened(text: str) -> tuple[str, list[int] | range]:
    """`clean` character by character, with the place in `text` that each character came from."""
    if text.isascii():
        return text, range(len(text))
    forms = {char: clean(char)[:1] for char in set(text)}
    return "".join(map(forms.__getitem__, text)), [i for i, char in enumerate(text) if forms[char]]


def _mask(text: str, findings: list[Finding]) -> tuple[str, list[tuple[int, int]]]:
    """Put "[kind]" in place of each finding; return the text and where the masks stand."""
    pieces, places, done, size = [], [], 0, 0
    for start, end, kind in findings:
        pieces += [text[done:start], f"[{kind}]"]
        size += start - done + len(pieces[-1])
        places.append((size - len(pieces[-1]), size))
        done = end
    return "".join(pieces) + text[done:], places
