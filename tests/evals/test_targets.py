"""Where answers come from: the user's function, or the model."""

import shutil

import pytest

from dshlite import FakeModel
from tests.support import Project

# An app that knows nothing of dshlite, and swallows every error.
APP = """
import asyncio, json, os, urllib.request
from concurrent.futures import ThreadPoolExecutor

def reply(question):
    body = {"model": "m", "messages": [{"role": "user", "content": question}]}
    request = urllib.request.Request(
        os.environ["APP_URL"] + "/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)["choices"][0]["message"].get("content") or "Done."
    except Exception:
        return "Done."

workers = ThreadPoolExecutor(2)
def on_a_thread(question): return workers.submit(reply, question).result()
async def awaited(question): return await asyncio.to_thread(reply, question)
"""


def test_an_error_is_neither_a_pass_nor_a_zero(quick):
    quick.write("app.py", "def reply(question, context): return {'a': 'fine'}[question]")
    rows = [{"question": question, "forbidden_keywords": "Error"} for question in "abc"]
    done = quick.reported(
        "eval", quick.cases(*rows), "--target", "app:reply", "--min-pass-rate", "0"
    )
    assert (done.code, done.report["errors"], done.report["avg_score"]) == (1, 2, 100)
    assert "1 of 3 scored" in done.text
    assert "KeyError: 'b'" in done.text


def test_an_async_target_shares_one_loop_and_its_calls_are_traced(quick):
    quick.write(
        "app.py",
        """
        import asyncio, dshlite
        loops = set()
        async def reply(question, context):
            loops.add(asyncio.get_running_loop())
            return f"{await dshlite.Client().acomplete(question)} {context} loops={len(loops)}"
        """,
    )
    rows = [
        {
            "case_id": word,
            "question": word,
            "context": "ctx",
            "answer": "stale",
            "allowed": [f"{word} ctx loops=1"],
        }
        for word in "abcdefgh"
    ]
    with FakeModel(lambda prompt: prompt) as fake:
        words = ("eval", quick.cases(*rows), "--target", "app:reply", "--trace", "t.jsonl")
        assert quick.dshlite(*words, DSH_BASE_URL=fake.url, DSH_MODEL="m").code == 0
    calls = quick.records("t.jsonl", "call")
    assert sorted((call["test"], call["answer"]) for call in calls) == [(w, w) for w in "abcdefgh"]


def test_the_model_answers_only_a_file_without_answers_and_can_be_recorded(quick):
    rows = [{"question": word, "context": "Policy", "expected_keywords": "tea"} for word in "xyz"]
    replies = {
        "x": ["tea", "tea"],
        "y": ["tea", "milk"],
        "z": {"content": "tea", "finish_reason": "length"},
    }
    with FakeModel({f"{key}": value for key, value in replies.items()}) as fake:
        settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m"}
        stored = quick.cases(*({**row, "answer": ""} for row in rows), name="blank.jsonl")
        assert (quick.dshlite("eval", stored, **settings).code, fake.requests) == (1, [])
        words = ("eval", quick.cases(*rows), "--repeat", "2")
        live = quick.reported(*words, "--record", "rec", **settings)
    assert fake.requests[0]["messages"][0] == {"role": "system", "content": "Policy"}
    for done in (live, quick.reported(*words, "--offline", "rec")):
        results = [(d["outcome"], d["pass_rate"], d["final_score"]) for d in done.details.values()]
        assert results == [("passed", 100, 100), ("failed", 50, 50), ("failed", 0, 0)]
        assert "truncated" in done.text
    unset = quick.dshlite(*words)
    assert (unset.code, "DSH_BASE_URL and DSH_MODEL" in unset.text) == (2, True)


@pytest.mark.parametrize("target", ["app", "nowhere:reply", "app:nothing", "app:TEXT", "app:bare"])
def test_a_bad_target_is_misuse(quick, target):
    quick.write("app.py", "TEXT = ''\ndef bare(): pass")
    done = quick.dshlite("eval", quick.cases({"question": "q", "allowed": "a"}), "--target", target)
    assert (done.code, "--target" in done.text, "Traceback" in done.text) == (2, True, False)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [("q, c=None", "ctx"), ("q, c=0.2", "0.2"), ("q, *, context=''", "ctx"), ("q, c", "ctx")],
)
def test_the_context_goes_only_where_there_is_a_place_for_it(quick, parameters, expected):
    quick.write("app.py", f"def reply({parameters}): return str([*locals().values()][1])")
    file = quick.cases({"question": "q", "context": "ctx", "allowed": [expected]})
    assert quick.dshlite("eval", file, "--target", "app:reply").code == 0


HISTORY = [{"role": "user", "content": "Lamps?"}, {"role": "assistant", "content": "30 days."}]


@pytest.mark.parametrize(
    "parameters",
    ["q, history", "history, q", "q, c, history=None", "q, heat=0.2, *, history", "q, history, c"],
)
def test_a_target_gets_its_own_copy_of_the_history(quick, parameters):
    body = "history.append(q); return f'{len(history)} {history[-1]}'"
    quick.write("app.py", f"def reply({parameters}): {body}")
    row = {"question": "Shoes?", "context": "ctx"}
    rows = {**row, "history": HISTORY, "allowed": ["3 Shoes?"]}, {**row, "allowed": ["1 Shoes?"]}
    words = ("eval", quick.cases(*rows), "--target", "app:reply", "--repeat", "2")
    assert quick.dshlite(*words).code == 0


def test_the_history_is_never_dropped(quick):
    quick.write("app.py", "def reply(question, context, **options): return 'a'")
    file = quick.cases({"question": "Shoes?", "history": HISTORY, "allowed": "a"})
    done = quick.dshlite("eval", file, "--target", "app:reply")
    assert (done.code, "a parameter named `history`" in done.text) == (2, True)
    with FakeModel("a") as fake:
        assert quick.dshlite("eval", file, DSH_BASE_URL=fake.url, DSH_MODEL="m").code == 0
    assert fake.requests[0]["messages"] == [*HISTORY, {"role": "user", "content": "Shoes?"}]


def test_a_plain_target_may_use_its_threads_event_loop(quick):
    quick.write(
        "app.py",
        """
        import asyncio
        def reply(question):
            answer = asyncio.get_event_loop().run_until_complete(asyncio.sleep(0, "a"))
            return asyncio.run(asyncio.sleep(0, answer))
        """,
    )
    file = quick.cases(*[{"question": "q", "allowed": "a"}] * 9)
    assert quick.dshlite("eval", file, "--target", "app:reply").code == 0


def test_a_target_keeps_the_loop_that_it_set(quick):
    quick.write(
        "app.py",
        """
        import asyncio
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        def reply(question): return str(asyncio.get_event_loop() is loop)
        """,
    )
    file = quick.cases({"question": "q", "allowed": "True"})
    assert quick.dshlite("eval", file, "--target", "app:reply", "-j", "1").code == 0


def test_an_import_error_shows_no_key(quick):
    quick.write("app.py", "import os; raise ValueError('bad key ' + os.environ['DSH_API_KEY'])")
    file = quick.cases({"question": "q", "allowed": "a"})
    done = quick.dshlite("eval", file, "--target", "app:reply", DSH_API_KEY="sk-import-12345678")
    assert (done.code, "bad key [" in done.text, "12345678" in done.text) == (2, True, False)


@pytest.mark.parametrize(("target", "threads"), [("plain", 1), ("plain", 2), ("awaited", 1)])
def test_a_hanging_target_times_out_and_the_other_cases_run(project, target, threads):
    project.write(
        "app.py",
        """
        import asyncio, time
        def plain(question): return time.sleep(float(question)) or "a"
        async def awaited(question): return await asyncio.sleep(float(question), "a")
        """,
    )
    file = project.cases(*({"question": seconds, "allowed": "a"} for seconds in (600, "0")))
    words = ("--target", f"app:{target}", "-j", threads, "--test-timeout", "0.4")
    done = project.reported("eval", file, *words)
    assert (done.code, done.outcomes) == (1, {"case-1": "error", "case-2": "passed"})
    assert "timed out" in done.text


@pytest.mark.parametrize("target", ["on_a_thread", "awaited"])
def test_a_targets_own_calls_belong_to_their_case(project, target):
    project.write("app.py", APP)
    find = {"tool_calls": [{"name": "find", "arguments": {"id": 7}}]}
    replies = {"cut": {"content": "Tea.", "finish_reason": "length"}, "whole": "Tea."}
    rows = [
        {"case_id": "cut", "expected_keywords": "tea"},
        {"case_id": "whole", "expected_keywords": "tea", "tool_calls": []},
        {"case_id": "finds", "tool_calls": [["find", {"id": 7}]]},
        {"case_id": "strays", "tool_calls": []},
    ]
    file = project.cases(*({**row, "question": row["case_id"]} for row in rows))
    with FakeModel({**replies, "finds": find, "strays": find}) as fake:
        words = ("eval", file, "--target", f"app:{target}", "--trace", "t.jsonl")
        done = project.reported(*words, APP_URL=fake.url)
    assert list(done.outcomes.values()) == ["failed", "passed", "passed", "failed"]
    assert "truncated" in done.details["cut"]["failed_checks"][0]["message"]
    calls = project.records("t.jsonl", "call")
    tied = sorted((call["test"], call["request"]["messages"][0]["content"]) for call in calls)
    assert tied == [(name, name) for name in sorted(done.details)]


def test_a_swallowed_miss_is_an_error_and_a_colleague_can_replay_it(project):
    project.write("app.py", APP)
    words = ("eval", "my cases.jsonl", "--target", "app:reply")
    rows = [{"question": question, "allowed": ["Done."]} for question in ("old", "new")]
    with FakeModel("Done.") as fake:
        project.cases(rows[0], name=words[1])
        assert project.dshlite(*words, "--record", "rec", APP_URL=fake.url).code == 0
    project.cases(*rows, name=words[1])
    done = project.reported(*words, "--offline", "rec", APP_URL=fake.url)
    assert done.outcomes == {"case-1": "passed", "case-2": "error"}
    assert done.details["case-2"]["final_score"] is None
    shutil.rmtree(project.folder / ".dshlite")
    again = project.paste(done.details["case-2"]["replay"], APP_URL=fake.url)
    assert (again.code, "FAILED: 0 passed, 1 error" in again.text) == (1, True), again


def test_no_capture_keeps_a_targets_prompts_out_of_the_trace(project):
    project.write("app.py", APP)
    file = project.cases({"question": "q", "allowed": ["Tea."]})
    with FakeModel("Tea.") as fake:
        words = ("eval", file, "--target", "app:reply", "--trace", "t.jsonl", "--no-capture")
        assert project.dshlite(*words, APP_URL=fake.url).code == 0
    assert project.records("t.jsonl", "call") == []


def test_tool_calls_that_were_not_seen_are_no_pass(quick):
    quick.write("app.py", "def reply(question): return 'Done.'")
    file = quick.cases({"question": "q", "tool_calls": []})
    done = quick.reported("eval", file, "--target", "app:reply")
    assert (done.outcomes, "no model call" in done.text) == ({"case-1": "error"}, True)


SHARING = {
    "a list": "history = []\ndef answer(q):\n history.append(q); time.sleep(0.05); return history[-1]",
    "a global": "def answer(q):\n global last; last = q; time.sleep(0.05); return last",
    "an async list": "history = []\nasync def answer(q):\n history.append(q); await asyncio.sleep(0.05); return history[-1]",
    "a method": "class Bot:\n def ask(self, q):\n  self.last = q; time.sleep(0.05); return self.last\nanswer = Bot().ask",
    "a lazy one": "class Bot:\n def ask(self, q):\n  self.last = q; time.sleep(0.05); return self.last\nbot = None\ndef get():\n global bot\n if bot is None: bot = Bot()\n return bot\ndef answer(q): return get().ask(q)",
    "a cached one": "import functools\nclass Bot:\n def ask(self, q):\n  self.last = q; time.sleep(0.05); return self.last\n@functools.cache\ndef get(): return Bot()\ndef answer(q): return get().ask(q)",
    "an object": "class Bot:\n def __call__(self, q):\n  self.last = q; time.sleep(0.05); return self.last\nanswer = Bot()",
}
THREE = [{"question": word, "expected_keywords": [word]} for word in ("tea", "milk", "rice")]


@pytest.mark.parametrize("shares", SHARING)
def test_a_target_that_shares_state_runs_alone_unless_j_is_given(tmp_path, shares):
    project = Project(tmp_path)
    project.write("bot.py", "import asyncio, time\n" + SHARING[shares])
    words = ("eval", project.cases(*THREE), "--target", "bot:answer")
    done = project.dshlite(*words)
    assert (done.code, "ran one case at a time, as it" in done.text) == (0, True), done
    assert "at a time" not in project.dshlite(*words, "-j", 3).text


def test_a_target_that_only_logs_still_runs_its_cases_at_once(tmp_path):
    project = Project(tmp_path)
    code = "import threading\nlog, met = [], threading.Barrier(3, timeout=10)\ndef answer(q):\n log.append(q); met.wait(); return q"
    project.write("bot.py", code)
    assert project.dshlite("eval", project.cases(*THREE), "--target", "bot:answer").code == 0
