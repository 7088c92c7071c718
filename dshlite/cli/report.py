"""`dshlite report`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..report.summary import Report
from .options import add_reports, add_traces
from .outputs import Outputs


def add_arguments(parser: ArgumentParser) -> None:
    add_traces(parser)
    add_reports(parser)


def main(args: Namespace) -> int:
    paths = [path for matches in args.traces for path in matches]
    outputs = Outputs(args, paths)  # first, so that a damaged trace leaves no earlier report
    return outputs.publish(Report.read(paths))
