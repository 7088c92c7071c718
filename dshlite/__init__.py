"""Test LLM output inside the unittest suite you already have.

The public names are listed in `__init__.pyi`. PYTEST_DONT_REWRITE
"""

import os
import sys

from ._lazy import export_lazily

__version__ = "0.2.0"

export_lazily(__name__)

_is_under_pytest = False
if "_pytest.config" in sys.modules:
    from .pytest_plugin import join_running_pytest as _join

    _is_under_pytest = _join()

if not _is_under_pytest and any(map(os.getenv, ("DSH_TRACE", "DSH_RECORD", "DSH_OFFLINE"))):
    from .runner.hosts import attach as _attach

    _attach()
