"""Parse JSON with nothing repaired and nothing lost, which `json.loads` alone does not promise."""

from __future__ import annotations

import json
import math
import re
from typing import Any

MOST_NESTING = 100
MOST_DIGITS = 4000  # reading a whole number takes quadratic time
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'  # an open one ends with its line, so no search restarts
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}


class NotJSON(ValueError):
    """Why a text is not JSON, and where."""

    def __init__(self, reason: str, position: int) -> None:
        self.reason = reason
        self.position = position


class _Unfaithful(Exception):
    """Python would read this token as something that it is not. Its arguments: why, the token."""


def parse(text: str) -> Any:
    """Return the value that all of `text` spells, or raise `NotJSON`."""
    if text.count("[") + text.count("{") > MOST_NESTING:
        _check_nesting(text)
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        raise NotJSON(reason[0].lower() + reason[1:], error.pos) from None
    except _Unfaithful as error:
        reason, token = error.args
        raise NotJSON(reason, max(text.rfind(token), 0)) from None


def _check_nesting(text: str) -> None:
    depth = 0
    for token in re.finditer(rf"{STRING}|[\[\]{{}}]", text):
        depth += _DEPTH_CHANGE.get(token[0], 0)
        if depth > MOST_NESTING:
            raise NotJSON(f"nesting past the limit of {MOST_NESTING} levels", token.start())


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise _Unfaithful(f"the key {key[:40]!r} stands twice in one object", f'"{key}"')
            seen.add(key)
    return members


def _constant(token: str) -> None:
    raise _Unfaithful(f"{token} is not a JSON value", token)


def _integer(token: str) -> int:
    if len(token) > MOST_DIGITS:
        raise _Unfaithful(f"a number past the limit of {MOST_DIGITS:,} digits", token)
    return int(token)


def _float(token: str) -> float:
    number = float(token)
    if math.isinf(number):
        raise _Unfaithful("a number too large for a float", token)
    return number


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_constant=_constant, parse_int=_integer, parse_float=_float
)
_ENCODER = json.JSONEncoder(allow_nan=False)


def canonical(value: Any) -> str:
    """Spell a JSON value so that equal values are equal text: 1.0 is 1, but true is not."""
    if isinstance(value, dict):
        members = sorted([f"{key!r}:{canonical(item)}" for key, item in value.items()])
        return "{" + ",".join(members) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join([canonical(item) for item in value]) + "]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value) if type(value) is int else _ENCODER.encode(value)
