"""Tell dshlite's own requests from an app's, and this run's servers from others."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..dialects.shapes import Json
from ..trace.following import this_caller
from ..trace.scope import Context
from .hosts import Host

# True while a call that has its exchange is being sent, so that no hook counts it again.
is_counted: ContextVar[bool] = ContextVar("dshlite_counted", default=False)


@contextmanager
def counted() -> Iterator[None]:
    token = is_counted.set(True)
    try:
        yield
    finally:
        is_counted.reset(token)


class Callers:
    """Who has sent each request that is on its way to a gateway."""

    def __init__(self) -> None:
        self._opener = this_caller()
        self._by_body: dict[str, deque[Context]] = {}

    def expect(self, body: Json) -> None:
        self._by_body.setdefault(json.dumps(body), deque()).append(this_caller())

    def of(self, body: Json) -> Context:
        """If `capture` did not see the request leave, it is put down to the gateway's opener."""
        try:
            return self._by_body[json.dumps(body)].popleft()
        except LookupError:
            return self._opener


# The servers that are running, by the path of their URL. Only a gateway has callers.
servers: dict[str, Callers | None] = {}


def server_at(url: str) -> str | None:
    """The path of the running FakeModel or gateway that `url` points to, if any."""
    return next((path for path in list(servers) if path in url), None)


def is_own_server(url: str) -> bool:
    """Whether `url` points to a server of this run: one of those, or the app's own."""
    return server_at(url) is not None or Host.of(url).is_served_by_this_run
