"""Choosing tests, and stopping them."""

import signal
import time

import pytest

from tests.support import posix_only

SUITE = """
    @tag("slow")
    class A(Case):
        def test_a(self): pass
        @tag("critical")
        def test_b(self): self.assertFalse(os.path.exists("broken"))
    class B(Case):
        @classmethod
        def setUpClass(cls): assert not os.path.exists("broken")
        def test_c(self): pass
"""


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("suite", "abc"),
        ("-s suite", "abc"),
        ("suite/test_it.py", "abc"),
        ("suite.test_it.A", "ab"),
        ("suite.test_it.B -v suite.test_it.A.test_a", "ca"),
        ("suite -k test_a -k *_c", "ac"),
        ("suite --tag slow", "ab"),
        ("suite --tag slow --exclude-tag critical", "a"),
    ],
)
def test_selection(project, words, expected):
    project.suite(SUITE, "suite/test_it.py")
    done = project.reported("run", *words.split())
    assert (done.code, "".join(name[-1] for name in done.outcomes)) == (0, expected)


def test_a_package_keeps_its_relative_imports(project):
    project.write("tests/__init__.py", "")
    project.write("tests/helper.py", "")
    project.suite("from . import helper\nclass A(Case):\n def test(self): pass", "tests/test_it.py")
    assert list(project.reported("run", "tests").details) == ["tests.test_it.A.test"]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("-k nothing", 5, "matches -k"),
        ("--tag nothing", 5, "none of 3 tests is selected"),
        ("-p none*.py", 5, "no tests found"),
        ("nowhere/", 2, "is no folder"),
        ("nowhere", 2, "is no folder"),
        ("test_it.A.test_z", 2, "is no folder"),
        ("-s nowhere", 2, "cannot look for tests"),
        ("-j 0", 2, "expected a whole number"),
        ("--shard 3/2", 2, "expected I/N"),
        ("--test-timeout nan", 2, "expected seconds"),
        ("--last-failed", 2, "no earlier trace"),
        ("--json test_it.py", 2, "would overwrite"),
        ("--json a --junit a", 2, "would overwrite"),
        ("--trace notes.txt", 2, "is not a trace"),
        ("notes.txt", 2, "not a Python file"),
        ("--offline nowhere", 2, "nowhere"),
        ("--baseline notes.txt", 2, "not a baseline"),
    ],
)
def test_misuse_is_explained(project, words, code, message):
    project.suite(SUITE)
    project.write("notes.txt", "mine")
    done = project.dshlite("run", *words.split())
    assert (done.code, message in done.text, "Traceback" in done.text) == (code, True, False), done
    assert (project.folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("source", ["import not_there", "def (", "raise SystemExit(0)"])
@pytest.mark.parametrize("words", ["", "test_bad.py", "test_bad", "--tag slow", "-k test_a"])
def test_a_file_that_does_not_import_fails_the_run(project, source, words):
    project.suite(SUITE)
    project.write("test_bad.py", source)
    done = project.reported("run", *words.split())
    assert (done.code, done.outcomes["test_bad"]) == (1, "error")


def test_a_missing_service_is_one_error_that_names_the_variable(project):
    project.suite("class T(Case):\n @cases([1, 2, 3])\n def test(self, _): self.llm.complete('hi')")
    done = project.reported("run")
    assert (done.code, done.report["errors"]) == (1, 3)
    assert done.text.count("ConfigError") == 1
    assert "DSH_BASE_URL" in done.text


def test_last_failed_remembers_across_partial_runs(project):
    project.suite(SUITE, "tests/test_it.py")
    project.write("broken", "")
    project.dshlite("run", "tests")
    project.dshlite("run", "tests", "-k", "test_a")
    (project.folder / "broken").unlink()
    assert list(project.reported("run", "--last-failed").outcomes) == ["test_b", "test_c"]
    assert project.dshlite("run", "--last-failed").code == 5


def test_shards_are_stable_and_merge_into_the_whole_suite(project):
    def shards(rows):
        project.suite(f"""
            class Rows(Case):
                @cases([dict(case_id=n) for n in range(1, {rows})])
                def test(self, row): pass
            @serial
            class Steps(Case):
                def test_a(self): type(self).step = 1
                @cases(range(6))
                def test_b(self, _): self.assertEqual(self.step, 1)
        """)
        words = ("run", "--shard", "{}/3", "--trace", f"{rows}-{{}}.jsonl")
        runs = [project.reported(*(word.format(n) for word in words)) for n in (1, 2, 3)]
        assert [run.code for run in runs] == [0, 0, 0]
        return [set(run.details) for run in runs]

    before, after = shards(60), shards(70)
    assert all(len(old) > 10 and old <= new for old, new in zip(before, after))
    merged = project.reported("report", "70-3.jsonl", "70-1.jsonl", "70-2.jsonl")
    assert [d["case_id"] for d in merged.report["details"]] == list(project.reported("run").details)
    partial = project.dshlite("report", "70-1.jsonl", "70-3.jsonl")
    assert (partial.code, "no trace of shard 2/3" in partial.text) == (1, True)
    assert project.dshlite("report", "70-1.jsonl").code == 0


@pytest.mark.parametrize("threads", [[], ["-j", "1"]], ids=str)
def test_a_hung_test_is_reported_with_its_stack_and_the_run_goes_on(project, threads):
    project.suite("""
        def wait_for_ever():
            threading.Thread(target=time.sleep, args=[999], daemon=False).start()
            time.sleep(999)
        class A(Case):
            def test_a(self):
                for _ in range(20):
                    with self.subTest(): wait_for_ever()
            @unittest.expectedFailure
            def test_b(self): wait_for_ever()
            def test_c(self): pass
        class B(Case):
            @classmethod
            def setUpClass(cls): wait_for_ever()
            def test_d(self): pass
    """)
    done = project.reported("run", "--test-timeout", "0.5", *threads)
    assert (done.code, list(done.outcomes.values())) == (1, ["error", "error", "passed", "error"])
    assert done.text.count("in wait_for_ever") == 3, done


def test_a_test_that_swallows_every_interrupt_still_ends_the_run(project):
    project.suite("""
        class T(Case):
            def test_a(self):
                while True:
                    try: time.sleep(999)
                    except BaseException: pass
            def test_b(self): pass
    """)
    done = project.reported("run", "--test-timeout", "0.1")
    assert (done.code, done.outcomes) == (1, {"test_a": "error"})
    assert "stopped early: 1 of 2" in done.text


def start_and_wait_until_hung(project, *words):
    project.suite("""
        class T(Case):
            def test_a(self): pass
            def test_b(self): time.sleep(0.3); open("hung", "w").close(); time.sleep(999)
    """)
    process = project.start("-m", "dshlite", "run", "--trace", "t.jsonl", *words)
    while not (project.folder / "hung").exists():
        assert process.poll() is None
        time.sleep(0.02)
    return process


@posix_only
@pytest.mark.parametrize("words", [[], ["-j", "2"], ["--test-timeout", "99"]], ids=str)
def test_ctrl_c_reports_what_finished(project, words):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # CI may ignore it
    process = start_and_wait_until_hung(project, *words)
    signal.signal(signal.SIGINT, inherited)
    process.send_signal(signal.SIGINT)
    text, _ = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "1 of 2 finished" in text
    assert "FAILED: 1 passed" in text


def test_after_a_kill_the_trace_has_what_finished_and_does_not_pass(project):
    process = start_and_wait_until_hung(project, "-j", "2")
    process.kill()
    process.communicate()
    done = project.reported("report", "t.jsonl", "--junit", "junit.xml")
    assert (done.code, done.outcomes) == (1, {"test_a": "passed"})
    assert 'errors="1"' in (project.folder / "junit.xml").read_text()
