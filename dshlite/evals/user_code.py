"""Load the functions that the command line names."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from .. import checks
from ..errors import ConfigError
from ..redaction import keep_environment_keys_secret, redact

WORD_SCORERS = ("coverage", "bag_of_words")


def load_function(name: str, option: str) -> Any:
    """Import `module:function`."""
    module, _, path = name.rpartition(":")
    if not (module and path):
        raise ConfigError(f"{option} takes module:function, such as my_app:reply, not {name!r}")
    found: Any = load_module(module, f"{option} {name}")
    for attribute in path.split("."):
        if not hasattr(found, attribute):
            raise ConfigError(
                f"cannot load {option} {name}: {module} has no {path}; check the name"
            )
        found = getattr(found, attribute)
    if not callable(found):
        raise ConfigError(f"{option} {name} is a {type(found).__name__}; name a function")
    return found


def load_module(name: str, given_as: str) -> ModuleType:
    """Import a module or a .py file, from the current folder as `python -m` would."""
    if name.endswith(".py"):
        folder, name = os.path.split(name.removesuffix(".py"))
        sys.path.insert(0, os.path.abspath(folder))
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        keep_environment_keys_secret()  # the module may have loaded a .env file, and quote it
        raise ConfigError(
            f"cannot load {given_as}: {type(error).__name__}: {redact(str(error))}\n"
            f"  fix: check that `import {name}` works in this folder"
        ) from None


def load_scorer(name: str) -> Any:
    """The scorer that --scorer names."""
    if name in WORD_SCORERS:
        return getattr(checks, name)
    if name.lower() == "embeddings":
        from ..llm.embeddings import Embeddings

        return Embeddings()
    if ":" not in name:
        raise ConfigError(
            f"unknown scorer {name!r}; use coverage, bag_of_words, embeddings or module:function"
        )
    return load_function(name, "--scorer")
