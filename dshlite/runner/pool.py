"""Worker threads that can be left behind, which those of `concurrent.futures` cannot."""

from __future__ import annotations

import threading
from contextvars import copy_context
from queue import SimpleQueue
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable

    Job = Callable[[], object]

_WAKE_EVERY = 0.1  # on Windows, Ctrl-C does not interrupt a wait


class Pool:
    """Runs up to `size` jobs at once, starting them in the order given."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._changed = threading.Condition()
        self._workers: set[threading.Thread] = set()
        self._busy = 0
        self._crash: BaseException | None = None

    def wait_for_room(self) -> None:
        self._wait_until(lambda: self._busy < self._size)

    def submit(self, job: Job) -> None:
        self.wait_for_room()
        context = copy_context()  # jobs see the context variables that they would on this thread
        with self._changed:
            self._busy += 1
            if self._busy > len(self._workers):
                worker = threading.Thread(target=self._work, name="dshlite-worker", daemon=True)
                self._workers.add(worker)
                worker.start()
        self._jobs.put(lambda: context.run(job))

    def drain(self) -> None:
        self._wait_until(lambda: self._busy == 0)

    def abandon(self, worker: threading.Thread) -> None:
        """Give a hung worker's place to a new one."""
        with self._changed:
            if worker in self._workers:
                self._workers.remove(worker)
                self._busy -= 1
                self._changed.notify()

    def close(self) -> None:
        for _ in list(self._workers):
            self._jobs.put(None)

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        with self._changed:
            while not (self._crash or condition()):
                self._changed.wait(_WAKE_EVERY)
        if self._crash:
            raise self._crash

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except BaseException as error:
                self._crash = error
            with self._changed:
                if threading.current_thread() not in self._workers:
                    return
                self._busy -= 1
                self._changed.notify()
