"""`dshlite baseline`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..errors import ConfigError
from ..evals.baseline import render_baseline
from ..evals.samples import samples_by_case
from ..report.summary import read_runs
from ..report.terminal import show
from ..text.display import counted
from .codes import PASSED
from .options import add_traces
from .outputs import output_path, save


def add_arguments(parser: ArgumentParser) -> None:
    add_traces(parser)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the baseline")


def main(args: Namespace) -> int:
    paths = [path for matches in args.traces for path in matches]
    output = output_path("-o", args.output, paths)
    runs = {run.header["run"]: run for path in paths for run in read_runs(path)}
    cases = samples_by_case(detail for run in runs.values() for detail in run.details)
    most = max((len(samples.passes) for samples in cases.values()), default=0)
    if not most:
        raise ConfigError("no case in these traces passed or failed; see `dshlite report` for why")
    save(output, render_baseline(cases))
    show(
        sys.stdout,
        f"Wrote {args.output}: {counted(len(cases), 'case')}, {counted(most, 'run')} each at most.",
    )
    if most < 3:
        show(sys.stdout, "Note: so few runs say little of the spread; give more, or use --repeat.")
    return PASSED
