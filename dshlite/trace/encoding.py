"""Turn any value into one line of strict UTF-8 JSON, with readable Chinese and no keys."""

from __future__ import annotations

import json

from ..redaction import holds_secret, redact

_DEEPEST = 100
_strict = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
).encode


def encode(value: object) -> bytes:
    try:
        text = _strict(value)
    except (TypeError, ValueError, RecursionError):
        value = _plain(value, ())
        text = _strict(value)
    if holds_secret(text):
        text = _strict(redact(value))
    # A lone surrogate comes out as \ud800, which is also how JSON spells it.
    return text.encode("utf-8", "backslashreplace")


def _plain(value: object, parents: tuple[int, ...]) -> object:
    """Copy `value`, with a description in place of whatever JSON cannot hold."""
    if isinstance(value, (dict, list, tuple)):
        if id(value) in parents or len(parents) > _DEEPEST:
            return "…"
        parents += (id(value),)
        if isinstance(value, dict):
            return {str(name): _plain(item, parents) for name, item in value.items()}
        return [_plain(item, parents) for item in value]
    try:
        _strict(value)
    except (TypeError, ValueError):
        try:
            return repr(value)
        except Exception:
            return f"<{type(value).__name__}>"
    return value
