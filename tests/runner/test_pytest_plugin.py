"""dshlite under pytest: installed, named with -p, or copied and merely imported."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution
from itertools import count

import pytest

from dshlite import FakeModel

APP = """
    import json, os, urllib.request
    def ask(prompt):
        body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}]}).encode()
        reply = urllib.request.urlopen(os.environ["SERVICE_URL"] + "/chat/completions", body)
        return json.load(reply)["choices"][0]["message"]["content"]
    def answer(prompt):
        try:
            return ask(prompt)
        except OSError:
            return "Sorry."
"""
TESTS = """
    import os, app, pytest
    @pytest.mark.parametrize("word", ["tea", "milk"])
    def test_word(dsh, word): dsh.assertNoneOf(app.answer(word + os.getenv("MORE", "")), ["guarantee"])
    class TestIt:
        def test_method(self, dsh): dsh.assertContainsAll(app.ask("rice"), ["rice"])
"""
PLUGIN = ("-p", "dshlite.pytest_plugin")


@pytest.fixture(autouse=True)
def app_and_tests(project):
    project.write("app.py", APP)
    project.write("test_it.py", TESTS)
    (project.folder / "rec").mkdir()


@pytest.fixture(autouse=True)
def fake(monkeypatch):
    numbers = count(1)
    with FakeModel(lambda prompt: f"{prompt} {next(numbers)}") as running:
        monkeypatch.setenv("SERVICE_URL", running.url)
        yield running


def run(project, *words, **env):
    return project.python("-m", "pytest", *PLUGIN, *words, **env)


def on_workers(workers):
    if workers:
        pytest.importorskip("xdist")
    return ("-p", "xdist", "-n", workers) if workers else ()


def prompts(project):
    files = [json.loads(path.read_bytes()) for path in (project.folder / "rec").iterdir()]
    return sorted(call["request"]["messages"][0]["content"] for f in files for call in f["calls"])


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("way", ["-p", "conftest.py", "test_it.py"])
def test_however_it_is_loaded_it_records_traces_and_sees_a_hidden_miss(project, fake, way, workers):
    if way != "-p":
        project.write(
            way,
            "import dshlite\n" + (project.folder / way).read_text()
            if way == "test_it.py"
            else "import dshlite",
        )
    command = ["-m", "pytest", *(PLUGIN if way == "-p" else ()), *on_workers(workers)]
    assert project.python(*command, DSH_RECORD="rec").code == 0
    assert prompts(project) == ["milk", "rice", "tea"]
    done = project.python(*command, DSH_OFFLINE="rec", DSH_TRACE="t.jsonl", MORE="!")
    assert (done.code, "2 failed, 1 passed" in done.text, len(fake.requests)) == (1, True, 3), done
    assert project.reported("report", "t.jsonl").report["errors"] == 2


def test_the_command_of_a_failure_keeps_the_offline_option(project, fake):
    assert run(project, "--dsh-offline=rec", "--dsh-trace=t.jsonl", "-k", "method").code == 1
    (failed,) = project.reported("report", "t.jsonl").details.values()
    again = project.paste(failed["replay"])
    assert (again.code, "offline" in again.text, fake.requests) == (1, True, [])


def test_a_reply_that_the_service_cut_is_truncated_with_no_block(project):
    project.write(
        "test_it.py",
        """
        import app, pytest
        @pytest.fixture(scope="module")
        def shared(): return app.ask("a")
        def test_own(dsh): dsh.assertNotTruncated(app.ask("b"))
        def test_shared(dsh, shared): dsh.assertNotTruncated(shared)
        def test_a_label(dsh): dsh.assertEnum(app.ask("c"), ["Yes."])
        def test_another_text(dsh): dsh.assertNotTruncated("Yes.")
        """,
    )
    with FakeModel(FakeModel.Reply("Yes.", finish_reason="length")) as cutting:
        run(project, "--dsh-trace=t.jsonl", SERVICE_URL=cutting.url)
    outcomes = project.reported("report", "t.jsonl").outcomes
    assert list(outcomes.values()) == ["failed", "failed", "passed", "passed"]


def test_installed_it_needs_no_import_and_may_still_be_named(project, fake):
    try:
        points = [
            point for point in distribution("dshlite").entry_points if point.group == "pytest11"
        ]
    except PackageNotFoundError:
        pytest.skip("dshlite is not installed")
    assert [(point.name, point.value) for point in points] == [(PLUGIN[1], PLUGIN[1])]
    project.write("conftest.py", "pytest_plugins = ['dshlite.pytest_plugin']")
    for words in ((), PLUGIN):
        settings = {"DSH_OFFLINE": "rec", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""}
        done = project.python(
            "-m", "pytest", *words, "-W", "error::pytest.PytestAssertRewriteWarning", **settings
        )
        assert ("3 failed" in done.text, fake.requests) == (True, []), done


def test_unused_it_patches_and_imports_nothing(project):
    project.write(
        "test_it.py",
        """
        import socket, sys, threading, unittest, urllib.request
        def test():
            assert {name for name in sys.modules if name.startswith("dshlite")} == {"dshlite", "dshlite._lazy", "dshlite.pytest_plugin"}
            hooked = [threading.Thread.start, socket.socket.bind, unittest.TestResult.startTest, urllib.request.AbstractHTTPHandler.do_open]
            assert not any(hasattr(function, "__wrapped__") for function in hooked)
    """,
    )
    done = run(project)
    assert (done.code, "dshlite" in done.text.partition("collected")[2]) == (0, False), done


def test_it_takes_each_option_that_run_has_for_calls_and_reports(project):
    ours, pytests = project.dshlite("run", "--help").text, run(project, "--help").text
    groups = re.findall(r"^(?:reports|model calls):\n((?: .*\n)+)", ours, re.MULTILINE)
    names = {"trace", *re.findall(r"^  --([\w-]+)", "".join(groups), re.MULTILINE)}
    assert len(names) > 10 and names == set(re.findall(r"^  --dsh-([\w-]+)", pytests, re.MULTILINE))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--dsh-prune"], "--dsh-prune applies while recording; give --dsh-record DIR too"),
        (["--dsh-offline=absent"], "does not exist; give --dsh-offline"),
        (["--dsh-token-budget=x"], "--dsh-token-budget: expected a whole number"),
        (["--dsh-json=app.py"], "--dsh-json would overwrite app.py"),
    ],
)
def test_misuse_stops_the_run(project, fake, words, said):
    done = run(project, *words)
    assert (done.code, said in done.text, fake.requests) == (4, True, []), done


def test_options_for_a_copied_folder_need_it_to_be_named(project, fake):
    project.write("conftest.py", "import dshlite")
    done = project.python("-m", "pytest", "--dsh-offline=rec")
    assert (done.code, "-p dshlite.pytest_plugin" in done.text, fake.requests) == (4, True, [])


@pytest.mark.parametrize("settings", ["", "import os; os.environ['DSH_OFFLINE'] = 'rec'"])
def test_a_conftest_may_call_a_model_or_set_the_variable(project, fake, settings):
    project.write("conftest.py", settings or "import app; app.answer('early')")
    done = run(project, *([] if settings else ["--dsh-offline=rec"]))
    assert (done.code, fake.requests) == (1, [])
    assert ("import (conftest)" in done.text) == (not settings)


def test_a_miss_takes_a_few_lines_and_names_this_runners_flags(project):
    done = run(project, "--dsh-offline=rec", "-k", "method")
    told = done.text.partition("test_method _")[2].partition("rerun")[0]
    assert told.count("\n") < 9 and "test_it.py:6: def test_method" in told, done
    assert "--dsh-record DIR --dsh-missing-only --dsh-prune" in told
    assert "urllib" in run(project, "--dsh-offline=rec", "-k", "method", "--full-trace").text


def test_under_unittest_the_hint_names_variables(project):
    project.suite("import app\nclass T(Case):\n def test(self): app.answer('a')")
    assert (
        "with DSH_RECORD=DIR and DSH_MISSING_ONLY=1"
        in project.python("-m", "unittest", DSH_OFFLINE="rec").text
    )


@pytest.mark.parametrize("workers", [0, 2])
def test_it_writes_the_reports(project, workers):
    project.write("test_bad.py", "def test(dsh): dsh.assertContainsAll('no', ['yes'])")
    flags = ["--dsh-json=r.json", "--dsh-junit=r.xml", "--dsh-html=r.html", "--dsh-trace=t.jsonl"]
    assert run(project, *flags, *on_workers(workers)).code == 1
    report = json.loads((project.folder / "r.json").read_bytes())
    figures = [report[name] for name in ("passed", "total_cases", "failures", "calls", "faults")]
    assert figures == [False, 4, 1, 3, []]
    assert all(
        "test_bad.py" in (project.folder / name).read_text("utf-8") for name in ("r.xml", "r.html")
    )
    project.dshlite("baseline", "t.jsonl", "-o", "base.json")
    assert (
        "Against the baseline"
        in run(project, "--dsh-baseline=base.json", *on_workers(workers)).text
    )


def test_a_worker_that_dies_leaves_no_green_report(project):
    project.write("test_bad.py", "import os\ndef test(): os._exit(0)")
    assert run(project, "--dsh-json=r.json", *on_workers(2)).code == 1
    assert json.loads((project.folder / "r.json").read_bytes())["passed"] is False


def test_workers_share_the_token_budget(project, fake):
    project.write(
        "test_it.py",
        "import app, pytest\n@pytest.mark.parametrize('n', range(12))\ndef test(n): app.answer('a')",
    )
    assert run(project, "--dsh-token-budget=4", *on_workers(2)).code == 1
    assert len(fake.requests) in (2, 3)  # each costs 2 tokens, and two may be in flight


@pytest.mark.parametrize("workers", [0, 2])
def test_prune_deletes_only_what_is_gone_or_changed(project, workers):
    def record(*words, **env):
        done = run(
            project, "--dsh-record=rec", "--dsh-missing-only", *on_workers(workers), *words, **env
        )
        assert done.code == 0, done
        return done.text

    project.suite(
        "import app\nclass T(Case):\n def test_a(self): app.ask('a')\n def test_b(self): app.ask('b')",
        "test_case.py",
    )
    record()
    for selection in (["-k", "tea"], ["test_it.py::test_word[tea]"], ["test_case.py::T::test_a"]):
        assert "found no unused" in record("--dsh-prune", *selection)
    project.write("test_it.py", TESTS.replace(', "milk"', ""))
    project.suite("import app\nclass T(Case):\n def test_a(self): app.ask('a')", "test_case.py")
    assert "--dsh-prune would delete 1 unused" in record(MORE="!")
    assert "--dsh-prune deleted 3 unused" in record("--dsh-prune", MORE="!")
    assert prompts(project) == ["a", "rice", "tea!"]


def test_prune_keeps_what_last_failed_leaves_out(project):
    project.write("test_it.py", TESTS + "    def test_bad(): assert os.getenv('FIXED')")
    project.write("test_other.py", "import app\ndef test(): app.ask('other')")
    run(project, "--dsh-record=rec")
    assert run(project, "--dsh-record=rec", "--dsh-prune", "--lf", FIXED="1").code == 0
    assert prompts(project) == ["milk", "other", "rice", "tea"]


@pytest.mark.parametrize("workers", [0, 2])
def test_each_parameter_of_a_wider_fixture_has_its_own_recording(project, workers):
    project.write(
        "test_it.py",
        """
        import app, pytest
        @pytest.fixture(scope="module", params=["en", "zh"])
        def language(request): return request.param
        @pytest.fixture(scope="module")
        def reply(language): return app.ask(language)
        def test(reply): pass
    """,
    )
    assert run(project, "--dsh-record=rec", *on_workers(workers)).code == 0
    assert run(project, "--dsh-record=rec", "--dsh-prune", "-k", "en").code == 0
    assert prompts(project) == ["en", "zh"]


def test_a_variable_that_a_conftest_sets_applies_beside_an_option(project, fake):
    project.write("conftest.py", "import os; os.environ['DSH_OFFLINE'] = 'rec'")
    assert (run(project, "--dsh-json=r.json").code, fake.requests) == (1, [])
    assert json.loads((project.folder / "r.json").read_bytes())["errors"] == 3


def test_a_server_that_such_a_conftest_has_started_is_the_runs_own(project):
    project.write(
        "conftest.py",
        """
        import http.server, os, threading
        server = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ.update(DSH_OFFLINE="rec", SERVICE_URL=f"http://127.0.0.1:{server.server_port}")
    """,
    )
    project.write("test_it.py", "import app\ndef test(): assert app.answer('a') == 'Sorry.'")
    assert run(project).code == 0


def test_async_tests_and_fixtures(project):
    pytest.importorskip("pytest_asyncio")
    project.write(
        "test_it.py",
        """
        import app, asyncio, dshlite, pytest
        @pytest.fixture(scope="module")
        async def greeting(): return await asyncio.to_thread(app.ask, "hello")
        async def test_it(dsh, greeting):
            with dshlite.capture() as calls:
                await asyncio.to_thread(app.answer, "tea")
            dsh.assertContainsAll(calls, ["tea"])
    """,
    )
    words = ["-p", "pytest_asyncio.plugin", "--asyncio-mode=auto"]
    assert run(project, *words, "--dsh-record=rec").code == 0
    assert run(project, *words, "--dsh-offline=rec", "--dsh-trace=t.jsonl").code == 0
    owners = [call["test"] or call["fixture"] for call in project.records("t.jsonl", "call")]
    assert owners == ["fixture greeting (test_it)", "test_it.py::test_it"]


RERUNS = ("-p", "pytest_rerunfailures", "--reruns", "2")


def test_the_last_attempt_decides_and_is_the_one_that_is_recorded(project):
    pytest.importorskip("pytest_rerunfailures")
    project.write(
        "test_it.py", "import app\ndef test(dsh): dsh.assertContainsAll(app.ask('toss'), ['2'])"
    )
    done = run(project, *RERUNS, "--dsh-record=rec", "--dsh-trace=t.jsonl")
    assert "1 passed, 1 rerun" in done.text, done
    report = project.reported("report", "t.jsonl")
    assert (report.code, report.details["test_it.py::test"]["failed_checks"]) == (0, [])
    for source in ("rec", "t.jsonl"):
        assert run(project, f"--dsh-offline={source}").code == 0


def test_a_rerun_does_not_forget_what_a_fixture_hid(project):
    pytest.importorskip("pytest_rerunfailures")
    project.write(
        "test_it.py",
        """
        import app, pytest
        @pytest.fixture(scope="session")
        def reply(): return app.answer("hello")
        def test_a(reply): pass
        def test_b(reply): pass
    """,
    )
    assert "2 errors" in run(project, *RERUNS, "--dsh-offline=rec").text
