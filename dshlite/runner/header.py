"""The record that opens a run's trace."""

from __future__ import annotations

import sys
from typing import Any
from zlib import crc32

from .. import __version__
from ..llm.settings import describe_environment
from ..trace.scope import Record


def run_header(command: str, name: str, **facts: Any) -> Record:
    settings = describe_environment()
    fingerprint = crc32(ascii(sorted(settings.items())).encode())
    return {
        "command": command,
        "name": name,
        "dshlite": __version__,
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "settings": settings,
        "fingerprint": f"{fingerprint:08x}",
        **facts,
    }
