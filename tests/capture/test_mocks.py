"""A suite's own HTTP mocks answer first, offline too, and capture outlives them."""

import dataclasses
import urllib.request
from unittest import mock

import pytest

from dshlite import DshliteError, capture
from tests.capture.clients import chat, with_httpx, with_requests, with_urllib


def test_respx(service, recorded):
    respx = pytest.importorskip("respx")
    with recorded.offline() as calls, respx.mock:
        respx.post(service.chat_url).respond(text="mocked")
        assert with_httpx(service.chat_url, chat("tea")) == (200, b"mocked")
    assert (calls, service.requests) == ([], [])


def test_respx_that_began_before_the_block(project, service):
    pytest.importorskip("respx")
    script = """
        import dshlite, httpx, respx, sys
        url, body = sys.argv[1:]
        with respx.mock, dshlite.capture() as mocked:
            respx.post(url).respond(json={"choices": [{"message": {"content": "mocked"}}]})
            httpx.post(url, content=body)
        with dshlite.capture() as real:
            httpx.post(url, content=body)
        print(mocked, real)
    """
    done = project.python(project.write("it.py", script), service.chat_url, chat("tea").decode())
    assert done.text == "[] ['Echo: tea']\n"


def test_responses(service, recorded):
    responses = pytest.importorskip("responses")
    with recorded.offline() as calls, responses.RequestsMock() as mock:
        mock.post(service.chat_url, body="mocked")
        assert with_requests(service.chat_url, chat("tea")) == (200, b"mocked")
    assert (calls, service.requests) == ([], [])


def test_mock_transport(service, recorded):
    httpx = pytest.importorskip("httpx2")
    transport = httpx.MockTransport(lambda request: httpx.Response(200, text="mocked"))
    with recorded.offline() as calls, httpx.Client(transport=transport) as client:
        assert client.post(service.chat_url, content=chat("tea")).text == "mocked"
    assert calls == []


@pytest.mark.parametrize("post", [with_requests, with_urllib, with_httpx])
def test_vcrpy(service, recorded, tmp_path, post):
    vcr = pytest.importorskip("vcr")
    cassette = str(tmp_path / "cassette.yaml")
    with capture(), vcr.use_cassette(cassette):
        live = post(service.chat_url, chat("tea"))
    with recorded.offline(), vcr.use_cassette(cassette):
        assert post(service.chat_url, chat("tea")) == live
    with pytest.raises(DshliteError), recorded.offline(), vcr.use_cassette(cassette + "2"):
        post(service.chat_url, chat("tea"))
    assert len(service.requests) == 1


def test_a_mocks_exception_leaves_another_request_as_it_is(service):
    @dataclasses.dataclass(frozen=True)
    class Refused(Exception):
        why: str

    no_connection = mock.patch("socket.create_connection", side_effect=Refused("no"))
    with capture(), no_connection, pytest.raises(Refused):
        urllib.request.urlopen(f"{service.url}/page")
