"""Learn which ports this run listens on, so that its own servers are never replayed."""

from __future__ import annotations

from typing import Any

from ...llm import hosts
from ...trace.patches import Patches
from .. import hooks


def hook(socket: Any, patches: Patches) -> None:
    patches.wrap(socket.socket, "bind", _noting)


def _noting(bind: Any) -> Any:
    def bind_and_note(self: Any, address: Any, /) -> None:
        bind(self, address)
        if hooks.is_capturing():
            hosts.note_bound(self)

    return bind_and_note
