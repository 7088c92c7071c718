"""Store each case's usual spread, and flag the cases that leave it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from math import fsum, sqrt
from typing import Any, TypedDict

from ..errors import ConfigError
from ..report.detail import Detail
from ..trace.encoding import encode
from .samples import Samples, name_with_suite, samples_by_case, shared_ids
from .statistics import mean

FORMAT_VERSION = 1
_DEVIATIONS = 3
_REMEDY = "make one with `dshlite baseline TRACE... -o FILE`"


class Spread(TypedDict):
    n: int
    mean: float
    sd: float
    min: float
    max: float


class Usual(TypedDict):
    """What one case usually does."""

    runs: int
    passes: int
    score: Spread | None
    length: Spread | None


def render_baseline(cases: dict[str, Samples]) -> Iterator[bytes]:
    """One case a line, in order of ID, so that the file reads well in a diff."""
    lines = (encode(name) + b":" + encode(_usual(cases[name])) for name in sorted(cases))
    yield b'{"type":"baseline","format_version":%d,"cases":{\n' % FORMAT_VERSION
    yield b",\n".join(lines) + b"\n}}\n"


def _usual(samples: Samples) -> Usual:
    return {
        "runs": len(samples.passes),
        "passes": samples.times_passed,
        "score": _spread(samples.scores),
        "length": _spread(samples.lengths),
    }


def _spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    middle = mean(values)
    deviation = sqrt(fsum((value - middle) ** 2 for value in values) / max(len(values) - 1, 1))
    return {
        "n": len(values),
        "mean": round(middle, 2),
        "sd": round(deviation, 2),
        "min": min(values),
        "max": max(values),
    }


def read_baseline(path: str) -> dict[str, Usual]:
    damaged = ConfigError(f"{path} is not a baseline, or is damaged; {_REMEDY}")
    try:
        with open(path, encoding="utf-8-sig") as file:
            data = json.load(file)
    except OSError as error:
        raise ConfigError(f"cannot read the baseline {path}: {error.strerror}; {_REMEDY}") from None
    except (ValueError, RecursionError):
        raise damaged from None
    if not isinstance(data, dict) or data.get("type") != "baseline" or "format_version" not in data:
        raise damaged
    if (version := data["format_version"]) != FORMAT_VERSION:
        raise ConfigError(f"{path} has baseline format {version!r}; upgrade dshlite to read it")
    cases = data.get("cases")
    if not isinstance(cases, dict) or not all(map(_is_sound, cases.values())):
        raise damaged
    return cases


def _is_sound(case: Any) -> bool:
    try:
        spreads = [spread for spread in (case["score"], case["length"]) if spread is not None]
        numbers = [case["runs"], case["passes"]]
        numbers += [spread[name] for spread in spreads for name in Spread.__annotations__]
    except (LookupError, TypeError):
        return False
    are_numbers = all(type(number) in (int, float) for number in numbers)
    return are_numbers and all(spread["n"] > 0 for spread in spreads)


def drift(baseline: dict[str, Usual], details: Sequence[Detail]) -> dict[str, Any]:
    """The cases that are `flagged` (with why), `new`, and `missing` from the run."""
    shared = shared_ids(details) | {d.id for d in details if name_with_suite(d) in baseline}
    cases = samples_by_case(details, shared)
    flagged = {}
    for name, samples in cases.items():
        if name in baseline and (reasons := list(_oddities(baseline[name], samples))):
            flagged[samples.latest.key] = "; ".join(reasons)
    return {
        "flagged": flagged,
        "new": [samples.latest.key for name, samples in cases.items() if name not in baseline],
        "missing": [name for name in baseline if name not in cases],
    }


def _oddities(usual: Usual, now: Samples) -> Iterator[str]:
    always_passed = 0 < usual["runs"] == usual["passes"]
    if always_passed and now.passes and not now.times_passed:
        yield f"failed, after passing {usual['passes']} of {usual['runs']} times"
    if (score := usual["score"]) and now.scores:
        yield from _if_outside("score", mean(now.scores), score, least_room=5)
    if (length := usual["length"]) and now.lengths:
        share = 0.5 if length["n"] < 3 else 0.25
        least_room = max(10, share * length["mean"])
        yield from _if_outside("length", mean(now.lengths), length, least_room)


def _if_outside(name: str, value: float, spread: Spread, least_room: float) -> Iterator[str]:
    """A few runs can agree by chance, so `least_room` holds however small their deviation."""
    room = max(least_room, _DEVIATIONS * spread["sd"] * sqrt(1 + 1 / spread["n"]))
    was_seen_before = spread["min"] <= value <= spread["max"]
    if abs(value - spread["mean"]) > room and not was_seen_before:
        yield f"{name} {round(value, 2):g}, usually {spread['min']:g} to {spread['max']:g}"
