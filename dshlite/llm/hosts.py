"""Where a request goes: to a host that an option names, to this run's own server, or further."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ..errors import ConfigError
from ..redaction import keep_url_secrets
from . import link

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
