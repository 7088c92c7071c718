"""`dshlite compare`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..evals.baseline import drift, read_baseline
from ..evals.compare import compare
from ..evals.compare_text import describe
from ..evals.verdicts import DEFAULT_TOLERANCE
from ..report.html import render_comparison
from ..report.summary import Report
from ..report.terminal import show
from .codes import FAILED, PASSED
from .options import number
from .outputs import claim, save


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="the earlier run's trace")
    add("new", metavar="NEW", help="the later run's trace")
    add(
        "--tolerance",
        metavar="POINTS",
        type=number(float, 0, 100, "percentage points"),
        default=DEFAULT_TOLERANCE,
        help="the fall in the pass rate to accept, if noise can explain it (default: %(default)g)",
    )
    add("--tag", action="append", default=[], help="only cases with this tag; repeat it for more")
    add("--html", metavar="FILE", help="write a self-contained page")
    add("--baseline", metavar="FILE", help="flag the new run's cases outside their usual spread")
    add("-v", "--verbose", action="store_true", help="show every changed case in full")


def main(args: Namespace) -> int:
    inputs = [args.old, args.new, args.baseline]
    page = args.html and claim("--html", args.html, "comparison", inputs)
    old, new = Report.read_pair(args.old, args.new)
    if args.baseline:
        new.drift = drift(read_baseline(args.baseline), new.details)
    comparison = compare(old, new, args.tolerance, args.tag)
    show(sys.stdout, describe(comparison, all_cases=args.verbose))
    if page:
        save(page, render_comparison(comparison))
    return PASSED if comparison.outcome == "no worse" else FAILED
