"""An app's worker thread works for whoever put its latest job on the queue."""

from __future__ import annotations

import threading
from collections import deque
from typing import Any
from weakref import WeakKeyDictionary

from ..scope import Context
from .blocks import has_opened_a_block, this_caller

# Who put each item that is waiting: by its queue's lock, and then by the item's identity.
_senders: WeakKeyDictionary[Any, dict[int, deque[Context]]] = WeakKeyDictionary()
_latest = threading.local()


def following_put(put: Any) -> Any:
    def put_for_the_caller(queue: Any, item: Any) -> None:
        put(queue, item)
        # A queue may also be a pool of clients. To hand one back is to give no job.
        source, taken = getattr(_latest, "taken", (None, None))
        if not (source is queue and taken is item):
            by_item = _senders.setdefault(queue.mutex, {})
            by_item.setdefault(id(item), deque()).append(this_caller())

    return put_for_the_caller


def following_get(get: Any) -> Any:
    def get_and_work_for_its_sender(queue: Any) -> Any:
        item = get(queue)
        _latest.taken = (queue, item)
        by_item = _senders.get(queue.mutex, {})
        if senders := by_item.get(id(item)):
            sender = senders.popleft()
            if not senders:
                del by_item[id(item)]
            if _may_be_a_worker():
                sender.work_for()
        return item

    return get_and_work_for_its_sender


def forget_senders() -> None:
    _senders.clear()


def _may_be_a_worker() -> bool:
    """A thread that runs a test, or has opened a block, keeps to that."""
    thread = threading.current_thread()
    runs_tests = thread is threading.main_thread() or thread.name == "dshlite-worker"
    return not runs_tests and not has_opened_a_block()
