"""A scripted model on a real loopback server, so that tests need no key."""

from __future__ import annotations

import json
import math
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Optional, Union

from ..answer import ToolCall
from ..dialects.openai import as_events, embeddings_body, texts_in, turn_of, wire_tool_call
from ..dialects.shapes import Json, as_string
from ..dialects.wire import turns_of
from ..recordings.calls import EMBEDDINGS
from ..text.display import excerpt
from ..trace import scope
from .client import Client
from .exchange import HttpReply, error_reply
from .gateway import KINDS, Loopback

_DIMENSIONS = 256
_RESPONSES = "responses"
_shared_in_order: set[FakeModel] = set()


class FakeReply:
    """One scripted reply. With a `status` other than 200, `content` is the error's message."""

    def __init__(
        self,
        content: Optional[str] = None,
        *,
        tool_calls: Iterable[Union[str, tuple[str, Any], ToolCall]] = (),
        finish_reason: Optional[str] = None,
        reasoning: Optional[str] = None,
        refusal: Optional[str] = None,
        usage: Optional[Mapping[str, Any]] = None,
        status: int = 200,
        headers: Optional[Mapping[str, str]] = None,
        delay: float = 0,
    ) -> None:
        self.content = content
        self.tool_calls = [_tool_call(call) for call in tool_calls]
        self.finish_reason = finish_reason or ("tool_calls" if self.tool_calls else "stop")
        self.reasoning = reasoning
        self.refusal = refusal
        self.usage = usage
        self.status = status
        self.headers = dict(headers or {})
        self.delay = delay


class FakeModel:
    """`with FakeModel(replies) as fake:` serves `fake.url` and keeps `fake.requests`.

    `replies` is one reply for every prompt, a list that is served in order, a dict from a fragment
    of the prompt to a reply or a list, or a function of the prompt. A reply is a string, a
    `FakeModel.Reply`, or a dict of its arguments. `embed` turns a text into a vector.

    A `Client`'s calls to it are recorded and played, but an app's own SDK always reaches it.
    """

    def __init__(
        self, replies: Any = (), *, embed: Optional[Callable[[str], Sequence[float]]] = None
    ) -> None:
        self.requests: list[Json] = []  # each body, in order of arrival
        self.headers: list[dict[str, str]] = []  # of the same requests
        scripts = replies if isinstance(replies, Mapping) else {"": replies}
        self._scripts = {fragment: _script(script) for fragment, script in scripts.items()}
        self._served: Counter[str] = Counter()
        self._embed = embed or _hashed_trigrams
        self._lock = threading.Lock()
        self._server: Loopback | None = None

    def __enter__(self) -> FakeModel:
        if self._server is None or self._server.closed.is_set():
            self._server = Loopback(self._respond, {**KINDS, "/responses": _RESPONSES})
            running = scope.current()
            if not (running and running.test) and any(map(_has_an_order, self._scripts.values())):
                _shared_in_order.add(self)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._server and not self._server.closed.is_set():
            self._server.close()
        _shared_in_order.discard(self)

    start, stop = __enter__, __exit__  # for setUpClass and addClassCleanup

    @property
    def url(self) -> str:
        if self._server is None:
            raise ValueError("the FakeModel is not running; use `with FakeModel(...) as fake:`")
        return self._server.url

    def client(self, **options: Any) -> Client:
        """A client of this model, which never sends the environment's key."""
        return Client(**{"base_url": self.url, "model": "fake", "api_key": "", **options})

    def _respond(self, kind: str, request: Json, headers: dict[str, str]) -> HttpReply:
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
        if kind == _RESPONSES and request.get("stream"):
            problem = "FakeModel does not stream the Responses API"
            return error_reply(400, f"{problem}; ask for a whole reply, or use chat completions")
        try:
            return self._embeddings(request) if kind == EMBEDDINGS else self._chat(request, kind)
        except Exception as error:  # a fault of the script, which no retry will cure
            return error_reply(400, f"FakeModel has no reply: {type(error).__name__}: {error}")

    def _chat(self, request: Json, kind: str) -> HttpReply:
        if kind == _RESPONSES:
            texts = [turn.text for turn in turns_of(_RESPONSES, request)]
        else:
            texts = [turn_of(message).text for message in request["messages"]]
        reply = self._next_reply(texts)
        if reply.delay and self._server:
            self._server.closed.wait(reply.delay)
        if reply.status != 200:
            return error_reply(reply.status, reply.content or "a scripted error", reply.headers)
        tool_calls = [
            wire_tool_call(call.id or f"call_{len(texts)}_{index}", call.name, call.arguments)
            for index, call in enumerate(reply.tool_calls)
        ]
        usage = _usage(texts, reply.content) if reply.usage is None else dict(reply.usage)
        write = _as_response if kind == _RESPONSES else _as_completion
        body = {"model": request.get("model"), **write(reply, tool_calls, usage)}
        if request.get("stream"):
            return HttpReply(200, {"Content-Type": "text/event-stream"}, as_events(body, request))
        return HttpReply(200, {}, json.dumps(body).encode())

    def _next_reply(self, texts: list[str]) -> FakeReply:
        fragment = self._fragment_in(texts)
        if fragment not in self._scripts:
            raise LookupError(f"no key of the dict is in the prompt {excerpt(texts[-1])}")
        script = self._scripts[fragment]
        if not isinstance(script, list):
            return _reply(script(texts[-1]) if callable(script) else script)
        with self._lock:
            turn = self._served[fragment]
            self._served[fragment] += 1
        if turn >= len(script):
            raise LookupError(f"its list of {len(script)} ran out at {excerpt(texts[-1])}")
        return _reply(script[turn])

    def _fragment_in(self, texts: list[str]) -> str:
        """The latest message that holds a fragment decides, and in it the longest fragment."""
        for message in reversed(texts):
            if found := [key for key in self._scripts if key and key in message]:
                return max(found, key=len)
        return ""

    def _embeddings(self, request: Json) -> HttpReply:
        texts = texts_in(request)
        vectors = [list(self._embed(as_string(each))) for each in texts]
        # Plain numbers, which base64 would round. Every SDK reads both.
        body = embeddings_body(vectors, {"model": request.get("model")})
        return HttpReply(200, {}, json.dumps({**body, "usage": _usage(texts, None)}).encode())

    Reply = FakeReply


def serves_tests_in_order() -> bool:
    """Whether tests share a list of replies, so that each one's depends on which asks first."""
    return bool(_shared_in_order)


def _has_an_order(script: Any) -> bool:
    return isinstance(script, list) and any(vars(reply) != vars(script[0]) for reply in script)


def _script(script: Any) -> Any:
    if isinstance(script, (list, tuple)):
        return [_reply(reply) for reply in script]
    return script if callable(script) else _reply(script)


def _reply(reply: Any) -> FakeReply:
    if isinstance(reply, FakeReply):
        return reply
    try:
        return FakeReply(reply) if isinstance(reply, str) else FakeReply(**reply)
    except TypeError as error:
        raise TypeError(
            f"a reply is a str, a FakeModel.Reply or a dict of its arguments ({error}); "
            "to answer with JSON, pass json.dumps(value)"
        ) from None


def _tool_call(call: str | tuple[str, Any] | Mapping[str, Any] | ToolCall) -> ToolCall:
    if isinstance(call, Mapping):
        return ToolCall(**call)
    if isinstance(call, str):
        return ToolCall(call)
    return call if isinstance(call, ToolCall) else ToolCall(*call)


def _as_completion(reply: FakeReply, calls: list[Json], usage: Json) -> Json:
    message: Json = {"role": "assistant", "content": reply.content}
    extras = {"reasoning_content": reply.reasoning, "refusal": reply.refusal}
    message.update((name, value) for name, value in extras.items() if value is not None)
    if calls:
        message["tool_calls"] = calls
    choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
    head = {"id": "chatcmpl-fake", "object": "chat.completion", "created": 0}
    return {**head, "choices": [choice], "usage": usage}


def _as_response(reply: FakeReply, calls: list[Json], usage: Json) -> Json:
    """A reply in the form of the Responses API."""
    head = {"id": "resp_fake", "object": "response", "created_at": 0, "status": "completed"}
    if reply.finish_reason not in ("stop", "tool_calls"):
        reason = reply.finish_reason.replace("length", "max_output_tokens")
        head.update(status="incomplete", incomplete_details={"reason": reason})
    items: list[Json] = []
    if thought := reply.reasoning:
        items.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": thought}]})
    parts: list[Json] = []
    if reply.content is not None:
        parts.append({"type": "output_text", "text": reply.content, "annotations": []})
    if reply.refusal is not None:
        parts.append({"type": "refusal", "refusal": reply.refusal})
    if parts:
        items.append({"type": "message", "role": "assistant", "content": parts})
    for call in calls:
        items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    output = [{"id": f"item_{at}", "status": "completed", **item} for at, item in enumerate(items)]
    counts = {
        "input_tokens": usage.get("prompt_tokens", 0),
        "output_tokens": usage.get("completion_tokens", 0),
        "total_tokens": usage.get("total_tokens", 0),
    }
    return {**head, "output": output, "usage": counts}


def _usage(prompt: list[Any], answer: str | None) -> dict[str, int]:
    """A token for every four characters."""
    asked = math.ceil(sum(map(len, prompt)) / 4)
    answered = math.ceil(len(answer or "") / 4)
    return {"prompt_tokens": asked, "completion_tokens": answered, "total_tokens": asked + answered}


def _hashed_trigrams(content: str) -> list[float]:
    """A vector that knows spelling only: texts are close if they share runs of characters."""
    vector = [0.0] * _DIMENSIONS
    padded = f" {content.lower()} "
    for start in range(len(padded) - 2):
        code = zlib.crc32(padded[start : start + 3].encode("utf-8", "replace"))
        sign = 1 if code >> 16 & 1 else -1  # so that runs which share a place tend to cancel
        vector[code % _DIMENSIONS] += sign
    return vector
