"""One self-contained page. Its script puts all text in with `textContent`, never as markup."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from pkgutil import get_data
from typing import Any

from ..checks.keywords import parse_keywords
from ..text.display import headline, visible
from ..trace.encoding import encode
from ..trace.reader import FAILING
from .detail import Detail, explanations, runs_passed
from .summary import Report
from .terminal import SPACING


def render(report: Report) -> Iterator[bytes]:
    page, script = (_asset(name) for name in ("page.html", "page.js"))
    digest = b64encode(sha256(script).digest())  # lets this script run, and no other
    head, tail = page.replace(b"@DIGEST@", digest).replace(b"@SCRIPT@", script).split(b"@DATA@")
    yield head + b"[" + _inert(report.figures())
    for detail in report.details:
        yield b",\n" + _inert(_row(detail))
    yield b"]" + tail


def _asset(name: str) -> bytes:
    # Browsers hash a script with its line ends as \n, however git checked it out.
    return (get_data(__package__, name) or b"").replace(b"\r\n", b"\n")


def _inert(value: object) -> bytes:
    return encode(value).replace(b"<", b"\\u003c")


def _row(detail: Detail) -> dict[str, Any]:
    data = detail.data()
    told = explanations(data) if detail.outcome in FAILING or "question" in data else []
    exchange = {"prompt": data.get("question"), "answer": data.get("answer")}
    found = [
        (kind, data.get(result, {}).get("hits"))
        for kind, result in (("good", "keyword_result"), ("bad", "forbidden_result"))
    ]
    return {
        "id": _shown(detail.id),
        "outcome": detail.outcome,
        "score": detail.score,
        "seconds": detail.duration,
        "groups": detail.groups,
        "runs": runs_passed(data),
        "replay": data.get("replay"),
        "output": _shown(data.get("output")),
        "parts": [
            {
                "title": _shown(part.get("subtest")),
                "headline": _shown(headline(part.get("message") or "")),
                "text": _shown(part.get("traceback")),
                "prompt": _shown(part.get("prompt")),
                "answer": _marked(part.get("answer") or "", (part.get("hits") or dict(found))),
            }
            for part in told or [{**exchange, "message": data.get("reason")}]
        ],
    }


def _shown(text: str | None) -> str | None:
    return text and visible(text, keep=SPACING)


def _marked(answer: str, hits: dict[str, Any]) -> list[tuple[str, str | None]]:
    """Cut `answer` into pieces of kind "good", "bad" or "", by the keywords found in it."""
    spans = sorted(
        (span, kind)
        for kind, keywords in hits.items()
        if keywords
        for keyword in parse_keywords(keywords)
        if (span := keyword.locate(answer))
    )
    pieces = []
    done = 0
    for (start, end), kind in spans:
        if end > done:
            pieces += [("", answer[done:start]), (kind, answer[max(start, done) : end])]
            done = end
    return [(kind, _shown(text)) for kind, text in [*pieces, ("", answer[done:])] if text]
