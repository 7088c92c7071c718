"""What a command leaves: its exit code, its reports and other files, and a console without keys."""

from __future__ import annotations

import atexit
import os
import re
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

from ..errors import ConfigError
from ..redaction import keep_environment_keys_secret, redact, unfinished_secret
from ..report.console import list_results, print_report, show
from ..report.summary import Report
from ..settings import option as spelled
from ..trace.file import holds_other_data

PASSED, FAILED, MISUSE, NOTHING_SELECTED = 0, 1, 2, 5
INTERRUPTED, TERMINATED = 130, 143  # as shells report a process that a signal has ended

# What each kind of file is called, and a pattern for how it begins.
_KINDS = {
    "json": ("a JSON report", rb'\{\s*"report_name"'),
    "junit": ("a JUnit report", rb"(<\?xml[^>]*>\s*)?<testsuite"),
    "html": ("a report page", rb"(?s)<!doctype html>.*<title>dshlite report<"),
    "markdown": ("a summary", rb"## dshlite: (OK|FAILED|WORSE|CANNOT TELL)"),
    "comparison json": ("a comparison", rb'\{"type":"comparison"'),
    "comparison html": ("a comparison page", rb"(?s)<!doctype html>.*<title>dshlite comparison<"),
    "baseline": ("a baseline", rb'\{\s*"type"\s*:\s*"baseline"'),
}
_OPENING_SIZE = 1000
_WRITE_SIZE = 2**18
# The module of `report/` that has `render_KIND`, which is loaded only if that kind is asked for.
_RENDERERS = {"json": "files", "junit": "files", "html": "html", "markdown": "markdown"}


def add_reports(parser: ArgumentParser) -> None:
    add = parser.add_argument
    level: dict[str, Any] = {"dest": "verbosity", "action": "store_const", "default": 1}
    add("-v", "--verbose", const=2, help="show every test and every failure", **level)
    add("-q", "--quiet", const=0, help="show only failures and the verdict", **level)
    add = parser.add_argument_group("reports").add_argument
    add("--json", metavar="FILE", help="write a JSON report")
    add("--junit", metavar="FILE", help="write JUnit XML")
    add("--html", metavar="FILE", help="write a self-contained page")
    add("--markdown", metavar="FILE", help="write a summary for a pull request")
    add("--baseline", metavar="FILE", help="flag the cases outside their usual spread")


class Once(Action):
    """An option of which a second value would replace the first in silence."""

    def __call__(
        self, parser: ArgumentParser, args: Namespace, value: Any, option_string: Any = None
    ) -> None:
        if getattr(args, self.dest) is not None:
            parser.error(f"{option_string} is given twice; run the command once for each")
        setattr(args, self.dest, value)


def number(
    kind: type, low: float, high: float, what: str = "a whole number"
) -> Callable[[str], float]:
    """An option's type: a number of this `kind` within bounds, which an error calls `what`."""

    def parse(text: str) -> float:
        with suppress(ValueError):
            value: float = kind(text)
            if low <= value <= high:
                return value
        raise ArgumentTypeError(f"expected {what} from {low:,} to {high:,}, not {text!r}")

    return parse


class Outputs:
    """Made before the work begins, so that a bad path costs no run and overwrites no input."""

    def __init__(self, args: Namespace, inputs: Sequence[str | None]) -> None:
        self.stdout, self.stderr = sys.stdout, sys.stderr  # a test may replace them for good
        self._verbosity = args.verbosity
        self._files: dict[str, str] = {}
        errors = []
        for kind in filter(vars(args).get, _RENDERERS):
            taken = [*inputs, args.baseline, *self._files.values()]
            try:
                self._files[kind] = claim(spelled(kind), getattr(args, kind), kind, taken)
            except ConfigError as error:  # one bad path must not spare an earlier run's reports
                errors.append(error)
        if errors:
            raise errors[0]
        self._drift: Callable[[Any], Any] = lambda details: None
        if args.baseline:
            from ..evals.baseline import drift, read_baseline

            self._drift = partial(drift, read_baseline(args.baseline))

    def publish(self, report: Report, list_tests: bool = True) -> int:
        """Write every report, and return the exit code."""
        unwritten = self.write_files(report)
        if list_tests and self._verbosity > 1:
            list_results(report, self.stdout)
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
        report.drift = self._drift(report.details)
        errors = []
        for kind, path in self._files.items():
            module = import_module(f"..report.{_RENDERERS[kind]}", __package__)
            try:
                save(path, getattr(module, f"render_{kind}")(report))
            except ConfigError as error:
                errors.append(error)
        return errors


def check_trace_path(path: str, source: str | None) -> None:
    _refuse_if_taken(spelled("trace"), path, [source])
    with suppress(OSError):  # the writer reports that, and the run goes on
        if holds_other_data(path):
            raise ConfigError(f"{path} is not a trace; name a new file")


def claim(option: str, path: str, kind: str, taken: Iterable[str | None]) -> str:
    """Make way for a file of this `kind`, which may replace only one of the same kind.

    An earlier report is removed now, so that a run that is killed leaves no green one behind.
    A test may change directory, so the path comes back absolute.
    """
    _refuse_if_taken(option, path, taken)
    if os.path.isfile(path) and not (kind == "markdown" and _is_the_step_summary(path)):
        name, beginning = _KINDS[kind]
        with _writing(path), open(path, "rb") as file:
            opening = file.read(_OPENING_SIZE).removeprefix(b"\xef\xbb\xbf").lstrip()
        if opening and not re.match(beginning, opening):
            raise ConfigError(
                f"{option} would overwrite {path}, which is not {name}; "
                "name another file, or delete that one"
            )
        if opening and kind != "baseline":
            with _writing(path):
                _remove(path)
    return os.path.abspath(path)


def save(path: str, chunks: Iterable[bytes]) -> None:
    """Write the file whole or not at all, by way of a draft.

    A device or an empty file, such as a redirected /dev/stdout, is written where it is, and so is
    GitHub's summary.
    """
    with _writing(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        is_empty = os.path.exists(path) and not (os.path.isfile(path) and os.path.getsize(path))
        if is_empty or _is_the_step_summary(path):
            _write(path, chunks)
            return
        draft = f"{os.path.realpath(path)}.{os.getpid()}.tmp"
        try:
            _write(draft, chunks)
            os.replace(draft, os.path.realpath(path))
        finally:
            with suppress(OSError):
                os.remove(draft)


def _is_the_step_summary(path: str) -> bool:
    """Each command of a step on GitHub adds to that file."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary and os.path.realpath(summary) == os.path.realpath(path))


def _refuse_if_taken(option: str, path: str, taken: Iterable[str | None]) -> None:
    if os.path.isdir(path):
        raise ConfigError(f"{option} {path} is a folder; name a file")
    if os.path.realpath(path) in [os.path.realpath(other) for other in taken if other]:
        raise ConfigError(f"{option} would overwrite {path}, which this command uses; name another")


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"cannot write {path}: {error.strerror}") from None


def _remove(path: str) -> None:
    try:
        os.remove(os.path.realpath(path))
    except OSError:  # the folder is read-only, or the file is mounted into a container
        os.truncate(path, 0)


def _write(path: str, chunks: Iterable[bytes]) -> None:
    with open(path, "ab" if _is_the_step_summary(path) else "wb", buffering=_WRITE_SIZE) as file:
        file.writelines(chunks)


def mask_console() -> None:
    """From now on, mask whatever is written to standard output and standard error.

    The mask goes on each stream's buffer, in place. So it also covers a log handler or a new
    wrapper that holds on to the stream, and the stream stays the object that it was.
    """
    for stream in (sys.stdout, sys.stderr):
        buffer: Any = getattr(stream, "buffer", None)
        if hasattr(buffer, "__dict__") and "write" not in vars(buffer):
            buffer.write = _MaskedWrite(buffer.write)
    atexit.register(flush_console)  # registered early, so that it runs after the tests' own


def flush_console() -> None:
    """Write out everything, including what was held back in case it began a key."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError, AttributeError):  # closed, or replaced by a test
            stream.flush()  # type: ignore[union-attr]
            stream.buffer.write.release()  # type: ignore[union-attr]
            stream.flush()  # type: ignore[union-attr]


class _MaskedWrite:
    def __init__(self, write: Any) -> None:
        self._write = write
        self._held = ""  # a streamed reply is printed in pieces, which may split a key

    def __call__(self, data: Any) -> int:
        keep_environment_keys_secret()  # an app may load its keys at any time, as from a .env file
        given = bytes(memoryview(data))
        held, self._held = self._held, ""
        text = redact(held + given.decode("utf-8", "surrogateescape"))
        safe = len(text) - unfinished_secret(text)
        self._held += text[safe:]
        self._send(text[:safe])
        return len(given)

    def release(self) -> None:
        held, self._held = self._held, ""
        self._send(held)

    def _send(self, text: str) -> None:
        data = text.encode("utf-8", "surrogateescape")  # the bytes as they came, in any encoding
        while data:  # under `python -u` a write may take only a part
            data = data[self._write(data) or 0 :]
