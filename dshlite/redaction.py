"""Keep keys out of everything that dshlite writes or raises."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

MASK = "[redacted]"
# Anything shorter is a placeholder such as "x" or "EMPTY", and masking it would shred answers.
_SHORTEST_SECRET = 7
_PLACEHOLDERS = ("anything", "lm-studio", "not-needed", "placeholder")  # local servers' docs
_SHORTEST_TOKEN = 20  # a shorter secret may be words, whose halves are ordinary text
# How an excerpt, pytest and unittest mark the end and the start of a text that they have cut.
_CUT_MARKS = (("…", "…"), ("...", "..."), ("[", "chars]"))
_KEY_VARIABLES = ("DSH_API_KEY", "DSH_EMBED_API_KEY")

# Only ever added to: a key stays secret after the client that held it is gone.
_secrets: dict[str, tuple[str, str]] = {}  # each with its first and its last characters


def keep_secret(secret: str) -> None:
    """Mask `secret` from now on, also in the escaped forms that URLs and JSON give it."""
    secret = secret.strip()
    if len(secret) < _SHORTEST_SECRET or secret in _secrets or secret in _PLACEHOLDERS:
        return
    from urllib.parse import quote

    escaped = repr(secret)[1:-1]
    url_form = quote(secret, safe="", errors="replace")
    forms = (secret, url_form, escaped, escaped.replace('"', '\\"'), secret.replace("/", "\\/"))
    _secrets.update({form: (form[:_SHORTEST_SECRET], form[-_SHORTEST_SECRET:]) for form in forms})


def holds_secret(text: str) -> bool:
    """Whether `text` may hold a key, whole or cut."""
    return any(end in text for ends in list(_secrets.values()) for end in ends)


def redact(value: Any) -> Any:
    """Return a string, or a copy of JSON-like data, with every known key masked."""
    if isinstance(value, str):
        if holds_secret(value):
            for secret in sorted(_secrets, key=len, reverse=True):
                value = _without(secret, value)
        return value
    if isinstance(value, dict):
        return {redact(name): redact(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact(item) for item in value]
    return value


def _without(secret: str, text: str) -> str:
    text = text.replace(secret, MASK)
    if len(secret) >= _SHORTEST_TOKEN and any(end in text for end in _secrets[secret]):
        for size in reversed(range(_SHORTEST_SECRET, len(secret))):
            for after, before in _CUT_MARKS:
                text = text.replace(secret[:size] + after, MASK + after)
                text = text.replace(before + secret[-size:], before + MASK)
    return text


def keep_environment_keys_secret() -> None:
    for variable in _KEY_VARIABLES:
        keep_secret(os.environ.get(variable, ""))
