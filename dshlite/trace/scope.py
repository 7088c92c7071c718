"""Whom the calling code works for: a test or a fixture, and the open `capture()` blocks.

A runner opens a `Scope` for each test. `context()` gives a model call its scope and its blocks,
and a fault that the app may hide goes to their `HiddenErrors`. `following.py` carries a context to
other threads.
"""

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

# The blocks within which the calling code was started. Some may have ended since.
carried_blocks: ContextVar[tuple[Block, ...]] = ContextVar("dshlite_blocks", default=())
_carried_scope: ContextVar[Scope | None] = ContextVar("dshlite_scope", default=None)
# IsolatedAsyncioTestCase runs in a context copied before the test began, but on its thread.
_by_thread: dict[int, Scope | None] = {}
child: ContextVar[Child | None] = ContextVar("dshlite_child", default=None)

# What is open, in the order of opening.
_open_scopes: dict[Scope, None] = {}
open_blocks: dict[Block, None] = {}
open_replies: dict[Any, Context] = {}  # that an app is reading; `finish()` ends one


class Scope:
    """One test, case or fixture while it runs. A fixture has no `test`."""

    def __init__(self, test: str | None, write: Write, fixture: str | None = None) -> None:
        self.test = test
        self.process: int | None = os.getpid()  # a forked child has a copy that is not its own
        self.file: str | None = None  # in which it is written
        self.calls_made: dict[object, int] = {}  # how often a fixture has made each request
        self.facts: Record = {}  # what the test's own record will say besides its outcome
        self.on_end: list[Callable[[str], None]] = []  # each is told the outcome
        self.attempt = 1  # a runner may repeat a test that failed, and then the last one counts
        self.fixtures: list[Scope] = []  # those that prepared this test
        self.cut_replies: dict[str, Any] = {}  # each `Answer` that the service cut, by its text
        self._fixture, self._write, self._hidden = fixture, write, HiddenErrors()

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

    def note(self, level: str, text: str) -> None:
        """Add a line to the run's reports: a "note", a "warning", or a "fault", which fails it."""
        self.record("note", level=level, text=text)

    def note_reply(self, answer: Any) -> None:
        """Of several replies with one text, the latest counts."""
        if answer.cut:
            self.cut_replies[answer.strip()] = answer
        elif self.cut_replies:
            self.cut_replies.pop(answer.strip(), None)

    def process_at_work(self) -> int:
        """The process that runs the owner's code. A fixture's children only help it."""
        return os.getpid()

    def finish_calls(self) -> None:
        """End the calls that the app left open. Do so before the verdict: one may have failed."""
        for reply, caller in open_replies.copy().items():
            if caller.scope is self:
                reply.finish()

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
        runs = [each for each in list(_open_scopes) if isinstance(each, OutsideTests)]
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


def begin(scope: Scope) -> None:
    _open_scopes[scope] = None


def end(scope: Scope) -> None:
    _open_scopes.pop(scope, None)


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
    outer, outer_by_thread = _carried_scope.get(), _by_thread.get(thread)
    _carried_scope.set(scope)
    _by_thread[thread] = scope

    def leave() -> None:
        _carried_scope.set(outer)
        _by_thread[thread] = outer_by_thread

    return leave


def current() -> Scope | None:
    """The scope of the calling code, or None if nothing is being traced."""
    for scope in (_carried_scope.get(), _by_thread.get(get_ident())):
        if scope in _open_scopes:
            return scope
    # A stray thread works for the only test that is running, or else for the fixture or the run.
    scopes = list(_open_scopes)
    tests = [scope for scope in scopes if scope.test is not None]
    if len(tests) == 1:
        return tests[0]
    return next((scope for scope in reversed(scopes) if scope.test is None), None)


class Context(NamedTuple):
    """The test or fixture that some code works for, and its `capture()` blocks."""

    scope: Scope | None = None
    blocks: tuple[Block, ...] = ()  # the outermost first

    @property
    def fixture(self) -> str | None:
        return self.scope.owner if self.scope and not self.scope.test else None

    @property
    def allows_errors(self) -> bool:
        return any(block.allows_errors for block in self.blocks)

    @property
    def hidden(self) -> HiddenErrors:
        """Where its faults go. With no runner to tell, a block raises them as it ends."""
        holder = self.scope or next(iter(self.blocks), None)
        return holder.hidden if holder else HiddenErrors()

    def run(self, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Do one job in this context."""
        token, leave = carried_blocks.set(self.blocks), enter(self.scope)
        try:
            return job(*args, **kwargs)
        finally:
            leave()
            carried_blocks.reset(token)


class Child(NamedTuple):
    """The child process for which a thread of this one is working."""

    process: int
    importing: str | None  # the module whose top-level code it is running
    blocks: tuple[Block, ...]  # that stand for its own


def context() -> Context:
    """The test and the open blocks that a call made here belongs to."""
    running, served = current(), child.get()
    own = [block for block in carried_blocks.get() if block in open_blocks]
    others = _blocks_served(own, running.test if running else None) if open_blocks else []
    return Context(running, (*own, *others, *(served.blocks if served else ())))


def this_caller() -> Context:
    """The context to hand to a thread or a job that the calling code starts."""
    running = current()
    is_fixture = running is not None and running.test is None
    # What a fixture starts serves whichever test is running.
    return Context(None if is_fixture else running, carried_blocks.get())


def frames_at_work() -> Iterator[FrameType]:
    """This thread's frames from the innermost, and then the main thread's, whose work it may do."""
    from threading import main_thread

    innermost = sys._current_frames()
    for thread in (get_ident(), main_thread().ident):
        frame = innermost.get(thread or 0)
        while frame:
            yield frame
            frame = frame.f_back


def module_being_imported() -> str | None:
    """The innermost one, since that is the same whichever test file imports it first."""
    tops = (frame for frame in frames_at_work() if frame.f_code.co_name == "<module>")
    names = (frame.f_globals.get("__name__", "__main__") for frame in tops)
    return next((name for name in names if name not in ("__main__", "__mp_main__")), None)


class Block:
    """A `with` block, whose `observe` is given each exchange that the block causes."""

    def __init__(self, observe: Callable[[Any], None], allows_errors: bool = False) -> None:
        from threading import current_thread

        running = current()
        self.observe, self.allows_errors = observe, allows_errors
        self.test = running.test if running else None
        self.thread = current_thread()
        self.enclosing = carried_blocks.get()
        self.unplaced: list[Any] = []  # exchanges that it, or another block, has caused
        self.hidden = HiddenErrors()  # those that no test is there to be told of

    def __enter__(self) -> None:
        carried_blocks.set((*self.enclosing, self))
        open_blocks[self] = None

    def __exit__(self, *error: object) -> None:
        del open_blocks[self]
        # Not a reset: a block that setUp opened may be closed in another context.
        carried_blocks.set(tuple(block for block in carried_blocks.get() if block is not self))

    def may_be_served_here(self, test: str | None) -> bool:
        from threading import current_thread, main_thread

        if test is not None and self.test not in (None, test):
            return False
        thread = current_thread()
        # A worker that an earlier block started on demand never ends, so it is a daemon.
        has_outlived_its_block = any(block not in open_blocks for block in carried_blocks.get())
        is_finishing_earlier_work = has_outlived_its_block and not thread.daemon
        return thread is self.thread or not (is_finishing_earlier_work or thread is main_thread())


def _blocks_served(own: list[Block], test: str | None) -> list[Block]:
    """A thread or a task that a block did not start may still work for it, as a server's does."""
    deeper = [block for block in list(open_blocks) if not own or own[-1] in block.enclosing]
    possible = [block for block in deeper if block.may_be_served_here(test)]
    if not possible:
        return []
    *outer, innermost = possible
    if all(block in innermost.enclosing for block in outer) and innermost.test in (None, test):
        return possible

    def tell_each(exchange: Any) -> None:
        for block in possible:
            block.unplaced.append(exchange)

    stand_in = Block(tell_each, all(block.allows_errors for block in possible))
    stand_in.hidden = innermost.hidden
    return [stand_in]


class HiddenError:
    """A fault that an app may hide. If it stands to the end, it makes its test an error."""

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
        self._errors: list[HiddenError] = []

    def add(
        self,
        error: Exception,
        was_caught: Callable[[], bool] = lambda: False,
        questions: Collection[str] = (),
    ) -> HiddenError:
        hidden = HiddenError(error, was_caught, questions)
        self._errors.append(hidden)
        return hidden

    def note_refusal(self, error: Exception) -> None:
        self.refusal = error
        HiddenErrors.has_any_refusal = True

    def mend(self, answered: Callable[[], Collection[str]]) -> None:
        """A call has got its answer. That makes up for earlier calls that asked the same."""
        mendable = [hidden for hidden in self._errors if hidden.unanswered]
        questions = answered() if mendable else ()
        for hidden in mendable:
            hidden.unanswered.difference_update(questions)
            hidden.is_mended = not hidden.unanswered

    def end_round(self) -> None:
        """One run of a repeated test is over, and no answer in the next makes up for it."""
        for hidden in self._errors:
            hidden.unanswered.clear()

    def standing(self) -> list[Exception]:
        return [each.error for each in self._errors if not (each.is_mended or each.was_caught())]

    def release(self) -> None:
        """Settle which errors stand, and let go of the frames that were kept to tell."""
        standing, self._errors = self.standing(), []
        for error in standing:
            self.add(error)
