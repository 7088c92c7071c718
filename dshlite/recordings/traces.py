"""Read a trace's calls as recordings, so that a failure from CI can be run again offline."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..dialects.shapes import Json
from ..dialects.wire import answer_of
from ..errors import ConfigError
from ..trace.reader import read_trace
from . import streams, version1
from .calls import (
    EMBEDDINGS,
    MALFORMED,
    NOBODY,
    OPENAI,
    Model,
    Owner,
    Reply,
    Request,
    read_fault,
    split_with_reply,
    unsplit,
)
from .ignoring import parse_rules
from .recording import VERSION, Recording, stable


def read_calls(path: Path, case_file: str | None) -> list[Recording]:
    """If several runs, or attempts at a test, made a request, the last one counts."""
    headers: dict[str, Json] = {}
    latest: dict[tuple[object, ...], tuple[object, list[Recording]]] = {}
    second_looks = set()  # runs with --replay, which do not replace the record that they look into
    record: Any
    for record in read_trace(path):
        run = record["run"]
        if record["type"] == "run":
            headers[run] = record
            if record.get("replay") and latest:
                second_looks.add(run)
        elif _can_be_played(record) and run not in second_looks:
            occasion = (run, record.get("attempt"))
            for recording in _read_call(record, headers[run], case_file, path):
                call = (recording.owner, *recording.call)
                if call not in latest or latest[call][0] != occasion:
                    latest[call] = (occasion, [])
                latest[call][1].append(recording)
    return [recording for _, recordings in latest.values() for recording in recordings]


def _can_be_played(record: Json) -> bool:
    is_answered = record.get("response") and not record.get("error")
    return record["type"] == "call" and bool(is_answered or "fault" in record)


def _read_call(call: Json, header: Json, case_file: str | None, path: Path) -> list[Recording]:
    try:
        return list(_recordings_of(call, header, case_file))
    except MALFORMED as error:
        raise ConfigError(
            f"the trace {str(path)!r} is damaged: a call of {call['test'] or 'a fixture'} cannot "
            f"be read ({type(error).__name__}: {error}); restore it, or run the tests again"
        ) from None


def _recordings_of(call: Json, header: Json, case_file: str | None) -> Iterator[Recording]:
    is_version1 = "dialect" not in call
    model = Model(call.get("model", call["request"].get("model")), bool(call.get("default_model")))
    dialect = call.get("dialect", OPENAI)
    request = Request(call["kind"], call["request"], model, dialect, call.get("streams", False))
    reply = Reply(call["response"], streams.unpacked(call["stream"]) if "stream" in call else None)
    if is_version1:
        owner = version1.owner_of(call["test"], case_file)
    else:
        owner = Owner(call["test"], call.get("fixture"), header.get("case_file"))
    rules, now = parse_rules(call.get("ignore", ())), call.get("now", ())
    if "fault" in call:
        owner = owner if owner.name else NOBODY
        yield Recording(owner, stable(unsplit(request)), read_fault(call["fault"]), rules, now)
        return
    if request.kind != EMBEDDINGS:
        reply = version1.read_completion(reply.body) if is_version1 else _checked(reply, call)
    if request.is_for_vectors or not owner.name:
        owner = NOBODY
    version = 1 if is_version1 else VERSION
    for part, its_reply in split_with_reply(request, reply):
        yield Recording(owner, stable(part), its_reply, rules, now, version=version)


def _checked(reply: Reply, call: Json) -> Reply:
    if call["answer"] and not answer_of(call["dialect"], reply.body):
        raise ValueError("its response does not hold its answer")
    return reply
