"""The comparison page."""

from __future__ import annotations

from collections.abc import Iterator

from ..trace.records import Json
from .comparison import CaseChange, Comparison
from .page import render_page
from .summary import Report
from .views import baseline_flags, filled, view_of


def render(comparison: Comparison) -> Iterator[bytes]:
    summary = {
        "outcome": comparison.outcome,
        "verdict": comparison.verdict,
        "old": _about(comparison.old),
        "new": _about(comparison.new),
        "measures": [measure._asdict() for measure in comparison.measures],
        "tags": [tag._asdict() for tag in comparison.tags],
        "unchanged": comparison.unchanged,
        "notes": comparison.notes,
        "warnings": comparison.new.warnings,
    }
    flags = baseline_flags(comparison.new.drift)
    rows = (_row(change, flags) for change in comparison.cases)
    return render_page("comparison", ["difference.js", "comparison.js"], summary, rows)


def _about(report: Report) -> Json:
    return {"name": report.name, "started": report.started}


def _row(change: CaseChange, flags: dict[str, str]) -> Json:
    old = change.old and view_of(change.old)
    new = change.new and view_of(change.new)
    latest = new or old or {}
    return filled(
        id=latest["id"],
        outcome=change.kind,
        reason=new and new.get("reason"),
        tags=latest.get("tags"),
        group=latest.get("group"),
        flag=flags.get(latest["id"]),
        was=change.was,
        now=change.now,
        old=old,
        new=new,
    )
