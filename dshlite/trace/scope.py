"""Which test or fixture is running here, so that a call or a check is recorded against it."""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

Record = dict[str, Any]
Write = Callable[[Record], None]


class Scope:
    """One test, case or fixture while it runs. A fixture has no `test`."""

    def __init__(self, test: str | None, write: Write, fixture: str | None = None) -> None:
        self.test = test
        self.facts: Record = {}  # what the test's own record will say besides its outcome
        self.on_end: list[Callable[[str], None]] = []  # each is told the outcome
        self._fixture = fixture
        self._hidden_errors: list[Exception] = []
        self._raised_errors: list[Exception] = []
        self._write = write

    @property
    def owner(self) -> str | None:
        """Whose recordings a call uses: a test's ID, or a name such as `setUpClass (shop.Cart)`."""
        return self.test or self._fixture

    @property
    def hidden_errors(self) -> list[Exception]:
        """Faults that the app may have swallowed. Each makes the owner an error."""
        for error in self._raised_errors:
            if error not in self._hidden_errors and not _was_caught_by_the_test(error):
                self._hidden_errors.append(error)
        return self._hidden_errors

    def add_raised(self, error: Exception) -> None:
        """Note a fault that is being raised. It is a hidden error unless the test expects it."""
        self._raised_errors.append(error)

    def record(self, type: str, **fields: Any) -> None:
        """Add a record to the trace, tied to this test."""
        self._write({"type": type, "test": self.test, **fields})

    def conclude(self, outcome: str) -> None:
        """Tell those who wait for it how the owner ended."""
        while self.on_end:
            self.on_end.pop(0)(outcome)


class OutsideTests(Scope):
    """A whole run's work outside tests and fixtures. An import owns what its module does."""

    def __init__(self, write: Write) -> None:
        super().__init__(None, write)
        self._errors_by_owner: dict[str | None, list[Exception]] = {}

    @property
    def owner(self) -> str | None:
        module = _module_being_imported()
        return module and f"import ({module})"

    @property
    def hidden_errors(self) -> list[Exception]:
        return self._errors_by_owner.setdefault(self.owner, [])

    def add_raised(self, error: Exception) -> None:
        self.hidden_errors.append(error)

    def take_hidden_errors(self) -> dict[str, list[Exception]]:
        """Hand over the errors so far, under the names by which reports show them."""
        taken, self._errors_by_owner = self._errors_by_owner, {}
        return {owner or "outside any test": errors for owner, errors in taken.items() if errors}


def _was_caught_by_the_test(error: Exception) -> bool:
    """A traceback starts at the frame that caught the error, and `assertRaises` removes it."""
    if error.__traceback__ is None:
        return True
    catcher = error.__traceback__.tb_frame
    is_pytests = catcher.f_globals.get("__name__", "").startswith("_pytest")
    return is_pytests or catcher.f_code.co_name.startswith(("test", "setUp"))


def _module_being_imported() -> str | None:
    """The innermost one, since that is the same whichever test file imports it first."""
    from threading import main_thread

    frames = sys._current_frames()
    for thread in (get_ident(), main_thread().ident):  # a module may hand its work to a thread
        frame: FrameType | None = frames.get(thread or 0)
        while frame:
            name: str = frame.f_globals.get("__name__", "__main__")
            if frame.f_code.co_name == "<module>" and name not in ("__main__", "__mp_main__"):
                return name
            frame = frame.f_back
    return None


_by_context: ContextVar[Scope | None] = ContextVar("dshlite_scope", default=None)
# IsolatedAsyncioTestCase runs in a context copied before the test began, but on its thread.
_by_thread: dict[int, Scope] = {}
_open: dict[Scope, None] = {}  # in the order of opening


def current() -> Scope | None:
    """The scope of the calling code, or None if nothing is being traced."""
    scope = _by_context.get()
    if scope in _open:
        return scope
    scope = _by_thread.get(get_ident())
    return scope if scope in _open else _scope_of_a_stray_thread()


def _scope_of_a_stray_thread() -> Scope | None:
    """The only test that is running; failing that, the fixture or the run."""
    scopes = list(_open)
    tests = [scope for scope in scopes if scope.test is not None]
    if len(tests) == 1:
        return tests[0]
    return next((scope for scope in reversed(scopes) if scope.test is None), None)


def begin(scope: Scope) -> None:
    _open[scope] = None


def end(scope: Scope) -> None:
    _open.pop(scope, None)


@contextmanager
def opened(scope: Scope) -> Iterator[None]:
    begin(scope)
    try:
        yield
    finally:
        end(scope)


def enter(scope: Scope | None) -> Callable[[], None]:
    """Have the calling thread work for `scope`, until it calls the function that this returns."""
    thread = get_ident()
    outer_by_thread, outer_by_context = _by_thread.pop(thread, None), _by_context.get()
    _by_context.set(scope)
    if scope:
        _by_thread[thread] = scope

    def leave() -> None:
        _by_context.set(outer_by_context)
        _by_thread.pop(thread, None)
        if outer_by_thread:
            _by_thread[thread] = outer_by_thread

    return leave


@contextmanager
def within(scope: Scope | None) -> Iterator[None]:
    """Have the calling thread work for `scope`, which `current()` gave on another thread."""
    leave = enter(scope)
    try:
        yield
    finally:
        leave()
