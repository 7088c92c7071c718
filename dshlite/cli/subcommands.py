"""The commands that run no test: `report`, `baseline`, `compare`, `calibrate` and `config`.

Each imports the part that does its work, so that it does not pay for the others'.
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from glob import glob
from typing import TYPE_CHECKING

from .. import __version__
from ..errors import ConfigError
from ..evals.statistics import DEFAULT_TOLERANCE
from ..report.console import remark_line, show, table
from ..report.summary import Report, read_runs
from ..text.display import counted, excerpt
from .outputs import FAILED, PASSED, Once, Outputs, add_reports, claim, number, save

if TYPE_CHECKING:
    from ..report.costs import Prices

_FEW_RUNS = 3
_PRICES = "show the cost, by a JSON table in the shape of LiteLLM's"
# Each file that `compare` can write, with its kind and the option's help.
_COMPARISONS = {
    "html": ("comparison html", "write a self-contained page"),
    "json": ("comparison json", "write the same as JSON"),
    "markdown": ("markdown", "write a summary for a pull request"),
}


def declare_report(parser: ArgumentParser) -> None:
    parser.add_argument("traces", nargs="+", metavar="TRACE", help="trace files")
    parser.add_argument("--prices", metavar="FILE", help=_PRICES)
    add_reports(parser)


def main_report(args: Namespace) -> int:
    paths = _expanded(args.traces)
    # First, so that a damaged trace leaves no earlier report.
    outputs = Outputs(args, [*paths, args.prices])
    report = Report.read(paths)
    report.prices = _prices(args)
    report.notes += report.notes_on_costs()
    return outputs.publish(report)


def declare_baseline(parser: ArgumentParser) -> None:
    parser.add_argument("traces", nargs="+", metavar="TRACE", help="trace files")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the baseline")


def main_baseline(args: Namespace) -> int:
    from ..evals.baseline import render_baseline, samples_by_case

    paths = _expanded(args.traces)
    output = claim("-o", args.output, "baseline", paths)
    # Every run counts here, reruns too, but only once however many of the files hold it.
    runs = {run.header["run"]: run for path in paths for run in read_runs(path)}
    cases = samples_by_case([detail for run in runs.values() for detail in run.details])
    most_runs = max((len(samples.passes) for samples in cases.values()), default=0)
    if not most_runs:
        raise ConfigError("no case in these traces passed or failed; see `dshlite report` for why")
    save(output, render_baseline(cases))
    size = f"{counted(len(cases), 'case')}, {counted(most_runs, 'run')} each at most"
    show(sys.stdout, f"Wrote {args.output}: {size}.")
    if most_runs < _FEW_RUNS:
        advice = "so few runs say little of the spread; give more, or use --repeat"
        show(sys.stdout, remark_line("note", advice))
    return PASSED


def declare_compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="the trace that the others are held against")
    add("new", nargs="+", metavar="NEW", help="the traces of one or more other runs")
    add(
        "--tolerance",
        metavar="POINTS",
        type=number(float, 0, 100, "percentage points"),
        default=DEFAULT_TOLERANCE,
        help="the fall in the pass rate to accept, if noise can explain it (default: %(default)g)",
    )
    add("--tag", action="append", default=[], help="only cases with this tag; repeat it for more")
    add("--prices", metavar="FILE", help=_PRICES)
    for name, (_, purpose) in _COMPARISONS.items():
        add(f"--{name}", metavar="FILE", help=purpose)
    add("--baseline", metavar="FILE", help="flag the new run's cases outside their usual spread")
    add("-v", "--verbose", action="store_true", help="show every changed case in full")


def main_compare(args: Namespace) -> int:
    from ..evals.baseline import drift, read_baseline
    from ..evals.contest import Contest

    paths = [args.old, *_expanded(args.new)]
    files: dict[str, str] = {}
    for name in filter(vars(args).get, _COMPARISONS):
        taken = [*paths, args.baseline, args.prices, *files.values()]
        files[name] = claim(f"--{name}", vars(args)[name], _COMPARISONS[name][0], taken)
    prices, reports = _prices(args), [Report.read([path]) for path in paths]
    for report in reports:
        report.prices = prices
    for report in reports[1:] if args.baseline else ():
        report.drift = drift(read_baseline(args.baseline), report.details)
    contest = Contest(reports, paths, args.tolerance, args.tag)
    show(sys.stdout, contest.describe(all_cases=args.verbose))
    for name, path in files.items():
        save(path, getattr(contest, f"render_{name}")())
    return PASSED if contest.passed else FAILED


def _prices(args: Namespace) -> Prices | None:
    from ..report.costs import read_prices

    return read_prices(args.prices) if args.prices else None


def declare_calibrate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("pairs", metavar="PAIRS", help="a file with the columns a, b and label")
    add("--sheet", metavar="NAME", action=Once, help="of a workbook that has several")
    add("--scorer", help="bag_of_words (the default), coverage, embeddings or module:function")
    add("--encoding", help="of the file (default: utf-8)")


def main_calibrate(args: Namespace) -> int:
    from ..evals.calibrate import calibrate
    from ..evals.scoring import load_scorer

    scorer = load_scorer(args.scorer or "bag_of_words")
    show(sys.stdout, calibrate(args.pairs, args.encoding or "utf-8", args.sheet, scorer))
    return PASSED


def declare_config(parser: ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="make one call to the model")


def main_config(args: Namespace) -> int:
    import platform

    from ..llm.client import Client
    from ..settings import describe_environment, describe_network, setting

    facts = {
        "dshlite": __version__,
        "Python": f"{platform.python_version()} on {platform.system()}",
        **{package: _version_of(package) for package in ("requests", "urllib3")},
        **dict.fromkeys(("DSH_BASE_URL", "DSH_MODEL", "DSH_API_KEY"), "not set"),
        **describe_environment(),
        **describe_network(),
    }
    show(sys.stdout, table(list(facts.items()), left=2))
    if args.check:
        if setting("DSH_OFFLINE"):
            raise ConfigError("DSH_OFFLINE is set, so no call would reach the service; unset it")
        os.environ.pop("DSH_RECORD", None)  # with DSH_MISSING_ONLY, a recording could answer
        answer = Client().complete("Reply with the one word OK.", allow_truncated=True)
        show(sys.stdout, f"\nOK: the model answered in {answer.latency:.2f} s: {excerpt(answer)}")
    return PASSED


def _expanded(patterns: list[str]) -> list[str]:
    """Windows' shells leave a `*` to the program."""
    paths = []
    for pattern in patterns:
        matches = sorted(glob(pattern)) if "*" in pattern else []
        paths += matches or [pattern]
    return paths


def _version_of(package: str) -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed; model calls need it"
