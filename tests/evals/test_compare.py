import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import FakeModel
from dshlite.evals.statistics import paired_change
from tests.benchmarks.noise import SCENARIOS, outcomes
from tests.evals.traces import BAD, ERROR, FAIR, GOOD, trace_of

NO_WORSE, WORSE, CANNOT_TELL = (0, "OK, no worse"), (1, "WORSE"), (1, "CANNOT TELL")
BETTER = 0, "OK, better"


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
        ([BAD] * 20, [GOOD] * 20, BETTER),
        ([BAD] * 20, [FAIR] * 20, BETTER),
        ([BAD] * 3, [GOOD] * 3, NO_WORSE),
        ([ERROR] * 19 + [GOOD], [GOOD] * 20, NO_WORSE),
        ([BAD] * 20, [GOOD] * 19 + [ERROR], CANNOT_TELL),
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
def test_an_interval_holds_the_change_and_is_mirrored_when_the_runs_are_swapped(pairs):
    change = paired_change(pairs)
    low, high = change.interval
    assert -100 <= low <= change.new - change.old <= high <= 100
    assert paired_change([(new, old) for old, new in pairs]).interval == (-high, -low)


def test_each_run_has_the_pass_rate_of_its_own_report_and_errors_are_left_out_aloud(quick):
    text = compared(quick, [GOOD] * 20, [GOOD] * 15 + [BAD] * 4 + [ERROR]).text
    assert re.search(r"new.jsonl +- +15/20 +75% +53.1 to 88.8", text)
    assert "Over the 19 cases with a verdict in both runs, leaving out 1 with an error" in text


def test_several_runs_are_each_held_against_the_first(quick):
    answers = {"a": [FAIR] * 20, "b": [GOOD] * 20, "c": [BAD] * 20, "d": [FAIR] * 20}
    a, b, c, d = (trace_of(quick, f"{name}.jsonl", answers[name]) for name in answers)
    done = quick.dshlite("compare", a, b, c, "--json", "c.json")
    last_line = "WORSE: against a.jsonl, b.jsonl is better; c.jsonl is worse"
    assert (done.code, done.text.splitlines()[-1]) == (1, last_line)
    data = json.loads((quick.folder / "c.json").read_bytes())
    assert [run["pass_rate"] for run in data["runs"]] == [0, 100, 0]
    assert [each["outcome"] for each in data["comparisons"]] == ["better", "worse"]
    assert data["comparisons"][0]["cases"][0]["differences"][0]["new"]["text"] == GOOD
    assert quick.dshlite("compare", a, b, d, "--json", "c.json").code == 0
    assert quick.dshlite("compare", a, b, "--json", "cases.jsonl").code == 2


def test_a_tag_is_one_in_any_case(quick):
    text = compared(quick, {"a1": GOOD, "A2": GOOD}, {"A2": GOOD, "a1": BAD}).text
    assert re.findall(r"^([aA]) +(\d)", text, re.M) == [("a", "2")]


SUITE = """
    class T(Case):
        def test_prices(self):
            for colour in os.environ["COLOURS"].split():
                with self.subTest(colour):
                    self.assertContainsAll(self.llm.complete(colour), ["costs"])
        def test_chat(self):
            self.llm.complete("first")
            self.assertContainsAll(self.llm.complete("second"), ["bye"])
"""


def test_each_answer_of_a_test_is_paired_with_its_own_counterpart(project):
    project.suite(SUITE)
    was = {"blue": "Blue costs $40.", "green": "Green costs $45.", "first": "Hi", "second": "Bye"}
    now = {**was, "blue": "Blue is sold out.", "first": "Hello"}
    for name, replies, colours in (("old", was, "blue green"), ("new", now, "green blue")):
        with FakeModel(replies) as fake:
            settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m", "COLOURS": colours}
            project.dshlite("run", "--trace", name, **settings)
    done = project.dshlite("compare", "old", "new", "--json", "c.json")
    cases = json.loads((project.folder / "c.json").read_bytes())["comparisons"][0]["cases"]
    pairs = [
        (each["change"], pair["old"]["text"], pair["new"]["text"])
        for each in cases
        for pair in each["differences"]
    ]
    assert pairs == [("worse", "Blue costs $40.", "Blue is sold out."), ("changed", "Hi", "Hello")]
    assert ("Green" in done.text, "--repeat" in done.text) == (False, False)
    assert "(@repeat(" in done.text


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
