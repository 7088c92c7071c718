"""Decide whose unused recordings --prune may delete."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterator

from .recording import Recording


class Pruning:
    """Those of the tests that have passed, and of those that are gone from the loaded files."""

    def __init__(
        self,
        passed: Collection[str],
        loaded: Collection[str],
        modules: Collection[str],
        case_file: str | None,
    ) -> None:
        self._passed = set(passed)
        self._present = {*loaded, *(outer for test in loaded for outer in _enclosing(test))}
        self._modules = set(modules)
        self._case_file = case_file

    def is_finished_with(self, recording: Recording) -> bool:
        owner = recording.owner
        if owner.case_file != self._case_file:
            return False
        if owner.test in self._passed:
            return True
        if self._case_file:
            # Version 1 does not say whether a name is a case's, nor of which file.
            is_a_case = owner.test is not None and recording.version > 1
            return is_a_case and owner.test not in self._present
        of_a_class = re.fullmatch(r"(?:setUp|tearDown)Class \((.*)\)", owner.fixture or "")
        name = of_a_class[1] if of_a_class else owner.test
        if name is None or name in self._present:
            return False
        if "::" in name:  # only pytest knows whether its own tests are gone, and it lists files
            return name.partition("::")[0] in self._modules
        return self._is_in_a_loaded_file(name)

    def _is_in_a_loaded_file(self, name: str) -> bool:
        """A package does not count, as the name may be that of a file in it that was not loaded."""
        homes = self._modules.intersection(_enclosing(name))
        return any(not hasattr(sys.modules.get(home), "__path__") for home in homes)


def _enclosing(name: str) -> Iterator[str]:
    """For `shop.Cart.test_total`: `shop.Cart`, then `shop`."""
    while name := name.rpartition(".")[0]:
        yield name
