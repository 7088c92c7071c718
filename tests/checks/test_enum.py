import enum

import pytest

from tests.support import case, failure

LABELS = ["售前咨询", "售后投诉", "positive", "C"]


class Mood(enum.Enum):
    GOOD = "good"
    BAD = 2


def test_the_trimmed_label_passes_and_is_returned():
    assert case.assertEnum(" 售后投诉\n", LABELS) == "售后投诉"


def test_an_enum_gives_its_member():
    assert case.assertEnum("good", Mood) is Mood.GOOD
    assert case.assertEnum("BAD", Mood) is Mood.BAD


@pytest.mark.parametrize(
    "answer",
    [
        "**positive**",
        "(positive)",
        "$positive$",
        "Positive.",
        '"positive".',
        "ＰＯＳＩＴＩＶＥ",
        "「positive」。",
    ],
)
def test_decoration_passes_only_when_lenient(answer):
    assert case.assertEnum(answer, LABELS, lenient=True) == "positive"
    assert "lenient=True" in failure(case.assertEnum, answer, LABELS)


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize(
    "answer",
    [
        "售后投诉，因为用户申请换货",
        "not positive",
        "positive?",
        "positive...",
        "~~positive~~",
        "C++",
        "C*",
        "售后",
        "*",
    ],
)
def test_more_or_less_than_the_label_never_passes(answer, lenient):
    assert "expected one of" in failure(case.assertEnum, answer, LABELS, lenient=lenient)


def test_the_failure_shows_the_labels_and_the_answer():
    assert failure(case.assertEnum, "是\n因为", ["是", "否"]) == (
        "expected one of '是', '否', found \"是\\n因为\"\n"
        "  fix: list the labels in the prompt, and ask for one of them alone, exactly as written"
    )


def test_lenient_does_not_guess_between_labels():
    assert "exactly as written" in failure(case.assertEnum, "Us", ["US", "us"], lenient=True)


@pytest.mark.parametrize("allowed", [[], "yes", [""], ["\u200b"], [1], None])
def test_labels_that_check_nothing_are_misuse(allowed):
    with pytest.raises((ValueError, TypeError), match="label"):
        case.assertEnum("y", allowed)
