from itertools import permutations
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, ToolCall, checks
from tests.support import case, failure


def called(*calls):
    return Answer("Done.", tool_calls=[ToolCall(*call) for call in calls])


OSLO, BERN = ("weather", {"city": "Oslo", "days": 1}), ("weather", {"city": "Bern", "days": 1})
MAIL = ("mail", {"to": ["ann"], "flags": {"urgent": True, "cc": None}})


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([], []),
        ([OSLO], "weather"),
        ([OSLO], OSLO),
        ([OSLO], [["weather", {"days": 1.0}]]),
        ([OSLO], [("weather", {"city": ANY})]),
        ([OSLO, MAIL], ["mail", "weather"]),
        ([OSLO, BERN], ["weather", ("weather", {"city": "Oslo"})]),
        ([MAIL], [("mail", {"to": ("ann",)})]),
        ([MAIL], [ToolCall(*MAIL)]),
    ],
)
def test_matching_calls_are_returned(calls, expected):
    assert case.assertToolCalls(called(*calls), expected) == [ToolCall(*call) for call in calls]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([], ["weather"]),
        ([OSLO], []),
        ([OSLO, OSLO], ["weather"]),
        ([OSLO], ["weather", "weather"]),
        ([OSLO, BERN], [OSLO, OSLO]),
        ([OSLO], ["Weather"]),
        *(([MAIL], [("mail", {"to": to})]) for to in (["bob"], ["ann", "bob"], {"ann": 1}, 1)),
        ([OSLO], [("weather", {"days": [1]})]),
        ([MAIL], [("mail", {"flags": ["urgent", "cc"]})]),
        ([OSLO], [("weather", {"days": True})]),
        ([OSLO], [("weather", {"days": "1"})]),
        ([OSLO], [("weather", {"unit": None})]),
        ([MAIL], [("mail", {"flags": {"urgent": 1, "cc": None}})]),
        ([MAIL], [("mail", {"flags": {"urgent": True}})]),
        ([("weather", '{"city": "Os')], ["weather"]),
    ],
)
def test_other_calls_fail(calls, expected):
    assert failure(case.assertToolCalls, called(*calls), expected).startswith("expected ")


def test_order_counts_only_when_asked():
    run = [called(OSLO), called(MAIL)]
    assert len(case.assertToolCalls(run, ["weather", "mail"], ordered=True)) == 2
    case.assertToolCalls(run, ["mail", OSLO])
    assert "another order" in failure(case.assertToolCalls, run, ["mail", OSLO], ordered=True)


def run_of(replies):
    """In "ab c", there is a reply that calls a and b, and then one that calls c."""
    return [*(called(*[(name,) for name in reply]) for reply in replies.split()), Answer("Done.")]


@pytest.mark.parametrize(
    ("replies", "asked", "passed"),
    [
        ("ab c", {"expected": "bac", "ordered": True}, True),
        ("ab c", {"expected": "acb", "ordered": True}, False),
        ("a a b", {"including": "a"}, True),
        ("a b", {"including": "ac"}, False),
        ("a b", {"including": "aa"}, False),
        ("", {"including": "a"}, False),
        ("a b", {"including": "ba"}, True),
        ("a b", {"including": "ba", "ordered": True}, False),
        ("b a x b", {"including": "ab", "ordered": True}, True),
        ("x ab c", {"including": "bac", "ordered": True}, True),
        ("a b", {"including": "aba", "ordered": True}, False),
        ("a b", {"excluding": "c"}, True),
        ("", {"excluding": "c"}, True),
        ("a cb a", {"excluding": "xc"}, False),
        ("a b", {"including": "a", "excluding": "b"}, False),
        ("a b", {"expected": "ab", "including": "c"}, False),
        ("a b", {"expected": "a", "including": "a"}, False),
    ],
)
def test_calls_may_be_required_ruled_out_and_ordered_by_reply(replies, asked, passed):
    options = {name: value if value is True else list(value) for name, value in asked.items()}
    assert checks.tool_calls(run_of(replies), **options).passed is passed


def test_required_and_forbidden_calls_take_arguments():
    run = [called(OSLO), called(BERN)]
    case.assertToolCalls(
        run, including=[BERN, "weather"], excluding=[("weather", {"city": "Rome"})]
    )
    assert failure(case.assertToolCalls, run, excluding=("weather", {"city": "Bern"})) == (
        "found 1 forbidden tool call: ('weather', {'city': 'Bern', 'days': 1})"
    )
    message = failure(case.assertToolCalls, run, including=iter([("weather", {"city": "Rome"})]))
    assert "city should be 'Rome' but is 'Oslo'" in message


def test_a_check_on_tool_calls_that_could_never_fail_is_misuse():
    with pytest.raises(ValueError, match="could never fail"):
        case.assertToolCalls(called(OSLO), including=[], excluding=[])
    with pytest.raises(TypeError, match="plain string"):
        case.assertToolCalls("Done.", excluding=["close_account"])
    assert "plain string" in failure(case.assertToolCalls, "Done.", including=["refund"])


def test_messages_say_which_call_and_which_argument():
    assert failure(case.assertToolCalls, called(("a",), ("b",)), ["a"]) == (
        "expected 1 tool call, found 2\n  unexpected: 'b'"
    )
    assert failure(case.assertToolCalls, called(BERN), [("weather", {"city": "Oslo"})]) == (
        "expected 1 tool call, found 1, of which 1 did not match\n"
        "  missing: ('weather', {'city': 'Oslo'})\n"
        "  unexpected: ('weather', {'city': 'Bern', 'days': 1})\n"
        "  nearest: in weather, city should be 'Oslo' but is 'Bern'"
    )
    assert "whole response" in failure(case.assertToolCalls, "weather()", ["weather"])


@pytest.mark.parametrize("text", ["Refunded.", "<think>Call it.</think>Refunded."])
def test_a_plain_string_cannot_show_that_no_tool_was_called(text):
    with pytest.raises(TypeError, match=r"dshlite\.capture\(\)"):
        case.assertToolCalls(text, [])


def test_no_answer_is_not_an_answer_without_calls():
    assert not any(checks.tool_calls(answer, []) for answer in (None, "", Answer()))


@pytest.mark.parametrize("expected", [None, {"a": {}}, [("a", "b")], [len], [""], ""])
def test_misuse_is_an_error(expected):
    with pytest.raises((TypeError, ValueError), match="expected"):
        checks.tool_calls(called(OSLO), expected)


ARGUMENTS = st.dictionaries(st.sampled_from("xyz"), st.just(1))


@given(st.lists(st.tuples(ARGUMENTS, ARGUMENTS), max_size=5), st.randoms())
def test_calls_pass_if_any_pairing_fits(pairs, random):
    wanted, given = [a for a, _ in pairs], [{**a, **b} if b else b for a, b in pairs]
    random.shuffle(given)
    possible = any(
        all(a.items() <= b.items() for a, b in zip(wanted, order)) for order in permutations(given)
    )
    result = checks.tool_calls(called(*(("f", b) for b in given)), [("f", a) for a in wanted])
    assert result.passed == possible
