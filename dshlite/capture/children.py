"""Carry capture into child processes, however they are started.

A new Python finds `startup/sitecustomize.py` on its path, and the parent's address in a variable.
A forked one has both in memory. A job for a pool carries the address along, with its own test.
"""

from __future__ import annotations

import os
import re
import sys
from _thread import _local
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from typing import Any

from ..llm import link, session
from ..trace import scope
from ..trace.patches import ImportWatcher, around
from . import dummy_keys
from .hooks import HOOKS, capturing

_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
# A Python that is told to skip PYTHONPATH or `sitecustomize`, after any other options, or
# a command that drops that variable.
_UNHOOKABLE = (
    r"""(?:^|[\s/\\"'])(?:python|pypy|py)[\d.]*w?(?:\.exe)?["']?"""
    r"(?:\s+-[XW]\s*\S+|\s+-[bBdiOPqsuvx\d.]+)*\s+-[bBdiOPqsuvx]*[EIS]\w*"
    r"|\bPYTHONPATH=(?!\S*[$%]\{?PYTHONPATH)\S*|\benv -i\b"
)
_AROUND_A_WORD = " \n/\\\"'"
_MOST_READ = 4000  # of a command or a script
_PLACE_OF_ENV = 10  # among the arguments of `Popen`

_environment_before: dict[str, str | None] = {}
HOOKS.when_unused.append(partial(dummy_keys.restore, _environment_before))
link.on_failure_to_join.append(lambda version: _warn_of(f"of version {version}"))
_forking = _local()
_for_life = ExitStack()


# In the parent


@around
def hook_popen(start: Any, process: Any, /, *args: Any, **options: Any) -> None:
    if HOOKS.users:
        _warn_if_unhookable(args[0] if args else options.get("args"))
    if len(args) > _PLACE_OF_ENV:
        env = _environment_for_a_child(args[_PLACE_OF_ENV])
        args = (*args[:_PLACE_OF_ENV], env, *args[_PLACE_OF_ENV + 1 :])
    else:
        options["env"] = _environment_for_a_child(options.get("env"))
    start(process, *args, **options)


@around
def hook_exec(run: Any, path: Any, argv: Any, env: Any, *args: Any, **options: Any) -> Any:
    return run(path, argv, _environment_for_a_child(env), *args, **options)


@around
def hook_system(system: Any, command: Any) -> Any:
    if parent := _parent_for_a_child(for_the_caller=False):
        _warn_if_unhookable(command)
        _put_in_environment(parent)
        link.server.start()
    return system(command)


@around
def hook_process(start: Any, process: Any) -> None:
    if parent := _parent_for_a_child():
        _put_in_environment(parent)
        process._dshlite_parent = _JoinsWhenUnpickled(parent)  # a fork server's variables are older
    start(process)
    link.server.start()  # not sooner, since Python warns of a fork beside a thread


@around
def hook_submit(submit: Any, pool: Any, /, *args: Any, **kwargs: Any) -> Any:
    has_processes = all(kind.__name__ != "ThreadPool" for kind in type(pool).__mro__)
    if args and has_processes and (parent := _parent_for_a_child()):
        args = (partial(_run_job, parent, args[0]), *args[1:])
    pending = submit(pool, *args, **kwargs)
    link.server.start()
    return pending


def _parent_for_a_child(for_the_caller: bool = True) -> link.Parent | None:
    """What to tell a child that the calling code starts. None if it cannot be captured."""
    dummy_keys.stop_inheritance()  # for each child, as `mock.patch.dict` sets every variable anew
    if not HOOKS.users:
        return None
    if session.is_the_parents():
        return link.parent
    run = session.current()
    try:
        address = link.server.invite(scope.this_caller() if for_the_caller else scope.Context())
    except Exception as error:  # a sandbox, or a test's guard, may forbid sockets
        run.advise("warning", f"the model calls of child processes cannot be captured: {error}")
        return None
    return link.Parent(
        *address,
        has_owner=not isinstance(scope.current(), scope.OutsideTests),
        records=bool(run.record),
        is_offline=run.is_offline,
        budget=-1 if run.budget.limit is None else run.budget.limit,
        variables=run.variables,
    )


def _environment_for_a_child(given: Mapping[Any, Any] | None) -> Mapping[Any, Any] | None:
    """A dummy key stays out of children, as not all are guarded. A Python makes its own."""
    parent = _parent_for_a_child()
    if given is None and not parent:
        return None
    source = os.environ if given is None else given
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in source.items()}
    variables = {name: value for name, value in variables.items() if value != dummy_keys.DUMMY}
    if parent:
        variables.update(_variables(parent, variables))
        link.server.start()
    return variables


def _put_in_environment(parent: link.Parent) -> None:
    """For a child that can only inherit. Another thread may start one too, so this stays."""
    for name, value in _variables(parent, os.environ).items():
        _environment_before.setdefault(name, os.environ.get(name))
        os.environ[name] = value


def _variables(parent: link.Parent, environment: Mapping[str, str]) -> dict[str, str]:
    path = environment.get("PYTHONPATH", "")
    if not path.startswith(_STARTUP):
        path = os.pathsep.join(filter(None, [_STARTUP, path]))
    return {"PYTHONPATH": path, link.VARIABLE: str(parent)}


def _warn_if_unhookable(command: Any) -> None:
    words = command if isinstance(command, (list, tuple)) else [command]
    with suppress(TypeError):  # which `Popen` will raise in its own words
        line = " ".join(map(os.fsdecode, words))[:_MOST_READ]
        for text in (line, *map(_launcher, line.split()[:2])):
            if found := re.search(_UNHOOKABLE, text):
                _warn_of(f"started with `{found[0].strip(_AROUND_A_WORD)}`")


def _launcher(path: str) -> str:
    """The start of a shell script, or the first line of a script that names its Python."""
    start = ""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            start = file.read(_MOST_READ).decode("latin-1")
    if path.endswith(".sh") or re.match(r"#!.*sh\b", start):
        return start
    return start.partition("\n")[0] if start.startswith("#!") else ""


def _warn_of(which: str) -> None:
    if session.is_the_parents():
        with suppress(link.ParentGone):
            link.call(_warn_of, which)
    else:
        problem = f"a Python child {which} cannot be captured"
        session.current().advise("warning", f"{problem}, so its model calls may go out unseen")


def _before_fork() -> None:
    _forking.parent = _parent_for_a_child()


# In the child


def _after_fork() -> None:
    link.server.forget_after_fork()
    if _forking.parent:
        link.adopt(_forking.parent)
        _put_in_environment(_forking.parent)  # it may go on to `exec`


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
    os.register_at_fork(after_in_parent=link.server.start)


def join(parent: link.Parent) -> None:
    """Work for `parent` from now on, with capture on for the rest of this process."""
    link.adopt(parent)
    if not HOOKS.users:
        _for_life.enter_context(capturing())


class _JoinsWhenUnpickled:
    def __init__(self, parent: link.Parent) -> None:
        self._parent = parent

    def __reduce__(self) -> tuple[Any, ...]:
        return join, (self._parent,)


def _run_job(parent: link.Parent, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    join(parent)
    return job(*args, **kwargs)


def join_at_startup(attach_to_unittest: Callable[[], None]) -> None:
    """A child may also turn out to run tests of the run's own, as Django's workers do."""
    join(link.Parent.parse(os.environ[link.VARIABLE]))

    def on_import(name: str) -> None:
        if name == "_pytest.config":  # which must find the plugin although dshlite is imported
            config: Any = sys.modules[name]
            config.default_plugins += ("dshlite.pytest_plugin",)
        elif "_pytest.config" not in sys.modules:
            is_a_helper = link.parent and link.parent.has_owner and session.is_the_parents()
            if not is_a_helper:
                attach_to_unittest()

    ImportWatcher(("_pytest.config", "unittest"), on_import).start()


# A reply that a child reads

_taps: dict[tuple[int, int], Any] = {}  # the parent's, by the child's process and a number
_numbers = count()


class RemoteTap:
    """Is made in the parent and sent to a child, where it passes each step on to the parent's tap.

    So the parent has each piece before the child's app does, however that child then ends.
    """

    def __init__(self, tap: Any) -> None:
        self.playback, served = tap.playback, scope.child.get()
        self._key = (served.process if served else 0, next(_numbers))
        _taps[self._key] = tap

    def fail(self, error: BaseException) -> None:
        self._tell("fail", _portable(error))

    def begin(self, *head: Any) -> None:
        self._tell("begin", *head)

    def add(self, piece: bytes) -> None:
        self._tell("add", bytes(piece))

    def finish(self, broken_by: BaseException | None, is_whole: bool) -> None:
        self._tell("finish", broken_by and _portable(broken_by), is_whole)

    def _tell(self, step: str, *arguments: Any) -> None:
        with suppress(link.ParentGone):
            link.call(_take_step, self._key, step, *arguments)


def _portable(error: BaseException) -> BaseException:
    """The parent may lack the library whose exception this is."""
    if not isinstance(error, Exception):
        return KeyboardInterrupt(type(error).__name__)  # the call was cancelled
    return ValueError(f"{type(error).__name__}: {error}")


def _take_step(key: tuple[int, int], step: str, *arguments: Any) -> None:
    tap = _taps.pop(key, None) if step in ("finish", "fail") else _taps.get(key)
    if tap:
        getattr(tap, step)(*arguments)


def _finish_calls_of(process: int) -> None:
    for key, tap in _taps.copy().items():
        if key[0] == process and tap.has_begun:
            _take_step(key, "finish")
        elif key[0] == process:
            _take_step(key, "fail", KeyboardInterrupt("the process ended"))


link.on_departure.append(_finish_calls_of)
