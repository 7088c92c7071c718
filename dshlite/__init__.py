"""Test LLM output inside the unittest suite you already have.

The public names are listed in `__init__.pyi`.
"""

import os

from ._lazy import export_lazily

__version__ = "0.2.0"

export_lazily(__name__)

if any(os.environ.get(name) for name in ("DSH_TRACE", "DSH_RECORD", "DSH_OFFLINE")):
    from .runner.hosts import attach as _attach

    _attach()
