"""`dshlite exec`."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from argparse import REMAINDER, ArgumentParser, Namespace

from ..errors import ConfigError
from ..report.console import describe_failures, remark_line, show
from ..report.evidence import Evidence
from ..report.summary import Report, apply_reruns, read_runs
from ..runner.entry import run_header, write_errors
from ..settings import setting
from ..trace import scope
from ..trace.file import Trace, new_trace_path
from .job import add_call_options, model_calls, with_variables
from .outputs import FAILED, MISUSE, Outputs, add_reports, check_trace_path

_PASSED_ON = ("SIGINT", "SIGTERM", "SIGHUP")
_KILLED_BY_A_SIGNAL = 128  # plus its number, as a shell says


def declare_exec(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("command", nargs=REMAINDER, metavar="-- COMMAND", help="with its arguments")
    add("--trace", metavar="FILE", help="append the trace here (default: a new file in .dshlite/)")
    add_reports(parser)
    add_call_options(parser, unlisted=("--prune", "--no-capture"))


def main_exec(args: Namespace) -> int:
    command = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not command:
        raise ConfigError("name a command, as in `dshlite exec --offline rec -- python app.py`")
    if args.prune or args.no_capture:
        raise ConfigError(
            "exec cannot tell which tests are gone, and is only there to capture, so it takes "
            "neither --prune nor --no-capture; prune with `dshlite run` or with pytest"
        )
    path = _trace_path(args)
    outputs, began = Outputs(args, [path, args.offline]), time.time()
    with with_variables(_as_variables(args, path)):
        code = _run(command, args, path, began)
    report = _report_of(path, began)
    unwritten = outputs.write_files(report)
    errors = [detail for detail in report.details if detail.outcome == "error"]
    missed = [detail for detail in errors if Evidence(detail).model_errors]
    own = report.runs[0]
    # Standard output is the command's, and its tests have shown their own failures.
    lines = describe_failures(own.details if code else missed, show_all=False)
    for level in ("note", "warning"):
        lines += [remark_line(level, text) for text in own.remarks_of(level)]
    lines += [remark_line("fault", str(fault)) for fault in (*own.faults(), *unwritten)]
    for line in lines:
        show(sys.stderr, f"dshlite: {line}")
    if code == 0 and (missed or own.faults()):
        return FAILED
    return MISUSE if code == 0 and unwritten else code


def _trace_path(args: Namespace) -> str:
    """The command's processes append to it, and the verdict is read from it."""
    if named := args.trace or setting("DSH_TRACE"):
        check_trace_path(named, None)
    path = named or new_trace_path("exec") or os.path.join(tempfile.mkdtemp(), "trace.jsonl")
    return os.path.abspath(path)


def _as_variables(args: Namespace, trace: str) -> dict[str, str]:
    """A process that runs tests reads the options from these, to give each test its own calls."""
    variables = {"DSH_TRACE": trace}
    if args.record or args.offline:
        variables["DSH_RECORD"] = os.path.abspath(args.record) if args.record else ""
        variables["DSH_OFFLINE"] = os.path.abspath(args.offline) if args.offline else ""
    if args.missing_only:
        variables["DSH_MISSING_ONLY"] = "1"
    if args.ignore:
        variables["DSH_IGNORE"] = "\n".join(args.ignore)
    for name, hosts in (("ALLOW", args.allow_host), ("RECORD", args.record_host)):
        if hosts:
            variables[f"DSH_{name}_HOSTS"] = ",".join([*hosts, setting(f"DSH_{name}_HOSTS") or ""])
    return variables


def _run(command: list[str], args: Namespace, path: str, began: float) -> int:
    trace = Trace(path, run_header("exec", os.path.basename(command[0])))
    outside_tests = scope.OutsideTests(trace.write)
    with scope.opened(outside_tests), model_calls(args, None, ()) as calls:
        calls.session.run_only(None)  # the command may run any part of the tests
        trace.start()
        code = _wait_for(command)
        outside_tests.finish_calls()
        for name, errors in outside_tests.take_hidden_errors().items():
            write_errors(trace, name, errors)
        calls.save(outside_tests.note, None)
        if calls.session.warning_if_idle():  # a test runner's calls show only in the trace
            calls.session.has_seen_a_call = _report_of(path, began).calls > 0
        calls.sum_up(outside_tests.note, [])
    trace.close()
    return code


def _wait_for(command: list[str]) -> int:
    try:
        process = subprocess.Popen(command)
    except OSError as error:
        raise ConfigError(f"cannot run {command[0]}: {error.strerror}; check its name") from None
    # At a terminal, Ctrl-C reaches the command by itself, which may make calls as it shuts down.
    is_at_a_terminal = os.isatty(0) or sys.platform == "win32"

    def pass_on(number: int, frame: object) -> None:
        if number != signal.SIGINT or not is_at_a_terminal:
            process.send_signal(number)

    numbers = [number for number in signal.Signals if number.name in _PASSED_ON]
    handlers = {number: signal.signal(number, pass_on) for number in numbers}
    try:
        code = process.wait()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return code if code >= 0 else _KILLED_BY_A_SIGNAL - code


def _report_of(path: str, began: float) -> Report:
    """Of this command alone, as the trace may hold earlier runs."""
    runs = [run for run in read_runs(path) if run.header["started"] >= round(began, 3)]
    report = Report([runs[0], *apply_reruns(runs[1:])[0]])
    report.mask([value for run in runs for value in run.sensitive])  # also of those that gave way
    return report
