"""Work out which case of one run is which case of another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from ..errors import ConfigError
from ..recordings.owners import short_name
from ..report.detail import Detail
from ..report.summary import Report
from ..runner.selection import tags_match
from .samples import Samples, samples_by_case, shared_ids

Cases = dict[str, Samples]


def cases_by_name(old: Report, new: Report, tags: Sequence[str]) -> tuple[Cases, Cases]:
    """Each run's cases, such that a case that is in both has the same name in both."""
    shared = shared_ids(old.details) | shared_ids(new.details)
    before, after = (samples_by_case(report.details, shared) for report in (old, new))
    before = _respelled(_renumbered(before, after), after)
    if tags:
        chosen = {name for tag in tags for name in _tagged(tag, before, after)}
        before = {name: case for name, case in before.items() if name in chosen}
        after = {name: case for name, case in after.items() if name in chosen}
    common = before.keys() & after.keys()
    if all(_are_only_namesakes(before[name].latest, after[name].latest) for name in common):
        raise ConfigError("these runs have no case in common; compare two runs of the same cases")
    return before, after


def _respelled(before: Cases, after: Cases) -> Cases:
    """A test's ID depends on how it was loaded, so follow its file and its name in that file."""

    def by_place(cases: Cases, others: Cases) -> dict[tuple[str, str | None], str]:
        tests = {name: case.latest for name, case in cases.items() if name not in others}
        return {
            (test.source, short_name(test.id, test.source)): name
            for name, test in tests.items()
            if test.source and not test.is_case
        }

    old_names, new_names = by_place(before, after), by_place(after, before)
    moved = {name: new_names[at] for at, name in old_names.items() if at[1] and at in new_names}
    return {moved.get(name, name): case for name, case in before.items()}


def _renumbered(before: Cases, after: Cases) -> Cases:
    """A row without an ID is renumbered when one is added above it, so follow its question."""
    old_names, new_names = _numbered_by_question(before), _numbered_by_question(after)
    moved = {name: new_names[key] for key, name in old_names.items() if key in new_names}
    taken = set(moved.values())

    def new_name(name: str) -> str:
        if name in moved:
            return moved[name]
        return f"{name} (old)" if name in taken else name

    return {new_name(name): case for name, case in before.items()}


def _numbered_by_question(cases: Cases) -> dict[tuple[str, str], str]:
    """The name of each numbered case that is alone in its file with its question."""
    keys = {}
    for name, case in cases.items():
        numbered = re.fullmatch(r"(.*: )?case-\d+", name)
        if numbered and (question := case.latest.evidence().question):
            keys[name] = numbered[1], question
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if counts[key] == 1}


def _tagged(tag: str, *runs: Cases) -> list[str]:
    """The cases that have the tag in either run."""
    names = [
        name
        for run in runs
        for name, case in run.items()
        if tags_match(case.latest.tags, [tag], [])
    ]
    if not names:
        raise ConfigError(f"no case of these runs has the tag {tag!r}; check --tag")
    return names


def _are_only_namesakes(old: Detail, new: Detail) -> bool:
    return old.suite != new.suite and old.evidence().question != new.evidence().question
