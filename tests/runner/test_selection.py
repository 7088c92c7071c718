"""Choosing tests."""

import shutil

import pytest

from dshlite import FakeModel
from tests.support import Project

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
    project.write("suite/__init__.py", "")
    project.write("suite/helper.py", "")
    project.suite("from . import helper\nclass A(Case):\n def test(self): pass", "suite/test_it.py")
    assert list(project.reported("run", "suite").details) == ["suite.test_it.A.test"]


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


def test_the_bare_command_names_its_commands(project):
    assert "calibrate" in project.dshlite("--help").text
    assert [project.dshlite(*words).code for words in ([], ["walk"], ["--version"])] == [2, 2, 0]


BROKEN = {
    "test_absent": "import not_there",
    "test_typo": "def (",
    "test_exit": "raise SystemExit(0)",
}


@pytest.mark.parametrize(
    "words",
    [
        *([], [f"{name}.py" for name in BROKEN], list(BROKEN)),
        *(["--tag", "slow"], ["-k", "test_a"], ["--shard", "1/9"]),
    ],
    ids=str,
)
def test_a_file_that_does_not_import_fails_the_run(project, words):
    project.suite(SUITE)
    for name, source in BROKEN.items():
        project.write(f"{name}.py", source)
    done = project.reported("run", *words)
    assert (done.code, [done.outcomes[name] for name in BROKEN]) == (1, ["error"] * 3)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("def test_plain(): assert False", "test_plain"),
        ("async def test_plain(): assert False", "test_plain"),
        ("class TestPlain:\n def test(self): assert False", "TestPlain"),
        ("class Checks(SemanticAssertionsMixin):\n def test(self): assert False", "Checks"),
    ],
)
@pytest.mark.parametrize("beside", ["", "\nclass T(Case):\n def test(self): pass"])
def test_a_test_that_only_pytest_would_run_fails_the_run(project, code, name, beside):
    project.suite(code + beside)
    done = project.dshlite("run")
    assert done.code == 1 and f"did not run: {name};" in done.text, done
    assert "-m pytest test_it.py`" in done.text


def test_but_not_the_replay_of_another_test(project):
    project.suite("def test_function(): pass\nclass T(Case):\n def test(self): pass")
    assert project.dshlite("run", "--replay", "test_it.T.test").code == 0


def test_what_only_looks_like_a_test_does_not(project):
    project.write("helpers.py", "def test_connection(): pass")
    project.suite("""
        from helpers import test_connection
        class TestShared:
            def test(self): pass
        class Middle(TestShared): pass
        class Runs(Middle, unittest.TestCase): pass
        class TestData: rows = []
        def test_suite(): pass
        def test_helper(): pass
        test_helper.__test__ = False
        def test_wrapped(): pass
        def load_tests(loader, tests, pattern):
            tests.addTest(unittest.FunctionTestCase(test_wrapped))
            return tests
    """)
    done = project.dshlite("run")
    assert (done.code, "OK: 2 passed" in done.text) == (0, True), done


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


def test_shared_state_moves_no_test_to_another_shard(project):
    def first_shard(body):
        project.suite(f"""
            class T(Case):
                count = 0
                @cases(range(8))
                def test(self, _): {body}
        """)
        return list(project.reported("run", "--shard", "1/2").outcomes)

    shard = first_shard("type(self).count += 1")
    assert 0 < len(shard) < 8
    assert shard == first_shard("pass")


def test_an_empty_shard_passes_but_an_empty_selection_does_not(project):
    project.suite("class T(Case):\n def test(self): pass")
    runs = [project.reported("run", "--shard", f"{n}/2", "--trace", f"{n}.jsonl") for n in (1, 2)]
    assert sorted((run.code, len(run.details)) for run in runs) == [(0, 0), (0, 1)]
    assert project.dshlite("report", "1.jsonl", "2.jsonl").code == 0
    assert project.dshlite("run", "--shard", "1/2", "--tag", "nothing").code == 5


def test_a_colleague_can_run_the_replay_command_without_the_trace(project, tmp_path_factory):
    suite = """
        class T(Case):
            def test_a(self): self.assertEnum(self.llm.complete("Is it sent?"), ["yes"])
            def test_ab(self): self.fail("another test ran")
        class U(Case):
            @classmethod
            def setUpClass(cls): raise KeyError("no fixture")
            def test(self): pass
    """
    project.suite(suite, "checks/check_it.py")
    where = ["-s", project.folder / "checks", "-p", "check_*.py"]
    with FakeModel("no") as fake:
        project.dshlite("run", *where, "--record", "rec", DSH_BASE_URL=fake.url, DSH_MODEL="m")
    first = project.reported(
        "run", *where, "--offline", project.folder / "rec", "--trace", "out/t.jsonl"
    )

    colleague = Project(tmp_path_factory.mktemp("colleague"))
    for folder in ("checks", "rec"):
        shutil.move(project.folder / folder, colleague.folder / folder)
    done = colleague.paste(first.details["check_it.T.test_a"]["replay"])
    assert (done.code, "Is it sent?" in done.text, "nothing to compare" in done.text) == (
        1,
        True,
        True,
    ), done
    assert "another test ran" not in done.text
    done = colleague.paste(first.details["setUpClass (check_it.U)"]["replay"])
    assert (done.code, "KeyError: 'no fixture'" in done.text) == (1, True), done
