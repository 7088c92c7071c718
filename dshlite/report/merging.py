"""Read the runs of a trace, and tell a rerun of a suite from another suite."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence
from itertools import takewhile

from ..text.display import listing
from ..trace.reader import read_trace
from .detail import Detail
from .results import Run


def read_runs(path: str) -> list[Run]:
    """Every run in a trace, reruns included."""
    by_id: dict[str, Run] = {}
    for record in read_trace(path):
        if record["type"] == "run":
            by_id.setdefault(record["run"], Run(record))
        else:
            by_id[record["run"]].add(record)
    # A replay looks into a result, and must not replace it.
    runs = [run for run in by_id.values() if not run.header.get("replay")] or list(by_id.values())
    _start_from_one_folder(runs)
    return runs


def apply_reruns(runs: Iterable[Run]) -> tuple[list[Run], int]:
    """Let each result replace that of an earlier run; return what is left, and how many went."""
    kept: list[Run] = []
    replaced = 0
    for run in runs:
        for earlier in [other for other in kept if _was_over_before(other, run)]:
            standing = _not_rerun(earlier, run)
            replaced += len(earlier.details) - len(standing)
            had_results = bool(earlier.details)
            earlier.details = standing
            if not standing and _makes_needless(run, earlier, had_results):
                kept.remove(earlier)
        kept.append(run)
    return kept, replaced


def tell_apart(details: Iterable[Detail]) -> None:
    """Put the source into the key of each test whose ID another suite has too."""
    first_with_id: dict[str, Detail] = {}
    for detail in details:
        first = first_with_id.setdefault(detail.id, detail)
        if first.source and detail.source and first.source != detail.source:
            for one in (first, detail):
                one.key = f"{one.source}: {one.id}"


def missing_shards(runs: Iterable[Run]) -> list[str]:
    """A remark for each suite that was split into shards, and lacks some."""
    suites: dict[tuple[object, int], set[int]] = {}
    for run in runs:
        if shard := run.header.get("shard"):
            number, count = shard
            suites.setdefault((run.case_file or _roots(run), count), set()).add(number)
    remarks = []
    for (_, count), present in suites.items():
        missing = [f"{number}/{count}" for number in range(1, count + 1) if number not in present]
        if missing:
            remarks.append(f"not the whole suite: there is no trace of shard {listing(missing)}")
    return remarks


def _start_from_one_folder(runs: Sequence[Run]) -> None:
    """Runs from several folders may each have a cases.csv, so say whose each file is."""
    placed = [run for run in runs if "folder" in run.header]
    levels = zip(*(run.folder.split("/") for run in placed))
    common = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    root = "/".join(common) + "/"
    for run in placed:
        place = "/".join(run.folder.split("/")[len(common) :])
        sources = {run.case_file, *(detail.source for detail in run.details)}
        moved = {
            source: posixpath.normpath(posixpath.join(place, source)).removeprefix(root)
            for source in filter(None, sources)
        }
        run.case_file = moved.get(run.case_file or "")
        for detail in run.details:
            detail.source = moved.get(detail.source or "")


def _was_over_before(earlier: Run, later: Run) -> bool:
    same_python = earlier.header.get("python") == later.header.get("python")
    return same_python and earlier.header["started"] + earlier.seconds <= later.header["started"]


def _not_rerun(earlier: Run, later: Run) -> list[Detail]:
    """The results of `earlier` that `later` has not produced again."""
    if earlier.is_eval != later.is_eval or earlier.case_file != later.case_file:
        return earlier.details
    sources = {detail.id: detail.source for detail in later.details}
    # Once a test of a class or module has run, its fixture or its import no longer fails.
    owners = {owner: source for test, source in sources.items() for owner in _owners(test)}
    is_same_suite = _is_same_suite(earlier, later)

    def is_rerun(detail: Detail) -> bool:
        if detail.id in sources:
            source = sources[detail.id]
        elif detail.covers in owners:
            source = owners[detail.covers]
        else:
            return False
        return source == detail.source if source and detail.source else is_same_suite

    return [detail for detail in earlier.details if not is_rerun(detail)]


def _owners(test_id: str) -> list[str]:
    """The packages, the module and the class that a test is in."""
    parts = test_id.split(".")
    return [".".join(parts[:depth]) for depth in range(1, len(parts))]


def _makes_needless(later: Run, earlier: Run, had_results: bool) -> bool:
    """Whether `earlier`, which has no result left, can be forgotten with its faults and notes."""
    if had_results and not earlier.faults():
        return True
    if not had_results and "planned" not in earlier.header and earlier.remarks("fault"):
        return False  # perhaps the process that started the workers, which runs no test itself
    has_its_shard = later.header.get("shard") in (None, earlier.header.get("shard"))
    is_as_large = bool(later.details) and later.size >= earlier.size
    return _is_same_suite(earlier, later) and has_its_shard and is_as_large


def _is_same_suite(one: Run, other: Run) -> bool:
    if one.is_eval or other.is_eval:
        return one.case_file == other.case_file
    if "folder" in one.header and "folder" in other.header and one.folder != other.folder:
        return False
    return any(a.startswith(b) or b.startswith(a) for a in _roots(one) for b in _roots(other))


def _roots(run: Run) -> tuple[str, ...]:
    """Where the run looked for tests, each as a dotted prefix. The empty one is everywhere."""
    sources = run.header.get("sources", {})
    roots = []
    for name in sources.get("tests") or [sources.get("start") or "."]:
        path = posixpath.normpath(name.replace("\\", "/")).removeprefix(run.folder + "/")
        is_everywhere = path in (".", run.folder)
        roots.append("" if is_everywhere else path.removesuffix(".py").replace("/", ".") + ".")
    return tuple(sorted(roots))
