"""Store each case's usual spread, and flag the cases that leave it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from math import fsum, sqrt
from typing import Any

from ..errors import ConfigError
from ..report.detail import Detail
from ..trace.encoding import encode
from .samples import Samples, samples_by_case

FORMAT_VERSION = 1
_DEVIATIONS = 3
_SPREAD = {"n", "mean", "sd", "min", "max"}


def render_baseline(cases: dict[str, Samples]) -> Iterator[bytes]:
    """One case a line, in order of ID, so that the file reads well in a diff."""
    lines = (
        encode(case_id) + b":" + encode(_distribution(cases[case_id])) for case_id in sorted(cases)
    )
    yield b'{"type":"baseline","format_version":%d,"cases":{\n' % FORMAT_VERSION
    yield b",\n".join(lines) + b"\n}}\n"


def read_baseline(path: str) -> dict[str, Any]:
    remedy = "make one with `dshlite baseline TRACE... -o FILE`"
    try:
        with open(path, encoding="utf-8-sig") as file:
            data = json.load(file)
        version = data["format_version"] if data["type"] == "baseline" else None
        sound = version == FORMAT_VERSION and all(map(_is_sound, data["cases"].values()))
    except OSError as error:
        raise ConfigError(f"cannot read the baseline {path}: {error.strerror}; {remedy}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        version, sound = None, False
    if version not in (None, FORMAT_VERSION):
        raise ConfigError(f"{path} has baseline format {version!r}; upgrade dshlite to read it")
    if not sound:
        raise ConfigError(f"{path} is not a baseline, or is damaged; {remedy}")
    cases: dict[str, Any] = data["cases"]
    return cases


def drift(baseline: dict[str, Any], details: Iterable[Detail]) -> dict[str, Any]:
    """The cases that are `flagged` (with why), `new`, and `missing` from the run."""
    cases = samples_by_case(details)
    flagged = {
        case_id: "; ".join(reasons)
        for case_id, samples in cases.items()
        if case_id in baseline and (reasons := list(_oddities(baseline[case_id], samples)))
    }
    return {
        "flagged": flagged,
        "new": [case_id for case_id in cases if case_id not in baseline],
        "missing": [case_id for case_id in baseline if case_id not in cases],
    }


def _distribution(samples: Samples) -> dict[str, Any]:
    return {
        "runs": len(samples.passes),
        "passes": sum(map(bool, samples.passes)),
        "score": _spread(samples.scores),
        "length": _spread(samples.lengths),
    }


def _spread(values: Sequence[float]) -> dict[str, float] | None:
    if not values:
        return None
    count = len(values)
    mean = fsum(values) / count
    sd = sqrt(fsum((value - mean) ** 2 for value in values) / max(count - 1, 1))
    low, high = min(values), max(values)
    return {"n": count, "mean": round(mean, 2), "sd": round(sd, 2), "min": low, "max": high}


def _is_sound(case: dict[str, Any]) -> bool:
    spreads = [spread for spread in (case["score"], case["length"]) if spread is not None]
    numbers = [case["runs"], case["passes"], *(s[name] for s in spreads for name in _SPREAD)]
    return all(type(n) in (int, float) for n in numbers) and all(s["n"] > 0 for s in spreads)


def _oddities(usual: dict[str, Any], now: Samples) -> Iterator[str]:
    if now.passes and not any(now.passes) and 0 < usual["runs"] == usual["passes"]:
        yield f"failed, after passing {usual['passes']} of {usual['runs']} times"
    for name, values in (("score", now.scores), ("length", now.lengths)):
        spread = usual[name]
        if spread and values and _is_outside(name, mean := fsum(values) / len(values), spread):
            yield f"{name} {round(mean, 2):g}, usually {spread['min']:g} to {spread['max']:g}"


def _is_outside(name: str, value: float, spread: dict[str, float]) -> bool:
    # A few runs can agree by chance, so some room is allowed however small their deviation.
    share = 0.5 if spread["n"] < 3 else 0.25
    least = 5 if name == "score" else max(10, share * spread["mean"])
    room = max(least, _DEVIATIONS * spread["sd"] * sqrt(1 + 1 / spread["n"]))
    return abs(value - spread["mean"]) > room and not spread["min"] <= value <= spread["max"]
