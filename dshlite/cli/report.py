"""`dshlite report`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..report.summary import Report
from .codes import MISUSE
from .options import add_reports, add_traces
from .outputs import Outputs


def add_arguments(parser: ArgumentParser) -> None:
    add_traces(parser)
    add_reports(parser)


def main(args: Namespace) -> int:
    paths = [path for matches in args.traces for path in matches]
    outputs = Outputs(args, paths)
    code = outputs.publish(Report.read(paths))
    return code if outputs.all_written else MISUSE
