"""Load the functions that the command line names. A case file alone never runs code."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from types import ModuleType
from typing import Any

from .. import checks
from ..checks.custom import run_check
from ..checks.result import Result
from ..errors import ConfigError
from ..redaction import keep_environment_keys_secret, redact
from ..text.display import listing
from .case import Case

WORD_SCORERS = ("coverage", "bag_of_words")
_CASE_PARAMETERS = ("question", "context", "history")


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


class TeamCheck:
    """A function of the --checks module. It gets the answer, and what else of the case it names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        signature = inspect.signature(function)
        after_the_answer = list(signature.parameters)[1:]
        self._wanted = [name for name in _CASE_PARAMETERS if name in after_the_answer]
        try:
            signature.bind("", **dict.fromkeys(self._wanted))
        except TypeError:
            raise ConfigError(
                f"the check {function.__name__} must take the answer, and may also take "
                "`question`, `context` and `history`; give any other parameter a default"
            ) from None

    def __call__(self, answer: object, case: Case) -> Result:
        arguments = {name: getattr(case, name) for name in self._wanted}
        return run_check(self._function, answer, **arguments)


def load_team_checks(module_name: str | None, cases: Iterable[Case]) -> dict[str, TeamCheck]:
    """Each function that the cases name under `checks`."""
    named_by = {name: case.id for case in cases for name in case.asks.get("checks", ())}
    if not module_name:
        if named_by:
            raise ConfigError(
                f"the cases name checks of your own ({listing(list(named_by))}); "
                "give the module that defines them with --checks"
            )
        return {}
    if not named_by:
        raise ConfigError(
            f"no case uses --checks {module_name}; name its functions in the field `checks`"
        )
    offered = _public_functions(load_module(module_name, f"--checks {module_name}"))
    for name, case_id in named_by.items():
        if name not in offered:
            raise ConfigError(
                f"case {case_id!r} names the check {name!r}, which is no public function defined "
                f"in {module_name}; its checks are: {listing(list(offered), 30) or 'none'}"
            )
    return {name: TeamCheck(offered[name]) for name in named_by}


def _public_functions(module: ModuleType) -> dict[str, Callable[..., Any]]:
    """Not what the module imports, or a case file could hand an answer to `os.system`."""
    return {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_")
        and callable(value)
        and inspect.isfunction(inspect.unwrap(value))
        and value.__module__ == module.__name__
    }
