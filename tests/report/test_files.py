"""Which files a report may replace, and what becomes of one that cannot be written."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.report.support import EVERY_REPORT, ended, run, text_of, write_trace
from tests.support import SHARED, needs_shared, posix_only

WRITERS = {
    "r.json": ("report", "t.jsonl", "--json"),
    "r.xml": ("report", "t.jsonl", "--junit"),
    "r.html": ("report", "t.jsonl", "--html"),
    "c.html": ("compare", "t.jsonl", "t.jsonl", "--html"),
    "base.json": ("baseline", "t.jsonl", "-o"),
}
OTHERS = {
    "notes.md": b"# Notes\n",
    "cases.xlsx": b"PK\x03\x04",
    "index.html": b"<!doctype html><title>Home</title>",
    "pom.xml": b'<?xml version="1.0"?><project/>',
    "package.json": b'{"name": "app"}',
}


@pytest.fixture
def green(quick):
    return write_trace(quick, run(ended("a")))


def test_a_report_replaces_only_one_of_its_own_kind(quick, green):
    for name, words in WRITERS.items():
        assert [quick.dshlite(*words, name).code for _ in range(2)] == [0, 0]
    for name, content in OTHERS.items():
        quick.write(name, content)
    shutil.copy(quick.folder / green, quick.folder / "copy.jsonl")
    before = {path.name: path.read_bytes() for path in quick.folder.iterdir()}
    for own, words in WRITERS.items():
        for name in before.keys() - {own}:
            done = quick.dshlite(*words, name)
            assert (done.code, "would overwrite" in done.text) == (2, True), done
    assert {path.name: path.read_bytes() for path in quick.folder.iterdir()} == before


def test_an_empty_file_may_be_written_to(quick, green):
    assert quick.dshlite("report", green, "--json", quick.write("made-by-mktemp", "")).code == 0
    assert json.loads(text_of(quick, "made-by-mktemp"))["passed"]


@posix_only
def test_a_link_stays_a_link(quick, green):
    (quick.folder / "latest.json").symlink_to("r.json")
    for _ in range(2):
        quick.dshlite("report", green, "--json", "latest.json")
    assert (quick.folder / "latest.json").is_symlink()
    assert json.loads(text_of(quick, "r.json"))["passed"]


@pytest.mark.parametrize("words", [("report", "none.jsonl"), ("eval", "none.csv")])
def test_no_green_report_outlives_a_command_that_broke_down(quick, green, words):
    quick.dshlite("report", green, *EVERY_REPORT)
    assert quick.dshlite(*words, *EVERY_REPORT).code == 2
    assert not list(quick.folder.glob("r.*"))


def test_nor_one_that_was_killed(project, quick, green):
    quick.dshlite("report", green, *EVERY_REPORT)
    project.suite("class T(Case):\n def test(self): os._exit(9)")
    assert project.dshlite("run", *EVERY_REPORT).code == 9
    assert not list(quick.folder.glob("r.*"))


@pytest.mark.parametrize("place", ["/dev/full", "cases.jsonl/r.xml"])
def test_a_report_that_cannot_be_written_is_never_exit_0(quick, place):
    if place == "/dev/full" and not os.path.exists(place):
        pytest.skip("needs /dev/full")
    cases = quick.cases({"answer": "tea", "expected_keywords": "tea"})
    done = quick.reported("eval", cases, "--junit", place)
    assert (done.code, "cannot write" in done.text, done.report["passed"]) == (2, True, True)


def holds(new, old):
    """Whether `new` has all of `old`. It may have more fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], old[name]) for name in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("command", ["run", "eval"])
@pytest.mark.parametrize(
    "folder",
    [
        Path(__file__).parent / "written_by_0.1",
        pytest.param(SHARED / "released" / "9fbc71a", marks=needs_shared),
        pytest.param(SHARED / "released" / "29bf3f3", marks=needs_shared),
    ],
    ids=["ours", "shared 0.1", "shared 0.2"],
)
def test_a_released_trace_gives_the_report_that_it_gave(quick, folder, command):
    shutil.copy(folder / f"{command}.json", quick.folder / "r.json")  # which may be replaced
    old = json.loads(text_of(quick, "r.json"))
    done = quick.dshlite("report", folder / f"{command}.jsonl", *EVERY_REPORT)
    del old["generate_time"]
    assert done.code == 1
    assert holds(json.loads(text_of(quick, "r.json")), old)
    assert "mei.lin" not in done.text + "".join(text_of(quick, n) for n in EVERY_REPORT[1::2])
