"""Tell dshlite's own requests and servers from an app's, for `capture`."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..dialects.shapes import Json
from ..trace.following import carried

_is_sending: ContextVar[bool] = ContextVar("dshlite_own_request", default=False)


def is_own_request() -> bool:
    """Whether the request that is being sent is a `Client`'s, and so is counted already."""
    return _is_sending.get()


@contextmanager
def sending_own_request() -> Iterator[None]:
    token = _is_sending.set(True)
    try:
        yield
    finally:
        _is_sending.reset(token)


Caller = Callable[[Callable[[], Any]], Any]  # runs a job for some other thread's test and blocks


def this_caller() -> Caller:
    return carried(lambda job: job())


class Callers:
    """Who has sent each request that is on its way to a gateway."""

    def __init__(self) -> None:
        self._opener = this_caller()
        self._by_body: dict[str, deque[Caller]] = {}

    def expect(self, body: Json) -> None:
        self._by_body.setdefault(json.dumps(body), deque()).append(this_caller())

    def of(self, body: Json) -> Caller:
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
    return server_at(url) is not None
