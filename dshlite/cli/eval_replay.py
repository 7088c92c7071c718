"""What a run of `eval` must keep, so that one of its cases can be found and run again."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import Any

from ..errors import ConfigError
from ..runner.commands import option, portable_path
from ..trace.scope import Record

# How a case is read, answered and scored.
_CASE_OPTIONS = (
    *("encoding", "sheet", "target", "checks"),
    *("repeat", "pass_score", "scorer", "threshold"),
)


def identity_of(path: str, sheet: str | None) -> str:
    """What tells this file's `case-1` from that of another, in a trace or among recordings."""
    name = portable_path(os.path.abspath(path)).replace(os.sep, "/")
    return name if sheet is None else f"{name}#{sheet}"


def case_options(args: Namespace) -> dict[str, Any]:
    return {name: vars(args)[name] for name in _CASE_OPTIONS if vars(args)[name] is not None}


def replay_words(args: Namespace) -> list[str]:
    words = [portable_path(args.cases)]
    for name, value in case_options(args).items():
        words += option(f"--{name.replace('_', '-')}", str(value))
    return words


def ran_these_cases(args: Namespace, header: Record) -> bool:
    """Whether an earlier run had the file and the sheet that are named now, if any are."""
    if not args.cases:
        return True
    is_same_file = identity_of(header.get("cases", ""), None) == identity_of(args.cases, None)
    return is_same_file and args.sheet in (None, header.get("options", {}).get("sheet", args.sheet))


def adopt_recorded_options(args: Namespace, header: Record) -> None:
    args.cases = args.cases or header.get("cases")
    for name, value in header.get("options", {}).items():
        if name in _CASE_OPTIONS and vars(args)[name] is None:
            names_code = name in ("target", "checks") or (name == "scorer" and ":" in str(value))
            if names_code:  # a trace may come from anyone, so it never chooses what to run
                raise ConfigError(f"the recorded run had a --{name}; give it again")
            vars(args)[name] = value
