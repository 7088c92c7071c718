"""The path of every model call, whether `Client`, the gateway or an app's own SDK makes it.

1. An `Exchange` is made for the request. It notes the running test, and masks a copy for storing.
2. `play` asks the run's cassette for a recorded reply. Offline, a miss raises.
3. `require_budget` lets the call go out. `sending.py` sends our own requests. An app's go through
   its HTTP library, whose hook reports to an `AppExchange`.
4. `spend` counts the reply's tokens.
5. `end` gives the reply to the cassette, the trace and the open `capture()` blocks.

A call that fails or is refused is a hidden error of its test, so that no app can swallow it.
The file ends with the functions that turn a reply into the bytes that travel, and back.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import lru_cache
from itertools import count
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import ENDED_EARLY, Answer, tokens_in
from ..checks.result import explain
from ..dialects import raw, wire
from ..dialects.openai import as_events, texts_in, vectors_in
from ..dialects.shapes import Json, get, listed, usage_of
from ..errors import ConfigError, DshliteError, ModelError
from ..recordings import calls
from ..recordings.calls import CHAT, EMBEDDINGS, HTTP, MALFORMED, OPENAI, OTHER, RAW, Reply, Request
from ..redaction import KEY_MARK, keep_url_secrets, mark_keys, redact, storable
from ..settings import has_flags, option
from ..trace import scope
from . import session

if TYPE_CHECKING:  # a run without recordings does not load them
    from ..recordings.cassette import Cassette
    from ..recordings.matching import Recording

__tracebackhide__ = True

_BYTES_PER_TOKEN = 4  # to keep a budget when the service reports no usage
_FILE_OR_LINK = r'(?:base64,|"(?:data|bytes)": ")([^"]+)|(https?://[^"]+)'
_LARGEST_RAW_REPLY = 32 * 2**20
_numbers = count()


class Exchange:
    """One call. Make it in the caller's context; it may be ended from any thread."""

    def __init__(self, request: Request) -> None:
        self.request = request
        # First of all, so that no error quotes a credential.
        self._stored = request._replace(body=storable(request.body, request.dialect != RAW))
        self.number = next(_numbers)  # the order in which calls began
        self.session = session.current()
        self.session.has_seen_a_call = True
        self.context = scope.context()
        self.answer = Answer()
        self.url: str | None = None  # as the trace may show it
        self.attempts: list[Json] = []
        self.latency: float | None = None  # if it is not the whole time that the exchange took
        self.time_to_first_token: float | None = None
        self.may_fail = False  # or else a failure that the app hides is an error
        self._is_traced = True
        self._allows_errors = any(block.allows_errors for block in self.context.blocks)
        self._scope, self._hidden = self.context.scope, self.context.hidden
        self._failure: scope.HiddenError | None = None
        self._owners_name = self._scope.owner if self._scope else None
        is_a_fixtures = self._scope and not self._scope.test
        self._facts: Json = {"fixture": is_a_fixtures and redact(self._owners_name)}  # to trace
        self._recorder: Cassette | None = None  # that is to keep the reply
        self._tell_others: Callable[[Reply | None], None] | None = None
        self._started = time.monotonic()

    def play(self) -> Reply | None:
        """The recorded reply, if one is to be used. Offline, a miss raises.

        A whole answer ends the exchange. One with an `ending` is for the caller to act out.
        """
        cassette, running = self.session.cassette(), self._scope
        if cassette is None:
            return None
        file, is_a_test = (running.file, bool(running.test)) if running else (None, False)
        self._owner = cassette.owner_of(self._owners_name, file, is_a_test)
        if running and cassette.records and self._owner.name:
            running.on_end.append(lambda outcome: self._end_owner(cassette, running, outcome))
        reply = self._reply_to_the_same_fixture(cassette) or self._recorded(cassette)
        if reply is None:
            self._recorder = cassette
            return None
        self._facts["recorded"] = True
        self._hidden.has_played |= self.request.kind in (CHAT, EMBEDDINGS, OTHER)
        if not reply.ending:
            self.latency = 0.0
            self.end(reply)
        return reply

    def _recorded(self, cassette: Cassette) -> Reply | None:
        played = cassette.play(self._stored, self._owner, self.session.roots)
        if played is None:
            return None
        model, reply, facts = played
        if model != self.request.model.name:  # an offline run may name none
            self.request = self.request.with_model(model)
            self._stored = self._stored.with_model(model)
        self._facts.update(facts)
        return reply

    def _end_owner(self, cassette: Cassette, running: scope.Scope, outcome: str) -> None:
        try:
            cassette.end(self._owner, outcome)
        except ConfigError as error:  # the recording cannot be written
            running.record("note", level="fault", text=str(error))

    def _reply_to_the_same_fixture(self, cassette: Cassette) -> Reply | None:
        """What this call got when the run set the fixture up before, perhaps in another process."""
        running, owner = self._scope, self._owner
        if not (running and owner.fixture):
            return None
        call = cassette.new_call(self._stored, owner)
        if call.owner != owner:  # a vector, which is no fixture's own
            return None
        fixture, process = (cassette.path, owner), running.process_at_work()
        asked, made = (fixture, call.asked, self.request.streams), running.calls_made
        number = made[process, asked] = made.get((process, asked), 0) + 1
        shared = self.session.shared_replies()
        earlier: Recording | None = shared.claim(fixture, (asked, number), process)
        if earlier:
            cassette.share(owner)
            return earlier.reply_to(call)

        def tell_others(reply: Reply | None) -> None:
            if reply:
                call.reply = deepcopy(reply)  # a test may change its answer's `raw`
                shared.tell((asked, number), call)
            if owner.has_an_end:
                running.on_end.append(lambda outcome: shared.release(process, fixture))
            else:
                shared.release(process, fixture)

        self._tell_others = tell_others
        return None

    def require_budget(self) -> None:
        try:
            if self._costs_tokens():
                self.session.budget.require_some_left()
        except ModelError:
            self._facts["over_budget"] = True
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

    def _costs_tokens(self) -> bool:
        is_free = self.request.kind == HTTP or "recorded" in self._facts
        return self.session.budget.limit is not None and not is_free

    def _usage_of(self, reply: Reply) -> Json:
        return usage_of(get(reply.body, "json") if self.request.kind == OTHER else reply.body)

    def end(
        self, reply: Reply | None, error: BaseException | None = None, fault: Reply | None = None
    ) -> None:
        """End with what came, which after an `error` is at most the start of an answer.

        A `fault` says how a call without a whole answer ended, and is recorded in place of
        `reply`. Raises `ConfigError` if a whole answer cannot be recorded.
        """
        if reply and self.request.kind != EMBEDDINGS:
            self.answer = answer = wire.answer_of(self.request.dialect, reply.body)
            answer.request, answer.time_to_first_token = self.request.body, self.time_to_first_token
            answer.latency = self._seconds() if self.latency is None else self.latency
        if error is None:
            self._hidden.mend(self._questions)
        outcome = fault or (reply if error is None else None)
        if self._recorder and outcome:
            self._record(self._recorder, outcome)
        if self._tell_others:
            self._tell_others(outcome)
        if self._scope and self._is_traced:
            self._trace(self._scope, reply or Reply(None), error, fault)
        kind = self.request.kind
        if reply and (kind == CHAT or (kind == OTHER and raw.is_finished_response(reply.body))):
            for block in self.context.blocks:
                block.observe(self)

    def _record(self, cassette: Cassette, outcome: Reply) -> None:
        failure, ending = self._failure, outcome.ending
        # With no verdict to wait for, a call that the app gave up is kept as it is.
        is_final = not ending or (ending in calls.GIVEN_UP and not self._owner.has_an_end)

        def is_mended() -> bool:
            return is_final or bool(failure and failure.is_mended)

        is_meant = self._allows_errors or ending == calls.LEFT
        self._recorder = None
        try:
            self._facts |= cassette.keep(self._stored, outcome, self._owner, is_mended, is_meant)
        except ConfigError as error:
            if not ending:
                raise
            self._hidden.add(error)

    def _trace(
        self, running: scope.Scope, reply: Reply, error: BaseException | None, fault: Reply | None
    ) -> None:
        request = self._stored
        has_answer = reply.body is not None and request.kind != EMBEDDINGS
        has_text = has_answer and request.kind not in (OTHER, HTTP)
        reply = mark_keys(reply) if has_answer else reply
        optional_fields = {
            "path": self.url and re.sub(r"^\w+://[^/]*", "", self.url).partition("?")[0],
            "default_model": request.model.is_default,
            "streams": request.streams,
            "stream": reply.events and calls.packed(reply.events),
            "time_to_first_token": round(self.answer.time_to_first_token or 0, 4),
            "fault": fault and calls.stored_fault(mark_keys(fault)),
            **self._facts,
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

    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def summary(self) -> SimpleNamespace:
        """What a block needs of this exchange, for one in another process."""
        return SimpleNamespace(number=self.number, request=self.request, answer=self.answer)

    def fail_the_test(self, error: Exception) -> None:
        """The call was not made, so the test has checked nothing, unless it expects `error`."""
        from ..trace.catching import catches_this

        self._hidden.add(error, catches_this(self._hidden, error))

    def fail_the_test_unless_mended(self, error: Exception) -> None:
        """The service has let the call down. An app may yet get its answer from a later call."""
        from ..trace.catching import catches_what_follows

        if self._failure:  # noted when the reply's head came, and now there is more to say
            self._failure.error = error
        elif not (self.may_fail or self._allows_errors):
            was_caught = catches_what_follows(self._hidden)
            self._failure = self._hidden.add(error, was_caught, self._questions())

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


class AppExchange(Exchange):
    """The exchange of an app's own SDK, which `capture` sees as bytes and statuses.

    Call `begin`. If that gives no reply, send the request, and then call `finish` or `fail`.
    None of these raises into the app.
    """

    def __init__(self, request: Request, url: str) -> None:
        super().__init__(request)
        self.url = request.body["url"] if request.kind == HTTP else shown_url(url)
        self.fault: RecordedFault | None = None  # to act out, in place of sending the request
        self.may_fail = session.is_own_server(url)
        self._is_live = self.may_fail or self.session.allows(url)
        self._facts["captured"] = True
        self._is_traced = self.session.traces_apps
        if self._is_traced and self.session.keeps_a_trace and not self.session.has_traced_an_app:
            self.session.has_traced_an_app = True
            note = "the app's own prompts and answers are stored in the trace"
            way_out = f"; {option('no-capture')} leaves them out" if has_flags() else ""
            self.session.remark("note", note + way_out)

    def begin(self) -> HttpReply | None:
        try:
            played = None if self._is_live else self.play()
            if played and not played.ending:
                return encode_reply(self.request, played)
            self.fault = acted_out(self.request, played) if played else None
            self.require_budget()
        except DshliteError as error:
            return self.refuse(error)
        return None

    def refuse(self, error: Exception) -> HttpReply:
        """Answer with a 400, since an exception would make some SDKs try again."""
        self.end(None, error)
        self._hidden.add(error)
        return error_reply(400, str(error))

    def head(self, status: int) -> None:
        """An app need not read the body of an error, so its status alone must count."""
        if status >= 400 and _is_a_failure(self.request, status):
            self._count_as_failed(f"HTTP {status}", status)

    def first_bytes(self) -> None:
        if self.request.streams:
            self.time_to_first_token = self._seconds()

    def fail(self, error: BaseException) -> None:
        """End a call that got no reply, or none that can be decompressed."""
        if not self.attempts:  # or else it has ended already
            self._end_short(None, error, ending_of(error), None)

    def finish(self, as_sent: HttpReply, broken_by: BaseException | None, is_whole: bool) -> None:
        """End with the decompressed body, or as much of it as came."""
        if self.attempts:
            return
        request, self.latency = self.request, self._seconds()
        if request.dialect == RAW and len(as_sent.body) > _LARGEST_RAW_REPLY:
            problem = f"a reply from {self.url} is over {_LARGEST_RAW_REPLY >> 20} MB"
            self.session.advise("warning", f"{problem}, so it is neither traced nor recorded")
            self._note_attempt(as_sent.status, None)
            self.end(None, ValueError(problem))
            return
        try:
            reply = decode_reply(request, as_sent)
        except MALFORMED as error:
            if not (as_sent.body or is_whole):
                error.args = (f"HTTP {as_sent.status}, whose body the app did not read",)
            ending = calls.LEFT if as_sent.status < 300 and not is_whole else calls.ERROR
            ending = ending_of(broken_by) if broken_by else ending
            self._end_short(None, broken_by or error, ending, as_sent)
            return
        self.spend(reply)
        if reported := _error_in(request, reply):
            breakdown = ValueError(f"HTTP {as_sent.status} with an error: {reported.message}")
            self._end_short(reply, breakdown, calls.ERROR, as_sent)
        elif broken_by:
            self._end_short(reply, broken_by, ending_of(broken_by), as_sent)
        else:
            self._note_attempt(as_sent.status, None)
            was_left = not is_whole and _lacks_its_end(request, reply)
            fault = fault_of(request, calls.LEFT, as_sent, reply) if was_left else None
            try:
                self.end(reply, fault=fault)
            except DshliteError as error:  # the recording cannot be written
                self.refuse(error)

    def _end_short(
        self, start: Reply | None, error: BaseException, ending: str, as_sent: HttpReply | None
    ) -> None:
        status = as_sent.status if as_sent else None
        self._note_attempt(status, error)
        is_the_apps_choice = ending in calls.GIVEN_UP
        if not is_the_apps_choice and self.fault and self.fault.ending in calls.GIVEN_UP:
            self._hidden.add(read_past_the_end())
            self.end(start, error)
            return
        if not is_the_apps_choice:
            kind = "" if type(error) is ValueError else f"{type(error).__name__}: "  # else ours
            self._count_as_failed(f"{kind}{error}".rstrip(": "), status)
        waited = {"seconds": round(self._seconds(), 1)} if ending == calls.CANCELLED else {}
        self.end(start, error, fault_of(self.request, ending, as_sent, start, **waited))

    def _note_attempt(self, status: int | None, error: BaseException | None) -> None:
        seconds = round(self._seconds(), 4)
        self.attempts.append({"status": status, "error": error and str(error), "seconds": seconds})

    def _count_as_failed(self, problem: str, status: int | None) -> None:
        headline = f"the app's model call failed: {wire.quote(problem)}"
        fix = (
            "check the service and the key; if the test is about what the app does when its model "
            "fails, make the call inside capture(allow_errors=True)"
        )
        message = explain(headline, url=self.url, fix=fix)
        error = ModelError(message, status=status, attempts=1, cause=headline)
        self.fail_the_test_unless_mended(error)


@lru_cache(maxsize=64)
def shown_url(url: str) -> str:
    return keep_url_secrets(url).partition("?")[0]


def read_past_the_end() -> ModelError:
    headline = "this reply was recorded only as far as the app then read it, and now it reads on"
    fix = f"record the test again, with {option('record')} and without {option('missing-only')}"
    return ModelError(explain(headline, fix=fix), cause=headline)


# From bytes to a reply

_NO_CONNECTION = "connect(?:or)?(?:dns)?error|newconnection|nameresolution|urlerror|cannot connect"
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
    if request.dialect == RAW and not _is_a_failure(request, as_sent.status):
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


def _is_a_failure(request: Request, status: int) -> bool:
    """A tool's 404 is data. But a recorded host may be a model too, whose key can expire."""
    if request.kind == HTTP:
        return status in _NO_SERVICE or status >= 500
    return status >= 300


def _error_in(request: Request, reply: Reply) -> wire.ServiceError | None:
    if request.dialect == RAW:
        return raw.error_in_reply(reply.body, is_a_models=request.kind != HTTP)
    return None if is_blocked(request, reply) else wire.error_in(reply.body)


def _lacks_its_end(request: Request, reply: Reply) -> bool:
    """Of a reply that the app has left: whether more was to come. JSON that parses is whole."""
    if request.dialect == RAW:
        return "json" not in reply.body
    is_a_stream = reply.events is not None
    return is_a_stream and wire.answer_of(request.dialect, reply.body).finish_reason == ENDED_EARLY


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


# From a reply to bytes

FINAL = {"x-should-retry": "false"}  # or an SDK's retries would multiply ours
AS_RECORDED = "the connection failed when this call was recorded"


class RecordedFault(NamedTuple):
    """A call that ended without a whole answer, for a transport to act out."""

    reply: HttpReply | None  # as much of it as came
    ending: str
    seconds: float  # until then

    @property
    def is_unfinished(self) -> bool:
        return self.ending != calls.ERROR


def acted_out(request: Request, stored: Reply) -> RecordedFault:
    fault, events, ending = stored
    stream = events and wire.write_events(request.dialect, events, request.on_bedrock)
    body = stream or raw.bytes_of(fault)
    headers = {**fault["headers"], "retry-after-ms": "1"}  # an SDK need not wait for us
    reply = HttpReply(fault["status"], headers, body) if fault["status"] else None
    return RecordedFault(reply, str(ending), fault.get("seconds", 0))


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
