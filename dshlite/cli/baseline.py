"""`dshlite baseline`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ..errors import ConfigError
from ..evals.baseline import render_baseline
from ..evals.samples import samples_by_case, shared_ids
from ..report.merging import read_runs
from ..report.terminal import show
from ..text.display import counted
from .codes import PASSED
from .options import add_traces
from .outputs import claim, save

_FEW_RUNS = 3


def add_arguments(parser: ArgumentParser) -> None:
    add_traces(parser)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the baseline")


def main(args: Namespace) -> int:
    paths = [path for matches in args.traces for path in matches]
    output = claim("-o", args.output, "baseline", paths)
    # Every run counts here, reruns too, but only once however many of the files hold it.
    runs = {run.header["run"]: run for path in paths for run in read_runs(path)}
    details = [detail for run in runs.values() for detail in run.details]
    cases = samples_by_case(details, shared_ids(details))
    most_runs = max((len(samples.passes) for samples in cases.values()), default=0)
    if not most_runs:
        raise ConfigError("no case in these traces passed or failed; see `dshlite report` for why")
    save(output, render_baseline(cases))
    size = f"{counted(len(cases), 'case')}, {counted(most_runs, 'run')} each at most"
    show(sys.stdout, f"Wrote {args.output}: {size}.")
    if most_runs < _FEW_RUNS:
        show(sys.stdout, "Note: so few runs say little of the spread; give more, or use --repeat.")
    return PASSED
