"""Find one test's record, and set a new run of it against that."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches, unified_diff
from typing import NamedTuple, cast

from ..errors import ConfigError
from ..trace.reader import read_trace
from ..trace.records import CallRecord, Fingerprint, Json
from .calls import read_call
from .masking import Masker
from .terminal import labelled

_MOST_SUGGESTED_FROM = 2000  # IDs, since comparing each with the one that was asked for is slow
_MOST_ON_ONE_LINE = 70
# Where the dialects keep the conversation. The rest of a request is its parameters.
_CONVERSATION = ("messages", "input", "contents", "system", "instructions", "systemInstruction")


class Recorded(NamedTuple):
    """What a trace holds of one run of one test."""

    path: str
    header: Json
    calls: list[Json]
    test: Json
    fixture_calls: list[Json]  # of the whole run
    sensitive: Sequence[Fingerprint] = ()


def find_recorded(
    test_id: str, traces_newest_first: list[str], wanted: Callable[[Json], bool] | None = None
) -> Recorded:
    """`wanted` tells by a run's own record whether it ran this suite, as another may share IDs."""
    for path in traces_newest_first:
        if found := recorded_in(read_trace(path), test_id, path, wanted):
            return found
    raise ConfigError(f"no trace here holds {test_id!r}; {_advice(test_id, traces_newest_first)}")


def recorded_in(
    records: Iterable[Json],
    test_id: str,
    path: str = "",
    wanted: Callable[[Json], bool] | None = None,
) -> Recorded | None:
    """The test's latest run. A replay counts only if there is no other."""
    found = None
    headers: dict[str, Json] = {}
    calls: dict[tuple[str, str | None], list[Json]] = {}  # by run and test
    sensitive: list[Fingerprint] = []
    for record in records:
        run = record["run"]
        sensitive += record.get("sensitive", ())
        if record["type"] == "run":
            headers[run] = record
        elif wanted and not wanted(headers[run]):
            continue
        elif record["type"] == "call" and record["test"] in (test_id, None):
            calls.setdefault((run, record["test"]), []).append(record)
        elif record["type"] == "test" and record["id"] == test_id:
            own_calls = calls.pop((run, test_id), [])
            if not (found and headers[run].get("replay")):
                fixture_calls = list(calls.get((run, None), ()))
                found = Recorded(path, headers[run], own_calls, record, fixture_calls, sensitive)
    return found


def describe_replay(old: Recorded | None, new: Recorded) -> str:
    """The new run's calls in full, and then what differs from the old run."""
    masker = Masker([*new.sensitive, *(old.sensitive if old else ())])
    calls = [*new.fixture_calls, *new.calls]
    now = masker.mask([_parts(call) for call in calls])
    lines = []
    for number, (call, parts) in enumerate(zip(calls, now), 1):
        lines.append(f"Call {number} of {len(calls)} ({call.get('kind')})")
        lines += [labelled(name, text) for name, text in parts.items() if text]
    if not calls and new.test.get("answer"):
        lines.append(labelled("answer", masker.mask(new.test["answer"])))
    if lines:
        lines.append("")
    if old is None:
        lines.append("No trace here holds an earlier run of it, so there is nothing to compare")
        return "\n".join(lines)
    differences = [
        _difference(name, *masker.mask([before, after]))
        for name, before, after in _facts(old, new)
        if before != after
    ]
    heading = "What differs from" if differences else "Nothing differs from"
    return "\n".join([*lines, f"{heading} the record in {old.path}", *differences])


def _advice(test_id: str, paths: list[str]) -> str:
    seen: dict[str, None] = {}
    for record in (record for path in paths for record in read_trace(path)):
        if record["type"] == "test" and record["id"] != test_id:
            seen[record["id"]] = None
        if len(seen) == _MOST_SUGGESTED_FROM:
            break
    close = [name for name in seen if name.endswith(test_id)] or get_close_matches(test_id, seen)
    return f"did you mean {close[0]!r}?" if close else "name the trace that does with --trace"


def _parts(record: Json) -> dict[str, str]:
    call = read_call(cast(CallRecord, record))
    request = record.get("request") or {}
    parameters = {name: request[name] for name in sorted(request) if name not in _CONVERSATION}
    return {
        "service": record.get("url") or "",
        "parameters": json.dumps(parameters, ensure_ascii=False),
        "prompt": call.prompt,
        "answer": call.reply_text or "",
        "error": call.error or "",
    }


def _facts(old: Recorded, new: Recorded) -> Iterator[tuple[str, object, object]]:
    """Each thing that may differ: its name, its old value and its new one."""
    yield "outcome", old.test["outcome"], new.test["outcome"]
    yield "final score", old.test.get("final_score"), new.test.get("final_score")
    if not (new.calls or new.fixture_calls):
        for name in ("question", "answer"):
            yield name, old.test.get(name), new.test.get(name)
    before, now = old.header.get("settings", {}), new.header["settings"]
    for name in sorted({*before, *now}):
        yield name, before.get(name, "not set"), now.get(name, "not set")
    yield "calls", len(old.calls), len(new.calls)
    for number, (was, call) in enumerate(_paired_calls(old, new), 1):
        for name, text in call.items() if was else ():
            yield f"call {number}, {name}", was[name], text


def _paired_calls(old: Recorded, new: Recorded) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """The old run may have had other classes, so a fixture's call is known by its prompt."""
    by_prompt = {parts["prompt"]: parts for parts in map(_parts, old.fixture_calls)}
    for parts in map(_parts, new.fixture_calls):
        yield by_prompt.get(parts["prompt"], {}), parts
    yield from zip(map(_parts, old.calls), map(_parts, new.calls))


def _difference(name: str, old: object, new: object) -> str:
    both = f"{old}{new}"
    if "\n" not in both and len(both) < _MOST_ON_ONE_LINE:
        return labelled(name, f"was {old!r}, now {new!r}")
    diff = unified_diff(str(old).split("\n"), str(new).split("\n"), n=1, lineterm="")
    without_header = list(diff)[3:]
    return "\n    ".join([f"  {name}:", *without_header])
