"""What all the calls of one run share. Every run imports this, so it stays light."""

from __future__ import annotations

import atexit
import os
import re
import sys
from _thread import RLock, allocate_lock
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Optional, Union
from zlib import crc32

from ..errors import ConfigError, ModelError
from ..redaction import keep_url_secrets, redact
from ..switches import is_on, option
from ..trace import scope
from ..trace.scope import Context
from . import link
from .settings import setting

if TYPE_CHECKING:  # a run without recordings does not load them
    from ..recordings.calls import Owner
    from ..recordings.cassette import Player, Writer

Place = Union[str, os.PathLike[str], None]
_Places = tuple[Optional[str], Optional[str]]  # DSH_RECORD and DSH_OFFLINE


class _Recordings:
    def __init__(self, player: Player | None = None, writer: Writer | None = None) -> None:
        self.player = player
        self.writer = writer

    def identify(self, owner: Owner, file: str | None) -> Owner:
        user = self.player or self.writer
        return user.library.identify(owner, file) if user else owner


class Session:
    def __init__(
        self,
        record: Place = None,
        offline: Place = None,
        *,
        missing_only: bool = False,
        ignore: Iterable[str] = (),
        allow_hosts: Iterable[str] = (),
        record_hosts: Iterable[str] = (),
        case_file: str | None = None,
        traces_apps: bool = True,
        threads: int | None = None,
        token_budget: int | None = None,
        replay: Iterable[dict[str, Any]] = (),
        is_another_runners: bool = False,
    ) -> None:
        self.record = record and os.path.abspath(record)  # a test may change directory
        self.offline = offline and os.path.abspath(offline)
        self.case_file = case_file
        self._roots: list[str] | None = [os.path.abspath(os.sep)]
        self.traces_apps = traces_apps  # or else only a `capture()` block sees their calls
        self.keeps_a_trace = True
        self.threads = threads
        self.budget: Any = Budget(token_budget)
        self.variables = checksum_of_variables()
        if (parent := _parent_of_this_run()) and parent.budget >= 0:
            self.budget = _OfTheParent(_budget, limit=parent.budget)
        self.replay = list(replay)
        self.vectors: dict[Any, Any] = {}  # so that each text is embedded once a run
        self.has_seen_a_call = False
        self.has_had_an_error = False  # in any test or fixture
        self.lock = RLock()
        self.allowed_hosts = _hosts(allow_hosts, "DSH_ALLOW_HOSTS", "allow-host")
        self._recorded_hosts = _hosts(record_hosts, "DSH_RECORD_HOSTS", "record-host")
        self._missing_only = missing_only or bool(record and is_on("DSH_MISSING_ONLY"))
        rules_in_environment = (setting("DSH_IGNORE") or "").splitlines()
        self._ignore = list(ignore) or [rule for rule in rules_in_environment if rule]
        self._is_another_runners = is_another_runners
        self._recordings: _Recordings | ConfigError | None = None
        self._remarks: set[str] = set()
        self._shared: SharedReplies | None = None

    @property
    def is_offline(self) -> bool:
        return bool(self.offline)

    def recordings(self) -> _Recordings:
        """The player and the writer, opened at first use. Raises `ConfigError` if that fails."""
        with self.lock:
            if self._recordings is None:
                try:
                    self._recordings = self._open_recordings()
                except ConfigError as error:
                    self._recordings = error
        if isinstance(self._recordings, ConfigError):
            raise ConfigError(str(self._recordings))  # a raised error holds one test's traceback
        return self._recordings

    def allows(self, url: str) -> bool:
        """Whether `url` is on a host that is never recorded, played or refused."""
        return bool(self.allowed_hosts) and Host.of(url).is_among(self.allowed_hosts)

    def records_host(self, host: Host) -> bool:
        """Whether every request to it is stored or played: by an option, or as it was before."""
        if not (self.record or self.offline):
            return False
        with suppress(ConfigError):  # which the first model call reports
            self.recordings()
        return host.is_among(self._recorded_hosts)

    def run_only(self, roots: Iterable[str] | None) -> None:
        """Every test in these folders and files is run. With None, some tests are left out."""
        self._roots = None if roots is None else [os.path.realpath(root) for root in roots]
        if self._writer:
            self._writer.roots = self._roots

    def shared_replies(self) -> Any:

        if _parent_of_this_run():
            return _OfTheParent(_shared_replies)
        with self.lock:
            self._shared = self._shared or SharedReplies()
        return self._shared

    def start_over(self, test: str, file: str | None) -> None:
        """A runner is about to repeat this test, and its last attempt is the one that counts."""
        from ..recordings.calls import Owner

        recordings = self.recordings()
        owner = recordings.identify(Owner(redact(test)), file)
        if recordings.player:
            recordings.player.library.start_over(owner)
        elif recordings.writer:
            recordings.writer.start_over(owner)

    def remark(self, level: str, text: str) -> None:
        """Add a note to the run's reports, once."""
        if text in self._remarks:
            return
        self._remarks.add(text)
        if running := scope.current():
            running.record("note", level=level, text=text)

    def advise(self, level: str, text: str) -> None:
        """Add a note that is also printed under another runner, which shows no report."""
        if self._is_another_runners and text not in self._remarks:
            print(f"\ndshlite: {redact(text)}", file=sys.__stderr__)
        self.remark(level, text)

    def warning_if_idle(self) -> str | None:
        """What to tell a user whose options for model calls have had nothing to act on."""
        given = {"record": self.record, "offline": self.offline}
        options = [option(name) for name, place in given.items() if place]
        if self.budget.limit is not None:
            options.append(option("token-budget"))
        if self.has_seen_a_call or not options:
            return None
        return (
            f"this run saw no model call, so {' and '.join(options)} had no effect; calls over "
            "gRPC or a WebSocket, or from a program that is not Python, are not seen and may have "
            "reached the service"
        )

    def settle_recordings(self, is_complete: bool) -> None:
        """Call this as the run ends. `is_complete` says that it was not cut short."""
        if self._writer:
            self._writer.settle(is_complete and not self.has_had_an_error)

    def save_recordings(self) -> None:
        if self._writer:
            self._writer.flush()

    @property
    def _writer(self) -> Writer | None:
        """None unless this run records, and has opened its recordings."""
        return self._recordings.writer if isinstance(self._recordings, _Recordings) else None

    def _open_recordings(self) -> _Recordings:
        if self.record and self.offline:
            raise ConfigError(
                "a run cannot both record and be offline; "
                f"drop {option('record')} or {option('offline')}, and check the DSH_* variables"
            )
        if self.offline:
            from ..recordings.cassette import Player

            player = Player(self.offline, self.case_file)
            self._recorded_hosts.update(map(Host.of, player.library.tool_urls()))
            return _Recordings(player=player)
        if self.record:
            from ..recordings.cassette import Writer

            writer = Writer(
                self.record, self.case_file, self._ignore, self._missing_only, self.advise
            )
            writer.roots = self._roots
            self._recorded_hosts.update(map(Host.of, writer.library.tool_urls()))
            return _Recordings(writer=writer)
        return _Recordings()


class _OfTheParent:
    """Stands for a part of the parent's session, which all the workers of one run share."""

    def __init__(self, part: Callable[[], Any], **attributes: Any) -> None:
        self._part = part
        vars(self).update(attributes)

    def __getattr__(self, method: str) -> Any:
        return partial(link.call, _use, self._part, method)


def _use(part: Callable[[], Any], method: str, *arguments: Any) -> Any:
    return getattr(part(), method)(*arguments)


def _budget() -> Any:
    return current().budget


def _shared_replies() -> Any:
    return current().shared_replies()


def _parent_of_this_run() -> link.Parent | None:
    """The parent, if this process runs tests for it, as a worker of xdist's or Django's does."""
    return link.parent if link.parent and not link.parent.has_owner else None


def checksum_of_variables() -> int:
    places = setting("DSH_RECORD"), setting("DSH_OFFLINE")
    return crc32(ascii(places).encode()) if any(places) else 0


def is_the_parents() -> bool:
    """Whether a call made here is the business of the run that started this process.

    It is, unless this process has a test of its own running, or was given recordings of its own.
    """
    parent = link.parent
    if parent is None or checksum_of_variables() not in (0, parent.variables):
        return False
    running = scope.current()
    if not (running and running.process == os.getpid()):
        return True
    would_escape = not (current().record or current().offline)
    return would_escape and bool(parent.records or parent.is_offline)


def _hosts(given: Iterable[str], variable: str, name: str) -> set[Host]:
    return parse_hosts(given, option(name)) | parse_hosts([setting(variable) or ""], variable)


_entered: list[Session] = []
_of_environment: dict[_Places, Session] = {}  # the latest one only
_held: dict[_Places, Session] = {}
_lock = RLock()


def current() -> Session:
    """The run's session; outside one, what DSH_RECORD and DSH_OFFLINE ask for."""
    for innermost in _entered[-1:]:
        return innermost
    places = setting("DSH_RECORD"), setting("DSH_OFFLINE")
    for held_places, held in _held.items():
        if places in (held_places, (None, None)):
            return held
    with _lock:
        if places not in _of_environment:
            _save_all()
            _of_environment.clear()
            _of_environment[places] = Session(*places, is_another_runners=True)
        return _of_environment[places]


def hold_settings() -> None:
    """Keep to the variables as they are now, also in a test that clears the environment."""
    current()
    _held.update(_of_environment)


link.on_departure.append(lambda process: current().shared_replies().release(process))


@atexit.register
def _save_all() -> None:
    for each in (*_held.values(), *_of_environment.values()):
        each.save_recordings()


@contextmanager
def session(*, record: Place = None, offline: Place = None, **options: Any) -> Iterator[Session]:
    """Apply a run's options, which are those of `Session`, to the calls of every thread.

    `replay` is one test's call records, whose models and parameters then override the clients'.
    """
    if not record and not offline:
        record, offline = setting("DSH_RECORD"), setting("DSH_OFFLINE")
    entered = Session(record, offline, **options)
    entered.recordings()  # a bad place stops the run before any test does
    _entered.append(entered)
    try:
        yield entered
    finally:
        _entered.remove(entered)
        entered.save_recordings()
        _close_connections()


def _close_connections() -> None:
    transport: Any = sys.modules.get(f"{__package__}.http.transport")
    if hasattr(transport, "close_connections"):  # loaded only if the run used the network
        transport.close_connections()


class Budget:
    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self._spent = 0
        self._lock = allocate_lock()

    def spend(self, tokens: int) -> None:
        with self._lock:
            self._spent += tokens

    def require_some_left(self) -> None:
        if self.limit is not None and self._spent >= self.limit:
            headline = f"the token budget of {self.limit:,} is spent, so this call was not made"
            fix = f"raise {option('token-budget')}, or select fewer tests"
            raise ModelError(f"{headline}\n  fix: {fix}", cause=headline)


_LONGEST_WAIT = 600  # seconds


class SharedReplies:
    def __init__(self) -> None:
        import threading

        self._replies: dict[Hashable, Any] = {}
        self._asking: dict[Hashable, int] = {}  # the process that makes each fixture's calls now
        self._changed = threading.Condition()

    def claim(self, fixture: Hashable, call: Hashable, process: int) -> Any:
        """The reply that this call has had before. With None, it is this process's turn to ask."""

        def may_go_on() -> bool:
            return call in self._replies or self._asking.get(fixture, process) == process

        with self._changed:
            self._changed.wait_for(may_go_on, _LONGEST_WAIT)
            if call not in self._replies:
                self._asking[fixture] = process
            return self._replies.get(call)

    def tell(self, call: Hashable, reply: Any) -> None:
        with self._changed:
            self._replies[call] = reply
            self._changed.notify_all()

    def release(self, process: int, fixture: Hashable = None) -> None:
        """That process has finished with this fixture, or with None, has gone."""
        with self._changed:
            for each, asking in list(self._asking.items()):
                if asking == process and fixture in (None, each):
                    del self._asking[each]
            self._changed.notify_all()


_HOST_AND_PORT = r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::(?P<port>\d{1,5}))?"
_LOOPBACK = r"(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?"
_DOTLESS_NAME = r"(?!\d+$|0x)[\w-]+"  # a bare number is an IP address
_MOST_EARLY_FILES = 256

# The descriptor and the address of each socket that was bound while capture was on, by its port.
_bound: dict[int, dict[int, str]] = {}
_of_children: dict[int, dict[int, str]] = {}  # the same, with a process for each descriptor


class Host(NamedTuple):
    name: str
    port: int | None  # None stands for every port

    @classmethod
    def of(cls, url: str) -> Host:
        from urllib.parse import urlsplit

        parts = urlsplit(url)
        usual_port = 443 if parts.scheme in ("https", "wss") else 80
        return cls((parts.hostname or "").rstrip("."), parts.port or usual_port)

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return name if self.port in (None, 80, 443) else f"{name}:{self.port}"

    def is_among(self, hosts: set[Host]) -> bool:
        return self in hosts or Host(self.name, None) in hosts

    @property
    def is_loopback(self) -> bool:
        return re.fullmatch(_LOOPBACK, self.name) is not None

    @property
    def is_nearby(self) -> bool:
        """On this machine, or a container beside it, such as `qdrant`."""
        return self.is_loopback or re.fullmatch(_DOTLESS_NAME, self.name) is not None

    @property
    def is_served_by_this_run(self) -> bool:
        for descriptor, address in list(_bound.get(self.port or 0, {}).items()):
            if _listens(descriptor, self.port) and self._leads_to(address):
                return True
        if any(map(self._leads_to, list(_of_children.get(self.port or 0, {}).values()))):
            return True
        is_a_worker = link.parent and not link.parent.has_owner
        with suppress(link.ParentGone):
            return bool(is_a_worker and self.is_loopback and link.call(_is_served, self))
        return False

    def _leads_to(self, address: str) -> bool:
        from socket import gethostname

        return self.is_loopback or self.name in (address, gethostname().lower())


def parse_hosts(given: Iterable[str], option: str) -> set[Host]:
    """Each item may list several, with commas or spaces between them."""
    hosts = set()
    for text in " ".join(given).replace(",", " ").split():
        found = re.fullmatch(_HOST_AND_PORT, text.lower())
        if not found:
            raise ConfigError(
                f"{option} takes HOST or HOST:PORT, such as search.example.com or localhost:8000, "
                f"with no scheme, path or wildcard; not {keep_url_secrets(text)!r}"
            )
        port = int(found["port"]) if found["port"] else None
        hosts.add(Host(found["v6"] or found["name"].rstrip("."), port))
    return hosts


def note_bound(bound: Any) -> None:
    """Remember a socket by its descriptor, since TLS and uvloop take that from the object."""
    address = bound.getsockname()
    if isinstance(address, tuple) and isinstance(address[1], int):
        _bound.setdefault(address[1], {})[bound.fileno()] = address[0]


def note_listening() -> None:
    """Remember the sockets that were bound before we were there to see it."""
    for descriptor in range(_MOST_EARLY_FILES):
        with _borrowed(descriptor) as bound:
            if bound:
                note_bound(bound)


def note_childs(process: int, address: str, port: int) -> None:
    """A child listens on this port. It is taken to do so until it ends."""
    _of_children.setdefault(port, {})[process] = address


def _forget_child(process: int) -> None:
    for addresses in list(_of_children.values()):
        addresses.pop(process, None)


link.on_departure.append(_forget_child)


def _is_served(host: Host) -> bool:
    return host.is_served_by_this_run


def serves_any_port() -> bool:
    return bool(_bound or _of_children or link.parent)


def _listens(descriptor: int, port: int | None) -> bool:
    """A test often binds a port only to find a free one, and closes it again."""
    from _socket import SO_ACCEPTCONN, SOL_SOCKET

    with _borrowed(descriptor) as bound:
        if not bound or bound.getsockname()[1:2] != (port,):
            return False
        with suppress(OSError):  # macOS does not say
            return bool(bound.getsockopt(SOL_SOCKET, SO_ACCEPTCONN))
        return True


@contextmanager
def _borrowed(descriptor: int) -> Iterator[Any]:
    """The socket behind a descriptor, or None if that is closed or is another kind of file."""
    import _socket

    try:
        borrowed = _socket.socket(fileno=descriptor)
    except OSError:
        yield None
        return
    try:
        yield borrowed
    finally:
        borrowed.detach()


# True while a call that has its exchange is being sent, so that no hook counts it again.
is_counted: ContextVar[bool] = ContextVar("dshlite_counted", default=False)


@contextmanager
def counted() -> Iterator[None]:
    token = is_counted.set(True)
    try:
        yield
    finally:
        is_counted.reset(token)


class Callers:
    """Who has sent each request that is on its way to a gateway."""

    def __init__(self) -> None:
        from ..trace.following import this_caller

        self._opener = this_caller()
        self._by_body: dict[str, deque[Context]] = {}

    def expect(self, body: dict[str, Any]) -> None:
        from ..trace.following import this_caller

        self._by_body.setdefault(repr(body), deque()).append(this_caller())

    def of(self, body: dict[str, Any]) -> Context:
        """If `capture` did not see the request leave, it is put down to the gateway's opener."""
        try:
            return self._by_body[repr(body)].popleft()
        except LookupError:
            return self._opener


# The servers that are running, by the path of their URL. Only a gateway has callers.
servers: dict[str, Callers | None] = {}


def server_at(url: str) -> str | None:
    """The path of the running FakeModel or gateway that `url` points to, if any."""
    return next((path for path in list(servers) if path in url), None)


def is_own_server(url: str) -> bool:
    """Whether `url` points to a server of this run: one of those, or the app's own."""
    return server_at(url) is not None or Host.of(url).is_served_by_this_run
