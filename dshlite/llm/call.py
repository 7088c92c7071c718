"""One call from request to trace: from a recording or the network, within the token budget."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from typing import Any

from ..answer import Answer, tokens_in
from ..dialects.objects import as_answer
from ..dialects.openai_stream import Json
from ..errors import ConfigError, ModelError
from ..trace import scope
from . import session
from .bodies import checked, read_body
from .http.endpoint import Endpoint
from .http.retries import Retrier
from .messages import without_image_data
from .settings import number

__tracebackhide__ = True

# A replay keeps today's conversation and takes everything else from the record.
_CONTENT_FIELDS = ("messages", "tools", "input")
_BYTES_PER_TOKEN = 4  # to keep a budget when the service reports no usage


class Call:
    """A request of one `kind`: "chat", "judge" or "embeddings"."""

    def __init__(
        self,
        kind: str,
        request: Json,
        locate: Callable[[Json], Endpoint],
        timeout: float | None,
        default_model: bool,
        any_model: bool,
    ) -> None:
        self.kind = kind
        self.request = request
        self.default_model = default_model  # the code did not name the model
        self.any_model = any_model  # offline, any recorded one will do
        self.response: Json = {}
        self.answer = Answer()
        self._locate = locate
        self._timeout = None if timeout is None else number("timeout", timeout)
        self._session = session.current()
        self._facts: Json = {"url": None, "attempts": [], "error": None}
        self._seconds = 0.0
        self._first_token: float | None = None

    def make(self) -> Call:
        """Fill in `response` and `answer`, or raise. Either way the call is in the trace."""
        running = scope.current()
        test = running.test if running else None
        run, started = self._session, time.monotonic()
        if run.replay:
            self._adopt_recorded_settings()
        payload = _encode(self.request)
        try:
            if run.player:
                self.response, model = run.player.reply(self, test)
                self.request = {**self.request, "model": model}
                self._facts["recorded"] = True
            else:
                self._send(payload)
            if self.kind != "embeddings":
                self.answer = as_answer(self.response)
                self.answer.latency = self._seconds
                self.answer.time_to_first_token = self._first_token
            if run.recorder:
                run.recorder.keep(self, test)
        except Exception as error:
            self._facts["error"] = str(error)
            raise
        finally:
            if running:
                self._trace(running, time.monotonic() - started)
        return self

    def _send(self, payload: bytes) -> None:
        endpoint = self._locate(self.request)
        self._facts["url"] = endpoint.shown
        self._check_budget()
        try:
            from .http import transport
        except ModuleNotFoundError as error:  # a copied folder brings no dependencies
            raise ConfigError(
                f"model calls need {error.name}; run `pip install requests`"
            ) from None

        pools, timeout = transport.manager_for(endpoint), self._timeout or endpoint.timeout

        def attempt() -> Json:
            if not self._facts["attempts"]:  # the budget may have gone while this call queued
                self._check_budget()
            started = time.monotonic()
            with transport.post(pools, endpoint, payload, timeout) as reply:
                body, first_token = read_body(reply, endpoint.key_note)
            self._seconds = time.monotonic() - started
            self._first_token = first_token and first_token - started
            body = checked(self.kind, self.request, body)
            self._spend(body)
            return body

        retrier = Retrier(endpoint, (pools, self.request["model"]), self._facts["attempts"])
        self.response = retrier.run(attempt, endpoint.most_in_flight(self._session.threads))

    def _check_budget(self) -> None:
        budget = self._session.token_budget
        if budget is not None and self._session.tokens_spent >= budget:
            self._facts["over_budget"] = True
            raise ModelError(
                f"the token budget of {budget:,} is spent, so this call was not made\n"
                "  fix: raise --token-budget, or select fewer tests"
            )

    def _spend(self, body: Json) -> None:
        if self._session.token_budget is None:
            return
        tokens = tokens_in(_usage(body))
        if not tokens:
            texts = [without_image_data(self.request), body.get("choices")]
            tokens = len(_encode(texts)) // _BYTES_PER_TOKEN
        with self._session.lock:
            self._session.tokens_spent += tokens

    def _adopt_recorded_settings(self) -> None:
        """Take the model and parameters of the recorded call with this content, or of the next."""
        content = {name: self.request[name] for name in _CONTENT_FIELDS if name in self.request}
        as_traced = without_image_data(content).items()
        with self._session.lock:
            left = self._session.replay
            alike = [call for call in left if call.get("kind") == self.kind and call.get("request")]
            same = [call for call in alike if as_traced <= call["request"].items()]
            own = [call for call in alike if call.get("test", True)]  # not a fixture's
            if not (same or own):
                return
            chosen = (same or own)[0]
            if chosen in own and len(own) > 1:  # the last also serves any calls beyond the record
                left.remove(chosen)
        recorded = chosen["request"]
        settings = {name: recorded[name] for name in recorded if name not in _CONTENT_FIELDS}
        model = settings.get("model") or self.request.get("model")
        self.request = {**settings, **content, "model": model}

    def _trace(self, running: scope.Scope, elapsed: float) -> None:
        has_answer = bool(self.response) and self.kind != "embeddings"
        if self.default_model:
            self._facts["default_model"] = True
        if self._first_token is not None:
            self._facts["time_to_first_token"] = round(self._first_token, 4)
        running.record(
            "call",
            kind=self.kind,
            request=without_image_data(self.request),
            response=self.response or None,
            answer=str(self.answer) if has_answer else None,
            latency=round(elapsed, 4),
            usage=_usage(self.response),
            **self._facts,
        )


def _usage(body: Json) -> Json:
    return body["usage"] if isinstance(body.get("usage"), dict) else {}


def _encode(request: Any) -> bytes:
    try:
        # A lone surrogate becomes its JSON escape.
        text = json.dumps(request, ensure_ascii=False, allow_nan=False)
        return text.encode("utf-8", "backslashreplace")
    except (TypeError, ValueError) as error:
        raise TypeError(f"a request must be plain JSON data: {error}") from None
