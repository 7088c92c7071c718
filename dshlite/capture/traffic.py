"""What becomes of each HTTP request: it passes untouched, is answered here, or is tapped.

Every hook has one shape. It puts the request in plain terms, and then does this:

    with traffic.intercepted(request) as (playback, tap):
        response = made_up(playback) if playback else send(request)
    return tapped(response, tap) if tap else response

Offline, a request is judged by its target, in this order:

1. One for an allowed host, or for a server of this run, goes through.
2. A model call is played, or is a miss.
3. So is a request to a host that was recorded.
4. One that only reads, or that stays near this machine, goes through.
5. Anything else is refused, so that no list of services has to be complete.
"""

from __future__ import annotations

import gc
import io
import json
import re
import sys
import time
import zlib
from _thread import get_ident
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..answer import ENDED_EARLY
from ..checks.result import explain
from ..dialects import raw, wire
from ..errors import ConfigError, DshliteError, ModelError
from ..llm import link, session
from ..llm.exchange import (
    Exchange,
    HttpReply,
    decode_reply,
    encode_fault,
    encode_reply,
    ending_of,
    error_reply,
    fault_of,
    is_a_failure,
    is_blocked,
    read_past_the_end,
)
from ..llm.session import Host
from ..recordings import calls
from ..recordings.calls import BROKEN, CANCELLED, RAW, TIMEOUT, UNREACHABLE, Model, Reply, Request
from ..redaction import keep_credentials_secret, keep_variables_in_it_secret, mask_url_secrets
from ..settings import has_flags, option
from ..trace import scope
from . import dummy_keys
from .children import RemoteTap
from .hooks import HOOKS

Headers = list[tuple[str, str]]

_LARGEST_STREAMED_BODY = 64 * 2**20  # a larger one is not read into memory
_LARGEST_RAW_REPLY = 32 * 2**20
_READING = ("GET", "HEAD")
# How a connection fails in playing each ending. With any other, it breaks.
_FAILURES = {calls.ERROR: None, TIMEOUT: TIMEOUT, CANCELLED: TIMEOUT, UNREACHABLE: UNREACHABLE}
AS_RECORDED = "the connection failed when this call was recorded"


class HttpRequest(NamedTuple):
    """A request in plain terms, whichever library carries it."""

    method: str
    url: str  # of its target, also if it goes through a proxy
    headers: Headers
    body: bytes | None = None  # None if it is a stream that has not been read
    is_for_unix_socket: bool = False

    @property
    def has_a_models_path(self) -> bool:
        return wire.is_model_path(self.method, urlsplit(self.url).path)

    @property
    def sends_data_away(self) -> bool:
        is_nearby = self.is_for_unix_socket or Host.of(self.url).is_nearby
        return self.method not in _READING and not is_nearby

    def header(self, name: str) -> str:
        return ",".join(value for field, value in self.headers if field.lower() == name)

    def plain_body(self) -> bytes:
        with suppress(Exception):  # wrongly compressed
            return _decompressed(self.body or b"", self.header("content-encoding"))
        return self.body or b""


class Playback(NamedTuple):
    """What a hook acts out in place of sending: a reply, a failure, or both in turn."""

    reply: HttpReply | None
    failure: str | None = None  # TIMEOUT, UNREACHABLE or BROKEN
    patience: float = 0  # seconds to wait first, for an app that gave up here when it was recorded

    @classmethod
    def of(cls, request: Request, fault: Reply) -> Playback:
        failure = _FAILURES.get(str(fault.ending), BROKEN)
        patience = 2 * fault.body.get("seconds", 0) + 2 if fault.ending == CANCELLED else 0
        return cls(encode_fault(request, fault), failure, patience)

    async def await_cancellation(self) -> None:
        if self.patience and (asyncio := _running_asyncio()):
            await asyncio.sleep(self.patience)


def is_watching() -> bool:
    """Whether a hook should look at the request that it has been given."""
    return bool(HOOKS.users or HOOKS.are_permanent) and not session.is_counted.get()


def needs_body(request: HttpRequest) -> bool:
    """Whether a body that is a stream must be read, to tell what the request is or to store it."""
    if session.is_the_parents():
        return bool(_ask_the_parent(needs_body, request))
    size = request.header("content-length")
    if size.isdecimal() and int(size) > _LARGEST_STREAMED_BODY:
        return False
    run, content_type = session.current(), request.header("content-type")
    # JSON is not always labelled so, but a run that stores nothing should not hold up an upload.
    may_be_json = "json" in content_type or bool(run.record or run.offline)
    if request.method == "POST" and may_be_json and "multipart" not in content_type:
        return True
    return run.records_host(Host.of(request.url)) or request.has_a_models_path


def intercepted(
    request: HttpRequest | None,
) -> AbstractContextManager[tuple[Playback | None, Tap | None]]:
    """Send the request in this block, unless there is a playback. None stands for one to let be."""
    outcome = _outcome(request) if request else None
    if isinstance(outcome, Tap):
        return _tapping(outcome)
    return nullcontext((outcome and Playback(outcome), None))  # it leaves exceptions untouched


@contextmanager
def _tapping(tap: Tap) -> Iterator[tuple[Playback | None, Tap]]:
    try:
        with session.counted():  # also when urllib3 tries again by itself
            yield tap.playback, tap
    except BaseException as error:
        tap.fail(error)
        raise


def guard(request: HttpRequest, library: str | None = None, remedy: str = "") -> None:
    """Raise unless a request that we can neither answer nor tap may go out.

    With the name of its `library`, a model call that goes unseen is never passed over in silence.
    """
    if session.is_the_parents():
        if library or request.sends_data_away:
            _ask_the_parent(guard, request, library, remedy)
        return
    run = session.current()
    is_barred = HOOKS.users and run.is_offline and not _goes_through(request)
    if library:
        problem = f"dshlite cannot capture calls made with {library}"
        headline = f"{problem}, so one to {Host.of(request.url)} was not made"
        error = ConfigError(explain(headline, fix=remedy))
        if _would_leak_a_dummy(request):
            raise error
        if HOOKS.users and request.has_a_models_path:
            if is_barred or scope.context().blocks:
                _refuse_call(request, error)
                raise error
            run.advise("warning", f"{problem}; {remedy}")
    if is_barred and request.sends_data_away:
        raise ConnectionRefusedError(_refused(request))


# Deciding


def _outcome(request: HttpRequest) -> Tap | HttpReply | None:
    """A tap for a call that goes out, or the reply to give; None lets the request pass."""
    gateway = session.servers.get(session.server_at(request.url) or "")
    if session.is_the_parents() and not gateway:
        return _outcome_in_the_parent(request)
    run, leaks = session.current(), _would_leak_a_dummy(request)
    if not HOOKS.users or (leaks and not run.is_offline):
        return _held_back(request) if leaks else None  # from a client of an earlier run
    call = _as_model_call(request)
    if call:
        mask_url_secrets(request.url)
    elif _goes_through(request):
        return None
    elif run.records_host(Host.of(request.url)):
        call = _as_tool_call(request)
    if not call:
        return _unrecorded(request, leaks)
    keep_credentials_secret(request.headers)
    if gateway:  # which makes the exchange itself
        gateway.expect(call.body)
        return None
    if request.body is None:
        return None if _goes_through(request) else _too_large(request)
    return _AppExchange(call, request.url).start()


def _unrecorded(request: HttpRequest, leaks_a_dummy: bool) -> HttpReply | None:
    """Refuse a request that no recording is for, or else let it pass and name its host."""
    run, host = session.current(), Host.of(request.url)
    if run.is_offline and request.sends_data_away:
        return error_reply(400, _refused(request))
    if leaks_a_dummy:
        return _held_back(request)
    if run.is_offline and not request.is_for_unix_socket:
        run.advise("note" if host.is_nearby else "warning", f"this offline run contacted {host}")
    elif run.record and request.sends_data_away:
        problem = f"an offline run will refuse a {request.method} to {host}"
        run.advise("warning", f"{problem}; {_ways_on(request)}")
    return None


def _ask_the_parent(function: Callable[..., Any], request: HttpRequest, *others: Any) -> Any:
    """A child that outlives its run is on its own, but if that was offline it sends nothing."""
    try:
        return link.call(function, request, *others)
    except link.ParentGone:
        if link.parent and link.parent.is_offline and request.method not in _READING:
            raise
        return None


def _outcome_in_the_parent(request: HttpRequest) -> Tap | HttpReply | None:
    outcome: RemoteTap | HttpReply | None = _ask_the_parent(_outcome_for_a_child, request)
    if not isinstance(outcome, RemoteTap):
        return outcome
    if outcome.playback and not _running_asyncio():
        time.sleep(outcome.playback.patience)  # this process was killed then, as by a timeout
    return Tap(outcome, scope.Context(None, scope.context().blocks))


def _outcome_for_a_child(request: HttpRequest) -> RemoteTap | HttpReply | None:
    outcome = _outcome(request)
    return RemoteTap(outcome) if isinstance(outcome, Tap) else outcome


def _goes_through(request: HttpRequest) -> bool:
    return session.current().allows(request.url) or session.is_own_server(request.url)


def _would_leak_a_dummy(request: HttpRequest) -> bool:
    if not dummy_keys.were_given:
        return False
    dummy, head = dummy_keys.DUMMY, f"{request.url} {request.headers}"
    holds_one = dummy in head or dummy.encode() in (request.body or b"")
    return holds_one and not _goes_through(request)


def _as_model_call(request: HttpRequest) -> Request | None:
    has_a_models_path = request.has_a_models_path
    if not (has_a_models_path or request.method == "POST"):
        return None
    data = request.plain_body()
    body: Any = None
    if has_a_models_path or b'"model"' in data:
        with suppress(ValueError, RecursionError):
            body = json.loads(data)
    route = wire.recognise(request.method, urlsplit(request.url).path, body)
    if route is None:
        return None
    if route.dialect == RAW:
        body = _described(request, with_host=False)
    model = Model(route.model)
    return Request(route.kind, body, model, route.dialect, route.streams, route.on_bedrock)


def _as_tool_call(request: HttpRequest) -> Request | None:
    keep_variables_in_it_secret(f"{request.url} {request.plain_body().decode('latin-1')}")
    described = _described(request, with_host=True)
    is_a_login = raw.is_token_exchange(described)
    return None if is_a_login else Request(calls.HTTP, described, Model(None), RAW)


def _described(request: HttpRequest, with_host: bool) -> dict[str, Any]:
    content_type, body = request.header("content-type"), request.plain_body()
    return raw.request_of(request.method, request.url, content_type, body, with_host=with_host)


def _too_large(request: HttpRequest) -> HttpReply | None:
    run = session.current()
    problem = f"a request to {_shown(request.url)} is too large to be recorded"
    if run.is_offline:
        fix = "replace that call with a mock, or leave its test out of offline runs"
        return _refuse_call(request, ModelError(explain(problem, fix=fix), cause=problem))
    if run.record:
        run.advise("warning", f"{problem}, so an offline run refuses it")
    return None


def _refuse_call(request: HttpRequest, error: DshliteError) -> HttpReply:
    """Keep a call from the network although its body is not known."""
    return _AppExchange(Request(calls.CHAT, {}, Model(None)), request.url).refuse(error)


def _refused(request: HttpRequest) -> str:
    """Note a request that an offline run does not send, and return what to tell the app."""
    ways_on = _ways_on(request)
    problem = f"offline, a {request.method} to {Host.of(request.url)} was refused"
    session.current().advise("warning", f"{problem}; {ways_on}")
    headline = f"{problem}, and no model call was played, so the answer may be only a fallback"
    scope.context().hidden.note_refusal(ModelError(explain(headline, fix=ways_on), cause=headline))
    return f"dshlite: {problem}; {ways_on}"


def _ways_on(request: HttpRequest) -> str:
    host = str(Host.of(request.url))
    allow = f"{option('allow-host', host)} to let it through"
    if _as_tool_call(request) is None:
        return f"a login is never recorded, so mock it, or give {allow}"
    return f"record with {option('record-host', host)} to play it, or give {allow}"


def _held_back(request: HttpRequest) -> HttpReply:
    host = Host.of(request.url)
    message = f"a request to {host} was not sent, as it held an offline run's dummy key"
    session.current().remark("note", message)
    return error_reply(400, message)


# Tapping

_collecting_thread: int | None = None


class Tap:
    """Passes a copy of a reply to its exchange while the app reads it, and ends that just once."""

    cancellation: BaseException | None = None  # which is the call's end, unless the app reads on
    has_begun = has_been_read = False

    def __init__(self, exchange: _AppExchange | RemoteTap, caller: scope.Context) -> None:
        self._exchange, self._caller = exchange, caller
        self.playback: Playback | None = exchange.playback

    def fail(self, error: BaseException) -> None:
        """No reply has come."""
        self._exchange.fail(error)

    def begin(self, status: int, headers: Headers, is_decoded: bool, is_chunked: bool) -> None:
        """The reply's head has come. The library may decompress the body, or leave it in chunks."""
        self.has_begun = True
        self._exchange.begin(status, headers, is_decoded, is_chunked)
        # An app need not read a reply to its end, nor close it. Its test or block then does.
        scope.open_replies[self] = self._caller
        if _note_collection not in gc.callbacks:
            gc.callbacks.append(_note_collection)

    def add(self, piece: bytes) -> None:
        if piece and self in scope.open_replies:
            self._exchange.add(piece)
            self.has_been_read = True

    def finish(self, broken_by: BaseException | None = None, is_whole: bool = False) -> None:
        """The body has come whole, or the app has left it, or the connection has broken."""
        # The garbage collector may run inside one of our locks, so then the test's end does this.
        if _collecting_thread != get_ident() and scope.open_replies.pop(self, False):
            self._exchange.finish(broken_by or (None if is_whole else self.cancellation), is_whole)


class _AppExchange(Exchange):
    """The exchange of an app's own SDK, which is seen as bytes. It never raises into the app."""

    playback: Playback | None = None  # of a call that failed when it was recorded
    _was_given_up = False  # by the app, when it was recorded

    def __init__(self, request: Request, url: str) -> None:
        super().__init__(request)
        self.url = request.body["url"] if request.kind == calls.HTTP else _shown(url)
        self.may_fail = session.is_own_server(url)
        self._goes_through = self.may_fail or self.session.allows(url)
        self._pieces: list[bytes] = []
        self._trace_fields["captured"] = True
        # Git ignores `.dshlite/`, but a place of the user's choice may well be shared.
        run, stored = self.session, "the app's own prompts and answers are stored in the"
        if run.record:
            run.remark("note", f"{stored} recordings")
        elif run.traces_apps and run.has_a_named_trace:
            way_out = f"; {option('no-capture')} leaves them out" if has_flags() else ""
            run.remark("note", f"{stored} trace{'' if run.is_offline else way_out}")

    def start(self) -> Tap | HttpReply:
        """The reply to give the app, or a tap for the one that is to come."""
        try:
            played = None if self._goes_through else self.play()
            if played and not played.ending:
                return encode_reply(self.request, played)
            if played:
                self.playback = Playback.of(self.request, played)
                self._was_given_up = played.ending in calls.GIVEN_UP
            self.require_budget()
        except DshliteError as error:
            return self.refuse(error)
        return Tap(self, self.context)

    def refuse(self, error: Exception) -> HttpReply:
        """Answer with a 400, since an exception would make some SDKs try again."""
        self.end(None, error)
        self._hidden.add(error)
        return error_reply(400, str(error))

    def fail(self, error: BaseException) -> None:
        self._end_short(error, ending_of(error))

    def begin(self, status: int, headers: Headers, is_decoded: bool, is_chunked: bool) -> None:
        self._status, self._is_decoded, self._is_chunked = status, is_decoded, is_chunked
        self._headers = {name.lower(): value for name, value in headers}
        # An app need not read the body of an error, so its status alone must count.
        if status >= 400 and is_a_failure(self.request, status):
            self._count_as_failed(f"HTTP {status}", status)

    def add(self, piece: bytes) -> None:
        if self.request.streams and not self._pieces:
            self.time_to_first_token = self._seconds()
        self._pieces.append(piece)

    def finish(self, broken_by: BaseException | None, is_whole: bool) -> None:
        self.latency = self._seconds()
        body = b"".join(self._pieces)
        is_whole = is_whole or self._headers.get("content-length") == str(len(body))
        try:
            if self._is_chunked:
                body = _without_chunk_marks(body)
            if not self._is_decoded:
                body = _decompressed(body, self._headers.get("content-encoding", ""))
        except Exception as error:  # each compression library has its own kind
            self.fail(error)
            return
        if self.request.dialect == RAW and len(body) > _LARGEST_RAW_REPLY:
            problem = f"a reply from {self.url} is over {_LARGEST_RAW_REPLY >> 20} MB"
            self.session.advise("warning", f"{problem}, so it is neither traced nor recorded")
            self._note_attempt(self._status, None)
            self.end(None, ValueError(problem))
        else:
            self._read(HttpReply(self._status, self._headers, body), broken_by, is_whole)

    def _read(self, as_sent: HttpReply, broken_by: BaseException | None, is_whole: bool) -> None:
        request = self.request
        try:
            reply = decode_reply(request, as_sent)
        except calls.MALFORMED as error:
            if not (as_sent.body or is_whole):
                error.args = (f"HTTP {as_sent.status}, whose body the app did not read",)
            ending = calls.LEFT if as_sent.status < 300 and not is_whole else calls.ERROR
            ending = ending_of(broken_by) if broken_by else ending
            self._end_short(broken_by or error, ending, as_sent)
            return
        self.spend(reply)
        if reported := _error_in(request, reply):
            breakdown = ValueError(f"HTTP {as_sent.status} with an error: {reported.message}")
            self._end_short(breakdown, calls.ERROR, as_sent, reply)
        elif broken_by:
            self._end_short(broken_by, ending_of(broken_by), as_sent, reply)
        else:
            self._note_attempt(as_sent.status, None)
            was_left = not is_whole and _lacks_its_end(request, reply)
            fault = fault_of(request, calls.LEFT, as_sent, reply) if was_left else None
            try:
                self.end(reply, fault=fault)
            except DshliteError as error:  # the recording cannot be written
                self.refuse(error)

    def _end_short(
        self,
        error: BaseException,
        ending: str,
        as_sent: HttpReply | None = None,
        start: Reply | None = None,  # of an answer
    ) -> None:
        status = as_sent.status if as_sent else None
        self._note_attempt(status, error)
        if ending not in calls.GIVEN_UP:  # so it is no choice of the app's
            if self._was_given_up:
                self._hidden.add(read_past_the_end())
                self.end(start, error)
                return
            kind = "" if type(error) is ValueError else f"{type(error).__name__}: "  # else ours
            self._count_as_failed(f"{kind}{error}".rstrip(": "), status)
        waited = {"seconds": round(self._seconds(), 1)} if ending == CANCELLED else {}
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

    def _trace(self, reply: Reply, error: BaseException | None, fault: Reply | None) -> None:
        if self.session.traces_apps:
            super()._trace(reply, error, fault)


def _error_in(request: Request, reply: Reply) -> wire.ServiceError | None:
    if request.dialect == RAW:
        return raw.error_in_reply(reply.body, is_a_models=request.kind != calls.HTTP)
    return None if is_blocked(request, reply) else wire.error_in(reply.body)


def _lacks_its_end(request: Request, reply: Reply) -> bool:
    """Of a reply that the app has left: whether more was to come. JSON that parses is whole."""
    if request.dialect == RAW:
        return "json" not in reply.body
    is_a_stream = reply.events is not None
    return is_a_stream and wire.answer_of(request.dialect, reply.body).finish_reason == ENDED_EARLY


def _shown(url: str) -> str:
    return mask_url_secrets(url).partition("?")[0]


def _note_collection(phase: str, details: Any) -> None:
    global _collecting_thread
    _collecting_thread = get_ident() if phase == "start" else None


def _running_asyncio() -> Any:
    """The module, if one of its loops is running on this thread. Trio's is another kind."""
    asyncio = sys.modules.get("asyncio")
    return asyncio if asyncio and asyncio._get_running_loop() else None


# The forms in which requests and replies travel


def joined_url(scheme: str, host: str, port: int | None, target: str) -> str:
    if not target.startswith("/"):  # a request to a proxy holds the whole URL
        return target
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    is_usual = port in (None, {"http": 80, "https": 443}.get(scheme))
    return f"{scheme}://{host}{target}" if is_usual else f"{scheme}://{host}:{port}{target}"


def as_text(headers: Iterable[tuple[Any, Any]]) -> Headers:
    """Headers as plain text, whichever way a library holds them."""

    def text(value: object) -> str:
        return value.decode("latin-1") if isinstance(value, bytes) else str(value)

    return [(text(name), text(value)) for name, value in headers]


def headers_of(reply: HttpReply) -> Headers:
    others = [field for field in reply.headers.items() if field[0].lower() != "content-type"]
    return [("Content-Type", reply.content_type), *others]


def pieces_of(reply: HttpReply) -> list[bytes]:
    """A stream's events one by one, as they came live: an app may parse each piece alone."""
    if "event-stream" in reply.content_type:
        return re.split(rb"(?<=\n\n)(?=.)", reply.body)
    return reply.body.splitlines(keepends=True) if "ndjson" in reply.content_type else [reply.body]


def _without_chunk_marks(framed: bytes) -> bytes:
    """The body within chunked framing, as far as it has come."""
    source, chunks = io.BytesIO(framed), []
    while size := int(source.readline().partition(b";")[0].strip() or b"0", 16):
        chunks.append(source.read(size))
        source.readline()
    return b"".join(chunks)


def _decompressed(body: bytes, encodings: str) -> bytes:
    """Undo a Content-Encoding. A body that stops early gives what it holds so far."""
    # Like the HTTP libraries, take any other name to mean no encoding.
    for encoding in reversed(encodings.lower().replace(",", " ").split()):
        if encoding in ("gzip", "x-gzip", "deflate"):
            try:
                body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body)  # either header
            except zlib.error:  # some servers send "deflate" without one
                body = zlib.decompressobj(-zlib.MAX_WBITS).decompress(body)
        elif encoding == "br":
            body = _loaded(encoding, "brotli", "brotlicffi").Decompressor().process(body)
        elif encoding == "zstd":
            body = b"".join(_zstd_frames(body))
    return body


def _zstd_frames(body: bytes) -> Iterator[bytes]:
    library = _loaded("zstd", "compression.zstd", "backports.zstd", "zstandard")
    while body:
        reader = library.ZstdDecompressor()
        if library.__name__ == "zstandard":
            reader = reader.decompressobj()
        yield reader.decompress(body)
        body = reader.unused_data


def _loaded(encoding: str, *libraries: str) -> Any:
    """An HTTP library accepts an encoding only if one of these is installed."""
    for library in libraries:
        with suppress(ImportError):
            return import_module(library)
    raise ValueError(f"the body is compressed with {encoding}, which no installed library reads")
