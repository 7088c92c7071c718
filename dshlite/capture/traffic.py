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
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..checks.result import explain
from ..dialects import raw
from ..dialects.wire import is_model_path, recognise
from ..errors import ConfigError, DshliteError, ModelError
from ..llm import link, session
from ..llm.exchange import AppExchange, HttpReply, error_reply, shown_url
from ..llm.session import Host
from ..recordings import calls
from ..recordings.calls import BROKEN, CANCELLED, RAW, TIMEOUT, UNREACHABLE, Model, Request
from ..redaction import keep_credentials_secret, keep_url_secrets
from ..settings import option
from ..trace import scope
from . import dummy_keys
from .hooks import HOOKS

Headers = list[tuple[str, str]]

_LARGEST_STREAMED_BODY = 64 * 2**20  # a larger one is not read into memory
_READING = ("GET", "HEAD")


class HttpRequest(NamedTuple):
    """A request in plain terms, whichever library carries it."""

    method: str
    url: str  # of its target, also if it goes through a proxy
    headers: Headers
    body: bytes | None = None  # None if it is a stream that has not been read
    is_for_unix_socket: bool = False

    @property
    def has_a_models_path(self) -> bool:
        return is_model_path(self.method, urlsplit(self.url).path)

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


@contextmanager
def intercepted(request: HttpRequest | None) -> Iterator[tuple[Playback | None, Tap | None]]:
    """Send the request in this block, unless there is a playback. None stands for one to let be."""
    outcome = _outcome(request) if request else None
    if not isinstance(outcome, Tap):
        yield outcome and Playback(outcome), None
        return
    if isinstance(outcome, _ChildsTap) and outcome.playback and not _running_asyncio():
        time.sleep(outcome.playback.patience)  # this process was killed then, as by a timeout
    try:
        with session.counted():  # also when urllib3 tries again by itself
            yield outcome.playback, outcome
    except BaseException as error:
        outcome.fail(error)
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
        outcome: Tap | HttpReply | None = _ask_the_parent(_outcome_for_a_child, request)
        return outcome
    run, leaks = session.current(), _would_leak_a_dummy(request)
    if not HOOKS.users or (leaks and not run.is_offline):
        return _held_back(request) if leaks else None  # from a client of an earlier run
    call = _as_model_call(request)
    if call:
        keep_url_secrets(request.url)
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
    exchange = AppExchange(call, request.url)
    return exchange.begin() or Tap(exchange)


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


def _outcome_for_a_child(request: HttpRequest) -> Tap | HttpReply | None:
    outcome = _outcome(request)
    return _ChildsTap(outcome) if isinstance(outcome, Tap) else outcome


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
    route = recognise(request.method, urlsplit(request.url).path, body)
    if route is None:
        return None
    if route.dialect == RAW:
        body = _described(request, with_host=False)
    model = Model(route.model)
    return Request(route.kind, body, model, route.dialect, route.streams, route.on_bedrock)


def _as_tool_call(request: HttpRequest) -> Request | None:
    described = _described(request, with_host=True)
    is_a_login = raw.is_token_exchange(described)
    return None if is_a_login else Request(calls.HTTP, described, Model(None), RAW)


def _described(request: HttpRequest, with_host: bool) -> dict[str, Any]:
    content_type, body = request.header("content-type"), request.plain_body()
    return raw.request_of(request.method, request.url, content_type, body, with_host=with_host)


def _too_large(request: HttpRequest) -> HttpReply | None:
    run = session.current()
    problem = f"a request to {shown_url(request.url)} is too large to be recorded"
    if run.is_offline:
        fix = "replace that call with a mock, or leave its test out of offline runs"
        return _refuse_call(request, ModelError(explain(problem, fix=fix), cause=problem))
    if run.record:
        run.advise("warning", f"{problem}, so an offline run refuses it")
    return None


def _refuse_call(request: HttpRequest, error: DshliteError) -> HttpReply:
    """Keep a call from the network although its body is not known."""
    return AppExchange(Request(calls.CHAT, {}, Model(None)), request.url).refuse(error)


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
_of_children: dict[tuple[int, int], Tap] = {}  # by the process, and a number
_numbers = count()


class Tap:
    """Copies a reply while the app reads it, and hands it to the exchange when the app is done."""

    playback: Playback | None = None  # of a call that failed when it was recorded
    cancellation: BaseException | None = None  # which is the call's end, unless the app reads on
    has_been_read = False
    _status = 0  # until the reply's head has come

    def __init__(self, exchange: AppExchange) -> None:
        self._exchange = exchange
        self._pieces: list[bytes] = []
        if fault := exchange.fault:
            failures = {TIMEOUT: TIMEOUT, CANCELLED: TIMEOUT, UNREACHABLE: UNREACHABLE}
            failure = failures.get(fault.ending, BROKEN) if fault.is_unfinished else None
            patience = 2 * fault.seconds + 2 if fault.ending == CANCELLED else 0
            self.playback = Playback(fault.reply, failure, patience)

    def fail(self, error: BaseException) -> None:
        """No reply has come."""
        self._exchange.fail(error)

    def begin(self, status: int, headers: Headers, is_decoded: bool, is_chunked: bool) -> None:
        """The reply's head has come. The library may decompress the body, or leave it in chunks."""
        self._status, self._is_decoded, self._is_chunked = status, is_decoded, is_chunked
        self._headers = {name.lower(): value for name, value in headers}
        self._exchange.head(status)
        self._await_end(self._exchange.context)

    def add(self, piece: bytes) -> None:
        if piece and self in scope.open_replies:
            self._keep(piece)
            self.has_been_read = True

    def finish(self, broken_by: BaseException | None = None, is_whole: bool = False) -> None:
        """The body has come whole, or the app has left it, or the connection has broken."""
        # The garbage collector may run inside one of our locks, so then the test's end does this.
        if _collecting_thread != get_ident() and scope.open_replies.pop(self, False):
            self._hand_over(broken_by or (None if is_whole else self.cancellation), is_whole)

    def _await_end(self, caller: scope.Context) -> None:
        """An app need not read a reply to its end, nor close it. Its test or block then does."""
        scope.open_replies[self] = caller
        if _note_collection not in gc.callbacks:
            gc.callbacks.append(_note_collection)

    def _keep(self, piece: bytes) -> None:
        if not self._pieces:
            self._exchange.first_bytes()
        self._pieces.append(piece)

    def _hand_over(self, broken_by: BaseException | None, is_whole: bool) -> None:
        body, headers = b"".join(self._pieces), self._headers
        is_whole = is_whole or headers.get("content-length") == str(len(body))
        try:
            if self._is_chunked:
                body = _without_chunk_marks(body)
            if not self._is_decoded:
                body = _decompressed(body, headers.get("content-encoding", ""))
        except Exception as error:  # each compression library has its own kind
            self._exchange.fail(error)
        else:
            self._exchange.finish(HttpReply(self._status, headers, body), broken_by, is_whole)


class _ChildsTap(Tap):
    """Is made in the parent and sent to a child, where it passes each step on to the parent's tap.

    So the parent has each piece before the child's app does, however that child then ends.
    """

    def __init__(self, tap: Tap) -> None:
        self.playback, served = tap.playback, scope.child.get()
        self._key = (served.process if served else 0, next(_numbers))
        _of_children[self._key] = tap

    def fail(self, error: BaseException) -> None:
        self._tell("fail", _portable(error))

    def begin(self, status: int, headers: Headers, is_decoded: bool, is_chunked: bool) -> None:
        self._await_end(scope.Context(None, scope.context().blocks))
        self._tell("begin", status, headers, is_decoded, is_chunked)

    def _keep(self, piece: bytes) -> None:
        self._tell("add", bytes(piece))

    def _hand_over(self, broken_by: BaseException | None, is_whole: bool) -> None:
        self._tell("finish", broken_by and _portable(broken_by), is_whole)

    def _tell(self, step: str, *arguments: Any) -> None:
        with suppress(link.ParentGone):
            link.call(_take_step, self._key, step, *arguments)


def _take_step(key: tuple[int, int], step: str, *arguments: Any) -> None:
    tap = _of_children.pop(key, None) if step in ("finish", "fail") else _of_children.get(key)
    if tap:
        getattr(tap, step)(*arguments)


def _portable(error: BaseException) -> BaseException:
    """The parent may lack the library whose exception this is."""
    if not isinstance(error, Exception):
        return KeyboardInterrupt(type(error).__name__)  # the call was cancelled
    return ValueError(f"{type(error).__name__}: {error}")


def _finish_calls_of(process: int) -> None:
    for key, tap in _of_children.copy().items():
        if key[0] == process and tap._status:
            _take_step(key, "finish")
        elif key[0] == process:
            _take_step(key, "fail", KeyboardInterrupt("the process ended"))


link.on_departure.append(_finish_calls_of)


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


def _without_chunk_marks(wire: bytes) -> bytes:
    """The body within chunked framing, as far as it has come."""
    source, chunks = io.BytesIO(wire), []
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
