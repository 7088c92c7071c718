"""Where a key goes, where it never shows, and locked-down networks."""

import base64
import json
import logging
import re
import select
import socket
import ssl
import traceback

import pytest
import trustme

from dshlite import Client, ConfigError, Embeddings, FakeModel, ModelError
from dshlite.llm.session import session
from dshlite.redaction import MASK, redact
from dshlite.settings import describe_environment, describe_network
from tests.server import KEY, Wire, error, http, ok, traced
from tests.support import case, failure

VECTOR = http(200, {"data": [{"index": 0, "embedding": [1.0]}]})


@pytest.fixture(autouse=True)
def no_network_settings(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def sent_key(wire):
    return wire.requests[-1].headers["Authorization"]


def test_the_environments_key_goes_only_to_the_environments_service(monkeypatch):
    monkeypatch.setenv("DSH_API_KEY", KEY + "\n")
    with Wire(ok()) as home, Wire(ok(), error(401)) as other:
        Client(other.url, "m").complete("no service is named, so this one gets it")
        assert sent_key(other) == f"Bearer {KEY}"
        monkeypatch.setenv("DSH_BASE_URL", home.url)
        Client(home.origin + "/another/path", "m").complete("hi")
        assert sent_key(home) == f"Bearer {KEY}"
        with pytest.raises(ModelError, match="DSH_API_KEY was held back"):
            Client(other.url, "m").complete("hi")
        assert sent_key(other) is None


def test_the_chat_key_does_not_go_to_another_embedding_service(monkeypatch):
    monkeypatch.setenv("DSH_API_KEY", KEY)
    monkeypatch.setenv("DSH_EMBED_MODEL", "e")
    with Wire(VECTOR) as chat, Wire(VECTOR) as embedder:
        monkeypatch.setenv("DSH_EMBED_BASE_URL", embedder.url)
        Embeddings().embed(["a"])
        monkeypatch.setenv("DSH_BASE_URL", chat.url)
        Embeddings().embed(["b"])
        Client(api_key="given-for-chat").embed(["c"])
        Embeddings(api_key="given-for-embeddings").embed(["d"])
        monkeypatch.setenv("DSH_EMBED_API_KEY", "embedding-key")
        Client().embed(["e"])
        Embeddings(chat.url).embed(["f"])
    keys = [request.headers["Authorization"] for request in embedder.requests]
    assert keys == [None, None, None, "Bearer given-for-embeddings", "Bearer embedding-key"]
    assert sent_key(chat) == f"Bearer {KEY}"


def test_a_fake_model_gets_no_key_and_no_proxy(monkeypatch):
    monkeypatch.setenv("DSH_API_KEY", KEY)
    with Wire(error(400)) as proxy, FakeModel("OK") as fake:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin)
        assert fake.client().complete("hi") == "OK"
    assert "Authorization" not in fake.headers[0]


def test_no_credential_shows_anywhere(caplog):
    secrets = ["sk-arg-1234567", "in/the/query", "url-password", "header-token-1", "opaquevalueabc"]

    def echo(request):
        return error(400, f"{'x' * 380} {request.headers['Authorization']} {secrets}")

    caplog.set_level(logging.DEBUG)
    with Wire(respond=echo) as wire, traced() as records, pytest.raises(ModelError) as caught:
        url = wire.url.replace("//", "//me:url-password@") + "?key=in%2Fthe%2Fquery&api-version=1"
        headers = {"X-Auth": "Token header-token-1", "X-Tenant": "opaquevalueabc"}
        client = Client(url, "m", secrets[0], headers=headers)
        client.complete("hi")
    assert wire.requests[0].path.endswith("/completions?key=in%2Fthe%2Fquery&api-version=1")
    stack = traceback.format_exception(caught.type, caught.value, None)
    shown = f"{stack} {client!r} {vars(client)} {records} {caplog.text}"
    assert "POST" in caplog.text and "api-version=1" in str(caught.value)
    assert [part for part in [*secrets, "sk-arg", "in%2F"] if part in shown] == []


def test_a_key_that_http_cannot_carry_is_refused_unseen():
    with Wire(ok()) as wire, pytest.raises(ConfigError, match="the API key holds") as caught:
        wire.client(api_key="sk-first\nsecond").complete("hi")
    assert "first" not in str(caught.value)


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(status):
    with Wire(ok()) as other, Wire(http(status, headers={"Location": other.url})) as wire:
        with pytest.raises(ModelError, match=f"a redirect to {other.url}"):
            wire.client().complete("hi")
        assert other.connections == 0


def test_netrc_and_cookies_change_nothing(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Wire(ok().replace(b"\r\n", b"\r\nSet-Cookie: a=b\r\n", 1)) as wire:
        wire.client().complete("1")
        wire.client().complete("2")
    assert (sent_key(wire), wire.requests[1].headers["Cookie"]) == (f"Bearer {KEY}", None)


def test_azure_urls_extra_headers_and_logins():
    with Wire(ok()) as wire:
        azure = wire.origin + "/openai/deployments/d{}?api-version=2024-10-21"
        wire.client(base_url=azure.format("")).complete("hi")
        wire.client(base_url=azure.format("/chat/completions")).complete("hi")
        wire.client(headers={"authorization": "Custom 1"}).complete("hi")
        Client(wire.url.replace("//", "//me:p%40ss@"), "m").complete("hi")
    for request in wire.requests[:2]:
        assert request.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
        assert request.headers["api-key"] == KEY
    assert wire.requests[2].headers.get_all("Authorization") == ["Custom 1"]
    assert sent_key(wire) == "Basic " + base64.b64encode(b"me:p@ss").decode()


def test_a_proxy_is_used_unless_no_proxy_names_the_host(monkeypatch):
    with Wire(ok("by proxy")) as proxy, Wire(ok("direct")) as wire:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin.replace("//", "//me:proxy-password@"))
        assert wire.client().complete("hi") == "by proxy"
        assert proxy.requests[0].path == wire.url + "/chat/completions"
        assert proxy.requests[0].headers["Proxy-Authorization"].startswith("Basic ")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert wire.client().complete("hi") == "direct"


@pytest.fixture
def private_ca(tmp_path):
    ca, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    ca.configure_trust(context)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.issue_cert("me").private_key_and_cert_chain_pem.write_to_path(tmp_path / "me.pem")
    return context


def test_a_private_ca(private_ca, tmp_path, monkeypatch):
    with Wire(ok(), tls=private_ca) as wire:
        with pytest.raises(ModelError, match=r"(?s)1 attempt: TLS failed.*DSH_CA_BUNDLE"):
            wire.client().complete("hi")
        with pytest.raises(ConfigError, match="cannot load the CA bundle"):
            wire.client(verify=tmp_path / "missing.pem").complete("hi")
        with pytest.warns(Warning, match="Unverified"):
            assert wire.client(verify=False).complete("hi") == "OK"
        monkeypatch.setenv("DSH_CA_BUNDLE", str(tmp_path / "ca.pem"))
        assert wire.client().complete("hi") == "OK"
        with pytest.raises(ModelError, match="TLS failed"):
            wire.client(base_url=wire.url.replace("127.0.0.1", "localhost")).complete("hi")


def test_a_client_certificate(private_ca, tmp_path):
    private_ca.verify_mode = ssl.CERT_REQUIRED
    with Wire(ok(), tls=private_ca) as wire:
        with pytest.raises(ModelError):
            wire.client(verify=tmp_path / "ca.pem", max_retries=0).complete("hi")
        client = wire.client(verify=tmp_path / "ca.pem", cert=tmp_path / "me.pem")
        assert client.complete("hi") == "OK"


def test_https_through_a_proxy_keeps_the_key_inside_the_tunnel(private_ca, tmp_path, monkeypatch):
    def tunnel(handler):
        with socket.create_connection(wire.server_address) as far:
            near = handler.connection
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while ready := select.select([near, far], [], [], 1)[0]:
                if not (data := ready[0].recv(65536)):
                    break
                (far if ready[0] is near else near).sendall(data)

    with Wire(ok(), tls=private_ca) as wire, Wire(tunnel) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.origin)
        assert wire.client(verify=tmp_path / "ca.pem").complete("hi") == "OK"
    assert (sent_key(proxy), sent_key(wire)) == (None, f"Bearer {KEY}")


def test_settings_are_described_without_their_secrets(monkeypatch):
    monkeypatch.setenv("DSH_API_KEY", "short")
    monkeypatch.setenv("DSH_BASE_URL", "https://me:pw@host/v1?api-version=2024-10-21&sig=abc")
    monkeypatch.setenv("DSH_MODEL", "m")
    monkeypatch.setenv("DSH_TIMEOUT", "")
    monkeypatch.setenv("DSH_CA_BUNDLE", "ca.pem")
    monkeypatch.setenv("https_proxy", "me:pw@proxy:3128")
    assert describe_environment() == {
        "DSH_API_KEY": "[redacted]",
        "DSH_BASE_URL": "https://[redacted]@host/v1?api-version=2024-10-21&sig=[redacted]",
        "DSH_CA_BUNDLE": "ca.pem",
        "DSH_MODEL": "m",
    }
    assert describe_network() == {"HTTPS_PROXY": "[redacted]@proxy:3128", "CA bundle": "ca.pem"}


def test_a_key_that_a_failure_cuts_in_half_is_masked():
    def messages(pad):
        answer = f"{'. ' * pad}{KEY}{' .' * pad} end"
        with FakeModel(json.dumps({"reason": "." * 940 + answer, "verdict": "fail"})) as fake:
            yield failure(case.assertJudged, answer, "Polite.", judge=fake.client(api_key=KEY))
        yield failure(case.assertNoneOf, answer, ["end"])
        yield failure(case.assertEnum, answer, ["yes"])

    shown = " ".join(message for pad in range(20, 40, 3) for message in messages(pad))
    assert "[redacted]…" in shown and "…[redacted]" in shown
    assert KEY[:7] not in shown and KEY[-7:] not in shown


@pytest.mark.parametrize("cut", ["sk-wire-01234...", "...456789abcdef", "sk-wire-012[40 chars]"])
def test_a_key_that_a_runner_cuts_in_half_is_masked(cut):
    Client(api_key=KEY)
    assert MASK in redact(cut) and not re.search("wire|abc", redact(cut))


@pytest.mark.parametrize(
    "reply",
    [
        http(400, '{"got": "sk\\u002bescaped-0123456789"}'),
        http(400, "<p>sk&#43;escaped-0123456789</p>"),
        b"HTTP/1.1 400 X\r\nConnection: close\r\nsk+escaped-0123456789\r\n\r\n",
    ],
    ids=["json", "html", "header"],
)
def test_an_echo_in_another_form_is_masked(reply, caplog):
    with Wire(reply) as wire, pytest.raises(ModelError) as caught:
        wire.client(api_key="sk+escaped-0123456789").complete("hi")
    assert "escaped" not in f"{caught.value} {caplog.text}"


def test_a_placeholder_key_is_not_masked_in_a_recorded_answer(tmp_path):
    for mode in ("record", "offline"):
        with FakeModel("Is there anything else?") as fake, session(**{mode: tmp_path}):
            assert fake.client(api_key="anything").complete("hi") == "Is there anything else?"


@pytest.mark.parametrize(
    ("name", "is_masked"),
    [
        *((name, True) for name in ("X-Auth", "X-Api-Key-2", "apikey", "x-portkey-api-key")),
        *((name, False) for name in ("X-Auth-User", "X-Token-Type", "X-Api-Key-Name")),
        *((name, False) for name in ("x-portkey-provider", "x-portkey-trace-id", "X-Max-Token")),
    ],
)
def test_a_header_that_only_describes_a_credential_is_none(name, is_masked):
    value = f"of {name}.".replace(" ", "-")
    Client(headers={name: value})
    assert (redact(value) == MASK) == is_masked
