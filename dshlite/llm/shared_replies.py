"""A fixture gets the same replies however often, and in however many processes, a run sets it up.

Its tests quote those replies, and the recordings hold only one set of them.
"""

from __future__ import annotations

import threading
from collections.abc import Hashable
from typing import Any

_LONGEST_WAIT = 600  # seconds


class SharedReplies:
    def __init__(self) -> None:
        self._replies: dict[Hashable, Any] = {}
        self._asking: dict[Hashable, int] = {}  # the process that makes each fixture's calls now
        self._changed = threading.Condition()

    def claim(self, fixture: Hashable, call: Hashable, process: int) -> Any:
        """The reply that this call has had before. With None, it is this process's turn to ask."""

        def may_go_on() -> bool:
            return call in self._replies or self._asking.get(fixture, process) == process

        with self._changed:
            self._changed.wait_for(may_go_on, _LONGEST_WAIT)
            if call not in self._replies:
                self._asking[fixture] = process
            return self._replies.get(call)

    def tell(self, call: Hashable, reply: Any) -> None:
        with self._changed:
            self._replies[call] = reply
            self._changed.notify_all()

    def release(self, process: int, fixture: Hashable = None) -> None:
        """That process has finished with this fixture, or with None, has gone."""
        with self._changed:
            for each, asking in list(self._asking.items()):
                if asking == process and fixture in (None, each):
                    del self._asking[each]
            self._changed.notify_all()
