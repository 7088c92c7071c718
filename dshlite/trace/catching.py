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

from .hidden import HiddenErrors

# The instructions at which a frame stands once it has returned, or a generator has yielded.
_RETURNED = ("RETURN_",)
_YIELDED = ("YIELD_", "RESUME", "LOAD_CONST")
_IS_GENERATOR = 0x20 | 0x200  # `inspect.CO_GENERATOR` and `CO_ASYNC_GENERATOR`
_RUNNERS = ("unittest.", "_pytest.")  # whose `assertRaises` and `raises` catch for the test


def catches_this(test: HiddenErrors, error: Exception) -> Callable[[], bool]:
    """Gives a function that tells later whether the test caught this very exception."""

    def was_caught() -> bool:
        if error.__traceback__ is None:  # `assertRaises` removes it
            return True
        catcher = error.__traceback__.tb_frame
        if _is_a_runners(catcher):
            return catcher.f_code.co_name == "raises"
        return catcher.f_code in _code_of(test.own_code)

    return was_caught


def catches_what_follows(test: HiddenErrors) -> Callable[[], bool]:
    """Call this as a call fails. Its result tells later whether the test caught the fault."""
    own_code = _code_of(test.own_code)
    frames = _frames_from(own_code, test.thread) if own_code else []
    places = [frame.f_lasti for frame in frames]

    def was_caught() -> bool:
        caller_is_the_test = False
        for frame, place in zip(frames, places):
            is_own = frame.f_code in own_code
            # A test that has moved on did catch it, even if it then failed or skipped.
            has_raised = frame.f_lasti == place if is_own else _has_raised(frame)
            if has_raised:
                return caller_is_the_test
            caller_is_the_test = is_own
        return False

    return was_caught


def _has_raised(frame: FrameType) -> bool:
    code = frame.f_code
    ends_well = _RETURNED + _YIELDED if code.co_flags & _IS_GENERATOR else _RETURNED
    return not opname[code.co_code[frame.f_lasti]].startswith(ends_well)


def _frames_from(own_code: set[CodeType], thread: int | None) -> list[FrameType]:
    """The test's frame and those that it is waiting for, the outermost first."""
    for frames in _places_to_look(thread):
        for start, frame in enumerate(frames):
            if frame.f_code in own_code:
                return [each for each in frames[start:] if not _is_a_runners(each)]
    return []


def _places_to_look(thread: int | None) -> Iterator[list[FrameType]]:
    """The call may be on another thread than the test, and an async test may be suspended."""
    innermost = sys._current_frames()
    yield _stack(innermost.get(thread or get_ident()))
    yield _stack(innermost.get(get_ident()))
    for frame in _stack(innermost.get(thread or get_ident())):
        if frame.f_code.co_name == "run_forever" and "asyncio" in sys.modules:
            for task in sys.modules["asyncio"].all_tasks(frame.f_locals["self"]):
                yield list(_awaited_by(task.get_coro()))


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
            users = [base for base in owner.__mro__ if not _is_a_librarys(base)]
            found |= _code_of(member for base in users for member in _methods_of(base))
        elif type(owner).__name__ in ("method", "classmethod", "staticmethod"):
            found |= _code_of([owner.__func__])
        elif type(owner).__name__ == "function":  # a decorator's own code is not the test's
            found |= _code_of([getattr(owner, "__wrapped__", owner.__code__)])
    return found


def _methods_of(kind: type) -> list[Any]:
    return [member for member in vars(kind).values() if not isinstance(member, type)]


def _is_a_librarys(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("builtins", "unittest", "dshlite")
