"""Find one test's record, and set a new run of it against that."""

from __future__ import annotations

import json
from collections.abc import Iterator
from difflib import get_close_matches, unified_diff
from itertools import zip_longest

from ..errors import ConfigError
from ..trace.reader import read_trace
from ..trace.scope import Record
from .detail import prompt_of, reply_of
from .terminal import labelled


class Recorded:
    """What a trace holds of one run of one test."""

    def __init__(
        self,
        path: str,
        header: Record,
        calls: list[Record],
        test: Record,
        fixture_calls: list[Record],
    ) -> None:
        self.path = path
        self.header = header
        self.calls = calls
        self.test = test
        self.fixture_calls = fixture_calls  # of the whole run


def find_recorded(test_id: str, traces_newest_first: list[str]) -> Recorded:
    seen: set[str] = set()
    for path in traces_newest_first:
        found = None
        headers: dict[str, Record] = {}
        calls: dict[tuple[str, str | None], list[Record]] = {}
        for record in read_trace(path):
            run = record["run"]
            if record["type"] == "run":
                headers[run] = record
            elif record["type"] == "call" and record["test"] in (test_id, None):
                calls.setdefault((run, record["test"]), []).append(record)
            elif record["type"] == "test" and record["id"] == test_id:
                if not (found and headers[run].get("replay")):
                    own, others = calls.pop((run, test_id), []), calls.get((run, None), [])
                    found = Recorded(path, headers[run], own, record, others[:])
            elif record["type"] == "test" and len(seen) < 2000:
                seen.add(record["id"])
        if found:
            return found
    close = [name for name in seen if name.endswith(test_id)] or get_close_matches(test_id, seen)
    raise ConfigError(
        f"no trace here holds {test_id!r}; "
        + (f"did you mean {close[0]!r}?" if close else "name the trace that does with --trace")
    )


def describe_replay(old: Recorded, new: Recorded) -> str:
    by_prompt = {prompt_of(call): call for call in old.fixture_calls}
    old.calls = [*(by_prompt.get(prompt_of(call), {}) for call in new.fixture_calls), *old.calls]
    new.calls = [*new.fixture_calls, *new.calls]
    lines = []
    for number, call in enumerate(new.calls, 1):
        lines.append(f"Call {number} of {len(new.calls)} ({call.get('kind')})")
        lines += [labelled(name, text) for name, text in _parts(call).items() if text]
    if not new.calls and new.test.get("answer"):
        lines.append(labelled("answer", new.test["answer"]))
    differences = list(_differences(old, new))
    heading = "What differs from" if differences else "Nothing differs from"
    return "\n".join([*lines, "", f"{heading} the record in {old.path}", *differences]).lstrip()


def _parts(call: Record) -> dict[str, str]:
    request = call.get("request") or {}
    parameters = {key: request[key] for key in sorted(request) if key not in ("messages", "input")}
    return {
        "service": call.get("url") or "",
        "parameters": json.dumps(parameters, ensure_ascii=False),
        "prompt": prompt_of(call),
        "answer": reply_of(call) or "",
        "error": call.get("error") or "",
    }


def _differences(old: Recorded, new: Recorded) -> Iterator[str]:
    for name in ("outcome", "final_score", *(() if new.calls else ("question", "answer"))):
        yield from _difference(name.replace("_", " "), old.test.get(name), new.test.get(name))
    before, now = old.header.get("settings", {}), new.header["settings"]
    for name in sorted({*before, *now}):
        yield from _difference(name, before.get(name, "not set"), now.get(name, "not set"))
    yield from _difference("calls", len(old.calls), len(new.calls))
    for number, (was, call) in enumerate(zip_longest(old.calls, new.calls), 1):
        if was and call:
            for (name, text), earlier in zip(_parts(call).items(), _parts(was).values()):
                yield from _difference(f"call {number}, {name}", earlier, text)


def _difference(name: str, old: object, new: object) -> Iterator[str]:
    if old == new:
        return
    if "\n" not in f"{old}{new}" and len(f"{old}{new}") < 70:
        yield labelled(name, f"was {old!r}, now {new!r}")
        return
    lines = list(unified_diff(str(old).split("\n"), str(new).split("\n"), n=1, lineterm=""))[3:]
    yield f"  {name}:\n" + "\n".join(f"    {line}" for line in lines)
