"""Build a request's messages from a prompt, images and earlier answers."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ..answer import Answer
from ..dialects.shapes import Json, get, listed

Image = Union[str, bytes, os.PathLike[str]]
Images = Union[Image, Iterable[Image], None]
Prompt = Union[str, Iterable[Any]]

LARGEST_IMAGE = 20 * 2**20
# Where in a file each format has its signature, and what that is.
_SIGNATURES = {
    "png": (0, b"\x89PNG"),
    "jpeg": (0, b"\xff\xd8\xff"),
    "gif": (0, b"GIF8"),
    "webp": (8, b"WEBP"),
}
_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


def build_messages(prompt: Prompt, system: str | None = None, images: Images = None) -> list[Json]:
    if isinstance(prompt, str):
        messages = [{"role": "user", "content": prompt}] if prompt.strip() or images else []
    elif isinstance(prompt, Iterable) and not isinstance(prompt, (bytes, Mapping)):
        messages = [_message(item, place) for place, item in enumerate(prompt)]
    else:
        raise TypeError(f"a prompt is a str or a list of messages, not {type(prompt).__name__}")
    if not messages:
        raise ValueError("the prompt is empty; pass the text or the messages to send")
    if images:
        _attach(messages, [images] if isinstance(images, (str, bytes, os.PathLike)) else images)
    if system is not None and not isinstance(system, str):
        raise TypeError(f"system must be a str, not {type(system).__name__}")
    return [{"role": "system", "content": system}, *messages] if system else messages


def assistant_message(answer: Answer, place: int) -> Json:
    """An answer as services want it back: content never null, and reasoning in its own field.

    `place` is the message's index in its conversation.
    """
    message: Json = {"role": "assistant", "content": str(answer) or answer.refusal or ""}
    sent = [get(choice, "message") for choice in listed(answer.raw, "choices")]
    sent = [part for part in sent if isinstance(part, dict)]
    for part in sent:
        # DeepSeek wants even an empty one.
        message.update((name, part[name]) for name in _REASONING if part.get(name) is not None)
    calls = [call for part in sent for call in listed(part, "tool_calls")]
    if not calls and not any(part.get("executed_tools") for part in sent):  # Groq ran those itself
        calls = [wire_tool_call(call.id, call.name, call.arguments) for call in answer.tool_calls]
    if calls:  # Gemini has given empty IDs, and then refused them
        message["tool_calls"] = [
            {**call, "id": call.get("id") or f"call_{place}_{index}"}
            for index, call in enumerate(calls)
        ]
    return message


def wire_tool_call(id: str | None, name: str, arguments: Any) -> Json:
    function = {"name": name, "arguments": as_string(arguments)}
    return {"id": id, "type": "function", "function": function}


def as_string(value: Any) -> str:
    """Arguments and results travel as strings, so other data becomes its JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _message(item: Any, place: int) -> Json:
    if isinstance(item, Answer):
        return assistant_message(item, place)
    if not isinstance(item, Mapping) or "role" not in item:
        raise TypeError(
            'a message is a dict such as {"role": "user", "content": "…"}, or an earlier Answer; '
            f"found a {type(item).__name__} with no role"
        )
    return dict(item)


def _attach(messages: list[Json], images: Iterable[Image]) -> None:
    message = next((each for each in reversed(messages) if each["role"] == "user"), None)
    if message is None:
        raise ValueError("images go with a user message, and the prompt has none")
    content = message.get("content") or []
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    urls = [{"type": "image_url", "image_url": {"url": _image_url(image)}} for image in images]
    message["content"] = [*parts, *urls]


def _image_url(image: Image) -> str:
    if isinstance(image, str) and image.lower().startswith(("http://", "https://", "data:")):
        return image
    name = "the image" if isinstance(image, bytes) else f"the image {os.fspath(image)!r}"
    if not isinstance(image, bytes):
        try:
            with open(image, "rb") as file:
                image = file.read(LARGEST_IMAGE + 1)
        except OSError as error:
            raise ValueError(f"cannot read {name}: {error.strerror}") from None
    if len(image) > LARGEST_IMAGE:
        raise ValueError(f"{name} is over the limit of {LARGEST_IMAGE >> 20} MB; scale it down")
    for kind, (offset, signature) in _SIGNATURES.items():
        if image.startswith(signature, offset):
            return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
    raise ValueError(f"{name} is not PNG, JPEG, GIF or WebP; convert it, or pass a data: URL")
