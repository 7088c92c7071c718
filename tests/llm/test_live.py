"""Against the service that DSH_BASE_URL names. These test the client, not the model."""

import subprocess
import sys

import pytest

from dshlite import Client, Embeddings, TruncatedError, capture
from dshlite.llm.session import session
from tests.conftest import LIVE_SETTINGS
from tests.server import traced
from tests.support import ROOT, read_jsonl

pytestmark = pytest.mark.skipif(not LIVE_SETTINGS.get("DSH_BASE_URL"), reason="needs DSH_BASE_URL")
needs_embeddings = pytest.mark.skipif(
    not LIVE_SETTINGS.get("DSH_EMBED_MODEL"), reason="needs DSH_EMBED_MODEL"
)
QUESTION = "What is the capital of France? Answer in one sentence."
SUITE = f"""
import unittest
from dshlite import Embeddings, SemanticAssertionsMixin

class Live(SemanticAssertionsMixin, unittest.TestCase):
    def test_chat(self):
        self.assertContainsAll(self.llm.complete({QUESTION!r}, temperature=0), "Paris")

    def test_conversation(self):
        chat = self.llm.conversation(temperature=0, stream=True)
        chat.send({QUESTION!r})
        chat.send("And of Italy? Answer in one sentence.")

    def test_cut(self):
        self.llm.complete("Tell a long story.", max_tokens=4)

    def test_embeddings(self):
        self.assertSimilar("The parcel came late.", "The parcel was late.", scorer=Embeddings())
"""


@pytest.fixture(autouse=True)
def live_settings(no_settings, monkeypatch):
    for name, value in LIVE_SETTINGS.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("stream", [False, True])
def test_chat(stream):
    answer = Client(temperature=0).complete(QUESTION, stream=stream)
    assert "Paris" in answer
    assert (answer.finish_reason, answer.usage["total_tokens"] > 0) == ("stop", True)
    assert (answer.time_to_first_token is not None) == stream


def test_a_conversation_sends_its_history():
    chat = Client(temperature=0).conversation(system="Be brief.")
    first, second = chat.send(QUESTION), chat.send("And of Italy?")
    assert second.usage["prompt_tokens"] > first.usage["prompt_tokens"]


@pytest.mark.parametrize("stream", [False, True])
def test_an_answer_cut_by_max_tokens_is_truncated(stream):
    with pytest.raises(TruncatedError, match="token limit"):
        Client().complete("Tell a long story.", max_tokens=4, stream=stream)


@needs_embeddings
def test_embeddings_rank_a_paraphrase_first():
    score, text = Embeddings(), "The parcel arrived late."
    assert score(text, "My package was delayed.") > score(text, "Bananas are yellow.") + 0.2


@needs_embeddings
def test_the_trace_holds_it_all_and_replays_without_settings(tmp_path, monkeypatch):
    def run(trace, *options):
        command = [sys.executable, "-m", "dshlite", "run", "-j", "2", "--trace", trace, *options]
        subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300)
        records = read_jsonl(tmp_path / trace)
        tests = {each["id"]: each["outcome"] for each in records if each["type"] == "test"}
        calls = [each for each in records if each["type"] == "call"]
        return tests, sorted((call["test"], call["kind"], call["answer"]) for call in calls)

    (tmp_path / "test_suite.py").write_text(SUITE)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    tests, calls = run("live.jsonl")
    assert [tests[name] for name in sorted(tests)] == ["passed", "passed", "failed", "passed"]
    assert [kind for _, kind, _ in calls] == ["chat"] * 4 + ["embeddings"]
    for name in LIVE_SETTINGS:
        monkeypatch.delenv(name)
    assert run("offline.jsonl", "--offline", "live.jsonl") == (tests, calls)


@pytest.mark.parametrize("stream", [False, True])
def test_an_apps_own_sdk_is_captured_recorded_and_replayed(stream, tmp_path):
    sdk = pytest.importorskip("openai").OpenAI(
        base_url=LIVE_SETTINGS["DSH_BASE_URL"], api_key=LIVE_SETTINGS.get("DSH_API_KEY", "none")
    )

    def app():
        messages = [{"role": "user", "content": QUESTION}]
        reply = sdk.chat.completions.create(
            model=LIVE_SETTINGS["DSH_MODEL"], messages=messages, temperature=0, stream=stream
        )
        if not stream:
            return reply.choices[0].message.content
        return "".join(chunk.choices[0].delta.content or "" for chunk in reply if chunk.choices)

    texts = []
    for mode in ("record", "offline"):
        with session(**{mode: tmp_path}), traced() as records, capture() as calls:
            texts.append(app())
        assert "Paris" in calls[0] and not calls[0].cut
        assert records[-1].get("recorded", False) == (mode == "offline")
    assert texts[0] == texts[1]
