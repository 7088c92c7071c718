"""The line from a child process to the run that started it.

A child keeps no recordings, trace or blocks of its own. It has its parent run a function of
dshlite's, in the context of the test that started the child, and gets the result back. Every run
and every child loads this file, so what only a call needs is imported late.
"""

from __future__ import annotations

import atexit
import os
from _thread import allocate_lock
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..trace import scope

VARIABLE = "DSHLITE_PARENT"
_SECRET_SIZE = 16

parent: Parent | None = None
on_departure: list[Callable[[int], None]] = []  # each is told the ID of a child that has ended
on_failure_to_join: list[Callable[[str], None]] = []  # each is told that child's Python
# They stay open, since a line that closes says that the child has ended.
_idle_lines: list[Any] = []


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


def adopt(new_parent: Parent) -> None:
    global parent
    if not parent or parent.secret != new_parent.secret:
        _close_lines()
    parent = new_parent


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Have the parent call `function`. Returns what that returns, or raises what it raises."""
    assert parent, "only a child has a parent"
    context, importing = scope.context(), scope.module_being_imported()
    watchers = [id(block) for block in context.blocks]
    caller = (os.getpid(), parent.context, importing, watchers, context.allows_errors)
    result, error, calls = _send((caller, function, arguments), parent)
    for watchers, exchange in calls:  # for a `capture()` block of the child's own
        for block in list(scope.open_blocks):
            if id(block) in watchers:
                block.observe(exchange)
    if error:
        raise error
    return result


def _send(message: object, to: Parent) -> Any:
    import pickle

    data = pickle.dumps(message, protocol=4)
    while True:
        idle_line = None
        with suppress(IndexError):
            idle_line = _idle_lines.pop()
        try:
            line = idle_line or _open_line(to)
            line.write(data)
            line.flush()
            answer = pickle.load(line)
        except (OSError, EOFError) as cause:
            if not idle_line:  # or else the app may only have closed it, as a daemon does
                raise ParentGone("the dshlite run that started this process has ended") from cause
        else:
            _idle_lines.append(line)
            return answer


def _open_line(to: Parent) -> Any:
    import socket

    line = _line_over(socket.create_connection(("127.0.0.1", to.port)))
    secret = bytes.fromhex(to.secret)
    line.write(secret[:_SECRET_SIZE])
    line.flush()
    if line.read(_SECRET_SIZE) != secret[_SECRET_SIZE:]:
        raise ConnectionError("another program has the port by now")
    return line


def _line_over(connection: Any) -> Any:
    import socket

    with connection:  # which stays open until the line is closed
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection.makefile("rwb")


@atexit.register
def _close_lines() -> None:
    while _idle_lines:
        with suppress(OSError):
            _idle_lines.pop().close()


class Server:
    """The parent's end. It listens on loopback, and answers only those who know its secret."""

    def __init__(self) -> None:
        self._listener: Any = None  # until the first child
        self._opening, self._started = allocate_lock(), allocate_lock()
        self._contexts: dict[int, scope.Context] = {}
        self._unsent: dict[int, list[Any]] = {}  # the calls that each child's own blocks wait for

    def invite(self, context: scope.Context) -> tuple[int, str, int]:
        """The port, the secret and the number for a child that is to work in this context."""
        import socket

        with self._opening:
            if not self._listener:
                self._secret = os.urandom(2 * _SECRET_SIZE)
                self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
                self._port: int = self._listener.getsockname()[1]
        self._contexts[id(context)] = context
        return self._port, self._secret.hex(), id(context)

    def start(self) -> None:
        """Answer the children. One that calls sooner waits, so this may come after a fork."""
        if self._listener and self._started.acquire(blocking=False):
            _in_background(self._accept)

    def forget_after_fork(self) -> None:
        """A forked child has copies of its parent's sockets and locks, and must use none."""
        if self._listener:
            self._listener.close()
        _close_lines()
        Server.__init__(self)

    def _accept(self) -> None:
        while self._listener and self._listener.fileno() >= 0:
            with suppress(Exception):  # such as a test's guard against sockets; the child is told
                _in_background(self._serve, self._listener.accept()[0])

    def _serve(self, connection: Any) -> None:
        import pickle
        from hmac import compare_digest

        process = None
        with suppress(OSError, EOFError), _line_over(connection) as line:
            if not compare_digest(line.read(_SECRET_SIZE), self._secret[:_SECRET_SIZE]):
                return
            line.write(self._secret[_SECRET_SIZE:])
            while True:
                line.flush()
                message = pickle.load(line)
                if isinstance(message, str):  # from `sitecustomize`, in a Python that is too old
                    for report in on_failure_to_join:
                        report(message)
                    return
                process = message[0][0]
                line.write(pickle.dumps(self._answer(*message), protocol=4))
        if process:
            for departed in on_departure:
                departed(process)

    def _answer(self, caller: Any, function: Any, arguments: Any) -> tuple[Any, Any, list[Any]]:
        process, number, importing, watchers, allows_errors = caller
        unsent = self._unsent.setdefault(process, [])

        def pass_on(call: Any) -> None:
            summary = SimpleNamespace(number=call.number, request=call.request, answer=call.answer)
            unsent.append((watchers, summary))

        block = scope.Block(pass_on, allows_errors)
        scope.child.set(scope.Child(process, importing, (block,) if watchers else ()))
        result = error = None
        try:
            result = self._contexts[number].run(function, *arguments)
        except Exception as raised:
            error = raised
        return result, error, [unsent.pop(0) for _ in range(len(unsent))]


server = Server()


def _in_background(job: Callable[..., None], *arguments: Any) -> None:
    import threading

    thread = threading.Thread(target=job, args=arguments, name="dshlite-link", daemon=True)
    scope.Context().run(thread.start)  # it works for no test of its own
