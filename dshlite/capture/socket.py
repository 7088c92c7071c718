"""Learn which ports this run listens on, so that its own servers are never replayed."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from ..llm import hosts, link
from ..trace.patches import Patches
from . import hooks


def hook(socket: Any, patches: Patches) -> None:
    patches.wrap(socket.socket, "bind", _noting)
    for method in ("listen", "detach"):  # uvloop takes the descriptor, and listens by itself
        patches.wrap(socket.socket, method, _telling_the_parent)


def _noting(bind: Any) -> Any:
    def bind_and_note(self: Any, address: Any, /) -> None:
        bind(self, address)
        if hooks.is_capturing():
            hosts.note_bound(self)

    return bind_and_note


def _telling_the_parent(method: Any) -> Any:
    def tell_and_go_on(self: Any, *arguments: Any) -> Any:
        if link.parent and (address := _served_at(self)):
            with suppress(link.ParentGone):
                link.call(hosts.note_childs, os.getpid(), *address)
        return method(self, *arguments)

    return tell_and_go_on


def _served_at(socket: Any) -> tuple[str, int] | None:
    """None for a socket that is connected, has no port, or is closed."""
    with suppress(OSError):
        socket.getpeername()
        return None
    with suppress(OSError):
        address = socket.getsockname()
        if isinstance(address, tuple) and isinstance(address[1], int) and address[1]:
            return address[0], address[1]
    return None
