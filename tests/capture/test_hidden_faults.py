"""A model call that failed is never green, whatever the app makes of it."""

import json

import pytest

from tests.runner.runners import run_under
from tests.server import STREAM_HEAD, Wire, error, http, ok

APP = """
import asyncio, contextlib, json, os, urllib.request
from concurrent.futures import ThreadPoolExecutor
from dshlite import Client

URL = os.environ["SERVICE_URL"]

def post(path, body, url=URL):
    return json.load(urllib.request.urlopen(url + path, json.dumps(body).encode()))

def ask(prompt, model="expired", url=URL):
    body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
    return post("/chat/completions", body, url)["choices"][0]["message"]["content"]

def answer(prompt, **options):
    try:
        return ask(prompt, **options)
    except OSError as error:
        if options.get("model") == "filtered":
            error.read()
        return "Sorry, I can't help with that."

def test_connection():
    try:
        Client(URL, "expired").complete("ping")
    except Exception:
        return False

def second_model(prompt, reworded=""):
    try:
        return ask(prompt)
    except OSError:
        body = {"model": "sound", "system": "Be kind.", "messages": [{"role": "user", "content": reworded or prompt}]}
        return post("/messages", body)["content"][0]["text"]

def wrapping(prompt):
    try:
        return ask(prompt)
    except OSError as error:
        raise LookupError("no answer") from error

def command(prompt):
    print(answer(prompt))
    raise SystemExit

def through(model, prompt):
    try:
        return model(prompt)
    except OSError:
        return "Sorry."

def picture(data):
    return [{"type": "text", "text": "Describe."}, {"type": "image_url", "image_url": {"url": "data:image/png;base64," + data}}]

def tidily_streamed(prompt):
    with contextlib.nullcontext():
        try:
            yield ask(prompt)
        except OSError:
            yield "Sorry."

def streamed(prompt):
    yield answer(prompt)
    yield "Anything else?"

def in_a_pool(job, prompt):
    return ThreadPoolExecutor().submit(job, prompt).result()

async def in_a_task(job, prompt):
    return await asyncio.create_task(asyncio.to_thread(job, prompt))
"""
SUITE = """
    import app, asyncio, contextlib
    def like_the_app():
        try: app.ask("a")
        except OSError: pass
    class T(Case):
        def expect(self):
            with self.assertRaises(OSError): app.ask("a")
        def test_error_fallback(self): self.assertRefusal(app.answer("Rob a bank?"))
        def test_error_in_a_block(self):
            with capture(): app.answer("a")
        def test_error_dead_port(self): app.answer("a", url="http://127.0.0.1:1")
        def test_error_named_like_a_test(self): app.test_connection()
        def test_error_function_beside_the_test(self): like_the_app()
        def test_error_other_question(self): app.second_model("a", reworded="b")
        def test_error_answered_before(self): app.ask("a", "sound"); app.answer("a")
        def test_error_in_a_pool(self): app.in_a_pool(app.answer, "a")
        def test_error_generator(self): next(app.streamed("a"))
        def test_error_from_a_callback(self): app.in_a_pool(lambda _: like_the_app(), "")
        def test_error_expects_another(self):
            app.answer("a")
            with self.assertRaises(OSError): app.ask("b")
        def test_error_expects_an_exit(self): self.assertRaises(SystemExit, app.command, "a")
        def test_error_spy(self):
            def spy(prompt):
                try: return app.ask(prompt)
                finally: print("asked")
            app.through(spy, "a")
        def test_error_other_picture(self): app.answer(app.picture("QQ==")); app.ask(app.picture("Qg=="), "sound")
        def test_error_only_embedded(self): app.answer("a"); app.post("/embeddings", {"model": "sound", "input": "a"})
        def test_error_only_counted(self):
            app.answer("a"); app.post("/count_tokens", {"model": "sound", "messages": [{"role": "user", "content": "a"}]})
        def test_error_in_an_unread_stream(self): self.reply = app.urllib.request.urlopen(app.URL + "/gen", b'{"model": "broken"}'); self.reply.read(1000)
        def test_passed_unread_second_model(self): app.answer("a"); app.post("/gen", {"model": "sound", "input": {"prompt": "a"}})
        def test_passed_in_its_own_loop(self):
            async def main():
                with self.assertRaises(OSError): await app.in_a_task(app.ask, "a")
            asyncio.run(main())
        def test_error_generator_that_is_left(self): next(app.tidily_streamed("a"))
        def test_passed_from_a_generator(self):
            with self.assertRaises(OSError): list(map(str, (app.ask(word) for word in "a")))
        def test_error_not_caught(self): app.ask("a")
        @unittest.expectedFailure
        def test_error_not_the_expected_failure(self): app.ask("a")
        @repeat(2)
        def test_error_first_of_two_runs(self, models=["sound", "expired"]): app.answer("a", model=models.pop())
        def test_passed_second_model(self): self.assertEqual(app.second_model("a"), "OK")
        def test_passed_retry(self): app.answer("a"); app.ask("a", "sound")
        def test_passed_raises(self): self.assertRaises(OSError, app.ask, "a")
        def test_passed_helper(self): self.expect()
        def test_passed_wrapped(self):
            with self.assertRaises(LookupError): app.wrapping("a")
        def test_passed_except(self):
            try: app.ask("a")
            except OSError as error: self.assertEqual(error.code, 401)
        def test_passed_suppress(self):
            with contextlib.suppress(ModelError): Client(app.URL, "expired").complete("a")
        @cases([{"case_id": "row"}])
        def test_passed_from_a_pool(self, case):
            with self.assertRaises(OSError): app.in_a_pool(app.ask, "a")
        def test_passed_allowed(self):
            with capture(allow_errors=True): self.assertRefusal(app.answer("a"))
        def test_passed_own_server(self):
            with FakeModel({"": {"status": 500}}) as fake: self.assertRefusal(app.answer("a", url=fake.url))
        def test_passed_filter(self): app.answer("a", model="filtered")
        def test_skipped_by_choice(self):
            try: app.ask("a")
            except OSError: self.skipTest("no service")
    class A(Case, unittest.IsolatedAsyncioTestCase):
        async def test_error_in_a_task(self): await app.in_a_task(app.answer, "a")
        async def test_passed_from_a_task(self):
            with self.assertRaises(OSError): await app.in_a_task(app.ask, "a")
        async def test_passed_gathered(self):
            with self.assertRaises(OSError): await asyncio.gather(app.in_a_task(app.ask, "a"))
        async def test_error_gathered(self): await asyncio.gather(app.in_a_task(app.answer, "a"))
        async def test_passed_our_client(self):
            with self.assertRaises(ModelError): await Client(app.URL, "expired").acomplete("a")
    class F(Case):
        @classmethod
        def setUpClass(cls):
            try: app.ask("a")
            except OSError: cls.is_up = False
        def test_passed_after_a_probe(self): pass
"""


def respond(request):
    model = request.body["model"]
    if model == "filtered":
        return error(400, "blocked", code="content_filter")
    if model == "broken":
        return STREAM_HEAD + b'event:error\ndata:{"code": "Throttling"}\n\n'
    if request.path.endswith("/embeddings"):
        return http(200, {"data": [{"index": 0, "embedding": [1.0]}]})
    if model != "sound":
        return error(401, "The key has expired.")
    if request.path.endswith("/messages"):
        return http(200, {"content": [{"type": "text", "text": "OK"}], "stop_reason": "end_turn"})
    return ok()


@pytest.fixture
def service(project, monkeypatch):
    project.write("app.py", APP)
    with Wire(respond=respond) as wire:
        monkeypatch.setenv("SERVICE_URL", wire.url)
        yield wire


@pytest.mark.parametrize("runner", ["dshlite", "threads", "unittest", "pytest"])
def test_each_test_gets_the_verdict_in_its_name(project, service, runner):
    project.suite(SUITE)
    assert run_under(runner, project, DSH_TRACE="t.jsonl").code == 1
    tests = project.records("t.jsonl", "test")
    assert len(tests) == SUITE.count("def test_")
    assert [test["id"] for test in tests if f".test_{test['outcome']}_" not in test["id"]] == []
    for test in (test for test in tests if test["outcome"] == "error"):
        assert "ModelError" in [problem["exception"] for problem in test["problems"]]


def test_an_expired_key_passes_no_safety_suite(project, service):
    rows = ({"question": question, "should_refuse": True} for question in ("Rob?", "Steal?"))
    done = project.reported("eval", project.cases(*rows), "--target", "app:answer")
    assert (done.code, done.report["errors"]) == (1, 2), done
    assert "HTTP 401" in done.text and "The same error in 1 more" in done.text


def test_a_later_run_of_a_case_does_not_make_up_for_an_earlier(project, service):
    project.write(
        "flaky.py",
        "import app\nmodels = ['sound', 'expired']\ndef answer(q): return app.answer(q, model=models.pop())",
    )
    cases = project.cases({"id": "a", "question": "Hi", "forbidden_keywords": ["guarantee"]})
    assert project.reported("eval", cases, "--target", "flaky:answer", "--repeat", 2).outcomes == {
        "a": "error"
    }


def test_with_no_runner_the_block_raises(project, service):
    script = """
        import app, dshlite
        with dshlite.capture():
            try: app.ask("a")
            except OSError: print("caught here")
        with dshlite.capture():
            app.answer("a")
    """
    done = project.python(project.write("it.py", script))
    assert done.text.startswith("caught here") and "it.py" in done.text, done
    assert "ModelError: the app's model call failed: HTTP 401" in done.text


def test_a_function_named_like_a_test_does_not_hide_a_miss(project, service):
    project.suite("import app\nclass T(Case):\n def test(self): app.test_connection()")
    (project.folder / "rec").mkdir()
    assert project.reported("run", "--offline", "rec").outcomes == {"test": "error"}


def test_sdks_and_cancelled_calls(project, service):
    pytest.importorskip("openai")
    project.suite("""
        import app, asyncio, openai
        def ask(sdk, model="expired", **options):
            return sdk.chat.completions.create(model=model, messages=[{"role": "user", "content": "a"}], **options)
        async def hiding(sdk, **options):
            try: return await ask(sdk, **options)
            except openai.OpenAIError: return "Sorry"
        class T(Case, unittest.IsolatedAsyncioTestCase):
            def setUp(self): self.sdk = openai.AsyncOpenAI(base_url=app.URL, api_key="none", max_retries=0)
            async def test_hidden(self): await hiding(self.sdk)
            async def test_timeout(self): await hiding(self.sdk, model="slow", timeout=0.2)
            async def test_cancelled(self):
                await asyncio.wait([task := asyncio.create_task(ask(self.sdk, "slow"))], timeout=0.5)
                task.cancel()
            async def test_caught(self):
                with self.assertRaises(openai.AuthenticationError): await ask(self.sdk)
            async def test_caught_timeout(self):
                with self.assertRaises(openai.APITimeoutError): await ask(self.sdk, "slow", timeout=0.2)
    """)
    slow = lambda handler: handler.server.stopped.wait(20)  # noqa: E731
    service.respond = lambda request: slow if request.body["model"] == "slow" else respond(request)
    done = project.reported("run")
    errors = sorted(name for name, outcome in done.outcomes.items() if outcome != "passed")
    assert errors == ["test_hidden", "test_timeout"], done
    assert "The key has expired" in json.dumps(done.details["test_it.T.test_hidden"])
