"""The line from a child process to the run that started it.

A child keeps no recordings, trace or blocks of its own. It has its parent run a function of
dshlite's, in the context of the test that started the child, and gets the result back.
"""

from __future__ import annotations

import atexit
import os
from _thread import allocate_lock
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..trace import scope

VARIABLE = "DSHLITE_PARENT"
_SECRET_SIZE = 16
_CANNOT_JOIN = b"!"  # `sitecustomize` sends this and the name of its Python, in place of a message


class Parent(NamedTuple):
    """What a child is told as it starts."""

    port: int
    secret: str  # its first half opens the line, and its second half answers
    context: int  # the parent's number for the test and the blocks that the child works for
    has_owner: bool  # a test or a fixture started it, so any tests that it runs are not the run's
    records: bool
    is_offline: bool
    budget: int  # in tokens, or -1 for none
    variables: int  # a checksum of DSH_RECORD and DSH_OFFLINE, to tell if the child has its own

    def __str__(self) -> str:
        return " ".join(field if isinstance(field, str) else str(int(field)) for field in self)

    @classmethod
    def parse(cls, text: str) -> Parent:
        port, secret, *numbers = text.split()
        return cls._make([int(port), secret, *map(int, numbers)])


class ParentGone(ConnectionError):
    """The child has outlived the run."""


parent: Parent | None = None
on_departure: list[Callable[[int], None]] = []  # each is told the ID of a child that has ended
on_failure_to_join: list[Callable[[str], None]] = []  # each is told that child's Python

# They stay open, since a line that closes says that the child has ended.
_idle_lines: list[Any] = []


def adopt(new_parent: Parent) -> None:
    global parent
    if not parent or parent.secret != new_parent.secret:
        _close_lines()
    parent = new_parent


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Have the parent call `function`. Returns what that returns, or raises what it raises."""
    import pickle

    from ..trace import following

    assert parent, "only a child has a parent"
    blocks = {id(block): block for block in following.context().blocks}
    allows_errors = any(block.allows_errors for block in blocks.values())
    caller = (os.getpid(), parent.context, scope.module_being_imported(), [*blocks], allows_errors)
    message = pickle.dumps((caller, function, arguments), protocol=4)
    result, error, calls = _send(message, parent)
    for watchers, exchange in calls:  # for a `capture()` block of the child's own
        following.tell_blocks(watchers, exchange)
    if error:
        raise error
    return result


def _send(message: bytes, to: Parent) -> Any:
    import pickle

    while True:
        line, is_new = None, False
        with suppress(IndexError):
            line = _idle_lines.pop()
        try:
            if line is None:
                is_new = True
                line = _open_line(to)
            line.write(message)
            line.flush()
            answer = pickle.load(line)
        except (OSError, EOFError) as cause:
            if is_new:  # or else the app may only have closed it, as a daemon does
                raise ParentGone("the dshlite run that started this process has ended") from cause
        else:
            _idle_lines.append(line)
            return answer


@atexit.register
def _close_lines() -> None:
    while _idle_lines:
        with suppress(OSError):
            _idle_lines.pop().close()


def _open_line(to: Parent) -> Any:
    import socket

    with socket.create_connection(("127.0.0.1", to.port), timeout=None) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        line = connection.makefile("rwb")
    secret = bytes.fromhex(to.secret)
    line.write(secret[:_SECRET_SIZE])
    line.flush()
    if line.read(_SECRET_SIZE) != secret[_SECRET_SIZE:]:
        raise ConnectionError("another program has the port by now")
    return line


class Server:
    """The parent's end. It listens on loopback, and answers only those who know its secret."""

    def __init__(self) -> None:
        import socket

        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port: int = self._listener.getsockname()[1]
        self.secret = os.urandom(2 * _SECRET_SIZE)
        self._contexts: list[scope.Context] = []
        self._numbers: dict[scope.Context, int] = {}
        self._unsent: dict[int, list[Any]] = {}  # the calls that each child's own blocks wait for
        self._is_serving = False
        self._lock = allocate_lock()

    def number_of(self, context: scope.Context) -> int:
        with self._lock:
            if context not in self._numbers:
                self._numbers[context] = len(self._contexts)
                self._contexts.append(context)
            return self._numbers[context]

    def start(self) -> None:
        with self._lock:
            was_serving, self._is_serving = self._is_serving, True
        if not was_serving:
            _in_background(self._accept)

    def close(self) -> None:
        self._listener.close()

    def _accept(self) -> None:
        while self._listener.fileno() >= 0:
            with suppress(Exception):  # such as a test's guard against sockets; the child is told
                _in_background(self._serve, self._listener.accept()[0])

    def _serve(self, connection: Any) -> None:
        import pickle
        import socket
        from hmac import compare_digest

        process = None
        with suppress(OSError, EOFError), connection, connection.makefile("rwb") as line:
            connection.settimeout(None)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if not compare_digest(line.read(_SECRET_SIZE), self.secret[:_SECRET_SIZE]):
                return
            line.write(self.secret[_SECRET_SIZE:])
            line.flush()
            if line.peek(1)[:1] == _CANNOT_JOIN:
                for report in on_failure_to_join:
                    report(line.readline()[1:].decode(errors="replace").strip())
                return
            while True:
                line.flush()
                caller, function, arguments = pickle.load(line)
                process = caller[0]
                line.write(pickle.dumps(self._answer(caller, function, arguments), protocol=4))
        if process:
            for departed in on_departure:
                departed(process)

    def _answer(self, caller: Any, function: Any, arguments: Any) -> tuple[Any, Any, list[Any]]:
        from ..trace.following import Block

        process, number, importing, watchers, allows_errors = caller
        unsent = self._unsent.setdefault(process, [])
        block = Block(lambda call: unsent.append((watchers, call.summary())), allows_errors)
        scope.child.set(scope.Child(process, importing, (block,) if watchers else ()))
        result = error = None
        try:
            result = self._contexts[number].run(function, *arguments)
        except Exception as raised:
            error = raised
        return result, error, [unsent.pop(0) for _ in range(len(unsent))]


def _in_background(job: Callable[..., None], *arguments: Any) -> None:
    import threading

    thread = threading.Thread(target=job, args=arguments, name="dshlite-link", daemon=True)
    scope.Context().run(thread.start)  # it works for no test of its own


_server: Server | None = None
_making = allocate_lock()


def server() -> Server:
    """This process's server, which is made for its first child."""
    global _server
    with _making:
        _server = _server or Server()
    return _server


def forget_after_fork() -> None:
    """A forked child has copies of its parent's sockets and locks, and must use none of them."""
    global _server, _making
    if _server:
        _server.close()
    _server, _making = None, allocate_lock()
    _close_lines()
