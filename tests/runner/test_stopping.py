"""Tests that hang, and runs that are stopped."""

import json
import signal
import time

import pytest

from tests.support import posix_only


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
    done = project.reported("run", "--test-timeout", "0.2", *threads)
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


HANGS = """
    def hang(): open("hung", "w").close(); time.sleep(999)
    class T(Case):
        def test_a(self): pass
        @serial
        def test_b(self): hang()
"""
HANGS_IN_THE_POOL = HANGS.replace("@serial", "").replace(
    "def test_a", "@serial\n        def test_a"
)
REPORTS = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html"]


def stop_once_hung(project, signal_number, *words):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # CI may ignore it
    process = project.start("-m", "dshlite", *words, "--trace", "t.jsonl")
    signal.signal(signal.SIGINT, inherited)
    while not (project.folder / "hung").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)
    process.send_signal(signal_number)
    text, _ = process.communicate(timeout=30)
    return process.returncode, text


def assert_every_report_fails(project):
    report = json.loads((project.folder / "r.json").read_bytes())
    assert (report["passed"], "stopped by SIGTERM" in report["faults"]) == (False, True)
    assert "<error" in (project.folder / "r.xml").read_text()
    assert "SIGTERM" in (project.folder / "r.html").read_text(encoding="utf-8")
    return report


@posix_only
@pytest.mark.parametrize("words", [[], ["-j", "2"], ["--test-timeout", "99"]], ids=str)
def test_ctrl_c_reports_what_finished(project, words):
    project.suite(HANGS_IN_THE_POOL)
    code, text = stop_once_hung(project, signal.SIGINT, "run", *words)
    assert code == 130
    assert "1 of 2 finished" in text
    assert "FAILED: 1 passed" in text


@posix_only
@pytest.mark.parametrize(
    ("suite", "words", "passed"),
    [
        pytest.param(HANGS, [], 1, id="on the main thread"),
        pytest.param(HANGS_IN_THE_POOL, ["-j", "2"], 1, id="in the pool"),
        pytest.param(HANGS + "    hang()", [], 0, id="at import"),
    ],
)
def test_sigterm_writes_every_report(project, suite, words, passed):
    project.suite(suite)
    assert stop_once_hung(project, signal.SIGTERM, "run", *words, *REPORTS)[0] == 143
    assert assert_every_report_fails(project)["passed_cases"] == passed
    assert project.dshlite("report", "t.jsonl").code == 1


@posix_only
def test_sigterm_ends_eval_with_its_reports_too(project):
    project.write(
        "app.py", "import time\ndef ask(question): open('hung', 'w').close(); time.sleep(999)"
    )
    cases = project.cases({"question": "Hi?", "expected_keywords": ["hello"]})
    assert (
        stop_once_hung(project, signal.SIGTERM, "eval", cases, "--target", "app:ask", *REPORTS)[0]
        == 143
    )
    assert_every_report_fails(project)


@posix_only
def test_sigterm_ends_a_test_that_swallows_it(project):
    project.suite("""
        class T(Case):
            def test(self):
                while True:
                    try: open("hung", "w").close(); time.sleep(999)
                    except BaseException: pass
    """)
    assert stop_once_hung(project, signal.SIGTERM, "run", *REPORTS)[0] == 143
    assert_every_report_fails(project)


@posix_only
def test_a_tests_own_child_still_ends_on_sigterm(project):
    project.suite("""
        import multiprocessing
        class T(Case):
            @cases(range(5))
            def test(self, _):
                child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[20])
                child.start(); child.terminate(); child.join()
                self.assertEqual(child.exitcode, -15)
    """)
    assert project.dshlite("run").code == 0


@posix_only
def test_after_a_kill_the_trace_has_what_finished_and_does_not_pass(project):
    project.suite(HANGS_IN_THE_POOL)
    stop_once_hung(project, signal.SIGKILL, "run", "-j", "2")
    done = project.reported("report", "t.jsonl", "--junit", "junit.xml")
    assert (done.code, done.outcomes) == (1, {"test_a": "passed"})
    assert 'errors="1"' in (project.folder / "junit.xml").read_text()


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("def tearDownModule(): sys.exit(0)", []),
        ("def tearDownModule(): raise GeneratorExit", ["-j", "2"]),
        ("def load_tests(*given): sys.exit()", []),
    ],
)
def test_code_that_exits_outside_a_test_fails_the_run_and_loses_no_report(project, ending, words):
    project.suite(f"class T(Case):\n def test(self): pass\n{ending}")
    done = project.reported("run", *words)
    assert (done.code, done.report["errors"], 'test_it.py", line 7' in done.text) == (1, 1, True)
