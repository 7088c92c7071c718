"""The path of every model call, whether `Client`, the gateway or an app's own SDK makes it.

Before the network come the recordings and the budget. After it come the budget, the recordings,
the trace, and the open `capture()` blocks. A call that fails is a hidden error of its test.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from functools import lru_cache
from itertools import count
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..answer import ENDED_EARLY, Answer, tokens_in
from ..checks.result import explain
from ..dialects import raw
from ..dialects.embeddings import texts_in, vectors_in
from ..dialects.faults import ServiceError, error_in, is_blocked_prompt
from ..dialects.openai_stream import as_events
from ..dialects.raw import is_finished_response
from ..dialects.shapes import Json, get, listed, usage_of
from ..dialects.wire import AWS_FRAMES, STREAM_TYPES, answer_of, read_events, turns_of, write_events
from ..errors import ConfigError, DshliteError, ModelError
from ..recordings.calls import (
    BROKEN,
    CANCELLED,
    CHAT,
    EMBEDDINGS,
    ERROR,
    GIVEN_UP,
    HTTP,
    LEFT,
    MALFORMED,
    NOBODY,
    OPENAI,
    OTHER,
    RAW,
    TIMEOUT,
    UNREACHABLE,
    Owner,
    Reply,
    Request,
    masked,
    packed,
    storable,
    stored_fault,
)
from ..redaction import KEY_MARK, copied, keep_url_secrets, redact
from ..switches import has_flags, option
from ..trace import following, scope
from ..trace.hidden import HiddenError
from . import session
from .http.faults import quote, service_message

if TYPE_CHECKING:  # a run without recordings does not load them
    from ..recordings.cassette import Writer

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
        from ..recordings.cassette import Failure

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
            "stream": events and packed(events),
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


_PROMPTS_ARE_STORED = "the app's own prompts and answers are stored in the trace"
_IF_IT_IS_MEANT = (
    "check the service and the key; if the test is about what the app does when its model fails, "
    "make the call inside capture(allow_errors=True)"
)
_LARGEST_RAW_REPLY = 32 * 2**20


class AppExchange:
    """Call `begin`. If that gives no reply, send the request, and then `finish` or `fail`."""

    def __init__(self, request: Request, url: str) -> None:
        self._exchange = exchange = Exchange(request)
        self.context = exchange.context
        self.fault: RecordedFault | None = None  # to act out, in place of sending the request
        exchange.url = request.body["url"] if request.kind == HTTP else shown_url(url)
        exchange.facts["captured"] = True
        exchange.is_traced = exchange.session.traces_apps
        if exchange.is_traced and exchange.session.keeps_a_trace:
            way_out = f"; {option('no-capture')} leaves them out" if has_flags() else ""
            exchange.session.remark("note", _PROMPTS_ARE_STORED + way_out)
        is_for_own_server = session.is_own_server(url)
        exchange.may_fail |= is_for_own_server
        self._is_live = is_for_own_server or exchange.session.allows(url)
        self._sent = time.monotonic()
        self._time_to_first_bytes: float | None = None
        self._has_ended = False

    def begin(self) -> HttpReply | None:
        exchange = self._exchange
        try:
            if not self._is_live and exchange.play():
                return encode_reply(exchange.request, exchange.reply)
            if exchange.recorded_fault:
                self.fault = acted_out(exchange.request, exchange.recorded_fault)
            exchange.require_budget()
        except DshliteError as error:
            return self.refuse(error)
        return None

    def refuse(self, error: Exception) -> HttpReply:
        """Answer with a 400, since an exception would make some SDKs try again."""
        self._exchange.fail(error)
        self._exchange.fail_the_test(error, is_raised=False)
        return error_reply(400, str(error))

    def head(self, status: int) -> None:
        """An app need not read the body of an error, so its status alone must count."""
        if status >= 400 and is_a_failure(self._exchange.request, status):
            self._count_as_failed(f"HTTP {status}", status)

    def first_bytes(self) -> None:
        if self._exchange.request.streams:
            self._time_to_first_bytes = time.monotonic() - self._sent

    def finish(self, as_sent: HttpReply, broken_by: BaseException | None, is_whole: bool) -> None:
        """End with the decoded body, or as much of it as came. This never raises into the app."""
        if self._has_ended:
            return
        exchange, latency = self._exchange, time.monotonic() - self._sent
        if exchange.request.dialect == RAW and len(as_sent.body) > _LARGEST_RAW_REPLY:
            problem = f"a reply from {exchange.url} is over {_LARGEST_RAW_REPLY >> 20} MB"
            exchange.session.advise("warning", f"{problem}, so it is neither traced nor recorded")
            self._has_ended = True
            exchange.fail(ValueError(problem))
            return
        try:
            reply = decode_reply(exchange.request, as_sent)
        except MALFORMED as error:
            was_left = as_sent.status < 300 and not is_whole
            if not (as_sent.body or is_whole):
                error.args = (f"HTTP {as_sent.status}, whose body the app did not read",)
            ending = ending_of(broken_by) if broken_by else LEFT if was_left else ERROR
            self._end_short(broken_by or error, ending, as_sent)
            exchange.fail(broken_by or error)
            return
        exchange.spend(reply)
        if reported := self._error_in(reply):
            breakdown = ValueError(f"HTTP {as_sent.status} with an error: {reported.message}")
            self._end_short(breakdown, ERROR, as_sent, reply.events)
            exchange.break_off(reply, breakdown)
        elif broken_by:
            self._end_short(broken_by, ending_of(broken_by), as_sent, reply.events)
            exchange.break_off(reply, broken_by)
        else:
            self._succeed(reply, as_sent, latency, is_whole)

    def fail(self, error: BaseException) -> None:
        """End a call that got no reply, or none that can be decoded."""
        if not self._has_ended:
            self._end_short(error, ending_of(error), None)
            self._exchange.fail(error)

    def _error_in(self, reply: Reply) -> ServiceError | None:
        request = self._exchange.request
        if request.dialect == RAW:
            return raw.error_in_reply(reply.body, is_a_models=request.kind != HTTP)
        return None if is_blocked(request, reply) else error_in(reply.body)

    def _succeed(self, reply: Reply, as_sent: HttpReply, latency: float, is_whole: bool) -> None:
        self._note_attempt(as_sent.status, None)
        if not is_whole and _lacks_its_end(self._exchange.request, reply):
            self._exchange.keep_fault(fault_of(self._exchange.request, LEFT, as_sent, reply.events))
        try:
            self._exchange.succeed(reply, latency, self._time_to_first_bytes)
        except DshliteError as error:  # the recording cannot be written
            self.refuse(error)

    def _end_short(
        self,
        error: BaseException,
        ending: str,
        as_sent: HttpReply | None,
        events: list[Any] | None = None,
    ) -> None:
        status = as_sent and as_sent.status
        self._note_attempt(status, error)
        is_the_apps_choice = ending in GIVEN_UP
        if not is_the_apps_choice and self.fault and self.fault.ending in GIVEN_UP:
            self._exchange.fail_the_test(read_past_the_end(), is_raised=False)
            return
        if not is_the_apps_choice:
            kind = "" if type(error) is ValueError else f"{type(error).__name__}: "  # else ours
            self._count_as_failed(f"{kind}{error}".rstrip(": "), status)
        waited = {"seconds": round(time.monotonic() - self._sent, 1)} if ending == CANCELLED else {}
        request = self._exchange.request
        self._exchange.keep_fault(fault_of(request, ending, as_sent, events, **waited))

    def _note_attempt(self, status: int | None, error: BaseException | None) -> None:
        self._has_ended = True
        seconds = round(time.monotonic() - self._sent, 4)
        attempt = {"status": status, "error": error and str(error), "seconds": seconds}
        self._exchange.attempts.append(attempt)

    def _count_as_failed(self, problem: str, status: int | None) -> None:
        headline = f"the app's model call failed: {quote(problem)}"
        message = explain(headline, url=self._exchange.url, fix=_IF_IT_IS_MEANT)
        error = ModelError(message, status=status, attempts=1, cause=headline)
        self._exchange.fail_the_test_unless_mended(error)


def _lacks_its_end(request: Request, reply: Reply) -> bool:
    """Of a reply that the app has left: whether more was to come. JSON that parses is whole."""
    if request.dialect == RAW:
        return "json" not in reply.body
    if reply.events is None:
        return False
    return answer_of(request.dialect, reply.body).finish_reason == ENDED_EARLY


@lru_cache(maxsize=64)
def shown_url(url: str) -> str:
    return keep_url_secrets(url).partition("?")[0]


FINAL = {"x-should-retry": "false"}  # or an SDK's retries would multiply ours
AS_RECORDED = "the connection failed when this call was recorded"
_NO_CONNECTION = "connect(?:or)?(?:dns)?error|newconnection|nameresolution|urlerror|cannot connect"
_NO_SERVICE = (401, 402, 403, 408, 429)


class HttpReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def content_type(self) -> str:
        types = (value for name, value in self.headers.items() if name.lower() == "content-type")
        return next(types, "application/json")

    @property
    def is_labelled_a_stream(self) -> bool:
        return self.content_type.lower().startswith(tuple(STREAM_TYPES.values()))


class RecordedFault(NamedTuple):
    """A call that ended without a whole answer, for a transport to act out."""

    reply: HttpReply | None  # as much of it as came
    ending: str
    seconds: float  # until then

    @property
    def is_unfinished(self) -> bool:
        return self.ending != ERROR


def fault_of(
    request: Request,
    ending: str,
    as_sent: HttpReply | None,
    events: list[Any] | None = None,
    **facts: Any,
) -> Reply:
    """What is stored of a call with this ending. A stream's events stand for its body."""
    status, headers, body = as_sent or (0, {}, b"")
    headers = {name.lower(): value for name, value in headers.items()}
    stored = raw.reply_of(status, headers, b"" if events else body, request.kind == HTTP)
    return Reply({**stored, **facts}, events or None, ending)


def acted_out(request: Request, stored: Reply) -> RecordedFault:
    if stored.events:
        body = write_events(request.dialect, stored.events, request.on_bedrock)
    else:
        body = raw.bytes_of(stored.body)
    headers = {**stored.body["headers"], "retry-after-ms": "1"}  # an SDK need not wait for us
    reply = HttpReply(stored.body["status"], headers, body) if stored.body["status"] else None
    return RecordedFault(reply, str(stored.ending), stored.body.get("seconds", 0))


def ending_of(error: BaseException) -> str:
    """What a library's exception means."""
    if not isinstance(error, Exception):
        return CANCELLED
    said = f"{type(error).__name__} {error}".lower()
    if re.search("timeout|timed out", said):
        return TIMEOUT
    return UNREACHABLE if re.search(_NO_CONNECTION, said) else BROKEN


def encode_request(body: Json) -> bytes:
    try:
        text = json.dumps(body, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"a request must be plain JSON data: {error}") from None
    return text.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape


def encode_reply(request: Request, reply: Reply) -> HttpReply:
    """The reply as a service would send it: as a stream if `request` asks for one."""
    if request.dialect == RAW:
        return HttpReply(reply.body["status"], reply.body["headers"], raw.bytes_of(reply.body))
    as_stream = {
        "Content-Type": AWS_FRAMES if request.on_bedrock else STREAM_TYPES[request.dialect]
    }
    if request.streams and reply.events is not None:
        stream = write_events(request.dialect, reply.events, request.on_bedrock)
        return HttpReply(200, as_stream, stream)
    if is_blocked(request, reply):
        return HttpReply(400, {}, json.dumps(reply.body).encode())
    if request.streams and request.dialect == OPENAI:
        return HttpReply(200, as_stream, as_events(reply.body, request.body))
    return HttpReply(200, {}, json.dumps(reply.body).encode())


def error_reply(status: int, message: str, headers: Mapping[str, str] = FINAL) -> HttpReply:
    """An error of dshlite's own, in a form that every SDK quotes."""
    error = {"message": message, "type": "error", "code": None}
    body = {"error": error, "message": message}  # botocore reads the second
    return HttpReply(status, headers, json.dumps(body).encode())


def parse_body(body: bytes) -> tuple[str, Any]:
    """A body's text, and its JSON or None."""
    text = body.decode("utf-8-sig", "replace")
    try:
        return text, json.loads(text)
    except MALFORMED:
        return text, None


def decode_reply(request: Request, as_sent: HttpReply) -> Reply:
    """What an app has been told. Raises one of `MALFORMED` if that is no reply to `request`."""
    is_success = 200 <= as_sent.status < 300
    text, body = parse_body(as_sent.body)
    if request.dialect == RAW and not is_a_failure(request, as_sent.status):
        return Reply(raw.reply_of(*as_sent, with_all_headers=request.kind == HTTP))
    reply = Reply(body)
    # SDKs go by what they asked for, so a proxy may give a stream any type and not be noticed.
    if is_success and (as_sent.is_labelled_a_stream or (request.streams and body is None)):
        events = list(read_events(request.dialect, [as_sent.body], request.on_bedrock))
        reply = Reply.of_stream(request.dialect, events) if events else reply
    if not reply.body or request.dialect == RAW or not (is_success or is_blocked(request, reply)):
        raise ValueError(f"HTTP {as_sent.status}: {service_message(text, body)}")
    require_readable(request, reply)
    return reply


def is_a_failure(request: Request, status: int) -> bool:
    """A tool's 404 is data. But a recorded host may be a model too, whose key can expire."""
    if request.kind == HTTP:
        return status in _NO_SERVICE or status >= 500
    return status >= 300


def is_blocked(request: Request, reply: Reply) -> bool:
    """Whether a content filter has declined the prompt, which is a reply and not a fault."""
    return request.kind != EMBEDDINGS and is_blocked_prompt(reply.body)


def require_readable(request: Request, reply: Reply) -> None:
    """Raises one of `MALFORMED` unless `reply` has the shape of a reply to `request`."""
    if request.is_for_vectors:
        vectors_in(reply.body, len(texts_in(request.body)))
    elif request.kind != EMBEDDINGS:
        choices = listed(reply.body, "choices")
        has_a_choice = bool(choices) and isinstance(choices[0], dict)
        if request.dialect == OPENAI and not has_a_choice and not error_in(reply.body):
            raise ValueError("it has no choices")
        answer_of(request.dialect, reply.body)
