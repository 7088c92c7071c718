"""`dshlite compare`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..evals.compare import compare
from ..evals.compare_text import describe
from ..evals.verdicts import DEFAULT_TOLERANCE
from ..report import comparison_page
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
    add("-v", "--verbose", action="store_true", help="show every changed case in full")


def main(args: Namespace) -> int:
    page = args.html and claim("--html", args.html, "comparison", [args.old, args.new])
    old, new = Report.read_pair(args.old, args.new)
    comparison = compare(old, new, args.tolerance, args.tag)
    show(sys.stdout, describe(comparison, all_cases=args.verbose))
    if page:
        save(page, comparison_page.render(comparison))
    return PASSED if comparison.outcome == "no worse" else FAILED
