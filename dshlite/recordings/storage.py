"""Recordings on disk: the files of a folder, and the calls of a trace.

Only the current version is written. An older one is upgraded here, as it is read. Version 2
has no raw calls, no faults and no `file`; version 1 has a file for each test and request.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

from ..dialects.openai import vectors_in
from ..dialects.shapes import Json
from ..dialects.wire import answer_of, assemble
from ..errors import ConfigError
from ..redaction import KEY_MARK, MASK, redact, rewrite, storable, storable_reply
from ..trace.file import read_trace
from . import calls
from .calls import EMBEDDINGS, MALFORMED, OPENAI, RAW, Model, Reply, Request
from .ignoring import NOW, parse_rules
from .matching import NOBODY, Owner, Recording, as_stored, is_for_vectors, stable

VERSION = 3
_FILE_NAME = r"(?!\.).*-[0-9a-f]{16}\.json"  # macOS puts ._NAME beside a file
# Windows does not replace a file that another process, such as a virus scanner, has open.
_PAUSES_FOR_A_READER = (0.01, 0.05, 0.25, 1.0)
_TRIES_FOR_A_LOCK = 300


class DamagedRecording(ConfigError):
    """A file has the name of a recording, but cannot be played as it is."""


# Writing


def file_name(recording: Recording) -> str:
    """One name for all of an owner's calls, so that a changed prompt is a changed file."""
    owner, request = recording.owner, recording.request
    if owner.name:
        known_by = owner if owner.file else owner[:-1]
        return f"{_slug(owner.name)[-80:].lstrip('-') or 'case'}-{_digest(known_by)}.json"
    # Any process may make a call that has no owner, so each such request has its own file.
    text = request.body.get("input") if is_for_vectors(request) else None
    words = f"embed-{_slug(text[:200])[:40]}".rstrip("-") if isinstance(text, str) else request.kind
    return f"{words}-{_digest([request.dialect, request.model.name, request.body])}.json"


def _slug(text: str) -> str:
    """ASCII only, as other names differ between file systems."""
    return "-".join(re.findall(r"\w+", text, re.ASCII))


def _digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def write_file(
    path: Path, ours: list[Recording], base: list[Recording], written: bytes | None
) -> bytes | None:
    """Write one owner's recordings in place of `base`, keeping what other processes have added.

    Returns the bytes if they are ours alone. Give them as `written`, to spare reading them again.
    """
    lock, unfinished = path.with_name(f".{path.stem}.lock"), path.with_suffix(f".{os.getpid()}.tmp")
    for _ in range(_TRIES_FOR_A_LOCK):  # a lock that outlasts these was left by a kill
        with suppress(FileExistsError):
            lock.touch(exist_ok=False)
            break
        time.sleep(0.01)
    try:
        whole = ours
        if path.exists() and path.read_bytes() != written:
            with suppress(ConfigError):  # recording again is the cure for a damaged file
                whole = _merged(ours, base, _read_file(path))
        content = _encoded(whole)
        unfinished.write_bytes(content)
        _move(unfinished, path)  # in one step, so that a kill leaves the old file or the new one
    finally:
        unfinished.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)
    return content if whole == ours else None


def _move(source: Path, target: Path) -> Path:
    for pause in _PAUSES_FOR_A_READER:
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(pause)
    return source.replace(target)


def _merged(
    ours: list[Recording], base: list[Recording], theirs: list[Recording]
) -> list[Recording]:
    """Another process may record the same test with other settings, at the same time."""
    our, old, their = map(_replies_by_request, (ours, base, theirs))
    they_changed = {asked for asked in their if our.get(asked) == old.get(asked) != their[asked]}
    kept = [recording for recording in ours if recording.asked not in they_changed]
    return kept + [recording for recording in theirs if recording.asked in they_changed]


def _replies_by_request(recordings: list[Recording]) -> dict[object, list[object]]:
    replies: dict[object, list[object]] = {}
    for recording in recordings:
        replies.setdefault(recording.asked, []).append((recording.reply, recording.ignore))
    return replies


def _encoded(recordings: list[Recording]) -> bytes:
    owner = {name: value for name, value in recordings[0].owner._asdict().items() if value}
    stored_calls = []
    for head, alike in groupby(recordings, key=_head_of):
        call = {**head, "replies": [_stored_reply(recording) for recording in alike]}
        stored_calls.append({**call, "fields": _digest_of_fields(call)})
    text = _laid_out({"version": VERSION, **redact(owner), "calls": stored_calls}, "")
    return f"{text}\n".encode("utf-8", "backslashreplace")


def _head_of(recording: Recording) -> Json:
    request = recording.request
    head = {"kind": request.kind, "dialect": request.dialect, "model": redact(request.model.name)}
    options = {
        "default_model": request.model.is_default,
        "streams": request.streams,
        "ignore": list(recording.ignore),
        "now": NOW in recording.ignore and list(recording.now),
    }
    used = {name: value for name, value in options.items() if value}
    return {**head, **used, "request": request.body}


def _stored_reply(recording: Recording) -> Json:
    reply = storable_reply(recording.reply) if recording.is_outdated else recording.reply
    if reply.ending:
        return calls.stored_fault(reply)
    if is_for_vectors(recording.request):
        return dict(reply.body)
    if reply.events is None:
        return {"body": reply.body}
    # A diff of events is hard to read, so the text that they spell comes first.
    text = str(answer_of(recording.request.dialect, reply.body))
    return {"text": text, **calls.packed(reply.events)}


_compact = json.JSONEncoder(ensure_ascii=False).encode


def _laid_out(value: Any, indent: str, field: str = "") -> str:
    """Indented JSON, except that an event or a vector takes one line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{_compact(name)}: {_laid_out(value[name], inner, name)}" for name in value]
    elif isinstance(value, list) and any(isinstance(item, (dict, list)) for item in value):
        lines = [_compact(item) if field == "events" else _laid_out(item, inner) for item in value]
    else:
        return _compact(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


def _digest_of_fields(call: Json) -> str:
    """Changes if a field is misspelt, lost or given another type, but not if a text is edited."""
    fields: list[str] = []

    def collect(value: Any, path: str) -> None:
        if isinstance(value, dict):
            for name, item in value.items():
                collect(item, f"{path}.{name}")
        elif isinstance(value, list):
            # A vector's first number stands for the rest.
            for item in value[:1] if value and isinstance(value[0], (int, float)) else value:
                collect(item, f"{path}[]")
        else:
            fields.append(f"{path}:{isinstance(value, str)}:{value is None}")

    collect(call, "")
    return _digest(Counter(fields))[:8]


# Reading a folder


def read_folder(folder: Path, on_damage: Callable[[str], None] | None = None) -> list[Recording]:
    """Every recording in `folder`. A damaged file raises, unless there is `on_damage`."""
    files = []
    for name in sorted(name for name in os.listdir(folder) if re.fullmatch(_FILE_NAME, name)):
        try:
            files.append(_read_file(folder / name))
        except DamagedRecording as error:
            if on_damage is None:
                raise
            on_damage(str(error))
    # Of two recordings of one request, that in an up-to-date file is played first.
    files.sort(key=lambda file: all(recording.is_outdated for recording in file))
    return [recording for file in files for recording in file]


def _read_file(path: Path) -> list[Recording]:
    try:
        content = path.read_bytes()
    except FileNotFoundError:  # another process has just pruned it
        return []
    except OSError as error:
        raise ConfigError(f"cannot read the recording {str(path)!r}: {error.strerror}") from None
    try:
        stored = json.loads(content)
        version = stored["version"]
        if version <= VERSION:
            return list(_recordings_in(_upgraded(stored) if version == 1 else stored, path.name))
    except MALFORMED as error:
        raise DamagedRecording(
            f"the recording {str(path)!r} is damaged: {type(error).__name__}: {error}; mend any "
            "merge conflict, restore it from version control, or delete it and record again"
        ) from None
    raise ConfigError(
        f"the recording {str(path)!r} has version {version}, and this dshlite reads up "
        f"to version {VERSION}; upgrade dshlite"
    )


def _recordings_in(stored: Json, file: str) -> Iterator[Recording]:
    _require_only(stored, "version", "calls", *Owner._fields)
    owner = Owner(*map(stored.get, Owner._fields))
    if not all(isinstance(name, (str, type(None))) for name in owner):
        raise ValueError("its owner's name is no text")
    for number, call in enumerate(stored["calls"], 1):
        if "fields" in call and call.pop("fields") != _digest_of_fields(call):
            raise ValueError(f"a field of call {number} is misspelt, added or missing")
        request = stable(_request_of(call))
        # It is exposed if it holds a credential that was not known as one when it was stored.
        is_exposed = repr(request.body).count(MASK) > repr(call["request"]).count(MASK)
        is_outdated = is_exposed or stored["version"] == 1
        rules, now = parse_rules(call.get("ignore", ())), call.get("now", ())
        for reply in call["replies"]:
            reply = _read_reply(reply, request)
            yield Recording(owner, request, reply, rules, now, file, is_outdated)


def _request_of(call: Json) -> Request:
    """It is masked again, since the version that stored it may have known fewer credentials."""
    body = storable(call["request"], is_readable=call["dialect"] != RAW)
    model = Model(call["model"], bool(call.get("default_model")))
    return Request(call["kind"], body, model, call["dialect"], call.get("streams", False))


def _read_reply(stored: Json, request: Request) -> Reply:
    """A reply that cannot be played raises here, and not in the middle of a test."""
    events = calls.unpacked(stored) if "events" in stored else None
    if "ending" in stored:
        if stored["ending"] not in calls.ENDINGS:
            raise ValueError(f"it has the unknown ending {stored['ending']!r}")
        answer_of(RAW, stored["body"])
        return Reply(stored["body"], events, stored["ending"])
    if is_for_vectors(request):
        return Reply({"embedding": vectors_in({"data": [stored]}, 1)[0]})
    body = stored["body"] if events is None else assemble(request.dialect, events)
    if request.kind != EMBEDDINGS:
        answer_of(request.dialect, body)
    return Reply(body, events)


def _require_only(fields: Json, *known: str) -> None:
    if unknown := fields.keys() - set(known):
        raise ValueError(f"it has the unknown field {min(unknown)!r}")


# Reading a trace, so that a failure from CI can be run again offline


def read_traced_calls(path: Path) -> list[Recording]:
    """If several runs, or attempts at a test, made a request, the last one counts."""
    headers: dict[str, Json] = {}
    latest: dict[object, tuple[object, list[Recording]]] = {}
    second_looks = set()  # runs with --replay, which do not replace the record that they look into
    record: Any
    for record in read_trace(path):
        run = record["run"]
        has_a_reply = "fault" in record or (record.get("response") and not record.get("error"))
        if record["type"] == "run":
            headers[run] = record
            if record.get("replay") and latest:
                second_looks.add(run)
        elif record["type"] == "call" and has_a_reply and run not in second_looks:
            occasion = (run, record.get("attempt"))
            for recording in _read_traced_call(record, headers[run].get("case_file"), path):
                call = (recording.owner, recording.asked)
                if call not in latest or latest[call][0] != occasion:
                    latest[call] = (occasion, [])
                latest[call][1].append(recording)
    return [recording for _, recordings in latest.values() for recording in recordings]


def _read_traced_call(call: Json, case_file: str | None, path: Path) -> Iterator[Recording]:
    try:
        is_version_1 = "dialect" not in call
        if is_version_1:
            call = {**call, **_head_of_version_1(call), "response": _marked(call["response"])}
        request = _request_of(call)
        events = calls.unpacked(call["stream"]) if "stream" in call else None
        reply = Reply(call["response"], events)
        if "fault" in call:
            reply = _read_reply(call["fault"], request)
        elif call["answer"] and not answer_of(request.dialect, reply.body):
            raise ValueError("its response does not hold its answer")
        owner = Owner(call["test"], call.get("fixture"), case_file)
        rules, now = parse_rules(call.get("ignore", ())), call.get("now", ())
        for part, its_reply in as_stored(request, reply):
            keeper = owner if owner.name and not is_for_vectors(part) else NOBODY
            yield Recording(keeper, stable(part), its_reply, rules, now, None, is_version_1)
    except MALFORMED as error:
        raise ConfigError(
            f"the trace {str(path)!r} is damaged: a call of {call['test'] or 'a fixture'} cannot "
            f"be read ({type(error).__name__}: {error}); restore it, or run the tests again"
        ) from None


# Version 1, of dshlite 0.1: a file for each test and request, in OpenAI's dialect

_MESSAGE_FIELDS = ("role", "content", "refusal", "tool_calls", "function", "name", "arguments")


def _upgraded(stored: Json) -> Json:
    """The file as the current version would hold it. It has no checksum to show a misspelling."""
    _require_only(stored, "version", "kind", "test", "default_model", "request", "replies")
    call = {**stored, **_head_of_version_1(stored)}
    if not call["replies"]:
        raise ValueError("it holds no reply")
    if call["kind"] != EMBEDDINGS:
        call["replies"] = [{"body": _completion(body, call["model"])} for body in call["replies"]]
    return {"version": 1, "test": stored["test"] or None, "calls": [call]}


def _head_of_version_1(call: Json) -> Json:
    return {"dialect": OPENAI, "model": call["request"].get("model")}


def _completion(body: Json, model: str | None) -> Json:
    _require_only(body, "choices", "usage")
    if not body["choices"]:
        raise ValueError("a reply has no choices")
    for choice in body["choices"]:
        _require_only(choice, "index", "message", "text", "finish_reason", "logprobs")
        _refuse_misspellings(choice["text"] if "text" in choice else choice["message"])
    head = {"id": "recorded", "object": "chat.completion", "created": 0, "model": model}
    return _marked({**head, **body})


def _marked(body: Json) -> Json:
    """Give masked keys the mark that a leak check knows."""
    return rewrite(body, lambda text: text.replace(MASK, KEY_MARK))


def _refuse_misspellings(part: Any) -> None:
    """Services add fields of their own to a message, so only a near miss shows damage."""
    if not isinstance(part, dict):
        return
    absent = [field for field in _MESSAGE_FIELDS if field not in part]
    for name in part.keys() - set(_MESSAGE_FIELDS):
        if close := get_close_matches(name.lower(), absent, 1, 0.82):
            raise ValueError(f"it has the field {name!r} in place of {close[0]!r}")
    for inner in (part.get("function"), *(part.get("tool_calls") or ())):
        _refuse_misspellings(inner)
