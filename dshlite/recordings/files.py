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
from ..redaction import MASK, redact
from . import streams, version1
from .calls import (
    EMBEDDINGS,
    MALFORMED,
    Model,
    Owner,
    Reply,
    Request,
    masked,
    read_fault,
    stored_fault,
    vector_reply,
)
from .ignoring import parse_rules
from .recording import VERSION, Recording, digest, stable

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
    return {"text": str(answer_of(recording.request.dialect, body)), **streams.packed(events)}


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
            return list(version1.recordings_in(stored, path.name, case_file))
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
        reply = Reply.of_stream(request.dialect, streams.unpacked(stored))
    else:
        reply = Reply(stored["body"])
    if request.kind != EMBEDDINGS:
        answer_of(request.dialect, reply.body)  # raises here, and not in the middle of a test
    return reply
