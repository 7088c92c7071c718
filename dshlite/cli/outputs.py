"""Where a command's reports go, and which files they may replace."""

from __future__ import annotations

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

from ..errors import ConfigError
from ..report.console import print_report
from ..report.progress import detail_line
from ..report.summary import Report
from ..report.terminal import show
from ..switches import option as spelled
from ..trace.writer import holds_other_data
from .codes import FAILED, MISUSE, NOTHING_SELECTED, PASSED

# What each kind of file is called, and a pattern for how it begins.
_KINDS = {
    "json": ("a JSON report", rb'\{\s*"report_name"'),
    "junit": ("a JUnit report", rb"(<\?xml[^>]*>\s*)?<testsuite"),
    "html": ("a report page", rb"(?s)<!doctype html>.*<title>dshlite report<"),
    "comparison": ("a comparison page", rb"(?s)<!doctype html>.*<title>dshlite comparison<"),
    "baseline": ("a baseline", rb'\{\s*"type"\s*:\s*"baseline"'),
}
_OPENING_SIZE = 1000
_WRITE_SIZE = 2**18
_RENDERERS = {"json": "files", "junit": "junit", "html": "html"}  # loaded if asked for


class Outputs:
    """Made before the work begins, so that a bad path costs no run and overwrites no input."""

    def __init__(self, args: Namespace, inputs: Iterable[str | None]) -> None:
        self.stdout, self.stderr = sys.stdout, sys.stderr  # a test may replace them for good
        self._verbosity = args.verbosity
        self._files = _claim_reports(args, [*inputs, args.baseline])
        self._baseline = None
        if args.baseline:
            from ..evals.baseline import read_baseline

            self._baseline = read_baseline(args.baseline)

    def publish(self, report: Report, list_tests: bool = True) -> int:
        """Write every report, and return the exit code."""
        unwritten = self.write_files(report)
        if list_tests and self._verbosity > 1:
            show(self.stdout, "\n".join(map(detail_line, report.details)))
        print_report(report, self.stdout, self._verbosity)
        for error in unwritten:
            show(self.stderr, f"dshlite: {error}; `dshlite report` can make it from the trace")
        if report.is_empty:
            return NOTHING_SELECTED
        if not report.passed:
            return FAILED
        return MISUSE if unwritten else PASSED

    def write_files(self, report: Report) -> list[ConfigError]:
        """Return the error of each report that could not be written."""
        if self._baseline is not None:
            from ..evals.baseline import drift

            report.drift = drift(self._baseline, report.details)
        errors = []
        for kind, path in self._files.items():
            renderer = import_module(f"..report.{_RENDERERS[kind]}", __package__)
            try:
                save(path, renderer.render(report))
            except ConfigError as error:
                errors.append(error)
        return errors


def output_path(option: str, path: str, taken: Iterable[str | None]) -> str:
    """Refuse a folder, or a file that the command uses. A test may change directory, so the
    path comes back absolute."""
    if os.path.isdir(path):
        raise ConfigError(f"{option} {path} is a folder; name a file")
    if os.path.realpath(path) in [os.path.realpath(other) for other in taken if other]:
        raise ConfigError(f"{option} would overwrite {path}, which this command uses; name another")
    return os.path.abspath(path)


def check_trace_path(path: str, source: str | None) -> None:
    output_path(spelled("trace"), path, [source])
    with suppress(OSError):  # the writer reports that, and the run goes on
        if holds_other_data(path):
            raise ConfigError(f"{path} is not a trace; name a new file")


def claim(option: str, path: str, kind: str, taken: Iterable[str | None]) -> str:
    """The `output_path` for a file of this `kind`, which may replace only one of the same kind.

    An earlier report is removed now, so that a run that is killed leaves no green one behind.
    """
    absolute = output_path(option, path, taken)
    if not os.path.isfile(path):
        return absolute
    name, beginning = _KINDS[kind]
    try:
        with open(path, "rb") as file:
            opening = file.read(_OPENING_SIZE).removeprefix(b"\xef\xbb\xbf").lstrip()
        if opening and not re.match(beginning, opening):
            raise ConfigError(
                f"{option} would overwrite {path}, which is not {name}; "
                "name another file, or delete that one"
            )
        if opening and kind != "baseline":
            _remove(path)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}; name another file") from None
    return absolute


def save(path: str, chunks: Iterable[bytes]) -> None:
    """Write the file whole or not at all."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if _can_be_replaced(path):
            _replace(os.path.realpath(path), chunks)
        else:
            _write(path, chunks)
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}") from None


def _claim_reports(args: Namespace, inputs: list[str | None]) -> dict[str, str]:
    """One bad path does not spare the other reports of an earlier run."""
    files: dict[str, str] = {}
    errors = []
    for kind in _RENDERERS:
        if path := getattr(args, kind):
            try:
                files[kind] = claim(spelled(kind), path, kind, [*inputs, *files.values()])
            except ConfigError as error:
                errors.append(error)
    if errors:
        raise errors[0]
    return files


def _remove(path: str) -> None:
    try:
        os.remove(os.path.realpath(path))
    except OSError:  # the folder is read-only, or the file is mounted into a container
        os.truncate(path, 0)


def _can_be_replaced(path: str) -> bool:
    """A device or an empty file, such as a redirected /dev/stdout, is written where it is."""
    if not os.path.exists(path):
        return True
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _replace(path: str, chunks: Iterable[bytes]) -> None:
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        _write(draft, chunks)
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.remove(draft)


def _write(path: str, chunks: Iterable[bytes]) -> None:
    with open(path, "wb", buffering=_WRITE_SIZE) as file:
        file.writelines(chunks)
