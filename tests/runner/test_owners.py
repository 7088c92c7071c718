"""Every call has an owner, the same under each runner, which answers for what the app hides."""

import itertools
import re

import pytest

from dshlite import FakeModel
from tests.runner.runners import RUNNERS, run_under
from tests.support import Project

APP = """
    import threading
    from dshlite import Client
    def ask(prompt="Toss a coin."):
        try:
            return str(Client().complete(prompt))
        except Exception:
            return "Sorry, try again later."
    def ask_on_a_thread():
        answers = []
        thread = threading.Thread(target=lambda: answers.append(ask()))
        thread.start(); thread.join()
        return answers[0]
"""
SAME_PROMPT_EVERYWHERE = """
    import app
    def say(name, answer):
        with open("said", "a") as file: print(name, answer, file=file)
    say("import", app.ask())
    def setUpModule(): say("module-up", app.ask())
    def tearDownModule(): say("module-down", app.ask())
    class Base(Case):
        @classmethod
        def setUpClass(cls): say(f"{cls.__name__}-up", app.ask_on_a_thread())
        @classmethod
        def tearDownClass(cls): say(f"{cls.__name__}-down", app.ask())
    class First(Base):
        def test(self): say("First", app.ask())
    class Second(Base):
        def test(self): say("Second", app.ask())
"""


def said(project):
    path = project.folder / "said"
    answers = dict(line.split(" ", 1) for line in path.read_text().splitlines())
    path.unlink()
    return answers


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A project whose recordings hold another reply for each owner, and those replies."""
    project = Project(tmp_path_factory.mktemp("owners"))
    project.write("app.py", APP)
    project.suite(SAME_PROMPT_EVERYWHERE)
    numbers = itertools.count()
    with FakeModel(lambda prompt: f"toss-{next(numbers)}") as fake:
        done = run_under(
            "unittest", project, DSH_RECORD="rec", DSH_BASE_URL=fake.url, DSH_MODEL="m"
        )
    assert done.code == 0, done
    return project, said(project)


@pytest.mark.parametrize("runner", [name for name in RUNNERS if name != "xdist"])
def test_a_class_run_by_itself_gets_its_own_replies_under_any_runner(recorded, runner):
    project, live = recorded
    trace = f"{runner}.jsonl"
    done = run_under(runner, project, "-k", "Second", DSH_OFFLINE="rec", DSH_TRACE=trace)
    assert done.code == 0, done
    assert said(project) == {name: answer for name, answer in live.items() if "First" not in name}
    assert [call["test"] or call["fixture"] for call in project.records(trace, "call")] == [
        "import (test_it)",
        "setUpModule (test_it)",
        "setUpClass (test_it.Second)",
        "test_it.Second.test",
        "tearDownClass (test_it.Second)",
        "tearDownModule (test_it)",
    ]


HIDDEN_IN_TESTS = """
    import app
    class T(Case):
        def test_passes(self): app.ask("one"); app.ask("one")
        def test_fails(self): self.assertEnum(app.ask("two"), ["heads"])
        def test_skips(self): app.ask("three"); self.skipTest("no answer")
        @unittest.expectedFailure
        def test_known(self): self.assertEnum(app.ask("four"), ["heads"])
        def test_cleans_up_early(self): self.doCleanups(); app.ask("five")
        @repeat(2)
        def test_repeated(self): app.ask("six")
        def test_in_a_subtest(self):
            with self.subTest(): app.ask("seven")
        def test_expects_it(self): self.assertRaises(ModelError, self.llm.complete, "eight")
    class Fixture(Case):
        @classmethod
        def setUpClass(cls): app.ask("nine")
        def test_after_it(self): pass
"""


@pytest.fixture
def offline(project):
    """Settings under which every call is a miss."""
    project.write("app.py", APP)
    (project.folder / "rec").mkdir()
    return {"DSH_OFFLINE": "rec", "DSH_TRACE": "t.jsonl"}


@pytest.mark.parametrize("runner", [name for name in RUNNERS if name != "xdist"])
def test_a_swallowed_miss_makes_its_test_or_fixture_an_error(project, offline, runner):
    project.suite(HIDDEN_IN_TESTS)
    done = run_under(runner, project, **offline)
    own_count = {
        "pytest": "7 failed, 1 passed.* 1 error",
        "unittest": "errors=8",
        "django": "errors=8",
    }
    assert done.code == 1
    assert re.search(own_count.get(runner, "8 errors"), done.text), done
    report = project.reported("report", "t.jsonl")
    assert (report.report["errors"], report.report["faults"]) == (8, []), report
    assert report.outcomes["test_expects_it"] == "passed"
    (problem,) = report.details["test_it.T.test_passes"]["problems"]
    assert problem["exception"] == "ModelError"


@pytest.mark.parametrize("runner", [name for name in RUNNERS if name != "threads"])
def test_a_miss_swallowed_at_import_fails_the_run(project, offline, runner):
    project.write("greeter.py", "import app\ngreeting = app.ask()")
    project.suite("import greeter\nclass T(Case):\n def test(self): pass")
    done = run_under(runner, project, **offline)
    assert (done.code, "import (greeter)" in done.text) == (1, True), done
    report = project.reported("report", "t.jsonl")
    assert report.outcomes == {"import (greeter)": "error", "test": "passed"}


def test_last_failed_reruns_the_tests_of_a_fixture_that_hid_an_error(project, offline):
    project.suite(HIDDEN_IN_TESTS)
    project.dshlite("run", "-k", "after_it", **offline)
    assert "test_after_it" in project.reported("run", "--last-failed", **offline).outcomes


def test_prune_keeps_the_recordings_of_tests_that_were_not_selected(project):
    def record(*words):
        with FakeModel("heads") as fake:
            done = project.dshlite(
                "run", "--record", "rec", *words, DSH_BASE_URL=fake.url, DSH_MODEL="m"
            )
        assert done.code == 0, done
        stored = "".join(path.read_text() for path in (project.folder / "rec").rglob("*.json"))
        return set(re.findall(r"prompt \w", stored))

    tests = [f"\n def test_{name}(self): self.llm.complete('prompt {name}')" for name in "abc"]
    project.suite("class T(Case):" + "".join(tests))
    record()
    project.suite("class T(Case):" + "".join(tests[:2]))
    assert len(record("--prune", "test_it.T.test_a")) == 3  # the file was not loaded whole
    assert record("--prune", "-k", "test_a") == {"prompt a", "prompt b"}


def test_a_wider_fixture_of_pytests_owns_its_calls_and_hidden_errors(project, offline):
    project.suite("""
        import app, pytest
        @pytest.fixture(scope="module")
        def coin():
            yield "heads"
            app.ask()
        def test_it(coin): pass
    """)
    done = run_under("pytest", project, **offline)
    assert (done.code, "1 error" in done.text) == (1, True), done
    assert [call["fixture"] for call in project.records("t.jsonl", "call")] == [
        "fixture coin (test_it)"
    ]


def test_djangos_parallel_workers_report_a_fixtures_hidden_error(project, offline):
    project.suite("""
        import app
        class A(Case):
            def test(self): pass
        class B(A):
            @classmethod
            def setUpClass(cls): app.ask()
    """)
    done = run_under("django", project, "--parallel", "2", **offline)
    assert (done.code, "errors=1" in done.text) == (1, True), done
