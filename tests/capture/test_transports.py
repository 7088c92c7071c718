"""Each HTTP library, live and offline."""

import asyncio
import gc
import gzip
import io
import json
import os
import ssl
import threading
import urllib.request
import zlib

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from dshlite import DshliteError, FakeModel, capture
from tests.capture.clients import (
    ask,
    chat,
    each_client,
    with_aiohttp,
    with_requests,
    with_urllib,
    with_urllib3,
)
from tests.capture.service import Service, reply_to

STREAM = reply_to("/chat/completions", chat("tea", stream=True))[1]
WHOLE = json.dumps(reply_to("/chat/completions", chat("tea"))).encode()


def raw(body, *headers, content_type="application/json", status=200):
    head = [f"HTTP/1.1 {status} X", f"Content-Type: {content_type}", "Connection: close", *headers]
    return "\r\n".join([*head, "", ""]).encode() + body


def chunked(pieces):
    return b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in pieces)


@each_client
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("in_pieces", [False, True])
def test_a_live_exchange_is_seen_and_not_changed(service, post, stream, in_pieces):
    def send():
        body = chat("tea", stream=stream)
        return post(service.chat_url, iter([body[:9], body[9:]]) if in_pieces else body)

    plain = send()
    with capture() as calls:
        assert send() == plain
    plain, captured = [(path, dict(headers), data) for path, headers, data in service.requests]
    assert plain == captured
    assert [(call, call.finish_reason) for call in calls] == [("Echo: tea", "stop")]
    assert calls[0].request["messages"][0]["content"] == "<<tea>>"


@each_client
def test_what_one_library_records_each_replays(service, post, recorded):
    with recorded.recording():
        live = [with_requests(service.chat_url, chat("茶", stream=it)) for it in (False, True)]
    with recorded.offline() as calls:
        whole = post(service.chat_url, iter([chat("茶", stream=False)]))
        stream = post(service.chat_url, chat("茶", stream=True))
    assert json.loads(whole[1])["choices"] == json.loads(live[0][1])["choices"]
    assert stream[1].count(b"data: ") == live[1][1].count(b"data: ")
    assert len(calls) == len(service.requests) == 2


@pytest.mark.parametrize("post", [with_urllib, with_aiohttp])  # which parse a made-up connection
def test_a_large_reply_replays(service, post, recorded):
    body = chat("tea " * 150_000, stream=True)
    with recorded.recording():
        post(service.chat_url, body)
    with recorded.offline() as calls:
        assert post(service.chat_url, body)[1].count(b"tea ") == calls[0].count("tea ") == 150_000


@each_client
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/chat/completions", chat("never recorded")),
        ("/v1/chat/completions", b"\xff no JSON"),
        ("/v1/images/generations", b'{"prompt": "a cat"}'),
        ("/v1/audio/transcriptions", b"--boundary"),
        ("/model/titan/invoke", b'{"inputText": "hi"}'),
        ("/api/generate", b'{"model": "m", "prompt": "hi"}'),
    ],
)
def test_offline_a_model_call_stays_here_and_cannot_be_swallowed(
    service, post, recorded, path, body
):
    with pytest.raises(DshliteError), recorded.offline():
        status, _ = post(service.url + path, iter([body]))
    assert (status, service.requests) == (400, [])


@each_client
def test_other_traffic_passes_offline_too(service, post, recorded):
    sms = b'{"to": "+15550100", "body": "Your parcel is here"}'
    with recorded.offline() as calls:
        assert post(service.url + "/v1/messages", iter([sms])) == (200, b'{"other": true}')
    assert (calls, [request.data for request in service.requests]) == ([], [sms])


@each_client
def test_a_dummy_key_reaches_a_fake_model_and_nothing_else(service, post, recorded, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with FakeModel("Hello") as fake, recorded.offline() as calls:
        key = os.environ["OPENAI_API_KEY"]
        header = {"Authorization": f"Bearer {key}"}
        assert post(fake.url + "/chat/completions", chat("hi"), header)[0] == 200
        assert post(service.url + "/upload", b"{}", header)[0] == 400
        assert post(service.url + f"/upload?key={key}", b"{}")[0] == 400
        assert post(service.url + "/upload", json.dumps({"key": key}).encode())[0] == 400
    assert post(service.chat_url, chat("after the run"), header)[0] == 400
    assert (calls, service.requests) == (["Hello"], [])
    assert "OPENAI_API_KEY" not in os.environ


@each_client
@pytest.mark.parametrize(
    "reply",
    [
        raw(WHOLE),
        raw(gzip.compress(WHOLE, mtime=0), "Content-Encoding: gzip"),
        raw(zlib.compress(WHOLE), "Content-Encoding: deflate"),
        raw(b"".join(STREAM), content_type="text/event-stream"),
        raw(b"".join(STREAM), content_type="text/plain"),
    ],
    ids=["no length", "gzip", "deflate", "unchunked stream", "mislabelled stream"],
)
def test_any_framing_is_read(service, post, reply):
    service.raw_replies = [reply]
    with capture() as calls:
        post(service.chat_url, chat("tea", stream=b"data:" in reply))
    assert [(call, call.cut) for call in calls] == [("Echo: tea", None)]


@pytest.mark.parametrize(
    ("encoding", "library"), [("br", "brotli"), ("zstd", "zstandard"), ("zstd", "compression.zstd")]
)
def test_optional_compressions_are_read(service, encoding, library):
    packed = pytest.importorskip(library).compress(WHOLE)
    service.raw_replies = [raw(packed, f"Content-Encoding: {encoding}")]
    with capture() as calls:
        with_urllib(service.chat_url, chat("tea"))
    assert calls == ["Echo: tea"]


@each_client
def test_an_error_reaches_the_app_as_it_is(service, post):
    service.raw_replies = [raw(b'{"error": {"message": "slow down"}}', status=429)]
    with capture(allow_errors=True) as calls:
        assert post(service.chat_url, chat("tea")) == (429, b'{"error": {"message": "slow down"}}')
    assert calls == []


@each_client
def test_a_stream_that_breaks_off_is_never_a_whole_answer(service, post):
    framing = "Transfer-Encoding: chunked"
    service.raw_replies = [raw(chunked(STREAM[:1]), framing, content_type="text/event-stream")]
    with capture() as calls, pytest.raises(Exception, match=r"(?i)complete|prematurely|broken"):
        post(service.chat_url, chat("tea", stream=True))
    gives_the_app_nothing = post is with_urllib3  # as it reads a body before it returns
    assert calls == ([] if gives_the_app_nothing else ["Echo: "])
    assert all(call.cut for call in calls)


def first_piece_with_requests(url, body):
    reply = requests.post(url, data=body, stream=True)
    return reply, next(reply.iter_content(None))


def first_piece_with_urllib(url, body):
    reply = urllib.request.urlopen(url, body)
    return reply, reply.readline()


def first_piece_with_httpx(url, body):
    client = pytest.importorskip("httpx").Client(verify=False)
    pieces = client.send(client.build_request("POST", url, content=body), stream=True).iter_raw()
    return pieces, next(pieces)


def first_piece_with_aiohttp(url, body):
    async def read():
        session = pytest.importorskip("aiohttp").ClientSession()
        async with session, session.post(url, data=body) as reply:
            return reply, await reply.content.readline()

    return asyncio.run(read())


@pytest.mark.parametrize(
    "read",
    [
        first_piece_with_requests,
        first_piece_with_urllib,
        first_piece_with_httpx,
        first_piece_with_aiohttp,
    ],
)
def test_a_stream_arrives_as_it_comes_and_counts_though_the_app_leaves_it(service, read):
    has_arrived = threading.Event()
    service.after_first_piece = lambda: has_arrived.wait(10)
    with capture() as calls:
        _kept_open, piece = read(service.chat_url, chat("tea", stream=True))
    has_arrived.set()
    assert piece.strip() == STREAM[0].strip()
    assert [(call, bool(call.cut)) for call in calls] == [("Echo: ", True)]


def test_a_stream_that_is_read_after_the_block_is_still_whole(service):
    with capture() as calls:
        reply = requests.post(service.chat_url, data=chat("tea", stream=True), stream=True)
    assert reply.content == b"".join(STREAM)
    assert [(call, call.cut) for call in calls] == [("Echo: tea", None)]


def test_a_stream_left_to_the_garbage_collector_counts(service):
    with capture() as calls:
        cycle = [first_piece_with_urllib(service.chat_url, chat("tea", stream=True))]
        cycle.append(cycle)
        del cycle
        gc.collect(0)
    assert len(calls) == 1


def test_a_replayed_stream_comes_event_by_event(service, recorded):
    def pieces():
        reply = requests.post(service.chat_url, data=chat("tea", stream=True), stream=True)
        return [piece.count(b"data: ") for piece in reply.iter_content(None)]

    with recorded.recording():
        live = pieces()
    with recorded.offline():
        assert pieces() == live == [1] * len(STREAM)


def test_the_answer_does_not_depend_on_how_a_stream_is_cut_or_read(service):
    wire = b"".join(STREAM)

    @given(st.sets(st.integers(1, len(wire) - 1), max_size=8), st.integers(1, 300), st.booleans())
    def check(cuts, size, into_a_buffer):
        edges = [0, *sorted(cuts), len(wire)]
        body = chunked([*(wire[start:end] for start, end in zip(edges, edges[1:])), b""])
        framing = "Transfer-Encoding: chunked"
        service.raw_replies = [raw(body, framing, content_type="text/event-stream")]
        with (
            capture() as calls,
            urllib.request.urlopen(service.chat_url, chat("tea", stream=True)) as reply,
        ):
            source = io.BufferedReader(reply, size) if into_a_buffer else reply
            assert b"".join(iter(lambda: source.read(size), b"")) == wire
        assert [(call, call.cut) for call in calls] == [("Echo: tea", None)]

    check()


@pytest.mark.parametrize("post", [with_requests, with_urllib])
def test_a_body_may_be_a_file_or_be_compressed(service, post):
    body, packed = chat("tea"), gzip.compress(chat("tea"), mtime=0)
    service.raw_replies = [raw(WHOLE)] * 2
    with capture() as calls:
        post(service.chat_url, io.BytesIO(body), {"Content-Length": str(len(body))})
        post(service.chat_url, packed, {"Content-Encoding": "gzip"})
    assert [request.data for request in service.requests] == [body, packed]
    assert calls == ["Echo: tea"] * 2


def test_urllib3s_own_retry_is_one_call(service):
    service.raw_replies = [raw(b"{}", status=503)]
    retry = requests.adapters.Retry(1, status_forcelist=[503], allowed_methods=["POST"])
    with capture() as calls, requests.Session() as session:
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retry))
        session.post(service.chat_url, data=chat("tea"))
    assert (calls, len(service.requests)) == (["Echo: tea"], 2)


def test_a_call_through_a_proxy_is_seen(service):
    with capture() as calls, Service() as target:
        requests.post(target.chat_url, data=chat("tea"), proxies={"http": service.url})
    assert (calls, service.requests[0].path) == (["Echo: tea"], target.chat_url)


def test_urllib_over_tls():
    authority = pytest.importorskip("trustme").CA()
    server, client = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    authority.issue_cert("127.0.0.1").configure_cert(server)
    authority.configure_trust(client)
    with Service(server) as service, capture() as calls:
        urllib.request.urlopen(service.chat_url, chat("tea"), context=client).read()
    assert calls == ["Echo: tea"]


def test_aiohttps_own_middlewares_and_status_check_still_apply(service, recorded):
    aiohttp = pytest.importorskip("aiohttp")
    statuses = []

    async def middleware(request, send):
        reply = await send(request)
        statuses.append(reply.status)
        return reply

    async def post():
        async with aiohttp.ClientSession(service.url, middlewares=[middleware]) as session:
            await session.post(
                "/v1/chat/completions", json=json.loads(chat("x")), raise_for_status=True
            )

    with pytest.raises(aiohttp.ClientResponseError), recorded.offline():
        asyncio.run(post())
    assert statuses == [400]


def test_nothing_is_seen_after_the_block(service):
    with capture() as calls:
        pass
    ask(service, "tea")
    assert calls == []
