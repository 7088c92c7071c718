import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from tests.support import case, failure

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a茶"\\{}[]`<>/\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab}"), inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text("ab", min_size=1), VALUES, min_size=1, max_size=3)
N = {"n": 1}


@pytest.mark.parametrize(
    "text", ["null", "0", '""', " []\n", '{"p": "[a, ]"}', '{"a": "<think>x</think>"}', "1" * 400]
)
@pytest.mark.parametrize("lenient", [False, True])
def test_whole_json_is_returned_untouched(text, lenient):
    assert case.assertFormat(text, "json", lenient=lenient) == json.loads(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"a": NaN}', "NaN is not a JSON value"),
        ("[-Infinity]", "-Infinity is not"),
        ("NaN", "NaN"),
        ("[1e999]", "too large"),
        ("[" + "9" * 5000 + "]", "limit of 4,000 digits"),
        ('{"a": 1, "a": 2}', "'a' stands twice"),
        ("[" * 101 + "]" * 101, "limit of 100 levels"),
        ("[" * 200_000, "limit of 100 levels"),
        ('{"a": 1,}', "nothing is repaired"),
        ("{'a': 1}", "double quotes"),
        ('{"a": "one\ntwo"}', "control character"),
        ('{"a": "cu', "may be cut"),
        ('```json\n{"a": 1}\n```', "code fence"),
        ('<think>hm</think>{"a": 1}', "<think> block"),
        ('Here: {"a": 1}', "lenient=True"),
        ('{"a": 1} Done.', "lenient=True"),
        ('{"a": 1', "may be cut"),
        ("~~~\n1\n~~~", "code fence"),
        ("Here: [1]", "lenient=True"),
    ],
    ids=lambda value: value[:30],
)
def test_strict_json_names_the_fault(text, reason):
    assert reason in failure(case.assertFormat, text, "json")


def test_the_limit_is_on_depth_not_on_brackets():
    for text in ("[" * 100 + "]" * 100, json.dumps([[]] * 500), json.dumps(["[" * 500])):
        assert case.assertFormat(text, "json") == json.loads(text)


def test_a_fault_is_placed():
    assert failure(case.assertFormat, '{\n  "total": NaN\n}', "json") == (
        "expected JSON, found a fault at line 2, column 12: NaN is not a JSON value\n"
        '  near: "{\\n  "total": NaN\\n}"\n'
        "  fix: ask for valid JSON, or use a JSON mode; nothing is repaired"
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('```json\n{"n": 1}\n```', N),
        ('Sure:\n```\n{"n": 1}\n```\nAn empty one is {"n": 0}.', N),
        ('```json{"n": 1}```', N),
        ('```json\n{"n": 1}```', N),
        ('```json\n{"n": 1}', N),
        ('```python\nd = {"n": 0}\n```\ngives {"n": 1}', N),
        ('\ufeff{"n": 1}', N),
        ('结果：{"tip": "close with }", "n": 2} 完毕', {"tip": "close with }", "n": 2}),
        ('Per [1] and [the docs](x), for {name}: {"n": 1} [2]', N),
        ('Open it with { like so: {"n": 1}', N),
        ('**{"n": 1}** Again: {"n": 1}', N),
        ('<think>try {"n": 0}</think>{"n": 1}', N),
        ('<think>a 5" disk {"n": </think>\n```json\n{"n": 1}\n```', N),
        ('try {"n": 0}</think>{"n": 1}', N),
        ('OK. <thinking>{"n": 0}</thinking> {"n": 1}', N),
        ('Here: {"a": "<think>x</think>"}', {"a": "<think>x</think>"}),
        ('```json\n{"a": "</think> ```"}\n```', {"a": "</think> ```"}),
        ("<think>hm</think>42", 42),
        ('[THINK]{"n": 0}[/THINK]{"n": 1}', N),
        ('<thought>{"n": 0}</thought>{"n": 1}', N),
        ('analysisTry {"n": 0}.assistantfinal{"n": 1}', N),
        ("```json\nnull\n```", None),
        ("The primes are [2, 3, 5].", [2, 3, 5]),
        ("No matches:\n[]", []),
        ("```\n42\n```", 42),
        ('See [[1]], {{name}} and ["Tea"](tea.md): {"n": 1}', N),
        ('JSON{"n": 1}', N),
        ('```json["a"]```', ["a"]),
        ('Tags ["a", "b"] apply.', ["a", "b"]),
    ],
)
def test_lenient_finds_the_value_that_is_presented(text, value):
    assert case.assertFormat(text, "json", lenient=True) == value


@pytest.mark.parametrize(
    "text",
    [
        '{"items": [{"n": 1}, {"n": 2',
        "```\n42",
        "```python\n42\n```",
        'Here: [{"n": 1},',
        '{"inner": {"n": 1},}',
        '{inner: {"n": 1}}',
        "{'inner': [1, 2]}",
        '[oops, {"n": 1}]',
        '[oops, {"n": 1}',
        '"inner": {"n": 1}',
        '{ "a" {"n": 1}',
        '{"n": 1}, "m": 2}',
        '{"n": 1} and {"n": 2}',
        '{"n": 1} No, rather {"n": ',
        '{"md": "see\n```json\n{"n": 1}\n```',
        '```json\n{"a": {"n": 1}\n```',
        '```json\n{"a": NaN}\n```',
        "```json\n12",
        "Paris is the capital [1].",
        "Paris is the capital [1, 2].",
        "Paris.\nSources: [1]",
        "[1] Lee, 2020",
        "- [ ] call back",
        'Read row["name"] or a[0].',
        "Use {} for an empty one.",
        "I found 42 of them.",
        '<think>{"n": 1}</think>I cannot tell.',
        '<think>perhaps {"n": 1}',
        '[THINK]{"n": 1}[/THINK]I cannot tell.',
    ],
)
def test_lenient_takes_no_fragment_citation_or_draft(text):
    assert failure(case.assertFormat, text, "json", lenient=True).startswith("expected ")


def test_a_lenient_failure_says_what_stood_in_the_way():
    def message(text):
        return failure(case.assertFormat, text, "json", lenient=True)

    assert "found 2 that differ" in message('{"n": 1} or {"n": 2}')
    assert "found none: " in message("Sorry.")
    assert "none outside the reasoning" in message('<think>{"n": 1}</think>Sorry.')


@given(OBJECTS, st.sampled_from(["{}", "Here: {} Done [1].", "```json\n{}\n```", "x</think>{}"]))
def test_any_object_is_found_whole(value, wrapping):
    text = wrapping.format(json.dumps(value, ensure_ascii=False))
    assert case.assertFormat(text, "json", lenient=True) == value


@given(OBJECTS, st.sampled_from([None, 2]), st.sampled_from(["", "Here: ", "```json\n"]))
def test_no_cut_of_an_object_passes(value, indent, lead):
    text = json.dumps(value, indent=indent)
    assert not any(checks.format(lead + text[:n], "json", lenient=True) for n in range(len(text)))
