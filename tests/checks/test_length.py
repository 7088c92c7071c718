import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from tests.checks.strategies import plain_text
from tests.support import case, failure


@pytest.mark.parametrize(
    ("answer", "count"),
    [
        ("It isn't a well-known fact.", 5),
        ("Pay $1,200.50 at https://example.com/pay", 4),
        ("Fast—and cheap - really 🎉", 4),
        ("## Steps\n1. Wash\n2. Dry\n- Fold", 4),
        ("订单已发货。", 5),
        ("使用RAG系统，共30天", 8),
        ("Да, конечно", 2),
    ],
)
def test_words_are_counted_as_a_word_processor_does(answer, count):
    case.assertLength(answer, words=(count, count))
    assert not checks.length(answer, words=count - 1)
    assert not checks.length(answer, words=(count + 1, None))


def test_every_broken_limit_is_reported():
    assert failure(
        case.assertLength, "It shipped. Bye now.", chars=(30, 50), words=9, sentences=1
    ) == (
        "expected 30 to 50 characters, found 20\n"
        "expected at most 1 sentence, found 2\n"
        '  answer: "It shipped. Bye now."\n'
        "  fix: state the limit in the prompt, or widen it here"
    )


@pytest.mark.parametrize(
    ("answer", "limits", "lines"),
    [
        ("Yes.", {"sentences": (2, 2)}, "expected exactly 2 sentences, found 1"),
        ("Yes.", {"words": (2, None)}, "expected at least 2 words, found 1"),
        ("好的", {"chars": 1}, "expected at most 1 character, found 2"),
    ],
)
def test_a_failure_names_the_limit_and_adds_nothing_needless(answer, limits, lines):
    assert failure(case.assertLength, answer, **limits).startswith(f"{lines}\n  answer:")


def test_a_failure_says_how_chinese_is_counted():
    assert "each Chinese character is a word" in failure(case.assertLength, "订单已发货", words=3)


@pytest.mark.parametrize("words", [None, -1, (-1, 5), (5, 2), (0, None), 2.5, "9", True, (1, 2, 3)])
def test_a_limit_that_checks_nothing_is_misuse(words):
    with pytest.raises((TypeError, ValueError), match="words"):
        checks.length("Some text.", words=words)


def test_a_blank_answer_is_not_short_enough():
    assert not checks.length(" ", chars=10)


@given(plain_text, st.integers(0, 20))
def test_characters_are_those_of_the_trimmed_answer(text, most):
    assert bool(checks.length(f" a{text}b\n", chars=most)) == (len(text) + 2 <= most)
