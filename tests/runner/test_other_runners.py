"""DSH_TRACE, DSH_RECORD and DSH_OFFLINE under runners that are not ours."""

import re

import pytest

from dshlite import FakeModel
from tests.runner.runners import RUNNERS, run_under

SUITE = """
    @tag("shop")
    class A(Case):
        @mock.patch("os.path.isfile")
        def test_a_patch_comes_first(self, _): self.assertEnum("a", ["a"])
        @tag("quick")
        def test_pass(self): self.assertEnum(self.llm.complete("hi"), ["yes"])
        def test_fail(self): self.assertEnum(self.llm.complete("hi"), ["no"])
        def test_error(self): raise KeyError("x")
        def test_skip(self): self.skipTest("later")
        def test_subtest(self):
            with self.subTest("first"): self.assertEnum("a", ["b"])
            with self.subTest("second"): self.assertEnum("a", ["a"])
        @unittest.expectedFailure
        def test_known(self): self.fail()
        @unittest.expectedFailure
        def test_fixed(self): pass
        def test_inner_suite(self):
            unittest.FunctionTestCase(lambda: 1 / 0).run(unittest.TestResult())
    class Last(unittest.IsolatedAsyncioTestCase, SemanticAssertionsMixin):
        async def test_async(self): self.assertEnum(await self.llm.acomplete("hi"), ["yes"])
    class Plain(unittest.TestCase):
        def test_plain(self): self.fail("no mixin")
"""
OUTCOMES = {
    **dict.fromkeys(("test_pass", "test_inner_suite", "test_async"), "passed"),
    "test_a_patch_comes_first": "passed",
    **dict.fromkeys(("test_fail", "test_subtest", "test_plain"), "failed"),
    "test_error": "error",
    "test_skip": "skipped",
    "test_known": "expected_failure",
    "test_fixed": "unexpected_success",
}


@pytest.fixture
def settings():
    with FakeModel("yes") as fake:
        yield {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m"}


@pytest.mark.parametrize("runner", [name for name in RUNNERS if name != "dshlite"])
def test_every_runner_writes_the_same_records(project, settings, runner):
    project.suite(SUITE)
    assert run_under(runner, project, DSH_TRACE="t.jsonl", **settings).code == 1
    done = project.reported("report", "t.jsonl")
    assert (done.outcomes, done.report["total_cases"]) == (OUTCOMES, len(OUTCOMES))
    assert done.details["test_it.A.test_pass"]["tags"] == ["quick", "shop"]
    callers = sorted(call["test"] for call in project.records("t.jsonl", "call"))
    assert callers == ["test_it.A.test_fail", "test_it.A.test_pass", "test_it.Last.test_async"]
    if "pytest" not in RUNNERS[runner] or pytest.version_tuple >= (9,):  # it ignored subTest before
        assert done.details["test_it.A.test_subtest"]["failed_checks"][0]["subtest"] == "[first]"

    rerun = project.paste(done.details["test_it.A.test_fail"]["replay"], **settings)
    assert rerun.code == 1
    assert "expected one of 'no'" in rerun.text
    assert "test_error" not in rerun.text


@pytest.mark.parametrize("runner", [name for name in RUNNERS if name != "dshlite"])
def test_the_command_of_an_offline_failure_stays_offline(project, settings, runner):
    project.suite(SUITE)
    run_under(runner, project, DSH_RECORD="rec", **settings)
    run_under(runner, project, DSH_OFFLINE="rec", DSH_TRACE="t.jsonl")
    command = project.reported("report", "t.jsonl").details["test_it.A.test_fail"]["replay"]
    assert "expected one of 'no'" in project.paste(command).text


def test_djangos_parallel_workers_write_each_tagged_test_once(project):
    project.suite("""
        class A(Case):
            @tag("quick")
            def test(self): pass
        @tag("quick")
        class B(Case):
            def test(self): pass
            @cases([{"tags": ["slow"]}])
            def test_left_out(self, row): self.fail()
    """)
    words = ["--parallel", "2", "--tag", "quick", "--exclude-tag", "slow"]
    assert run_under("django", project, *words, DSH_TRACE="t.jsonl").code == 0
    assert project.dshlite("report", "t.jsonl").code == 0
    assert sorted(test["id"] for test in project.records("t.jsonl", "test")) == [
        "test_it.A.test",
        "test_it.B.test",
    ]


@pytest.mark.parametrize("runner", ["-m unittest discover -s tests", "-m pytest"])
def test_a_failure_prints_a_command_that_reruns_it(project, runner):
    suite = "class 售后(Case):\n def test_a(self): self.fail('first')\n def test_ab(self): pass"
    project.suite(suite, "tests/test_it.py")
    done = project.python(*runner.split(), DSH_TRACE="t.jsonl")
    command = re.search(r"rerun(?:: | -+\n)(.+)", done.text)[1]
    assert re.search("Ran 1 test|= 1 failed in", project.paste(command).text)


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_a_broken_module_is_an_error_in_the_trace(project, runner):
    project.suite("import not_there", "test_absent.py")
    project.suite("def setUpModule(): 1 / 0\nclass T(Case):\n def test(self): pass")
    words = ["--continue-on-collection-errors"] if runner == "pytest" else []
    run_under(runner, project, *words, DSH_TRACE="t.jsonl")
    done = project.reported("report", "t.jsonl")
    assert (done.code, done.report["errors"]) == (1, 2)


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_an_offline_run_that_saw_no_call_says_so_and_leaves_no_files(project, runner):
    project.suite("class T(Case):\n def test(self): pass")
    (project.folder / "rec").mkdir()
    done = run_under(runner, project, DSH_OFFLINE="rec")
    assert (done.code, "saw no model call" in done.text) == (0, True)
    assert not (project.folder / ".dshlite").exists()


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
@pytest.mark.parametrize(("body", "code"), [("os._exit(0)", 1), ("pass", 0)])
def test_a_run_that_died_does_not_pass_in_the_report(project, runner, body, code):
    project.suite(f"""
        class A(Case):
            def test_a(self): pass
            def test_b(self): {body}
        class B(A):
            @classmethod
            def setUpClass(cls): raise unittest.SkipTest("no key")
    """)
    assert "Warning" not in run_under(runner, project, DSH_TRACE="t.jsonl").text
    assert project.dshlite("report", "t.jsonl").code == code
