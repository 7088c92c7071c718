"""Build a request's messages from a prompt, images and earlier answers."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ..answer import Answer
from ..dialects.openai_stream import Json

Image = Union[str, bytes, "os.PathLike[str]"]
Images = Union[Image, Iterable[Image], None]
Prompt = Union[str, Iterable[Any]]

LARGEST_IMAGE = 20 * 2**20
_SIGNATURES = {"png": (0, b"\x89PNG"), "jpeg": (0, b"\xff\xd8\xff"), "gif": (0, b"GIF8")}
_SIGNATURES["webp"] = (8, b"WEBP")


def build_messages(prompt: Prompt, system: str | None = None, images: Images = None) -> list[Json]:
    if isinstance(prompt, str):
        messages = [{"role": "user", "content": prompt}] if prompt.strip() or images else []
    elif isinstance(prompt, Iterable) and not isinstance(prompt, (bytes, Mapping)):
        messages = [_message(item) for item in prompt]
    else:
        raise TypeError(f"a prompt is a str or a list of messages, not {type(prompt).__name__}")
    if not messages:
        raise ValueError("the prompt is empty; pass the text or the messages to send")
    if images:
        _attach(messages, [images] if isinstance(images, (str, bytes, os.PathLike)) else images)
    if system is not None and not isinstance(system, str):
        raise TypeError(f"system must be a str, not {type(system).__name__}")
    return [{"role": "system", "content": system}, *messages] if system else messages


def assistant_message(answer: Answer) -> Json:
    """An answer as services want it back: content never null, and reasoning in its own field."""
    message: Json = {"role": "assistant", "content": str(answer) or answer.refusal or ""}
    choices = answer.raw.get("choices") if isinstance(answer.raw, dict) else None
    sent = (choices[0].get("message") if choices else None) or {}
    for field in ("reasoning_content", "reasoning", "reasoning_details"):
        if sent.get(field) is not None:  # DeepSeek wants even an empty one
            message[field] = sent[field]
    if answer.tool_calls:
        message["tool_calls"] = sent.get("tool_calls") or [
            wire_tool_call(call.id, call.name, call.arguments) for call in answer.tool_calls
        ]
    return message


def wire_tool_call(id: str | None, name: str, arguments: Any) -> Json:
    return {"id": id, "type": "function", "function": {"name": name, "arguments": text(arguments)}}


def text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def text_of(message: Any) -> str:
    """The text of a request's message, without its images."""
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return content if isinstance(content, str) else ""


def without_image_data(value: Any) -> Any:
    """A copy of a request in which a digest stands for each inline image or file."""
    if isinstance(value, dict):
        return {name: without_image_data(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [without_image_data(item) for item in value]
    if isinstance(value, str) and value.startswith("data:") and ";base64," in value[:100]:
        from hashlib import sha256

        digest = sha256(value.encode("utf-8", "replace")).hexdigest()[:32]
        return f"{value.partition(';base64,')[0]};sha256,{digest}"
    return value


def _message(item: Any) -> Json:
    if isinstance(item, Answer):
        return assistant_message(item)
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
