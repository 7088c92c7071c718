"""Work out a test's footprint: that of its method, of what runs around it, and of its fixtures."""

from __future__ import annotations

import sys
import unittest
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from ...marks import is_serial
from ..loading import has_class_fixtures, has_module_set_up
from .calls import Calls
from .footprint import Footprint
from .installed_app import AppFinder
from .references import NO_ARGUMENTS, is_a, shared
from .sources import definitions

_AROUND_A_TEST = ("__call__", "run", "setUp", "asyncSetUp", "tearDown", "asyncTearDown")


class _World(NamedTuple):
    """What was learnt of the user's code holds until one of these changes."""

    class_with_fixtures: type | None
    module_with_fixture: str | None
    modules_loaded: int
    app_packages: int


class Inspector:
    def __init__(self) -> None:
        self._app_finder = AppFinder()
        self._calls = Calls(unittest.TestCase)
        self._world = _World(None, None, 0, 0)
        self._common = Footprint()  # to all the tests of the latest class

    def footprint(self, test: Any) -> Footprint:
        if is_serial(test):
            return Footprint("it is marked @serial")
        try:
            is_up_to_date = len(sys.modules) == self._world.modules_loaded
            if type(test) is not self._calls.test_class or not is_up_to_date:
                self._turn_to(type(test))
            return self._inspect(getattr(test, "_testMethodName", ""))
        except Exception as error:  # code too deep or too odd to follow is not known to be safe
            self._world = _World(None, None, 0, 0)  # what was half read must not be trusted later
            return _unfollowed(error)

    def footprint_of_target(self, target: Any) -> Footprint:
        """That of a function that `eval` calls for each case."""
        footprint = Footprint()
        try:
            self._app_finder.count_package_of(target)
            called = shared(target)
            if is_a(target, MethodType):
                called = shared(target.__self__).attribute(target.__name__)
            self._calls.call(called, NO_ARGUMENTS, footprint)
        except Exception as error:
            return _unfollowed(error)
        return footprint

    def _turn_to(self, kind: type) -> None:
        self._app_finder.look_from(kind)
        module = sys.modules.get(kind.__module__)
        world = _World(
            kind if has_class_fixtures(kind) else None,
            kind.__module__ if has_module_set_up(kind.__module__) else None,
            len(sys.modules),
            self._app_finder.packages_found,
        )
        if world != self._world:
            self._world, self._calls = world, Calls(kind)
        self._calls.test_class = kind
        test = self._calls.instance_of(kind)
        self._common, fixtures = Footprint(), Footprint()
        for name in _AROUND_A_TEST:
            self._calls.call(test.attribute(name), NO_ARGUMENTS, self._common)
        for fixture in (shared(module).attribute("setUpModule"), test.attribute("setUpClass")):
            self._calls.call(fixture, NO_ARGUMENTS, fixtures)
        self._common.reason = self._common.reason or fixtures.lasting_reason

    def _inspect(self, name: str) -> Footprint:
        footprint = Footprint()
        footprint.absorb(self._common)
        method = self._calls.instance_of(self._calls.test_class).attribute(name)
        self._calls.call(method, NO_ARGUMENTS, footprint)
        if is_a(method.value, FunctionType) and not definitions(method.value.__code__):
            footprint.reason = footprint.reason or "its source is not available"
        return footprint


def _unfollowed(error: Exception) -> Footprint:
    return Footprint(f"its code could not be followed ({type(error).__name__})")
