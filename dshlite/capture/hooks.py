"""Turn capture on. Every run does, so nothing more is loaded until an HTTP library is."""

from __future__ import annotations

import sys
from _thread import RLock
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from ..llm import link, session
from ..trace.patches import Patches
from .importing import ImportWatcher

# Each library, and the module that hooks it.
_TRANSPORTS = {
    "httpcore": "httpcore",
    "httpcore2": "httpcore",
    "urllib3": "urllib3",
    "aiohttp": "aiohttp",
    "urllib.request": "urllib",
    "http.client": "http_client",
    "socket": "socket",
    "os": "children",
    "subprocess": "children",
    "multiprocessing.process": "children",
    "multiprocessing.pool": "children",
    "concurrent.futures.process": "children",
}
_patches = Patches()
_lock = RLock()
_users = 0  # the runs and blocks that are capturing
_has_given_dummies = False
when_off: list[Callable[[], None]] = []  # each is called as the last run or block ends


def is_capturing() -> bool:
    return _users > 0


def has_given_dummies() -> bool:
    return _has_given_dummies


def are_needed() -> bool:
    """An SDK keeps a dummy key after the run, and may upload with it as the process ends."""
    return is_capturing() or has_given_dummies()


@contextmanager
def capturing() -> Iterator[None]:
    """Capture the model calls of the whole process while the block lasts. Blocks may overlap."""
    global _users, _has_given_dummies
    with ExitStack() as stack:
        with _lock:
            _users += 1
        stack.callback(_release)
        _watcher.start()
        if session.current().is_offline or (link.parent and link.parent.is_offline):
            from . import dummy_keys

            _has_given_dummies = True
            stack.enter_context(dummy_keys.supplied())
        yield


def _release() -> None:
    global _users
    with _lock:
        _users -= 1
        if not _users:
            for tidy_up in when_off:
                tidy_up()
        if not are_needed():
            _watcher.stop()
            _patches.undo()


def _hook(library: str) -> None:
    transport = import_module(f".{_TRANSPORTS[library]}", __package__)
    with _lock:
        if are_needed():
            transport.hook(sys.modules[library], _patches)


_watcher = ImportWatcher(_TRANSPORTS, _hook)
