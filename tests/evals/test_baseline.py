import json

from tests.evals.traces import BAD, FAIR, GOOD, trace_of
from tests.support import SHARED, needs_shared


def test_a_baseline_flags_what_leaves_its_usual_spread(quick):
    usual = {"steady": GOOD, "wordy": GOOD, "gone": GOOD}
    traces = [
        trace_of(quick, f"{at}.jsonl", {**usual, "varies": answer})
        for at, answer in enumerate([GOOD, FAIR, GOOD])
    ]
    assert quick.dshlite("baseline", *traces, "-o", "base.json").code == 0
    stored = json.loads((quick.folder / "base.json").read_text())["cases"]["varies"]
    assert stored["score"] == {"n": 3, "mean": 93.33, "sd": 11.55, "min": 80, "max": 100}
    today = {"steady": FAIR, "wordy": GOOD + ". Enjoy it!" * 9, "varies": FAIR, "fresh": GOOD}
    done = quick.reported("report", trace_of(quick, "new.jsonl", today), "--baseline", "base.json")
    assert done.report["baseline"] == {
        "flagged": {
            "steady": "failed, after passing 3 of 3 times; score 80, usually 100 to 100",
            "wordy": "length 126, usually 27 to 27",
        },
        "new": ["fresh"],
        "missing": ["gone"],
    }
    assert "2 cases outside the usual spread" in done.text
    words = ("compare", "0.jsonl", "new.jsonl", "--baseline", "base.json", "--html", "c.html")
    assert "outside the baseline's spread: steady, wordy" in quick.dshlite(*words).text
    assert "length 126, usually 27 to 27" in (quick.folder / "c.html").read_text("utf-8")
    assert quick.dshlite("baseline", "0.jsonl", "-o", "0.jsonl").code == 2


def test_two_files_keep_their_own_case_1(quick):
    trace_of(quick, "usual.jsonl", {"case-1": GOOD}, file="a.jsonl")
    trace_of(quick, "usual.jsonl", {"case-1": BAD}, file="b.jsonl")
    quick.dshlite("baseline", "usual.jsonl", "-o", "base.json")
    trace_of(quick, "new.jsonl", {"case-1": BAD}, file="a.jsonl")
    drift = quick.reported("report", "new.jsonl", "--baseline", "base.json").report["baseline"]
    assert drift["flagged"]["case-1"].startswith("failed, after passing 1 of 1 times")
    assert drift["missing"] == ["b.jsonl: case-1"]


def test_a_damaged_baseline_is_named(quick):
    trace = trace_of(quick, "t.jsonl", {"a": GOOD})
    start = '{"type": "baseline", "format_version": '
    for text in ("[]", "{", start + "1}", start + '1, "cases": {"a": {"runs": 1}}}'):
        done = quick.dshlite("report", trace, "--baseline", quick.write("b.json", text))
        assert (done.code, "is not a baseline, or is damaged" in done.text) == (2, True)
    newer = quick.write("b.json", start + "9}")
    assert "upgrade dshlite" in quick.dshlite("report", trace, "--baseline", newer).text


@needs_shared
def test_released_files_can_be_compared_with_a_new_run(quick):
    released = SHARED / "released" / "9fbc71a"
    words = ("eval", released / "cases.csv", "--offline", released / "eval.jsonl")
    done = quick.reported(*words, "--trace", "new.jsonl", "--baseline", released / "baseline.json")
    assert done.report["baseline"] == {"flagged": {}, "new": [], "missing": []}
    assert quick.dshlite("compare", released / "eval.jsonl", "new.jsonl").code == 0
