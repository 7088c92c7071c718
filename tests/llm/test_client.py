import asyncio
import base64
import inspect
import io
import subprocess
import sys
import threading
import typing
import unittest

import pytest

from dshlite import Client, ConfigError, Embeddings, FakeModel, ModelError, TruncatedError
from dshlite.llm.session import session
from tests.server import NOW, STREAM_HEAD, Wire, event, http, ok, traced
from tests.support import ROOT, Case

PNG = b"\x89PNG\r\n\x1a\n" + bytes(3000)
TOOLS = [{"type": "function", "function": {"name": "weather"}}]


@pytest.fixture
def fake():
    with FakeModel("OK") as model:
        yield model


def test_only_what_was_asked_for_is_sent(fake):
    answer = fake.client().complete("你好", system="Be brief.")
    assert (answer, answer.finish_reason) == ("OK", "stop")
    assert answer.usage["total_tokens"] > 0 and answer.latency > 0
    system, user = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "你好"}
    assert fake.requests == [{"model": "fake", "messages": [system, user]}]


def test_a_calls_parameters_beat_the_clients_and_none_removes_one(fake):
    client = fake.client(temperature=0, seed=1, extra_body={"thinking": {"type": "disabled"}})
    client.complete("hi", temperature=0.7, seed=None, model="other", extra_body={"url": "u"})
    del fake.requests[0]["messages"]
    expected = {"model": "other", "temperature": 0.7, "thinking": {"type": "disabled"}, "url": "u"}
    assert fake.requests == [expected]


def test_the_environment_is_read_at_the_first_call(fake, monkeypatch):
    client = Client()
    with pytest.raises(ConfigError, match="set DSH_BASE_URL"):
        client.complete("hi")
    monkeypatch.setenv("DSH_BASE_URL", fake.url + "/")
    with pytest.raises(ConfigError, match="set DSH_MODEL"):
        client.complete("hi")
    monkeypatch.setenv("DSH_MODEL", "from-env")
    client.complete("hi")
    Client(model="from-code").complete("hi")
    assert [request["model"] for request in fake.requests] == ["from-env", "from-code"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DSH_TIMEOUT", "soon"),
        ("DSH_TIMEOUT", "0"),
        ("DSH_TIMEOUT", "nan"),
        ("DSH_MAX_RETRIES", "-1"),
        ("DSH_MAX_CONCURRENCY", "0"),
        ("DSH_MAX_CONCURRENCY", "1.5"),
        ("DSH_BASE_URL", "localhost:8080/v1"),
        ("DSH_BASE_URL", "http://localhost:port"),
    ],
)
def test_a_bad_variable_is_named(fake, monkeypatch, variable, value):
    monkeypatch.setenv("DSH_BASE_URL", fake.url)
    monkeypatch.setenv(variable, value)
    with pytest.raises(ConfigError, match=f"^{variable} must be"):
        Client(model="m").complete("hi")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("apikey", "api_key"),
        ("baseurl", "base_url"),
        ("api_base", "base_url"),
        ("retries", "max_retries"),
        ("time_out", "timeout"),
        ("max_concurrent", "max_concurrency"),
        ("modle", "model"),
        ("header", "headers"),
    ],
)
def test_a_near_miss_of_a_setting_is_refused(name, meant):
    with pytest.raises(TypeError, match=f"did you mean '{meant}'"):
        Client(**{name: "x"})


def test_real_parameters_are_no_near_misses(fake):
    names = "max_completion_tokens top_k tool_choice n user modalities metadata stream_options "
    names += "reasoning_effort logprobs store thinking verbosity min_p service_tier prediction"
    fake.client(**dict.fromkeys(names.split(), 1)).complete("hi")
    assert set(names.split()) < set(fake.requests[0])


@pytest.mark.parametrize(
    ("prompt", "options", "error", "message"),
    [
        (" ", {}, ValueError, "prompt is empty"),
        ([], {}, ValueError, "prompt is empty"),
        (None, {}, TypeError, "not NoneType"),
        (["hi"], {}, TypeError, "a message is a dict"),
        ("hi", {"api_key": "k"}, TypeError, r"pass it to Client\(\)"),
        ("hi", {"sytem": "s"}, TypeError, "did you mean 'system'"),
        ("hi", {"n": 2}, ValueError, "only one could be checked"),
        ("hi", {"timeout": 0}, ValueError, "timeout must be"),
        ("hi", {"stop": {"a"}}, TypeError, "plain JSON"),
        ("hi", {"images": "missing.png"}, ValueError, "cannot read the image 'missing.png'"),
        ("hi", {"images": [b"plain text"]}, ValueError, "not PNG, JPEG, GIF or WebP"),
    ],
)
def test_misuse_sends_nothing(fake, prompt, options, error, message):
    with pytest.raises(error, match=message):
        fake.client().complete(prompt, **options)
    assert fake.requests == []


def test_a_lone_surrogate_in_the_prompt_is_sent(fake):
    fake.client().complete("a\ud800b")
    assert fake.requests[0]["messages"][0]["content"] == "a\ud800b"


def test_images_are_sent_whole_and_traced_as_digests(fake, tmp_path):
    (tmp_path / "a.png").write_bytes(PNG)
    with traced() as records:
        fake.client().complete("?", images=[tmp_path / "a.png", PNG, "https://example.com/a.jpg"])
    inline = "data:image/png;base64," + base64.b64encode(PNG).decode()
    text, *images = fake.requests[0]["messages"][0]["content"]
    assert text == {"type": "text", "text": "?"}
    urls = [part["image_url"]["url"] for part in images]
    assert urls == [inline, inline, "https://example.com/a.jpg"]
    assert len(str(records)) < 1500


def test_a_call_is_traced_whether_or_not_it_succeeds():
    with FakeModel(["Paris", {"status": 400}]) as fake, traced("t") as records:
        fake.client().complete("Capital?")
        with pytest.raises(ModelError) as caught:
            fake.client().complete("Again?")
    good, bad = records
    assert (good["type"], good["test"], good["kind"]) == ("call", "t", "chat")
    assert (good["request"], good["url"]) == (fake.requests[0], fake.url + "/chat/completions")
    assert (good["answer"], good["error"]) == ("Paris", None)
    assert good["usage"] == good["response"]["usage"]
    assert (bad["response"], bad["answer"], bad["error"]) == (None, None, str(caught.value))
    assert [attempt["status"] for attempt in good["attempts"] + bad["attempts"]] == [200, 400]


def test_a_conversation_carries_tool_calls_results_and_reasoning_back():
    call = {"tool_calls": [("weather", {"city": "北京"})], "reasoning": ""}
    with FakeModel([call, {"content": "Sunny.", "reasoning": "Easy."}, "Bye."]) as fake:
        chat = fake.client().conversation(system="Help.", tools=TOOLS)
        (asked,) = chat.send("Weather?").tool_calls
        with pytest.raises(ValueError, match="it called weather"):
            chat.send(tool_results={"time": 1})
        assert chat.send(tool_results={"weather": {"sky": "晴"}}) == "Sunny."
        chat.send("Thanks.")
    function = {"name": "weather", "arguments": '{"city": "北京"}'}
    calls = [{"id": asked.id, "type": "function", "function": function}]
    assert fake.requests[-1]["tools"] == TOOLS
    assert fake.requests[-1]["messages"] == [
        {"role": "system", "content": "Help."},
        {"role": "user", "content": "Weather?"},
        {"role": "assistant", "content": "", "reasoning_content": "", "tool_calls": calls},
        {"role": "tool", "tool_call_id": asked.id, "content": '{"sky": "晴"}'},
        {"role": "assistant", "content": "Sunny.", "reasoning_content": "Easy."},
        {"role": "user", "content": "Thanks."},
    ]


def test_a_conversation_sends_back_what_services_insist_on():
    signed = [{"type": "thinking", "thinking": "Hmm.", "signature": "SIG"}]
    calls = [
        {"id": "", "type": "function", "function": {"name": "weather", "arguments": "{}"}},
        {"id": "", "type": "custom", "custom": {"name": "sql", "input": "SELECT 1"}},
    ]
    with Wire(ok(None, "tool_calls", tool_calls=calls, thinking_blocks=signed), ok()) as wire:
        chat = wire.client().conversation()
        chat.send("Go.")
        chat.send(tool_results={"sql": "1", "weather": "sun"})
    _, asked, *results = wire.requests[1].body["messages"]
    ids = [call["id"] for call in asked["tool_calls"]]
    assert asked["thinking_blocks"] == signed and len(set(filter(None, ids))) == 2
    assert [(each["tool_call_id"], each["content"]) for each in results] == [
        *zip(ids, ["sun", "1"])
    ]


@pytest.mark.parametrize(
    "breakdown",
    [
        *(ok("Step one", reason) for reason in ("insufficient_system_resource", "abort")),
        http(200, {"error": {"code": 429, "message": "upstream is busy"}}, NOW),
        STREAM_HEAD + event(content="Step one"),
        STREAM_HEAD + event(content="Step") + b'data: {"x_groq": {"error": "over_capacity"}}\n\n',
    ],
    ids=range(5),
)
def test_a_service_that_breaks_down_in_mid_answer_is_asked_again(breakdown, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with Wire(breakdown, ok("Whole.")) as wire:
        assert wire.client().complete("hi") == "Whole."


def test_the_public_methods_have_types_that_can_be_read():
    assert inspect.signature(Client.acomplete) == inspect.signature(Client.complete)
    for public in (Client, Embeddings, FakeModel, FakeModel.Reply, type(Client().conversation())):
        for name, method in inspect.getmembers(public, inspect.isfunction):
            if name == "__init__" or not name.startswith("_"):
                assert "return" in typing.get_type_hints(method)


def test_a_failed_turn_leaves_the_conversation_as_it_was():
    with FakeModel([{"content": "Once", "finish_reason": "length"}]) as fake:
        chat = fake.client().conversation()
        with pytest.raises(TruncatedError):
            chat.send("A story?")
    assert chat.messages == []


def test_acomplete_runs_calls_together_and_traces_them_to_the_test():
    together = threading.Barrier(3, timeout=10)

    def echo(prompt):
        together.wait()
        return prompt

    class Async(Case, unittest.IsolatedAsyncioTestCase):
        async def runTest(self):
            answers = await asyncio.gather(*map(fake.client().acomplete, "abc"))
            self.assertEqual(answers, ["a", "b", "c"])
            with self.assertRaises(ValueError):
                await fake.client().acomplete("")

    test = Async()
    with FakeModel(echo) as fake, traced("other") as others, traced("mine") as records:
        assert unittest.TextTestRunner(io.StringIO()).run(test).wasSuccessful()
    assert (sorted(record["answer"] for record in records), others) == (["a", "b", "c"], [])


def test_the_token_budget_starts_no_call_once_it_is_spent():
    reply = {"content": "OK", "usage": {"prompt_tokens": 40, "completion_tokens": 20}}
    with FakeModel([reply] * 3) as fake, session(token_budget=100), traced() as records:
        fake.client().complete("1")
        fake.client().complete("2")
        with pytest.raises(ModelError, match="token budget of 100 is spent"):
            fake.client().complete("3")
    assert len(fake.requests) == 2
    assert [record.get("over_budget") for record in records] == [None, None, True]


def test_the_token_budget_holds_when_the_service_reports_no_usage():
    with Wire(ok("word " * 100)) as wire, session(token_budget=100):
        wire.client().complete("1")
        with pytest.raises(ModelError, match="token budget"):
            wire.client().complete("2")


def test_a_replay_takes_the_recorded_model_and_parameters_but_not_the_host(fake):
    with traced() as records:
        fake.client(model="old-a", temperature=0.9).complete("first")
        fake.client(model="old-b").complete("second")
        fake.client(model="old-embedder").embed(["text"])
    with FakeModel("OK") as today, session(replay=records):
        client = today.client(seed=5)
        client.embed(["text"])
        client.complete("second")
        client.complete("first, reworded")
    assert len(fake.requests) == 3
    reworded = [{"role": "user", "content": "first, reworded"}]
    assert today.requests == [*fake.requests[:0:-1], {**fake.requests[0], "messages": reworded}]


def run_python(code):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code], cwd=ROOT, capture_output=True, timeout=30
    )
    assert done.stderr == b""
    return done.stdout.decode().split()


def test_heavy_modules_load_only_when_needed():
    assert run_python(
        "import sys; before = set(sys.modules)\n"
        "import dshlite.llm.session, dshlite.settings\n"
        "print(bool({'hashlib', 'urllib', 'threading'} & (set(sys.modules) - before)))\n"
        "with dshlite.FakeModel('OK') as fake:\n"
        "    client = fake.client(); print('requests' in sys.modules)\n"
        "    client.complete('hi'); print('requests' in sys.modules)"
    ) == ["False", "False", "True"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_does_not_share_its_parents_connection():
    with Wire(ok()) as wire:
        run_python(
            "import os, dshlite\n"
            f"client = dshlite.Client({wire.url!r}, 'm'); client.complete('1')\n"
            "if not os.fork(): client.complete('2'); os._exit(0)\n"
            "os.wait(); client.complete('3')"
        )
    assert (len(wire.requests), wire.connections) == (3, 2)
