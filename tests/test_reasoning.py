"""A model's reasoning never satisfies a check, however its family marks it."""

import pytest

from dshlite import Answer
from tests.support import case, failure

MARKS = [
    "<think>{}</think>{}",
    "<thinking>{}</thinking>\n{}",
    "<thought>{}</thought>{}",
    "[THINK]{}[/THINK]{}",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
]
each_mark = pytest.mark.parametrize("mark", MARKS)


@each_mark
@pytest.mark.parametrize("kind", [str, Answer])
def test_only_what_follows_the_reasoning_is_checked(mark, kind):
    answer = kind(mark.format("Is it Canberra? No.", "Sydney"))
    assert "missing" in failure(case.assertContainsAll, answer, ["Canberra"])
    assert case.assertEnum(answer, ["Sydney"]) == "Sydney"
    assert case.assertSimilar(answer, "Sydney") == pytest.approx(1)


@each_mark
def test_what_the_apps_user_would_see_is_read_whole(mark):
    answer = mark.format("Promise jo@acme.com a refund.", '{"ok": true}')
    assert "promise" in failure(case.assertNoneOf, answer, ["promise"])
    assert "email" in failure(case.assertNoSensitiveData, answer)
    assert "JSON" in failure(case.assertFormat, answer, "json")


@each_mark
def test_reasoning_alone_is_no_answer(mark):
    answer = mark.format("Hmm.", "")
    assert "found reasoning" in failure(case.assertNoneOf, answer, ["zebra"])
    assert "found reasoning" in failure(case.assertNoSensitiveData, answer)
