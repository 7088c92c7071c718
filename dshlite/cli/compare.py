"""`dshlite compare`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..evals.compare import Comparison
from ..report.summary import Report
from ..report.terminal import show
from .codes import FAILED, PASSED


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the earlier run's trace")
    parser.add_argument("new", metavar="NEW", help="the later run's trace")
    parser.add_argument("-v", "--verbose", action="store_true", help="show every changed case")


def main(args: Namespace) -> int:
    comparison = Comparison(Report.read([args.old]), Report.read([args.new]))
    show(sys.stdout, comparison.describe(all_cases=args.verbose))
    return FAILED if comparison.is_worse else PASSED
