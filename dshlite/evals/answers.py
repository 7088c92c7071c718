"""Where a case's answer comes from: the user's function, or the model."""

from __future__ import annotations

import inspect
import os
import sys
import threading
from collections.abc import Awaitable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import ConfigError

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from .scoring import Case


def load_function(name: str, option: str) -> Any:
    """Import `module:function`, from the current folder as `python -m` would."""
    module, colon, path = name.rpartition(":")
    if not (module and colon and path):
        raise ConfigError(f"{option} takes module:function, such as my_app:reply, not {name!r}")
    if module.endswith(".py"):
        folder, module = os.path.split(module.removesuffix(".py"))
        sys.path.insert(0, os.path.abspath(folder))
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        found: Any = import_module(module)
        for part in path.split("."):
            found = getattr(found, part)
    except (Exception, SystemExit) as error:
        raise ConfigError(
            f"cannot load {option} {name}: {type(error).__name__}: {error}\n"
            f"  fix: check that `import {module}` works in this folder, and has {path}"
        ) from None
    if not callable(found):
        raise ConfigError(f"{option} {name} is a {type(found).__name__}; name a function")
    return found


class Target:
    """The user's function. It gets the question, and the context if it has a place for one."""

    def __init__(self, name: str) -> None:
        self._function = load_function(name, "--target")
        self._loop: AbstractEventLoop | None = None
        self._lock = threading.Lock()
        try:
            self._signature = inspect.signature(self._function)
            self._bind("", "")
        except (TypeError, ValueError):
            raise ConfigError(
                f"--target {name} must take (question) or (question, context)"
            ) from None

    def __call__(self, case: Case) -> object:
        bound = self._bind(case.question, case.context)
        answer = self._function(*bound.args, **bound.kwargs)
        return self._wait_for(answer) if inspect.isawaitable(answer) else answer

    def _bind(self, question: str, context: object) -> inspect.BoundArguments:
        parameters = list(self._signature.parameters.values())
        if any(one.name == "context" and one.kind != one.POSITIONAL_ONLY for one in parameters[1:]):
            return self._signature.bind(question, context=context)
        # A second parameter with a default of its own, such as temperature=0.2, is no context.
        has_place = any(one.kind == one.VAR_POSITIONAL for one in parameters) or any(
            one.kind < one.VAR_POSITIONAL and one.default in (one.empty, None, "", (), [])
            for one in parameters[1:2]
        )
        return self._signature.bind(question, *[context] * has_place)

    def _wait_for(self, pending: Awaitable[object]) -> object:
        """All cases share one loop, as an async client made at import requires."""
        import asyncio

        async def answer() -> object:
            try:
                return await pending
            except SystemExit as error:  # it would stop the loop, and every other case with it
                raise RuntimeError("the target called sys.exit()") from error

        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(answer(), self._loop).result()


class Model:
    """The model of the `DSH_*` settings. A context goes in the system message."""

    def __init__(self) -> None:
        from ..llm.client import Client

        self._client = Client()

    def __call__(self, case: Case) -> object:
        context = case.context if isinstance(case.context, str) else "\n\n".join(case.context)
        return self._client.complete(case.question, system=context or None)
