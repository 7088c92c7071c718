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
    """The user's function. It gets the question, and the context if it takes a second argument."""

    def __init__(self, name: str) -> None:
        self._function = load_function(name, "--target")
        self._arguments = next((count for count in (2, 1) if self._takes(count)), 0)
        if not self._arguments:
            raise ConfigError(f"--target {name} must take (question) or (question, context)")
        self._loop: AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def __call__(self, case: Case) -> object:
        answer = self._function(*(case.question, case.context)[: self._arguments])
        return self._wait_for(answer) if inspect.isawaitable(answer) else answer

    def _takes(self, count: int) -> bool:
        try:
            inspect.signature(self._function).bind(*[""] * count)
        except TypeError:
            return False
        except ValueError:  # a built-in with no signature
            pass
        return True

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
