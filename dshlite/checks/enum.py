"""An answer that must be one label of a fixed set, and nothing more."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Any

from ..answer import is_blank
from ..text.display import excerpt, listing
from ..text.folding import fold
from .result import Result, check, failed, read

# Only pairs come off: "C*" and "~5" are not the labels "C" and "5". Struck-out text stays too.
_WRAPPERS = {*(mark * 2 for mark in "\"'`*_$"), "()", "[]", "<>", "【】", "《》", "〈〉"}
_FINAL_STOPS = ".。!"
_MOST_DECORATION = 12


@check
def enum(answer: object, allowed: Iterable[Any], *, lenient: bool = False) -> Result:
    """The trimmed answer is exactly one of `allowed`; the value is that member."""
    members = _members_by_label(allowed)
    text = read(answer)
    if text.strip() in members:
        return Result(True, value=members[text.strip()])
    alike = _undecorated_matches(text, members)
    if lenient and len(alike) == 1:
        return Result(True, value=members[alike[0]])
    labels = listing([repr(label) for label in members], most=20)
    if len(alike) == 1:
        fix = f"it is {alike[0]!r} but for its case or decoration; lenient=True accepts that"
    else:
        fix = "list the labels in the prompt, and ask for one of them alone, exactly as written"
    return failed(f"expected one of {labels}, found {excerpt(text)}", fix=fix)


def _members_by_label(allowed: Iterable[Any]) -> dict[str, Any]:
    """Validate `allowed`. An `Enum` member's label is its value if that is text, else its name."""
    if isinstance(allowed, (str, bytes)) or not isinstance(allowed, Iterable):
        raise TypeError(f"allowed is a list of labels or an Enum, not {allowed!r}; use a list")
    members = {}
    for member in allowed:
        label = member
        if isinstance(member, Enum):
            label = member.value if isinstance(member.value, str) else member.name
        if not isinstance(label, str):
            raise TypeError(f"the label {member!r} is not a string; write it as {str(member)!r}")
        if is_blank(label):
            raise ValueError("allowed holds an empty label, which no answer can be; remove it")
        members[label.strip()] = member
    if not members:
        raise ValueError("allowed is empty, so no answer could pass; name at least one label")
    return members


def _undecorated_matches(text: str, labels: Iterable[str]) -> list[str]:
    """Peel decoration off `text`, a layer at a time, until it is some label."""
    folded = {label: fold(label) for label in labels}
    core = fold(text)
    for _ in range(_MOST_DECORATION):
        matches = [label for label, form in folded.items() if form == core]
        if matches or len(core) < 2:
            return matches
        if core[0] + core[-1] in _WRAPPERS:
            core = core[1:-1].strip()
        elif core[-1] in _FINAL_STOPS and core[-2] != ".":  # dots trail off: the answer goes on
            core = core[:-1].strip()
        else:
            break
    return []
