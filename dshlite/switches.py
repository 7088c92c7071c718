"""Environment variables that turn something on, and how this runner spells an option."""

import os

from .errors import ConfigError

SECOND_OPINION = "DSH_SECOND_OPINION"
AS_FLAGS, AS_PYTEST_FLAGS, AS_VARIABLES = "--", "--dsh-", "DSH_"

_spelling = AS_FLAGS


def is_on(variable: str) -> bool:
    """Whether the variable says yes. An unclear value must not leave a check silently off."""
    value = os.environ.get(variable, "").strip()
    if value.lower() in ("", "0", "false", "no", "off"):
        return False
    if value.lower() in ("1", "true", "yes", "on"):
        return True
    raise ConfigError(f"{variable} is {value!r}; set it to 1 or 0")


def spell_options(spelling: str) -> None:
    global _spelling
    _spelling = spelling


def has_flags() -> bool:
    return _spelling != AS_VARIABLES


def option(name: str, value: str = "") -> str:
    """An option of `dshlite run`, such as "record", as a hint to this runner's user names it."""
    if has_flags():
        return f"{_spelling}{name} {value}".rstrip()
    variable = "DSH_" + name.upper().replace("-", "_").replace("HOST", "HOSTS")
    return f"{variable}={value}" if value else variable
