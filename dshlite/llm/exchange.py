"""The path of every model call, whether `Client`, the gateway or an app's own SDK makes it.

Before the network come the recordings and the budget. After it come the budget, the recordings,
the trace, and the open `capture()` blocks.
"""

from __future__ import annotations

import json
import os
import re
import time
from itertools import count
from typing import TYPE_CHECKING

from ..answer import Answer, tokens_in
from ..dialects.shapes import Json, usage_of
from ..dialects.wire import answer_of
from ..errors import ConfigError, ModelError
from ..recordings import streams
from ..recordings.calls import (
    CHAT,
    EMBEDDINGS,
    NOBODY,
    Owner,
    Reply,
    Request,
    masked,
    without_files,
)
from ..redaction import KEY_MARK, redact
from ..trace import following, scope
from . import session

if TYPE_CHECKING:  # a run without recordings does not load them
    from ..recordings.write import Writer

__tracebackhide__ = True

_BYTES_PER_TOKEN = 4  # to keep a budget when the service reports no usage
_numbers = count()


class Exchange:
    """One call. Make it in the caller's context; it may be ended from any thread."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.number = next(_numbers)  # the order in which calls began
        self.reply = Reply(None)
        self.answer = Answer()
        self.url: str | None = None  # as the trace may show it
        self.attempts: list[Json] = []
        self.facts: Json = {}  # further fields for the call's record in the trace
        self.session = session.current()
        self.session.has_seen_a_call = True
        self.is_traced = True
        self._scope = scope.current()
        self._owner = _owner_of(self._scope, self.session.case_file)
        self._blocks = following.open_blocks()
        self._writer: Writer | None = None
        self._started = time.monotonic()

    def play(self) -> bool:
        """End the exchange with a recorded reply if one is to be used. Offline, a miss raises."""
        recordings = self.session.recordings()
        played = None
        if recordings.player:
            played = recordings.player.play(self.request, self._owner)
        elif recordings.writer:
            self._writer = recordings.writer
            self._await_end_of_owner(recordings.writer)
            played = recordings.writer.begin(self.request, self._owner)
        if played is None:
            return False
        self.request = played.request
        self.facts.update(recorded=True, loose=played.is_loose)
        self.facts.update(ignore=played.ignore, now=played.now)
        self._take(played.reply, 0.0, None)
        self._publish()
        return True

    def require_budget(self) -> None:
        try:
            self.session.budget.require_some_left()
        except ModelError:
            self.facts["over_budget"] = True
            raise

    def spend(self, reply: Reply) -> None:
        if self.session.budget.limit is None:
            return
        tokens = tokens_in(usage_of(reply.body))
        if not tokens:
            said = "" if self.request.kind == EMBEDDINGS else reply.body
            text = json.dumps([without_files(self.request.body), said], ensure_ascii=False)
            tokens = len(text.encode("utf-8", "replace")) // _BYTES_PER_TOKEN
        self.session.budget.spend(tokens)

    def succeed(self, reply: Reply, latency: float, time_to_first_token: float | None) -> None:
        """End the exchange with the service's reply."""
        self._take(reply, latency, time_to_first_token)
        if self._writer:
            rules, now = self._writer.keep(self.request, reply, self._owner)
            self.facts.update(ignore=rules, now=now)
        self._publish()

    def fail(self, error: BaseException) -> None:
        self._trace(_described(error))

    def break_off(self, reply: Reply, error: BaseException) -> None:
        """End with the start of a stream, which an app may pass on as if it were the answer."""
        self._take(reply, time.monotonic() - self._started, None)
        self._publish(_described(error))

    def keep_from_being_swallowed(self, error: Exception) -> None:
        """Make the caller's test an error, whatever the app does about `error`."""
        if self._scope:
            self._scope.hidden_errors.append(error)
        else:
            for block in self._blocks:
                block.errors.append(error)

    def _await_end_of_owner(self, writer: Writer) -> None:
        running, owner = self._scope, self._owner
        if not (running and owner.name):
            return

        def end(outcome: str) -> None:
            try:
                writer.end(owner, outcome)
            except ConfigError as error:
                running.record("note", level="fault", text=str(error))

        running.on_end.append(end)

    def _take(self, reply: Reply, latency: float, time_to_first_token: float | None) -> None:
        self.reply = reply
        if self.request.kind != EMBEDDINGS:
            self.answer = answer_of(self.request.dialect, reply.body)
            self.answer.request = self.request.body
            self.answer.latency = latency
            self.answer.time_to_first_token = time_to_first_token

    def _publish(self, error: str | None = None) -> None:
        self._trace(error)
        if self.request.kind == CHAT:
            for block in self._blocks:
                block.observe(self)

    def _trace(self, error: str | None) -> None:
        if self._scope is None or not self.is_traced:
            return
        request, first_token = self.request, self.answer.time_to_first_token
        has_answer = self.reply.body is not None and request.kind != EMBEDDINGS
        response, events = masked(self.reply) if has_answer else self.reply
        optional_fields = {
            "fixture": self._owner.fixture,
            "path": self.url and re.sub(r"^\w+://[^/]*", "", self.url).partition("?")[0],
            "default_model": request.model.is_default,
            "streams": request.streams,
            "stream": events and streams.packed(events),
            "time_to_first_token": first_token and round(first_token, 4),
            **self.facts,
        }
        self._scope.record(
            "call",
            kind=request.kind,
            dialect=request.dialect,
            model=request.model.name,
            url=self.url,
            request=without_files(request.body),
            response=response,
            answer=redact(str(self.answer), KEY_MARK) if has_answer else None,
            latency=round(time.monotonic() - self._started, 4),
            usage=usage_of(response),
            attempts=self.attempts,
            error=error,
            **{name: value for name, value in optional_fields.items() if value},
        )


def _described(error: BaseException) -> str:
    return redact(str(error)) or type(error).__name__


# The scopes that were open when this process was forked. Their calls get no owner here, or parent
# and child would overwrite each other's recordings in that owner's file.
_inherited: set[scope.Scope | None] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.add(scope.current()))


def _owner_of(running: scope.Scope | None, case_file: str | None) -> Owner:
    name = redact(running.owner) if running and running not in _inherited else None
    if not (running and name):
        return NOBODY
    return Owner(name, None, case_file) if running.test else Owner(None, name, case_file)
