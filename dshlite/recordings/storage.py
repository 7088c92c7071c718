"""The files of a folder of recordings: their names, and how they are written and read."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ..dialects.embeddings import vectors_in
from ..dialects.shapes import Json
from ..dialects.wire import answer_of
from ..errors import ConfigError
from ..redaction import KEY_MARK, MASK, redact, rewrite
from ..trace.reader import read_trace
from .calls import (
    EMBEDDINGS,
    MALFORMED,
    NOBODY,
    OPENAI,
    Model,
    Owner,
    Reply,
    Request,
    masked,
    packed,
    read_fault,
    split_with_reply,
    stored_fault,
    unpacked,
    unsplit,
    vector_reply,
)
from .ignoring import parse_rules
from .matching import VERSION, Recording, digest, stable

_FILE_NAME = re.compile(r"(?!\.).*-[0-9a-f]{16}\.json")  # macOS puts ._NAME beside a file
_CALL_FIELDS = ("kind", "dialect", "model", "request", "replies")


class DamagedRecording(ConfigError):
    """A file has the name of a recording, but cannot be played as it is."""


def file_name(recording: Recording) -> str:
    """One name for all of an owner's calls, so that a changed prompt is a changed file."""
    owner, request = recording.owner, recording.request
    if owner.name:
        known_by = owner if owner.file else owner[:-1]
        return f"{_slug(owner.name)[-80:].lstrip('-') or 'case'}-{digest(known_by)}.json"
    # Any process may make a call that has no owner, so each such request has its own file.
    text = request.body.get("input") if request.is_for_vectors else None
    words = f"embed-{_slug(text[:200])[:40]}".rstrip("-") if isinstance(text, str) else request.kind
    return f"{words}-{digest([request.dialect, request.model.name, request.body])}.json"


def _slug(text: str) -> str:
    """ASCII only, as other names differ between file systems."""
    return "-".join(re.findall(r"\w+", text, re.ASCII))


def encode(recordings: list[Recording]) -> bytes:
    """The file that holds one owner's recordings."""
    owner = {name: value for name, value in recordings[0].owner._asdict().items() if value}
    calls = []
    for head, alike in groupby(recordings, key=_head_of):
        call = {**head, "replies": [_stored_reply(recording) for recording in alike]}
        calls.append({**call, "fields": _digest_of_fields(call)})
    text = _laid_out({"version": VERSION, **redact(owner), "calls": calls}, "")
    return f"{text}\n".encode("utf-8", "backslashreplace")


def _head_of(recording: Recording) -> Json:
    request = recording.request
    head = {"kind": request.kind, "dialect": request.dialect, "model": redact(request.model.name)}
    options = {
        "default_model": request.model.is_default,
        "streams": request.streams,
        "ignore": list(recording.ignore),
        "now": list(recording.now),
    }
    used = {name: value for name, value in options.items() if value}
    return {**head, **used, "request": request.body}


def _stored_reply(recording: Recording) -> Json:
    reply = masked(recording.reply) if recording.is_outdated else recording.reply
    body, events, ending = reply
    if ending:
        return stored_fault(reply)
    if recording.request.is_for_vectors:
        return {"embedding": body["embedding"]}
    if events is None:
        return {"body": body}
    # A diff of events is hard to read, so the text that they spell comes first.
    return {"text": str(answer_of(recording.request.dialect, body)), **packed(events)}


def _laid_out(value: Any, indent: str, field: str = "") -> str:
    """Indented JSON, except that an event or a vector takes one line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{_compact(name)}: {_laid_out(value[name], inner, name)}" for name in value]
        opening, closing = "{}"
    elif isinstance(value, list) and any(isinstance(item, (dict, list)) for item in value):
        lines = [_compact(item) if field == "events" else _laid_out(item, inner) for item in value]
        opening, closing = "[]"
    else:
        return _compact(value)
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


_compact = json.JSONEncoder(ensure_ascii=False).encode


def _digest_of_fields(call: Json) -> str:
    """Changes if a field is misspelt, lost or given another type, but not if a text is edited."""
    fields: Counter[str] = Counter()

    def collect(value: Any, path: str) -> None:
        if isinstance(value, dict):
            for name, item in value.items():
                collect(item, f"{path}.{name}")
        elif isinstance(value, list):
            # A vector's first number stands for the rest.
            for item in value[:1] if value and isinstance(value[0], (int, float)) else value:
                collect(item, f"{path}[]")
        else:
            fields[f"{path}:{isinstance(value, str)}:{value is None}"] += 1

    collect(call, "")
    return digest(fields)[:8]


def read_folder(
    folder: Path, case_file: str | None, on_damage: Callable[[ConfigError], None] | None = None
) -> list[Recording]:
    """Every recording in `folder`. A damaged file raises, unless there is `on_damage`."""
    recordings = []
    for path in sorted(path for path in folder.iterdir() if _FILE_NAME.fullmatch(path.name)):
        try:
            recordings += read_file(path, case_file)
        except DamagedRecording as error:
            if on_damage is None:
                raise
            on_damage(error)
    return sorted(recordings, key=lambda recording: recording.version, reverse=True)


def read_file(path: Path, case_file: str | None) -> list[Recording]:
    try:
        content = path.read_bytes()
    except FileNotFoundError:  # another process has just pruned it
        return []
    except OSError as error:
        raise ConfigError(f"cannot read the recording {str(path)!r}: {error.strerror}") from None
    try:
        stored = json.loads(content)
        if stored["version"] == 1:
            return list(_recordings_in_version_1(stored, path.name, case_file))
        if stored["version"] <= VERSION:
            return list(_recordings_in(stored, path.name))
    except MALFORMED as error:
        raise DamagedRecording(
            f"the recording {str(path)!r} is damaged: {_damage(content, error)}; "
            "restore it from version control, or delete it and record again"
        ) from None
    raise ConfigError(
        f"the recording {str(path)!r} has version {stored['version']}, and this dshlite reads up "
        f"to version {VERSION}; upgrade dshlite"
    )


def _damage(content: bytes, error: Exception) -> str:
    if re.search(rb"^(<<<<<<<|>>>>>>>)", content, re.MULTILINE):
        return "it holds the marks of a merge conflict"
    if isinstance(error, KeyError):
        return f"the field {error} is missing"
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error})"
    return str(error)


def _recordings_in(stored: Json, file: str) -> Iterator[Recording]:
    if unknown := stored.keys() - {"version", "calls", *Owner._fields}:
        raise ValueError(f"it has the unknown field {min(unknown)!r}")
    owner = Owner(*map(stored.get, Owner._fields))
    if not all(isinstance(name, (str, type(None))) for name in owner):
        raise ValueError("its owner's name is no text")
    for number, call in enumerate(stored["calls"], 1):
        kind, dialect, model, body, replies = (call[name] for name in _CALL_FIELDS)
        if "fields" in call and call.pop("fields") != _digest_of_fields(call):
            raise ValueError(f"a field of call {number} is misspelt, added or missing")
        model = Model(model, call.get("default_model", False))
        request = stable(Request(kind, body, model, dialect, call.get("streams", False)))
        rules = parse_rules(call.get("ignore", ()))
        is_exposed = json.dumps(request.body).count(MASK) > json.dumps(body).count(MASK)
        for reply in replies:
            reply = _read_reply(reply, request)
            now = call.get("now", ())
            yield Recording(owner, request, reply, rules, now, file, VERSION, is_exposed)


def _read_reply(stored: Json, request: Request) -> Reply:
    if "ending" in stored:
        return read_fault(stored)
    if request.is_for_vectors:
        return vector_reply(*vectors_in({"data": [stored]}, 1))
    if "events" in stored:
        reply = Reply.of_stream(request.dialect, unpacked(stored))
    else:
        reply = Reply(stored["body"])
    if request.kind != EMBEDDINGS:
        answer_of(request.dialect, reply.body)  # raises here, and not in the middle of a test
    return reply


_FILE_FIELDS = ("version", "kind", "test", "default_model", "request", "replies")
_REPLY_FIELDS = ("choices", "usage")
_CHOICE_FIELDS = ("index", "message", "text", "finish_reason", "logprobs")
_MESSAGE_FIELDS = ("role", "content", "refusal", "tool_calls", "function", "name", "arguments")


def _recordings_in_version_1(stored: Json, file: str, case_file: str | None) -> Iterator[Recording]:
    _require_only(_FILE_FIELDS, stored)
    owner = owner_of(stored["test"], case_file)
    model = Model(stored["request"].get("model"), bool(stored.get("default_model")))
    request = stable(Request(stored["kind"], stored["request"], model))
    if not stored["replies"]:
        raise ValueError("it holds no reply")
    for body in stored["replies"]:
        if request.is_for_vectors:
            reply = vector_reply(*vectors_in({"data": [body]}, 1))
        else:
            _require_only(_REPLY_FIELDS, body)
            for choice in body["choices"]:
                _require_only(_CHOICE_FIELDS, choice)
            head = {"id": "recorded", "object": "chat.completion", "created": 0}
            reply = read_completion({**head, "model": model.name, **body})
        yield Recording(owner, request, reply, file=file, version=1)


def owner_of(test: str | None, case_file: str | None) -> Owner:
    """That version named neither fixtures nor case files, so a case is taken for this run's."""
    return Owner(test, None, case_file) if test else NOBODY


def read_completion(body: Json) -> Reply:
    """Check a stored completion, and give its masked keys the mark that a leak check knows."""
    if not body["choices"]:
        raise ValueError("a reply has no choices")
    for choice in body["choices"]:
        _refuse_misspellings(choice["text"] if "text" in choice else choice["message"])
    answer_of(OPENAI, body)  # raises here, and not in the middle of a test
    return Reply(rewrite(body, lambda text: text.replace(MASK, KEY_MARK)))


def _require_only(known: tuple[str, ...], fields: Json) -> None:
    if unknown := fields.keys() - set(known):
        raise ValueError(f"it has the unknown field {min(unknown)!r}")


def _refuse_misspellings(part: Any) -> None:
    """Services add fields of their own to a message, so only a near miss shows damage."""
    if not isinstance(part, dict):
        return
    for name in part.keys() - set(_MESSAGE_FIELDS):
        from difflib import get_close_matches

        absent = [field for field in _MESSAGE_FIELDS if field not in part]
        if close := get_close_matches(name.lower(), absent, 1, 0.82):
            raise ValueError(f"it has the field {name!r} in place of {close[0]!r}")
    for inner in (part.get("function"), *(part.get("tool_calls") or ())):
        _refuse_misspellings(inner)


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
    reply = Reply(call["response"], unpacked(call["stream"]) if "stream" in call else None)
    if is_version1:
        owner = owner_of(call["test"], case_file)
    else:
        owner = Owner(call["test"], call.get("fixture"), header.get("case_file"))
    rules, now = parse_rules(call.get("ignore", ())), call.get("now", ())
    if "fault" in call:
        owner = owner if owner.name else NOBODY
        yield Recording(owner, stable(unsplit(request)), read_fault(call["fault"]), rules, now)
        return
    if request.kind != EMBEDDINGS:
        reply = read_completion(reply.body) if is_version1 else _checked(reply, call)
    if request.is_for_vectors or not owner.name:
        owner = NOBODY
    version = 1 if is_version1 else VERSION
    for part, its_reply in split_with_reply(request, reply):
        yield Recording(owner, stable(part), its_reply, rules, now, version=version)


def _checked(reply: Reply, call: Json) -> Reply:
    if call["answer"] and not answer_of(call["dialect"], reply.body):
        raise ValueError("its response does not hold its answer")
    return reply
