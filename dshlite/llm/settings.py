"""The environment's settings, and how to show them. Every run imports this, so it stays light."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import ConfigError
from ..redaction import MASK, keep_environment_keys_secret, keep_secret, redact

if TYPE_CHECKING:
    from typing import Any

PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_CA_VARIABLES = ("DSH_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_SECRET_WORDS = ("auth", "cookie", "credential", "key", "pass", "secret", "sig", "token")
_PUBLIC_WORDS = ("accept", "agent", "content-type", "referer", "title", "version")
_SHORTEST_TOKEN = 12
_LEAST = {"timeout": 0.001, "max_retries": 0, "max_concurrency": 1, "batch_size": 1}


def setting(variable: str) -> str | None:
    """The variable's value. An empty one is unset, as CI systems leave a missing secret."""
    return os.environ.get(variable, "").strip() or None


def ca_bundle() -> str | None:
    return next(filter(None, map(setting, _CA_VARIABLES)), None)


def number(name: str, value: Any, default: float | None = None) -> Any:
    """A numeric setting: the argument, else its variable, else the default."""
    least = _LEAST[name]
    if value is None:
        name = f"DSH_{name.upper()}"
        if not (value := setting(name)):
            return default
        with suppress(ValueError):
            value = type(least)(value)
    kind = "a whole number" if isinstance(least, int) else "a number of seconds"
    if type(value) not in (int, type(least)) or not least <= value <= 1e6:
        raise ConfigError(f"{name} must be {kind} from {least} to 1,000,000, not {value!r}")
    return value


def looks_secret(name: str, value: str) -> bool:
    """Whether a header or a query parameter holds a credential, by its name or its shape."""
    if any(word in name.lower() for word in _SECRET_WORDS):
        return True
    is_public = any(word in name.lower() for word in _PUBLIC_WORDS)
    return not is_public and len(value.rpartition(" ")[2]) >= _SHORTEST_TOKEN


def shown_url(url: str) -> str:
    """Return `url` without its credentials, which stay secret from now on."""
    from urllib.parse import unquote

    address, _, query = url.partition("?")
    secrets, fields = [], []
    if "@" in address:
        login, _, place = address.rpartition("@")
        scheme, slashes, login = login.rpartition("//")
        secrets.append(login.partition(":")[2] or login)
        address = f"{scheme}{slashes}{MASK}@{place}"
    for field in filter(None, query.split("&")):
        name, equals, value = field.partition("=") if "=" in field else ("", "", field)
        if looks_secret(name, value):
            secrets.append(value)
            value = MASK
        fields.append(name + equals + value)
    for secret in (*secrets, *map(unquote, secrets)):
        keep_secret(secret)
    return str(redact(address + "?" * bool(fields) + "&".join(fields)))


def describe_environment() -> dict[str, str]:
    """The DSH_* settings that are set, redacted, by variable name."""
    keep_environment_keys_secret()
    names = sorted(name for name in os.environ if name.startswith("DSH_"))
    return {name: _shown(name, value) for name in names if (value := setting(name))}


def describe_network() -> dict[str, str]:
    """The proxies and the CA bundle in effect, redacted."""
    found = {name: setting(name.lower()) or setting(name) for name in PROXY_VARIABLES}
    proxies = {name: shown_url(value) for name, value in found.items() if value}
    return {**(proxies or {"proxy": "none"}), "CA bundle": ca_bundle() or "certifi's"}


def _shown(variable: str, value: str) -> str:
    if looks_secret(variable, ""):
        return MASK
    return shown_url(value) if "URL" in variable else str(redact(value))
