"""`run`'s options for model calls, the trace and the reports, applied to a run of pytest.

Under xdist each worker has a `PytestRun` too, and hands its records to the controller's at the end.
"""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import pytest

from .. import settings
from ..errors import ConfigError
from ..llm.session import note_listening
from ..report.console import describe_drift, remark_line
from ..report.results import runs_of
from ..report.summary import Report
from ..runner.entry import run_header
from ..runner.pytest_hooks import PytestTracer
from ..settings import setting
from ..trace import scope
from ..trace.file import Trace
from .job import add_call_options, model_calls
from .outputs import Outputs, add_reports, check_trace_path

_KEY = "dshlite"  # in what xdist's controller and its workers tell each other
_SHARING_OUT = ("keyword", "markexpr", "deselect", "lf", "numprocesses")  # pytest's options
_ENDS_OF_A_WHOLE_RUN = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise pytest.UsageError(message.replace("argument --", "argument --dsh-"))


@contextmanager
def _misuse_as_pytests() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise pytest.UsageError(f"dshlite: {error}") from None


def _roots(config: Any) -> list[str] | None:
    """The folders and files of which every test is run, or None if a file is run only in part."""
    options = vars(config.known_args_namespace)
    places = options.get("file_or_dir") or ["."]
    if any(map(options.get, _SHARING_OUT)) or "::" in "".join(places):
        return None
    return [] if options.get("ignore") or options.get("ignore_glob") else places


class PytestRun:
    def __init__(self, config: Any, words: list[str], variables: dict[str, str]) -> None:
        """`words` are the options, as `dshlite run` spells them, and `variables` those of DSH_*."""
        parser = _Parser()
        parser.add_argument("--trace")
        add_call_options(parser)
        add_reports(parser)
        self.words, self.variables = words, variables
        self._args = args = parser.parse_args(words)
        self._config = config
        self._has_reports = any((args.json, args.junit, args.html, args.markdown, args.baseline))
        self._outputs: Outputs | None = None
        self._lines: list[str] = []  # the records that the reports need, also the workers'
        self._notes: dict[str, str] = {}  # each text, and its level
        self._passed: list[tuple[str, str | None]] = []
        self._unused: list[str] = []  # the file of each such recording
        self._drift: str | None = None
        self._trace_path = args.trace or setting("DSH_TRACE")
        self._stack = ExitStack()
        config.add_cleanup(self._stack.close)
        with _misuse_as_pytests():
            self._open()

    def _open(self) -> None:
        settings.spell_options(settings.AS_PYTEST_FLAGS)
        self._stack.callback(settings.spell_options, settings.AS_FLAGS)
        if self._trace_path:
            check_trace_path(self._trace_path, None)
        header = run_header("pytest", os.path.basename(os.getcwd()))
        self._trace = Trace(self._trace_path, header, self._listen)
        self._stack.callback(self._trace.close)
        self._outside_tests = scope.OutsideTests(self._trace.write)
        self._stack.enter_context(scope.opened(self._outside_tests))
        self._calls = self._stack.enter_context(model_calls(self._args, None, ()))
        self._calls.session.run_only(_roots(self._config))
        note_listening()  # a conftest.py may have started a server before it set a variable
        self._tracer = PytestTracer(self._trace, self._outside_tests)
        self._config.pluginmanager.register(self._tracer)

    def withdraw(self) -> None:
        """Make way for a run with other settings."""
        self._stack.close()
        for plugin in (self._tracer, self):
            self._config.pluginmanager.unregister(plugin)

    @property
    def _worker(self) -> dict[str, Any]:
        """What xdist has told this process, if it is a worker."""
        return getattr(self._config, "workerinput", {})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        if len(session.items) < len(self._tracer.collected.tests()):  # as a plugin may select
            self._calls.session.run_only(None)
        self.pytest_sessionstart()  # which a run that a test module has started did not hear

    def pytest_sessionstart(self) -> None:
        writes_reports = self._has_reports and not (self._worker or self._config.option.collectonly)
        if writes_reports and not self._outputs:
            with _misuse_as_pytests():
                self._outputs = Outputs(self._args, [self._trace_path, self._args.offline])

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_KEY] = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        share = getattr(node, "workeroutput", {}).pop(_KEY, None)
        if share:
            self._lines += share["lines"]
            self._notes.update(json.loads(share["notes"]))
            found_twice = Counter(self._unused)  # each worker finds the tests that are gone
            self._unused += (Counter(share["unused"]) - found_twice).elements()
            self._calls.session.has_seen_a_call |= share["has_seen_a_call"]
        elif error:
            problem = "a worker of xdist went down, so the reports lack its tests"
            self._outside_tests.note("fault", problem)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        was_cut_short = session.shouldstop or session.shouldfail or self._config.option.collectonly
        is_complete = session.exitstatus in _ENDS_OF_A_WHOLE_RUN and not was_cut_short
        note = self._outside_tests.note
        self._unused += self._calls.save(note, self._finished() if is_complete else None)
        if self._worker:
            self._hand_over()
            return
        if is_complete:
            self._calls.sum_up(note, self._unused)
        if self._outputs:
            self._write_reports(self._outputs, session.exitstatus)
        if "fault" in self._notes.values() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        lines = [*self._notes_as_lines(), *(self._drift or "").splitlines()]
        if lines and not self._worker:
            terminalreporter.section("dshlite")
            terminalreporter.write_line("\n".join(lines))

    def _finished(self) -> tuple[Any, ...]:
        collected = self._tracer.collected
        return self._passed, collected.tests(), collected.whole_files(), True

    def _hand_over(self) -> None:
        self._config.workeroutput[_KEY] = {
            "lines": self._lines,
            "notes": json.dumps(self._notes),
            "unused": self._unused,
            "has_seen_a_call": self._calls.session.has_seen_a_call,
        }
        if _KEY not in self._worker:
            # Only a test module imports dshlite, so the controller has not loaded the plugin.
            for line in self._notes_as_lines():
                print(f"dshlite: {line}", file=sys.__stderr__)

    def _write_reports(self, outputs: Outputs, exit_code: int) -> None:
        self._trace.start()
        report = Report(runs_of(map(json.loads, self._lines)))
        if exit_code and report.passed:
            report.faults.append(f"pytest ended with the exit code {int(exit_code)}")
        for error in outputs.write_files(report):
            self._notes[str(error)] = "fault"
        if report.drift is not None:
            self._drift = describe_drift(report.drift, show_all=False)

    def _notes_as_lines(self) -> list[str]:
        return [remark_line(level, text) for text, level in self._notes.items()]

    def _listen(self, written: tuple[scope.Record, bytes]) -> None:
        record, line = written
        if self._has_reports:
            self._lines.append(line.decode())
        if record["type"] == "note":
            self._notes[record["text"]] = record["level"]
        elif record["type"] == "test" and record["outcome"] == "passed":
            self._passed.append((record["id"], record.get("file")))
