"""A recording that passed plays, and recording breaks no other test."""

import json
import re
import shutil
import sys
from itertools import count

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from dshlite.recordings.matching import without_volatile
from tests.runner.runners import run_under
from tests.server import STREAM_HEAD, Wire, error, event, ok, reset, slowly
from tests.support import Project

APP = """
import json, os, urllib.request
def post(prompt, model="first", **fields):
    body = {"model": model, "messages": [{"role": "user", "content": prompt}], **fields}
    return urllib.request.urlopen(os.environ["URL"] + "/chat/completions", json.dumps(body).encode())
def ask(prompt, model=os.getenv("MODEL", "first")):
    try:
        reply = post(prompt, model)
    except OSError:
        reply = post(prompt, "second")
    return json.load(reply)["choices"][0]["message"]["content"]
"""
SHOP = """
    import app
    MOTTO = app.ask("motto")
    def turns(test, start):
        first = app.ask(f"{test.id()[-1]} after {start}")
        if os.getenv("CRASH") == test.id()[-1]: raise KeyError
        app.ask(f"then {first}")
    class Shop(Case):
        @classmethod
        def setUpClass(cls): cls.greeting = app.ask("greet")
        def test_a(self): turns(self, self.greeting)
        def test_b(self): turns(self, self.greeting + MOTTO)
    class Desk(Case):
        def test_c(self): turns(self, MOTTO)
"""
OTHER = """
    import app, test_shop
    class Other(Case):
        def test_d(self): test_shop.turns(self, test_shop.MOTTO)
"""


class Changing:
    """A model whose every answer is new. `down` is the fault of its first model."""

    def __init__(self):
        self.numbers, self.down = count(), None

    def __call__(self, request):
        if self.down and request.body["model"] == "first":
            return self.down
        return ok(f"reply {next(self.numbers)}")


@pytest.fixture
def model(monkeypatch, project):
    project.write("app.py", APP)
    with Wire(respond=Changing()) as wire:
        monkeypatch.setenv("URL", wire.url)
        yield wire


def stored(project):
    return {path.name: path.read_text("utf-8") for path in (project.folder / "rec").iterdir()}


WAYS = {
    "run": "-m dshlite run suite",
    "threads": "-m dshlite run suite -j 3",
    "one file": "-m dshlite run suite/test_shop.py",
    "one test": "-m dshlite run suite -k test_a",
    "shard": "-m dshlite run suite --shard 1/2",
    "unittest": "-m unittest discover -s suite",
    "unittest -k": "-m unittest discover -s suite -k test_b",
    "pytest": "-m pytest",
    "pytest file": "-m pytest suite/test_shop.py",
    "pytest -k": "-m pytest -k test_b",
    "xdist": "-m pytest -p dshlite.pytest_plugin -p xdist -n 2",
}
FAULTS = {"none": None, "500": error(500), "reset": reset}
STEP = st.tuples(
    st.sampled_from(list(WAYS)),
    st.sampled_from(list(FAULTS)),
    st.sampled_from(["", "", "a", "c"]),  # the test that crashes between its turns
    st.booleans(),
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    steps=st.lists(STEP, min_size=1, max_size=3), last=st.sampled_from(["run", "pytest", "xdist"])
)
@example(steps=[("one test", "none", "", False), ("one file", "500", "", False)], last="run")
@example(steps=[("run", "none", "a", False), ("pytest", "500", "c", False)], last="run")
@example(steps=[("xdist", "none", "", False)], last="unittest")
@example(steps=[("xdist", "500", "", False), ("pytest -k", "reset", "", True)], last="xdist")
def test_after_any_recording_the_whole_suite_plays(project, model, steps, last):
    pytest.importorskip("xdist")
    shutil.rmtree(project.folder / "rec", ignore_errors=True)
    project.suite(SHOP, "suite/test_shop.py")
    project.suite(OTHER, "suite/test_other.py")
    for way, fault, crash, missing_only in [("run", "none", "", False), *steps]:
        model.respond.down = FAULTS[fault]
        options = {"CRASH": crash, "DSH_MISSING_ONLY": str(missing_only)}
        done = project.python(*WAYS[way].split(), DSH_RECORD="rec", **options)
        assert done.code == 0 or (crash and "KeyError" in done.text), done
    calls = len(model.requests)
    done = project.python(*WAYS[last].split(), DSH_OFFLINE="rec")
    assert (done.code, len(model.requests), len(stored(project))) == (0, calls, 6), done


def test_a_test_has_one_recording_however_it_is_named(project, model):
    project.suite(
        "import app\nclass T(Case):\n def test(self): print(app.ask('toss'))", "suite/test_a.py"
    )
    project.dshlite("run", "suite", "--record", "rec", "--trace", "old.jsonl")
    project.dshlite("run", "suite/test_a.py", "--record", "rec", "--trace", "new.jsonl")
    assert len(stored(project)) == 1
    assert "reply 1" in project.dshlite("run", "suite", "--offline", "rec").text
    project.write("suite/app.py", APP)
    assert "reply 1" in Project(project.folder / "suite").dshlite("run", "--offline", "../rec").text
    done = project.dshlite("compare", "old.jsonl", "new.jsonl")
    assert (done.code, "only in the" in done.text) == (0, False), done


def test_recordings_that_name_no_file_are_taken_over(project, model):
    project.suite(
        "import app\nclass T(Case):\n def test(self): print(app.ask('toss'))", "suite/test_a.py"
    )
    project.dshlite("run", "suite", "--record", "rec")
    ((name, text),) = stored(project).items()
    (project.folder / "rec" / name).unlink()
    for digit, test in enumerate(["test_a.T.test", "suite.test_a.T.test", "other.test_a.T.test"]):
        earlier = {
            "version": 2,
            "test": test,
            "calls": json.loads(text.replace("reply 0", f"old {digit}"))["calls"],
        }
        project.write(f"rec/old-{str(digit) * 16}.json", json.dumps(earlier))
    assert "old 1" in project.dshlite("run", "suite/test_a.py", "--offline", "rec").text
    project.dshlite("run", "suite/test_a.py", "--record", "rec", "--prune")
    assert sorted(stored(project)) == [f"old-{'2' * 16}.json", name]
    assert "reply 1" in project.dshlite("run", "suite", "--offline", "rec").text


@pytest.mark.parametrize("runner", ["dshlite", "unittest", "pytest"])
def test_a_whole_run_does_ask_a_fixture_and_an_import_again(project, model, runner):
    project.suite(SHOP, "test_shop.py")
    for _ in range(2):
        assert run_under(runner, project, DSH_RECORD="rec").code == 0
    assert len(model.requests) == 16


@pytest.mark.parametrize("runner", ["dshlite", "unittest", "pytest"])
def test_a_fixtures_new_reply_is_stored_only_if_the_run_gets_through(project, model, runner):
    project.suite("""
        import app
        class T(Case):
            @classmethod
            def setUpClass(cls): cls.greeting = app.ask("greet")
            def test_a(self): print("greeted with", self.greeting); app.ask(self.greeting)
            def test_b(self):
                if os.getenv("STOP"): raise KeyboardInterrupt
                app.ask("and " + self.greeting)
    """)
    played = []
    for stop in ("", "1", ""):
        run_under(runner, project, DSH_RECORD="rec", STOP=stop)
        done = project.dshlite("run", "--offline", "rec")
        played.append((done.code, re.search("greeted with (.*)", done.text)[1]))
    assert played == [(0, "reply 0"), (0, "reply 0"), (0, "reply 5")]


def test_workers_share_a_fixtures_fault_and_a_prompt_with_an_ignored_id(project, model):
    pytest.importorskip("xdist")
    project.write(
        "test_it.py",
        """
        import app, pytest, uuid
        @pytest.fixture(scope="session")
        def greeting(): return app.ask(f"greet {uuid.uuid4()}")
        @pytest.mark.parametrize("number", range(4))
        def test(greeting, number): app.ask(f"{greeting} {number}", "second")
    """,
    )
    faults, answer = [error(500)], model.respond
    model.respond = lambda request: faults.pop() if faults else answer(request)
    for settings_ in ({"DSH_RECORD": "rec", "DSH_IGNORE": "uuid"}, {"DSH_OFFLINE": "rec"}):
        done = project.python(*WAYS["xdist"].split(), **settings_)
        assert (done.code, len(model.requests)) == (0, 6), done


def test_prune_keeps_all_after_a_run_with_no_call_and_keeps_another_folders_namesake(
    project, model
):
    for folder in "ab":
        code = f"import app\nclass T(Case):\n def test_{folder}(self): os.getenv('MOCKED') or app.ask('{folder}')"
        project.suite(code, f"{folder}/test_prompts.py")
        project.dshlite("run", folder, "--record", "rec", "--prune")
    assert (
        "deleted nothing"
        in project.dshlite("run", "a", "--record", "rec", "--prune", MOCKED="1").text
    )
    assert len(stored(project)) == 2


def test_two_processes_that_record_one_test_keep_each_others_calls(project, model):
    project.suite("""
        import app
        class T(Case):
            def test(self):
                open(os.environ["MODEL"], "w").close()
                while not (os.path.exists("big") and os.path.exists("small")): time.sleep(0.01)
                app.ask(app.ask("toss"))
    """)
    processes = [
        project.start("-m", "dshlite", "run", "--record", "rec", MODEL=name)
        for name in ("big", "small")
    ]
    assert [process.communicate() and process.returncode for process in processes] == [0, 0]
    assert [
        project.dshlite("run", "--offline", "rec", MODEL=name).code for name in ("big", "small")
    ] == [0, 0]


def test_a_failure_after_the_last_turn_is_recorded(project, model):
    project.suite(
        "import app\nclass T(Case):\n def test(self): self.assertEqual(app.ask('toss'), 'reply 0')"
    )
    codes = [
        project.dshlite("run", option, "rec").code
        for option in ("--record", "--record", "--offline")
    ]
    assert codes == [0, 1, 1]


CLIENTS = """
import asyncio, json, os, urllib.request
URL = os.environ["URL"] + "/chat/completions"
def body(model, stream):
    return json.dumps({"model": model, "stream": stream, "messages": [{"role": "user", "content": "hi"}]}).encode()
def with_urllib(data, lines):
    reply = urllib.request.urlopen(URL, data, timeout=0.5)
    return [reply.readline() for _ in range(lines)] if lines else reply.read()
def with_requests(data, lines):
    import requests
    with requests.post(URL, data, timeout=0.5, stream=True) as reply:
        reply.raise_for_status()
        return next(reply.iter_lines()) if lines else reply.content
def with_httpx(data, lines):
    import httpx
    with httpx.stream("POST", URL, content=data, timeout=0.5) as reply:
        reply.raise_for_status()
        return next(reply.iter_lines()) if lines else reply.read()
def with_aiohttp(data, lines):
    import aiohttp
    async def post():
        async with aiohttp.request("POST", URL, data=data, timeout=aiohttp.ClientTimeout(sock_read=0.5), raise_for_status=True) as reply:
            return await (reply.content.readline() if lines else reply.read())
    return asyncio.run(post())
def call(model, lines=0, stream=False):
    return str(globals()["with_" + os.environ["LIBRARY"]](body(model, stream), lines))
"""
LIBRARIES = ["urllib", "requests", "httpx", "aiohttp"]
CHUNKED = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
)
FIRST_CHUNK = CHUNKED + b"%x\r\n%b\r\n" % (len(event(content="Once")), event(content="Once"))
BY_MODEL = {
    "busy": error(429, "slow down", {"Retry-After": "30"}),
    "reset": reset,
    "slow": slowly([b""], 20),
    "torn": slowly([FIRST_CHUNK], 0),
    "stalled": slowly([FIRST_CHUNK], 20),
    "failing": slowly(
        [STREAM_HEAD + event(content="Once") + b'data: {"error": {"message": "no"}}\n\n'], 0
    ),
    "sound": ok("Here."),
}


@pytest.fixture
def faulty(project, monkeypatch):
    project.write("app.py", CLIENTS)
    with Wire(respond=lambda request: BY_MODEL[request.body["model"]]) as wire:
        monkeypatch.setenv("URL", wire.url)
        yield wire


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_fault_that_a_second_model_made_up_for_is_played(project, faulty, library):
    pytest.importorskip(library)
    project.suite("""
        import app
        class T(Case):
            @cases([{"case_id": name} for name in ("busy", "reset", "slow", "torn", "stalled", "failing")])
            def test(self, case):
                try:
                    met = "error" in app.call(case.case_id, stream=True)
                except Exception as error:
                    met = "timeout" if "time" in repr(error).lower() else getattr(error, "code", "other")
                print("met", case.case_id, met)
                self.assertIn("Here.", app.call("sound"))
    """)
    runs = [
        project.dshlite("run", *words, LIBRARY=library)
        for words in (
            ("--record", "rec", "--trace", "t.jsonl"),
            ("--offline", "rec"),
            ("--offline", "t.jsonl"),
        )
    ]
    assert ([done.code for done in runs], len(faulty.requests)) == ([0, 0, 0], 12), runs
    live, *played = (re.findall("met .*", done.text) for done in runs)
    assert played == [live, live] and "met slow timeout" in live


def test_a_fault_that_the_test_wants_is_played_but_is_not_lent(project, faulty):
    wanted = """
        import app
        class T(Case):
            def test_allowed(self):
                with capture(allow_errors=True): self.assertRaises(OSError, lambda: app.call("busy"))
            def test_our_client(self):
                with self.assertRaises(ModelError) as caught: Client(app.URL, "busy", max_retries=0).complete("hi")
                self.assertEqual(caught.exception.status, 429)
    """
    project.suite(wanted)
    assert project.dshlite("run", "--record", "rec", LIBRARY="urllib").code == 0
    project.suite(wanted + "        def test_new(self): self.test_allowed()")
    done = project.reported("run", "--offline", "rec", LIBRARY="urllib")
    assert done.outcomes == {
        "test_allowed": "passed",
        "test_our_client": "passed",
        "test_new": "error",
    }, done


@pytest.mark.parametrize(
    ("library", "error"),
    [
        ("httpx", "ConnectError"),
        ("requests", "ConnectionError"),
        ("aiohttp", "ClientConnectorError"),
        ("urllib", "URLError"),
    ],
)
def test_a_service_that_cannot_be_reached_raises_as_it_did(project, faulty, library, error):
    pytest.importorskip(library)
    if library == "aiohttp" and sys.version_info < (3, 10):
        pytest.skip("Python 3.9 hides the callers of a coroutine that an error is thrown into")
    project.suite(f"""
        import app
        class T(Case):
            def test(self):
                with self.assertRaises(Exception) as caught: app.call("sound")
                self.assertEqual(type(caught.exception).__name__, "{error}")
    """)
    for option in ("--record", "--offline"):
        done = project.dshlite("run", option, "rec", LIBRARY=library, URL="http://127.0.0.1:1")
        assert done.code == 0, done


def test_a_test_that_fails_in_mid_stream_keeps_its_whole_stream(project, faulty, monkeypatch):
    whole = STREAM_HEAD + event(content="Once") + event("stop") + b"data: [DONE]\n\n"
    monkeypatch.setitem(BY_MODEL, "whole", whole)
    project.suite("""
        import app
        class T(Case):
            def test(self): self.assertIn("DONE", app.call("whole", int(os.environ["LINES"]), stream=True))
    """)
    runs = [("--record", "0"), ("--record", "2"), ("--offline", "0")]
    assert [project.dshlite("run", o, "rec", LIBRARY="urllib", LINES=n).code for o, n in runs] == [
        0,
        1,
        0,
    ]


def test_results_for_calls_that_the_service_holds_are_told_apart_by_their_ids(project, model):
    project.suite("""
        import app
        class T(Case):
            def test(self):
                pairs = [pair.split("=") for pair in os.environ["RESULTS"].split()]
                items = [{"type": "function_call_output", "call_id": id, "output": text} for id, text in pairs]
                body = {"model": "m", "previous_response_id": "r", "input": items}
                app.urllib.request.urlopen(os.environ["URL"] + "/responses", app.json.dumps(body).encode()).read()
    """)

    def codes(option, *results):
        return [project.dshlite("run", option, "rec", RESULTS=each).code for each in results]

    assert codes("--record", "y=sun x=rain") == [0]
    assert codes("--offline", "x=rain y=sun", "x=sun y=rain") == [0, 1]
    ((name, text),) = stored(project).items()
    as_version_2 = text.replace('"y"', '"call_1"').replace('"x"', '"call_2"')
    project.write(f"rec/{name}", as_version_2.encode())
    assert codes("--offline", "y=sun x=rain") == [0]


def test_a_fault_that_failed_its_test_is_not_stored(project, faulty):
    project.suite("import app\nclass T(Case):\n def test(self): app.call('busy')")
    assert (project.dshlite("run", "--record", "rec", LIBRARY="urllib").code, stored(project)) == (
        1,
        {},
    )


def test_a_call_that_the_app_gave_up_is_given_up_again(project, faulty):
    pytest.importorskip("openai")
    project.suite("""
        import asyncio, openai
        class T(Case, unittest.IsolatedAsyncioTestCase):
            async def test(self):
                create = openai.AsyncOpenAI(base_url=os.environ["URL"], api_key="x").chat.completions.create
                await create(model="sound", messages=[])
                with self.assertRaises(asyncio.TimeoutError):
                    await asyncio.wait_for(create(model="slow", messages=[]), 0.5)
    """)
    assert [project.dshlite("run", option, "rec").code for option in ("--record", "--offline")] == [
        0,
        0,
    ]


@pytest.mark.parametrize("library", LIBRARIES)
def test_reading_past_the_end_of_a_half_read_stream_is_a_miss(project, faulty, library):
    pytest.importorskip(library)
    project.suite("""
        import app, contextlib
        class T(Case):
            def test(self):
                with contextlib.suppress(Exception):
                    print(app.call("stalled", lines=int(os.environ["LINES"]), stream=True))
    """)
    assert project.dshlite("run", "--record", "rec", LIBRARY=library, LINES="2").code == 0
    done = project.dshlite("run", "--offline", "rec", LIBRARY=library, LINES="2")
    assert (done.code, "Once" in done.text) == (0, True), done
    done = project.dshlite("run", "--offline", "rec", LIBRARY=library, LINES="0")
    assert (done.code, "only as far as the app then read" in done.text) == (1, True), done


def call_and_result(dialect, tool):
    id = f"id-{tool}"
    return {
        "openai": (
            {"id": id, "function": {"name": tool}},
            {"role": "tool", "tool_call_id": id, "content": tool},
        ),
        "anthropic": (
            {"type": "tool_use", "id": id, "name": tool},
            {"type": "tool_result", "tool_use_id": id, "content": tool},
        ),
        "responses": (
            {"type": "function_call", "call_id": id, "name": tool},
            {"type": "function_call_output", "call_id": id, "output": tool},
        ),
        "gemini": (
            {"functionCall": {"name": tool}},
            {"functionResponse": {"name": tool, "response": {"of": tool}}},
        ),
        "bedrock": (
            {"toolUse": {"toolUseId": id, "name": tool}},
            {"toolResult": {"toolUseId": id, "content": [{"text": tool}]}},
        ),
    }[dialect]


def conversation(dialect, calls, results):
    return {
        "openai": {"messages": [{"role": "assistant", "tool_calls": calls}, *results]},
        "responses": {"input": [*calls, *results]},
        "gemini": {
            "contents": [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]
        },
    }.get(dialect) or {
        "messages": [{"role": "assistant", "content": calls}, {"role": "user", "content": results}]
    }


@pytest.mark.parametrize("dialect", ["openai", "anthropic", "responses", "gemini", "bedrock"])
@given(order=st.permutations(range(11)))
def test_the_order_of_parallel_results_does_not_count_but_their_pairing_does(dialect, order):
    calls, results = map(list, zip(*(call_and_result(dialect, f"t{n}") for n in range(11))))
    recorded = without_volatile(conversation(dialect, calls, results))
    assert without_volatile(conversation(dialect, calls, [results[n] for n in order])) == recorded
    swapped = json.loads(
        re.sub(r'"(content|output|of|text)": "t0"', r'"\1": "t1"', json.dumps(results))
    )
    assert without_volatile(conversation(dialect, calls, swapped)) != recorded


def test_marks_for_caching_do_not_count_but_a_tools_field_of_that_name_does():
    mark = {"cache_control": {"type": "ephemeral"}}
    use = {
        "role": "assistant",
        "content": [{"type": "tool_use", "input": {"cache_control": "no-store"}}],
    }
    plain = {
        "system": "Be kind.",
        "tools": [{"name": "a"}],
        "messages": [{"role": "user", "content": "Hi"}, use],
    }
    marked = {
        "system": [{"type": "text", "text": "Be kind.", **mark}],
        "tools": [{"name": "a", **mark}, {"cachePoint": {"type": "default"}}],
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Hi", **mark}]}, use],
        **mark,
    }
    assert without_volatile(marked) == without_volatile(plain)
    assert "no-store" in json.dumps(without_volatile(plain))
