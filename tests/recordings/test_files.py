"""What is written, when it replaces what was there, and what a damaged file says."""

import json
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dshlite import Client, ConfigError, FakeModel, ModelError
from dshlite.llm.session import session
from tests.llm.test_client import run_python
from tests.recordings.support import ask, counting, files, unfinished
from tests.server import KEY, Wire, completion, http, ok, traced
from tests.support import SHARED, case, needs_shared

RELEASED = Path(__file__).with_name("written_by_0.1")


def test_the_format(tmp_path):
    with Wire(ok(f"你好 {KEY}")) as wire, session(record=tmp_path):
        ask(wire.client(), "shop.Greeting.test_hello", "Say hello!", "Say hello!")
    ((name, content),) = files(tmp_path).items()
    assert re.fullmatch(r"shop-Greeting-test_hello-[0-9a-f]{16}\.json", name)
    assert '\n                  "content": "你好 <secret [redacted]>"\n' in content
    stored = json.loads(content)
    assert len(stored["calls"][0].pop("fields")) == 8
    call = {
        "kind": "chat",
        "dialect": "openai",
        "model": "m",
        "request": {"messages": [{"role": "user", "content": "Say hello!"}]},
        "replies": [{"body": completion("你好 <secret [redacted]>")}] * 2,
    }
    assert stored == {"version": 3, "test": "shop.Greeting.test_hello", "calls": [call]}


@pytest.mark.parametrize("test", ["a.test", None])
def test_files_do_not_change_when_nothing_did(test, tmp_path):
    def volatile(request):
        noise = str(random.random())
        call = {"id": noise, "type": "function", "function": {"name": "t", "arguments": "{}"}}
        usage = {"total_tokens": 9, "prompt_tokens_details": {"cached_tokens": noise}}
        return http(200, {**completion("", tool_calls=[call]), "id": noise, "usage": usage})

    states = []
    for _ in range(2):
        with Wire(respond=volatile) as wire, session(record=tmp_path), traced(test):
            chat = wire.client().conversation()
            chat.send("Go.")
            chat.send(tool_results=[1])
        states.append((files(tmp_path), [path.stat().st_mtime_ns for path in tmp_path.iterdir()]))
    assert states[0] == states[1] and states[0][0]


def talk(client, turns=2):
    chat = client.conversation()
    return [chat.send("Next.") for _ in range(turns)]


def test_a_conversation_with_signed_turns_plays_after_recording_again_and_pruning(tmp_path):
    def signed(request):
        return ok("Same.", thinking_blocks=[{"signature": str(random.random())}])

    for _ in range(2):
        with Wire(respond=signed) as wire, session(record=tmp_path) as run:
            with traced():
                talk(wire.client())
            run.cassette().unused(delete=True)
    with session(offline=tmp_path), traced():
        assert talk(Client()) == ["Same.", "Same."]


@pytest.mark.parametrize(
    ("outcome", "service_fails", "played"),
    [
        (None, False, "old"),
        ("error", True, "old"),
        ("passed", True, "old"),
        ("failed", False, "old"),
        ("error", False, "old"),
        ("passed", False, "new"),
    ],
    ids=["interrupted", "outage", "hidden outage", "failure", "crash", "fewer turns"],
)
def test_replies_are_replaced_only_when_their_test_has_had_its_say(
    outcome, service_fails, played, tmp_path
):
    with FakeModel("old") as fake, session(record=tmp_path), traced():
        talk(fake.client())
    with FakeModel(["new"]) as fake, session(record=tmp_path), unfinished("a.test") as running:
        talk(fake.client(), turns=1)
        if service_fails:
            case.assertRaises(ModelError, fake.client().complete, "More.")
        if outcome:
            running.conclude(outcome)
    with session(offline=tmp_path), traced():
        assert talk(Client(), turns=2 if played == "old" else 1)[-1] == played


def test_a_killed_run_keeps_the_old_replies_and_those_that_it_added(tmp_path):
    with counting() as fake, session(record=tmp_path / "live"):
        old = ask(fake.client(), "a.test", *["again"] * 8)
    with counting() as fake, session(record=tmp_path / "live"), unfinished("a.test"):
        new, *_ = map(fake.client().complete, ("new", "again", "again"))
        shutil.copytree(tmp_path / "live", tmp_path / "as_killed")
    with session(offline=tmp_path / "as_killed"):
        assert ask(Client(), "a.test", "new", *["again"] * 8) == [new, *old]


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=5), min_size=1, max_size=3), st.booleans()
)
def test_the_last_run_plays_as_it_ran(tmp_path_factory, model, runs, missing_only):
    folder = tmp_path_factory.mktemp("recordings")
    for prompts in runs:
        with session(record=folder, missing_only=missing_only):
            live = ask(model.client(), "a.test", *prompts)
    with session(offline=folder):
        assert ask(Client(), "a.test", *prompts) == live


@pytest.fixture(scope="module")
def model():
    with counting() as fake:
        yield fake


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_and_its_parent_keep_each_others_recordings(tmp_path):
    with counting() as fake:
        run_python(
            "import os; from dshlite import Client; from dshlite.llm.session import session\n"
            "from tests.server import traced\n"
            f"client = Client({fake.url!r}, 'm')\n"
            f"with session(record={str(tmp_path)!r}), traced():\n"
            "    if not os.fork(): client.complete('child'); os._exit(0)\n"
            "    os.wait(); client.complete('parent')"
        )
    with session(offline=tmp_path):
        assert ask(Client(), "a.test", "child", "parent") == ["child 1", "parent 2"]


DAMAGE = [
    *((f'"{name}"', f'"{name[:-1]}"') for name in ("version", "test", "request", "replies")),
    *((f'"{name}"', f'"{name[:-1]}"') for name in ("choices", "message", "finish_reason")),
    ('"content": "', '"contnet": "'),
    ('"replies"', '\n<<<<<<< HEAD\n"replies"'),
    ("\n}\n", ""),
]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("right", "wrong"), DAMAGE)
def test_a_damaged_file_is_named_with_its_remedy(version, right, wrong, model, tmp_path):
    if version == 1:
        shutil.copy(next(RELEASED.glob("recordings/greet-*")), tmp_path)
    else:
        with session(record=tmp_path):
            ask(model.client(), "a.test", "hi")
    (path,) = tmp_path.iterdir()
    path.write_text(path.read_text().replace(right, wrong))
    said = f"{path.name}' is damaged: .*delete it and record again"
    for options in ({"offline": tmp_path}, {"record": tmp_path, "missing_only": True}):
        with pytest.raises(ConfigError, match=said), session(**options):
            pass


def test_recording_again_mends_a_damaged_file_and_an_edited_text_is_no_damage(model, tmp_path):
    for _ in range(2):
        with traced(None) as notes, session(record=tmp_path):
            (answer,) = ask(model.client(), "a.test", "hi")
        (path,) = tmp_path.iterdir()
        whole = path.read_text()
        path.write_text("<<<<<<< HEAD\n" + whole)
    assert "merge conflict" in notes[0]["text"]
    path.write_bytes(whole.replace(answer, "已改").replace("\n", "\r\n").encode("utf-8-sig"))
    with session(offline=tmp_path):
        assert ask(Client(), "a.test", "hi") == ["已改"]


@pytest.mark.parametrize("source", ["recordings", "run.jsonl"])
@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_what_each_release_wrote_still_plays(release, source, quick):
    shutil.copytree(RELEASED.with_name(f"written_by_{release}"), quick.folder, dirs_exist_ok=True)
    shutil.copy(RELEASED / "shop_suite.py", quick.folder)
    done = quick.reported("run", "shop_suite.py", "--offline", source)
    assert done.outcomes.pop("test_leak") == "failed", done
    assert done.report["passed_cases"] == 6, done


def test_a_folder_of_version_1_plays_the_same_after_a_recording_run_has_used_it(quick):
    shutil.copytree(RELEASED, quick.folder, dirs_exist_ok=True)
    before = quick.reported("run", "shop_suite.py", "--offline", "recordings").outcomes
    quick.dshlite("run", "shop_suite.py", "--record", "recordings", "--missing-only", "--prune")
    vectors = [text for name, text in files(quick.folder / "recordings").items() if "embed" in name]
    assert [json.loads(text)["version"] for text in vectors] == [3, 3]
    assert quick.reported("run", "shop_suite.py", "--offline", "recordings").outcomes == before


def test_a_changed_test_moves_to_the_new_format_whole(tmp_path):
    shutil.copytree(RELEASED / "recordings", tmp_path, dirs_exist_ok=True)
    before, test = set(files(tmp_path)), "shop_suite.Shop.test_tools"
    with counting() as fake, session(record=tmp_path, missing_only=True):
        ask(fake.client(model="m"), test, "Find my parcel.", "And the other?")
    assert [name[:6] for name in sorted(before ^ set(files(tmp_path)))] == [
        *("at-the", "find-m", "shop_s")
    ]
    with session(offline=tmp_path), traced(test):
        chat = Client().conversation()
        chat.send("Find my parcel.")
        assert chat.send(tool_results=["at the depot"]) == "It is at the depot."
    assert len(fake.requests) == 1


def test_a_case_takes_over_its_file_of_version_1_and_prune_spares_the_others(quick):
    stored = json.loads(next(RELEASED.glob("recordings/greet-*")).read_bytes())
    for digit, name in enumerate(["case-1", "of-another-file"]):
        quick.write(f"rec/old-{str(digit) * 16}.json", json.dumps({**stored, "test": name}))
    quick.cases({"question": "Greet me.", "expected_keywords": ["Hello"]})
    with counting() as fake:
        settings_ = {"DSH_BASE_URL": fake.url, "DSH_MODEL": stored["request"]["model"]}
        for options in (["--offline", "rec"], ["--record", "rec", "--missing-only", "--prune"]) * 2:
            done = quick.dshlite("eval", "cases.jsonl", *options, **settings_)
            assert (done.code, fake.requests) == (0, []), done
    assert [name[:6] for name in sorted(files(quick.folder / "rec"))] == ["case-1", "old-11"]


@needs_shared
@pytest.mark.parametrize("commit", ["9fbc71a", "29bf3f3"])
def test_the_shared_files_of_each_release(quick, commit):
    shutil.copytree(
        SHARED / "released" / commit, quick.folder / "old", copy_function=shutil.copyfile
    )
    details = json.loads((quick.folder / "old/run.json").read_bytes())["details"]
    quick.write("test_shop.py", (quick.folder / "old/test_shop.py").read_bytes())
    for source in ("old/recordings", "old/run.jsonl"):
        done = quick.reported("run", "test_shop.py", "--offline", source)
        assert [d["outcome"] for d in done.report["details"]] == [d["outcome"] for d in details]
    done = quick.dshlite("eval", "old/cases.csv", "--repeat", 3, "--offline", "old/eval.jsonl")
    assert "2 passed, 1 failed" in done.text, done


def test_a_file_that_macos_puts_beside_a_recording_is_passed_over(tmp_path):
    with counting() as fake, session(record=tmp_path):
        recorded = ask(fake.client(), "a.test", "hi")
    (name,) = files(tmp_path)
    (tmp_path / f"._{name}").write_bytes(b"\0\5\26\7")
    with session(offline=tmp_path):
        assert ask(Client(), "a.test", "hi") == recorded


def test_a_file_that_is_held_open_for_a_moment_is_still_written(tmp_path, monkeypatch):
    refusals = [PermissionError(13, "in use, as Windows says")] * 2
    replace = Path.replace

    def busy_at_first(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", busy_at_first)
    with counting() as fake, session(record=tmp_path):
        ask(fake.client(), "a.test", "hi")
    assert (len(files(tmp_path)), refusals) == (1, [])
