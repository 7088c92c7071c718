"""Did it get worse? Measure the change between two runs, and say what it is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..report.comparison import Comparison, Measure, TagChange
from ..report.summary import Report
from ..text.display import counted, listing
from .case_changes import Both, changed_cases
from .pairing import Cases, cases_by_name
from .statistics import Pair, mean, paired_change
from .verdicts import PASS_RATE, decide

_SETTINGS_OF_NO_EFFECT = ("DSH_TRACE",)


def compare(old: Report, new: Report, tolerance: float, tags: Sequence[str] = ()) -> Comparison:
    before, after = cases_by_name(old, new, tags)
    common = [Both(before[name], now) for name, now in after.items() if name in before]
    paired = [both for both in common if both.has_verdicts]
    pairs_by_measure: dict[str, list[Pair]] = {
        PASS_RATE: [(was.passes, now.passes) for was, now in paired],
        "Score": [(was.scores, now.scores) for was, now in paired if was.scores and now.scores],
        "Answer rate": _answer_rates(common),
    }
    gaps = [*_errors(before, after), *_faults(old, new)]
    notes = [*_added_cases(before, after), *_changed_settings(old, new), *_flags(new)]
    if missing := _missing(before, after):
        could_matter = _could_hide_a_fall(missing, pairs_by_measure[PASS_RATE], tolerance)
        remark = f"{counted(len(missing), 'case')} only in the old run: {listing(list(missing), 5)}"
        (gaps if could_matter else notes).append(remark)
    verdict, changes = decide(pairs_by_measure, tolerance, gaps)
    measures = [
        Measure(name, change.old, change.new, "" if name == "Score" else "%", change.interval)
        for name, change in changes.items()
    ]
    cases = changed_cases(before, after)
    if verdict.outcome == "worse":  # any other verdict gives the gaps as its reason
        notes += gaps
    return Comparison(
        outcome=verdict.outcome,
        verdict=verdict.reason,
        measures=[*measures, *_costs(paired)],
        cases=cases,
        unchanged=len({*before, *after}) - len(cases),
        tags=_by_tag(paired),
        notes=notes,
        old=old,
        new=new,
    )


def _answer_rates(common: list[Both]) -> list[Pair]:
    """An error is no zero, but a version that mostly crashes has not held its ground."""
    tried = [both for both in common if both.old.was_tried and both.new.was_tried]
    if all(both.has_verdicts for both in tried):
        return []
    return [([100 if was.passes else 0], [100 if now.passes else 0]) for was, now in tried]


def _missing(before: Cases, after: Cases) -> Cases:
    """The cases that the new run lacks or skipped."""
    return {
        name: was
        for name, was in before.items()
        if was.was_tried and not (name in after and after[name].was_tried)
    }


def _could_hide_a_fall(missing: Cases, pairs: list[Pair], tolerance: float) -> bool:
    """Whether the fall would be beyond the tolerance, had all the missing cases failed."""
    at_worst = [(was.passes or [0], [0]) for was in missing.values()]
    return paired_change([*pairs, *at_worst]).fell_by_more_than(tolerance)


def _errors(before: Cases, after: Cases) -> Iterator[str]:
    """The cases that an error keeps from being compared."""
    errors = [name for name, now in after.items() if now.had_error]
    without_a_past = [
        name
        for name, now in after.items()
        if 0 in now.passes and name in before and before[name].had_error and not before[name].passes
    ]
    for cases, problem in (
        (errors, "with an error in the new run"),
        (without_a_past, "failing now, after an error in the old run"),
    ):
        if cases:
            yield f"{counted(len(cases), 'case')} {problem} ({listing(cases, 5)})"


def _faults(old: Report, new: Report) -> Iterator[str]:
    for side, report in (("old", old), ("new", new)):
        yield from (f"in the {side} run, {fault}" for fault in report.faults)


def _costs(paired: list[Both]) -> Iterator[Measure]:
    """Of one run of each case, so that a change of --repeat is no change of cost."""
    if not paired:
        return
    sides = [[was.latest for was, _ in paired], [now.latest for _, now in paired]]
    old, new = (round(sum(d.tokens / d.runs for d in side)) for side in sides)
    yield Measure("Tokens", old, new, lower_is_better=True)
    was, now = (mean([(d.latency or d.duration) / d.runs for d in side]) for side in sides)
    yield Measure("Latency", was, now, "s", lower_is_better=True)


def _by_tag(paired: list[Both]) -> list[TagChange]:
    groups: dict[str, list[Both]] = {}
    for both in paired:
        for tag in {*both.old.latest.tags, *both.new.latest.tags}:
            groups.setdefault(tag, []).append(both)
    return [
        TagChange(
            tag,
            len(group),
            old_rate=mean([mean(both.old.passes) for both in group]),
            new_rate=mean([mean(both.new.passes) for both in group]),
        )
        for tag, group in sorted(groups.items())
    ]


def _added_cases(before: Cases, after: Cases) -> Iterator[str]:
    if added := [name for name in after if name not in before]:
        yield f"{counted(len(added), 'case')} only in the new run: {listing(added)}"


def _flags(new: Report) -> Iterator[str]:
    if new.drift and (flagged := list(new.drift["flagged"])):
        yield f"{counted(len(flagged), 'case')} outside the baseline's spread: {listing(flagged)}"


def _changed_settings(old: Report, new: Report) -> Iterator[str]:
    was, now = (_settings(report) for report in (old, new))
    for name in sorted({*was, *now}.difference(_SETTINGS_OF_NO_EFFECT)):
        if was.get(name) != now.get(name):
            yield f"{name} was {was.get(name, 'not set')}, and is now {now.get(name, 'not set')}"


def _settings(report: Report) -> dict[str, str]:
    header = report.runs[-1].header
    options = {f"--{name.replace('_', '-')}": v for name, v in header.get("options", {}).items()}
    return {name: repr(value) for name, value in {**header.get("settings", {}), **options}.items()}
