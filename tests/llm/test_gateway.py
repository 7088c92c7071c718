"""The gateway, driven by the real OpenAI SDK."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import openai
import pytest

from dshlite import Client, FakeModel, ModelError
from dshlite.llm.session import session
from tests.recordings.support import unfinished
from tests.server import KEY, NOW, STREAM_HEAD, Wire, completion, error, event, http, ok, traced

HI = {"model": "apps-model", "messages": [{"role": "user", "content": "hi"}]}


@contextmanager
def sdk_through(client):
    with client.gateway() as url, openai.OpenAI(base_url=url, api_key="dummy") as sdk:
        yield sdk


def test_the_apps_call_gets_our_key_retries_and_trace():
    with Wire(error(503, headers=NOW), ok("Hello")) as wire, traced("other") as others:
        with traced("mine") as records, sdk_through(wire.client(temperature=1)) as sdk:
            assert sdk.chat.completions.create(**HI).choices[0].message.content == "Hello"
        assert others == []
    assert [request.body for request in wire.requests] == [HI, HI]
    assert wire.requests[1].headers["Authorization"] == f"Bearer {KEY}"
    assert [(call["answer"], len(call["attempts"])) for call in records] == [("Hello", 2)]


def test_a_fixtures_gateway_traces_to_the_running_test():
    with FakeModel("OK") as fake, traced(None), sdk_through(fake.client()) as sdk:
        with traced("mine") as records:
            sdk.chat.completions.create(**HI)
        assert len(records) == 1


def test_a_final_error_reaches_the_app_and_is_not_retried_again():
    with Wire(error(429, f"slow, {KEY}", NOW, code="rate")) as wire:
        with sdk_through(wire.client()) as sdk, pytest.raises(openai.RateLimitError) as caught:
            sdk.chat.completions.create(**HI)
        assert len(wire.requests) == 3
    assert caught.value.code == "rate" and "slow, [redacted]" in str(caught.value)


def test_the_apps_body_and_the_services_reply_pass_unchanged():
    extras = b'data: {"choices": [{"index": 0, "delta": {}, "content_filter_results": {}}]}\n\n'
    blocked = {"code": "content_filter", "param": "prompt", "innererror": {"code": "Policy"}}
    replies = [
        STREAM_HEAD + event(content="a b") + extras + event("stop") + b"data: [DONE]\n\n",
        http(200, completion(), {"x-request-id": "req1"}),
        error(400, **blocked),
        STREAM_HEAD + event(content="Half"),
    ]
    with Wire(*replies) as wire, sdk_through(wire.client(max_retries=0)) as sdk:
        create = sdk.chat.completions.create
        first, second, _ = create(**HI, stream=True, user=None)
        assert first.choices[0].delta.content == "a b"
        assert second.choices[0].content_filter_results == {}
        assert create(**HI)._request_id == "req1"
        with pytest.raises(openai.BadRequestError) as caught:
            create(**HI)
        assert caught.value.body == {"message": "no", **blocked}
        assert [chunk.choices[0].finish_reason for chunk in create(**HI, stream=True)] == [None]
    assert wire.requests[0].body == {**HI, "stream": True, "user": None}


def test_a_call_that_a_fixtures_gateway_did_not_make_is_the_running_tests_error():
    with session(token_budget=0), traced(None), FakeModel("OK") as fake:
        with sdk_through(fake.client()) as sdk, unfinished("mine") as running:
            with pytest.raises(openai.APIStatusError):
                sdk.chat.completions.create(**HI)
            assert ["token budget" in str(error) for error in running.hidden_errors] == [True]
        assert fake.requests == []


def test_streams_tools_and_embeddings_live_and_offline(tmp_path):
    def app(sdk):
        with sdk.chat.completions.stream(**HI, stream_options={"include_usage": True}) as stream:
            final = stream.get_final_completion()
        message = final.choices[0].message
        chunks = sdk.chat.completions.create(**HI, stream=True)
        return [
            (message.content, message.tool_calls[0].function.arguments, final.usage.total_tokens),
            "".join(chunk.choices[0].delta.content or "" for chunk in chunks),
            sdk.embeddings.create(model="e", input="one").data[0].embedding,
            sdk.embeddings.create(model="e", input=[[1, 2]], encoding_format="float").data[0].index,
        ]

    replies = [{"content": "一 two", "tool_calls": [("t", {"a": 1})]}, "Second answer."]
    expected = [("一 two", '{"a": 1}', 3), "Second answer.", [0.5, 2], 0]
    with FakeModel(replies, embed=lambda text: [0.5, 2]) as fake, session(record=tmp_path):
        with sdk_through(fake.client()) as sdk:
            assert app(sdk) == expected
        assert len(fake.requests) == 4
    with session(offline=tmp_path), sdk_through(Client()) as sdk:
        assert app(sdk) == expected
    swallowed = pytest.raises(openai.APIStatusError, match="not recorded")
    at_the_end = pytest.raises(ModelError, match="not recorded")
    with session(offline=tmp_path), at_the_end, sdk_through(Client()) as sdk, swallowed:
        sdk.chat.completions.create(**HI, seed=1)


def test_only_the_block_and_its_url_can_spend_the_key():
    with Wire(ok()) as wire, wire.client().gateway() as url:
        guessed = openai.OpenAI(base_url=url.partition("/dshlite-")[0] + "/v1", api_key="dummy")
        with guessed, pytest.raises(openai.NotFoundError):
            guessed.chat.completions.create(**HI)
    late = openai.OpenAI(base_url=url, api_key="dummy", max_retries=0)
    with late, pytest.raises(openai.APIConnectionError):
        late.chat.completions.create(**HI)
    assert wire.requests == []


def test_an_sdk_client_made_at_import_can_be_redirected(monkeypatch):
    with Wire(ok("production")) as production, FakeModel("OK") as fake:
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("OPENAI_BASE_URL", production.url)
        app = SimpleNamespace(client=openai.OpenAI())
        with app.client, fake.client().gateway() as url:
            with mock.patch.object(app, "client", app.client.with_options(base_url=url)):
                assert app.client.chat.completions.create(**HI).choices[0].message.content == "OK"
            assert production.requests == []
