"""Test LLM output inside the unittest suite you already have.

The public names are listed in `__init__.pyi`. PYTEST_DONT_REWRITE
"""

import os
import sys

from ._lazy import export_lazily

__version__ = "0.3.0"

export_lazily(__name__)


def _attach_if_asked() -> None:
    if any(map(os.getenv, ("DSH_TRACE", "DSH_RECORD", "DSH_OFFLINE"))):
        from .runner.under_unittest import attach

        attach()


def _join_whoever_runs_us() -> None:
    """That is the run that started this process, pytest, or a runner built on unittest."""
    is_a_child = bool(os.getenv("DSHLITE_PARENT"))
    if is_a_child:
        from .capture.children import join_at_startup

        join_at_startup(_attach_if_asked)
    if "_pytest.config" in sys.modules:
        from .pytest_plugin import join_running_pytest

        if join_running_pytest():
            return
    if not is_a_child:
        _attach_if_asked()


_join_whoever_runs_us()
