"""Every assertion as a plain function, for code without a `TestCase`.

Each takes the arguments of its assertion and returns a `Result`, which is true if it passed.
"""

from __future__ import annotations

from .._lazy import lazy_exports
from .result import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .citations import cites
    from .formats import format
    from .grounding import grounded
    from .keywords import contains_all, none_of
    from .labels import enum
    from .refusals import not_refusal, refusal
    from .repetition import not_repetitive
    from .scorers import bag_of_words, coverage
    from .sensitive import no_sensitive_data
    from .similarity import similar
    from .size import length
    from .tools import tool_calls
    from .truncation import not_truncated
else:
    __getattr__, __dir__ = lazy_exports(
        globals(),
        {
            "citations": "cites",
            "formats": "format",
            "grounding": "grounded",
            "keywords": "contains_all none_of",
            "labels": "enum",
            "refusals": "not_refusal refusal",
            "repetition": "not_repetitive",
            "scorers": "bag_of_words coverage",
            "sensitive": "no_sensitive_data",
            "similarity": "similar",
            "size": "length",
            "tools": "tool_calls",
            "truncation": "not_truncated",
        },
    )

__all__ = [
    "Result",
    "bag_of_words",
    "cites",
    "contains_all",
    "coverage",
    "enum",
    "format",
    "grounded",
    "length",
    "no_sensitive_data",
    "none_of",
    "not_refusal",
    "not_repetitive",
    "not_truncated",
    "refusal",
    "similar",
    "tool_calls",
]
