"""Capture under `dshlite run`, `dshlite eval` and other runners, each in a process of its own."""

import os
import re
import shutil
import threading

import pytest

from tests.support import ROOT

APP = """
import asyncio, json, os, threading, urllib.request
from concurrent.futures import ThreadPoolExecutor

pool = ThreadPoolExecutor(8)
background_loop = asyncio.new_event_loop()
threading.Thread(target=background_loop.run_forever, daemon=True).start()

def post(path, body, headers={}):
    request = urllib.request.Request(os.environ["SERVICE_URL"] + path, json.dumps(body).encode(), headers)
    return urllib.request.urlopen(request)

def chat(word, **fields):
    return {"model": "m", "messages": [{"role": "user", "content": f"<<{word}>>"}], **fields}

def ask(word):
    return json.load(post("/v1/chat/completions", chat(word)))["choices"][0]["message"]["content"]

def ask_or_apologise(word):
    try:
        return ask(word)
    except OSError:
        return "Sorry."

def ask_in_the_background(word):
    loop = eval("background_loop")  # a test that is seen to share a loop may be run alone
    return asyncio.run_coroutine_threadsafe(asyncio.to_thread(ask, word), loop).result()
"""


@pytest.fixture(autouse=True)
def app(project, service, monkeypatch):
    project.write("app.py", APP)
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith(("AWS_", "AZURE_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SERVICE_URL", service.url)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.folder))
    (project.folder / "recordings").mkdir()


def test_importing_dshlite_patches_nothing_and_a_block_leaves_nothing(project):
    script = """
        import sys, threading, urllib.request
        def state(): return urllib.request.AbstractHTTPHandler.do_open, threading.Thread.start, sys.meta_path[:]
        before = state()
        from dshlite import *
        assert state() == before
        with capture():
            assert state() != before
        assert state() == before
        assert not {"httpcore", "httpcore2", "aiohttp", "urllib3"} & set(sys.modules)
    """
    done = project.python(project.write("it.py", script))
    assert done.code == 0, done.text


def test_under_threads_each_call_is_tied_to_its_test_and_block(project, service):
    project.suite("""
        import app, asyncio
        class T(Case):
            def check(self, word, job):
                with capture() as calls:
                    job(word)
                self.assertEqual(calls, [f"Echo: {word}"])
            def test_direct(self): self.check("direct", app.ask)
            def test_pool(self): self.check("pool", lambda word: app.pool.submit(app.ask, word).result())
            def test_loop(self): self.check("loop", app.ask_in_the_background)
            def test_thread(self):
                thread = threading.Thread(target=app.ask, args=["thread"])
                thread.start()
                thread.join()
        class A(Case, unittest.IsolatedAsyncioTestCase):
            async def test_task(self): await asyncio.create_task(asyncio.to_thread(app.ask, "task"))
            async def test_taskloop(self): app.ask_in_the_background("taskloop")
            async def test_taskblock(self): T.check(self, "taskblock", app.ask_in_the_background)
            async def test_taskpool(self): await asyncio.wrap_future(app.pool.submit(app.ask, "taskpool"))
    """)
    service.before_reply = threading.Barrier(4, timeout=20).wait  # so none may run alone
    done = project.dshlite("run", "-j", "8", "--trace", "trace.jsonl")
    assert done.code == 0, done.text
    tied = {call["answer"]: call["test"] for call in project.records("trace.jsonl", "call")}
    assert len(tied) == 8
    assert all(test.endswith(".test_" + answer.split()[1]) for answer, test in tied.items()), tied


@pytest.mark.parametrize("runner", ["dshlite run", "unittest", "pytest"])
def test_a_miss_that_the_app_swallows_is_an_error(project, service, runner):
    project.suite("""
        import app
        class T(Case):
            def test_same(self): self.assertEqual(app.ask_or_apologise("milk"), "Echo: milk")
            def test_changed(self): self.assertTrue(app.ask_or_apologise(os.environ["WORD"]))
    """)
    command = ["-m", *runner.split(), "test_it.py"]
    assert project.python(*command, DSH_RECORD="recordings", WORD="tea").code == 0
    offline = project.python(*command, DSH_OFFLINE="recordings", WORD="coffee")
    assert offline.code != 0 and "not recorded" in offline.text, offline
    assert re.search(r"1 passed|\(errors=1\)", offline.text), offline
    assert len(service.requests) == 2


@pytest.mark.parametrize("kind", ["Queue", "SimpleQueue"])
def test_eval_notices_a_cut_reply_that_the_targets_worker_got(project, service, kind):
    target = f"""
        import app, queue, threading
        jobs = queue.{kind}()
        all_running = threading.Barrier(3, timeout=20)
        def work():
            for question, replies in iter(jobs.get, None):
                replies.put(app.ask(question))
        threading.Thread(target=work, daemon=True).start()
        def answer(question):
            replies = queue.Queue()
            all_running.wait()
            jobs.put((question, replies))
            reply = replies.get()
            all_running.wait()
            return reply
    """
    project.write("target.py", target)
    words = ("tea", "cut", "milk")
    cases = project.cases(*({"id": w, "question": w, "expected_keywords": [w]} for w in words))
    done = project.reported(
        "eval", cases, "-j", 3, "--target", "target:answer", "--trace", "trace.jsonl"
    )
    assert done.outcomes == {"tea": "passed", "cut": "failed", "milk": "passed"}, done.text
    tied = [call["test"] for call in project.records("trace.jsonl", "call")]
    assert set(tied) == (set(words) if kind == "Queue" else {None})


def test_only_a_block_changes_a_live_verdict_and_only_in_its_test(project):
    project.suite("""
        import app
        class T(Case):
            def test_1_block(self):
                with capture():
                    text = app.ask("cut")
                self.assertContainsAll(text, ["Echo"])
            def test_2_none(self): self.assertContainsAll(app.ask("cut"), ["Echo"])
    """)
    assert project.reported("run").outcomes == {"test_1_block": "failed", "test_2_none": "passed"}


def test_a_stream_that_the_app_never_closes_is_recorded_with_its_test(project, service):
    project.suite("""
        import app
        replies = []
        class T(Case):
            def test_it(self):
                replies.append(app.post("/v1/chat/completions", app.chat("tea", stream=True)))
                self.assertIn(b"data: [DONE]\\n", replies[0])
    """)
    for option in ("--record", "--offline"):
        done = project.reported("run", option, "recordings")
        assert done.code == 0 and "Echo: tea" in str(done.details), done
    assert len(service.requests) == 1


def test_credentials_are_masked_wherever_they_recur(project):
    project.suite("""
        import app
        KEYS = ["header-" + "k3y-0001", "query-" + "k3y-0002"]
        class T(Case):
            def test_it(self):
                path = "/v1/chat/completions?key=" + KEYS[1]
                app.post(path, app.chat(" ".join(KEYS)), {"X-Api-Key": KEYS[0]}).read()
                self.fail(KEYS)
    """)
    done = project.dshlite("run", "--record", "recordings", "--html", "page.html")
    stored = [
        path for path in project.folder.rglob("*") if path.suffix in (".json", ".jsonl", ".html")
    ]
    assert len(stored) >= 3
    assert "k3y-000" not in "".join(
        [done.text, *(path.name + path.read_text("utf-8") for path in stored)]
    )


def test_no_capture_keeps_prompts_out_of_the_trace_but_not_from_a_block(project):
    project.suite("""
        import app
        class T(Case):
            def test_it(self):
                app.ask("a")
                with capture() as calls:
                    app.ask("b")
                self.assertEqual(calls, ["Echo: b"])
    """)
    done = project.dshlite("run", "--no-capture", "--trace", "trace.jsonl")
    assert done.code == 0, done.text
    assert project.records("trace.jsonl", "call") == []


def test_sentrys_patch_of_threads_hangs_nothing(project):
    pytest.importorskip("sentry_sdk")
    project.suite("""
        import app, sentry_sdk
        sentry_sdk.init(auto_enabling_integrations=False)  # with no DSN, it sends nothing
        class T(Case):
            def test_it(self):
                with capture() as calls:
                    thread = threading.Thread(target=app.ask, args=["tea"])
                    thread.start()
                    thread.join()
                self.assertEqual(calls, ["Echo: tea"])
    """)
    done = project.dshlite("run", "-j", "2", SENTRY_DSN="")
    assert done.code == 0, done


@pytest.mark.parametrize("threads", [1, 3])
def test_a_target_may_patch_the_process_with_gevent(project, threads):
    pytest.importorskip("gevent")
    project.write(
        "green.py", "import gevent.monkey; gevent.monkey.patch_all()\nfrom app import ask"
    )
    cases = project.cases(*({"question": word, "expected_keywords": [word]} for word in "abc"))
    done = project.dshlite("eval", cases, "--target", "green:ask", "-j", threads)
    assert (done.code, "3 passed" in done.text) == (0, True), done


def test_a_dummy_displaces_no_credential_and_reaches_no_subprocess(project):
    pytest.importorskip("botocore")
    project.write(".env", "GROQ_API_KEY=in-a-file\nXAI_API_KEY=\n")
    project.write(
        ".aws/credentials", "[default]\naws_access_key_id=AKIAREAL\naws_secret_access_key=s"
    )
    project.suite("""
        import botocore.session, subprocess
        class T(Case):
            def test_variables(self):
                self.assertEqual(os.environ["GEMINI_API_KEY"], "real")
                self.assertTrue(os.environ["OPENAI_API_KEY"] and os.environ["XAI_API_KEY"])
                self.assertFalse({"GOOGLE_API_KEY", "ANTHROPIC_API_KEY", "GROQ_API_KEY"} & {*os.environ})
            def test_profile(self):
                self.assertEqual(botocore.session.Session().get_credentials().access_key, "AKIAREAL")
            def test_subprocess(self):
                command = [sys.executable, "-Sc", "import os; print(os.getenv('XAI_API_KEY'))"]
                with mock.patch.dict(os.environ):
                    pass
                for env in (None, os.environ.copy()):
                    self.assertEqual(subprocess.check_output(command, env=env).strip(), b"None")
    """)
    keys = {"GEMINI_API_KEY": "real", "ANTHROPIC_AUTH_TOKEN": "real", "OPENAI_API_KEY": ""}
    done = project.dshlite("run", "--offline", "recordings", **keys)
    assert done.code == 0, done.text


def test_an_aiohttp_of_another_shape_fails_loudly(project, service):
    pytest.importorskip("aiohttp")
    script = """
        import aiohttp, asyncio, os
        aiohttp.ClientSession.ATTRS -= {"_middlewares"}
        import dshlite
        async def post(path):
            async with aiohttp.ClientSession() as session:
                await session.post(os.environ["SERVICE_URL"] + path, json={"model": "m"})
        with dshlite.capture():
            asyncio.run(post("/weather"))
            asyncio.run(post("/v1/chat/completions"))
    """
    done = project.python(project.write("it.py", script))
    assert "cannot capture calls made with aiohttp" in done.text
    assert [request.path for request in service.requests] == ["/weather"]


def test_the_example_runs_offline_with_no_key(project, service):
    pytest.importorskip("openai")
    shutil.copytree(ROOT / "examples" / "support_app", project.folder, dirs_exist_ok=True)
    for recording in (project.folder / "recordings").iterdir():  # as if made long ago
        recording.write_bytes(re.sub(rb"\d{4}-\d\d-\d\d", b"2021-03-04", recording.read_bytes()))
    project.suite("""
        import openai
        class T(Case):
            def test_the_modules_own_client_takes_the_dummy(self):
                with FakeModel("Hi") as fake, mock.patch.object(openai, "base_url", fake.url + "/"):
                    reply = openai.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
                self.assertContainsAll(reply, ["Hi"])
    """)
    done = project.reported("run", "--offline", "recordings", OPENAI_BASE_URL=service.url)
    assert list(done.outcomes.values()) == ["passed"] * 4, done
    assert service.requests == []
