"""An app returns plain text. Remember which texts the service cut, for the test that got them."""

from __future__ import annotations

import os
import sys
import threading
from types import FrameType

from ..answer import Answer
from ..text.reasoning import split_reasoning
from ..trace import scope

_by_text: dict[str, dict[object, Answer]] = {}  # and then by test


def remember(answer: Answer) -> None:
    text = answer.strip()
    if answer.cut and not answer.allow_truncated:
        _by_text.setdefault(text, {})[_running_test()] = answer
    elif text in _by_text:
        _by_text[text].pop(_running_test(), None)


def cut_reply(text: str) -> Answer | None:
    """The latest reply with this text that the running test captured, if the service cut it."""
    if not _by_text:
        return None
    # An `Answer` keeps its reasoning apart, but an app may return the text with it.
    by_test = _by_text.get(text.strip()) or _by_text.get(split_reasoning(text)[1].strip())
    return by_test.get(_running_test()) if by_test else None


def _running_test() -> object:
    """What stands for the running test, under any runner and with no setting."""
    running = scope.current()
    if running and running.test is not None:
        return running
    frames = sys._current_frames()
    for thread in (threading.get_ident(), threading.main_thread().ident):
        case = _test_case_under(frames.get(thread or 0))
        if case is not None:
            return case
    pytest_test, _, _phase = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")
    return pytest_test


def _test_case_under(frame: FrameType | None) -> object:
    while frame:
        if frame.f_code.co_name == "run" and frame.f_globals.get("__name__") == "unittest.case":
            return frame.f_locals["self"]
        frame = frame.f_back
    return None
