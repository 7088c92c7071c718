"""The report page and the comparison page. Each is one file, put together from `pages/`.

A page holds each test or case as plain JSON, without the fields that are empty. Its script puts
all text in as text, never as markup, and is the only script that may run.
"""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pkgutil import get_data

from ..checks.keywords import spans
from ..dialects.shapes import as_string
from ..runner.commands import with_replay_of
from ..text.display import headline
from ..trace.file import encode
from ..trace.records import Json
from .evidence import Evidence, Failure, Message, read_messages, with_new_messages, write_tool_call
from .results import Detail
from .summary import Report

_SHARED_SCRIPTS = ("dom.js", "evidence.js", "address.js", "list.js")
_OWN_SCRIPTS = {"report": ["report.js"], "comparison": ["difference.js", "comparison.js"]}
_MARKS = {b"g": "good", b"b": "bad"}  # in the order of painting, so that red covers green
_FORBIDDING = ("forbidden_keywords", "forbidden_pattern", "assertNoneOf")
_SHOWN_AS_THEY_ARE = ("name", "passed", "subtest", "score", "context", "call")  # of a check


def render_html(report: Report) -> Iterator[bytes]:
    summary = {
        **report.figures(),
        "notes": report.notes,
        "started": report.started,
        "rule": report.rule,
        "noun": "case" if all(run.is_eval for run in report.runs) else "test",
        "baseline": report.drift and {"missing": report.drift["missing"]},
    }
    return render_page("report", summary, map(view_of, report.details), report.drift)


def render_page(
    kind: str, summary: Json, rows: Iterable[Json], drift: Json | None
) -> Iterator[bytes]:
    """`kind` names the page and the file of its header. `drift` flags rows, from a baseline."""
    script = b"\n".join(map(_asset, (*_SHARED_SCRIPTS, *_OWN_SCRIPTS[kind])))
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
    flags = {**dict.fromkeys(drift["new"], "new"), **drift["flagged"]} if drift else {}
    yield before + b"[" + _inert(summary)
    for row in rows:
        yield b",\n" + _inert(row | filled(flag=flags.get(row["id"])))
    yield b"]" + after


def view_of(detail: Detail) -> Json:
    """A test or case, as `pages/evidence.js` draws it."""
    evidence = Evidence(detail)
    record, rerun = evidence.record, detail.run.header.get("rerun")
    turns = record.get("history")
    history = read_messages("openai", {"messages": turns}) if turns else []
    replay = record.get("replay")
    if detail.outcome == "passed" and rerun:  # only a failure's record holds its command
        replay = with_replay_of(detail.id, rerun)
    # A case that failed has no exception, and its checks say why.
    failures = [each for each in evidence.failures if each.exception or not detail.is_case]
    return filled(
        id=detail.key,
        outcome=detail.outcome,
        reason=_reason(detail, evidence),
        score=detail.shown_score,
        seconds=detail.duration,
        callCount=detail.calls or None,
        tokens=detail.tokens or None,
        runs=detail.runs_passed,
        tags=detail.tags,
        group=detail.group,
        failures=[_failure(failure, evidence) for failure in failures],
        conversation=list(_conversation(evidence, history)) if detail.is_case else None,
        answer=None if detail.is_case else evidence.answer,
        context=record.get("context"),
        calls=list(_calls(evidence, history)),
        checks=list(_checks(evidence)),
        unchecked={name: as_string(value) for name, value in record.get("unchecked", {}).items()},
        output=record.get("output"),
        replay=replay,
    )


def filled(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value or value == 0}


def _asset(name: str) -> bytes:
    # Browsers hash a script with its line ends as \n, however git checked it out.
    return (get_data(__package__, f"pages/{name}") or b"").replace(b"\r\n", b"\n")


def _inert(value: object) -> bytes:
    """JSON that cannot end the element that holds it."""
    return encode(value).replace(b"<", b"\\u003c")


def _reason(detail: Detail, evidence: Evidence) -> str | None:
    """The line that stands on the row."""
    if evidence.failures:
        main = evidence.main_failure
        message = headline(main.message)
        if main.outcome == "error" and main.exception and not message.startswith(main.exception):
            message = f"{main.exception}: {message}"
        return " ".join(filter(None, [main.subtest, message]))
    if detail.passed_with_a_miss:
        return "with a miss: " + headline(evidence.failed_checks[0].get("message", ""))
    return evidence.record.get("reason")


def _failure(failure: Failure, evidence: Evidence) -> Json:
    view = filled(
        subtest=failure.subtest, exception=failure.exception, text=failure.text, call=failure.call
    )
    if failure.call is not None and len(evidence.calls) > 1:  # else it is right below
        prompt = Message("prompt", failure.prompt or "")
        answer = Message("answer", failure.answer or "")
        view["exchange"] = [_message(prompt), _message(answer, [failure.hits])]
    return view


def _conversation(case: Evidence, history: list[Message]) -> Iterator[Json]:
    yield from map(_message, history)
    if question := case.record.get("question"):
        yield _message(Message("question", question))
    made = case.record.get("tool_calls", ())
    if case.answer is not None or made:
        tool_calls = [write_tool_call(call["name"], call["arguments"]) for call in made]
        hits = [check.get("hits") for check in case.checks]
        yield _message(Message("answer", case.answer or "", tool_calls), hits)


def _calls(evidence: Evidence, history: list[Message]) -> Iterator[Json]:
    if not evidence.calls:
        return
    hits: dict[int | None, list[Json | None]] = {}
    for check in evidence.checks:
        hits.setdefault(check.get("call"), []).append(check.get("hits"))
    # A call that holds nothing but a case's own context and conversation is not shown again.
    question, context = evidence.record.get("question"), evidence.record.get("context", ())
    own = [*history, Message("user", question or ""), Message("assistant", evidence.answer or "")]
    repeats = [] if question is None else [own, [Message("system", "\n\n".join(context)), *own]]
    for place, (call, continues, new_messages) in enumerate(with_new_messages(evidence.calls)):
        messages = list(map(_message, new_messages))
        if call.reasoning:
            messages.append(_message(Message("reasoning", call.reasoning)))
        if call.reply:
            messages.append(_message(call.reply, hits.get(place, ())))
        if [*call.messages, call.reply] in repeats and not call.reasoning:
            messages = []
        yield filled(kind=call.kind, continues=continues, messages=messages, **call.facts)


def _message(message: Message, hits: Iterable[Json | None] = ()) -> Json:
    role, text, tool_calls, tool = message
    return filled(role=role, tool=tool, text=text, marks=_marks(text, hits), toolCalls=tool_calls)


def _checks(evidence: Evidence) -> Iterator[Json]:
    told = {failure.subtest: failure.text for failure in evidence.failures if failure.exception}
    for check in evidence.checks:
        message, answer = check.get("message") or "", check.get("answer")
        own_answer = None
        if answer is not None and check.get("call") is None:
            own_answer = filled(text=answer, marks=_marks(answer, [check.get("hits")]))
        demand = "forbidden" if check["name"] in _FORBIDDING else "expected"
        expected = check.get("expected")
        entries = expected if isinstance(expected, list) else [expected]
        yield filled(
            **{name: check.get(name) for name in _SHOWN_AS_THEY_ARE},
            **{demand: [_entry(entry) for entry in entries if entry is not None]},
            decidedBy=check.get("decided_by"),
            message=None if message in told.get(check.get("subtest"), "") else message,
            answer=own_answer,
        )


def _entry(entry: object) -> str:
    if isinstance(entry, list):
        return " or ".join(map(_entry, entry))
    if isinstance(entry, dict) and entry.keys() == {"pattern"}:
        return f"/{entry['pattern']}/"
    return as_string(entry)


def _marks(text: str, all_hits: Iterable[Json | None]) -> Sequence[tuple[int, int, str]]:
    """The start, end and kind of each stretch of `text` that a keyword hit, in order."""
    found = [hits for hits in all_hits if hits]
    if not (text and found):
        return ()
    paint = bytearray(len(text))
    for colour, kind in _MARKS.items():
        keywords = [keyword for hits in found for keyword in hits.get(kind) or ()]
        # Masking can spoil a pattern, and a check of the user's own may name anything.
        with suppress(re.error, TypeError, ValueError):
            for start, end in spans(text, keywords):
                paint[start:end] = colour * (end - start)
    return [(*run.span(), _MARKS[bytes(run[0][:1])]) for run in re.finditer(rb"g+|b+", paint)]
