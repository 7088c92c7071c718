"""Store replies in small files that change only when a reply does."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..dialects.openai_stream import Json
from ..errors import ConfigError
from ..llm.messages import text, text_of, without_image_data
from ..redaction import redact

if TYPE_CHECKING:
    from ..llm.call import Call

VERSION = 1
FILE_NAME = re.compile(r".*-[0-9a-f]{16}\.json")
_DELIVERY_FIELDS = ("stream", "stream_options", "encoding_format")  # they change no answer
_CHOICE_FIELDS = ("index", "message", "text", "finish_reason", "logprobs")
_USAGE_FIELDS = ("prompt_tokens", "completion_tokens", "total_tokens")  # cache counts vary


def stable_requests(kind: str, request: Json) -> list[Json]:
    """What a recording is found by: a chat request, or a request for each text to embed.

    Batches depend on which test came first, and tool calls' ids are random, so neither counts.
    """
    kept = {name: value for name, value in request.items() if name not in _DELIVERY_FIELDS}
    kept = redact(without_image_data(kept))
    if kind == "embeddings":
        return [{**kept, "input": each} for each in kept["input"]]
    _number_tool_calls(kept.get("messages") or ())
    return [kept]


def exchanges(kind: str, request: Json, response: Json) -> Iterator[tuple[Json, Json]]:
    """Each stable request of a call with its reply, less what differs from call to call."""
    requests = stable_requests(kind, request)
    if kind == "embeddings":
        yield from zip(requests, ({"embedding": row["embedding"]} for row in response["data"]))
        return
    choices = [_only(choice, _CHOICE_FIELDS) for choice in redact(response["choices"])]
    earlier = redact(requests[0].get("messages") or [])
    _number_tool_calls([*earlier, *(choice.get("message") for choice in choices)])
    usage = _only(response.get("usage"), _USAGE_FIELDS)
    yield requests[0], {"choices": choices, **({"usage": usage} if usage else {})}


def digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Recorder:
    """Writes a file for each test and request, so that no two processes share one."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder).absolute()  # a test may change directory
        self._replies: dict[str, list[Json]] = {}
        self._lock = threading.Lock()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if not os.access(self._folder, os.W_OK):
                raise PermissionError(0, "the folder is read-only")
        except OSError as error:
            raise self._unwritable(error) from None

    def keep(self, call: Call, test: str | None) -> None:
        is_chat = call.kind != "embeddings"
        for request, reply in exchanges(call.kind, call.request, call.response):
            owner = redact(test) if is_chat else None  # a vector serves whichever test asks
            name = f"{_slug(request)}-{digest([owner, request])}.json"
            entry = {"version": VERSION, "kind": call.kind, "test": owner}
            entry.update(default_model=call.default_model, request=request)
            with self._lock:
                replies = self._replies.setdefault(name, []) if is_chat else []
                replies.append(reply)
                self._write(self._folder / name, _layout({**entry, "replies": replies}, is_chat))

    def _write(self, path: Path, content: bytes) -> None:
        draft = path.with_suffix(f".{os.getpid()}.tmp")
        try:
            if not path.exists() or path.read_bytes() != content:
                draft.write_bytes(content)
                draft.replace(path)
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> ConfigError:
        return ConfigError(
            f"cannot record to {str(self._folder)!r}: {error.strerror}; "
            "give --record or DSH_RECORD a writable folder"
        )


def _layout(entry: Json, is_chat: bool) -> bytes:
    """Indented JSON, except that a vector takes one line and not a thousand."""
    fields = []
    for name, value in entry.items():
        indent = 2 if is_chat or name != "replies" else None
        shown = json.dumps(value, ensure_ascii=False, indent=indent, sort_keys=True)
        fields.append(f'"{name}": {shown}')
    body = ",\n".join(fields).replace("\n", "\n  ")
    return f"{{\n  {body}\n}}\n".encode("utf-8", "backslashreplace")


def _slug(request: Json) -> str:
    """The prompt's first words. ASCII only, as other names differ between file systems."""
    messages = request.get("messages")
    prompt = text_of(messages[-1]) if messages else f"embed {text(request.get('input'))}"
    return "-".join(re.findall("[a-z0-9]+", prompt[:200].lower()))[:40].strip("-") or "chat"


def _number_tool_calls(messages: Any) -> None:
    count, numbers = 0, {}
    for message in filter(None, messages):
        for call in message.get("tool_calls") or ():
            count += 1
            numbers[call.get("id")] = f"call_{count}"
            call["id"] = f"call_{count}"
        if "tool_call_id" in message:
            message["tool_call_id"] = numbers.get(message["tool_call_id"], message["tool_call_id"])


def _only(fields: Any, names: tuple[str, ...]) -> Json:
    known = fields if isinstance(fields, dict) else {}
    return {name: known[name] for name in names if known.get(name) is not None}
