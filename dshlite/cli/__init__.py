"""The `dshlite` command. Each module here declares one command's arguments and wires it up."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from .. import __version__
from ..errors import DshliteError, ModelError
from ..report.terminal import show
from .codes import FAILED, INTERRUPTED, MISUSE
from .masking import flush_console, mask_console
from .stopping import stop_handling_sigterm

_COMMANDS = {
    "run": "run unittest tests, on threads if asked, and keep a trace",
    "eval": "score a file of cases",
    "exec": "run any command, with capture on in its Python processes",
    "report": "make reports from one or more traces",
    "baseline": "store each case's usual spread, for --baseline",
    "compare": "tell whether a run is worse than an earlier one",
    "calibrate": "recommend a similarity threshold from labelled pairs",
    "config": "show the settings, without keys",
}


def main(argv: Sequence[str] | None = None) -> int:
    mask_console()
    try:
        return _run_command(sys.argv[1:] if argv is None else argv, owns_the_process=argv is None)
    except DshliteError as error:
        show(sys.stderr, f"dshlite: {error}")
        return FAILED if isinstance(error, (ModelError, AssertionError)) else MISUSE
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        stop_handling_sigterm()
        flush_console()


def _run_command(argv: Sequence[str], owns_the_process: bool) -> int:
    """Only the command that is asked for is imported."""
    if not argv or argv[0] not in _COMMANDS:
        _overview().parse_args(argv[:1])  # prints the help or the error, and exits
    name, *words = argv
    with _spared_garbage_collection() if owns_the_process else nullcontext():
        command = import_module(f".{name}", __name__)
    parser = argparse.ArgumentParser(
        prog=f"dshlite {name}", description=_COMMANDS[name], allow_abbrev=False
    )
    command.add_arguments(parser)
    args, left_over = parser.parse_known_args(words)
    if left_over:  # as in `run a -v b`; this way is slower
        args = parser.parse_intermixed_args(words)
    code: int = command.main(args)
    return code


@contextmanager
def _spared_garbage_collection() -> Iterator[None]:
    """What is loaded by now lasts to the end. Searching it would take a tenth of a short run."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dshlite",
        description="Test LLM output inside the unittest suite you already have.",
        epilog="Exit codes: 0 passed, 1 failed, 2 misuse, 5 nothing selected.",
    )
    parser.add_argument("--version", action="version", version=f"dshlite {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for name, purpose in _COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return parser
