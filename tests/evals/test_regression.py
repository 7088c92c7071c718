"""Baselines, comparisons and calibration."""

import json

import pytest

from tests.benchmarks.noise import SCENARIOS, flagged_share


def trace_of(project, name, answers):
    rows = [
        {"case_id": case_id, "answer": answer, "expected_keywords": "tea, milk, cup, hot, sweet"}
        for case_id, answer in answers.items()
    ]
    project.dshlite("eval", project.cases(*rows), "--trace", name)
    return name


GOOD, FAIR, BAD = "a hot sweet cup of milk tea", "a hot cup of milk tea", "some cold black coffee"


def test_a_baseline_flags_what_leaves_its_usual_spread(project):
    usual = {"steady": GOOD, "wordy": GOOD, "gone": GOOD}
    traces = [
        trace_of(project, f"{at}.jsonl", {**usual, "varies": answer})
        for at, answer in enumerate([GOOD, FAIR, GOOD])
    ]
    assert project.dshlite("baseline", *traces, "-o", "base.json").code == 0
    stored = json.loads((project.folder / "base.json").read_text())["cases"]["varies"]
    assert stored["score"] == {"n": 3, "mean": 93.33, "sd": 11.55, "min": 80, "max": 100}
    today = {"steady": FAIR, "wordy": GOOD + ". Enjoy it!" * 9, "varies": FAIR, "fresh": GOOD}
    done = project.reported(
        "report", trace_of(project, "new.jsonl", today), "--baseline", "base.json"
    )
    assert done.report["baseline"] == {
        "flagged": {
            "steady": "score 80, usually 100 to 100",
            "wordy": "length 126, usually 27 to 27",
        },
        "new": ["fresh"],
        "missing": ["gone"],
    }
    assert "2 cases outside the usual spread" in done.text
    assert project.dshlite("baseline", "0.jsonl", "-o", "0.jsonl").code == 2


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ([GOOD] * 20, [GOOD] * 20, 0),
        ([GOOD] * 20, [BAD] * 2 + [GOOD] * 18, 0),
        ([GOOD] * 20, [BAD] * 8 + [GOOD] * 12, 1),
        ([BAD] * 20, [GOOD] * 20, 0),
        ([GOOD] * 20, [GOOD] * 19 + [{"an": "error"}], 0),
        ([GOOD] * 20, [GOOD] + [{"an": "error"}] * 19, 1),
        ([GOOD] * 20, [FAIR] * 20, 1),
        ([GOOD, BAD] * 10, [BAD, GOOD] * 10, 0),
    ],
)
def test_compare_fails_only_on_a_fall_beyond_noise(project, before, after, code):
    old, new = (
        trace_of(project, name, dict(enumerate(answers)))
        for name, answers in (("old.jsonl", before), ("new.jsonl", after))
    )
    assert project.dshlite("compare", old, new).code == code


def test_compare_shows_both_answers_and_what_it_could_not_pair(project):
    old = trace_of(project, "old.jsonl", {"a": GOOD, "b": GOOD, "gone": GOOD, "c": GOOD})
    new = trace_of(project, "new.jsonl", {"b": GOOD, "a": BAD, "c": {"not": "text"}})
    text = project.dshlite("compare", old, new).text
    assert f"WORSE a: was passed (score 100), now failed (score 0)\n  old answer: {GOOD}\n" in text
    assert f"  new answer: {BAD}\n" in text
    assert "only in the old run: gone" in text
    assert "left out for an error or a skip: c" in text
    other = trace_of(project, "other.jsonl", {"z": GOOD})
    assert project.dshlite("compare", old, other).code == 2


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_compare_tells_a_fall_from_a_rerun(scenario):
    assert flagged_share(SCENARIOS[scenario], 0.9, 0.7, trials=200) >= 0.99
    assert flagged_share(SCENARIOS[scenario], 0.9, 0.9, trials=200) <= 0.05


def test_calibrate_draws_both_kinds_and_recommends_a_threshold(project):
    project.write("mine.py", "def given(answer, expected): return float(answer)")
    same = "".join(f"{score},x,same\n" for score in (0.95, 0.9, 0.7, 0.2))
    different = "".join(f"{score},x,不同\n" for score in (0.5, 0.4, 0.3, 0.1))
    file = project.write("pairs.csv", "A,B,Label\n" + same + different)
    text = project.dshlite("calibrate", file, "--scorer", "mine:given").text
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert "0.9-1.0 ############ 2" in lines
    assert "Recommended 0.61 0.0% 25.0%" in lines
    assert "Default 0.75 0.0% 50.0%" in lines


@pytest.mark.parametrize("rows", ["a,b,same", "a,b,maybe", "a,,same"])
def test_calibrate_refuses_pairs_that_say_nothing(project, rows):
    assert project.dshlite("calibrate", project.write("p.csv", f"a,b,label\n{rows}")).code == 2
