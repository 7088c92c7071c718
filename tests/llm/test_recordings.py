import json
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from dshlite import Client, ConfigError, Embeddings, FakeModel, ModelError, TruncatedError
from dshlite.llm.session import session
from tests.llm.test_client import PNG, run_python
from tests.llm.wire import Wire, completion, http, traced
from tests.support import Case


def counting():
    numbers = count(1)
    return FakeModel(lambda prompt: f"{prompt} {next(numbers)}")


def ask(client, test, *prompts):
    with traced(test):
        return [client.complete(prompt) for prompt in prompts]


def files(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def write_trace(path, *runs):
    with open(path, "w", encoding="utf-8") as file:
        for run, records in enumerate(runs):
            for record in [{"type": "run", "format_version": 1, "started": 0}, *records]:
                print(json.dumps({**record, "run": str(run)}), file=file)
    return path


def everything(test):
    chat = test.llm.conversation()
    chat.send("Use a tool.")
    return [
        test.llm.complete("你好", images=PNG, temperature=0),
        test.llm.complete("Stream.", stream=True).usage,
        chat.send(tool_results=["done"]),
        test.assertJudged("Sorry.", "It apologises."),
        Embeddings()("a red car", "a red van"),
    ]


@pytest.mark.parametrize("source", ["folder", "trace"])
def test_every_kind_of_call_replays_with_no_settings(source, tmp_path, monkeypatch):
    replies = {"tool": {"tool_calls": ["t"]}, "done": "Done.", "Criterion": "PASS", "": "好"}
    with FakeModel(replies) as fake, monkeypatch.context() as settings:
        for name in ("MODEL", "JUDGE_MODEL", "EMBED_MODEL"):
            settings.setenv(f"DSH_{name}", name.lower())
        settings.setenv("DSH_BASE_URL", fake.url)
        with session(record=tmp_path / "folder"), traced() as records:
            live = everything(Case())
    write_trace(tmp_path / "trace", records)
    with session(offline=tmp_path / source), traced() as replayed:
        assert everything(Case()) == live
        assert len(Client().embed(["a red van"])) == 1  # fetched in a batch with another text
    calls = [record for record in replayed if record["type"] == "call"]
    assert all(call["recorded"] and not call["attempts"] for call in calls)
    assert {call["request"]["model"] for call in calls} == {"model", "judge_model", "embed_model"}


def test_each_test_gets_its_own_replies_in_order_on_any_thread(tmp_path):
    def run(client, names):
        with ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda name: ask(client, name, "same", name, "same", "same"), names)
            return dict(zip(names, answers))

    names = [f"test_{number}" for number in range(20)]
    with counting() as fake, session(record=tmp_path, threads=8):
        live = run(fake.client(), names)
    for selection in (random.Random(1).sample(names, 20), names[7:8]):
        with session(offline=tmp_path):
            assert run(Client(), selection) == {name: live[name] for name in selection}


def test_a_renamed_test_finds_its_replies_and_one_call_too_many_is_an_error(tmp_path):
    with counting() as fake, session(record=tmp_path):
        ask(fake.client(), "shop.test_order", "hi")
        ask(fake.client(), "shop.test_refund", "hi", "hi")
    with session(offline=tmp_path):
        assert ask(Client(), "tests.shop.test_refund_policy", "hi", "hi") == ["hi 2", "hi 3"]
        with pytest.raises(ModelError, match="recorded 1 time but is now made 2"):
            ask(Client(), "shop.test_order", "hi", "hi")


def test_files_do_not_change_when_nothing_did(tmp_path):
    def volatile(request):
        noise = str(random.random())
        call = {"id": noise, "type": "function", "function": {"name": "t", "arguments": "{}"}}
        usage = {"total_tokens": 9, "prompt_tokens_details": {"cached_tokens": noise}}
        return http(200, {**completion("", tool_calls=[call]), "id": noise, "usage": usage})

    states = []
    for _ in range(2):
        with Wire(respond=volatile) as wire, session(record=tmp_path):
            chat = wire.client().conversation()
            chat.send("Go.")
            chat.send(tool_results=[1])
        states.append((files(tmp_path), [path.stat().st_mtime_ns for path in tmp_path.iterdir()]))
    assert states[0] == states[1] and len(states[0][0]) == 2


def test_a_cut_answer_is_a_reply_but_an_error_is_not(tmp_path):
    replies = {"cut": {"content": "Once", "finish_reason": "length"}, "bad": {"status": 400}}
    with FakeModel(replies) as fake:
        for mode, said in (("record", "HTTP 400"), ("offline", "not recorded")):
            with session(**{mode: tmp_path}):
                with pytest.raises(TruncatedError):
                    fake.client().complete("cut")
                with pytest.raises(ModelError, match=said):
                    fake.client().complete("bad")
    assert len(fake.requests) == 2


def test_an_unrecorded_request_shows_how_it_differs_from_the_nearest(tmp_path):
    with counting() as fake:
        with session(record=tmp_path):
            fake.client().complete("Where is order A-1042?", max_tokens=5, seed=1)
            fake.client().complete("Write a poem.")
        with session(offline=tmp_path):
            assert fake.client(seed=1).complete("Where is order A-1042?", max_tokens=5)
            with pytest.raises(ModelError, match='recorded "fake", now "other"'):
                fake.client(model="other").complete("Write a poem.")
            with pytest.raises(ModelError) as caught:
                fake.client().complete("Where is order A-1024?", max_tokens=500)
    assert len(fake.requests) == 2
    assert "max_tokens differs: recorded 5, now 500" in str(caught.value)


def test_the_default_model_is_told_from_a_named_one_and_never_guessed(tmp_path, monkeypatch):
    with counting() as fake:
        for model in ("a", "b"):
            with session(record=tmp_path), monkeypatch.context() as settings:
                settings.setenv("DSH_MODEL", model)
                ask(Client(fake.url, "named"), "t", "hi")
                ask(Client(fake.url), "t", "hi")
            with session(offline=tmp_path):
                if model == "a":
                    assert ask(Client(), "t", "hi") == ["hi 2"]
                    continue
                with pytest.raises(ConfigError, match="several models: 'a', 'b'"):
                    ask(Client(), "t", "hi")


def test_the_last_run_of_a_trace_counts(tmp_path):
    with counting() as fake:
        with traced() as first:
            fake.client().complete("hi")
        with traced() as second:
            fake.client().complete("hi")
    with session(offline=write_trace(tmp_path / "trace", first, second)), traced():
        assert Client().complete("hi") == "hi 2"


def test_the_variables_work_without_a_session_and_offline_needs_no_requests(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_RECORD", str(tmp_path))
    with FakeModel("OK") as fake:
        fake.client().complete("hi")
    monkeypatch.delenv("DSH_RECORD")
    monkeypatch.setenv("DSH_OFFLINE", str(tmp_path))
    code = "import sys, dshlite; print(dshlite.Client().complete('hi'), 'urllib3' in sys.modules)"
    assert run_python(code) == ["OK", "False"]


def test_a_bad_place_is_refused_on_entry(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / f"a-{'0' * 16}.json").write_text('{"version": 3}')
    for options, said in [
        ({"offline": tmp_path / "missing"}, "does not exist"),
        ({"offline": tmp_path / "notes.txt"}, "not a trace"),
        ({"offline": tmp_path}, "has version 3.*upgrade"),
        ({"record": tmp_path / "notes.txt"}, "cannot record to"),
        ({"record": tmp_path, "offline": tmp_path}, "cannot both"),
    ]:
        with pytest.raises(ConfigError, match=said), session(**options):
            pass
