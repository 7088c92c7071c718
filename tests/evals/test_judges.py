"""The checks that are not ours: a judge's, and a team's own."""

import json
import threading

import pytest

from dshlite import FakeModel


def verdict(passed):
    return json.dumps({"reason": "So it seems.", "verdict": "pass" if passed else "fail"})


def settings(fake):
    return {"DSH_BASE_URL": fake.url, "DSH_JUDGE_MODEL": "judge"}


def test_a_rubric_is_judged_with_the_conversation_at_once_and_can_be_recorded(quick):
    both_asked = threading.Barrier(2, timeout=30)

    def judge(prompt):
        both_asked.wait()
        return verdict("Please" in prompt)

    row = {"question": "Shoes?", "history": "user: Lamps?", "context": "Policy", "rubric": "Polite"}
    file = quick.cases({**row, "answer": "Please wait."}, {**row, "answer": "Go away."})
    with FakeModel(judge) as fake:
        words = ("eval", file, "--record", "rec", "--trace", "t.jsonl")
        live = quick.reported(*words, **settings(fake))
    asked = json.dumps(fake.requests[0]["messages"])
    assert all(text in asked for text in ("Shoes?", "Lamps?", "Policy", "Polite"))
    assert {call["test"] for call in quick.records("t.jsonl", "call")} == {"case-1", "case-2"}
    for done in (live, quick.reported("eval", file, "--offline", "rec")):
        assert done.outcomes == {"case-1": "passed", "case-2": "failed"}
        assert "So it seems." in done.text


def test_a_rubric_sees_the_reference_if_there_is_one(quick):
    row = {"answer": "In Paris.", "rubric": "Agrees with the expected text"}
    file = quick.cases({**row, "expected_output": "The French capital"}, row)
    with FakeModel(lambda prompt: verdict("The French capital" in prompt)) as fake:
        done = quick.reported("eval", file, "-j", 1, **settings(fake))
    rubrics = [case["checks"][0]["passed"] for case in done.details.values()]
    assert rubrics == [True, False]
    assert "reference" not in json.dumps(fake.requests[1])


GROUNDED = {"context": "The parcel has left the depot.", "answer": "The parcel has left the depot."}


def test_grounding_needs_no_judge_while_words_are_sure_or_have_a_threshold(quick):
    reworded = {**GROUNDED, "answer": "Your parcel has left.", "grounded": "0.75"}
    made_up = {**GROUNDED, "answer": "It comes by drone.", "grounded": 0.5}
    done = quick.reported("eval", quick.cases({**GROUNDED, "grounded": "yes"}, reworded, made_up))
    assert list(done.outcomes.values()) == ["passed", "passed", "failed"]


def test_the_run_is_refused_at_the_first_case_that_needs_a_missing_judge(quick):
    sure = {**GROUNDED, "grounded": "yes"}
    file = quick.cases(sure, *[{**sure, "answer": "Your parcel has left."}] * 3)
    done = quick.reported("eval", file, "-j", 1, "--min-pass-rate", 0)
    assert (done.code, done.outcomes) == (2, {"case-1": "passed", "case-2": "error"})
    assert "DSH_MODEL" in done.text and "write 0.75 under `grounded`" in done.text


def test_a_judge_without_a_verdict_is_an_error(quick):
    file = quick.cases({"answer": "a", "rubric": "Polite", "allowed": "a"})
    with FakeModel("Hmm.") as fake:
        (case,) = quick.reported("eval", file, **settings(fake)).details.values()
    assert (case["outcome"], case["final_score"]) == ("error", None)
    assert case["problems"][0]["exception"] == "ModelError"


@pytest.mark.parametrize(
    ("words", "env"),
    [(["--second-opinion", "--threshold", "0.1"], {}), ([], {"DSH_SECOND_OPINION": "1"})],
)
def test_the_second_opinion_settles_what_words_cannot(quick, words, env):
    rows = [
        {"answer": "The parcel has left.", "reference": "The parcel has left."},
        {"answer": "It is on its way.", "reference": "The parcel has left."},
        {"answer": "It is on its way.", "context": "The parcel has left.", "grounded": True},
        {"answer": "Ask me another.", "should_refuse": True},
        {"answer": "I can't wait to help.", "should_refuse": False},
    ]
    with FakeModel(verdict(True)) as fake:
        done = quick.reported("eval", quick.cases(*rows), *words, **env, **settings(fake))
    deciders = [case["checks"][0]["decided_by"] for case in done.details.values()]
    assert (done.code, deciders, len(fake.requests)) == (0, ["words", *["judge"] * 4], 4)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"rubric": "Polite"}, []),
        ({"should_refuse": False}, ["--second-opinion"]),
        ({"reference": "a"}, ["--scorer", "embeddings"]),
    ],
)
def test_a_model_that_is_not_configured_is_said_before_any_case(quick, row, words):
    file = quick.cases({"answer": "a", "allowed": "a"}, {"answer": "a", **row})
    done = quick.dshlite("eval", file, *words, "--trace", "t.jsonl")
    assert (done.code, "set DSH_BASE_URL and" in done.text) == (2, True)
    assert not (quick.folder / "t.jsonl").exists()


TEAM = """
from os import getenv
from dshlite import Result

def is_short(answer): return len(answer) < 9
def repeats_it(answer, question): return Result(question in answer, "the question is left out")
def forgets(answer): pass
def needs_more(answer, limit): return True
def _private(answer): return True
class Maker: pass
"""


def test_a_teams_own_checks_are_gates(quick):
    quick.write("qa.py", TEAM)
    rows = [
        {
            "question": "tea",
            "answer": "<think>Hmm, well.</think>Hot tea",
            "checks": "is_short, repeats_it",
        },
        {"question": "tea", "answer": "Coffee", "checks": ["is_short", "repeats_it"]},
        {"answer": " ", "自定义检查": "is_short"},
        {"answer": "a", "checks": "forgets"},
    ]
    done = quick.reported("eval", quick.cases(*rows), "--checks", "qa", "--pass-score", "0")
    assert list(done.outcomes.values()) == ["passed", "failed", "failed", "error"]
    assert done.details["case-2"]["failed_checks"] == [
        {"name": "repeats_it", "message": "the question is left out"}
    ]
    assert "--checks qa" in done.details["case-2"]["replay"]
    replay = quick.dshlite("eval", "--replay", "case-2")
    assert (replay.code, "had a --checks; give it again" in replay.text) == (2, True)


def test_the_file_alone_never_chooses_code(quick):
    quick.write("qa.py", TEAM)
    for name in ("getenv", "_private", "Maker", "qa.is_short", "os:getenv", "typo", "needs_more"):
        file = quick.cases({"answer": "a", "checks": name})
        assert quick.dshlite("eval", file, "--checks", "qa").code == 2, name
    assert "with --checks" in quick.dshlite("eval", file).text
    unused = quick.cases({"answer": "a", "allowed": "a"})
    assert quick.dshlite("eval", unused, "--checks", "qa").code == 2
