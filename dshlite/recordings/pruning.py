"""Decide whose unused recordings --prune may delete."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import NamedTuple, Optional

from ..redaction import redact
from .cassette import Cassette
from .matching import Owner, Recording, short_name

Test = tuple[str, Optional[str]]  # its ID, and its file unless it is a case


class Finished(NamedTuple):
    """What a run that reached its end knows of its tests."""

    passed: Collection[Test]
    loaded: Collection[Test]  # selected or not
    whole_files: Collection[str] = ()  # all of whose tests are among those
    is_pytests: bool = False  # no other runner knows whether a test function is gone


def prune(cassette: Cassette, run: Finished) -> list[Recording]:
    """Delete and return those of the tests that passed, or are gone from the loaded files."""
    passed = {cassette.owner_of(test, file) for test, file in run.passed}
    whole_files = set(map(os.path.realpath, run.whole_files))
    present: set[Test] = set()
    for test, file in run.loaded:
        name = redact((file and short_name(test, file)) or test)
        file = file and os.path.realpath(file)
        present.add((name, file))
        if file:
            present.add((name.rpartition(".")[0], file))  # its class

    def is_gone(owner: Owner) -> bool:
        if cassette.case_file:
            is_a_case = owner.test is not None and owner.case_file == cassette.case_file
            return is_a_case and (owner.test, None) not in present
        of_a_class = re.fullmatch(r"(?:setUp|tearDown)Class \((.*)\)", owner.fixture or "")
        name = of_a_class[1] if of_a_class else owner.test
        if name is None or ("::" in name and not run.is_pytests):
            return False
        file = cassette.matcher.file_of(owner)
        return file in whole_files and (name, file) not in present

    owners = [owner for owner in cassette.matcher.by_owner if owner in passed or is_gone(owner)]
    return cassette.unused(owners, delete=True)
