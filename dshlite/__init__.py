"""Test LLM output inside the unittest suite you already have."""

from __future__ import annotations

import os

from ._lazy import lazy_exports
from .answer import Answer
from .errors import ConfigError, DshliteError, ModelError, TruncatedError
from .mixin import SemanticAssertionsMixin

TYPE_CHECKING = False  # importing typing would cost more than the rest of the package
if TYPE_CHECKING:
    from .checks import bag_of_words, coverage
    from .llm.client import Client
    from .llm.embeddings import Embeddings
    from .llm.fake import FakeModel
    from .marks import cases, repeat, serial, tag
else:
    __getattr__, __dir__ = lazy_exports(
        globals(),
        {
            "checks": "bag_of_words coverage",
            "llm.client": "Client",
            "llm.embeddings": "Embeddings",
            "llm.fake": "FakeModel",
            "marks": "cases repeat serial tag",
        },
    )

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Client",
    "ConfigError",
    "DshliteError",
    "Embeddings",
    "FakeModel",
    "ModelError",
    "SemanticAssertionsMixin",
    "TruncatedError",
    "bag_of_words",
    "cases",
    "coverage",
    "repeat",
    "serial",
    "tag",
]

if any(os.environ.get(name) for name in ("DSH_TRACE", "DSH_RECORD", "DSH_OFFLINE")):
    from .runner.guest import attach as _attach

    _attach()
