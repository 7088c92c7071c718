"""The context of the calling code: the test or fixture that it works for, and the open blocks."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
Record = dict[str, Any]
Write = Callable[[Record], None]


class Scope:
    """One test, case or fixture while it runs. A fixture has no `test`."""

    def __init__(self, test: str | None, write: Write, fixture: str | None = None) -> None:
        self.test = test
        self.process: int | None = os.getpid()  # a forked child has a copy that is not its own
        self.file: str | None = None  # in which it is written
        self.calls_made: dict[object, int] = {}  # how often a fixture has made each request
        self.facts: Record = {}  # what the test's own record will say besides its outcome
        self.unfinished: list[Callable[[], None]] = []  # each ends calls that the app left open
        self.on_end: list[Callable[[str], None]] = []  # each is told the outcome
        self.attempt = 1  # a runner may repeat a test that failed, and then the last one counts
        self.fixtures: list[Scope] = []  # those that prepared this test
        self._fixture = fixture
        self._hidden = HiddenErrors()
        self._write = write

    @property
    def owner(self) -> str | None:
        """Whose recordings a call uses: a test's ID, or a name such as `setUpClass (shop.Cart)`."""
        return self.test or self._fixture

    @property
    def hidden(self) -> HiddenErrors:
        return self._hidden

    @property
    def hidden_errors(self) -> list[Exception]:
        """Faults that the app may have swallowed. Each makes the owner an error."""
        return self.hidden.standing()

    def record(self, type: str, **fields: Any) -> None:
        """Add a record to the trace, tied to this test."""
        if self.attempt > 1:
            fields["attempt"] = self.attempt
        self._write({"type": type, "test": self.test, **fields})

    def process_at_work(self) -> int:
        """The process that runs the owner's code. A fixture's children only help it."""
        return os.getpid()

    def finish_calls(self) -> None:
        """Do this before the verdict, as such a call may turn out to have failed."""
        while self.unfinished:
            self.unfinished.pop()()

    def conclude(self, outcome: str) -> None:
        """Tell those who wait for it how the owner ended."""
        self.finish_calls()
        while self.on_end:
            self.on_end.pop(0)(outcome)

    def raise_if_unanswered(self) -> None:
        """If a request was refused and no call played, it may have been the call to the model."""
        if not HiddenErrors.has_any_refusal or self.hidden.has_played:
            return
        modules = [getattr(code, "__module__", None) for code in self.hidden.own_code]
        runs = [each for each in list(_open) if isinstance(each, OutsideTests)]
        imports = [run.hidden_by(f"import ({module})") for run in runs for module in modules]
        for hidden in (self.hidden, *(fixture.hidden for fixture in self.fixtures), *imports):
            if hidden.refusal and not hidden.has_played:
                from copy import copy

                from .catching import catches_this

                error = copy(hidden.refusal)  # a raised error holds one traceback
                self.hidden.add(error, catches_this(self.hidden, error))
                raise error


class OutsideTests(Scope):
    """A whole run's work outside tests and fixtures. An import owns what its module does."""

    def __init__(self, write: Write) -> None:
        super().__init__(None, write)
        self._by_owner: dict[str | None, HiddenErrors] = {}

    @property
    def owner(self) -> str | None:
        served = child.get()
        module = (served and served.importing) or module_being_imported()
        return module and f"import ({module})"

    @property
    def hidden(self) -> HiddenErrors:
        return self.hidden_by(self.owner)

    def process_at_work(self) -> int:
        served = child.get()
        return served.process if served and served.importing else os.getpid()

    def hidden_by(self, owner: str | None) -> HiddenErrors:
        return self._by_owner.setdefault(owner, HiddenErrors())

    def take_hidden_errors(self) -> dict[str, list[Exception]]:
        """Hand over the errors so far, under the names by which reports show them."""
        taken, self._by_owner = self._by_owner, {}
        standing = {owner or "outside any test": each.standing() for owner, each in taken.items()}
        return {name: errors for name, errors in standing.items() if errors}


class Child(NamedTuple):
    """The child process for which a thread of this one is working."""

    process: int
    importing: str | None  # the module whose top-level code it is running
    blocks: tuple[Any, ...]  # that stand for its own


class Context(NamedTuple):
    """The test or fixture that some code works for, and its `capture()` blocks."""

    scope: Scope | None = None
    blocks: tuple[Any, ...] = ()  # the outermost first

    @property
    def hidden(self) -> HiddenErrors:
        """Where its faults go. With no runner to tell, a block raises them as it ends."""
        holder = self.scope or next(iter(self.blocks), None)
        return holder.hidden if holder else HiddenErrors()

    def work_for(self) -> Callable[[], None]:
        """Have this thread work in this context, until it calls the function that this returns."""
        outer_blocks, leave_scope = carried_blocks(), enter(self.scope)
        carry_blocks(self.blocks)

        def leave() -> None:
            carry_blocks(outer_blocks)
            leave_scope()

        return leave

    def run(self, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Do one job in this context."""
        leave = self.work_for()
        try:
            return job(*args, **kwargs)
        finally:
            leave()


def module_being_imported() -> str | None:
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


child: ContextVar[Child | None] = ContextVar("dshlite_child", default=None)
_NONE = Context()
_context: ContextVar[Context] = ContextVar("dshlite_context", default=_NONE)
# IsolatedAsyncioTestCase runs in a context copied before the test began, but on its thread.
_by_thread: dict[int, Scope] = {}
_open: dict[Scope, None] = {}  # in the order of opening


def current() -> Scope | None:
    """The scope of the calling code, or None if nothing is being traced."""
    scope = _context.get().scope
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


def carried_blocks() -> tuple[Any, ...]:
    """The blocks within which the calling code was started. Some may have ended since."""
    return _context.get().blocks


def carry_blocks(blocks: tuple[Any, ...]) -> None:
    _context.set(Context(_context.get().scope, blocks))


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
    outer_by_thread, outer_by_context = _by_thread.pop(thread, None), _context.get().scope
    _context.set(Context(scope, carried_blocks()))
    if scope:
        _by_thread[thread] = scope

    def leave() -> None:
        _context.set(Context(outer_by_context, carried_blocks()))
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


class HiddenError:
    def __init__(
        self, error: Exception, was_caught: Callable[[], bool], questions: Collection[str]
    ) -> None:
        self.error = error
        self.was_caught = was_caught  # by the test itself, which is known only afterwards
        self.unanswered = set(questions)  # answers to all of these, if it has any, mend it
        self.is_mended = False


class HiddenErrors:
    """Those of one test, case, fixture or `capture()` block."""

    has_any_refusal = False  # in this process, which spares each assertion the search

    def __init__(self) -> None:
        self.own_code: list[Any] = []  # the functions and classes that are the test itself
        self.thread: int | None = None  # on which that code runs
        self.refusal: Exception | None = None  # of a request that an offline run did not send
        self.has_played = False  # whether a recording has answered a model call
        self._errors: dict[HiddenError, None] = {}  # in order

    def add(
        self,
        error: Exception,
        was_caught: Callable[[], bool] = lambda: False,
        questions: Collection[str] = (),
    ) -> HiddenError:
        hidden = HiddenError(error, was_caught, questions)
        self._errors[hidden] = None
        return hidden

    def note_refusal(self, error: Exception) -> None:
        self.refusal = error
        HiddenErrors.has_any_refusal = True

    def mend(self, answered: Callable[[], Collection[str]]) -> None:
        """A call has got its answer. Forget the errors of earlier calls that asked the same."""
        mendable = [hidden for hidden in list(self._errors) if hidden.unanswered]
        questions = answered() if mendable else ()
        for hidden in mendable:
            hidden.unanswered.difference_update(questions)
            if not hidden.unanswered:
                hidden.is_mended = True
                self._errors.pop(hidden, None)

    def end_round(self) -> None:
        """One run of a repeated test is over, and no answer in the next makes up for it."""
        for hidden in list(self._errors):
            hidden.unanswered.clear()

    def standing(self) -> list[Exception]:
        return [hidden.error for hidden in list(self._errors) if not hidden.was_caught()]

    def release(self) -> None:
        """Settle which errors stand, and let go of the frames that were kept to tell."""
        standing, self._errors = self.standing(), {}
        for error in standing:
            self.add(error)
