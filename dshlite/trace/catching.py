"""Tell whether the test itself caught an error, or the app did.

An SDK makes its own exception from a failed call, and we never see that. But a frame that is kept
shows afterwards how it ended. So the frames between the test and the call are noted when the call
fails, and the outermost that ended in an exception tells who caught it.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable, Iterable, Iterator
from opcode import opname
from types import CodeType, FrameType
from typing import Any

# The instructions at which a frame stands once it has returned, or a generator has yielded.
_RETURNED = ("RETURN_",)
_YIELDED = ("YIELD_VALUE", "RESUME", "LOAD_CONST")
_IS_GENERATOR = 0x20 | 0x200  # `inspect.CO_GENERATOR` and `CO_ASYNC_GENERATOR`
_RUNNERS = ("unittest.", "_pytest.")  # whose `assertRaises` and `raises` catch for the test
_STEPS_OF_A_LOOP = ("run_forever", "_run_once", "_run")  # which return although a task has raised
_OUR_PATH = ("dshlite.capture.", "dshlite.llm.")


def catches_this(test: Any, error: Exception) -> Callable[[], bool]:
    """Given a test's `HiddenErrors`, gives a function that tells if it caught this very error."""

    def was_caught() -> bool:
        if error.__traceback__ is None:  # `assertRaises` removes it
            return True
        catcher = error.__traceback__.tb_frame
        if _is_a_runners(catcher):
            return catcher.f_code.co_name == "raises"
        return catcher.f_code in _code_of(test.own_code)

    return was_caught


def catches_what_follows(test: Any) -> Callable[[], bool]:
    """Call this as a call fails. Its result tells later whether the test caught the fault."""
    own_code = _code_of(test.own_code)
    frames, awaited = _frames_from(own_code, test.thread) if own_code else ([], None)
    places = [frame.f_lasti for frame in frames]

    def was_caught() -> bool:
        if not frames or frames[0].f_lasti == places[0]:  # a test that has caught it has moved on
            return False
        has_failed = awaited and awaited.done() and not awaited.cancelled() and awaited.exception()
        raised = [False, *map(_has_raised, frames[1:]), bool(has_failed)]
        if True not in raised:
            return False
        outermost = raised.index(True)
        if outermost < len(frames) and _may_have_been_closed(frames[outermost], places[outermost]):
            return False
        # If a frame below has returned from one that raised, the app swallowed it there.
        below = raised[outermost:-1]
        is_unbroken = below == sorted(below, reverse=True)
        return frames[outermost - 1].f_code in own_code and is_unbroken

    return was_caught


def _may_have_been_closed(frame: FrameType, place: int) -> bool:
    """A generator that yielded a fallback, and was then left, also ends in an exception."""
    has_passed_it_on = frame.f_lasti == place or _last_step(frame) == "RAISE_VARARGS"
    return bool(frame.f_code.co_flags & _IS_GENERATOR) and not has_passed_it_on


def _last_step(frame: FrameType) -> str:
    return opname[frame.f_code.co_code[frame.f_lasti]]


def _has_raised(frame: FrameType) -> bool:
    ends_well = _RETURNED + _YIELDED if frame.f_code.co_flags & _IS_GENERATOR else _RETURNED
    return not _last_step(frame).startswith(ends_well)


def _frames_from(own_code: set[CodeType], thread: int | None) -> tuple[list[FrameType], Any]:
    """The test's frame and those that it waits for, outermost first, and the future they await."""
    for frames, awaited in _places_to_look(thread):
        if starts := [at for at, frame in enumerate(frames) if frame.f_code in own_code]:
            return list(_down_to_the_call(frames[starts[0] :])), awaited
    return [], None


def _down_to_the_call(frames: list[FrameType]) -> Iterator[FrameType]:
    for frame in frames:
        module = str(frame.f_globals.get("__name__"))
        is_the_loops = module.startswith("asyncio.") and frame.f_code.co_name in _STEPS_OF_A_LOOP
        if not (is_the_loops or _is_a_runners(frame)):
            yield frame
        if module.startswith(_OUR_PATH):
            return


def _places_to_look(thread: int | None) -> Iterator[tuple[list[FrameType], Any]]:
    """An async test may be suspended, and the call may be on another thread than the test."""
    innermost = sys._current_frames()
    stack = _stack(innermost.get(thread or get_ident()))
    for frame in stack:
        if frame.f_code.co_name == "run_forever" and "asyncio" in sys.modules:
            for task in sys.modules["asyncio"].all_tasks(frame.f_locals["self"]):
                if awaited := getattr(task, "_fut_waiter", None):  # or else it is on the stack
                    yield list(_awaited_by(task.get_coro())), awaited
    yield stack, None
    yield _stack(innermost.get(get_ident())), None


def _stack(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames[::-1]


def _awaited_by(coroutine: Any) -> Iterator[FrameType]:
    while frame := getattr(coroutine, "cr_frame", None):
        yield frame
        coroutine = coroutine.cr_await


def _is_a_runners(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(_RUNNERS)


def _code_of(owners: Iterable[Any]) -> set[CodeType]:
    """The code of these functions, of these classes' methods, and of the functions inside them."""
    found: set[CodeType] = set()
    for owner in owners:
        if isinstance(owner, CodeType):
            found.add(owner)
            found |= _code_of(inner for inner in owner.co_consts if isinstance(inner, CodeType))
        elif isinstance(owner, type):
            for base in owner.__mro__:
                if base.__module__.partition(".")[0] not in ("builtins", "unittest", "dshlite"):
                    members = vars(base).values()
                    found |= _code_of(member for member in members if not isinstance(member, type))
        elif type(owner).__name__ in ("method", "classmethod", "staticmethod"):
            found |= _code_of([owner.__func__])
        elif type(owner).__name__ == "function":  # a decorator's own code is not the test's
            found |= _code_of([getattr(owner, "__wrapped__", owner.__code__)])
    return found
