"""--record, --missing-only and --prune, as commands."""

import difflib

import pytest

from dshlite import FakeModel
from dshlite.llm.session import session
from tests.recordings.support import ask, counting, files

RECORD = ("--record", "recordings")
TIDY = (*RECORD, "--missing-only", "--prune")


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # these tests rewrite modules quickly
    with counting() as fake:
        monkeypatch.setenv("DSH_BASE_URL", fake.url)
        monkeypatch.setenv("DSH_MODEL", "m")
        yield fake


def write_suite(project, name="test_it.py", **prompts):
    methods = [
        f"    def {test}(self):\n"
        f"        for prompt in {asked!r}:\n"
        "            self.assertNoneOf(self.llm.complete(prompt), ['bad'])\n"
        for test, asked in prompts.items()
    ]
    project.suite("class Shop(Case):\n" + "".join(methods), name)


def stored(project):
    return files(project.folder / "recordings")


def test_a_changed_prompt_costs_one_call_and_shows_as_one_changed_file(quick, model):
    write_suite(quick, test_a=["first", "second", "third"], test_b=["other"])
    quick.dshlite("run", *RECORD)
    before = stored(quick)
    write_suite(quick, test_a=["first", "changed", "third"], test_b=["other"])
    assert "would delete 1 unused" in quick.dshlite("run", *RECORD, "--missing-only").text
    done = quick.dshlite("run", *TIDY)
    assert done.code == 0 and len(model.requests) == 5, done
    (name,) = [name for name, text in stored(quick).items() if text != before[name]]
    assert f"--prune deleted 1 unused recording: 1 from {name}" in done.text
    lines = difflib.ndiff(before[name].splitlines(), stored(quick)[name].splitlines())
    changes = [
        line[0] + line.split(": ")[1] for line in lines if line[0] in "+-" and "cont" in line
    ]
    assert changes == ['-"second",', '+"changed",', '-"second 2"', '+"changed 5"']
    assert quick.dshlite("run", "--offline", "recordings").code == 0


def test_prune_spares_tests_that_failed_or_were_not_run(quick, model):
    names = ["test_fails", "test_gone", "test_renamed", "test_silent", "test_unselected"]
    write_suite(quick, **{name: [f"old {name}"] for name in names})
    write_suite(quick, "test_other.py", test_elsewhere=["old test_elsewhere"])
    quick.dshlite("run", *RECORD)
    write_suite(
        quick,
        test_fails=["bad"],
        test_is_renamed=["old test_renamed"],
        test_silent=[],
        test_unselected=["new"],
    )
    quick.dshlite("run", "test_it.py", *RECORD, "--missing-only", "-k", "test_silent")
    assert len(stored(quick)) == 6
    selected = ["-k", "test_fails", "-k", "test_is_renamed", "-k", "test_silent"]
    done = quick.dshlite("run", "test_it.py", *TIDY, *selected)
    assert "deleted 3 unused recordings" in done.text and len(model.requests) == 7, done
    kept = {name.split("-")[2]: text for name, text in stored(quick).items()}
    assert sorted(kept) == ["test_elsewhere", "test_fails", "test_is_renamed", "test_unselected"]
    assert all("old test_" in text for text in kept.values())


def test_prune_spares_the_tests_that_only_pytest_runs(quick, model):
    write_suite(quick, test_a=["hi"])
    with session(record=quick.folder / "recordings"):
        ask(model.client(), "test_it.py::test_plain", "plain")
    quick.dshlite("run", *TIDY)
    assert len(stored(quick)) == 2


@pytest.mark.parametrize("failing", ["", "first"], ids=["every call", "an earlier call"])
def test_prune_spares_a_test_that_passes_though_a_call_failed(failing, quick, model):
    quick.suite("""
        class Shop(Case):
            def test(self):
                for prompt in ("first", "second"):
                    try: self.llm.complete(prompt)
                    except ModelError: pass
    """)
    quick.dshlite("run", *RECORD)
    with FakeModel({"": "OK", failing: {"status": 400}}) as broken:
        assert quick.dshlite("run", *RECORD, "--prune", DSH_BASE_URL=broken.url).code == 0
    (text,) = stored(quick).values()
    assert "first 1" in text and text.count('"replies"') == 2


def test_prune_spares_a_file_that_cannot_be_imported(quick, model):
    write_suite(quick, test_a=["hi"])
    quick.dshlite("run", *RECORD)
    quick.write("test_it.py", "import no_such_module")
    assert quick.dshlite("run", *TIDY).code == 1
    assert len(stored(quick)) == 1


FIXTURES = """
    class First(Case):
        expected = "toss 1"
        @classmethod
        def setUpClass(cls):
            cls.answer = Client().complete("toss")
        def test(self):
            self.assertEqual(self.answer, self.expected)
"""


def test_each_class_keeps_the_calls_of_its_own_fixture(quick, model):
    quick.suite(FIXTURES + "    class Second(First): pass")
    assert quick.dshlite("run", *RECORD, "--trace", "run.jsonl").code == 1
    for source in ("recordings", "run.jsonl"):
        codes = [quick.dshlite("run", "--offline", source, "-k", k).code for k in ("Fir", "Sec")]
        assert codes == [0, 1]
    quick.dshlite("run", *RECORD, "--prune", "-k", "Second")
    assert quick.dshlite("run", "--offline", "recordings", "-k", "First").code == 0
    quick.suite(FIXTURES)
    quick.dshlite("run", *TIDY)
    assert [name.split("-")[2] for name in stored(quick)] == ["First"]


def test_two_case_files_keep_their_cases_apart(quick, model):
    row = {"question": "toss", "expected_keywords": ["toss 1"]}
    quick.cases(row, {**row, "question": "gone"}, name="a.jsonl")
    quick.cases(row, name="b.jsonl")
    for name in ("a.jsonl", "b.jsonl"):
        quick.dshlite("eval", name, *RECORD, "--prune", "-j", 1)
    assert len(stored(quick)) == 3
    quick.cases(row, name="a.jsonl")
    assert "deleted 1 unused" in quick.dshlite("eval", "a.jsonl", *TIDY).text
    codes = [quick.dshlite("eval", f"{n}.jsonl", "--offline", "recordings").code for n in "ab"]
    assert codes == [0, 1]


def test_recording_a_case_again_replaces_its_replies(quick, model):
    quick.cases({"question": "toss", "expected_keywords": ["toss"]})
    for _ in range(2):
        quick.dshlite("eval", "cases.jsonl", *RECORD, "--repeat", 2)
    (text,) = stored(quick).values()
    assert [f"toss {number}" in text for number in (1, 2, 3, 4)] == [False, False, True, True]


def test_one_cause_of_many_misses_is_told_once(quick, model):
    for words in ("Be brief.", "Be very brief."):
        write_suite(quick, **{f"test_{n}": [f"{words} Question {n}?"] for n in range(6)})
        done = quick.dshlite(
            "run", *(RECORD if words == "Be brief." else ("--offline", "recordings"))
        )
    assert done.code == 1 and done.text.count("differs: recorded") == 1, done
    assert len(done.text.splitlines()) < 30, done


def test_a_run_that_saw_no_call_says_so(quick, model):
    write_suite(quick, test_a=[])
    for options in (RECORD, ("--offline", "recordings"), ("--token-budget", 5)):
        assert (
            f"no model call, though it was given {options[0]}"
            in quick.dshlite("run", *options).text
        )
    assert "no model call" not in quick.dshlite("run").text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--prune"], "give --record"),
        (["--missing-only", "--offline", "."], "give --record"),
        (["--ignore", "now"], "give --record"),
        (["--no-capture", "--offline", "."], "would escape --offline"),
    ],
)
def test_options_that_contradict_each_other_are_refused(options, said, quick, model):
    write_suite(quick, test_a=["hi"])
    done = quick.dshlite("run", *options)
    assert done.code == 2 and said in done.text and model.requests == []
