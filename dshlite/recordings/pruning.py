"""Decide whose unused recordings --prune may delete."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import NamedTuple, Optional

from ..redaction import redact
from .calls import Owner
from .library import Library
from .owners import file_of, short_name
from .recording import Recording

Test = tuple[str, Optional[str]]  # its ID, and its file unless it is a case


class Finished(NamedTuple):
    """What a run that reached its end knows of its tests."""

    passed: Collection[Test]
    loaded: Collection[Test]  # selected or not
    whole_files: Collection[str] = ()  # all of whose tests are among those
    is_pytests: bool = False  # no other runner knows whether a test function is gone


class Pruning:
    """Those of the tests that have passed, and of those that are gone from the loaded files."""

    def __init__(self, run: Finished, library: Library, case_file: str | None) -> None:
        self._folder = library.folder
        self._case_file = case_file
        self._is_pytests = run.is_pytests
        self._passed = {
            library.identify(Owner(redact(test), None, case_file), file)
            for test, file in run.passed
        }
        self._whole_files = set(map(os.path.realpath, run.whole_files))
        self._present: set[Test] = set()
        for test, file in run.loaded:
            name = redact((file and short_name(test, file)) or test)
            file = file and os.path.realpath(file)
            self._present.add((name, file))
            if file:
                self._present.add((name.rpartition(".")[0], file))  # its class

    def is_finished_with(self, recording: Recording) -> bool:
        owner = recording.owner
        if owner in self._passed:
            return True
        if self._case_file:
            # Version 1 does not say whether a name is a case's, nor of which file.
            is_a_case = owner.test and owner.case_file == self._case_file and recording.version > 1
            return bool(is_a_case) and (owner.test, None) not in self._present
        of_a_class = re.fullmatch(r"(?:setUp|tearDown)Class \((.*)\)", owner.fixture or "")
        name = of_a_class[1] if of_a_class else owner.test
        if name is None or ("::" in name and not self._is_pytests):
            return False
        file = self._folder and file_of(owner, self._folder)
        return file in self._whole_files and (name, file) not in self._present
