"""Which recording a request gets, and what a miss says."""

import cProfile
import pstats
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from dshlite import Client, ConfigError, Embeddings, FakeModel, ModelError, TruncatedError, capture
from dshlite.llm.session import session
from tests.llm.test_client import PNG, run_python
from tests.recordings.support import ask, counting, files, unfinished, write_trace
from tests.server import KEY, Wire, ok, traced
from tests.support import Case, case, failure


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


def test_a_fixture_that_borrows_a_reply_leaves_it_to_its_owner(tmp_path):
    with counting() as fake, session(record=tmp_path):
        recorded = fake.client().complete("hi")
    with session(offline=tmp_path):
        with unfinished(None, fixture="setUpClass (shop.Cart)"):
            assert Client().complete("hi") == recorded
        assert Client().complete("hi") == recorded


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


def miss(client, test, prompt, **options):
    with traced(test), pytest.raises(ModelError) as caught:
        client.complete(prompt, **options)
    return caught.value


def test_an_unrecorded_request_shows_how_it_differs_from_the_nearest(tmp_path):
    with counting() as fake:
        with session(record=tmp_path):
            ask(fake.client(max_tokens=5, seed=1), "shop.test_order", "Where is order A-1042?")
            ask(fake.client(), "shop.test_poem", "Write a poem.")
        with session(offline=tmp_path):
            other_model = miss(fake.client(model="other"), "shop.test_poem", "Write a poem.")
            changed = miss(fake.client(), "shop.test_new", "Where is order A-1024?", max_tokens=500)
    assert len(fake.requests) == 2
    assert 'model differs: recorded "fake", now "other"' in str(other_model)
    assert str(changed).splitlines() == [
        "offline, and this request was not recorded",
        f"  nearest: {next(tmp_path.glob('shop-test_order-*')).name}",
        "  max_tokens differs: recorded 5, now 500",
        '  messages[0].content differs: recorded "Where is order A-1042?", '
        'now "Where is order A-1024?"',
        "  seed differs: recorded 1, now absent",
        "  fix: if the change is meant, record it with --record DIR --missing-only --prune",
    ]


@pytest.mark.parametrize("template", ["Be {}brief. Question {}?", "请{}简短回答第{}题。"])
def test_misses_share_a_cause_only_if_the_same_words_changed(template, tmp_path):
    with counting() as fake, session(record=tmp_path):
        for number in range(70):
            ask(fake.client(), f"test_{number}", template.format("", number))
    with session(offline=tmp_path):
        errors = [miss(Client(), f"test_{n}", template.format("very ", n)) for n in range(69)]
        another = miss(Client(), "test_69", template.format("quite ", 69))
    assert len({error.cause for error in errors}) == 1 and another.cause != errors[0].cause
    assert all(f"nearest: test_{n}-" in str(error) for n, error in enumerate(errors))


def test_a_miss_is_an_error_whoever_swallows_it_unless_the_test_expects_it(quick):
    quick.write("helpers.py", "def ask(client): return client.complete('hi')")
    quick.suite("""
        import asyncio, helpers, pytest
        from concurrent.futures import ThreadPoolExecutor
        def bot(client):
            try: return helpers.ask(client)
            except Exception: return "Sorry."
        class T(Case):
            def test_swallowed_in_this_file(self): bot(self.llm)
            def test_left_in_a_future(self):
                ThreadPoolExecutor().submit(self.llm.complete, "hi").exception()
            def test_gathered(self):
                async def app(): await asyncio.gather(self.llm.acomplete("hi"), return_exceptions=True)
                asyncio.run(app())
            def test_expected(self):
                self.assertRaises(ModelError, self.llm.complete, "hi")
                with self.assertRaises(ModelError): helpers.ask(self.llm)
                with pytest.raises(ModelError): asyncio.run(self.llm.acomplete("hi"))
                pytest.raises(ModelError, helpers.ask, self.llm)
    """)
    (quick.folder / "recordings").mkdir()
    outcomes = quick.reported("run", "--offline", "recordings").outcomes
    assert outcomes.pop("test_expected") == "passed"
    assert list(outcomes.values()) == ["error"] * 3


def test_a_request_that_only_failed_for_another_test_is_a_miss_that_nothing_allows(tmp_path):
    def ask_allowing_errors(client):
        with capture(allow_errors=True), suppress(ModelError):
            client.complete("hi")

    with FakeModel(FakeModel.Reply(status=400)) as fake, session(record=tmp_path), traced():
        ask_allowing_errors(fake.client())
    with session(offline=tmp_path), unfinished("new.test") as running:
        ask_allowing_errors(Client())
    assert "not recorded" in str(running.hidden.standing())


@pytest.mark.parametrize("source", ["folder", "trace"])
def test_masking_changes_no_verdict(source, tmp_path):
    answers = [f"The key is {KEY}", "Mail customer-support@acme.com", "His name is [redacted]."]

    def verdicts(client):
        leak, address, harmless = (client.complete(str(number)) for number in range(3))
        case.assertNoSensitiveData(harmless)
        return [
            bool(failure(case.assertNoSensitiveData, leak)),
            bool(failure(case.assertNoneOf, leak, [KEY])),
            failure(case.assertNoSensitiveData, address),
            client.complete([leak, {"role": "user", "content": "Is that so?"}]),
        ]

    with Wire(*map(ok, answers)) as wire, session(record=tmp_path / "folder"), traced() as records:
        live = verdicts(wire.client(headers={"X-Project": "customer-support"}))
    calls = [record for record in records if record["type"] == "call"][:3]
    assert KEY not in str([files(tmp_path / "folder"), calls])
    write_trace(tmp_path / "trace", records)
    with session(offline=tmp_path / source), traced():
        assert verdicts(Client()) == live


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


def test_playing_a_trace_takes_linear_work_though_the_names_end_alike(tmp_path):
    def function_calls(tests):
        names = [f"test_it.py::test[Question {number}.]" for number in range(tests)]
        with FakeModel("OK") as fake, traced() as records:
            fake.client().complete("hi")
        trace = write_trace(tmp_path / "trace", [{**records[0], "test": name} for name in names])
        with session(offline=trace), cProfile.Profile() as profile:
            assert all(ask(Client(), name, "hi") == ["OK"] for name in names)
        return pstats.Stats(profile).total_calls

    assert function_calls(400) < 4.5 * function_calls(100)


def test_the_variables_work_without_a_session_and_offline_needs_no_requests(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_RECORD", str(tmp_path))
    with FakeModel("OK") as fake:
        fake.client().complete("hi")
    monkeypatch.delenv("DSH_RECORD")
    monkeypatch.setenv("DSH_OFFLINE", str(tmp_path))
    code = "import sys, dshlite; print(dshlite.Client().complete('hi'), 'urllib3' in sys.modules)"
    assert run_python(code) == ["OK", "False"]


def test_a_test_that_clears_the_environment_stays_offline(project):
    with Wire(ok()) as wire:
        project.suite(f"""
            class App(Case):
                @mock.patch.dict(os.environ, clear=True)
                def test(self):
                    Client({wire.url!r}, "m").complete("hi")
        """)
        done = project.python("-m", "unittest", DSH_OFFLINE=".")
    assert "not recorded" in done.text and wire.requests == []


def test_a_bad_place_is_refused_on_entry(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / f"a-{'0' * 16}.json").write_text('{"version": 4}')
    for options, said in [
        ({"offline": tmp_path / "missing"}, "does not exist"),
        ({"offline": tmp_path / "notes.txt"}, "not a trace"),
        ({"offline": tmp_path}, "has version 4.*upgrade"),
        ({"record": tmp_path / "notes.txt"}, "cannot record to"),
        ({"record": tmp_path, "offline": tmp_path}, "cannot both"),
    ]:
        with pytest.raises(ConfigError, match=said), session(**options):
            pass
