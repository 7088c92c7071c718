"""Where a command's reports go."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import ConfigError
from ..report.console import print_report, test_line
from ..report.terminal import show
from ..trace.reader import RUN_PREFIX
from .codes import FAILED, NOTHING_SELECTED, PASSED

if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterable

    from ..report.summary import Report

_RENDERERS = {"json": "json_report", "junit": "junit", "html": "html_report"}


class Outputs:
    """Made before the work begins, so that a bad path costs no run and overwrites no input."""

    def __init__(self, args: Namespace, inputs: Iterable[str | None]) -> None:
        self.stdout, self.stderr = sys.stdout, sys.stderr  # a test may replace them for good
        self.all_written = True
        self._verbosity = args.verbosity
        self._files: dict[str, str] = {}
        for kind in filter(vars(args).get, _RENDERERS):
            taken = [*inputs, args.baseline, *self._files.values()]
            self._files[kind] = output_path(f"--{kind}", vars(args)[kind], taken)
        self._baseline = None
        if args.baseline:
            from ..evals.baseline import read_baseline

            self._baseline = read_baseline(args.baseline)

    def publish(self, report: Report, list_tests: bool = True) -> int:
        """Write every report, and return the exit code."""
        if self._baseline is not None:
            from ..evals.baseline import drift

            report.drift = drift(self._baseline, report.details)
        for kind, path in self._files.items():
            try:
                save(
                    path, import_module(f"..report.{_RENDERERS[kind]}", __package__).render(report)
                )
            except ConfigError as error:
                show(self.stderr, f"dshlite: {error}")
                self.all_written = False
        if list_tests and self._verbosity > 1:
            show(self.stdout, "\n".join(test_line(detail.data()) for detail in report.details))
        print_report(report, self.stdout, self._verbosity)
        if not report.details and not report.faults:
            return NOTHING_SELECTED
        return PASSED if report.passed else FAILED


def output_path(option: str, path: str, taken: Iterable[str | None]) -> str:
    if os.path.isdir(path):
        raise ConfigError(f"{option} {path} is a folder; name a file")
    if os.path.realpath(path) in [os.path.realpath(other) for other in taken if other]:
        raise ConfigError(f"{option} would overwrite {path}, which this command uses; name another")
    if option != "--trace" and _looks_like_an_input(path):
        raise ConfigError(f"{option} would overwrite {path}; give {option} a file name of its own")
    return os.path.abspath(path)


def _looks_like_an_input(path: str) -> bool:
    """A test, a case file or a trace, which a slip of the keyboard must not destroy."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(40).lstrip(b"\xef\xbb\xbf \r\n")
        is_listed = path.lower().endswith((".py", ".csv", ".tsv", ".jsonl"))
        is_ours = start.startswith((b'{"report_name"', b'{"type":"baseline"'))
        return start.startswith((b"[", RUN_PREFIX)) or (is_listed and bool(start) and not is_ours)
    return False


def save(path: str, chunks: Iterable[bytes]) -> None:
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.writelines(chunks)
    except OSError as error:
        raise ConfigError(
            f"cannot write {path}: {error.strerror}; `dshlite report` can make it from the trace"
        ) from None
