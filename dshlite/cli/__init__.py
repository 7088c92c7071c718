"""The `dshlite` command. Each module here declares one command's arguments and wires it up."""

from __future__ import annotations

import argparse
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from .. import __version__
from ..errors import DshliteError, ModelError
from ..report.terminal import show
from .codes import FAILED, INTERRUPTED, MISUSE

if TYPE_CHECKING:
    from collections.abc import Sequence

_COMMANDS = {
    "run": "run unittest tests, on threads if asked, and keep a trace",
    "eval": "score a file of cases",
    "report": "make reports from one or more traces",
    "baseline": "store each case's usual spread, for --baseline",
    "compare": "tell whether a run is worse than an earlier one",
    "calibrate": "recommend a similarity threshold from labelled pairs",
    "config": "show the settings, without keys",
}


def main(argv: Sequence[str] | None = None) -> int:
    name, *words = (sys.argv[1:] if argv is None else argv) or [""]
    if name not in _COMMANDS:
        _overview().parse_args([name] if name else [])  # prints the help or the error, and exits
    command = import_module(f".{name}", __name__)
    parser = argparse.ArgumentParser(
        prog=f"dshlite {name}", description=_COMMANDS[name], allow_abbrev=False
    )
    command.add_arguments(parser)
    try:
        code: int = command.main(parser.parse_intermixed_args(words))
    except DshliteError as error:
        show(sys.stderr, f"dshlite: {error}")
        return FAILED if isinstance(error, (ModelError, AssertionError)) else MISUSE
    except KeyboardInterrupt:
        return INTERRUPTED
    return code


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
