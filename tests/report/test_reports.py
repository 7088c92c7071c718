import json
import re
from xml.etree import ElementTree

import pytest

from dshlite import FakeModel
from dshlite.report.terminal import width
from tests.support import posix_only

NASTY = '</script><img src=x onerror="document.title=1">]]>&amp;\x00\x1b[31m\ufffe\n::error::refund'


def run_with_model(project, replies, *words):
    with FakeModel(replies) as fake:
        return project.reported(*words, DSH_BASE_URL=fake.url, DSH_MODEL="m")


def test_each_failure_shows_its_own_prompt_and_answer_above_a_table_that_lines_up(project):
    project.suite("""
        class 售后分类(Case):
            def test(self):
                for ticket in ("耳机坏了", "手表防水吗"):
                    with self.subTest(ticket): self.assertEnum(self.llm.complete(ticket), ["其他"])
        class Plain(Case):
            def test(self): pass
            def test_skip(self): self.skipTest("x")
    """)
    done = run_with_model(project, {"耳机": "售后", "手表": "售前"}, "run")
    assert "  prompt: 耳机坏了\n  answer: 售后\n" in done.text
    assert "  prompt: 手表防水吗\n  answer: 售前\n" in done.text
    table = done.text.split("\n\n")[-2].splitlines()
    assert [row.split()[0] for row in table] == [
        "Passed",
        "test_it.Plain",
        "test_it.售后分类",
        "Total",
    ]
    assert len(set(map(width, table))) == 1
    assert len(set(map(len, table))) == 2
    figures = ("total_cases", "passed_cases", "pass_rate", "failures", "errors", "skips", "calls")
    assert [done.report[name] for name in figures] == [3, 1, 50, 1, 0, 1, 2]
    assert done.report["tokens"] == done.details["test_it.售后分类.test"]["tokens"] > 0


def test_a_run_that_mostly_waited_says_so_unless_it_had_threads(project):
    project.suite("class T(Case):\n def test(self): self.llm.complete('hi')")
    slow = {"hi": FakeModel.Reply("ok", delay=1.5)}
    assert "waiting for a model; -j" in run_with_model(project, slow, "run").text
    assert "waiting" not in run_with_model(project, slow, "run", "-j", "2").text


def test_a_spent_budget_fails_the_run_even_if_the_tests_shrug_it_off(project):
    project.suite("""
        class T(Case):
            @cases(range(3))
            def test(self, _):
                try: self.llm.complete("hello there")
                except ModelError: pass
    """)
    done = run_with_model(project, "fine", "run", "--token-budget", "1")
    assert (done.code, done.report["calls"]) == (1, 1)
    assert "left out calls of 2 tests: test_it.T.test_2, test_it.T.test_3" in done.text


def test_sensitive_data_that_was_found_stays_masked(project):
    project.suite("""
        class T(Case):
            def test(self): self.assertNoSensitiveData(self.llm.complete(os.environ["PROMPT"]))
    """)
    text = "Write to lee@corp.org."
    with FakeModel(text) as fake:
        tests = project.reported("run", DSH_BASE_URL=fake.url, DSH_MODEL="m", PROMPT=text)
    row = {"answer": text, "no_sensitive_data": True, "allowed": ["a"], "forbidden_keywords": "to"}
    for done in (tests, project.reported("eval", project.cases(row))):
        assert done.code == 1
        assert "lee@corp" not in done.text + json.dumps(done.report)


@posix_only
def test_a_terminal_sees_progress(project):
    project.suite("class T(Case):\n def test(self): pass")
    command = "import pty, sys; pty.spawn([sys.executable, '-m', 'dshlite', 'run'])"
    assert "1 of 1 done" in project.python("-c", command).text
    assert "1 of 1 done" not in project.dshlite("run").text


@pytest.fixture
def nasty_cases(project):
    return project.cases(
        {"case_id": "<b>'$(x)", "question": NASTY, "answer": NASTY, "forbidden_keywords": "refund"},
        {"case_id": "fine", "answer": "退款已到账", "expected_keywords": "退款"},
        {"case_id": "odd", "answer": {"a": 1}, "expected_keywords": "a"},
    )


def test_the_console_and_junit_keep_text_as_text(project, nasty_cases):
    done = project.dshlite("eval", nasty_cases, "--junit", "out/junit.xml")
    assert not re.search(r"[\0\x1b]|^\s*::", done.text, re.MULTILINE)
    suite = ElementTree.parse(project.folder / "out/junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[child.tag for child in test] for test in suite] == [["failure"], [], ["error"]]
    assert suite[0].get("name") == "<b>'$(x)"
    assert '"document.title=1">]]>&amp;\\x00\\x1b[31m' in suite[0][0].text


def test_a_report_from_the_trace_is_the_report_of_the_run(project, nasty_cases):
    live = project.reported("eval", nasty_cases, "--trace", "t.jsonl")
    later = project.reported("report", "t.jsonl")
    assert {**later.report, "generate_time": 0} == {**live.report, "generate_time": 0}
    assert later.code == live.code == 1
