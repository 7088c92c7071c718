"""Did it get worse? Pair the cases of two runs, and measure the change."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..errors import ConfigError
from ..recordings.matching import short_name
from ..report.counterparts import Counterparts, differs, pair_off
from ..report.summary import Report
from ..runner.loading import tags_match
from ..text.display import counted, listing
from .baseline import Samples, samples_by_case, shared_ids
from .statistics import ANSWER_RATE, PASS_RATE, Pair, decide, mean, paired_change

Cases = dict[str, Samples]
OldAndNew = tuple[Samples, Samples]

_WORST_FIRST = ("worse", "error", "missing", "better", "new", "changed")
_OTHER_KINDS = {"changed": "changed", "error": "with an error", "missing": "missing", "new": "new"}
_SETTINGS_OF_NO_EFFECT = ("DSH_TRACE",)


class Measure(NamedTuple):
    """One figure of both runs."""

    name: str
    old: float
    new: float
    unit: str = ""  # or "%"
    interval: tuple[float, float] | None = None  # the 95% interval of the change
    cases: int | None = None  # how many have the tag, in the pass rate of one


class CaseChange(NamedTuple):
    """A case that differs. It has no `old` if it is new, and no `new` if it is missing."""

    kind: str  # one of _WORST_FIRST
    shift: tuple[float, float]  # in its pass rate, then in its score
    old: Samples | None
    new: Samples | None

    def counterparts(self) -> list[Counterparts]:
        return pair_off(*(side.said if side else () for side in (self.old, self.new)))


class Comparison:
    """What changed from one run to another, among the cases with any of `tags` if there are any."""

    def __init__(self, old: Report, new: Report, tolerance: float, tags: Sequence[str]) -> None:
        self._old, self._new = old, new
        before, after = _cases_by_name(old, new, tags)
        tried = [
            (before[name], now)
            for name, now in after.items()
            if now.was_tried and name in before and before[name].was_tried
        ]
        paired = [(was, now) for was, now in tried if was.passes and now.passes]
        pairs = _pairs_by_measure(tried, paired)
        gaps, self.notes = list(self._gaps(before, after)), list(self._notes(before, after))
        missing = _missing(before, after)
        remarks = gaps if _could_hide_a_fall(missing, pairs[PASS_RATE], tolerance) else self.notes
        remarks += _remark(list(missing), "only in the old run")
        to_repeat = "--repeat {}" if new.runs[-1].is_eval else "@repeat({})"
        self.conclusion, changes = decide(pairs, tolerance, gaps, to_repeat)
        if self.conclusion.outcome == "worse":  # any other outcome gives the gaps as its reason
            self.notes += gaps
        self.measures = [
            Measure(name, change.old, change.new, "" if name == "Score" else "%", change.interval)
            for name, change in changes.items()
        ]
        self.scope = _scope(tried, paired)
        self.tags = _by_tag(paired)
        each_case = [_change(before.get(name), after.get(name)) for name in {**before, **after}]
        self.cases = [case for case in each_case if case]
        self.cases.sort(key=lambda case: (_WORST_FIRST.index(case.kind), case.shift))
        self.unchanged = len(each_case) - len(self.cases)

    def counts(self) -> str:
        kinds = Counter(case.kind for case in self.cases)
        parts = [f"{kinds['worse']:,} worse", f"{kinds['better']:,} better"]
        parts += [f"{kinds[kind]:,} {words}" for kind, words in _OTHER_KINDS.items() if kinds[kind]]
        return f"{counted(len(self.cases) + self.unchanged, 'case')}: {', '.join(parts)}"

    def _gaps(self, before: Cases, after: Cases) -> Iterator[str]:
        """What keeps a part of the runs from being compared."""
        errors = [name for name, now in after.items() if now.had_error]
        yield from _remark(errors, "with an error in the new run")
        unknown = {name for name, was in before.items() if was.had_error and not was.passes}
        failing = [name for name, now in after.items() if 0 in now.passes and name in unknown]
        yield from _remark(failing, "failing now, after an error in the old run")
        for side, report in (("old", self._old), ("new", self._new)):
            yield from (f"in the {side} run, {fault}" for fault in report.faults)

    def _notes(self, before: Cases, after: Cases) -> Iterator[str]:
        yield from _remark([name for name in after if name not in before], "only in the new run")
        was, now = _settings(self._old), _settings(self._new)
        for name in sorted({*was, *now}.difference(_SETTINGS_OF_NO_EFFECT)):
            if was.get(name) != now.get(name):
                yield f"{name} was {was.get(name, 'not set')}, now {now.get(name, 'not set')}"
        if self._new.drift:
            yield from _remark(list(self._new.drift["flagged"]), "outside the baseline's spread")


# Which case is which


def _cases_by_name(old: Report, new: Report, tags: Sequence[str]) -> tuple[Cases, Cases]:
    """Each run's cases, such that a case that is in both has the same name in both."""
    shared = shared_ids(old.details) | shared_ids(new.details)
    before, after = samples_by_case(old.details, shared), samples_by_case(new.details, shared)
    in_both = before.keys() & after.keys()

    def identity(name: str, case: Samples) -> object:
        """What tells a case better than its name does, if anything."""
        detail = case.latest
        if detail.is_case:  # a row without an ID is renumbered when one is added above it
            numbered = re.fullmatch(r"(.*: )?case-\d+", name)
            return numbered and case.question and (numbered[1], case.question)
        # A test's ID depends on how it was loaded, but its name in its file does not.
        in_file = name not in in_both and detail.source and short_name(detail.id, detail.source)
        return in_file and (detail.source, in_file)

    old_names, new_names = _names_by(identity, before), _names_by(identity, after)
    moved = {name: new_names[key] for key, name in old_names.items() if key in new_names}
    displaced = {name: f"{name} (old)" for name in moved.values() if name not in moved}
    before = {moved.get(name) or displaced.get(name, name): case for name, case in before.items()}
    if tags:
        chosen = {name for tag in tags for name in _tagged(tag, [*before.items(), *after.items()])}
        before = {name: case for name, case in before.items() if name in chosen}
        after = {name: case for name, case in after.items() if name in chosen}
    if all(_are_only_namesakes(before[name], after[name]) for name in before if name in after):
        raise ConfigError("these runs have no case in common; compare two runs of the same cases")
    return before, after


def _names_by(identity: Callable[[str, Samples], object], cases: Cases) -> dict[object, str]:
    """The name of each case that has an identity, and is alone with it."""
    keys = {name: identity(name, case) for name, case in cases.items()}
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if key and counts[key] == 1}


def _tagged(tag: str, cases: Iterable[tuple[str, Samples]]) -> list[str]:
    names = [name for name, case in cases if tags_match(case.latest.tags, [tag], [])]
    if not names:
        raise ConfigError(f"no case of these runs has the tag {tag!r}; check --tag")
    return names


def _are_only_namesakes(was: Samples, now: Samples) -> bool:
    return was.latest.run.case_file != now.latest.run.case_file and was.question != now.question


# What changed


def _change(was: Samples | None, now: Samples | None) -> CaseChange | None:
    shift: tuple[float, float] = 0, 0
    if now and now.had_error:
        kind = "error"
    elif not (now and now.passes):
        kind = "missing" if was and was.was_tried else ""
    elif not was:
        kind, shift = "new", (mean(now.passes), 0)
    elif not was.passes:
        kind = "changed"
    else:
        score = mean(now.scores) - mean(was.scores) if was.scores and now.scores else 0
        shift = round(mean(now.passes) - mean(was.passes), 2), round(score, 2)
        if any(shift):
            kind = "worse" if shift < (0, 0) else "better"
        else:
            is_reworded = was.said != now.said and any(map(differs, pair_off(was.said, now.said)))
            kind = "changed" if is_reworded else ""
    return CaseChange(kind, shift, was, now) if kind else None


def _pairs_by_measure(tried: list[OldAndNew], paired: list[OldAndNew]) -> dict[str, list[Pair]]:
    """Both runs `tried` these cases, and gave those that are `paired` a verdict."""
    pairs: dict[str, list[Pair]] = {
        PASS_RATE: [(was.passes, now.passes) for was, now in paired],
        "Score": [(was.scores, now.scores) for was, now in paired if was.scores and now.scores],
    }
    if len(paired) < len(tried):  # an error is no zero, but many errors are a fall
        pairs[ANSWER_RATE] = [(_answered(was), _answered(now)) for was, now in tried]
    return pairs


def _answered(case: Samples) -> list[float]:
    return [100 if case.passes else 0]


def _missing(before: Cases, after: Cases) -> Cases:
    retried = {name for name, now in after.items() if now.was_tried}
    return {name: was for name, was in before.items() if was.was_tried and name not in retried}


def _could_hide_a_fall(missing: Cases, pass_rates: list[Pair], tolerance: float) -> bool:
    """Whether the pass rate would have fallen too far, had all the missing cases failed."""
    failed = [(was.passes or [0], [0]) for was in missing.values()]
    return bool(failed) and paired_change([*pass_rates, *failed]).fell_by_more_than(tolerance)


def _scope(tried: list[OldAndNew], paired: list[OldAndNew]) -> str:
    """Why these figures may not be those of each run's own report."""
    scope = f"Over the {counted(len(paired), 'case')} with a verdict in both runs"
    if any(len(side.passes) > 1 for pair in paired for side in pair):
        scope += ", counting each repeat"
    errors = len(tried) - len(paired)
    return f"{scope}, leaving out {errors:,} with an error:" if errors else f"{scope}:"


def _by_tag(paired: list[OldAndNew]) -> list[Measure]:
    rates: dict[str, list[tuple[float, float]]] = {}
    for was, now in paired:
        for tag in {*was.latest.tags, *now.latest.tags}:
            rates.setdefault(tag, []).append((mean(was.passes), mean(now.passes)))
    means = {tag: [mean(side) for side in zip(*rates[tag])] for tag in sorted(rates)}
    return [Measure(tag, old, new, "%", cases=len(rates[tag])) for tag, (old, new) in means.items()]


def _settings(report: Report) -> dict[str, str]:
    header = report.runs[-1].header
    options = {f"--{name.replace('_', '-')}": v for name, v in header.get("options", {}).items()}
    return {name: repr(value) for name, value in {**header.get("settings", {}), **options}.items()}


def _remark(names: list[str], about: str) -> list[str]:
    """One on these cases, if there are any."""
    return [f"{counted(len(names), 'case')} {about}: {listing(names, 5)}"] if names else []
