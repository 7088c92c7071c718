"""The real SDKs over TLS: recorded with keys, and then replayed with none."""

import json
import os
import ssl
import sys
from base64 import b64encode
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest

from dshlite import FakeModel
from tests.capture.service import Service, aws_frame
from tests.capture.service import anthropic as speaks_anthropic
from tests.capture.test_transports import raw
from tests.support import case, failure

SDKS = "agents anthropic boto3 google.genai langchain_openai litellm ollama pydantic_ai trustme"
KEY = "k3y-of-the-live-run-0123456789"
# Importing the SDKs takes most of the time, so both runs share a process.
BOTH_RUNS = f"""
import gc, os, sys
from unittest import mock
from dshlite.cli import main

gc.disable()  # which would take a quarter of the time

def stay_on_this_machine(event, args):
    host = args[0] if event == "socket.getaddrinfo" else args[1][0] if event == "socket.connect" else None
    if host not in (None, "127.0.0.1", b"127.0.0.1"):
        print("an SDK reached for", host)
        raise OSError("only loopback may be used")
sys.addaudithook(stay_on_this_machine)

names = "OPENAI_API_KEY AZURE_OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY"
with mock.patch.dict(os.environ, dict.fromkeys(names.split(), "{KEY}"), SERVICE_URL=sys.argv[1]):
    import agents
    agents.set_tracing_disabled(True)
    recorded = main("run sdk_apps.py --record recordings --trace live.jsonl".split())
agents.set_tracing_disabled(False)
os.environ["SERVICE_URL"] = sys.argv[2]
replayed = main("run sdk_apps.py --offline recordings --trace offline.jsonl".split())
gc.freeze()
sys.exit(recorded or replayed)
"""


def test_every_sdk_is_traced_recorded_and_replayed(project, monkeypatch):
    if not all(find_spec(name.partition(".")[0]) and find_spec(name) for name in SDKS.split()):
        pytest.skip("needs the SDKs of the test extra")
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_PROXY")) or name.startswith("AWS_"):
            monkeypatch.delenv(name)
    authority, tls = __import__("trustme").CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    bundle = str(project.folder / project.write("ca.pem", authority.cert_pem.bytes()))
    project.write("sdk_apps.py", Path(__file__).with_name("sdk_apps.py").read_bytes())

    with Service(tls) as service, Service() as never_called:
        done = project.python(
            *(project.write("both_runs.py", BOTH_RUNS), service.url, never_called.url),
            TRACES_URL=never_called.url + "/v1/traces/ingest",
            SSL_CERT_FILE=bundle,
            AWS_CA_BUNDLE=bundle,
            AWS_EC2_METADATA_DISABLED="true",
            LITELLM_LOCAL_MODEL_COST_MAP="True",
            LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
            HOME=str(project.folder),
            USERPROFILE=str(project.folder),
        )

    assert done.code == 0, done.text
    assert never_called.requests == []
    assert "an SDK reached for" not in done.text, done.text
    if sys.version_info >= (3, 10):
        assert done.text.count("Tracing client error 400") >= 2  # openai-agents did try to upload
    for trace in ("live.jsonl", "offline.jsonl"):
        tests = [test["id"] for test in project.records(trace, "test")]
        assert [call["test"] for call in project.records(trace, "call")] == tests
        assert len(tests) == len(service.requests) > 20
    stored = [path for path in project.folder.rglob("*.json*") if path.is_file()]
    assert len(stored) > 20
    assert [path for path in stored if KEY in path.read_text(encoding="utf-8")] == []


@pytest.mark.parametrize("stream", [False, True])
def test_claude_on_bedrock_is_read_and_played(service, recorded, stream):
    anthropic = pytest.importorskip("anthropic")
    pytest.importorskip("boto3")
    whole_or_events = speaks_anthropic(["Echo: ", "cut"], is_cut=True, streams=stream)
    if stream:
        events = [piece.partition(b"data: ")[2].strip() for piece in whole_or_events[1]]
        body = b"".join(aws_frame("chunk", {"bytes": b64encode(e).decode()}) for e in events)
    else:
        body = json.dumps(whole_or_events).encode()
    service.raw_replies = [raw(body)]
    login = {"aws_access_key": "a", "aws_secret_key": "b", "aws_region": "us-east-1"}
    sdk = anthropic.AnthropicBedrock(base_url=service.url, **login)
    asked = {
        "model": "anthropic.m",
        "max_tokens": 5,
        "messages": [{"role": "user", "content": "a"}],
    }
    for block in (recorded.recording, recorded.offline):
        with block() as calls:
            if stream:
                with sdk.messages.stream(**asked) as events:
                    text = "".join(events.text_stream)
            else:
                text = sdk.messages.create(**asked).content[0].text
        assert calls == [text] == ["Echo: cut"]
        assert "truncated" in failure(case.assertContainsAll, text, ["Echo"])
    assert len(service.requests) == 1


def test_mistrals_embeddings_are_played(service, recorded):
    mistral = pytest.importorskip("mistralai.client")
    row = {"object": "embedding", "index": 0, "embedding": [0.5]}
    body = {"id": "e", "object": "list", "model": "m", "data": [row], "usage": {"total_tokens": 1}}
    service.raw_replies = [raw(json.dumps(body).encode())]
    sdk = mistral.Mistral(api_key="none", server_url=service.url)
    for block in (recorded.recording, recorded.offline):
        with block():
            assert sdk.embeddings.create(model="m", inputs=["a"]).data[0].embedding == [0.5]


def test_a_fake_model_serves_the_responses_api_but_not_as_a_stream():
    openai = pytest.importorskip("openai")
    replies = {"tea": "Green.", "tool": {"tool_calls": [("brew", {"cups": 2})]}}
    with FakeModel({**replies, "long": {"content": "Once", "finish_reason": "length"}}) as fake:
        create = partial(openai.OpenAI(base_url=fake.url, api_key="x").responses.create, model="m")
        assert create(input="Which tea?").output_text == "Green."
        case.assertToolCalls(create(input="Use the tool"), [("brew", {"cups": 2})])
        assert "truncated" in failure(case.assertContainsAll, create(input="long"), ["Once"])
        with pytest.raises(openai.BadRequestError, match="does not stream"):
            create(input="Which tea?", stream=True)
