import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from tests.support import case, failure

NUMBERS, IDS, NAMES = [1, 2, 3], ["doc-1", "doc-3"], ["faq", "refund-policy", "用户手册"]
HELP, WIKI = URLS = ["https://example.com/help", "https://example.org/Tea_(drink)"]


@pytest.mark.parametrize(
    ("text", "sources", "cited"),
    [
        ("It takes a week [2]. It is free [1][2].", NUMBERS, [2, 1]),
        ("It is in Paris[1], by the river[3].", NUMBERS, [1, 3]),
        ("Yes [1, 3].", ["1", "2", "3"], ["1", "3"]),
        ("Yes [1–3].", range(1, 4), NUMBERS),
        ("Yes [2, p. 14].", NUMBERS, [2]),
        ("Yes [Sources 1-2].", NUMBERS, [1, 2]),
        ("Yes [0, 1].", [0, 1], [0, 1]),
        ("Yes [1-2, 3].", ["1-2", "3"], ["1-2", "3"]),
        ("Plan b[^1], plan b【2】.", NUMBERS, [1, 2]),
        ("As [faq, 用户手册] say, yes.", NAMES, ["faq", "用户手册"]),
        ("As [Tea, milk] says, yes.", ["Tea, milk"], ["Tea, milk"]),
        (f"See [faq]({HELP}).", NAMES, ["faq"]),
        (
            "Yes [faq]. He [the buyer] paid [as he had said that he would].\n- [Done]",
            NAMES,
            ["faq"],
        ),
        ("Yes [[1]] and \\[2\\].", NUMBERS, [1, 2]),
        ("Yes [Source 2], and [Sources 1 and 3].", NUMBERS, [2, 1, 3]),
        ("七天内可退【1】，运费自理［２、３］。", NUMBERS, NUMBERS),
        ("可以退货[文档2]（来源：3）。", NUMBERS, [2, 3]),
        ("Yes[^1].\n\n[^1]: The terms, https://example.com/terms", NUMBERS, [1]),
        ("Yes [1](#note-1), and [[2]](https://example.com/2).", NUMBERS, [1, 2]),
        ("Yes [doc-3; Doc 1].", IDS, ["doc-3", "doc-1"]),
        ("Yes [source: doc-3].", {"doc-3": "its text"}, ["doc-3"]),
        ("Yes[^a].\n\n[^a]: doc-3", IDS, ["doc-3"]),
        ("Yes [FAQ]. 见【用户手册】。It was grate [sic].", NAMES, ["faq", "用户手册"]),
        ("Yes [Lee, 2021].", "Lee, 2021", ["Lee, 2021"]),
        (f'See [the help]({HELP}/#returns "Help") and [tea]({WIKI}).', URLS, URLS),
        (f"See <{HELP}> (or {WIKI}).", URLS, URLS),
        (f"详见{HELP}页面。", URLS, [HELP]),
        (f"Yes [1].\n\n[1] Help centre: {HELP}", URLS, [HELP]),
        (f"See [the help][h].\n\n[h]: {HELP}", URLS, [HELP]),
        ("Yes [2023, 2024].", [2023, 2024], [2023, 2024]),
        ("It is Ann's[1].", NUMBERS, [1]),
        ("See x[1](https://example.com/1).", NUMBERS, [1]),
        ("See [2](docs/guide.md).", ["docs/guide.md", 2], ["docs/guide.md"]),
        (f"See [1](notes) and {HELP}.", [1, HELP], [1, HELP]),
        ("Yes [faq]. It rose [+5%].", NAMES, ["faq"]),
        ("See [the guide](docs/guide.md).", ["docs/guide.md"], ["docs/guide.md"]),
    ],
)
def test_cited_sources_are_returned_as_they_were_given(text, sources, cited):
    assert case.assertCites(text, sources) == cited


@pytest.mark.parametrize(
    "text",
    [
        "Read a[0], x[2], items[9] and my_grid[1][7].",
        "Set total[7] = 3.",
        "Take total[0] as the [well-known] [source code].",
        "Run `get [9]` now.",
        "```\nsee [9] https://example.net\n```",
        "- [ ] pack\n- [x] pay",
        "He [the buyer] agreed [sic].",
        "Regards, [Your Name]",
        "【温馨提示】请保留发票。",
        "It lies in [0, 1], as of [2024] or [2024-05-01].",
        "![chart](https://example.net/chart.png) [Write](mailto:a@example.com)",
    ],
)
def test_other_brackets_are_not_citations(text):
    assert "found none" in failure(case.assertCites, text, NUMBERS)
    assert case.assertCites(f"{text}\nTrue [3].", NUMBERS) == [3]


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        *((f"Yes [1]. Also {mark}.", NUMBERS) for mark in ["[4]", "[0]", "[12]", "【7】", "[^9]"]),
        *((f"Yes [1]. Also {mark}.", NUMBERS) for mark in ["[2-5]", "[3-1]", "[1-999999999]"]),
        *((f"Yes [1]. Also {mark}.", NUMBERS) for mark in ["[2, blog]", "[doc-2]", "[Source 8]"]),
        *((f"Yes [1]. Also {mark}.", NUMBERS) for mark in ["[Lee, 2021]", "[Lee et al. 2021]"]),
        ("Yes [1], in Paris[9].", NUMBERS),
        ("Yes [1]. See [2024, https://example.net/a].", NUMBERS),
        (
            "Yes [1]. See [Source 2](https://example.net/a), [doc 2, 1](https://example.net/b).",
            NUMBERS,
        ),
        ("可以[1]。也免费[0]。", NUMBERS),
        (f"Yes [{HELP}, a blog].", URLS),
        *((f"Yes [1]. Also {mark}.", NUMBERS) for mark in ["[Source: blog]", "[Source B]"]),
        ("Yes [1]. See [the terms](terms).", NUMBERS),
        ("Yes [faq]. It is old. [Wikipedia] So it goes.", NAMES),
        ("Yes [1]. See https://example.net/study.", NUMBERS),
        ("Yes [1] (Source: a blog).", NUMBERS),
        ("Yes [doc-1] and [doc-30].", IDS),
        ("Yes [doc-1] and [3].", IDS),
        ("Yes [doc-1] and [terms.pdf].", IDS),
        ("Yes [Policy 1], and [Policy 9] agrees.", ["Policy 1"]),
        ("Yes [faq], and [shipping-policy] agrees.", NAMES),
        ("Yes [faq]. It is old [Wikipedia].", NAMES),
        ("可以【用户手册】。免费【售后指南】。", NAMES),
        (f"See {HELP} and {HELP}-old.", URLS),
        (f"See {HELP}/退款。", URLS),
        (f"See [{HELP}](https://example.net/help).", URLS),
        (f"Yes [1][2].\n\n[1]: {HELP}\n[2]: https://example.net", URLS),
        ("Yes [1](https://example.net).", [1, HELP]),
    ],
)
def test_an_invented_source_fails(text, sources):
    assert failure(case.assertCites, text, sources).startswith("expected only the given sources")


def test_required_sources_must_all_be_cited():
    assert case.assertCites("Yes [1-2].", NUMBERS, required=["2"]) == [1, 2]
    assert failure(case.assertCites, "Yes [1].", NUMBERS, required=[1, 3]).startswith(
        "expected a citation of 3, found only 1\n"
    )


def test_the_message_says_what_to_cite():
    assert "a citation of 3, found none" in checks.cites("Yes.", NUMBERS, required=[3]).message


def test_the_message_shows_the_invention_in_place():
    assert failure(case.assertCites, "Free [1] and fast [7].", NUMBERS) == (
        "expected only the given sources to be cited, found '7'\n"
        '  where: "Free [1] and fast [7]."\n'
        "  sources: 1, 2, 3\n"
        "  fix: the model may have invented it; if it is real, add it to sources as it is cited"
    )


@pytest.mark.parametrize(
    ("sources", "required", "error"),
    [
        ([], (), ValueError),
        ([" "], (), ValueError),
        ([1], [2], ValueError),
        (3, (), TypeError),
        (b"12", (), TypeError),
        ([True], (), TypeError),
        ([{"id": 1}], (), TypeError),
    ],
)
def test_misuse_is_an_error(sources, required, error):
    with pytest.raises(error, match="sources"):
        checks.cites("Yes [1].", sources, required=required)


@given(
    st.lists(st.integers(1, 9), min_size=1), st.sampled_from(["So [{}].", "对【{}】。", "so[^{}]"])
)
def test_an_answer_passes_only_if_every_number_is_a_source(numbers, form):
    text = " ".join(form.format(number) for number in numbers)
    assert checks.cites(text, range(1, 8)).passed == (max(numbers) < 8)


def test_a_numbered_source_in_parentheses_is_a_citation():
    assert case.assertCites("Returns are free (Source 2).", [1, 2]) == [2]
    assert "Source 9" in failure(case.assertCites, "Free [1] and fast (Source 9).", [1, 2])
