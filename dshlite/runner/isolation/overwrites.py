"""Fail a run in which tests that overlapped overwrote the same file."""

from __future__ import annotations

import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...text.display import listing
from ...trace import scope
from ..commands import portable_path
from ..entry import Entry

_REPLACING_FLAGS = os.O_TRUNC | os.O_EXCL | os.O_RDWR


@contextmanager
def overwrites_reported() -> Iterator[None]:
    watcher = _Watcher()
    sys.addaudithook(watcher.hear)
    try:
        yield
    finally:
        watcher.is_on = False  # Python has no way to remove the hook
        watcher.report()


class _Watcher:
    def __init__(self) -> None:
        self.is_on = True
        self._writers: dict[str, list[Entry]] = {}  # the latest of each file
        self._clashes: dict[str, dict[Entry, None]] = {}
        self._lock = threading.RLock()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Python calls this for every audited event, so the usual case returns at once."""
        if event == "open":
            path, _, flags = arguments
            if flags & _REPLACING_FLAGS and not flags & os.O_APPEND:
                self._note_writer(path)
        elif event == "os.rename":
            self._note_writer(arguments[1])
        elif event == "os.truncate":
            self._note_writer(arguments[0])

    def _note_writer(self, path: Any) -> None:
        test = scope.current()
        is_named = isinstance(path, (str, bytes, os.PathLike))  # and not a descriptor
        if not (self.is_on and is_named and isinstance(test, Entry) and test.test):
            return
        file = os.path.normcase(os.path.realpath(os.fsdecode(path)))
        if _is_exempt(os.fsdecode(path), file):
            return
        with self._lock:
            others = [
                other
                for other in self._writers.get(file, ())
                if other is not test and (other.ended is None or other.ended > test.began)
            ]
            self._writers[file] = [*others, test]
            if others and not _is_our_own_writing():
                self._clashes.setdefault(file, {}).update(dict.fromkeys([*others, test]))

    def report(self) -> None:
        run = scope.current()
        assert run, "a run keeps a scope open for its own records"
        for file, tests in list(self._clashes.items()):
            names = [test.id for test in sorted(tests, key=lambda test: test.index)]
            text = (
                f"tests that ran at once overwrote {portable_path(file)}, so their verdicts cannot "
                f"be trusted: {listing(names)}; give each a file of its own, or mark them @serial"
            )
            run.record("note", level="fault", text=text)


def _is_exempt(given: str, file: str) -> bool:
    """Bytecode, and whatever is no regular file. /dev/stdout may well lead to one."""
    is_bytecode = ".pyc" in os.path.basename(file) or "__pycache__" in file  # or its draft
    is_device = given.startswith(("/dev/std", "/dev/fd/")) or given == os.devnull
    return is_bytecode or is_device or (os.path.exists(file) and not os.path.isfile(file))


def _is_our_own_writing() -> bool:
    """Tests share some recordings, which are written whole and under a lock."""
    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return any(module.startswith("dshlite.recordings") for module in modules)
