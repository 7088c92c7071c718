"""The time that retries, the limiter and outages go by. Tests bring a clock that never waits."""

import threading
import time


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def wait(self, wakeup: threading.Condition, seconds: float) -> None:
        """Sleep until `wakeup` is notified, for `seconds` at most."""
        wakeup.wait(min(seconds, 1.0))  # Windows cannot interrupt a long wait
