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
from .evidence import (
    Evidence,
    Failure,
    Message,
    read_messages,
    stored_turns,
    tool_calls_in,
    with_new_messages,
)
from .results import Detail
from .summary import Report

_SHARED_SCRIPTS = ("dom.js", "evidence.js", "address.js", "list.js")
_OWN_SCRIPTS = {"report": ["report.js"], "comparison": ["difference.js", "comparison.js"]}
_MARKS = {b"g": "good", b"b": "bad"}  # in the order of painting, so that red covers green
_FORBIDDING = ("forbidden_keywords", "forbidden_pattern", "forbidden_tools", "assertNoneOf")
_NOT_CHECKED = ("user", "tool")  # the roles whose turns no check reads
_SHOWN_AS_THEY_ARE = ("name", "passed", "subtest", "score", "context", "call")  # of a check


def render_html(report: Report) -> Iterator[bytes]:
    summary = {
        **report.figures(),
        "notes": report.notes,
        "started": report.started,
        "rule": report.rule,
        "costs": _costs(report),
        "noun": "case" if all(run.is_eval for run in report.runs) else "test",
        "baseline": report.drift and {"missing": report.drift["missing"]},
    }
    flags = flags_of(report.drift)
    rows = (view_of(detail) | filled(flag=flags.get(detail.key)) for detail in report.details)
    return render_page("report", summary, rows)


def flags_of(drift: Json | None) -> dict[str, str]:
    """What a baseline says of each row that it flags."""
    return {**dict.fromkeys(drift["new"], "new"), **drift["flagged"]} if drift else {}


def render_page(kind: str, summary: Json, rows: Iterable[Json]) -> Iterator[bytes]:
    """`kind` names the page and the file of its header."""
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
    yield before + b"[" + _inert(summary)
    for row in rows:
        yield b",\n" + _inert(row)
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
        flaky=detail.is_flaky or None,
        tags=detail.tags,
        group=detail.group,
        failures=[_failure(failure, evidence) for failure in failures],
        **(_parts_of_a_case(evidence, history) if detail.is_case else _parts_of_a_test(evidence)),
        calls=list(_calls(evidence, history)),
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
        view["exchange"] = [_message(prompt), _message(answer, [{"hits": failure.hits}])]
    return view


def _costs(report: Report) -> Json:
    bills = zip(("cost", "judge's cost"), () if report.prices is None else report.bills())
    return {name: bill.shown_cost for name, bill in bills if bill}


def _parts_of_a_test(test: Evidence) -> Json:
    """The turns of a list of messages are shown once, with the check that most needs them."""
    has_chats = any(call.kind == "chat" for call in test.calls)
    views = [_check(check, test) for check in test.checks]
    shown = []
    for check, view in sorted(zip(test.checks, views), key=lambda pair: pair[0]["passed"]):
        turns = stored_turns(check)
        if turns and turns not in shown and not (has_chats and check["call"] is not None):
            shown.append(turns)
            view["turns"] = [_message(turn, [check]) for turn in turns]
            view.pop("answer", None)
    return {"checks": views}


def _parts_of_a_case(case: Evidence, history: list[Message]) -> Json:
    asked = list(map(_message, history))
    if question := case.record.get("question"):
        asked.append(_message(Message("question", question)))
    runs = [_run_of_a_case(case, name, run) for name, run in case.runs()]
    if len(runs) == 1:
        return {**runs[0], "conversation": [*asked, *runs[0].get("conversation", ())]}
    context = None if case.record.get("retrieved") else case.record.get("context")
    return {"conversation": asked, "context": context, "repeats": runs}


def _run_of_a_case(case: Evidence, name: str | None, run: Json) -> Json:
    checks = [check for check in case.checks if check["subtest"] == name]
    of_the_answer = [check for check in checks if check["name"] != "expected_context"]
    of_the_context = [check for check in checks if check["name"] == "expected_context"]
    said = stored_turns(run)
    if not said and (run.get("answer") is not None or run.get("tool_calls")):
        said = [Message("answer", run.get("answer") or "", tool_calls_in(run))]
    passages = [Message("", text) for text in run.get("context", ())]
    view = filled(
        conversation=[_message(turn, of_the_answer) for turn in said],
        context=None if run.get("retrieved") else run.get("context"),
        checks=[_check({**check, "subtest": None}, case) for check in checks],
    )
    if run.get("retrieved"):
        view["retrieved"] = [_message(passage, of_the_context) for passage in passages]
    if name:
        view.update(filled(name=name, result=run["outcome"], errors=run.get("errors")))
    return view


def _calls(evidence: Evidence, history: list[Message]) -> Iterator[Json]:
    if not evidence.calls:
        return
    readers: dict[int | None, list[Json]] = {}  # the checks of each call
    for check in evidence.checks:
        readers.setdefault(check.get("call"), []).append(check)
    # A case's checks are tied to no call, but their culprits show which one is meant.
    blames = [
        {"culprits": check["culprits"]} for check in readers.get(None, ()) if "culprits" in check
    ]
    # A call that holds nothing but a case's own context and conversation is not shown again.
    question, context = evidence.record.get("question"), evidence.record.get("context", ())
    own = [*history, Message("user", question or ""), Message("assistant", evidence.answer or "")]
    repeats = [] if question is None else [own, [Message("system", "\n\n".join(context)), *own]]
    for place, (call, continues, new_messages) in enumerate(with_new_messages(evidence.calls)):
        messages = list(map(_message, new_messages))
        if call.reasoning:
            messages.append(_message(Message("reasoning", call.reasoning)))
        if call.reply:
            messages.append(_message(call.reply, [*readers.get(place, ()), *blames]))
        if [*call.messages, call.reply] in repeats and not call.reasoning:
            messages = []
        yield filled(kind=call.kind, continues=continues, messages=messages, **call.facts)


def _message(message: Message, checks: Sequence[Json] = ()) -> Json:
    """With the keywords that these checks hit, and the tool calls that they blame."""
    role, text, tool_calls, tool = message
    marks = _marks(text, [check.get("hits") for check in checks if role not in _NOT_CHECKED])
    blamed = [call for check in checks for call in check.get("culprits", ()) if call in tool_calls]
    return filled(role=role, tool=tool, text=text, marks=marks, toolCalls=tool_calls, blamed=blamed)


def _check(check: Json, evidence: Evidence) -> Json:
    subtest, message = check.get("subtest"), check.get("message") or ""
    raised = [each.text for each in evidence.failures if each.exception and each.subtest == subtest]
    own_answer = None
    if check.get("answer") is not None and check.get("call") is None:
        own_answer = _message(Message("answer", check["answer"]), [check])
    demands = {name: check.get(name) for name in ("including", "excluding")}
    demands["forbidden" if check["name"] in _FORBIDDING else "expected"] = check.get("expected")
    return filled(
        **{name: check.get(name) for name in _SHOWN_AS_THEY_ARE},
        **{name: _entries(demand) for name, demand in demands.items()},
        decidedBy=check.get("decided_by"),
        message=None if any(message in text for text in raised) else message,
        answer=own_answer,
    )


def _entries(demand: object) -> list[str]:
    entries = demand if isinstance(demand, list) else [demand]
    return [_entry(entry) for entry in entries if entry is not None]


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
