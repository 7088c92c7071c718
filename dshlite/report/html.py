"""The report page and the comparison page. Each is one file, put together from `pages/`.

A page's script puts all text in as text, never as markup, and is the only script that may run.
"""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pkgutil import get_data

from ..trace.encoding import encode
from ..trace.records import Json
from .comparison import CaseChange, Comparison
from .summary import Report
from .views import filled, view_of

_SHARED_SCRIPTS = ("dom.js", "evidence.js", "address.js", "list.js")


def render(report: Report) -> Iterator[bytes]:
    summary = {
        **report.figures(),
        "notes": report.notes,
        "started": report.started,
        "rule": report.rule,
        "noun": "case" if all(run.is_eval for run in report.runs) else "test",
        "baseline": report.drift and {"missing": report.drift["missing"]},
    }
    flags = _baseline_flags(report.drift)
    rows = (view_of(detail) | filled(flag=flags.get(detail.key)) for detail in report.details)
    return _page("report", ["report.js"], summary, rows)


def render_comparison(comparison: Comparison) -> Iterator[bytes]:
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
    flags = _baseline_flags(comparison.new.drift)
    rows = (_changed_row(change, flags) for change in comparison.cases)
    return _page("comparison", ["difference.js", "comparison.js"], summary, rows)


def _about(report: Report) -> Json:
    return {"name": report.name, "started": report.started}


def _changed_row(change: CaseChange, flags: dict[str, str]) -> Json:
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


def _baseline_flags(drift: Json | None) -> dict[str, str]:
    """What to say on the row of each case that the baseline has a remark on."""
    if drift is None:
        return {}
    return {**dict.fromkeys(drift["new"], "new"), **drift["flagged"]}


def _page(
    kind: str, scripts: Iterable[str], summary: Json, rows: Iterable[Json]
) -> Iterator[bytes]:
    """`kind` names the page, and the file that holds its header."""
    script = b"\n".join(map(_asset, (*_SHARED_SCRIPTS, *scripts)))
    parts = {
        b"@KIND@": kind.encode(),
        b"@DIGEST@": b64encode(sha256(script).digest()),
        b"@STYLE@": _asset("page.css"),
        b"@HEADER@": _asset(f"{kind}.html"),
        b"@SCRIPT@": script,
    }
    page = _asset("page.html")
    for place, part in parts.items():
        page = page.replace(place, part)
    before, after = page.split(b"@DATA@")
    yield before + b"[" + _inert(summary)
    for row in rows:
        yield b",\n" + _inert(row)
    yield b"]" + after


def _asset(name: str) -> bytes:
    # Browsers hash a script with its line ends as \n, however git checked it out.
    return (get_data(__package__, f"pages/{name}") or b"").replace(b"\r\n", b"\n")


def _inert(value: object) -> bytes:
    """JSON that cannot end the element that holds it."""
    return encode(value).replace(b"<", b"\\u003c")
