"""What every report shows: the results of one or more runs, and the verdict on them.

Runs may share a trace. A rerun then replaces the earlier result, and another suite never does.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter
from time import gmtime, strftime
from typing import TYPE_CHECKING

from ..text.display import counted, listing
from ..trace.file import FAILING, read_trace
from .results import Detail, Run, runs_of, with_slashes

if TYPE_CHECKING:
    from ..trace.records import Fingerprint, Json
    from .costs import Bill, Prices


class Report:
    """Runs, merged, with their tests in input order."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.name = ", ".join(dict.fromkeys(run.header.get("name", "") for run in runs))
        self.trace: str | None = None  # where the run has just written it
        self.drift: Json | None = None  # from the baseline, if there is one
        self.prices: Prices | None = None  # if the costs are asked for
        self.details = _in_input_order(runs)
        unify_tags(self.details)
        self.flaky = sum(detail.is_flaky for detail in self.details)
        self.tally = Tally(self.details)
        self.scores = [score for each in self.details if (score := each.shown_score) is not None]
        self.avg_score = sum(self.scores) / len(self.scores) if self.scores else None
        self.calls = sum(len(run.spent) for run in runs)
        self.tokens = sum(run.tokens for run in runs)
        self.started: float = min(run.header["started"] for run in runs)
        self.seconds = _time_covered(runs)
        self.faults = [fault for run in runs for fault in run.faults()]
        self.warnings = self._remarks("warning")
        self.notes = [*self._remarks("note"), *self._notes_on_calls(), *self._notes_on_retrieval()]
        # Each case file answers to its own --min-pass-rate, and cannot make up for another.
        self._rates_needed: dict[str | None, float] = {}
        for run in runs:
            rates = run.header.get("min_pass_rate", 100), self._rates_needed.get(run.case_file, 0)
            self._rates_needed[run.case_file] = max(rates)
        if len(runs) > 1:
            _tell_apart(self.details)
        self.sensitive: list[Fingerprint] = []
        self.mask([value for run in runs for value in run.sensitive])

    @classmethod
    def read(cls, paths: Iterable[str]) -> Report:
        """A rerun in the same file replaces the earlier result; across files, all are kept."""
        runs: dict[str, Run] = {}
        found: list[Fingerprint] = []  # also by the runs that gave way
        replaced = 0
        for path in dict.fromkeys(paths):
            in_file = read_runs(path)
            kept, count = apply_reruns(in_file)
            runs.update({run.header["run"]: run for run in kept})
            found += [value for run in in_file for value in run.sensitive]
            replaced += count
        report = cls(list(runs.values()))
        report.mask(found)
        if replaced:
            results = counted(replaced, "earlier result")
            report.notes.append(f"{results} gave way to reruns in the same trace")
        # One shard's report is fine by itself. Several are meant to be the whole suite.
        (report.faults if len(runs) > 1 else report.notes).extend(_missing_shards(runs.values()))
        return report

    @property
    def is_empty(self) -> bool:
        """Whether nothing was selected. A shard that happens to get no test is not that."""
        shards = [run.header for run in self.runs if run.header.get("shard")]
        return not (self.details or self.faults or any(each.get("planned") == 0 for each in shards))

    @property
    def passed(self) -> bool:
        if self.is_empty or self.faults or self.tally.outcomes["error"]:
            return False
        for case_file, needed in self._rates_needed.items():
            runs = [run for run in self.runs if run.case_file == case_file]
            tally = Tally(detail for run in runs for detail in run.details)
            if tally.failing and tally.rate < needed:
                return False
        return True

    @property
    def rule(self) -> str | None:
        """The pass rate that is needed, if it is less than all."""
        lenient = sorted({needed for needed in self._rates_needed.values() if needed < 100})
        rates = " or ".join(f"{needed:g}%" for needed in lenient)
        scope = ", for each case file" if len(self._rates_needed) > 1 else ""
        return f"the pass rate needed is {rates}{scope}" if lenient else None

    def figures(self) -> Json:
        """The top level of the JSON report."""
        outcomes = self.tally.outcomes
        figures = {
            "report_name": self.name,
            "generate_time": strftime("%Y-%m-%dT%H:%M:%SZ", gmtime()),
            "passed": self.passed,
            "total_cases": len(self.details),
            "passed_cases": self.tally.passed,
            "pass_rate": round(self.tally.rate, 2),
            "avg_score": None if self.avg_score is None else round(self.avg_score, 2),
            "failures": self.tally.failing - outcomes["error"],
            "errors": outcomes["error"],
            "skips": outcomes["skipped"],
            "expected_failures": outcomes["expected_failure"],
            "flaky": self.flaky,
            "calls": self.calls,
            "tokens": self.tokens,
            **self.costs(),
            "duration": round(self.seconds, 3),
            "faults": self.faults,
            "notes": [*self.warnings, *self.notes],
            "warnings": self.warnings,
        }
        return figures if self.drift is None else {**figures, "baseline": self.drift}

    def bills(self) -> tuple[Bill, Bill | None]:
        """The app's, and the judge's if there was one."""
        from .costs import bills_of

        return bills_of([call for run in self.runs for call in run.spent], self.prices or {})

    def costs(self) -> Json:
        if self.prices is None:
            return {}
        app, judge = self.bills()
        return {"cost": app.cost, "judge_cost": judge.cost if judge else 0}

    def notes_on_costs(self) -> Iterator[str]:
        bills = () if self.prices is None else self.bills()
        for name, bill in zip(("the cost", "the judge's cost"), bills):
            if bill and bill.gaps:
                yield f"{name} is unknown, since {', and '.join(bill.gaps)}"

    def mask(self, found: Sequence[Fingerprint]) -> None:
        """Have every text of this report shown without these sensitive values too."""
        if found:
            from .masking import Masker

            self.sensitive += found
            masker = Masker(self.sensitive)
            for run in self.runs:
                run.masker = masker
            remarks = masker.mask([self.faults, self.warnings, self.notes])
            self.faults, self.warnings, self.notes = remarks

    def _remarks(self, level: str) -> list[str]:
        return list(dict.fromkeys(text for run in self.runs for text in run.remarks_of(level)))

    def _notes_on_calls(self) -> Iterator[str]:
        if loose := sum(run.loose_calls for run in self.runs):
            yield f"{counted(loose, 'call')} matched a recording loosely, under --ignore"
        if deciders := sum((run.deciders for run in self.runs), Counter[str]()):
            yield (
                f"with the second opinion, words decided {counted(deciders['words'], 'check')} "
                f"and the judge decided {deciders['judge']:,}"
            )

    def _notes_on_retrieval(self) -> Iterator[str]:
        failed = Counter(detail.was_retrieved for detail in self.details)
        if failed[True] or failed[False]:
            yield (
                f"of the failed cases with an expected context, {failed[False]:,} did not retrieve "
                f"it, and {failed[True]:,} retrieved it and answered wrongly"
            )


class Tally:
    """The outcomes of some tests. Skips and expected failures are not judged."""

    def __init__(self, details: Iterable[Detail]) -> None:
        self.outcomes: Counter[str] = Counter(detail.outcome for detail in details)
        self.passed = self.outcomes["passed"]
        self.failing = sum(self.outcomes[outcome] for outcome in FAILING)
        self.judged = self.passed + self.failing
        self.rate = 100 * self.passed / self.judged if self.judged else 0.0


def unify_tags(details: Iterable[Detail]) -> None:
    """Give each tag its first spelling. "Store" and "store" are one, as they are for --tag."""
    tagged = [detail for detail in details if detail.tags]
    if not tagged:
        return
    from ..text.folding import fold

    first: dict[str, str] = {}
    spellings = dict.fromkeys(tag for detail in tagged for tag in detail.tags)
    usual = {tag: first.setdefault(fold(tag), tag) for tag in spellings}
    for detail in tagged if len(first) < len(usual) else ():
        detail.tags = list(dict.fromkeys(usual[tag] for tag in detail.tags))


def read_runs(path: str) -> list[Run]:
    """The runs of a trace. A replay looks into a result, and must not replace it."""
    runs = runs_of(read_trace(path))
    runs = [run for run in runs if not run.header.get("replay")] or runs
    _start_from_one_folder([run for run in runs if "folder" in run.header])
    return runs


def apply_reruns(runs: Iterable[Run]) -> tuple[list[Run], int]:
    """Let each result replace that of an earlier run; return what is left, and how many went."""
    kept: list[Run] = []
    replaced = 0
    for run in runs:
        for earlier in [other for other in kept if _was_over_before(other, run)]:
            had = len(earlier.details)
            earlier.details = _not_rerun(earlier, run)
            replaced += had - len(earlier.details)
            if not earlier.details and _makes_needless(run, earlier, had_results=had > 0):
                kept.remove(earlier)
        kept.append(run)
    return kept, replaced


def _in_input_order(runs: Sequence[Run]) -> list[Detail]:
    suites: dict[tuple[str | None, str], list[Detail]] = {}
    for run in runs:
        suites.setdefault((run.case_file, run.header.get("name", "")), []).extend(run.details)
    return [each for suite in suites.values() for each in sorted(suite, key=attrgetter("index"))]


def _time_covered(runs: Sequence[Run]) -> float:
    """The wall time during which any run was going."""
    total = end = 0.0
    for start, seconds in sorted((run.header["started"], run.seconds) for run in runs):
        total += max(0.0, min(seconds, start + seconds - end))
        end = max(end, start + seconds)
    return total


def _tell_apart(details: Iterable[Detail]) -> None:
    """Put the source into the key of each test whose ID another suite has too."""
    first_with_id: dict[str, Detail] = {}
    for detail in details:
        first = first_with_id.setdefault(detail.id, detail)
        if first.source and detail.source and first.source != detail.source:
            for one in (first, detail):
                one.key = f"{one.source}: {one.id}"


def _missing_shards(runs: Iterable[Run]) -> Iterator[str]:
    """A remark for each suite that was split into shards, and lacks some."""
    suites: dict[tuple[object, int], set[int]] = {}
    for run in runs:
        if shard := run.header.get("shard"):
            number, count = shard
            suites.setdefault((run.case_file or _roots(run), count), set()).add(number)
    for (_, count), present in suites.items():
        missing = [f"{number}/{count}" for number in range(1, count + 1) if number not in present]
        if missing:
            yield f"not the whole suite: there is no trace of shard {listing(missing)}"


def _start_from_one_folder(runs: Sequence[Run]) -> None:
    """Runs from several folders may each have a cases.csv, so say whose each file is."""
    levels = zip(*(run.folder.split("/") for run in runs))
    common = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    root = "/".join(common) + "/"
    for run in runs:
        place = "/".join(run.folder.split("/")[len(common) :])
        sources = {run.case_file, *(detail.source for detail in run.details)}
        moved: dict[str | None, str] = {
            source: posixpath.normpath(posixpath.join(place, source)).removeprefix(root)
            for source in filter(None, sources)
        }
        run.case_file = moved.get(run.case_file)
        for detail in run.details:
            detail.source = moved.get(detail.source)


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
        if detail.id not in sources and detail.covers not in owners:
            return False
        source = sources.get(detail.id, owners.get(detail.covers or ""))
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
    if not had_results and "planned" not in earlier.header and earlier.remarks_of("fault"):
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
        path = with_slashes(name).removeprefix(run.folder + "/")
        is_everywhere = path in (".", run.folder)
        roots.append("" if is_everywhere else path.removesuffix(".py").replace("/", ".") + ".")
    return tuple(sorted(roots))
