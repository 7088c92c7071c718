"""The client of any OpenAI-compatible service, its conversations, and their messages."""

from __future__ import annotations

import base64
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from functools import partial
from typing import Any, Optional, Union

from ..answer import Answer
from ..checks.result import explain
from ..dialects.openai import assistant_message, calls_of
from ..dialects.shapes import Json, as_string
from ..dialects.wire import error_in, is_blocked_prompt, quote
from ..errors import BlockedPromptError, TruncatedError
from ..recordings.calls import CHAT, JUDGE
from ..redaction import redact
from ..settings import number
from ..text.display import excerpt
from ..trace.following import carried
from .embeddings import embed
from .endpoint import File, Settings, check_names
from .sending import send

# These hide this module's frames, and the keys among their arguments, from tracebacks.
__unittest = True
__tracebackhide__ = True

Image = Union[str, bytes, os.PathLike[str]]
Images = Union[Image, Iterable[Image], None]
Prompt = Union[str, Iterable[Any]]
ToolResults = Union[Mapping[str, Any], Sequence[Any]]

_LARGEST_IMAGE = 20 * 2**20
# Where in a file each format has its signature, and what that is.
_SIGNATURES = {
    "png": (0, b"\x89PNG"),
    "jpeg": (0, b"\xff\xd8\xff"),
    "gif": (0, b"GIF8"),
    "webp": (8, b"WEBP"),
}


class Client:
    """Calls a model. What is not given here is read from DSH_* variables at the first call.

    Other keyword arguments, such as `temperature`, go into every chat request.
    """

    def __init__(
        self,
        base_url: Optional[str] = None,
        model: Optional[str] = None,
        api_key: Optional[str] = None,
        *,
        timeout: Optional[float] = None,
        max_retries: Optional[int] = None,
        max_concurrency: Optional[int] = None,
        headers: Optional[Mapping[str, str]] = None,
        verify: Union[bool, File, None] = None,
        cert: Union[File, tuple[File, File], None] = None,
        extra_body: Optional[Mapping[str, Any]] = None,
        **params: Any,
    ) -> None:
        check_names("Client()", params)
        limits = timeout, max_retries, max_concurrency
        self._settings = Settings(base_url, model, api_key, *limits, headers or {}, verify, cert)
        self._params = params
        self._extra_body = dict(extra_body or {})

    def complete(
        self,
        prompt: Prompt,
        *,
        system: Optional[str] = None,
        images: Images = None,
        tools: Optional[Iterable[Mapping[str, Any]]] = None,
        stream: Optional[bool] = None,
        timeout: Optional[float] = None,
        allow_truncated: bool = False,
        **params: Any,
    ) -> Answer:
        """Send a prompt, or a list of messages, and return the answer.

        Raise `TruncatedError` if it is empty or cut, and `ModelError` if the service gave none.
        """
        check_names("complete()", params)
        if tools is not None:
            params["tools"] = list(tools) or None
        if stream is not None:
            params["stream"] = stream or None
        if timeout is not None:
            number("timeout", timeout)
        answer = self._chat(CHAT, build_messages(prompt, system, images), params, timeout)
        if allow_truncated:
            answer.allow_truncated = True
        else:
            _require_whole(answer)
        return answer

    async def acomplete(
        self,
        prompt: Prompt,
        *,
        system: Optional[str] = None,
        images: Images = None,
        tools: Optional[Iterable[Mapping[str, Any]]] = None,
        stream: Optional[bool] = None,
        timeout: Optional[float] = None,
        allow_truncated: bool = False,
        **params: Any,
    ) -> Answer:
        """`complete`, without blocking the event loop."""
        import asyncio
        from concurrent.futures import Future

        params.update(system=system, images=images, tools=tools, stream=stream)
        params.update(timeout=timeout, allow_truncated=allow_truncated)
        call = carried(partial(self.complete, prompt, **params))
        outcome: Future[Answer] = Future()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(call())
                except BaseException as error:
                    outcome.set_exception(error)

        # The loop's executor would cap the calls in flight, and hold up exit after Ctrl-C.
        threading.Thread(target=run, name="dshlite-call", daemon=True).start()
        return await asyncio.wrap_future(outcome)

    def conversation(self, system: Optional[str] = None, **options: Any) -> Conversation:
        """Start a dialogue. `options` are those of `complete`, for every turn."""
        return Conversation(partial(self.complete, **options), system)

    def embed(self, texts: Iterable[str], **params: Any) -> list[list[float]]:
        """Return a vector for each text. `params`, such as `model`, go into the request."""
        check_names("embed()", params)
        return embed(texts, self._settings, params)

    def gateway(self) -> AbstractContextManager[str]:
        """`with client.gateway() as url:` lets an app's own SDK call through this client."""
        from .gateway import gateway  # it loads http.server

        return gateway(self._settings)

    def as_judge(self) -> Client:
        """The same service as a judge, without parameters that suit another task."""
        judge = copy(self)
        judge._settings, judge._params = copy(self._settings), {}
        judge._settings.is_default_judge = True
        return judge

    def needed_because(self, reason: str) -> Client:
        """The same client, which raises `NoJudgeError(reason)` if it has no service or model."""
        judge = copy(self)
        judge._settings = copy(self._settings)
        judge._settings.if_unset = reason
        return judge

    def ask_judge(self, messages: list[Json]) -> Answer:
        """Make a call that counts as a judge's. A cut answer is returned, not raised."""
        return self._chat(JUDGE, messages, {})

    def __repr__(self) -> str:
        return f"Client({self._settings})"

    def _chat(
        self, kind: str, messages: list[Json], params: Json, timeout: float | None = None
    ) -> Answer:
        extra_body = params.pop("extra_body", None) or {}
        fields = {"messages": messages, **self._params, **self._extra_body, **params, **extra_body}
        if fields.get("stream"):
            fields.setdefault("stream_options", {"include_usage": True})
        # A field that is None is left out, which lets a call undo one of the client's.
        body = {name: value for name, value in fields.items() if value is not None}
        if body.get("n", 1) != 1:
            raise ValueError(
                f"n={body['n']!r} asks for several answers, and only one could be checked; "
                "make a call for each, or use @repeat"
            )
        return send(self._settings.request(kind, body), self._settings.locate, timeout).answer


def _require_whole(answer: Answer) -> None:
    if answer.cut and (error := error_in(answer.raw)) and is_blocked_prompt(answer.raw):
        problem = explain(answer.cut, reason=quote(error.message))
        raise BlockedPromptError(problem, answer, error.code)
    if answer.cut:
        shown = redact(str(answer))
        problem = explain(answer.cut, ends=excerpt(shown, len(shown)))
    elif answer.is_blank:
        problem = explain(
            f"the model's answer is empty (finish_reason={answer.finish_reason!r})",
            reasoning=answer.reasoning and excerpt(redact(answer.reasoning)),
            fix="check the prompt and the token limit",
        )
    else:
        return
    raise TruncatedError(redact(problem), answer)


class Conversation:
    """`messages` is the dialogue so far. A turn that raises leaves it as it was."""

    def __init__(self, complete: Callable[..., Answer], system: Optional[str]) -> None:
        self.messages: list[Json] = [{"role": "system", "content": system}] if system else []
        self._complete = complete

    def send(
        self,
        prompt: Optional[Prompt] = None,
        *,
        tool_results: Optional[ToolResults] = None,
        images: Images = None,
        **options: Any,
    ) -> Answer:
        """Add a turn and return the answer. `options` are those of `Client.complete`.

        `tool_results` answers the last tool calls: a list in their order, or a dict by id or name.
        """
        turn = [] if tool_results is None else self._tool_messages(tool_results)
        if prompt is not None or images or not turn:
            turn += build_messages("" if prompt is None else prompt, images=images)
        so_far = [*self.messages, *turn]
        answer = self._complete(so_far, **options)
        self.messages += [*turn, assistant_message(answer, place=len(so_far))]
        return answer

    def _tool_messages(self, results: ToolResults) -> list[Json]:
        calls = calls_of(self.messages[-1]) if self.messages else []
        if isinstance(results, Mapping):
            keys = [str(call.id) if call.id in results else call.name for call in calls]
            results = [results[key] for key in keys] if set(keys) == set(results) else ()
        if not calls or isinstance(results, str) or len(results) != len(calls):
            called = ", ".join(call.name for call in calls) or "no tool"
            raise ValueError(
                "tool_results needs one result for each tool call of the last answer, as a list or "
                f"a dict by id or name; it called {called}"
            )
        return [
            {"role": "tool", "tool_call_id": call.id, "content": as_string(result)}
            for call, result in zip(calls, results)
        ]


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
                image = file.read(_LARGEST_IMAGE + 1)
        except OSError as error:
            raise ValueError(f"cannot read {name}: {error.strerror}") from None
    if len(image) > _LARGEST_IMAGE:
        raise ValueError(f"{name} is over the limit of {_LARGEST_IMAGE >> 20} MB; scale it down")
    for kind, (offset, signature) in _SIGNATURES.items():
        if image.startswith(signature, offset):
            return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
    raise ValueError(f"{name} is not PNG, JPEG, GIF or WebP; convert it, or pass a data: URL")
