"""What all the calls of one run share: its options, cassette and budget, and its own servers.

Every run imports this, so it stays light.
"""

from __future__ import annotations

import atexit
import os
import re
import sys
from _thread import RLock
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Union
from zlib import crc32

from ..errors import ConfigError, ModelError
from ..redaction import mask_url_secrets, redact
from ..settings import is_on, option, setting
from ..trace import scope
from . import link

if TYPE_CHECKING:  # a run without recordings does not load them
    from ..recordings.calls import Reply
    from ..recordings.cassette import Cassette
    from ..recordings.matching import Recording

Place = Union[str, os.PathLike[str], None]

_entered: list[Session] = []
_latest: Session | None = None  # that the variables have asked for
_held: Session | None = None
_lock = RLock()


@contextmanager
def session(*, record: Place = None, offline: Place = None, **options: Any) -> Iterator[Session]:
    """Apply a run's options, which are those of `Session`, to the calls of every thread."""
    entered = Session(*((record, offline) if record or offline else _places()), **options)
    entered.cassette()  # a bad place stops the run before any test does
    _entered.append(entered)
    try:
        yield entered
    finally:
        _entered.remove(entered)
        entered.save_recordings()
        transport: Any = sys.modules.get(f"{__package__}.transport")
        if hasattr(transport, "close_connections"):  # loaded only if the run used the network
            transport.close_connections()


def current() -> Session:
    """The run's session; outside one, what DSH_RECORD and DSH_OFFLINE ask for."""
    global _latest
    for innermost in _entered[-1:]:
        return innermost
    places = _places()
    if _held and places in (_held.places, (None, None)):
        return _held
    with _lock:
        if not _latest or _latest.places != places:
            _save_all()
            _latest = Session(*places, is_another_runners=True)
        return _latest


def hold_settings() -> None:
    """Keep to the variables as they are now, also in a test that clears the environment."""
    global _held
    if not _entered:
        _held = current()


def _places() -> tuple[str | None, str | None]:
    return setting("DSH_RECORD"), setting("DSH_OFFLINE")


@atexit.register
def _save_all() -> None:
    for run in filter(None, [*_entered, _latest, _held]):
        run.save_recordings()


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
        trace: str | None = None,  # if the user named one
        traces_apps: bool = True,  # or else only a `capture()` block sees their calls
        threads: int | None = None,
        token_budget: int | None = None,
        replay: Iterable[dict[str, Any]] = (),  # one test's calls, whose settings override ours
        is_another_runners: bool = False,
    ) -> None:
        self.places = record, offline
        self.record = record and os.path.abspath(record)  # a test may change directory
        self.offline = offline and os.path.abspath(offline)
        self.is_offline = bool(offline)
        self.case_file = case_file
        self.traces_apps = traces_apps
        self.threads = threads
        self.replay = list(replay)
        self._is_another_runners = is_another_runners
        self.has_a_named_trace = bool(trace or setting("DSH_TRACE"))
        self.has_seen_a_call = False
        self.has_had_an_error = False  # in any test or fixture
        self.roots: list[str] | None = [os.path.abspath(os.sep)]  # see `run_only`
        self.variables = _checksum_of_variables()
        self.vectors: dict[Any, Any] = {}  # so that each text is embedded once a run
        self.lock = RLock()
        self.budget: Any = Budget(token_budget)
        if (parent := _parent_of_this_worker()) and parent.budget >= 0:
            self.budget = _OfTheParent("budget", parent.budget)
        self._allowed_hosts = _hosts(allow_hosts, "allow-host", "DSH_ALLOW_HOSTS")
        self._recorded_hosts = _hosts(record_hosts, "record-host", "DSH_RECORD_HOSTS")
        self._missing_only = missing_only or bool(record and is_on("DSH_MISSING_ONLY"))
        self._ignore = list(ignore) or [*filter(None, (setting("DSH_IGNORE") or "").splitlines())]
        self._cassette: Cassette | None = None
        self._cassettes_error: str | None = None
        self._shared_replies: SharedReplies | None = None
        self._remarks: set[str] = set()

    def cassette(self) -> Cassette | None:
        """The run's recordings, if it has any, opened at first use. May raise `ConfigError`."""
        with self.lock:
            if (self.record or self.offline) and not (self._cassette or self._cassettes_error):
                try:
                    self._cassette = self._open_cassette()
                except ConfigError as error:
                    self._cassettes_error = str(error)
        if self._cassettes_error:
            raise ConfigError(self._cassettes_error)
        return self._cassette

    def _open_cassette(self) -> Cassette:
        from ..recordings.cassette import Cassette

        if self.record and self.offline:
            raise ConfigError(
                "a run cannot both record and be offline; "
                f"drop {option('record')} or {option('offline')}, and check the DSH_* variables"
            )
        cassette = Cassette(
            str(self.record or self.offline),
            records=not self.offline,
            missing_only=self._missing_only,
            ignore=self._ignore,
            case_file=self.case_file,
            advise=self.advise,
        )
        self._recorded_hosts.update(map(Host.of, cassette.recorded_urls()))
        return cassette

    def run_only(self, roots: Iterable[str] | None) -> None:
        """Every test in these folders and files is run. With None, some tests are left out."""
        self.roots = None if roots is None else [os.path.realpath(root) for root in roots]

    def start_over(self, test: str, file: str | None) -> None:
        """A runner is about to repeat this test, and its last attempt is the one that counts."""
        if cassette := self.cassette():
            cassette.start_over(cassette.owner_of(test, file))

    def settle_recordings(self, is_complete: bool) -> None:
        """Call this as the run ends. `is_complete` says that it was not cut short."""
        if self._cassette:
            self._cassette.settle(is_complete and not self.has_had_an_error)

    def save_recordings(self) -> None:
        if self._cassette:
            self._cassette.save()

    def shared_replies(self) -> Any:
        if _parent_of_this_worker():
            return _OfTheParent("shared_replies")
        with self.lock:
            self._shared_replies = self._shared_replies or SharedReplies()
        return self._shared_replies

    def allows(self, url: str) -> bool:
        """Whether `url` is on a host that is never recorded, played or refused."""
        return bool(self._allowed_hosts) and Host.of(url).is_among(self._allowed_hosts)

    def records_host(self, host: Host) -> bool:
        """Whether every request to it is stored or played: by an option, or as it was before."""
        with suppress(ConfigError):  # which the first model call reports
            self.cassette()
        return bool(self.record or self.offline) and host.is_among(self._recorded_hosts)

    def remark(self, level: str, text: str) -> None:
        """Add a note to the run's reports, once."""
        if text not in self._remarks:
            self._remarks.add(text)
            if running := scope.current():
                running.note(level, text)

    def advise(self, level: str, text: str) -> None:
        """Add a note that is also printed under another runner, which shows no report."""
        if self._is_another_runners and text not in self._remarks:
            print(f"\ndshlite: {redact(text)}", file=sys.__stderr__)
        self.remark(level, text)

    def warning_if_idle(self) -> str | None:
        """What to tell a user whose options for model calls have had nothing to act on."""
        has_a_budget = self.budget.limit is not None
        given = {"record": self.record, "offline": self.offline, "token-budget": has_a_budget}
        options = [option(name) for name in given if given[name]]
        if self.has_seen_a_call or not options:
            return None
        return (
            f"this run saw no model call, though it was given {' and '.join(options)}; calls over "
            "gRPC or a WebSocket, or from a program that is not Python, are not seen and may have "
            "reached the service"
        )


class Budget:
    """The tokens that a run may spend."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self._spent = 0
        self._lock = RLock()

    def spend(self, tokens: int) -> None:
        with self._lock:
            self._spent += tokens

    def require_some_left(self) -> None:
        if self.limit is not None and self._spent >= self.limit:
            headline = f"the token budget of {self.limit:,} is spent, so this call was not made"
            fix = f"raise {option('token-budget')}, or select fewer tests"
            raise ModelError(f"{headline}\n  fix: {fix}", cause=headline)


class FixtureCall:
    """A fixture gets the same replies however often, and in whichever process, a run sets it up.

    Its tests quote those replies, and the recordings hold only one set of them.
    """

    def __init__(self, call: Recording, folder: Place, running: scope.Scope) -> None:
        self._call, self._shared = call, current().shared_replies()
        self._fixture, self._process = (folder, call.owner), running.process_at_work()
        asked, made = (self._fixture, call.asked, call.request.streams), running.calls_made
        number = made[self._process, asked] = made.get((self._process, asked), 0) + 1
        self._key = (asked, number)
        if call.owner.has_an_end:
            running.on_end.append(lambda outcome: self._let_others_ask())

    def earlier_reply(self) -> Reply | None:
        """With None, the other processes wait for this one to `tell` them."""
        earlier: Recording | None = self._shared.claim(self._fixture, self._key, self._process)
        return earlier.reply_to(self._call) if earlier else None

    def tell(self, reply: Reply | None) -> None:
        from copy import deepcopy

        if reply:
            self._call.reply = deepcopy(reply)  # a test may change its answer's `raw`
            self._shared.tell(self._key, self._call)
        if not self._call.owner.has_an_end:
            self._let_others_ask()

    def _let_others_ask(self) -> None:
        self._shared.release(self._process, self._fixture)


class SharedReplies:
    """What each `FixtureCall` of a run has got. Its processes take turns with each fixture."""

    _LONGEST_WAIT = 600  # seconds

    def __init__(self) -> None:
        from threading import Condition

        self._replies: dict[Hashable, Any] = {}
        self._asking: dict[Hashable, int] = {}  # the process that makes each fixture's calls now
        self._changed = Condition()

    def claim(self, fixture: Hashable, call: Hashable, process: int) -> Any:
        """What this call has got before. With None, it is this process's turn to ask."""

        def may_go_on() -> bool:
            return call in self._replies or self._asking.get(fixture, process) == process

        with self._changed:
            self._changed.wait_for(may_go_on, self._LONGEST_WAIT)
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


# A run's other processes


def is_the_parents() -> bool:
    """Whether a call made here is the business of the run that started this process.

    It is, unless this process has a test of its own running, or was given recordings of its own.
    """
    parent = link.parent
    if parent is None or _checksum_of_variables() not in (0, parent.variables):
        return False
    running = scope.current()
    if not (running and running.process == os.getpid()):
        return True
    would_escape = not (current().record or current().offline)
    return would_escape and bool(parent.records or parent.is_offline)


def _checksum_of_variables() -> int:
    return crc32(ascii(_places()).encode()) if any(_places()) else 0


def _parent_of_this_worker() -> link.Parent | None:
    """The parent, if this process runs tests for it, as a worker of xdist's or Django's does."""
    return link.parent if link.parent and not link.parent.has_owner else None


class _OfTheParent:
    """Stands for the parent's budget or shared replies, which all its workers use."""

    def __init__(self, part: str, limit: int | None = None) -> None:
        self._part, self.limit = part, limit

    def __getattr__(self, method: str) -> Any:
        return partial(link.call, _use, self._part, method)


def _use(part: str, method: str, *arguments: Any) -> Any:
    used = current().budget if part == "budget" else current().shared_replies()
    return getattr(used, method)(*arguments)


def _forget_child(process: int) -> None:
    current().shared_replies().release(process)
    for addresses in list(_childrens_ports.values()):
        addresses.pop(process, None)


link.on_departure.append(_forget_child)


# Where a request goes: to a host that an option names, to one of the run's servers, or further

_HOST_AND_PORT = r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::(?P<port>\d{1,5}))?"
_LOOPBACK = r"(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?"
_DOTLESS_NAME = r"(?!\d+$|0x)[\w-]+"  # a bare number is an IP address
_MOST_EARLY_FILES = 256

# The descriptor and the address of each socket that was bound while capture was on, by its port.
_ports: dict[int | None, dict[int, str]] = {}
_childrens_ports: dict[int | None, dict[int, str]] = {}  # with a process for each descriptor
# The FakeModels and gateways that are running, by the path of their URL. A gateway has callers.
servers: dict[str, Callers | None] = {}
# True while a call that has its exchange is being sent, so that no hook counts it again.
is_counted: ContextVar[bool] = ContextVar("dshlite_counted", default=False)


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
    def is_nearby(self) -> bool:
        """On this machine, or a container beside it, such as `qdrant`."""
        return re.fullmatch(f"{_LOOPBACK}|{_DOTLESS_NAME}", self.name) is not None


def _hosts(given: Iterable[str], name: str, variable: str) -> set[Host]:
    """Those of an option and of its variable. Each value may list several."""
    hosts = set()
    for source, values in ((option(name), " ".join(given)), (variable, setting(variable) or "")):
        for text in values.replace(",", " ").split():
            found = re.fullmatch(_HOST_AND_PORT, text.lower())
            if not found:
                shown = mask_url_secrets(text)
                raise ConfigError(
                    f"{source} takes HOST or HOST:PORT, such as search.example.com or "
                    f"localhost:8000, with no scheme, path or wildcard; not {shown!r}"
                )
            port = int(found["port"]) if found["port"] else None
            hosts.add(Host(found["v6"] or found["name"].rstrip("."), port))
    return hosts


def server_at(url: str) -> str | None:
    """The path of the running FakeModel or gateway that `url` points to, if any."""
    return next((path for path in list(servers) if path in url), None)


def is_own_server(url: str) -> bool:
    """Whether `url` points to a server of this run: one of those, or the app's own."""
    if server_at(url):
        return True
    if not (_ports or _childrens_ports or link.parent):
        return False
    from socket import gethostname

    name, port = Host.of(url)
    is_loopback = re.fullmatch(_LOOPBACK, name) is not None
    addresses = [address for fd, address in [*_ports.get(port, {}).items()] if _listens(fd, port)]
    addresses += [*_childrens_ports.get(port, {}).values()]
    if addresses and (is_loopback or name in (*addresses, gethostname().lower())):
        return True
    with suppress(link.ParentGone):
        return bool(is_loopback and _parent_of_this_worker() and link.call(is_own_server, url))
    return False


def note_bound(bound: Any) -> None:
    """Remember a socket by its descriptor, since TLS and uvloop take that from the object."""
    address = bound.getsockname()
    if isinstance(address, tuple) and isinstance(address[1], int):
        _ports.setdefault(address[1], {})[bound.fileno()] = address[0]


def note_listening() -> None:
    """Remember the sockets that were bound before we were there to see it."""
    for descriptor in range(_MOST_EARLY_FILES):
        with suppress(OSError), _borrowed(descriptor) as bound:
            note_bound(bound)


def note_childs(process: int, address: str, port: int) -> None:
    """A child listens on this port. It is taken to do so until it ends."""
    _childrens_ports.setdefault(port, {})[process] = address


def _listens(descriptor: int, port: int | None) -> bool:
    """A test often binds a port only to find a free one, and closes it again."""
    from _socket import SO_ACCEPTCONN, SOL_SOCKET

    listens = False
    with suppress(OSError), _borrowed(descriptor) as bound:
        listens = bound.getsockname()[1:2] == (port,)
        # macOS refuses this question, so there the port alone decides.
        listens = listens and bool(bound.getsockopt(SOL_SOCKET, SO_ACCEPTCONN))
    return listens


@contextmanager
def _borrowed(descriptor: int) -> Iterator[Any]:
    """The socket behind a descriptor. Raises `OSError` if that is closed, or is no socket."""
    import _socket

    borrowed = _socket.socket(fileno=descriptor)
    try:
        yield borrowed
    finally:
        borrowed.detach()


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
        self._opener = scope.this_caller()
        self._by_body: dict[str, deque[scope.Context]] = {}

    def expect(self, body: dict[str, Any]) -> None:
        self._by_body.setdefault(repr(body), deque()).append(scope.this_caller())

    def of(self, body: dict[str, Any]) -> scope.Context:
        """If `capture` did not see the request leave, it is put down to the gateway's opener."""
        try:
            return self._by_body[repr(body)].popleft()
        except LookupError:
            return self._opener
