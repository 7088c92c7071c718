"""Turn capture on. Every run does, so a hook's own file is not loaded until its library is."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import Any

from ..llm import link, session
from ..trace.patches import Patches, Wrap, around
from . import dummy_keys


@contextmanager
def capturing() -> Iterator[None]:
    """Capture the model calls of the whole process while the block lasts. Blocks may overlap."""
    with HOOKS.applied(), ExitStack() as stack:
        if session.current().is_offline or (link.parent and link.parent.is_offline):
            # An SDK keeps a dummy key after the run, and may upload with it as the process ends.
            HOOKS.are_permanent = True
            stack.enter_context(dummy_keys.supplied())
        yield


def _in(file: str, hook: str) -> Wrap:
    return lambda *given: getattr(import_module(f".{file}", __package__), hook)(*given)


@around
def _bind(bind: Any, socket: Any, address: Any, /) -> None:
    """Learn which ports this run listens on, so that its own servers are never replayed."""
    bind(socket, address)
    if HOOKS.users:
        session.note_bound(socket)


@around
def _listen(listen: Any, socket: Any, *arguments: Any) -> Any:
    """A child's servers are the run's too."""
    if link.parent and not _is_connected(socket):
        with suppress(OSError):  # it is closed, or the parent has gone
            address = socket.getsockname()
            if isinstance(address, tuple) and isinstance(address[1], int) and address[1]:
                link.call(session.note_childs, os.getpid(), *address[:2])
    return listen(socket, *arguments)


def _is_connected(socket: Any) -> bool:
    with suppress(OSError):
        socket.getpeername()
        return True
    return False


_HTTPCORE = {
    "ConnectionPool.handle_request": _in("httpcore", "hook_pool"),
    "AsyncConnectionPool.handle_async_request": _in("httpcore", "hook_async_pool"),
}
_POOL_METHODS = ("Pool.apply_async", "Pool._map_async", "Pool.imap", "Pool.imap_unordered")
_EXECS = dict.fromkeys(("execve", "posix_spawn", "posix_spawnp"), _in("children", "hook_exec"))
# Capture is on while this has `users`.
HOOKS = Patches(
    {
        "httpcore": _HTTPCORE,
        "httpcore2": _HTTPCORE,
        "aiohttp": {"ClientSession._request": _in("aiohttp", "hook_session")},
        "urllib3": {"HTTPConnectionPool.urlopen": _in("http_client", "hook_urllib3")},
        "urllib.request": {"AbstractHTTPHandler.do_open": _in("http_client", "hook_urllib")},
        "http.client": {"HTTPConnection.putrequest": _in("http_client", "hook_connection")},
        # uvloop detaches the descriptor, and listens by itself.
        "socket": {"socket.bind": _bind, "socket.listen": _listen, "socket.detach": _listen},
        "os": {"system": _in("children", "hook_system"), **_EXECS},
        "subprocess": {"Popen.__init__": _in("children", "hook_popen")},
        "multiprocessing.process": {"BaseProcess.start": _in("children", "hook_process")},
        "multiprocessing.pool": dict.fromkeys(_POOL_METHODS, _in("children", "hook_submit")),
        "concurrent.futures.process": {
            "ProcessPoolExecutor.submit": _in("children", "hook_submit")
        },
    }
)
