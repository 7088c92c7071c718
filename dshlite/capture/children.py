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
from functools import cache, partial
from typing import Any

from ..llm import link, session
from ..trace import scope
from ..trace.patches import Patches
from . import hooks
from .importing import ImportWatcher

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
_forking = _local()
_for_life = ExitStack()


def hook(library: Any, patches: Patches) -> None:
    if library is os:
        patches.wrap(os, "system", _hooked_system)
        for name in ("execve", "posix_spawn", "posix_spawnp"):
            patches.wrap(os, name, _hooked_exec)
        _follow_forks()
    elif library.__name__ == "subprocess":
        patches.wrap(library.Popen, "__init__", _hooked_popen)
    elif library.__name__ == "multiprocessing.process":
        patches.wrap(library.BaseProcess, "start", _hooked_start)
    elif library.__name__ == "multiprocessing.pool":
        for method in ("apply_async", "_map_async", "imap", "imap_unordered"):
            patches.wrap(library.Pool, method, _hooked_submit)
    else:
        patches.wrap(library.ProcessPoolExecutor, "submit", _hooked_submit)


# In the parent


def _parent_for_a_child(
    is_forking: bool = False, for_the_caller: bool = True
) -> link.Parent | None:
    """What to tell a child that the calling code starts. None if capture is off."""
    if not hooks.is_capturing():
        return None
    if session.is_the_parents():
        return link.parent
    from ..trace.following import this_caller

    run, running = session.current(), scope.current()
    try:
        server = link.server()
    except Exception as error:  # a sandbox, or a test's guard, may forbid sockets
        run.advise("warning", f"the model calls of child processes cannot be captured: {error}")
        return None
    if not is_forking:  # Python warns of a fork beside a thread
        server.start()
    return link.Parent(
        port=server.port,
        secret=server.secret.hex(),
        context=server.number_of(this_caller() if for_the_caller else scope.Context()),
        has_owner=not isinstance(running, scope.OutsideTests),
        records=bool(run.record),
        is_offline=run.is_offline,
        budget=-1 if run.budget.limit is None else run.budget.limit,
        variables=run.variables,
    )


def _variables(parent: link.Parent, environment: Mapping[str, str]) -> dict[str, str]:
    path = environment.get("PYTHONPATH", "")
    if not path.startswith(_STARTUP):
        path = os.pathsep.join(filter(None, [_STARTUP, path]))
    return {"PYTHONPATH": path, link.VARIABLE: str(parent)}


def _put_in_environment(parent: link.Parent) -> None:
    """For a child that can only inherit. Another thread may start one too, so this stays."""
    for name, value in _variables(parent, os.environ).items():
        _environment_before.setdefault(name, os.environ.get(name))
        os.environ[name] = value
    _stop_inheritance_of_dummies()


def _restore_environment() -> None:
    while _environment_before:
        name, value = _environment_before.popitem()
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


hooks.when_off.append(_restore_environment)


def _environment_for(parent: link.Parent, given: Mapping[Any, Any] | None) -> dict[str, str]:
    """A dummy key stays out of children, as not all are guarded. A Python makes its own."""
    source = os.environ if given is None else given
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in source.items()}
    if hooks.has_given_dummies():
        from .dummy_keys import DUMMY

        variables = {name: value for name, value in variables.items() if value != DUMMY}
    _stop_inheritance_of_dummies()
    return {**variables, **_variables(parent, variables)}


def _stop_inheritance_of_dummies() -> None:
    """This is needed for each child, since `mock.patch.dict` sets every variable anew."""
    if hooks.has_given_dummies():
        from .dummy_keys import stop_inheritance

        stop_inheritance()


def _warn_if_unhookable(command: Any) -> None:
    words = command if isinstance(command, (list, tuple)) else [command]
    with suppress(TypeError):  # which `Popen` will raise in its own words
        words = list(map(os.fsdecode, words))
        for text in (
            " ".join(words)[:_MOST_READ],
            *map(_launcher, " ".join(words[:2]).split()[:2]),
        ):
            if found := re.search(_UNHOOKABLE, text):
                _warn_of(f"started with `{found[0].strip(_AROUND_A_WORD)}`")


def _launcher(path: str) -> str:
    """The start of a shell script, or the first line of a script that names its Python."""
    if not os.path.isfile(path):
        return ""
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(_MOST_READ).decode("latin-1")
        first_line = start.partition("\n")[0]
        if path.endswith(".sh") or re.match(r"#!.*sh\b", first_line):
            return start
        return first_line if first_line.startswith("#!") else ""
    return ""


def _warn_of(what: str) -> None:
    _warn(f"a Python child {what} cannot be captured, so its model calls may go out unseen")


link.on_failure_to_join.append(lambda version: _warn_of(f"of version {version}"))


def _warn(text: str) -> None:
    if session.is_the_parents():
        with suppress(link.ParentGone):
            link.call(_warn, text)
    else:
        session.current().advise("warning", text)


def _hooked_popen(start: Any) -> Any:
    def start_linked(process: Any, /, *args: Any, **options: Any) -> None:
        if parent := _parent_for_a_child():
            _warn_if_unhookable(args[0] if args else options.get("args"))
            is_positional = len(args) > _PLACE_OF_ENV
            given = args[_PLACE_OF_ENV] if is_positional else options.get("env")
            env = _environment_for(parent, given)
            if is_positional:
                args = (*args[:_PLACE_OF_ENV], env, *args[_PLACE_OF_ENV + 1 :])
            else:
                options["env"] = env
        start(process, *args, **options)

    return start_linked


def _hooked_system(system: Any) -> Any:
    def system_linked(command: Any) -> Any:
        if parent := _parent_for_a_child(for_the_caller=False):
            _warn_if_unhookable(command)
            _put_in_environment(parent)
        return system(command)

    return system_linked


def _hooked_exec(run: Any) -> Any:
    def run_linked(path: Any, argv: Any, env: Any, *args: Any, **options: Any) -> Any:
        if parent := _parent_for_a_child():
            env = _environment_for(parent, env)
        return run(path, argv, env, *args, **options)

    return run_linked


def _hooked_start(start: Any) -> Any:
    def start_linked(process: Any) -> None:
        parent = _parent_for_a_child(is_forking=True)
        if parent:
            _put_in_environment(parent)
            process._dshlite_parent = _JoinsWhenUnpickled(parent)  # a fork server's are older
        start(process)
        if parent:
            _serve()

    return start_linked


def _serve() -> None:
    if not session.is_the_parents():
        link.server().start()


class _JoinsWhenUnpickled:
    def __init__(self, parent: link.Parent) -> None:
        self._parent = parent

    def __reduce__(self) -> tuple[Any, ...]:
        return join, (self._parent,)


def _hooked_submit(submit: Any) -> Any:
    def submit_linked(pool: Any, /, *args: Any, **kwargs: Any) -> Any:
        has_processes = all(kind.__name__ != "ThreadPool" for kind in type(pool).__mro__)
        if not (args and has_processes and (parent := _parent_for_a_child(is_forking=True))):
            return submit(pool, *args, **kwargs)
        pending = submit(pool, partial(_run_job, parent, args[0]), *args[1:], **kwargs)
        _serve()
        return pending

    return submit_linked


@cache
def _follow_forks() -> None:
    def before() -> None:
        _forking.parent = _parent_for_a_child(is_forking=True)

    def in_parent() -> None:
        if _forking.parent:
            _serve()

    def in_child() -> None:
        link.forget_after_fork()
        if _forking.parent:
            link.adopt(_forking.parent)
            _put_in_environment(_forking.parent)  # it may go on to `exec`

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=before, after_in_parent=in_parent, after_in_child=in_child)


# In the child


def join(parent: link.Parent) -> None:
    """Work for `parent` from now on, with capture on for the rest of this process."""
    link.adopt(parent)
    if not hooks.is_capturing():
        _for_life.enter_context(hooks.capturing())


def _run_job(parent: link.Parent, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    join(parent)
    return job(*args, **kwargs)


def join_at_startup(attach_to_unittest: Callable[[], None]) -> None:
    """A child may also turn out to run tests of the run's own, as Django's workers do."""
    parent = link.Parent.parse(os.environ[link.VARIABLE])
    join(parent)

    def on_import(name: str) -> None:
        if name == "_pytest.config":  # which must find the plugin although dshlite is imported
            config: Any = sys.modules[name]
            config.default_plugins += ("dshlite.pytest_plugin",)
        elif "_pytest.config" not in sys.modules:
            is_a_helper = link.parent and link.parent.has_owner and session.is_the_parents()
            if not is_a_helper:
                attach_to_unittest()

    ImportWatcher(("_pytest.config", "unittest"), on_import).start()
