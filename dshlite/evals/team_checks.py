"""A team's own checks. A case file only chooses among those of the module given with --checks."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from ..checks.custom import run_check
from ..checks.result import Result
from ..errors import ConfigError
from ..text.display import listing
from .cases import Case
from .user_code import load_module

_CASE_PARAMETERS = ("question", "context", "history")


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
