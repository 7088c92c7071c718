"""`dshlite calibrate`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..evals.calibrate import calibrate
from ..evals.evaluation import load_scorer
from ..report.terminal import show
from .codes import PASSED
from .options import add_scoring


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pairs", metavar="PAIRS", help="a file with the columns a, b and label")
    add_scoring(parser, default_scorer="bag_of_words")


def main(args: Namespace) -> int:
    show(sys.stdout, calibrate(args.pairs, args.encoding or "utf-8", load_scorer(args.scorer)))
    return PASSED
