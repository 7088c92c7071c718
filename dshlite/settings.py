"""The DSH_* variables: how to read them and show them, and how this runner spells an option.

Every run imports this, so it stays light.
"""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from . import redaction
from .errors import ConfigError

SECOND_OPINION = "DSH_SECOND_OPINION"
PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
AS_FLAGS, AS_PYTEST_FLAGS, AS_VARIABLES = "--", "--dsh-", "DSH_"
_CA_VARIABLES = ("DSH_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_LEAST = {"timeout": 0.001, "max_retries": 0, "max_concurrency": 1, "batch_size": 1}

_spelling = AS_FLAGS


def setting(variable: str) -> str | None:
    """The variable's value. An empty one is unset, as CI systems leave a missing secret."""
    return os.environ.get(variable, "").strip() or None


def is_on(variable: str) -> bool:
    """Whether the variable says yes. An unclear value must not leave a check silently off."""
    value = setting(variable) or "0"
    if value.lower() in ("0", "false", "no", "off"):
        return False
    if value.lower() in ("1", "true", "yes", "on"):
        return True
    raise ConfigError(f"{variable} is {value!r}; set it to 1 or 0")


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


def ca_bundle() -> str | None:
    return next(filter(None, map(setting, _CA_VARIABLES)), None)


def describe_environment() -> dict[str, str]:
    """The DSH_* settings that are set, redacted, by variable name."""
    redaction.keep_environment_keys_secret()
    names = sorted(name for name in os.environ if name.startswith("DSH_"))
    return {name: _shown(name, value) for name in names if (value := setting(name))}


def describe_network() -> dict[str, str]:
    """The proxies and the CA bundle in effect, redacted."""
    found = {name: setting(name.lower()) or setting(name) for name in PROXY_VARIABLES}
    proxies = {name: redaction.mask_url_secrets(url) for name, url in found.items() if url}
    return {**(proxies or {"proxy": "none"}), "CA bundle": ca_bundle() or "certifi's"}


def _shown(variable: str, value: str) -> str:
    if redaction.is_credential(variable, value):  # by its name, or a key in the wrong variable
        redaction.keep_secret(value)
        return redaction.MASK
    return redaction.mask_url_secrets(value) if "URL" in variable else str(redaction.redact(value))


def option(name: str, value: str = "") -> str:
    """An option of `dshlite run`, such as "record", as a hint to this runner's user names it."""
    if has_flags():
        return f"{_spelling}{name} {value}".rstrip()
    variable = "DSH_" + name.upper().replace("-", "_").replace("HOST", "HOSTS")
    return f"{variable}={value}" if value else variable


def has_flags() -> bool:
    return _spelling != AS_VARIABLES


def spell_options(spelling: str) -> None:
    global _spelling
    _spelling = spelling
