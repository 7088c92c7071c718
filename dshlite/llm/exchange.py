"""The path of every model call, whether `Client`, the gateway or an app's own SDK makes it.

Before the network come the recordings and the budget. After it come the budget, the recordings,
the trace, and the open `capture()` blocks. A call that fails is a hidden error of its test.
"""

from __future__ import annotations

import json
import re
import time
from itertools import count
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import Answer, tokens_in
from ..checks.result import explain
from ..dialects.pieces import copied
from ..dialects.raw import is_finished_response
from ..dialects.shapes import Json, get, usage_of
from ..dialects.wire import answer_of, turns_of
from ..errors import ConfigError, ModelError
from ..recordings import streams
from ..recordings.calls import (
    CHAT,
    EMBEDDINGS,
    GIVEN_UP,
    HTTP,
    LEFT,
    MALFORMED,
    NOBODY,
    OTHER,
    Owner,
    Reply,
    Request,
    masked,
    storable,
    stored_fault,
)
from ..redaction import KEY_MARK, redact
from ..switches import option
from ..trace import following, scope
from ..trace.hidden import HiddenError
from . import session

if TYPE_CHECKING:  # a run without recordings does not load them
    from ..recordings.write import Writer

__tracebackhide__ = True

_BYTES_PER_TOKEN = 4  # to keep a budget when the service reports no usage
_FILE_OR_LINK = r'(?:base64,|"(?:data|bytes)": ")([^"]+)|(https?://[^"]+)'
_numbers = count()


class _SharedCall(NamedTuple):
    fixture: tuple[object, ...]
    asked: str
    number: int  # among the fixture's calls that ask the same
    process: int
    ids: list[str]  # those in it that are ignored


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
        self.may_fail = False  # or else a failure that the app hides is an error
        self.context = following.context()
        self._allows_errors = any(block.allows_errors for block in self.context.blocks)
        self._scope = self.context.scope
        self._hidden = self.context.hidden
        self.recorded_fault: Reply | None = None
        self._shared_call: _SharedCall | None = None
        self._failure: HiddenError | None = None
        self._storable = storable(request)  # first, so that no error quotes a credential
        self._owner = _owner_of(self._scope, self.session.case_file)
        self._fixture = self._owner.fixture  # as the runner names it
        self._writer: Writer | None = None
        self._started = time.monotonic()

    def play(self) -> bool:
        """End the exchange with a recorded reply if one is to be used. Offline, a miss raises.

        A call that was recorded as failed is not ended here: the caller acts out `recorded_fault`.
        """
        recordings = self.session.recordings()
        if not (recordings.player or recordings.writer):
            return False
        self._owner = recordings.identify(self._owner, self._scope.file if self._scope else None)
        self._await_end_of_owner(recordings.writer)
        reply = self._reply_to_the_same_fixture(recordings.writer) or self._recorded(recordings)
        if reply is None:
            self._writer = recordings.writer
            return False
        self.facts["recorded"] = True
        self._hidden.has_played |= self.request.kind in (CHAT, EMBEDDINGS, OTHER)
        if reply.ending:
            self.recorded_fault = reply
            return False
        self.succeed(reply, 0.0, None)
        return True

    def _recorded(self, recordings: Any) -> Reply | None:
        if recordings.player:
            played = recordings.player.play(self.request, self._owner)
        else:
            played = recordings.writer.begin(self.request, self._owner)
        if played is None:
            return None
        self.request = played.request
        if "model" in self._storable:
            self._storable["model"] = played.request.model.name
        self.facts.update(loose=played.is_loose, ignore=played.ignore, now=played.now)
        reply: Reply = played.reply
        return reply

    def _reply_to_the_same_fixture(self, writer: Writer | None) -> Reply | None:
        """What this call got when the run set the fixture up before, perhaps in another process."""
        if not (self._scope and self._owner.fixture) or self.request.is_for_vectors:
            return None
        from ..recordings.ignoring import outline, with_own_ids

        fixture = (str(self.session.record or self.session.offline), self._owner)
        asked = outline(self._storable, writer.rules_of(self._owner) if writer else ())
        key = json.dumps([self.request.model.name, asked.body], sort_keys=True)
        made, process = self._scope.calls_made, self._scope.process_at_work()
        number = made[process, fixture, key] = made.get((process, fixture, key), 0) + 1
        call = self._shared_call = _SharedCall(fixture, key, number, process, asked.ids)
        earlier = self.session.shared_replies().claim(fixture, call[:3], process)
        if earlier is None:
            return None
        if writer:
            writer.share(self._owner)
        reply, earlier_ids = earlier
        return with_own_ids(reply, earlier_ids, asked.ids)

    def _share(self, reply: Reply | None) -> None:
        """Tell the others who set this fixture up how the call ended."""
        if not (self._shared_call and self._scope):
            return
        fixture, _, _, process, ids = call = self._shared_call
        shared, self._shared_call = self.session.shared_replies(), None
        if reply:
            shared.tell(call[:3], (reply._replace(body=copied(reply.body)), ids))
        if self._owner.is_an_import:  # whose end nobody announces
            shared.release(process, fixture)
        else:
            self._scope.on_end.append(lambda outcome: shared.release(process, fixture))

    def summary(self) -> SimpleNamespace:
        """What a block needs of this exchange, for one in another process."""
        return SimpleNamespace(number=self.number, request=self.request, answer=self.answer)

    def require_budget(self) -> None:
        if self.request.kind == HTTP or self.recorded_fault:
            return
        try:
            self.session.budget.require_some_left()
        except ModelError:
            self.facts["over_budget"] = True
            raise

    def spend(self, reply: Reply) -> None:
        if self.session.budget.limit is None or self.request.kind == HTTP or self.recorded_fault:
            return
        tokens = tokens_in(self._usage_of(reply.body))
        if not tokens:
            said = "" if self.request.kind in (EMBEDDINGS, OTHER) else reply.body
            text = json.dumps([self._storable, said], ensure_ascii=False)
            tokens = len(text.encode("utf-8", "replace")) // _BYTES_PER_TOKEN
        self.session.budget.spend(tokens)

    def succeed(self, reply: Reply, latency: float, time_to_first_token: float | None) -> None:
        """End the exchange with the service's reply."""
        self._take(reply, latency, time_to_first_token)
        self._hidden.mend(self._questions)
        if self._writer:
            rules, now = self._writer.keep(self.request, reply, self._owner)
            self.facts.update(ignore=rules, now=now)
        self._share(reply)
        self._publish()

    def keep_fault(self, reply: Reply) -> None:
        """Store how a call ended that got no whole answer, before the exchange is ended."""
        self.facts["fault"] = stored_fault(masked(reply))
        self._share(reply)
        writer, self._writer = self._writer, None
        if writer is None:
            return
        from ..recordings.drafts import Failure

        hidden, is_meant = self._failure, self._allows_errors or reply.ending == LEFT
        failure: Failure | None = Failure(is_meant, lambda: bool(hidden and hidden.is_mended))
        if reply.ending in GIVEN_UP and not self._owner.has_an_end:  # so no verdict is to come
            failure = None
        try:
            rules, now = writer.keep_fault(self.request, reply, self._owner, failure)
            self.facts.update(ignore=rules, now=now)
        except ConfigError as error:  # the recording cannot be written
            self.fail_the_test(error, is_raised=False)

    def fail(self, error: BaseException) -> None:
        self._share(None)
        self._trace(_described(error))

    def break_off(self, reply: Reply, error: BaseException) -> None:
        """End with the start of a stream, which an app may pass on as if it were the answer."""
        self._take(reply, time.monotonic() - self._started, None)
        self._share(None)
        self._publish(_described(error))

    def fail_the_test(self, error: Exception, is_raised: bool) -> None:
        """The call was not made, so the test has checked nothing, whatever the app does next."""
        from ..trace.catching import catches_this

        if is_raised:  # then the test may expect it
            self._hidden.add(error, catches_this(self._hidden, error))
        else:
            self._hidden.add(error)

    def fail_the_test_unless_mended(self, error: Exception) -> None:
        """The service has let the call down. An app may yet get its answer from a later call."""
        if self.may_fail or self._allows_errors:
            return
        if self._failure:  # noted when the reply's head came, and now there is more to say
            self._failure.error = error
            return
        from ..trace.catching import catches_what_follows

        was_caught = catches_what_follows(self._hidden)
        self._failure = self._hidden.add(error, was_caught, self._questions())

    def _questions(self) -> list[str]:
        """What the call asks, in terms that hold for a second model: a last user turn, or texts."""
        try:
            turns = turns_of(self.request.dialect, self.request.body)
        except MALFORMED:
            turns = []
        asked = [turn.text for turn in turns if turn.role == "user"] or [repr(turns)]
        if self.request.kind == EMBEDDINGS:  # a text's vector is no answer to that text
            return [f"\0embed {text}" for text in asked]
        if "[image]" in asked[-1] or "[file]" in asked[-1]:
            return [repr([asked[-1], re.findall(_FILE_OR_LINK, json.dumps(self.request.body))])]
        return asked[-1:]

    def _usage_of(self, body: Any) -> Json:
        return usage_of(get(body, "json") if self.request.kind == OTHER else body)

    def _await_end_of_owner(self, writer: Writer | None) -> None:
        running, owner = self._scope, self._owner
        if not (writer and running and owner.name):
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
        is_a_last_poll = self.request.kind == OTHER and is_finished_response(self.reply.body)
        if self.request.kind == CHAT or is_a_last_poll:
            for block in self.context.blocks:
                block.observe(self)

    def _trace(self, error: str | None) -> None:
        if self._scope is None or not self.is_traced:
            return
        request, first_token = self.request, self.answer.time_to_first_token
        has_answer = self.reply.body is not None and request.kind != EMBEDDINGS
        is_raw = request.kind in (OTHER, HTTP)
        response, events, _ = masked(self.reply) if has_answer else self.reply
        optional_fields = {
            "fixture": self._fixture,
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
            request=self._storable,
            response=response,
            answer=redact(str(self.answer), KEY_MARK) if has_answer and not is_raw else None,
            latency=round(time.monotonic() - self._started, 4),
            usage=self._usage_of(response),
            attempts=self.attempts,
            error=error,
            **{name: value for name, value in optional_fields.items() if value},
        )


def read_past_the_end() -> ModelError:
    headline = "this reply was recorded only as far as the app then read it, and now it reads on"
    fix = f"record the test again, with {option('record')} and without {option('missing-only')}"
    return ModelError(explain(headline, fix=fix), cause=headline)


def _described(error: BaseException) -> str:
    return redact(str(error)) or type(error).__name__


def _owner_of(running: scope.Scope | None, case_file: str | None) -> Owner:
    name = redact(running.owner) if running else None
    if not (running and name):
        return NOBODY
    return Owner(name, None, case_file) if running.test else Owner(None, name, case_file)
