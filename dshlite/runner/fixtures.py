"""Name class and module fixtures as unittest does, and give each a scope while it runs."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import Any
from unittest.util import strclass

__unittest = True

# Given a result and a fixture's name, gives the block in which that fixture is to run.
FixtureScope = Callable[[Any, str], AbstractContextManager[object]]


def fixture_name(step: str, covered: str) -> str:
    """Such as `setUpClass (shop.CartTest)`."""
    return f"{step} ({covered})"


def split_fixture_name(name: str) -> tuple[str, str]:
    """The step, and the class or module that it covers. The second is empty for a test's ID."""
    step, _, covered = name.removesuffix(")").partition(" (")
    return step, covered


def code_of_fixture(name: str) -> object:
    """The class that has this fixture, or the function of a module that is it."""
    step, covered = split_fixture_name(name)
    module, _, member = covered.rpartition(".") if step.endswith("Class") else (covered, "", step)
    return getattr(sys.modules.get(module), member, None)


def file_of_fixture(name: str) -> str | None:
    step, covered = split_fixture_name(name)
    return file_of_module(covered.rpartition(".")[0] if step.endswith("Class") else covered)


def file_of_module(module: str) -> str | None:
    file: str | None = getattr(sys.modules.get(module), "__file__", None)
    return file if not file or os.path.isabs(file) else os.path.abspath(file)


def has_class_fixtures(kind: type) -> bool:
    if getattr(kind, "_class_cleanups", None):
        return True
    own_bases = (vars(base) for base in kind.__mro__ if base is not unittest.TestCase)
    return any("setUpClass" in members or "tearDownClass" in members for members in own_bases)


def has_module_set_up(module: str) -> bool:
    return hasattr(sys.modules.get(module), "setUpModule")


def has_module_tear_down(module: str) -> bool:
    has_cleanups = bool(vars(unittest.case)["_module_cleanups"])
    return has_cleanups or hasattr(sys.modules.get(module), "tearDownModule")


def _previous_class(result: Any) -> type | None:
    return getattr(result, "_previousTestClass", None)


def _class_set_up(test: Any, result: Any) -> str | None:
    kind = test.__class__
    if kind is _previous_class(result) or not has_class_fixtures(kind):
        return None
    return fixture_name("setUpClass", strclass(kind))


def _class_tear_down(test: Any, result: Any) -> str | None:
    previous = _previous_class(result)
    if previous is None or previous is test.__class__ or not has_class_fixtures(previous):
        return None
    return fixture_name("tearDownClass", strclass(previous))


def _module_set_up(test: Any, result: Any) -> str | None:
    previous, module = _previous_class(result), test.__class__.__module__
    is_same_module = previous is not None and previous.__module__ == module
    if is_same_module or not has_module_set_up(module):
        return None
    return fixture_name("setUpModule", module)


def _module_tear_down(result: Any) -> str | None:
    previous = _previous_class(result)
    if previous is None or not has_module_tear_down(previous.__module__):
        return None
    return fixture_name("tearDownModule", previous.__module__)


# The methods by which a suite runs fixtures, each with a function that takes the same arguments
# and names the fixture that is due, if one is. unittest offers no hook for this.
_STEPS: dict[str, Callable[..., str | None]] = {
    "_handleClassSetUp": _class_set_up,
    "_tearDownPreviousClass": _class_tear_down,
    "_handleModuleFixture": _module_set_up,
    "_handleModuleTearDown": _module_tear_down,
}


@contextmanager
def fixtures_run_in(fixture_scope: FixtureScope) -> Iterator[None]:
    originals = {method: getattr(unittest.TestSuite, method) for method in _STEPS}
    for method, original in originals.items():
        setattr(unittest.TestSuite, method, _scoped(original, _STEPS[method], fixture_scope))
    try:
        yield
    finally:
        for method, original in originals.items():
            setattr(unittest.TestSuite, method, original)


def _scoped(
    step: Callable[..., None], name_of: Callable[..., str | None], fixture_scope: FixtureScope
) -> Callable[..., None]:
    @wraps(step)
    def step_in_scope(suite: unittest.TestSuite, *arguments: Any) -> None:
        name, result = name_of(*arguments), arguments[-1]
        if name is None:
            step(suite, *arguments)
            return
        with fixture_scope(result, name):
            step(suite, *arguments)

    return step_in_scope
