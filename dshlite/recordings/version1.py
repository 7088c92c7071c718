"""Read the recordings of dshlite 0.1: a file for each test and request, in OpenAI's dialect."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..dialects.embeddings import vectors_in
from ..dialects.pieces import rewrite
from ..dialects.shapes import Json
from ..dialects.wire import answer_of
from ..redaction import KEY_MARK, MASK
from .calls import NOBODY, OPENAI, Model, Owner, Reply, Request, vector_reply
from .recording import Recording, stable

_FILE_FIELDS = ("version", "kind", "test", "default_model", "request", "replies")
_REPLY_FIELDS = ("choices", "usage")
_CHOICE_FIELDS = ("index", "message", "text", "finish_reason", "logprobs")
_MESSAGE_FIELDS = ("role", "content", "refusal", "tool_calls", "function", "name", "arguments")


def recordings_in(stored: Json, file: str, case_file: str | None) -> Iterator[Recording]:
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
