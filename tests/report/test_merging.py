"""Several runs in one trace: a rerun replaces a result, and another suite never does."""

import pytest

from tests.report.support import ended, note, run, text_of, write_trace

FAILS = {"answer": "tea", "expected_keywords": "milk"}
PASSES = {"answer": "tea", "expected_keywords": "tea"}


@pytest.mark.parametrize("other", ["other.jsonl", "b/cases.jsonl"])
def test_two_case_files_keep_their_own_results(quick, other):
    quick.dshlite("eval", quick.cases(FAILS), "--trace", "t.jsonl")
    quick.dshlite("eval", quick.cases(PASSES, name=other), "--trace", "t.jsonl")
    done = quick.reported("report", "t.jsonl", "--junit", "r.xml")
    results = [(d["suite"], d["case_id"], d["passed"]) for d in done.report["details"]]
    assert results == [("cases.jsonl", "case-1", False), (other, "case-1", True)]
    assert (done.code, "FAILED cases.jsonl: case-1" in done.text) == (1, True)
    assert f'classname="{other}" name="case-1"' in text_of(quick, "r.xml")


def test_a_case_file_is_known_from_whichever_folder_it_is_run(quick):
    for name, row in (("a", FAILS), ("b", PASSES)):
        inside = type(quick)(quick.folder / name)
        inside.dshlite("eval", inside.cases(row), "--trace", "../t.jsonl")
    assert "FAILED a/cases.jsonl: case-1" in quick.dshlite("report", "t.jsonl").text
    quick.dshlite("eval", "./" + quick.cases(PASSES, name="a/cases.jsonl"), "--trace", "t.jsonl")
    assert "OK: 2 passed" in quick.dshlite("report", "t.jsonl").text


def test_two_suites_with_the_same_ids_keep_their_own_results(project, quick):
    for name, body in (("a", "self.fail()"), ("b", "pass")):
        project.suite(f"class T(Case):\n def test(self): {body}", f"{name}/test_it.py")
        project.dshlite("run", name, "--trace", "t.jsonl")
    assert "FAILED a/test_it.py: test_it.T.test" in quick.dshlite("report", "t.jsonl").text


def test_a_run_that_was_killed_in_its_first_test_fails_the_trace(project, quick):
    for name, body in (("test_a", "pass"), ("test_b", "os._exit(0)")):
        project.suite(f"class T(Case):\n def test(self): {body}", f"{name}.py")
        project.python("-m", "unittest", name, DSH_TRACE="t.jsonl")
    done = quick.dshlite("report", "t.jsonl")
    assert (done.code, "stopped early" in done.text) == (1, True)


def under(*tests):
    return {"sources": {"tests": list(tests)}}


def without_plan(records):
    del records[0]["planned"]
    return records


def cases(name, *outcomes, **header):
    records = [ended(str(number), outcome) for number, outcome in enumerate(outcomes)]
    return run(*records, command="eval", cases=name, **header)


def repeated_by_its_runner():
    calls = [{"type": "call", "test": "a"}, {"type": "call", "test": "a", "attempt": 2}]
    return without_plan(run(*calls, ended("a", attempt=2), ended("b")))


GREEN = {
    "a rerun of a repeated test": lambda: [repeated_by_its_runner(), run(ended("a"))],
    "a rerun": lambda: [run(ended("m.T.a", "failed")), run(ended("m.T.a"), **under("m.py"))],
    "a mended import": lambda: [run(ended("x.m", "error", covers="m")), run(ended("m.T.a"))],
    "a killed run, done again": lambda: [run(ended("a"), planned=2), run(ended("a"), ended("b"))],
    "an empty shard": lambda: [run(shard=[1, 2]), run(ended("a"), shard=[2, 2])],
    "an empty shard alone": lambda: [run(shard=[1, 2])],
    "a lenient file beside tests": lambda: [cases("a.csv", "failed", "passed", min_pass_rate=50), run(ended("a"))],
}  # fmt: skip
RED = {
    "another folder": lambda: [run(ended("a", "failed")), run(ended("a"), folder="/other")],
    "another suite's import": lambda: [run(ended("x.m", "error", covers="m"), **under("a")), run(ended("m.T.a"), **under("b"))],
    "a case with a test's ID": lambda: [run(ended("0", "failed")), cases("a.csv", "passed")],
    "another sheet": lambda: [cases("a.xlsx", "failed", case_file="a.xlsx#1"), cases("a.xlsx", "passed", case_file="a.xlsx#2")],
    "a killed run of another file": lambda: [cases("a.csv", planned=1), cases("b.csv", "passed")],
    "a killed shard": lambda: [run(shard=[1, 2], planned=1), run(ended("a"), shard=[2, 2])],
    "a killed run, done again in part": lambda: [run(ended("a"), planned=2), run(ended("a"))],
    "another suite's fault": lambda: [run(note("fault", "interrupted"), **under("a")), run(ended("b"), **under("b"))],
    "shards of two files": lambda: [cases("a.csv", "passed", shard=[1, 2]), cases("b.csv", "passed", shard=[2, 2])],
    "one file's rate lifted by another": lambda: [cases("a.csv", "failed", min_pass_rate=50), cases("b.csv", "passed", "passed", min_pass_rate=50)],
    "the fault of a process that has workers": lambda: [without_plan(run(note("fault", "x"))), without_plan(run(ended("a")))],
    "a replay": lambda: [run(ended("a", "failed")), run(ended("a"), replay="a")],
}  # fmt: skip


@pytest.mark.parametrize("name", [*GREEN, *RED])
def test_the_verdict_on_runs_that_share_a_trace(quick, name):
    done = quick.dshlite("report", write_trace(quick, *{**GREEN, **RED}[name]()))
    assert done.code == (0 if name in GREEN else 1), done


def test_across_files_every_result_is_kept(quick):
    write_trace(quick, run(ended("a", "failed")), name="old.jsonl")
    write_trace(quick, run(ended("a")), name="new.jsonl")
    assert quick.reported("report", "*.jsonl", "new.jsonl").report["pass_rate"] == 50


def test_a_mended_import_or_fixture_no_longer_fails(project, quick):
    project.write("pkg/__init__.py", "import os; os.environ['FIXED']")
    project.suite("class T(Case):\n def test(self): pass", "pkg/test_a.py")
    project.suite("os.environ['FIXED']\nclass T(Case):\n def test(self): pass", "test_b.py")
    project.suite("def setUpModule(): os.environ['FIXED']\nclass T(Case):\n def test(self): pass")
    assert "3 errors" in project.dshlite("run", "--trace", "t.jsonl").text
    project.dshlite("run", "--trace", "t.jsonl", FIXED="1")
    assert "OK: 3 passed" in quick.dshlite("report", "t.jsonl").text
