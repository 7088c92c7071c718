"""Keep keys out of everything that dshlite writes or raises."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MASK = "[redacted]"
# Anything shorter is a placeholder such as "x" or "EMPTY", and masking it would shred answers.
_SHORTEST_SECRET = 7
_KEY_VARIABLES = ("DSH_API_KEY", "DSH_EMBED_API_KEY")

# Only ever added to: a key stays secret after the client that held it is gone.
_secrets: dict[str, None] = {}


def keep_secret(secret: str) -> None:
    """Mask `secret` from now on, also in the escaped forms that URLs and JSON give it."""
    secret = secret.strip()
    if len(secret) < _SHORTEST_SECRET or secret in _secrets:
        return
    from urllib.parse import quote

    escaped = repr(secret)[1:-1]
    url_form = quote(secret, safe="", errors="replace")
    forms = (secret, url_form, escaped, escaped.replace('"', '\\"'), secret.replace("/", "\\/"))
    _secrets.update(dict.fromkeys(forms))


def holds_secret(text: str) -> bool:
    return bool(_secrets) and any(secret in text for secret in list(_secrets))


def redact(value: Any) -> Any:
    """Return a string, or a copy of JSON-like data, with every known key masked."""
    if isinstance(value, str):
        if holds_secret(value):
            for secret in sorted(_secrets, key=len, reverse=True):
                value = value.replace(secret, MASK)
        return value
    if isinstance(value, dict):
        return {redact(name): redact(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact(item) for item in value]
    return value


def keep_environment_keys_secret() -> None:
    for variable in _KEY_VARIABLES:
        keep_secret(os.environ.get(variable, ""))
