"""One object for each service, which owns its limiter and knows which of its models are down."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from .attempts import Attempts
from .clock import Clock
from .endpoint import Endpoint
from .limiter import Limiter
from .outage import Outage

__tracebackhide__ = True

Reply = TypeVar("Reply")


class Service:
    """A base URL and the key for it, shared by every client of the process that uses them."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._limiter = Limiter(clock)
        self._outages: dict[Hashable, Outage] = {}

    def run(
        self,
        attempt: Callable[[], Reply],
        endpoint: Endpoint,
        *,
        route: Hashable,
        threads: int | None,
        log: list[dict[str, Any]],
    ) -> Reply:
        """Call `attempt` until it raises no `Fault`, or raise a `ModelError`.

        `route` tells apart what can be down by itself, such as the model and the proxy. Each
        attempt is added to `log`, as the trace shows it.
        """
        target = (endpoint.url, route, *endpoint.headers.items())
        outage = self._outages.get(target) or self._outages.setdefault(target, Outage())
        attempts = Attempts(endpoint, self._limiter, outage, self._clock, log)
        return attempts.run(attempt, endpoint.most_in_flight(threads))


_services: dict[Hashable, Service] = {}


def service_for(endpoint: Endpoint) -> Service:
    account = (os.getpid(), endpoint.account)  # a forked child has no requests in flight
    return _services.get(account) or _services.setdefault(account, Service(Clock()))
