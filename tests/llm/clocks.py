"""A clock that jumps ahead instead of waiting."""

import math
import time

from dshlite.llm import limiter, retries


class Blocked(Exception):
    """The request would wait until another one ends."""


class FakeClock:
    """Stands for the `time` module in the limiter and the retries."""

    time = staticmethod(time.time)

    def __init__(self, monkeypatch):
        self._now = 1000.0
        monkeypatch.setattr(limiter, "_wait", self._wait)
        monkeypatch.setattr(limiter, "time", self)
        monkeypatch.setattr(retries, "time", self)

    def monotonic(self):
        return self._now

    def sleep(self, seconds):
        self._now += seconds

    def _wait(self, wakeup, seconds):
        if seconds == math.inf:
            raise Blocked
        self.sleep(seconds)
