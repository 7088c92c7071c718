"""One HTTP request, bounded in time and size. Importing this loads `requests`.

requests supplies the proxy and CA settings. Requests go straight through urllib3, which costs a
third of the CPU and knows nothing of .netrc or cookies.
"""

from __future__ import annotations

import atexit
import http.client
import io
import logging
import os
import re
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import requests
import urllib3
from urllib3 import exceptions
from urllib3.connection import CertificateError  # type: ignore[attr-defined]

from ..errors import ConfigError
from ..redaction import holds_secret, mask_url_secrets, redact
from ..settings import PROXY_VARIABLES
from .endpoint import Endpoint
from .retries import NO_CONNECTION, Fault

LARGEST_BODY = 32 * 2**20
_PIECE = 2**16
_POOL_SIZE = 256  # idle connections kept per host; the limiter decides how many are in use
_PROXY_SPELLINGS = (*PROXY_VARIABLES, *map(str.lower, PROXY_VARIABLES))
_NETWORK_ERRORS = (exceptions.HTTPError, http.client.HTTPException, OSError)

_attempt = threading.local()  # the deadline and the response of this thread's request
_managers: dict[Any, Any] = {}
_lock = threading.Lock()


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    is_stream: bool
    pieces: Iterator[bytes]


def manager_for(endpoint: Endpoint) -> Any:
    """The connection pools that reach `endpoint`, shared by all with the same proxy and TLS."""
    variables = tuple(map(os.environ.get, _PROXY_SPELLINGS))
    with _lock:
        proxy = None if endpoint.is_own else _proxy_for(endpoint.url, variables)
        uses_tls = endpoint.url.startswith("https") or (proxy or "").startswith("https")
        tls = (endpoint.verify, endpoint.cert) if uses_tls else None
        # A forked child that used its parent's connections would read its parent's answers.
        key = (os.getpid(), proxy, tls)
        if key not in _managers:
            _managers[key] = _new_manager(proxy, tls)
        return _managers[key]


@cache
def _proxy_for(url: str, variables: object) -> str | None:
    """Cached while the variables stay the same, since looking costs more than a request."""
    return requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))


@contextmanager
def post(manager: Any, endpoint: Endpoint, body: bytes, timeout: float) -> Iterator[Response]:
    """Send `body`. Whatever the network does, while sending or in the block, is a `Fault`."""
    _attempt.deadline = time.monotonic() + timeout
    response = None
    try:
        response = manager.urlopen(
            "POST",
            endpoint.url,
            body=body,
            headers=dict(endpoint.headers),
            timeout=urllib3.Timeout(total=timeout),
            retries=False,
            redirect=False,
            preload_content=False,
            enforce_content_length=True,
        )
        is_stream = "event-stream" in response.headers.get("content-type", "").lower()
        # Only read1 hands over an unchunked stream as it arrives, and urllib3 1.26 has none.
        source = _attempt.response
        pieces = iter(lambda: source.read1(_PIECE), b"") if is_stream else response.stream(_PIECE)
        pieces = _bounded(pieces, source.length)
        yield Response(response.status, response.headers, is_stream, pieces)
    except _NETWORK_ERRORS as error:
        raise _network_fault(error, endpoint, timeout) from None
    finally:
        _attempt.response = None
        if response is not None:
            # A body read to its end has already freed its connection. A stream's is closed here,
            # as llama.cpp drops the request that follows one.
            response.close()
            response.release_conn()


@atexit.register
def close_connections() -> None:
    for manager in list(_managers.values()):
        pools = [manager.pools.get(key) for key in manager.pools.keys()]  # noqa: SIM118
        manager.clear()  # urllib3 2 leaves the closing to the garbage collector
        for pool in filter(None, pools):
            pool.close()


def _bounded(pieces: Iterator[bytes], announced: int | None) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if max(size, announced or 0) > LARGEST_BODY:
            problem = f"the reply is larger than the limit of {LARGEST_BODY >> 20} MB"
            raise Fault(problem, "check the base URL, or set max_tokens", retry=False)
        yield piece


def _new_manager(proxy: str | None, tls: tuple[bool | str, tuple[str, ...]] | None) -> Any:
    options: dict[str, Any] = {}
    if tls:
        options["ssl_context"] = _tls_context(*tls)
        options["cert_reqs"] = "CERT_REQUIRED" if tls[0] else "CERT_NONE"
    if proxy:
        shown = mask_url_secrets(proxy)
        adapter = requests.adapters.HTTPAdapter(pool_maxsize=_POOL_SIZE)
        if tls and proxy.startswith("https"):
            options["proxy_ssl_context"] = options["ssl_context"]
        try:
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            manager = adapter.proxy_manager_for(proxy, **options)
        except (ValueError, exceptions.HTTPError) as error:
            raise ConfigError(f"cannot use the proxy {shown}: {redact(str(error))}") from None
    else:
        manager = urllib3.PoolManager(maxsize=_POOL_SIZE, **options)
    pools = manager.pool_classes_by_scheme
    manager.pool_classes_by_scheme = {scheme: _with_deadline(pools[scheme]) for scheme in pools}
    return manager


def _tls_context(verify: bool | str, cert: tuple[str, ...]) -> ssl.SSLContext:
    """One context for all connections, as loading a CA bundle takes tens of milliseconds."""
    context = urllib3.util.ssl_.create_urllib3_context(
        cert_reqs=ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
    )
    bundle = verify if isinstance(verify, str) else requests.utils.DEFAULT_CA_BUNDLE_PATH
    loading = f"the CA bundle {bundle!r}"
    try:
        context.load_verify_locations(**{"capath" if os.path.isdir(bundle) else "cafile": bundle})
        if cert:
            loading = f"the client certificate {cert[0]!r}"
            context.load_cert_chain(*cert[:2], password="")  # type: ignore[misc]  # never prompt
    except OSError as error:
        raise ConfigError(f"cannot load {loading}: {error}") from None
    return context


def _with_deadline(pool: Any) -> type:
    base = pool.ConnectionCls
    connection = type(base.__name__, (base,), {"response_class": _DeadlineResponse})
    return type(pool.__name__, (pool,), {"ConnectionCls": connection})


class _DeadlineReader(io.RawIOBase):
    """Gives each read only the time that is left: a trickle resets a socket's own timeout."""

    def __init__(self, sock: socket.socket, source: Any) -> None:
        self._socket, self._source = sock, source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> Any:
        left = _attempt.deadline - time.monotonic()
        if left <= 0:
            raise socket.timeout("timed out")
        self._socket.settimeout(left)
        return self._source.readinto(buffer)

    def close(self) -> None:
        self._source.close()
        super().close()


class _DeadlineResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_DeadlineReader(sock, self.fp.detach()))
        _attempt.response = self


def _network_fault(error: Exception, endpoint: Endpoint, timeout: float) -> Fault:
    cause = error.args[-1] if error.args and isinstance(error.args[-1], Exception) else error
    # An object's address in the text would keep the report from grouping equal errors.
    detail = re.sub(r"<[^<>]* at 0x\w+>[:,]? ?", "", str(cause)) or type(cause).__name__
    # urllib3 1.26 checks the host's name itself, and has its own error for that.
    is_untrusted = isinstance(cause, (ssl.SSLCertVerificationError, CertificateError))
    if is_untrusted or (isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError)):
        fix = "for a private CA set DSH_CA_BUNDLE or verify=; for a client certificate, cert="
        return Fault(f"TLS failed: {detail}", fix, retry=not is_untrusted, lasting=NO_CONNECTION)
    if isinstance(error, exceptions.ProxyError):
        fix = "check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
        return Fault(f"the proxy failed: {detail}", fix, lasting=NO_CONNECTION)
    if isinstance(error, exceptions.ConnectTimeoutError):  # a refusal and a bad name are ones too
        fix = f"check that the service is running, and {endpoint.prefix}BASE_URL or base_url="
        return Fault(f"cannot connect: {detail}", fix, lasting=NO_CONNECTION)
    if isinstance(cause, (exceptions.TimeoutError, socket.timeout)):
        fix = "raise timeout= or DSH_TIMEOUT, or ask for a shorter answer"
        return Fault(f"timed out: no whole reply within the timeout of {timeout:g} s", fix)
    return Fault(f"the connection was lost: {detail}")


def _redact_log(record: logging.LogRecord) -> bool:
    """urllib3 logs each URL and each header that it cannot parse, the latter with a traceback."""
    if holds_secret(record.getMessage()):
        record.msg, record.args, record.exc_info = redact(record.getMessage()), (), None
    return True


for _logger in ("connection", "connectionpool", "poolmanager"):
    logging.getLogger(f"urllib3.{_logger}").addFilter(_redact_log)
