"""A comparison on the console."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..report.comparison import CaseChange, Comparison, Measure
from ..report.terminal import labelled, table
from ..text.display import counted, headline, visible

_MOST_IN_FULL = 20
_MOST_TEXT = 400
_MOST_TAGS = 30
_HEADINGS = {"worse": "WORSE", "no worse": "OK, no worse", "cannot tell": "CANNOT TELL"}


def describe(comparison: Comparison, all_cases: bool) -> str:
    blocks = [*_cases(comparison, all_cases), _measures(comparison)]
    if 0 < len(comparison.tags) <= _MOST_TAGS:
        blocks.append(_tags(comparison))
    lines = [f"Note: {note}." for note in comparison.notes]
    lines += [_counts(comparison), f"{_HEADINGS[comparison.outcome]}: {comparison.verdict}"]
    return "\n\n".join([*blocks, "\n".join(map(visible, lines))])


def _cases(comparison: Comparison, all_cases: bool) -> Iterator[str]:
    """The first few in full. Of the rest, every one that may be bad news is still named."""
    telling = [case for case in comparison.cases if all_cases or _is_telling(case)]
    in_full = telling if all_cases else telling[:_MOST_IN_FULL]
    yield from map(_in_full, in_full)
    rest = telling[len(in_full) :]
    if rest:
        named = [_heading(case) for case in rest if case.kind != "better"]
        yield "\n".join([*named, f"... -v shows all {len(rest):,} further cases in full."])


def _is_telling(case: CaseChange) -> bool:
    """One that is new or reworded, and passes, is not. A remark names those that are missing."""
    if case.kind in ("new", "changed"):
        return bool(case.new and case.new.is_failing) and case.was != case.now
    return case.kind != "missing"


def _heading(case: CaseChange) -> str:
    detail = case.new or case.old
    assert detail
    return visible(f"{case.kind.upper()} {detail.key}: was {case.was}, now {case.now}")


def _in_full(case: CaseChange) -> str:
    old, new = (detail.evidence() if detail else None for detail in (case.old, case.new))
    texts = {}
    if old and new and old.question != new.question:
        texts["old question"] = old.question
    if new:
        texts["question"] = new.question
    if old:
        texts["old answer"] = old.answer
    if new:
        texts["new answer"] = new.answer
        misses = [check.get("message", "") for check in new.failed_checks]
        if case.kind == "error" or not misses:
            misses = [failure.message for failure in new.failures]
        texts["misses"] = "\n".join(map(headline, misses))
    lines = [labelled(name, text, _MOST_TEXT) for name, text in texts.items() if text]
    return "\n".join([_heading(case), *lines])


def _measures(comparison: Comparison) -> str:
    return table([["", "Old", "New", "Change", "95% interval"], *map(_row, comparison.measures)])


def _row(measure: Measure) -> list[str]:
    name, old, new = measure.name, measure.old, measure.new
    if measure.unit == "s":
        old, new = round(old, 2), round(new, 2)  # or no change could read as -0.00
        return [name, f"{old:.2f} s", f"{new:.2f} s", f"{new - old:+.2f} s", ""]
    if measure.interval is None:
        return [name, f"{old:,.0f}", f"{new:,.0f}", f"{new - old:+,.0f}", ""]
    low, high = measure.interval
    figures = [f"{old:.1f}{measure.unit}", f"{new:.1f}{measure.unit}", f"{new - old:+.1f}"]
    return [name, *figures, f"{low:+.1f} to {high:+.1f}"]


def _tags(comparison: Comparison) -> str:
    rows = [["Tag", "Cases", "Old", "New", "Change"]]
    for tag, cases, old, new in comparison.tags:
        rows.append([tag, f"{cases:,}", f"{old:.1f}%", f"{new:.1f}%", f"{new - old:+.1f}"])
    return table(rows)


def _counts(comparison: Comparison) -> str:
    kinds: Counter[str] = Counter(case.kind for case in comparison.cases)
    parts = [f"{kinds['worse']:,} worse", f"{kinds['better']:,} better"]
    others = {"changed": "changed", "error": "with an error", "missing": "missing", "new": "new"}
    parts += [f"{kinds[kind]:,} {words}" for kind, words in others.items() if kinds[kind]]
    total = len(comparison.cases) + comparison.unchanged
    return f"{counted(total, 'case')}: {', '.join(parts)}"
