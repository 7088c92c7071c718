"""`dshlite config`."""

from __future__ import annotations

import os
import platform
import sys
from argparse import ArgumentParser, Namespace
from importlib.metadata import PackageNotFoundError, version

from .. import __version__
from ..errors import ConfigError
from ..llm.client import Client
from ..llm.settings import describe_environment, describe_network, setting
from ..report.terminal import show, table
from ..text.display import excerpt
from .codes import PASSED


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="make one call to the model")


def main(args: Namespace) -> int:
    facts = {
        "dshlite": __version__,
        "Python": f"{platform.python_version()} on {platform.system()}",
        **{package: _version_of(package) for package in ("requests", "urllib3")},
        **dict.fromkeys(("DSH_BASE_URL", "DSH_MODEL", "DSH_API_KEY"), "not set"),
        **describe_environment(),
        **describe_network(),
    }
    show(sys.stdout, table(list(facts.items()), left=2))
    if args.check:
        if setting("DSH_OFFLINE"):
            raise ConfigError("DSH_OFFLINE is set, so no call would reach the service; unset it")
        os.environ.pop("DSH_RECORD", None)  # with DSH_MISSING_ONLY, a recording could answer
        answer = Client().complete("Reply with the one word OK.", allow_truncated=True)
        show(sys.stdout, f"\nOK: the model answered in {answer.latency:.2f} s: {excerpt(answer)}")
    return PASSED


def _version_of(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed; model calls need it"
