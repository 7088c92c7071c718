"""Trace another runner's tests. Loaded only if DSH_TRACE, DSH_RECORD or DSH_OFFLINE is set."""

from __future__ import annotations

import atexit
import os
import sys
import traceback
from contextlib import ExitStack

from ...capture.hooks import capturing
from ...llm import link, session
from ...switches import AS_VARIABLES, spell_options
from ...trace import scope
from ...trace.writer import Trace
from ..header import run_header
from .rerun import is_django

_SELECT_NOTHING = frozenset(
    {"discover", "test", "-s", "-v", "-q", "-b", "-f", "--verbose", "--buffer", "--failfast"}
    | {"--keepdb", "--noinput", "--settings", "--verbosity"}
)


def attach() -> None:
    """Listen to a runner that is built on unittest, for the rest of the process."""
    if _is_our_own_command():
        return
    spell_options(AS_VARIABLES)
    runner = "django" if is_django() else "unittest"
    header = run_header(runner, os.path.basename(os.getcwd()))
    trace = Trace(os.environ.get("DSH_TRACE") or None, header)  # opened at its first record
    outside_tests = scope.OutsideTests(trace.write)
    if session.is_the_parents():  # so only the calls of its tests and fixtures are this process's
        outside_tests.process = None
    scope.begin(outside_tests)
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    until_exit.callback(trace.close)
    session.hold_settings()
    session.current().run_only(_roots(sys.argv[1:]))
    until_exit.enter_context(capturing())
    from .unittest import Listener

    host = Listener(trace, outside_tests)
    until_exit.enter_context(host.listening())
    until_exit.callback(lambda: _warn_if_idle(host.ran_the_whole_suite))


def _roots(words: list[str]) -> list[str] | None:
    """The folders and files of which every test is run. Any word that we do not know may select."""
    places = [word for word in words if os.path.exists(word) and word not in _SELECT_NOTHING]
    others = [word for word in words if word not in places and not word.isdecimal()]
    if not _SELECT_NOTHING.issuperset(word.partition("=")[0] for word in others):
        return None
    is_a_script = not is_django() and "unittest" not in sys.argv[0] and sys.argv[0] != "-m"
    return [sys.argv[0]] if is_a_script else places or ["."]


def _warn_if_idle(ran_the_whole_suite: bool) -> None:
    """A process that ran no tests, or only a share of them, may rightly have seen no call."""
    warning = session.current().warning_if_idle()
    if warning and ran_the_whole_suite and not link.parent:
        session.current().advise("warning", warning)


def _is_our_own_command() -> bool:
    """`dshlite run` and `eval` read the same variables, and do the tracing themselves."""
    script = os.path.basename(sys.argv[0]) if sys.argv else ""
    if script.removesuffix(".exe") == "dshlite":
        return True
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    starts = (frame for frame in frames if frame.f_code.co_name == "_run_module_as_main")
    return any(frame.f_locals.get("mod_name") == "dshlite" for frame in starts)
