"""Which test is running here, so that a call or a check is recorded against it."""

from __future__ import annotations

from _thread import get_ident
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

Record = dict[str, "Any"]


class Scope:
    """One test or case while it runs. `test` is None for work outside any, as in a fixture."""

    def __init__(
        self, test: str | None, write: Callable[[Record], None], fixture: str | None = None
    ) -> None:
        self.test = test
        self.owner = test or fixture  # whose recordings its calls use
        self.hidden_errors: list[Exception] = []  # faults that the app may have swallowed
        self.facts: Record = {}  # what the test's own record will say besides its outcome
        self._write = write

    def record(self, type: str, **fields: Any) -> None:
        """Add a record to the trace, tied to this test."""
        self._write({"type": type, "test": self.test, **fields})


_by_context: ContextVar[Scope | None] = ContextVar("dshlite_scope", default=None)
# IsolatedAsyncioTestCase runs in a context copied before the test began, but on its thread.
_by_thread: dict[int, Scope] = {}
_open: dict[Scope, None] = {}


def current() -> Scope | None:
    """The scope of the calling code, or None if nothing is being traced."""
    scope = _by_context.get() or _by_thread.get(get_ident())
    if scope in _open:
        return scope
    # On a thread that a test started. If only one test is running, the thread works for it.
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


@contextmanager
def within(scope: Scope | None) -> Iterator[None]:
    """Let the calling thread work for `scope`, which `current()` gave on another thread."""
    thread = get_ident()
    outer = _by_thread.pop(thread, None)
    token = _by_context.set(scope)
    if scope:
        _by_thread[thread] = scope
    try:
        yield
    finally:
        _by_context.reset(token)
        _by_thread.pop(thread, None)
        if outer:
            _by_thread[thread] = outer
