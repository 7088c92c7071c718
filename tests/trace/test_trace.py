import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import FakeModel
from dshlite.trace.file import encode

PASSING = "class T(Case):\n @cases(range(3))\n def test(self, _): self.assertEnum('杭州', ['杭州'])"


def test_a_trace_has_the_run_each_call_each_check_and_each_test(project):
    project.suite("""
        class T(Case):
            def test(self):
                with self.subTest("城市"): self.assertEnum(self.llm.complete("哪里？"), ["杭州"])
    """)
    with FakeModel("杭州") as fake:
        project.dshlite("run", DSH_BASE_URL=fake.url, DSH_MODEL="m", DSH_API_KEY="sk-secret-1234")
    folder = project.folder / ".dshlite"
    assert (folder / ".gitignore").read_text() == "*\n"
    text = next(folder.glob("*.jsonl")).read_text(encoding="utf-8")
    run, call, check, test = map(json.loads, text.splitlines())
    assert "杭州" in text
    assert "sk-secret" not in text
    assert (run["type"], run["format_version"], run["settings"]["DSH_MODEL"]) == ("run", 3, "m")
    assert call["request"]["messages"] == [{"role": "user", "content": "哪里？"}]
    assert call["response"]["choices"][0]["message"]["content"] == "杭州"
    assert call["latency"] > 0 < call["usage"]["total_tokens"]
    assert (check["name"], check["subtest"], check["passed"]) == ("assertEnum", "[城市]", True)
    assert call["test"] == check["test"] == test["id"] == "test_it.T.test"


def test_a_key_that_a_test_prints_or_raises_reaches_no_report(project):
    project.suite("""
        class T(Case):
            def test(self):
                print(os.environ["DSH_API_KEY"])
                raise OSError(os.environ["DSH_API_KEY"])
    """)
    files = ("--trace", "t.jsonl", "--json", "r.json", "--junit", "r.xml", "--html", "r.html")
    done = project.dshlite("run", "-b", *files, DSH_API_KEY="sk-secret-1234")
    for text in [done.text, *((project.folder / name).read_text("utf-8") for name in files[1::2])]:
        assert "[redacted]" in text
        assert "sk-secret" not in text


def test_processes_append_to_one_trace_at_once(project):
    project.suite(
        "class T(Case):\n @cases(range(60))\n def test(self, _): self.assertNoneOf('x ' * 9000, 'y')"
    )
    words = ("-m", "dshlite", "run", "--trace", "t.jsonl", "--shard")
    for process in [project.start(*words, f"{n}/4") for n in (1, 2, 3, 4)]:
        process.communicate()
    done = project.reported("report", "t.jsonl")
    assert (done.code, done.report["passed_cases"]) == (0, 60)


@pytest.mark.parametrize(
    ("place", "runner"), [("/dev/full", ("dshlite", "run")), ("test_it.py/t.jsonl", ("unittest",))]
)
def test_a_trace_that_cannot_be_written_changes_no_verdict(project, place, runner):
    if place == "/dev/full" and not os.path.exists(place):
        pytest.skip("needs /dev/full")
    project.suite(PASSING)
    done = project.python("-m", *runner, DSH_TRACE=place)
    assert (done.code, done.text.count("cannot write the trace")) == (0, 1), done


def test_the_default_folder_keeps_the_latest_traces_and_the_users_files(project):
    project.suite(PASSING)
    for day in range(1, 31):
        name = project.write(f".dshlite/run-202601{day:02}-120000-abcdef.jsonl", "{}")
        os.utime(project.folder / name, (day, day))
    project.write(".dshlite/run-golden.jsonl", "{}")
    project.dshlite("run")
    kept = sorted(path.name for path in (project.folder / ".dshlite").glob("*.jsonl"))
    assert (len(kept), kept[0][:12], kept[-1]) == (21, "run-20260112", "run-golden.jsonl")


def test_odd_text_on_a_narrow_console_breaks_nothing(project):
    project.suite(
        "class 售后(Case):\n def test(self): self.assertEnum('杭州\\ud800\\x1b[2J', ['a'])"
    )
    done = project.reported("run", "-v", PYTHONIOENCODING="cp1252", LC_ALL="C", PYTHONUTF8="0")
    assert (done.code, done.report["failures"]) == (1, 1)
    assert done.report["details"][0]["answer"] == "杭州\ud800\x1b[2J"
    assert "\x1b" not in done.text


anything = st.recursive(
    st.none() | st.floats() | st.binary() | st.text(st.characters()) | st.builds(object),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.tuples(st.none()), inner),
)


@given(anything)
def test_any_value_becomes_one_line_of_strict_json(value):
    loop = [value]
    loop.append(loop)
    line = encode({"value": value, "loop": loop})
    assert b"\n" not in line
    assert json.loads(line.decode(), parse_constant=pytest.fail).keys() == {"value", "loop"}
