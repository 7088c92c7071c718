"""Timeouts, faults that no retry cures, and limits on real threads."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from dshlite import Client, FakeModel, ModelError
from dshlite.llm.session import session
from tests.server import (
    NOW,
    STREAM_HEAD,
    Wire,
    error,
    ok,
    slowly,
    traced,
)


def model_error(client, **options):
    with pytest.raises(ModelError) as caught:
        client.complete("hi", **options)
    return caught.value


def together(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_a_transient_status_gets_two_retries(status):
    with Wire(error(status, "busy", NOW)) as wire, traced() as records:
        failure = model_error(wire.client())
    assert (failure.status, failure.attempts, len(wire.requests)) == (status, 3, 3)
    assert [each["error"] for each in records[0]["attempts"]] == [f"HTTP {status}: busy"] * 3


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        (error(400), "correct the request"),
        (error(401), "check the api_key argument"),
        (error(402), "top it up"),
        (error(404), "often ends in /v1"),
        (error(429, type="insufficient_quota"), "top it up"),
        (error(429, code="project_spend_limit_exceeded"), "top it up"),
        (error(429, headers={"Retry-After": "61"}), "Retry-After asks for 61 s"),
        (error(503, headers={"Retry-After": formatdate(time.time() + 9999)}), "Retry-After asks"),
        (error(500, headers={"x-should-retry": "false"}), "run again"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_permanent_fault_is_not_retried(reply, fix):
    with Wire(reply, ok()) as wire:
        assert fix in str(model_error(wire.client()))
    assert len(wire.requests) == 1


@pytest.mark.parametrize(
    "pieces",
    [
        [bytes([byte]) for byte in ok()],
        [b"HTTP/1.1 200 OK\r\n\r\n", *[b"\n"] * 100, b'{"choices": [{"text": "late"}]}'],
        [STREAM_HEAD, *[b": keep-alive\n\n"] * 100],
    ],
    ids=["headers", "body", "stream"],
)
def test_the_timeout_bounds_an_attempt_that_trickles(pieces):
    unsent = iter(pieces)
    with Wire(slowly(unsent, 0.02)) as wire:
        failure = model_error(wire.client(max_retries=0), timeout=0.2)
        assert len(list(unsent)) > len(pieces) / 2  # about ten fit into the timeout
    assert "no whole reply within the timeout of 0.2 s" in str(failure)


def test_one_failure_to_connect_does_not_condemn_a_service():
    # A TLS handshake that is answered late, and in plain text.
    with socket.create_server(("127.0.0.1", 0)) as server:

        def refuse_twice():
            for _ in range(2):
                with server.accept()[0] as connection:
                    connection.recv(9999)
                    time.sleep(0.2)
                    connection.sendall(ok())

        threading.Thread(target=refuse_twice, daemon=True).start()
        client = Client(f"https://127.0.0.1:{server.getsockname()[1]}", "m", max_retries=0)
        with traced() as records:
            assert all("TLS failed" in str(model_error(client)) for _ in range(3))
    assert [len(record["attempts"]) for record in records] == [1, 1, 0]


def test_a_quota_spent_for_one_model_says_nothing_of_another():
    with Wire(error(402), error(402), ok()) as wire:
        assert [model_error(wire.client(model="dear")).status for _ in range(3)] == [402] * 3
        assert wire.client(model="free").complete("hi") == "OK"


def test_a_bad_key_is_not_sent_over_and_over():
    with Wire(error(401, "request 1"), error(401, "request 2"), ok()) as wire:
        assert len({str(model_error(wire.client())) for _ in range(10)}) == 2
        assert len(wire.requests) == 2
        assert wire.client(api_key="another-key").complete("hi") == "OK"


def test_a_single_or_scripted_401_says_nothing_of_the_next_call():
    with Wire(error(401), ok()) as wire, FakeModel([{"status": 401}] * 3 + ["OK"]) as fake:
        assert [model_error(each.client()).status for each in (wire, fake, fake, fake)] == [401] * 4
        assert wire.client().complete("hi") == fake.client().complete("hi") == "OK"


class Capped:
    """Takes `most` requests at once, and `per_second` a second."""

    def __init__(self, most=99, per_second=999):
        self.most, self.per_second = most, per_second
        self.busy = self.peak = self.refused = 0
        self.starts, self.lock = [], threading.Lock()

    def __call__(self, request):
        with self.lock:
            recent = sum(start > time.monotonic() - 1 for start in self.starts)
            if self.busy >= self.most or recent >= self.per_second:
                self.refused += 1
                return error(429)
            self.starts.append(time.monotonic())
            self.busy += 1
            self.peak = max(self.peak, self.busy)
        time.sleep(0.04)
        with self.lock:
            self.busy -= 1
        return ok()


@pytest.mark.parametrize(
    ("threads", "explicit", "expected"), [(None, None, 4), (6, None, 6), (6, 2, 2), (3, 8, 3)]
)
def test_requests_in_flight_are_capped_across_clients(threads, explicit, expected):
    service = Capped()
    with Wire(respond=service) as wire, session(threads=threads):
        together(lambda _: wire.client(max_concurrency=explicit).complete("hi"), range(12))
    assert service.peak == wire.connections == expected


@pytest.mark.parametrize(("limit", "retries"), [({"most": 3}, 0), ({"per_second": 40}, 1)])
def test_a_rate_limit_loses_no_call_and_costs_no_retry(limit, retries):
    def five_calls(_):
        return [wire.client(max_retries=retries).complete("hi") for _ in range(5)]

    service = Capped(**limit)
    with Wire(respond=service) as wire, session(threads=12):
        assert together(five_calls, range(12)) == [["OK"] * 5] * 12
    assert 0 < service.refused < 45


def test_endless_429s_on_many_threads_end_in_errors():
    with Wire(error(429, headers=NOW)) as wire, session(threads=8):
        assert together(lambda _: model_error(wire.client()).status, range(8)) == [429] * 8


def test_another_key_has_a_limiter_of_its_own():
    both = threading.Barrier(2, timeout=10)
    with Wire(respond=lambda request: (both.wait(), ok())[1]) as wire:
        clients = [wire.client(api_key=key, max_concurrency=1) for key in "ab"]
        assert together(lambda client: client.complete("hi"), clients) == ["OK", "OK"]
