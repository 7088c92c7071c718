"""`dshlite calibrate`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..evals.calibrate import calibrate, read_pairs
from ..evals.user_code import load_scorer
from ..report.terminal import show
from .codes import PASSED
from .options import add_scoring

_SCORER = "bag_of_words"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pairs", metavar="PAIRS", help="a file with the columns a, b and label")
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook that has several")
    add_scoring(parser, default_scorer=_SCORER)


def main(args: Namespace) -> int:
    pairs = list(read_pairs(args.pairs, args.encoding or "utf-8", args.sheet))
    show(sys.stdout, calibrate(pairs, load_scorer(args.scorer or _SCORER)))
    return PASSED
