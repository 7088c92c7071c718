"""The `dshlite` command, which reads arguments and wires the other parts together.

Each command NAME is two functions: `declare_NAME` adds its arguments, and `main_NAME` runs it.
"""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import DshliteError, ModelError
from ..report.console import show
from .outputs import FAILED, INTERRUPTED, MISUSE, flush_console, mask_console

_COMMANDS = {
    "run": "run unittest tests, on threads if asked, and keep a trace",
    "eval": "score a file of cases",
    "exec": "run any command, with capture on in its Python processes",
    "report": "make reports from one or more traces",
    "baseline": "store each case's usual spread, for --baseline",
    "compare": "tell whether runs are better or worse than a first one",
    "calibrate": "recommend a similarity threshold from labelled pairs",
    "config": "show the settings, without keys",
}
_WITH_A_MODULE = ("run", "eval", "exec")  # the others are in `subcommands.py`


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
        flush_console()


def _run_command(argv: Sequence[str], owns_the_process: bool) -> int:
    """Only the command that is asked for is imported."""
    if not argv or argv[0] not in _COMMANDS:
        _overview().parse_args(argv[:1])  # prints the help or the error, and exits
    name, *words = argv
    if owns_the_process:
        gc.disable()
    module = import_module(f".{name if name in _WITH_A_MODULE else 'subcommands'}", __name__)
    if owns_the_process:  # what is loaded lasts, and searching it would take a tenth of a short run
        gc.freeze()
        gc.enable()
    parser = argparse.ArgumentParser(
        prog=f"dshlite {name}", description=_COMMANDS[name], allow_abbrev=False
    )
    getattr(module, f"declare_{name}")(parser)
    parser.set_defaults(typed=words)
    args, left_over = parser.parse_known_args(words)
    if left_over and name == "exec":  # its command takes the rest, so these came before it
        parser.error(f"unrecognized arguments: {' '.join(left_over)}")
    elif left_over:  # as in `run a -v b`; this way is slower
        args = parser.parse_intermixed_args(words)
    return int(getattr(module, f"main_{name}")(args))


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
