"""The report page."""

from __future__ import annotations

from collections.abc import Iterator

from .page import render_page
from .summary import Report
from .views import baseline_flags, filled, view_of


def render(report: Report) -> Iterator[bytes]:
    summary = {
        **report.figures(),
        "notes": report.notes,
        "started": report.started,
        "rule": report.rule,
        "noun": "case" if all(run.is_eval for run in report.runs) else "test",
        "baseline": report.drift and {"missing": report.drift["missing"]},
    }
    flags = baseline_flags(report.drift)
    rows = (view_of(detail) | filled(flag=flags.get(detail.key)) for detail in report.details)
    return render_page("report", ["report.js"], summary, rows)
