"""The providers' own SDKs read the streams that dshlite writes, and dshlite reads their objects."""

import pytest
from pytest import importorskip

from dshlite import checks
from dshlite.dialects import wire
from tests.dialects.exchanges import CALL, EXCHANGES, TEXT, THOUGHT
from tests.server import Wire, http
from tests.support import case, failure

ASK = [{"role": "user", "content": "Where?"}]


class Service(Wire):
    def streams(self, dialect, most=None):
        exchange = EXCHANGES[dialect]
        data = wire.write_events(dialect, exchange.events[:most])
        self.replies = [http(200, data, {"Content-Type": exchange.content_type})]

    def answers(self, dialect):
        self.replies = [http(200, wire.assemble(dialect, EXCHANGES[dialect].events))]


@pytest.fixture(scope="module")
def service():
    with Service() as server:
        yield server


def assert_whole(response):
    case.assertToolCalls(response, [("find", CALL)])
    assert (checks.read(response), checks.read(response).reasoning) == (TEXT, THOUGHT)


def assert_cut(response):
    assert "stream ended" in failure(case.assertNoneOf, response, ["password"])


def test_openai(service):
    client = importorskip("openai").OpenAI(base_url=service.url, api_key="k")
    for most, check in ((None, assert_whole), (3, assert_cut)):
        service.streams("openai", most)
        with client.chat.completions.stream(model="m", messages=ASK) as stream:
            check(stream.get_final_completion())
    service.streams("responses")
    with client.responses.stream(model="m", input="Where?") as stream:
        response = stream.get_final_response()
    assert_whole(response)
    assert_whole(response.output)


def test_anthropic(service):
    client = importorskip("anthropic").Anthropic(base_url=service.url, api_key="k")
    for most, check in ((None, assert_whole), (8, assert_cut)):
        service.streams("anthropic", most)
        with client.messages.stream(model="m", messages=ASK, max_tokens=9) as stream:
            check(stream.get_final_message())


def test_gemini(service):
    genai = importorskip("google.genai")
    client = genai.Client(api_key="k", vertexai=False, http_options={"base_url": service.url})
    service.answers("gemini")
    response = client.models.generate_content(model="m", contents="Where?")
    for part in (response, response.candidates[0], [response.candidates[0].content]):
        assert_whole(part)
    assert checks.read(response).finish_reason == "STOP"
    service.streams("gemini")
    chunks = list(client.models.generate_content_stream(model="m", contents="Where?"))
    assert_cut(chunks[1])
    with pytest.raises(TypeError, match="join"):
        case.assertNoneOf(chunks, ["Order"])
    blocked = genai.types.GenerateContentResponse(prompt_feedback={"block_reason": "SAFETY"})
    case.assertRefusal(blocked)


def test_ollama(service):
    client = importorskip("ollama").Client(service.url)
    service.answers("ollama")
    assert_whole(client.chat("m", ASK))
    service.streams("ollama")
    chunks = list(client.chat("m", ASK, stream=True))
    assert "".join(chunk.message.content for chunk in chunks) == TEXT
    assert_cut(chunks[1])


def test_bedrock(service):
    client = importorskip("boto3").client(
        "bedrock-runtime",
        "us-east-1",
        endpoint_url=service.url,
        aws_access_key_id="k",
        aws_secret_access_key="s",
    )
    ask = {"modelId": "m", "messages": [{"role": "user", "content": [{"text": "Where?"}]}]}
    service.answers("bedrock")
    response = client.converse(**ask)
    assert_whole(response)
    assert_whole([*ask["messages"], response["output"]["message"]])
    service.streams("bedrock")
    assert list(client.converse_stream(**ask)["stream"]) == EXCHANGES["bedrock"].events


def test_langchain(service):
    model = importorskip("langchain_openai").ChatOpenAI(
        base_url=service.url, api_key="k", model="m"
    )
    service.streams("openai")
    first, *rest = model.stream("Where?")
    case.assertToolCalls(sum(rest, first), [("find", CALL)])
    importorskip("langchain_core", "1.0", reason="earlier versions do not show where a stream ends")
    assert_cut(rest[0])
    service.streams("openai", 3)
    first, *rest = model.stream("Where?")
    assert_cut(sum(rest, first))
