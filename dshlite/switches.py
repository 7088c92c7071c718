"""Environment variables that turn something on."""

import os

from .errors import ConfigError

SECOND_OPINION = "DSH_SECOND_OPINION"


def is_on(variable: str) -> bool:
    """Whether the variable says yes. An unclear value must not leave a check silently off."""
    value = os.environ.get(variable, "").strip()
    if value.lower() in ("", "0", "false", "no", "off"):
        return False
    if value.lower() in ("1", "true", "yes", "on"):
        return True
    raise ConfigError(f"{variable} is {value!r}; set it to 1 or 0")
