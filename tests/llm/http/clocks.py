"""A clock that jumps ahead instead of waiting."""

import math


class Blocked(Exception):
    """The request would wait until another one ends."""


class FakeClock:
    def __init__(self):
        self.time = 1000.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    def wait(self, wakeup, seconds):
        if seconds == math.inf:
            raise Blocked
        self.time += seconds
