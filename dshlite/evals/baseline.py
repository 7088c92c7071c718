"""What each case did each time it was run: its usual spread, and the cases that leave it."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import fsum, sqrt

from ..errors import ConfigError
from ..report.counterparts import all_that_was_said
from ..report.evidence import Evidence
from ..report.results import Detail
from ..trace.file import encode
from ..trace.records import Json
from .statistics import mean

FORMAT_VERSION = 1
_SPREAD = ("n", "mean", "sd", "min", "max")  # the fields of a case's `score` and `length`
_DEVIATIONS = 3
_REMEDY = "make one with `dshlite baseline TRACE... -o FILE`"


class Samples:
    """The runs of one case. An error or a skip says nothing about the answer, and gives none."""

    def __init__(self, details: Sequence[Detail]) -> None:
        self.latest = details[-1]
        self.passes: list[float] = []  # 100 or 0 a run, so that the mean is the pass rate
        self.scores: list[float] = []
        self.lengths: list[int] = []
        for detail in details:
            evidence = Evidence(detail)
            if detail.outcome in ("passed", "failed"):
                self._add(detail, evidence)
        self.question: str | None = evidence.record.get("question")  # in the latest run
        self.said = all_that_was_said(evidence, self.latest.is_case)
        self.times_passed = self.passes.count(100)
        self.had_error = any(detail.outcome == "error" for detail in details)
        self.was_tried = bool(self.passes) or self.had_error

    def _add(self, detail: Detail, evidence: Evidence) -> None:
        """The record of a repeated case lists the score and the length of each run."""
        self.passes += [100] * detail.passes + [0] * (detail.runs - detail.passes)
        if detail.shown_score is not None:
            self.scores += evidence.record.get("scores") or [detail.shown_score]
        own_length = [] if evidence.answer is None else [len(evidence.answer)]
        self.lengths += evidence.record.get("lengths") or own_length


def samples_by_case(details: Sequence[Detail], shared: Collection[str] = ()) -> dict[str, Samples]:
    """A case goes by its ID, so that its file may move, unless that is shared here or elsewhere."""
    shared = {*shared, *shared_ids(details)}
    cases: dict[str, list[Detail]] = {}
    for detail in details:
        name = _full_name(detail) if detail.id in shared else detail.id
        cases.setdefault(name, []).append(detail)
    return {name: Samples(runs) for name, runs in cases.items()}


def shared_ids(details: Iterable[Detail]) -> set[str]:
    """The IDs that more than one case file uses, as any two numbered files do."""
    uses = {(each.id, each.run.case_file) for each in details}
    return {id for id, files in Counter(id for id, _ in uses).items() if files > 1}


def render_baseline(cases: dict[str, Samples]) -> Iterator[bytes]:
    """One case a line, in order of ID, so that the file reads well in a diff."""
    lines = (encode(name) + b":" + encode(_usual(cases[name])) for name in sorted(cases))
    yield b'{"type":"baseline","format_version":%d,"cases":{\n' % FORMAT_VERSION
    yield b",\n".join(lines) + b"\n}}\n"


def read_baseline(path: str) -> dict[str, Json]:
    """What each case usually does."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            data = json.load(file)
        version = data["format_version"] if data["type"] == "baseline" else None
        if version == FORMAT_VERSION and all(map(_is_sound, data["cases"].values())):
            return dict(data["cases"])
    except OSError as error:
        raise ConfigError(f"cannot read the baseline {path}: {error.strerror}; {_REMEDY}") from None
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        version = None
    if version not in (None, FORMAT_VERSION):
        raise ConfigError(f"{path} has baseline format {version!r}; upgrade dshlite to read it")
    raise ConfigError(f"{path} is not a baseline, or is damaged; {_REMEDY}")


def drift(baseline: dict[str, Json], details: Sequence[Detail]) -> Json:
    """The cases that are `flagged` (with why), `new`, and `missing` from the run."""
    cases = samples_by_case(details, [each.id for each in details if _full_name(each) in baseline])
    flagged = {}
    for name, samples in cases.items():
        if name in baseline and (reasons := list(_oddities(baseline[name], samples))):
            flagged[samples.latest.key] = "; ".join(reasons)
    return {
        "flagged": flagged,
        "new": [samples.latest.key for name, samples in cases.items() if name not in baseline],
        "missing": [name for name in baseline if name not in cases],
    }


def _full_name(detail: Detail) -> str:
    """With a case's file. A test needs none, since its ID names its module."""
    return f"{detail.run.case_file}: {detail.id}" if detail.run.case_file else detail.id


def _usual(samples: Samples) -> Json:
    return {
        "runs": len(samples.passes),
        "passes": samples.times_passed,
        "score": _spread(samples.scores) if samples.scores else None,
        "length": _spread(samples.lengths) if samples.lengths else None,
    }


def _spread(values: Sequence[float]) -> Json:
    middle = mean(values)
    deviation = sqrt(fsum((value - middle) ** 2 for value in values) / max(len(values) - 1, 1))
    figures = len(values), round(middle, 2), round(deviation, 2), min(values), max(values)
    return dict(zip(_SPREAD, figures))


def _is_sound(usual: Json) -> bool:
    spreads = [spread for spread in (usual["score"], usual["length"]) if spread is not None]
    numbers = [usual["runs"], usual["passes"]]
    numbers += [spread[name] for spread in spreads for name in _SPREAD]
    are_numbers = all(type(number) in (int, float) for number in numbers)
    return are_numbers and all(spread["n"] > 0 for spread in spreads)


def _oddities(usual: Json, now: Samples) -> Iterator[str]:
    always_passed = 0 < usual["runs"] == usual["passes"]
    if always_passed and now.passes and not now.times_passed:
        yield f"failed, after passing {usual['passes']} of {usual['runs']} times"
    if (score := usual["score"]) and now.scores:
        yield from _if_outside("score", mean(now.scores), score, least_room=5)
    if (length := usual["length"]) and now.lengths:
        share = 0.5 if length["n"] < 3 else 0.25
        yield from _if_outside("length", mean(now.lengths), length, max(10, share * length["mean"]))


def _if_outside(name: str, value: float, spread: Json, least_room: float) -> Iterator[str]:
    """A few runs can agree by chance, so `least_room` holds however small their deviation."""
    room = max(least_room, _DEVIATIONS * spread["sd"] * sqrt(1 + 1 / spread["n"]))
    was_seen_before = spread["min"] <= value <= spread["max"]
    if abs(value - spread["mean"]) > room and not was_seen_before:
        yield f"{name} {round(value, 2):g}, usually {spread['min']:g} to {spread['max']:g}"
