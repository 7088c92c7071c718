"""The user's own code that the command line names: the target, the checks and a scorer."""

from __future__ import annotations

import asyncio
import inspect
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Collection, Sequence
from concurrent.futures import wait
from contextlib import suppress
from copy import deepcopy
from importlib import import_module
from inspect import Parameter
from types import ModuleType
from typing import Any

from ..capture.block import collecting, cut_reply
from ..casefiles.columns import known_elsewhere_as, plain_name
from ..checks.result import Result, run_check
from ..errors import ConfigError
from ..redaction import keep_environment_keys_secret, redact
from ..text.display import listing
from ..trace import scope
from .cases import Case, CaseReply, reply_in

OwnCheck = Callable[[object, Case], Result]  # takes the answer

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_NAMED_INPUTS = ("context", "history")
_INPUTS = ("question", *_NAMED_INPUTS)
# A parameter with any other default, such as temperature=0.2, is no place for a context.
_EMPTY_DEFAULTS: tuple[object, ...] = (Parameter.empty, None, "", (), [])
_WAKE_EVERY = 0.1  # on Windows, Ctrl-C does not interrupt a wait


class Target:
    """The user's function. It gets the question, and what else of the case it has a place for."""

    def __init__(self, name: str, cases: Sequence[Case], captures: bool) -> None:
        self._captures = captures
        self._loops = _EventLoops()
        self.function = load_function(name, "--target")
        headers = {plain_name(header): header for case in cases for header in case.unchecked or ()}
        try:
            signature = inspect.signature(self.function)
            own = _named_like_columns(signature, headers)
            self._by_position, self._by_name = _places_for_inputs(signature, own)
            self.columns = {headers[plain_name(each.name)]: each for each in own}
            signature.bind(*self._by_position, **dict.fromkeys(self._by_name))
        except (TypeError, ValueError):
            raise ConfigError(
                f"--target {name} must take (question) or (question, context), "
                "and may take `history` and the file's own columns; "
                "give any other parameter a default"
            ) from None
        # Without the earlier turns, a case would test another conversation.
        needing = next((case for case in cases if case.history), None)
        if needing and "history" not in (*self._by_position, *self._by_name):
            raise ConfigError(
                f"case {needing.id!r} has a history, and --target {name} does not take one; "
                "give it a parameter named `history`, which gets a list of messages"
            )

    def __call__(self, case: Case) -> CaseReply:
        if not self._captures:
            return reply_in(self._answer(case))
        with collecting(needs_every_call=case.asks_for_tools) as calls:
            returned = self._answer(case)
        if running := scope.current():
            running.raise_if_unanswered()
        reply = reply_in(returned)
        cut = cut_reply(reply.answer) if type(reply.answer) is str else None
        return reply._replace(answer=reply.answer if cut is None else cut, calls=calls)

    def _answer(self, case: Case) -> object:
        # Copies, because a chat function often appends to what it is given.
        given = deepcopy([case.question, case.context, list(case.history)])
        inputs: dict[str, Any] = dict(zip(_INPUTS, given))
        for header, parameter in self.columns.items():
            cell = deepcopy((case.unchecked or {}).get(header))
            has_a_default = cell in (None, "") and parameter.default is not Parameter.empty
            inputs[parameter.name] = parameter.default if has_a_default else cell
        self._loops.equip_this_thread()
        arguments = [inputs[name] for name in self._by_position]
        answer = self.function(*arguments, **{name: inputs[name] for name in self._by_name})
        return self._loops.wait_for(answer) if inspect.isawaitable(answer) else answer


def _named_like_columns(signature: inspect.Signature, headers: Collection[str]) -> list[Parameter]:
    """The parameters for columns of the user's own, among which there is no field."""
    parameters = [each for each in signature.parameters.values() if each.kind not in _VARIADIC]
    own = [one for one in parameters if one.name not in _INPUTS and plain_name(one.name) in headers]
    if own[:1] != parameters[:1] or not own or "question" in signature.parameters:
        return own
    # The first is the question's, whatever its name, unless another is plainly meant for that.
    others = [each for each in parameters if each not in own and each.name not in _NAMED_INPUTS]
    has_another = any(each.default is Parameter.empty for each in others)
    return own if has_another and known_elsewhere_as(own[0].name) != "question" else own[1:]


def _places_for_inputs(
    signature: inspect.Signature, columns: list[Parameter]
) -> tuple[list[str], list[str]]:
    """The inputs to pass by position, in order, and those to pass by name."""
    parameters = signature.parameters
    named = [*_NAMED_INPUTS, *(column.name for column in columns)]
    unplaced = ["question"] if "context" in parameters else ["question", "context"]
    by_position = []
    for parameter in parameters.values():
        if parameter.kind is Parameter.VAR_POSITIONAL:
            by_position += unplaced
        elif parameter.kind not in _BY_POSITION:
            break
        elif parameter.name in named:
            by_position.append(parameter.name)
        elif "question" in unplaced or (unplaced and parameter.default in _EMPTY_DEFAULTS):
            by_position.append(unplaced.pop(0))
        else:
            break
    if "question" not in by_position:
        raise TypeError("there is no place for the question")
    return by_position, [name for name in named if name in parameters.keys() - by_position]


class _EventLoops:
    """One for each thread, and one that async targets share, as a client made at import needs."""

    def __init__(self) -> None:
        self._of_thread = threading.local()
        self._of_thread.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._of_thread.loop)  # a target's module may take it on import
        self._shared: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def equip_this_thread(self) -> None:
        """Let a plain function call `asyncio.get_event_loop()`, as it could in a script."""
        with suppress(RuntimeError):  # a worker has no loop, and `asyncio.run` leaves none
            if not asyncio.get_event_loop().is_closed():
                return  # it may be one that the app has set
        loop = getattr(self._of_thread, "loop", None)
        if loop is None or loop.is_closed():
            loop = self._of_thread.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)

    def wait_for(self, pending: Awaitable[object]) -> object:
        """Run it on the shared loop, with the calling thread's context."""

        async def result() -> object:
            try:
                return await pending
            except SystemExit as error:  # it would stop the loop, and every other case with it
                raise RuntimeError("the target called sys.exit()") from error

        with self._lock:
            if self._shared is None:  # no sooner, since gevent cannot patch past a second thread
                self._shared = asyncio.new_event_loop()
                thread = threading.Thread(target=self._shared.run_forever, daemon=True)
                scope.Context().run(thread.start)  # or it would work for the first case
        future = asyncio.run_coroutine_threadsafe(result(), self._shared)
        try:
            while not future.done():
                wait([future], _WAKE_EVERY)
            return future.result()
        finally:
            future.cancel()  # if the wait was interrupted


def load_own_checks(module_name: str | None, cases: Sequence[Case]) -> dict[str, OwnCheck]:
    """Each function that the cases name under `checks`. They only choose among the module's."""
    named_by = {name: case.id for case in cases for name in case.asks.get("checks", ())}
    if not module_name:
        raise ConfigError(
            f"the cases name checks of your own ({listing(list(named_by))}); "
            "give the module that defines them with --checks"
        )
    if not named_by:
        raise ConfigError(
            f"no case uses --checks {module_name}; name its functions in the field `checks`"
        )
    module = _load_module(module_name, f"--checks {module_name}")
    offered = {  # not what the module imports, or a case file could hand an answer to `os.system`
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_")
        and callable(value)
        and inspect.isfunction(inspect.unwrap(value))
        and value.__module__ == module.__name__
    }
    for name, case_id in named_by.items():
        if name not in offered:
            raise ConfigError(
                f"case {case_id!r} names the check {name!r}, which is no public function defined "
                f"in {module_name}; its checks are: {listing(list(offered), 30) or 'none'}"
            )
    return {name: _as_own_check(offered[name]) for name in named_by}


def _as_own_check(function: Callable[..., Any]) -> OwnCheck:
    """The function gets the answer, and what else of the case it names."""
    signature = inspect.signature(function)
    wanted = [name for name in list(signature.parameters)[1:] if name in _INPUTS]
    try:
        signature.bind("", **dict.fromkeys(wanted))
    except TypeError:
        raise ConfigError(
            f"the check {function.__name__} must take the answer, and may also take "
            "`question`, `context` and `history`; give any other parameter a default"
        ) from None

    def check(answer: object, case: Case) -> Result:
        return run_check(function, answer, **{name: getattr(case, name) for name in wanted})

    return check


def load_function(name: str, option: str) -> Any:
    """Import `module:function`."""
    module, _, path = name.rpartition(":")
    if not (module and path):
        raise ConfigError(f"{option} takes module:function, such as my_app:reply, not {name!r}")
    found: Any = _load_module(module, f"{option} {name}")
    for attribute in path.split("."):
        found = getattr(found, attribute, None)
    if not callable(found):
        raise ConfigError(f"{option} {name}: {module} has no function {path}; check the name")
    return found


def _load_module(name: str, given_as: str) -> ModuleType:
    """Import a module or a .py file, from the current folder as `python -m` would."""
    if name.endswith(".py"):
        folder, name = os.path.split(name.removesuffix(".py"))
        sys.path.insert(0, os.path.abspath(folder))
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        keep_environment_keys_secret()  # the module may have loaded a .env file, and quote it
        raise ConfigError(
            f"cannot load {given_as}: {type(error).__name__}: {redact(str(error))}\n"
            f"  fix: check that `import {name}` works in this folder"
        ) from None
