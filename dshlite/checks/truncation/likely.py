"""Evidence of a cut in the way a text ends, for when no finish reason is known.

A missing full stop is not enough: labels, lists, tables, code, verse and signatures have none.
Each rule looks at the last line and those before it, and says that the text is `WHOLE`, gives the
evidence of a cut, or returns None to leave it to the next rule.
"""

from __future__ import annotations

from . import closings, neighbours, promises
from .lines import WHOLE, Line

_LINES_READ = 120

# The first rule with a verdict decides.
_RULES = (
    promises.code,
    promises.table,
    promises.left_open,
    promises.lead_in,
    promises.short_of_count,
    closings.end_mark,
    promises.dangling_word,
    closings.signature,
    neighbours.list_item,
    closings.field,
    neighbours.unpunctuated_lines,
    closings.result,
    closings.phrase,
)


def soft_evidence(text: str) -> str | None:
    """Describe a likely cut, or return None."""
    written = text.rstrip().splitlines()[-_LINES_READ:]
    *earlier, last = [
        Line(line, opens_block=not above.strip())
        for above, line in zip(["", *written], written)
        if line.strip()
    ]
    for rule in _RULES:
        if verdict := rule(last, earlier):
            return None if verdict == WHOLE else verdict
    return "its last sentence has no end"
