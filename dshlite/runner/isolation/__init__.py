"""Keep tests that overlap from changing each other's verdicts.

Before a test runs, `Company` reads its code and the code that it calls, to decide whether it can
run beside others. Nothing is run to find out, since a test must never run twice, and libraries are
known by name rather than read. File paths cannot be seen that way, so `overwrites_reported` watches
those while the tests run.

The reading starts in `inspector.py`, and what counts as unsafe is listed in `hazards.py`.
"""

from __future__ import annotations

import sys
from typing import Any

from .footprint import Footprint
from .inspector import Inspector
from .overwrites import overwrites_reported

__all__ = ["Company", "overwrites_reported", "why_not_beside_itself"]


class Company:
    """The tests that may be running at once."""

    def __init__(self) -> None:
        self._inspector = Inspector()
        self._footprint = Footprint()

    def admit(self, test: Any) -> str | None:
        """Add a test to the company, or else return why it must run alone."""
        footprint = self._inspector.footprint(test)
        if footprint.reason:
            return footprint.reason
        if _shares_a_scripted_model():
            return "a shared FakeModel serves its replies in order"
        if footprint.collides_with(self._footprint):
            return "it shares a container with a test before it"
        self._footprint.absorb(footprint)
        return None

    def disband(self) -> None:
        """Forget the tests admitted so far, which have all finished."""
        self._footprint = Footprint()


def why_not_beside_itself(function: object) -> str | None:
    """Why calls of this function must not overlap, if there is a reason."""
    footprint = Inspector().footprint_of_target(function)
    if footprint.collides_with(footprint) and not footprint.reason:
        return "it reads a shared container that it also changes"
    if _shares_a_scripted_model():
        return "a shared FakeModel serves its replies in order"
    return footprint.reason


def _shares_a_scripted_model() -> bool:
    """Any test may reach it, by a URL in a setting, so reading the code cannot tell which do."""
    if "dshlite.llm.servers.fake" not in sys.modules:
        return False
    from ...llm.servers.fake import serves_tests_in_order

    return serves_tests_in_order()
