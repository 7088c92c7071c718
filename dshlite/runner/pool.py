"""Worker threads that can be left behind, which those of `concurrent.futures` cannot."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue

Job = Callable[[], object]

_WAKE_EVERY = 0.1  # on Windows, Ctrl-C does not interrupt a wait


class Pool:
    """Runs up to `size` jobs at once, starting them in the order given."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()  # None tells a worker to stop
        self._changed = threading.Condition()
        self._workers: set[threading.Thread] = set()
        self._unfinished = 0  # jobs that are waiting or running
        self._crash: BaseException | None = None
        self._is_closed = False

    def enqueue(self, job: Job) -> None:
        """Add a job without waiting. It sees the context variables that it would see here."""
        with self._changed:
            self._unfinished += 1
            self._start_a_worker_if_needed()
        self._jobs.put(partial(copy_context().run, job))

    def drain(self) -> None:
        """Wait for every job, and raise what one has let escape."""
        with self._changed:
            while self._unfinished and not self._crash:
                self._changed.wait(_WAKE_EVERY)
        if self._crash:
            raise self._crash

    def abandon(self, worker: threading.Thread) -> None:
        """Give a hung worker's place to a new one."""
        with self._changed:
            if worker in self._workers:
                self._workers.remove(worker)
                self._count_as_finished()
                self._start_a_worker_if_needed()

    def close(self) -> None:
        """Start no more jobs, and let the workers go."""
        self._is_closed = True
        for _ in list(self._workers):
            self._jobs.put(None)

    def _start_a_worker_if_needed(self) -> None:
        if len(self._workers) < min(self._unfinished, self._size):
            worker = threading.Thread(target=self._work, name="dshlite-worker", daemon=True)
            self._workers.add(worker)
            worker.start()

    def _count_as_finished(self) -> None:
        self._unfinished -= 1
        if not self._unfinished:
            self._changed.notify()

    def _work(self) -> None:
        worker = threading.current_thread()
        while (job := self._jobs.get()) and not (self._is_closed or self._crash):
            try:
                job()
            except BaseException as error:
                self._crash = error
            with self._changed:
                if worker not in self._workers:  # it was abandoned
                    return
                self._count_as_finished()
