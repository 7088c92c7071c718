"""The tests that a run means to run, and each one's place in the whole suite."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any


class Plan:
    def __init__(self, places: Mapping[str, int]) -> None:
        self.places = places  # by test ID

    @classmethod
    def of(cls, tests: Iterable[Any]) -> Plan:
        return cls({test.id(): place for place, test in enumerate(tests) if hasattr(test, "id")})

    def narrowed_to(self, tests: Iterable[Any]) -> Plan:
        """The plan of some of the tests. They keep their places, so that shards merge in order."""
        return Plan({test_id: self.places[test_id] for test_id in Plan.of(tests).places})

    def places_in(self, class_or_module: str) -> list[int]:
        return self._by_class_and_module.get(class_or_module, [])

    @cached_property
    def _by_class_and_module(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for test_id, place in self.places.items():
            kind = test_id.rpartition(".")[0]
            module = kind.rpartition(".")[0]
            found.setdefault(kind, []).append(place)
            found.setdefault(module, []).append(place)
        return found
