"""The tests' one HTTP server. It says exactly the bytes that it is told to."""

import json
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

from dshlite import Client
from dshlite.trace import scope

KEY = "sk-wire-0123456789abcdef"
NOW = {"Retry-After": "0"}
_numbers = count()


def http(status, body=b"", headers=()):
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    fields = {"Content-Type": "application/json", "Content-Length": len(body), **dict(headers)}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} X\r\n{head}\r\n".encode() + body


def error(status, message="no", headers=(), **fields):
    return http(status, {"error": {"message": message, **fields}}, headers)


def completion(content="OK", finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def ok(*args, **fields):
    return http(200, completion(*args, **fields))


STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"


def event(finish_reason=None, **delta):
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}
    return b"data: %s\n\n" % json.dumps(chunk, ensure_ascii=False).encode()


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.connection.close()


def slowly(pieces, pause):
    """A reply that is sent piece by piece."""

    def send(handler):
        for piece in pieces:
            handler.wfile.write(piece)
            if handler.server.stopped.wait(pause):
                break

    return send


def then_close(data):
    return slowly([data], 0)


class Request(NamedTuple):
    path: str
    headers: dict
    data: bytes

    @property
    def body(self):
        return json.loads(self.data or "null")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(OSError):  # the client has left
            super().handle()

    def do_POST(self):
        request = Request(self.path, self.headers, self.read_data())
        self.server.requests.append(request)
        reply = self.server.next_reply(request)
        if callable(reply):
            self.close_connection = True
            reply(self)
        else:
            self.wfile.write(reply)
            self.close_connection = b"Connection: close" in reply

    do_CONNECT = do_GET = do_HEAD = do_PUT = do_DELETE = do_POST

    def read_data(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return data

    def log_message(self, *args):
        pass


class Wire(ThreadingHTTPServer):
    """Serves `replies` in order, and the last one from then on; or asks `respond(request)`.

    A reply is bytes, or a function that is given the handler and writes them itself.
    """

    request_queue_size = 128

    def __init__(self, *replies, respond=None, tls=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.replies, self.respond = list(replies), respond
        self.requests, self.connections = [], 0
        self.stopped = threading.Event()
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/{next(_numbers)}/v1"  # ports are reused, services are not

    def next_reply(self, request):
        if self.respond:
            return self.respond(request)
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]

    def client(self, **options):
        return Client(**{"base_url": self.url, "model": "m", "api_key": KEY, **options})

    def __enter__(self):
        self._thread = threading.Thread(target=self.serve_forever, args=[0.005], daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self.stopped.set()
        self.shutdown()
        self.server_close()
        self._thread.join()


@contextmanager
def within(running):
    leave = scope.enter(running)
    try:
        yield
    finally:
        leave()


@contextmanager
def traced(test="a.test"):
    """Run the block as a test, and collect its trace records."""
    records = []
    running = scope.Scope(test, records.append)
    scope.begin(running)
    try:
        with within(running):
            yield records
        running.conclude("passed")
    finally:
        scope.end(running)
