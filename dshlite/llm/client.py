"""The client of any OpenAI-compatible service."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any

from ..answer import Answer, describe_cut
from ..checks.result import explain
from ..dialects.openai_stream import ENDED_EARLY, Json
from ..errors import ConfigError, TruncatedError
from ..redaction import redact
from ..text.display import excerpt
from .arguments import check_names, check_types
from .call import Call
from .http.endpoint import CHAT, EMBEDDINGS, Endpoint, File, Options
from .messages import Images, Prompt, build_messages
from .settings import setting, shown_url

if TYPE_CHECKING:
    from .conversation import Conversation

# These hide this module's frames, and the keys among their arguments, from tracebacks.
__unittest = True
__tracebackhide__ = True


class Client:
    """Calls a model. What is not given here is read from DSH_* variables at the first call.

    Other keyword arguments, such as `temperature`, go into every chat request.
    """

    def __init__(
        self,
        base_url: str | None = None,
        model: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float | None = None,
        max_retries: int | None = None,
        max_concurrency: int | None = None,
        headers: Mapping[str, str] | None = None,
        verify: bool | File | None = None,
        cert: File | tuple[File, File] | None = None,
        extra_body: Mapping[str, Any] | None = None,
        **params: Any,
    ) -> None:
        check_names("Client()", params)
        self._options = Options(
            base_url, api_key, timeout, max_retries, max_concurrency, headers or {}, verify, cert
        )
        check_types(self._options, model)
        self._options.keep_secrets()
        self._model = model
        self._params = params
        self._extra_body = dict(extra_body or {})
        self._endpoints: dict[str, Endpoint] = {}
        self._is_default_judge = False

    def complete(
        self,
        prompt: Prompt,
        *,
        system: str | None = None,
        images: Images = None,
        tools: Iterable[Mapping[str, Any]] | None = None,
        stream: bool | None = None,
        timeout: float | None = None,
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
        answer = self._chat("chat", build_messages(prompt, system, images), params, timeout)
        answer.allow_truncated = allow_truncated
        if not allow_truncated:
            _require_whole(answer)
        return answer

    async def acomplete(self, prompt: Prompt, **options: Any) -> Answer:
        """`complete`, without blocking the event loop."""
        from .background import in_background

        return await in_background(partial(self.complete, prompt, **options))

    def conversation(self, system: str | None = None, **options: Any) -> Conversation:
        """Start a dialogue. `options` are those of `complete`, for every turn."""
        from .conversation import Conversation

        return Conversation(self, system, options)

    def embed(self, texts: Iterable[str], **params: Any) -> list[list[float]]:
        """Return a vector for each text. `params`, such as `model`, go into the request."""
        from .embeddings import embed

        check_names("embed()", params)
        return embed(self, texts, params)

    def gateway(self) -> AbstractContextManager[str]:
        """`with client.gateway() as url:` lets an app's own SDK call through this client."""
        from .servers.gateway import gateway

        return gateway(self)

    def __repr__(self) -> str:
        url = self._options.base_url
        given = {"base_url": url and shown_url(url), "model": self._model}
        fields = ", ".join(f"{name}={value!r}" for name, value in given.items() if value)
        return f"Client({redact(fields)})"

    # The rest is for this package's conversation, embeddings, gateway and judge.

    def _chat(
        self, kind: str, messages: list[Json], params: Json, timeout: float | None = None
    ) -> Answer:
        extra_body = params.pop("extra_body", None) or {}
        fields = {"messages": messages, **self._params, **self._extra_body, **params, **extra_body}
        return self._call(kind, fields, timeout).answer

    def _call(self, kind: str, fields: Json, timeout: float | None = None) -> Call:
        """Make a call. A field that is None is left out, which lets a call undo a default."""
        if fields.get("stream"):
            fields = {"stream_options": {"include_usage": True}, **fields}
        named = fields.get("model")
        model, is_sure = (named, True) if named else self._default_model(kind)
        request = {"model": model}
        request.update((name, value) for name, value in fields.items() if value is not None)
        locate = partial(self._endpoint, EMBEDDINGS if kind == "embeddings" else CHAT)
        is_default = not named and (model != self._model or not is_sure)
        return Call(kind, request, locate, timeout, is_default, any_model=not is_sure).make()

    def _default_model(self, kind: str) -> tuple[str | None, bool]:
        """The model, and whether it is certain: a recording may have had another variable set."""
        if kind == "embeddings":
            if self._options.base_url and self._model:
                return self._model, True
            special = setting("DSH_EMBED_MODEL")
            return special or self._model, bool(special)
        model = self._model or setting("DSH_MODEL")
        if self._is_default_judge:
            special = setting("DSH_JUDGE_MODEL")
            return special or model, bool(special)
        return model, bool(model)

    def _endpoint(self, route: str, request: Json) -> Endpoint:
        if route not in self._endpoints:
            self._endpoints[route] = Endpoint(self._options_for(route), route)
        endpoint = self._endpoints[route]
        if not request["model"]:
            raise ConfigError(f"no model is set: set {endpoint.variables}MODEL, or pass model=")
        return endpoint

    def _options_for(self, route: str) -> Options:
        """The chat service's credentials do not go to another one that serves embeddings."""
        is_apart = setting("DSH_EMBED_BASE_URL") not in (None, setting("DSH_BASE_URL"))
        if route == EMBEDDINGS and is_apart and not self._options.base_url:
            return self._options._replace(api_key=None, headers={})
        return self._options


def _require_whole(answer: Answer) -> None:
    problem = describe_cut(answer.finish_reason)
    if answer.finish_reason == ENDED_EARLY:
        problem = explain(
            "the answer was truncated: the stream ended before the service had finished",
            fix="run the test again, and check any proxy between you and the service",
        )
    if problem:
        problem = explain(problem, ends=excerpt(shown := redact(str(answer)), len(shown)))
    elif answer.is_blank:
        problem = explain(
            f"the model's answer is empty (finish_reason={answer.finish_reason!r})",
            reasoning=answer.reasoning and excerpt(redact(answer.reasoning)),
            fix="check the prompt and the token limit",
        )
    if problem:
        raise TruncatedError(redact(problem), answer)
