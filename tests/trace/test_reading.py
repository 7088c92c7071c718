"""A trace that is torn, damaged or no trace at all."""

import pytest

from tests.support import QuickProject


@pytest.fixture
def quick(tmp_path):
    project = QuickProject(tmp_path)
    project.cases(*[{"answer": "杭州", "expected_keywords": "杭州"}] * 3)
    project.dshlite("eval", "cases.jsonl", "--trace", "t.jsonl")
    return project


def test_a_torn_last_line_is_left_out_also_after_another_run(quick):
    quick.write("t.jsonl", (quick.folder / "t.jsonl").read_bytes()[:-9])
    torn = quick.reported("report", "t.jsonl")
    assert (torn.code, len(torn.outcomes)) == (1, 2)
    quick.dshlite("eval", "cases.jsonl", "--trace", "t.jsonl")
    again = quick.reported("report", "t.jsonl")
    assert (again.code, again.report["total_cases"]) == (0, 3)


def test_a_trace_that_windows_has_saved_reads_the_same(quick):
    text = (quick.folder / "t.jsonl").read_bytes()
    quick.write("t.jsonl", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert "OK: 3 passed" in quick.dshlite("report", "t.jsonl").text


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: [], "is not a trace"),
        (lambda lines: [b'{"question": "x"}'], "is not a trace"),
        (lambda lines: [b"\xff\xfe\0["], "is not a trace"),
        (lambda lines: [*lines[:2], lines[2][:30], *lines[3:]], "line 3: the record is damaged"),
        (lambda lines: [lines[0], lines[1].replace(b':"passed"', b':"Failed"')], "line 2: the"),
        (lambda lines: [lines[0], lines[1].replace(b'"index":0', b'"index":"0"')], "line 2: the"),
        (lambda lines: [lines[0].replace(b'version":3', b'version":4')], "upgrade dshlite"),
    ],
)
def test_a_file_that_is_no_sound_trace_is_refused(quick, spoil, message):
    lines = (quick.folder / "t.jsonl").read_bytes().split(b"\n")
    done = quick.dshlite("report", quick.write("t.jsonl", b"\n".join(spoil(lines))))
    assert (done.code, message in done.text) == (2, True), done
