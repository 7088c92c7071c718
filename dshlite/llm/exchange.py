"""The path of every model call, whether `Client`, the gateway or an app's own SDK makes it.

    exchange = Exchange(request)    # notes the running test, and masks a copy for storing
    if not exchange.play():         # a recording may answer; offline, a miss raises
        exchange.require_budget()
        reply = ...                 # the request goes out
        exchange.spend(reply)
        exchange.end(reply)         # for the recordings, the trace and the `capture()` blocks

`sending.py` takes these steps for our own requests, and `capture/traffic.py` for an app's. A call
that fails or is refused is a hidden error of its test, so that no app can swallow it.

`Exchange` is the whole path. The rest of the file serves it: its dealings with the recordings, and
the forms that a reply takes. It uses these words:

- The *owner* of a call is the test, fixture or import whose recordings it uses.
- A *block* is an open `with capture()`.
- A *fault* is what is stored of a call without a whole answer, and its `ending` says how it ended.
- A *failure* is the hidden error of such a call. It is *mended* if a later call gets the answer.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import Answer, tokens_in
from ..checks.result import explain
from ..dialects import raw, wire
from ..dialects.openai import as_events, texts_in, vectors_in
from ..dialects.shapes import Json, get, listed, usage_of
from ..errors import ConfigError, ModelError
from ..recordings import calls
from ..recordings.calls import CHAT, EMBEDDINGS, HTTP, MALFORMED, OPENAI, OTHER, RAW, Reply, Request
from ..redaction import KEY_MARK, redact, storable, storable_reply
from ..settings import option
from ..trace import scope
from . import session

if TYPE_CHECKING:  # a run without recordings does not load it
    from ..recordings.cassette import Cassette

__tracebackhide__ = True

_BYTES_PER_TOKEN = 4  # to keep a budget when the service reports no usage
_FILE_OR_LINK = r'(?:base64,|"(?:data|bytes)": ")([^"]+)|(https?://[^"]+)'
_numbers = count()


class Exchange:
    """One call. Make it in the caller's context; it may be ended from any thread."""

    # Whoever sends the request fills these in.
    url: str | None = None  # as the trace may show it
    latency: float | None = None  # if it is not the whole time that the exchange took
    time_to_first_token: float | None = None
    may_fail = False  # or else a failure that the app hides is an error

    _recorder: _Recorder | None = None  # in a run that has recordings
    _failure: scope.HiddenError | None = None

    def __init__(self, request: Request) -> None:
        # Masking comes first of all, so that no error quotes a credential.
        self._stored = request._replace(body=storable(request.body, request.dialect != RAW))
        self.request = request
        self.answer = Answer()
        self.attempts: list[Json] = []
        self.number = next(_numbers)  # the order in which calls began
        self._started = time.monotonic()

        self.session = session.current()
        self.session.has_seen_a_call = True
        self.context = scope.context()
        self._hidden = self.context.hidden
        self._trace_fields: Json = {"fixture": redact(self.context.fixture)}

    def play(self) -> Reply | None:
        """The recorded reply, if one is to be used. Offline, a miss raises.

        A whole answer ends the exchange. One with an `ending` is for the caller to act out.
        """
        cassette = self.session.cassette()
        if cassette is None:
            return None
        self._recorder = _Recorder(cassette, self._stored, self.context, self._hidden)
        played = self._recorder.play(self.session.roots)
        if played is None:
            return None
        model, reply, facts = played
        if model != self.request.model.name:  # an offline run may name none
            self.request = self.request.with_model(model)
            self._stored = self._stored.with_model(model)
        self._trace_fields.update(facts, recorded=True)
        self._hidden.has_played |= self.request.kind in (CHAT, EMBEDDINGS, OTHER)
        if not reply.ending:
            self.latency = 0.0
            self.end(reply)
        return reply

    def require_budget(self) -> None:
        try:
            if self._costs_tokens():
                self.session.budget.require_some_left()
        except ModelError:
            self._trace_fields["over_budget"] = True
            raise

    def spend(self, reply: Reply) -> None:
        if not self._costs_tokens():
            return
        tokens = tokens_in(self._usage_of(reply))
        if not tokens:
            said = "" if self.request.kind in (EMBEDDINGS, OTHER) else reply.body
            text = json.dumps([self._stored.body, said], ensure_ascii=False)
            tokens = len(text.encode("utf-8", "replace")) // _BYTES_PER_TOKEN
        self.session.budget.spend(tokens)

    def end(
        self, reply: Reply | None, error: BaseException | None = None, fault: Reply | None = None
    ) -> None:
        """End with what came, which after an `error` is at most the start of an answer.

        A `fault` says how a call without a whole answer ended, and is recorded in place of
        `reply`. Raises `ConfigError` if a whole answer cannot be recorded.
        """
        kind = self.request.kind
        if reply and kind != EMBEDDINGS:
            self.answer = self._answer_in(reply)
        if error is None:
            self._hidden.mend(self._questions)
        if self._recorder:
            outcome = fault or (reply if error is None else None)
            self._trace_fields |= self._recorder.keep(outcome, self._failure)
        self._trace(reply or Reply(None), error, fault)
        if reply and (kind == CHAT or (kind == OTHER and raw.is_finished_response(reply.body))):
            if self.context.scope:
                self.context.scope.note_reply(self.answer)
            for block in self.context.blocks:
                block.observe(self)

    # For a call that went wrong, one of these comes before `end`.

    def fail_the_test(self, error: Exception) -> None:
        """The call was not made, so the test has checked nothing, unless it expects `error`."""
        from ..trace.catching import catches_this

        self._hidden.add(error, catches_this(self._hidden, error))

    def fail_the_test_unless_mended(self, error: Exception) -> None:
        """The service has let the call down. An app may yet get its answer from a later call."""
        from ..trace.catching import catches_what_follows

        if self._failure:  # noted when the reply's head came, and now there is more to say
            self._failure.error = error
        elif not (self.may_fail or self.context.allows_errors):
            was_caught = catches_what_follows(self._hidden)
            self._failure = self._hidden.add(error, was_caught, self._questions())

    # The details of those steps

    def _costs_tokens(self) -> bool:
        is_free = self.request.kind == HTTP or "recorded" in self._trace_fields
        return self.session.budget.limit is not None and not is_free

    def _usage_of(self, reply: Reply) -> Json:
        return usage_of(get(reply.body, "json") if self.request.kind == OTHER else reply.body)

    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def _answer_in(self, reply: Reply) -> Answer:
        answer = wire.answer_of(self.request.dialect, reply.body)
        answer.request, answer.dialect = self.request.body, self.request.dialect
        answer.latency = self._seconds() if self.latency is None else self.latency
        answer.time_to_first_token = self.time_to_first_token
        return answer

    def _trace(self, reply: Reply, error: BaseException | None, fault: Reply | None) -> None:
        request, running = self._stored, self.context.scope
        if running is None:
            return
        has_answer = reply.body is not None and request.kind != EMBEDDINGS
        has_text = has_answer and request.kind not in (OTHER, HTTP)
        reply = storable_reply(reply) if has_answer else reply
        optional_fields = {
            "path": self.url and re.sub(r"^\w+://[^/]*", "", self.url).partition("?")[0],
            "default_model": request.model.is_default,
            "streams": request.streams,
            "stream": reply.events and calls.packed(reply.events),
            "time_to_first_token": round(self.answer.time_to_first_token or 0, 4),
            "fault": fault and calls.stored_fault(storable_reply(fault)),
            **self._trace_fields,
        }
        running.record(
            "call",
            kind=request.kind,
            dialect=request.dialect,
            model=request.model.name,
            url=self.url,
            request=request.body,
            response=reply.body,
            answer=redact(str(self.answer), KEY_MARK) if has_text else None,
            latency=round(self._seconds(), 4),
            usage=self._usage_of(reply),
            attempts=self.attempts,
            error=None if error is None else redact(str(error)) or type(error).__name__,
            **{name: value for name, value in optional_fields.items() if value},
        )

    def _questions(self) -> list[str]:
        """What the call asks, in terms that hold for a second model: a last user turn, or texts."""
        try:
            turns = wire.turns_of(self.request.dialect, self.request.body)
        except MALFORMED:
            turns = []
        asked = [turn.text for turn in turns if turn.role == "user"] or [repr(turns)]
        if self.request.kind == EMBEDDINGS:  # a text's vector is no answer to that text
            return [f"\0embed {text}" for text in asked]
        if "[image]" in asked[-1] or "[file]" in asked[-1]:
            return [repr([asked[-1], re.findall(_FILE_OR_LINK, json.dumps(self.request.body))])]
        return asked[-1:]


class _Recorder:
    """One call's dealings with the run's cassette: first `play`, and at its end `keep`."""

    _is_live = False
    _awaited: session.FixtureCall | None = None  # by others who set the same fixture up

    def __init__(
        self,
        cassette: Cassette,
        request: Request,
        context: scope.Context,
        hidden: scope.HiddenErrors,
    ) -> None:
        self._cassette, self._request = cassette, request
        self._context, self._hidden = context, hidden
        running = context.scope
        name, file = (running.owner, running.file) if running else (None, None)
        self._owner = cassette.owner_of(name, file, is_a_test=bool(running and running.test))
        if running and name and cassette.records:
            running.on_end.append(partial(self._end_owner, running))

    def play(self, roots: list[str] | None) -> tuple[str | None, Reply, Json] | None:
        """The model, the reply and facts for the trace; None if the call is to go out."""
        if earlier := self._reply_to_the_same_fixture():
            return self._request.model.name, earlier, {}
        played = self._cassette.play(self._request, self._owner, roots)
        self._is_live = played is None
        return played

    def keep(self, outcome: Reply | None, failure: scope.HiddenError | None) -> Json:
        """Store how a live call ended, if it got so far. Returns facts for the trace."""
        facts = self._store(outcome, failure) if outcome and self._is_live else {}
        if self._awaited:
            self._awaited.tell(outcome)
        return facts

    def _store(self, outcome: Reply, failure: scope.HiddenError | None) -> Json:
        ending = outcome.ending
        # With no verdict to wait for, a call that the app gave up is kept as it is.
        is_final = not ending or (ending in calls.GIVEN_UP and not self._owner.has_an_end)
        is_meant = self._context.allows_errors or ending == calls.LEFT

        def is_mended() -> bool:
            return is_final or bool(failure and failure.is_mended)

        try:
            return self._cassette.keep(self._request, outcome, self._owner, is_mended, is_meant)
        except ConfigError as error:  # the recording cannot be written
            if not ending:
                raise
            self._hidden.add(error)  # the app is to meet the call's own fault
            return {}

    def _reply_to_the_same_fixture(self) -> Reply | None:
        running, cassette = self._context.scope, self._cassette
        call = cassette.new_call(self._request, self._owner) if self._owner.fixture else None
        if not (running and call and call.owner.fixture):  # a vector is no fixture's own
            return None
        shared = session.FixtureCall(call, cassette.path, running)
        if earlier := shared.earlier_reply():
            cassette.share(self._owner)
        else:
            self._awaited = shared
        return earlier

    def _end_owner(self, running: scope.Scope, outcome: str) -> None:
        try:
            self._cassette.end(self._owner, outcome)
        except ConfigError as error:  # the recording cannot be written
            running.note("fault", str(error))


# A reply as the bytes that travel

FINAL = {"x-should-retry": "false"}  # or an SDK's retries would multiply ours
_NO_SERVICE = (401, 402, 403, 408, 429)
_STREAM_TYPES = tuple(wire.STREAM_TYPES.values())


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def content_type(self) -> str:
        types = (value for name, value in self.headers.items() if name.lower() == "content-type")
        return next(types, "application/json")


def parse_body(body: bytes) -> tuple[str, Any]:
    """A body's text, and its JSON or None."""
    text = body.decode("utf-8-sig", "replace")
    try:
        return text, json.loads(text)
    except MALFORMED:
        return text, None


def decode_reply(request: Request, as_sent: HttpReply) -> Reply:
    """What the service has said. Raises one of `MALFORMED` if that is no reply to `request`."""
    if request.dialect == RAW and not is_a_failure(request, as_sent.status):
        return Reply(raw.reply_of(*as_sent, with_all_headers=request.kind == HTTP))
    is_success = 200 <= as_sent.status < 300
    text, body = parse_body(as_sent.body)
    reply = Reply(body)
    is_labelled_a_stream = as_sent.content_type.lower().startswith(_STREAM_TYPES)
    # SDKs go by what they asked for, so a proxy may give a stream any type and not be noticed.
    if is_success and (is_labelled_a_stream or (request.streams and body is None)):
        events = list(wire.read_events(request.dialect, [as_sent.body], request.on_bedrock))
        reply = Reply(wire.assemble(request.dialect, events), events) if events else reply
    if not reply.body or request.dialect == RAW or not (is_success or is_blocked(request, reply)):
        raise ValueError(f"HTTP {as_sent.status}: {wire.service_message(text, body)}")
    require_readable(request, reply)
    return reply


def require_readable(request: Request, reply: Reply) -> None:
    """Raises one of `MALFORMED` unless `reply` has the shape of a reply to `request`."""
    if request.kind != EMBEDDINGS:
        has_a_choice = any(isinstance(first, dict) for first in listed(reply.body, "choices")[:1])
        if request.dialect == OPENAI and not has_a_choice and not wire.error_in(reply.body):
            raise ValueError("it has no choices")
        wire.answer_of(request.dialect, reply.body)
    elif request.dialect == OPENAI:
        vectors_in(reply.body, len(texts_in(request.body)))


def is_blocked(request: Request, reply: Reply) -> bool:
    """Whether a content filter has declined the prompt, which is a reply and not a fault."""
    return request.kind != EMBEDDINGS and wire.is_blocked_prompt(reply.body)


def is_a_failure(request: Request, status: int) -> bool:
    """A tool's 404 is data. But a recorded host may be a model too, whose key can expire."""
    if request.kind == HTTP:
        return status in _NO_SERVICE or status >= 500
    return status >= 300


def encode_reply(request: Request, reply: Reply) -> HttpReply:
    """The reply as a service would send it: as a stream if `request` asks for one."""
    if request.dialect == RAW:
        return HttpReply(reply.body["status"], reply.body["headers"], raw.bytes_of(reply.body))
    stream_type = wire.AWS_FRAMES if request.on_bedrock else wire.STREAM_TYPES[request.dialect]
    if request.streams and reply.events is not None:
        stream = wire.write_events(request.dialect, reply.events, request.on_bedrock)
        return HttpReply(200, {"Content-Type": stream_type}, stream)
    status = 400 if is_blocked(request, reply) else 200
    if request.streams and request.dialect == OPENAI and status == 200:
        return HttpReply(200, {"Content-Type": stream_type}, as_events(reply.body, request.body))
    return HttpReply(status, {}, json.dumps(reply.body).encode())


def error_reply(status: int, message: str, headers: Mapping[str, str] = FINAL) -> HttpReply:
    """An error of dshlite's own, in a form that every SDK quotes."""
    error = {"message": message, "type": "error", "code": None}
    body = {"error": error, "message": message}  # botocore reads the second
    return HttpReply(status, headers, json.dumps(body).encode())


# A call that ended without a whole answer

_NO_CONNECTION = "connect(?:or)?(?:dns)?error|newconnection|nameresolution|urlerror|cannot connect"


def ending_of(error: BaseException) -> str:
    """What a library's exception means."""
    if not isinstance(error, Exception):
        return calls.CANCELLED
    said = f"{type(error).__name__} {error}".lower()
    if re.search("timeout|timed out", said):
        return calls.TIMEOUT
    return calls.UNREACHABLE if re.search(_NO_CONNECTION, said) else calls.BROKEN


def fault_of(
    request: Request, ending: str, as_sent: HttpReply | None, start: Reply | None, **facts: Any
) -> Reply:
    """What is stored of a call with this ending. A stream's events stand for its body."""
    status, headers, body = as_sent or (0, {}, b"")
    headers = {name.lower(): value for name, value in headers.items()}
    events = start.events if start else None
    stored = raw.reply_of(status, headers, b"" if events else body, request.kind == HTTP)
    return Reply({**stored, **facts}, events, ending)


def encode_fault(request: Request, fault: Reply) -> HttpReply | None:
    """As much of the reply as had come, if any."""
    stored, events, _ = fault
    stream = events and wire.write_events(request.dialect, events, request.on_bedrock)
    headers = {**stored["headers"], "retry-after-ms": "1"}  # an SDK need not wait for us
    status = stored["status"]
    return HttpReply(status, headers, stream or raw.bytes_of(stored)) if status else None


def read_past_the_end() -> ModelError:
    headline = "this reply was recorded only as far as the app then read it, and now it reads on"
    fix = f"record the test again, with {option('record')} and without {option('missing-only')}"
    return ModelError(explain(headline, fix=fix), cause=headline)
