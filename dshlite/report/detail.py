"""One test or case as reports show it: its own record, joined with its calls and checks."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from ..answer import tokens_in
from ..text.display import headline
from ..trace.encoding import encode

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..trace.scope import Record

_BOOKKEEPING = ("type", "id", "run", "index", "at")


class Detail:
    """All but the figures is kept as encoded JSON, a quarter of the size of the dicts."""

    __slots__ = ("calls", "duration", "groups", "id", "index", "json", "outcome", "score", "tokens")

    def __init__(self, test: Record, events: Sequence[Record] = ()) -> None:
        self.id: str = test["id"]
        self.index: int = test["index"]
        self.outcome: str = test["outcome"]
        self.duration: float = test["duration"]
        data = {
            "case_id": self.id,
            "passed": self.outcome == "passed",
            "calls": 0,
            "tokens": 0,
            "failed_checks": (),
            **test,
        }
        for name in _BOOKKEEPING:
            del data[name]
        data.pop("more", None)
        if "runs" in data:
            data["pass_rate"] = round(100 * data["passes"] / data["runs"], 2)
        if events:
            _add_events(data, events)
        self.calls: int = data["calls"]
        self.tokens: int = data["tokens"]
        self.score: float | None = data.get("final_score")
        self.groups: Sequence[str] = (
            data.get("tags", ()) if "question" in data else (_class_of(data),)
        )
        self.json = encode(data)

    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = json.loads(self.json)
        return data


def tokens_of(call: Record) -> int:
    return tokens_in(call.get("usage") or {})


def prompt_of(call: Record) -> str:
    """A request's messages as text. A lone user message needs no role."""
    request = call.get("request") or {}
    if "messages" not in request:
        return json.dumps(request.get("input"), ensure_ascii=False)
    turns = [(turn.get("role"), _text_of(turn)) for turn in request["messages"]]
    if [role for role, _ in turns] == ["user"]:
        return turns[0][1]
    return "\n".join(f"[{role}] {text}" for role, text in turns)


def reply_of(call: Record) -> str | None:
    """What came back: the answer's text, or failing that its tool calls or refusal."""
    choices = (call.get("response") or {}).get("choices")
    if call.get("answer") or call.get("error") or not choices:
        return call.get("answer")
    return _text_of({**(choices[0].get("message") or {}), "content": None})


def runs_passed(data: dict[str, Any]) -> str | None:
    """How a repeated test or case did."""
    return f"{data['passes']} of {data['runs']} runs passed" if "runs" in data else None


def explanations(data: dict[str, Any]) -> list[dict[str, Any]]:
    """Each thing that went wrong: its `traceback` or text, with the `prompt` and `answer`."""
    exchange = {"prompt": data.get("question"), "answer": data.get("answer")}
    if data.get("problems"):
        return [{**exchange, **p} if "question" in data else p for p in data["problems"]]
    text = "\n".join(f"{check['name']}: {check['message']}" for check in data["failed_checks"])
    if data["outcome"] == "unexpected_success":
        text = "the test passed, but is marked as an expected failure; remove the mark"
    return [{**exchange, "message": headline(text), "traceback": text}] if text else []


def _class_of(data: dict[str, Any]) -> str:
    return str(data.get("covers") or data["case_id"].rpartition(".")[0])


def _text_of(message: Record) -> str:
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, list):
        content = " ".join(
            part.get("text") or f"<{part.get('type')}>" if isinstance(part, dict) else str(part)
            for part in content
        )
    functions = [call.get("function") or {} for call in message.get("tool_calls") or ()]
    calls = [f"{function.get('name')}({function.get('arguments')})" for function in functions]
    return " ".join(filter(None, [str(content), *calls]))


def _add_events(data: dict[str, Any], events: Sequence[Record]) -> None:
    calls = [event for event in events if event["type"] == "call" and not event.get("over_budget")]
    data.update(calls=len(calls), tokens=sum(map(tokens_of, calls)))
    if "question" in data:  # a case's record has its own score, answer and failed checks
        return
    checks = [event for event in events if event["type"] == "check"]
    failed = [check for check in checks if not check["passed"]]
    chats = [call for call in calls if call.get("kind") == "chat"]
    data["failed_checks"] = [
        {name: check.get(name) for name in ("name", "subtest", "message")} for check in failed
    ]
    if checks:
        scores = [c["passed"] if c.get("score") is None else c["score"] for c in checks]
        data["final_score"] = round(100 * sum(scores) / len(scores), 2)
    # Sensitive data that a check found is shown masked, and not at all in the prompt behind it.
    masked = next((check for check in failed if check.get("masked")), None)
    data["answer"] = _exchange(masked or next(reversed(failed or checks), None), chats)["answer"]
    last_failed = {check.get("subtest"): check for check in failed}
    data["problems"] = [
        {**problem, **_exchange(masked or last_failed.get(problem["subtest"]), chats)}
        for problem in data.get("problems", ())
    ]


def _exchange(check: Record | None, chats: list[Record]) -> Record:
    """The prompt and the answer behind a check; with no check, those of the last call."""
    answer = check and check.get("answer")
    if check and check.get("masked"):
        return {"answer": answer}
    if not chats:
        return {"answer": answer, "hits": check and check.get("hits")}
    call = next((call for call in reversed(chats) if call.get("answer") == answer), chats[-1])
    return {
        "prompt": prompt_of(call),
        "answer": answer or reply_of(call),
        "hits": check and check.get("hits"),
    }
