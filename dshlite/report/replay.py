"""`--replay`: find a test's earlier run, and set its new run against that."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from difflib import unified_diff

from ..trace.file import read_trace
from ..trace.records import Fingerprint, Json
from .console import labelled
from .evidence import read_call
from .masking import Masker
from .results import Detail, runs_of

_MOST_ON_ONE_LINE = 70
# Where the dialects keep the conversation. The rest of a request is its parameters.
_CONVERSATION = ("messages", "input", "contents", "system", "instructions", "systemInstruction")


class Replay:
    """One test's latest run, which is `earlier` if any of the traces has it."""

    def __init__(
        self, test_id: str, traces_newest_first: list[str], is_same_suite: Callable[[Json], bool]
    ) -> None:
        """`is_same_suite` is asked with a run's own record, as another suite may share IDs."""
        self.earlier: Detail | None = None
        self._sensitive: list[Fingerprint] = []  # what any run of that trace found
        for path in traces_newest_first:
            runs = runs_of(read_trace(path))
            details = [each for run in runs if is_same_suite(run.header) for each in run.details]
            found = [detail for detail in details if detail.id == test_id]
            if found:  # a replay counts only if there is no other run
                proper = [each for each in found if not each.run.header.get("replay")]
                self.earlier = proper[-1] if proper else found[0]
                self._path = path
                self._sensitive = [value for run in runs for value in run.sensitive]
                break

    def earlier_calls(self) -> list[Json]:
        """The test's own, and then those of all its run's fixtures."""
        if not self.earlier:
            return []
        return [*_own_calls(self.earlier), *_calls_outside(self.earlier)]

    def describe(self, new: Detail) -> str:
        """The new run's calls in full, and then what differs from the earlier run."""
        old = self.earlier
        masker = Masker([*new.run.sensitive, *self._sensitive])
        fixtures = {call.get("fixture") for call in _calls_outside(new)}
        variables = sorted({*_settings(new), *_settings(old or new)})
        now = _facts(new, fixtures, variables)
        in_full = {name: fact for name, fact in now.items() if name.startswith(("call ", "answer"))}
        lines = [labelled(name, text) for name, text in masker.mask(list(in_full.items())) if text]
        if lines:
            lines.append("")
        if old is None:
            lines.append("No trace here holds an earlier run of it, so there is nothing to compare")
            return "\n".join(lines)
        was = _facts(old, fixtures, variables)
        differing = [name for name in now if name in was and was[name] != now[name]]
        heading = "What differs from" if differing else "Nothing differs from"
        lines.append(f"{heading} the record in {self._path}")
        lines += [_difference(name, *masker.mask([was[name], now[name]])) for name in differing]
        return "\n".join(lines)


def _settings(test: Detail) -> Json:
    return dict(test.run.header.get("settings", {}))


def _own_calls(test: Detail) -> list[Json]:
    events = map(json.loads, test.event_lines)
    return [event for event in events if event["type"] == "call" and event["test"]]


def _calls_outside(test: Detail) -> list[Json]:
    return list(map(json.loads, test.run.calls_outside_tests))


def _facts(test: Detail, fixtures: Iterable[str | None], variables: list[str]) -> Json:
    """Each thing that may differ. The earlier run may have had other classes' fixtures too."""
    record, settings = json.loads(test.line), _settings(test)
    calls = [call for call in _calls_outside(test) if call.get("fixture") in fixtures]
    calls += _own_calls(test)
    facts = {
        "outcome": test.outcome,
        "final score": record.get("final_score"),
        **{name: settings.get(name) for name in variables},
        "calls": len(calls),
    }
    if not calls:
        facts.update(question=record.get("question"), answer=record.get("answer"))
    for number, made in enumerate(calls, 1):
        call, request = read_call(made), made.get("request") or {}
        parameters = {name: request[name] for name in sorted(request) if name not in _CONVERSATION}
        parts = {
            "service": made.get("url"),
            "parameters": json.dumps(parameters, ensure_ascii=False),
            "prompt": call.prompt,
            "answer": call.reply_text,
            "error": made.get("error"),
        }
        facts.update({f"call {number}, {name}": text or "" for name, text in parts.items()})
    return facts


def _difference(name: str, old: object, new: object) -> str:
    both = f"{old}{new}"
    if "\n" not in both and len(both) < _MOST_ON_ONE_LINE:
        return labelled(name, f"was {old!r}, now {new!r}")
    diff = unified_diff(str(old).split("\n"), str(new).split("\n"), n=1, lineterm="")
    without_header = list(diff)[3:]
    return "\n    ".join([f"  {name}:", *without_header])
