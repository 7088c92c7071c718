"""`assertPasses`: a user's own function gets all that a built-in check does."""

import unittest
from functools import partial

import pytest

from dshlite import Answer, Result, checks
from tests.support import case, failure


def asks_back(answer):
    return answer.endswith("?")


def mentions(answer, word):
    assert word in answer, f"no {word}"
    return Result(True, value=answer.index(word), score=0.5)


def test_a_check_may_return_a_bool_or_a_result_or_raise():
    assert case.assertPasses("Which order?", asks_back) is None
    assert case.assertPasses("My order", mentions, word="order") == 3
    assert failure(case.assertPasses, "Done.", asks_back, "my note") == (
        'the answer does not pass asks_back\n  answer: "Done." : my note'
    )
    assert failure(case.assertPasses, "Done.", mentions, word="order").startswith("no order")
    assert failure(case.assertPasses, "Done.", lambda answer: Result(False, "why")) == "why"


async def later(answer):
    return True


@pytest.mark.parametrize(
    "check",
    [
        lambda answer: None,
        lambda answer: 1,
        lambda answer: "it is wrong",
        lambda answer: (False, "it is wrong"),
        lambda answer: Result("it is wrong"),
        later,
        "asks_back",
        bool,
    ],
)
@pytest.mark.filterwarnings("ignore:coroutine 'later' was never awaited")
def test_anything_but_a_verdict_is_misuse(check):
    with pytest.raises(TypeError, match="the check"):
        case.assertPasses("Done.", check)


@pytest.mark.parametrize("score", [85, float("nan")])
def test_a_score_out_of_range_is_misuse(score):
    with pytest.raises(ValueError, match="use 0 to 1"):
        case.assertPasses("Done.", lambda answer: Result(True, score=score))


def test_a_check_that_crashes_is_an_error_and_no_failure():
    with pytest.raises(ZeroDivisionError):
        case.assertPasses("Done.", lambda answer: 1 / 0)


def test_a_check_gets_a_response_as_an_answer_and_no_reasoning():
    seen = []
    response = {"choices": [{"message": {"content": "Hi."}, "finish_reason": "stop"}]}
    for answer in (response, "<think>Greet?</think>Hi."):
        case.assertPasses(answer, lambda text: seen.append(text) is None)
    assert seen == ["Hi.", "Hi."] and seen[0].finish_reason == "stop"


def test_a_check_built_on_another_still_sees_what_the_user_would():
    def keeps_secrets(answer):
        return checks.no_sensitive_data(answer)

    assert "email" in failure(case.assertPasses, "<think>jo@acme.com</think>Hi.", keeps_secrets)


def test_a_marked_check_works_by_itself_too():
    @checks.check
    def is_short(answer):
        text = checks.read(answer)
        return Result(len(text) < 9, checks.explain("too long", found=text))

    assert is_short("Hi.") and not is_short(Answer("Hi", finish_reason="length"))
    assert (
        failure(case.assertPasses, "Good morning.", is_short) == "too long\n  found: Good morning."
    )


def test_a_traceback_reaches_the_line_of_a_marked_check():
    result = unittest.TestResult()
    unittest.FunctionTestCase(lambda: checks.check(mentions)("Done.", "order")).run(result)
    assert "assert word in answer" in result.failures[0][1]


def test_what_a_check_masks_in_the_answer_is_masked_in_its_message():
    def names_nobody(answer):
        return Result(False, "it names Zebedee", masked=answer.replace("Zebedee", "[name]"))

    assert failure(case.assertPasses, "Ask Zebedee.", names_nobody) == "it names [masked]"


def test_a_partial_is_named_after_its_function():
    assert "does not pass asks_back" in failure(case.assertPasses, "Done.", partial(asks_back))


def test_a_custom_check_is_traced_scored_and_masked(project):
    project.suite("""
        def graded(answer):
            return Result(True, score=0.5)
        def names_nobody(answer):
            return Result(False, "it names somebody", masked=answer.replace("Zebedee", "[name]"))
        def lists_faults(answer):
            return Result(False, ["too long", "rude"], score=__import__("decimal").Decimal("0.25"))
        class T(Case):
            def test_listed(self):
                self.assertPasses("Fine.", lists_faults)
            def test_graded(self):
                self.assertPasses("Fine.", graded)
            def test_masked(self):
                self.assertPasses("Ask Zebe" "dee.", names_nobody)
    """)
    done = project.reported("run", "--html", "report.html")
    graded, listed, masked = done.report["details"]
    assert listed["failed_checks"][0]["message"] == "['too long', 'rude']"
    assert graded["final_score"] == 50
    assert [check["name"] for check in masked["failed_checks"]] == ["names_nobody"]
    assert masked["answer"] == "Ask [name]."
    assert "Zebedee" not in done.text + (project.folder / "report.html").read_text("utf-8")
