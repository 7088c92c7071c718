import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite.evals.statistics import paired_change
from tests.benchmarks.noise import SCENARIOS, outcomes
from tests.evals.traces import BAD, ERROR, FAIR, GOOD, trace_of

NO_WORSE, WORSE, CANNOT_TELL = (0, "OK, no worse"), (1, "WORSE"), (1, "CANNOT TELL")


def compared(quick, before, after, *options, scoring=()):
    for name, answers in (("old.jsonl", before), ("new.jsonl", after)):
        (quick.folder / name).unlink(missing_ok=True)
        trace_of(quick, name, answers, *scoring)
    done = quick.dshlite("compare", "old.jsonl", "new.jsonl", *options)
    done.verdict = done.code, done.text.splitlines()[-1].partition(":")[0]
    return done


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([GOOD] * 20, [GOOD] * 20, NO_WORSE),
        ([BAD] * 20, [GOOD] * 20, NO_WORSE),
        ([GOOD, BAD] * 10, [BAD, GOOD] * 10, NO_WORSE),
        ([GOOD] * 20, [BAD] + [GOOD] * 19, NO_WORSE),  # just the tolerance
        ([GOOD] * 20, [GOOD] * 20 + [BAD], NO_WORSE),
        ([ERROR] + [GOOD] * 19, [GOOD] * 20, NO_WORSE),
        ([GOOD] * 5, [BAD] * 5, CANNOT_TELL),
        ([GOOD] * 30, [BAD] * 3 + [GOOD] * 27, CANNOT_TELL),
        ([GOOD] * 20, [GOOD] * 19 + [ERROR], CANNOT_TELL),
        ([ERROR] + [GOOD] * 19, [BAD] + [GOOD] * 19, CANNOT_TELL),
        ([ERROR], [ERROR], CANNOT_TELL),
        ([GOOD] * 20, [GOOD] * 19, NO_WORSE),  # even if the one that is missing had failed
        ([GOOD] * 20, [GOOD] * 18, CANNOT_TELL),
        ([GOOD] * 20, [BAD] * 8 + [GOOD] * 12, WORSE),
        ([GOOD] * 20, [ERROR] * 20, WORSE),
        ([FAIR] * 20, [BAD] * 20, WORSE),  # only the score can fall
    ],
)
def test_the_three_outcomes(quick, before, after, verdict):
    assert compared(quick, before, after).verdict == verdict


def test_the_repeats_that_it_asks_for_settle_it(quick):
    runs = [GOOD] * 30, [BAD] * 3 + [GOOD] * 27
    repeats = re.search(r"\(--repeat (\d+)\)", compared(quick, *runs).text)[1]
    assert compared(quick, *runs, scoring=("--repeat", repeats)).verdict == WORSE
    assert compared(quick, *runs, "--tolerance", "10").verdict == NO_WORSE


def test_every_newly_failing_case_is_listed_even_if_the_run_is_no_worse(quick):
    done = compared(quick, [GOOD, BAD] * 30, [BAD, GOOD] * 30 + [BAD, GOOD])
    assert done.verdict == NO_WORSE
    assert re.findall(r"^WORSE (\d+):", done.text, re.M) == [str(n) for n in range(0, 60, 2)]
    assert re.findall(r"^NEW (\d+):", done.text, re.M) == ["60"]


def test_it_shows_both_answers_and_what_it_could_not_pair(quick):
    before = {"a": GOOD, "b": GOOD, "gone": GOOD, "c": GOOD}
    text = compared(quick, before, {"b": GOOD, "a": BAD, "c": ERROR}).text
    assert "WORSE a: was passed (score 100), now failed (score 0)\n" in text
    assert f"  old answer: {GOOD}\n  new answer: {BAD}\n" in text
    assert "1 case only in the old run: gone" in text
    assert "1 case with an error in the new run: c" in text


def test_a_tag_narrows_the_comparison(quick):
    runs = {"a1": GOOD, "b1": GOOD, "b2": GOOD}, {"a1": GOOD, "b1": BAD}
    assert compared(quick, *runs, "--tag", "A").verdict == NO_WORSE
    done = compared(quick, *runs, "--tag", "a", "--tag", "b")
    assert done.verdict == CANNOT_TELL
    assert ["b", "1", "100.0%", "0.0%", "-100.0"] in [
        line.split() for line in done.text.split("\n")
    ]
    assert compared(quick, *runs, "--tag", "a", "--tag", "typo").code == 2


def test_runs_with_nothing_in_common_are_misuse(quick):
    assert compared(quick, {"a": GOOD}, {"z": GOOD}).code == 2
    namesake = trace_of(quick, "other.jsonl", {"a": GOOD}, file="unrelated.jsonl")
    assert quick.dshlite("compare", "old.jsonl", namesake).code == 2


def test_a_case_without_an_id_is_followed_when_its_row_moves(quick):
    def run(name, **answers):
        rows = [{"question": q, "answer": a, "allowed": "yes"} for q, a in answers.items()]
        quick.dshlite("eval", quick.cases(*rows), "--trace", name)

    run("old.jsonl", a="no", b="yes", c="yes")
    run("added.jsonl", new="yes", a="no", b="yes", c="yes")
    run("removed.jsonl", b="no", c="yes")
    done = quick.dshlite("compare", "old.jsonl", "added.jsonl")
    assert (done.code, "0 worse, 0 better, 1 new" in done.text) == (0, True)
    assert (
        "1 worse, 0 better, 1 missing"
        in quick.dshlite("compare", "old.jsonl", "removed.jsonl").text
    )


def test_two_files_in_one_trace_keep_their_cases_apart(quick):
    for name, answer in (("old.jsonl", GOOD), ("new.jsonl", BAD)):
        trace_of(quick, name, [answer], file="a.jsonl")
        trace_of(quick, name, [GOOD], file="b.jsonl")
    done = quick.dshlite("compare", "old.jsonl", "new.jsonl")
    assert (done.code, "WORSE a.jsonl: 0: was passed" in done.text) == (1, True)


def test_a_run_that_stopped_early_cannot_be_no_worse(quick):
    compared(quick, [GOOD] * 3, [GOOD] * 3)
    for name in ("old.jsonl", "new.jsonl"):
        lines = (quick.folder / name).read_bytes().splitlines(keepends=True)
        quick.write(name, b"".join(lines[:3]))
    done = quick.dshlite("compare", "old.jsonl", "new.jsonl")
    assert (done.code, "stopped early" in done.text) == (1, True)


def test_the_page_is_written_but_replaces_no_trace(quick):
    assert compared(quick, [GOOD], [BAD], "--html", "changes.html").verdict == CANNOT_TELL
    assert "coffee" in (quick.folder / "changes.html").read_text("utf-8")
    assert compared(quick, [GOOD], [GOOD], "--html", "cases.jsonl").code == 2


values = st.lists(st.sampled_from([0, 37.5, 100]), min_size=1, max_size=4)


@given(st.lists(st.tuples(values, values), min_size=1, max_size=8))
def test_an_interval_holds_the_change_and_only_what_is_possible(pairs):
    change = paired_change(pairs)
    low, high = change.interval
    assert -change.old <= low <= change.new - change.old <= high <= 100 - change.old


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_it_tells_a_fall_from_a_rerun(scenario):
    assert outcomes(SCENARIOS[scenario], 200, 0.7, trials=30)["no worse"] == 0
    assert outcomes(SCENARIOS[scenario], 200, 0.9, trials=150)["no worse"] >= 0.9


def test_a_failed_case_has_no_score_of_100_here_either(quick):
    for name, most in (("old.jsonl", 100), ("new.jsonl", 1)):
        gated = {"answer": "tea", "expected_keywords": "tea", "max_chars": most}
        half = {"answer": "tea", "expected_keywords": "tea, milk"}
        run = quick.reported("eval", quick.cases(gated, half), "--trace", name)
    lines = quick.dshlite("compare", "old.jsonl", "new.jsonl").text.splitlines()
    (scores,) = [line.split() for line in lines if line.startswith("Score")]
    assert float(scores[2]) == run.report["avg_score"] == 50
