"""Decide which tests may overlap, so that none changes another's verdict.

Before a test runs, `Inspector` reads its code and the user's code that it calls. Nothing is run to
find out, since a test must never run twice. `walker.py` does the reading, `values.py` says what a
name stands for, `libraries.py` says what is not read, and `hazards.py` lists what is unsafe.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable
from types import FunctionType

from ...marks import is_serial
from ..loading import has_class_fixtures, has_module_fixtures
from .hazards import Footprint
from .libraries import AppFinder, definitions, is_a, package_of
from .values import TooManyValues, Value, shared
from .walker import CallGraph, closure_of

_AROUND_A_TEST = ("__call__", "run", "setUp", "asyncSetUp", "tearDown", "asyncTearDown")


class Inspector:
    """Knows what the tests that may be running at once do."""

    def __init__(self) -> None:
        self._app = AppFinder()
        self._graph = CallGraph()
        self._graph_holds_for: object = None
        self._latest: tuple[type, int] | None = None  # a class, and how many modules were loaded
        self._around_each = Footprint()  # of the tests of that class
        # Of that class's tests too: for each pattern, the first one's footprint and data.
        self._generated: dict[Hashable, tuple[Footprint, list[Hashable]]] = {}
        self._admitted = Footprint()

    def admit(self, test: object) -> str | None:
        """Let a test join the others, or else return why it must run alone."""
        if is_serial(test):
            return "it is marked @serial"
        try:
            footprint = self._footprint_of(test)
        except Exception as error:
            self._forget_what_was_read()  # what was half read must not be trusted
            return _unfollowed(error)
        reason = _why_alone(footprint, self._admitted)
        if reason is None:
            self._admitted.absorb(footprint)
        return reason

    def forget_admitted(self) -> None:
        """Call this when all of them have finished."""
        self._admitted = Footprint()

    def _forget_what_was_read(self) -> None:
        self._latest = self._graph_holds_for = None

    def _footprint_of(self, test: object) -> Footprint:
        try:
            return self._read(test)
        except TooManyValues:  # most of them may be those of earlier tests
            self._forget_what_was_read()
            return self._read(test)

    def _read(self, test: object) -> Footprint:
        """Thousands of tests may differ only in their rows, and then only the first is read."""
        kind = type(test)
        if self._latest != (kind, len(sys.modules)):
            self._turn_to(kind)
        method = self._graph.instance_of(kind).member(getattr(test, "_testMethodName", ""))
        if is_a(method.real, FunctionType) and not definitions(method.real.__code__):
            return Footprint("its source is not available")
        pattern, data = _pattern_and_data(method)
        if pattern in self._generated:
            footprint, first_data = self._generated[pattern]
            return footprint.with_other_data(zip(first_data, data))
        footprint = self._graph.footprint_of([method])
        footprint.absorb(self._around_each)
        if data and not footprint.changes_any_of(data):
            self._generated[pattern] = footprint, data
        return footprint

    def _turn_to(self, kind: type) -> None:
        """What was read holds until a fixture has run, or more code can be read."""
        self._app.look_from(kind)
        module = kind.__module__
        fixtures = has_class_fixtures(kind) and kind, has_module_fixtures(module) and module
        state = fixtures, len(sys.modules), self._app.places_found
        if state != self._graph_holds_for:
            self._graph, self._graph_holds_for = CallGraph(), state
        self._latest = kind, len(sys.modules)
        self._graph.test_class, self._generated = kind, {}
        test = self._graph.instance_of(kind)
        self._around_each = self._graph.footprint_of([test.member(each) for each in _AROUND_A_TEST])
        set_ups = shared(sys.modules.get(module)).member("setUpModule"), test.member("setUpClass")
        self._around_each.absorb(Footprint(self._graph.footprint_of(set_ups).lasting_reason))


def why_not_beside_itself(function: object) -> str | None:
    """Why calls of this function must not overlap, if there is a reason."""
    try:
        AppFinder().count_package_of(function)
        footprint = CallGraph().footprint_of([shared(function)])
    except Exception as error:
        return _unfollowed(error)
    return _why_alone(footprint, footprint)


def _pattern_and_data(method: Value) -> tuple[Hashable, list[Hashable]]:
    """What is equal for tests that differ only in the plain data that they hold, and its keys."""
    function = method.real
    if not is_a(function, FunctionType):
        return None, []
    defaults = *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
    pattern: list[object] = [id(function.__code__), id(function.__globals__)]
    is_ours = package_of(function.__globals__.get("__name__")) == "dshlite"
    data = []
    for held in map(shared, (*closure_of(function).values(), *defaults)):
        is_a_row = is_ours and not callable(held.real)  # of @cases, and judged by its type alone
        if is_a_row or held.is_plain_data():
            pattern.append((type(held.real), held.path))
            data.append(held.key)
        else:
            pattern.append(held.key)
    return tuple(pattern), data


def _why_alone(footprint: Footprint, others: Footprint) -> str | None:
    if footprint.reason:
        return footprint.reason
    if _shares_a_scripted_model():
        return "a shared FakeModel serves its replies in order"
    if footprint.collides_with(others):
        return "it shares a container that is both changed and read"
    return None


def _unfollowed(error: Exception) -> str:
    """Code that is too deep or too odd to follow is not known to be safe."""
    return f"its code could not be followed ({type(error).__name__})"


def _shares_a_scripted_model() -> bool:
    """Any test may reach it, by a URL in a setting, so reading the code cannot tell which do."""
    if "socketserver" not in sys.modules:  # then no server runs, and its import is spared
        return False
    from ...llm.fake import serves_tests_in_order

    return serves_tests_in_order()
