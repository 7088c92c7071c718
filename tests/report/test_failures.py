"""Which exchange a failure shows, and what a test scores."""

import json

import pytest

from tests.report.support import EVERY_REPORT, details_in, text_of, with_model
from tests.support import Project

SUITE = """
    import json
    CAPITALS = {"France": "Paris", "Italy": "Rome"}
    def names_a_city(answer): return Result(False, "no city", score=1.0)

    class T(Case):
        def test_plain_loop(self):
            for country, city in CAPITALS.items():
                with self.subTest(country): self.assertEqual(self.llm.complete(country), city)
        def test_checked_loop(self):
            for country, city in CAPITALS.items():
                with self.subTest(country): self.assertEnum(self.llm.complete(country), [city])
        def test_one_answer_for_two_prompts(self):
            for country, city in {"Italy": "Rome", "Spain": "Madrid", "Vatican": "Rome"}.items():
                with self.subTest(country): self.assertEnum(self.llm.complete(country), [city])
        def test_either_call(self):
            first, _ = self.llm.complete("Spain"), self.llm.complete("Italy")
            self.assertEnum(first, ["Madrid"])
        def test_field(self):
            order, _ = self.llm.complete("as JSON"), self.llm.complete("Italy")
            self.assertEnum(json.loads(order)["state"], ["paid"])
        def test_fails_before_its_call(self):
            for country in CAPITALS:
                with self.subTest(country):
                    self.assertNotEqual(country, "France")
                    self.llm.complete(country)
        def test_caught_check(self):
            with self.assertRaises(AssertionError): self.assertEnum(self.llm.complete("France"), ["x"])
            self.assertEqual(self.llm.complete("Italy"), "Milan")
        def test_only_call(self): self.assertEqual(self.llm.complete("France"), "Paris")
        def test_good_check_then_failure(self):
            self.assertEnum("a", ["a"])
            self.fail()
        def test_good_check_then_error(self):
            self.assertEnum("a", ["a"])
            raise OSError
        def test_own_check(self): self.assertPasses(self.llm.complete("France"), names_a_city)

    class WithFixture(Case):
        @classmethod
        def setUpClass(cls): cls.answer = cls.llm.complete("France")
        def test_fixture(self): self.assertEnum(self.answer, ["Paris"])
"""
REPLIES = {
    "France": "Lyon",
    **dict.fromkeys(("Italy", "Spain", "Vatican"), "Rome"),
    "JSON": '{"state": "open"}',
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("failures"))
    project.suite(SUITE)
    done = with_model(project, REPLIES, "run", *EVERY_REPORT)
    done.details = details_in(project)
    done.project = project
    return done


def console_block(done, test):
    (block,) = [block for block in done.text.split("\n\n") if block.split()[1].endswith(test)]
    return block


@pytest.mark.parametrize(
    ("test", "prompt", "answer"),
    [
        ("test_checked_loop", "France", "Lyon"),
        ("test_one_answer_for_two_prompts", "Spain", "Rome"),
        ("test_only_call", "France", "Lyon"),
        ("test_own_check", "France", "Lyon"),
        ("test_fixture", "France", "Lyon"),
    ],
)
def test_an_exchange_that_is_known_is_shown_alone(done, test, prompt, answer):
    (problem,) = done.details[test]["problems"]
    assert (problem["prompt"], problem["answer"]) == (prompt, answer)
    assert f"\n  prompt: {prompt}\n  answer: {answer}\n  replay:" in console_block(done, test)


@pytest.mark.parametrize(
    ("test", "answer", "prompts"),
    [
        ("test_plain_loop", None, ["France", "Italy"]),
        ("test_either_call", "Rome", ["Spain", "Italy"]),
        ("test_field", "open", ["as JSON", "Italy"]),
        ("test_fails_before_its_call", None, ["Italy"]),
        ("test_caught_check", None, ["France", "Italy"]),
    ],
)
def test_otherwise_all_calls_are_shown_in_order(done, test, answer, prompts):
    detail = done.details[test]
    (problem,) = detail["problems"]
    assert (problem.get("prompt"), problem["answer"], detail["answer"]) == (None, answer, answer)
    assert [exchange["prompt"] for exchange in detail["exchanges"]] == prompts
    lines = [line for line in console_block(done, test).splitlines() if "prompt: " in line]
    assert lines == [f"  call {number} prompt: {text}" for number, text in enumerate(prompts, 1)]


def test_junit_tells_the_same(done):
    assert "call 1 prompt: France\ncall 1 answer: Lyon\ncall 2" in text_of(done.project, "r.xml")


def test_a_test_that_did_not_pass_never_scores_100(done):
    scores = {name: detail.get("final_score") for name, detail in done.details.items()}
    assert scores["test_good_check_then_failure"] == scores["test_own_check"] == 0
    assert scores["test_good_check_then_error"] is None
    assert scores["test_checked_loop"] == 50
    known = [score for score in scores.values() if score is not None]
    average = json.loads(text_of(done.project, "r.json"))["avg_score"]
    assert average == pytest.approx(sum(known) / len(known), abs=0.01)


def test_a_check_of_ones_own_stands_where_the_others_do(done):
    failed = done.details["test_own_check"]["failed_checks"]
    assert failed == [{"name": "names_a_city", "subtest": None, "message": "no city"}]


def test_a_case_that_fails_a_gate_does_not_read_100_or_lift_the_average(quick):
    gated = {"answer": "tea for two", "expected_keywords": "tea", "max_chars": 3}
    half = {"answer": "tea", "expected_keywords": "tea, milk"}
    done = quick.reported("eval", quick.cases(gated, half), "-v")
    assert "score 100" not in done.text
    assert done.report["avg_score"] == 50
