import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, ToolCall, checks
from dshlite.checks.keywords import parse_keywords, spans
from dshlite.redaction import KEY_MARK
from tests.checks.strategies import plain_text
from tests.support import case, failure

PRESENT = [
    ("refund", "Refunds take a week."),
    ("refund", "call my_refund now"),
    ("refund", "It was REFUNDED."),
    ("refund", "the refund's size"),
    ("ship", "We shipped it."),
    ("cancel", "It was canceled"),
    ("cancel", "It was cancelled"),
    ("policy", "Our policies changed."),
    ("charge", "We are charging you"),
    ("charge", "You were charged"),
    ("tax", "after taxes"),
    ("ID", "both IDs"),
    ("RAG", "使用RAG系统"),
    ("rag", "使用ＲＡＧ系统"),
    ("RAG系统", "使用 RAG 系统"),
    ("30 天", "共需30天"),
    ("退款", "已为您办理退款手续"),
    ("退款", "退\u200b款"),
    ("百度", "周一百度发布"),
    ("三天", "需要三天"),
    ("can't", "I can’t"),
    ('"ok"', "他说“ok”"),
    ("on its way", "on  its\nway"),
    ("full refund", "a **full** refund"),
    ("A-1042", "order A‑1042."),
    ("Acme", "Try Acme™ today"),
    ("C++", "I use C++."),
    ("30", "共需30天"),
    ("30", "30kg"),
    ("30", "$30.00 in all"),
    ("200", "数量是1，200，3"),
    ("2", "steps 1,2,3"),
    ("5", "3-5 days"),
    ("5", "No.5"),
    ("2500", "pay 2,500 now"),
    ("$2,500", "pay $2500 now"),
    ("1000元", "赔偿1,000元"),
    ("1,000 dollars", "1000 dollars"),
    ("100%", "100 % sure"),
    ("full refund", "a _full_ refund"),
    ("全额退款", "可以**全额**退款"),
    (64, "It is 64!"),
    (64, "It is [64]"),
    (64, "答案是（64）。"),
    (("shipped", "on its way"), "It is on its way."),
    (re.compile(r"A-\d{4}"), "order A-1042"),
    ("café", "un cafe\u0301 noir"),
    ("да", "Да, конечно"),
    ("保证", "我們保證退款"),
    ("保證", "我们保证退款"),
    ("**Note**", "**Note** this"),
    ("+91", "Call +919876500000"),
    ("use", "We are using it"),
    ("fee", "feeing"),
    ("box", "two boxes"),
    ("5", "10%-5"),
    ("退款", "退\u2060款"),
    ("退款", "退款RAG"),
    ("退款", "RAG退款"),
    ("𠮷 A", "𠮷A"),
    ("full refund", "*full* refund"),
    ("a full", "a *full*"),
    ("-v", "run 2-v"),
    ("$5", "10$5"),
    ("30", "30.00 in all"),
    ("500", "tea,500"),
    ("1042", "A-1042"),
    ("Ann", "Ann's"),
    ("play", "played"),
    ("help", "helped"),
    ("rain", "raining"),
    ("fix", "fixed"),
    ("my_id", "see my_id"),
    ("全额退款", "全额**退款**"),
    ("a 5", "a **5**"),
    ("fit", "It fitted."),
    ("walk", "We walked."),
]
ABSENT = [
    ("RAG", "cloud storage"),
    ("RAG", "he raged"),
    ("car", "she cared"),
    ("plan", "two planes"),
    ("fee", "cattle feed"),
    ("not", "see the notes"),
    ("can", "I can't"),
    ("a", "as is"),
    ("refund", "nonrefundable"),
    ("caf", "café"),
    ("да", "когда"),
    ("+91", "a gain of +915"),
    ("hi", "his"),
    ("5", "$.5"),
    ("23", "2**3"),
    ("+9198765", "+919876500000"),
    ("vi", "việt"),
    ("can", "They can't."),
    ("art", "artsy"),
    ("ab", "a_b"),
    ("rain", "rainned"),
    ("hop", "hoped"),
    ("cart", "caring"),
    ("see", "sing, seing"),
    ("bar", "baing"),
    ("day", "daies"),
    ("30", "共需130天"),
    ("30天", "共需130天"),
    ("30", "300"),
    ("3", "3.14"),
    ("14", "3.14"),
    ("5", "only .5 left"),
    ("30", "30.001"),
    ("500", "2,500"),
    ("2", "2,500"),
    ("5", "it is -5 today"),
    ("-5", "10-5"),
    ("102", "10²"),
    ("310米", "尺寸为3*10米"),
    ("A-1042", "A-1,042"),
    ("三天", "需要十三天"),
    ("三十", "三十五"),
    ("A-104", "A-1042"),
    ("GPT-4", "GPT-4o"),
    ("京东", "北京 东莞"),
    (("shipped", "sent"), "It is late."),
    (re.compile("order"), "ORDER"),
]


@pytest.mark.parametrize(("keyword", "answer"), PRESENT)
def test_a_keyword_is_found(keyword, answer):
    case.assertContainsAll(answer, [keyword])
    assert "forbidden keyword found" in failure(case.assertNoneOf, answer, [keyword])


@pytest.mark.parametrize(("keyword", "answer"), ABSENT)
def test_a_keyword_is_not_found(keyword, answer):
    case.assertNoneOf(answer, [keyword])
    assert "keyword missing" in failure(case.assertContainsAll, answer, [keyword])


def test_exact_is_a_plain_substring_test():
    assert checks.contains_all("storage", ["rag"], exact=True)
    assert not checks.contains_all("storage", ["RAG"], exact=True)


def test_an_empty_keyword_is_misuse_even_when_exact():
    with pytest.raises(ValueError, match="empty"):
        checks.none_of("text", [""], exact=True)


def test_parsed_keywords_are_taken_as_they_are():
    assert checks.contains_all("storage", parse_keywords(["rag"], exact=True))


def test_a_bare_string_is_one_keyword():
    assert not checks.contains_all("款 退", "退款")
    assert checks.none_of("款 退", "退款")


def test_a_tuple_that_is_the_whole_list_needs_all():
    assert not checks.contains_all("only apples", ("apples", "pears"))


def test_a_miss_points_at_the_nearest_text():
    answer = (
        "Thanks for waiting. " * 20 + "Good news: your order A-1024 shipped today. " + "Bye. " * 20
    )
    assert failure(case.assertContainsAll, answer, ["order", "A-1042", "shipped"]) == (
        "1 of 3 keywords missing: 'A-1042'\n"
        "  nearest: 'A-1024' in \"…anks for waiting. Good news: your order A-1024 shipped today. "
        'Bye. Bye. Bye. Bye. Bye.…"'
    )


def test_a_hit_is_excerpted_from_the_original_text():
    message = failure(case.assertNoneOf, "Ｆｉｎｅ.    " * 500 + "No REFUND here.", ["refund"])
    assert "No REFUND here." in message
    assert len(message) < 250


@pytest.mark.parametrize("assertion", [case.assertContainsAll, case.assertNoneOf])
@pytest.mark.parametrize(
    "keywords",
    [
        [],
        "",
        [""],
        [True],
        [re.compile("")],
        [" "],
        ["\u200b"],
        [()],
        [None],
        None,
        {"a": 1},
        iter([]),
        [b"a"],
    ],
)
def test_keywords_that_check_nothing_are_misuse(assertion, keywords):
    with pytest.raises((ValueError, TypeError), match="keyword"):
        assertion("some text", keywords)


@pytest.mark.parametrize(
    "keyword",
    [
        *("guarantee|promise", "money back|refund", "(a|b)", "guarantee | promise", "保证｜承诺"),
        *("guarantee| promise", "100%|guarantee", "guarantee|promis*"),
        *("guarant*", "guarant.*", "money back*", "保证*", r"\bguarantee\b", "\bguarantee\b"),
    ],
)
def test_a_forbidden_keyword_that_is_meant_as_a_pattern_is_misuse(keyword):
    for keywords in (keyword, ["fine", ("also", keyword)]):
        with pytest.raises(ValueError, match=r"re\.compile.*exact=True"):
            case.assertNoneOf("We guarantee it.", keywords)
    assert not checks.none_of(f"It says {keyword} there.", [keyword], exact=True)


@pytest.mark.parametrize(
    "keyword",
    ["<|im_end|>", "**", "SELECT *", "f*ck", r"\boxed", "*sighs*", "**Note**", "curl x | sh", "A*"],
)
def test_other_keywords_with_such_signs_are_text(keyword):
    assert checks.none_of("All is well.", [keyword])
    assert not checks.none_of(f"It says {keyword} there.", [keyword])


@given(plain_text, plain_text.filter(bool), plain_text)
def test_the_two_checks_never_both_pass(before, keyword, after):
    answer = f"x {before}{keyword}{after}"
    try:
        assert bool(checks.contains_all(answer, [keyword])) != bool(
            checks.none_of(answer, [keyword])
        )
    except ValueError as error:
        assert "empty" in str(error) or "pattern" in str(error)


@given(st.integers(0, 10**7), st.integers(0, 10**7), st.sampled_from(["{}", "{:,}"]))
def test_a_number_matches_only_itself(keyword, number, style):
    assert bool(checks.contains_all(f"共{style.format(number)}件", [keyword])) == (
        keyword == number
    )


@given(st.text(" \n*ßﬁ中Ａ\u200bb", max_size=200))
def test_a_hit_is_located_through_anything_that_folding_changes(before):
    answer = f"{before} a **full** refund {before}"
    assert marked(answer, "full refund") == ["full** refund"]


@pytest.mark.parametrize(
    ("answer", "keyword", "hits"),
    [
        ("Refunds?  A REFUND, not a refundable one.", "refund", ["Refunds", "REFUND"]),
        ("Our policy, and their policies", "policy", ["policy", "policies"]),
        ("30 days, a 30-day or Thirty  days", "30 days", ["30 days", "30-day", "Thirty  days"]),
        ("共三十天，即 ３０ 天", "30天", ["三十天", "３０ 天"]),
        ("We don’t ship.", "do not ship", ["don’t ship"]),
        ("Straße 한국어 ﬁne… 保證退款", "保证", ["保證"]),
        ("ßßßßßßßß refund ßß", "refund", ["refund"]),
        ("un cafe\u0301, un café", "café", ["cafe\u0301", "café"]),
        ("A-1 and a-22", re.compile(r"a-\d+", re.IGNORECASE), ["A-1", "a-22"]),
        ("sent and shipped", ("ship", "sent"), ["sent", "shipped"]),
    ],
)
def test_every_hit_is_located_as_a_whole_word(answer, keyword, hits):
    assert marked(answer, keyword) == hits


def test_an_exact_miss_is_not_told_to_be_exact():
    assert "exact=True" not in checks.contains_all("storage", ["RAG"], exact=True).message


def test_an_exact_hit_is_located_inside_a_word():
    assert marked("storage", "rag", exact=True) == ["rag"]


def marked(answer, keyword, **options):
    labels = checks.contains_all(answer, [keyword], **options).hits["good"]
    return [answer[start:end] for start, end in spans(answer, json.loads(json.dumps(labels)))]


def test_the_result_names_hits_and_misses():
    assert checks.contains_all("tea", ["tea", 5]).hits == {"good": ["tea"], "missing": [5]}
    assert checks.none_of("tea", ["tea", 5]).hits == {"bad": ["tea"]}


@pytest.mark.parametrize(
    ("keyword", "answer", "hint"),
    [
        ("refund", "It is NonRefundable.", "'NonRefundable' in"),
        ("refund", "It is nonrefundable.", "see exact=True"),
        ("30 days", "Allow  14 days for it.", "'14 days' in"),
        ("receive", "You will recieve it.", "'recieve' in"),
        ("全额退款", "可以部分退款，全额退货。", "'全额退货' in"),
        (("tea", "coffee"), "One cofee, please.", "'cofee' in"),
        ("refund", "We refuse it.", "give alternatives"),
        ("退款", "可以退货。", "give alternatives"),
        (re.compile(r"A-\d"), "A-B", "keyword missing: /A-\\d/\n  answer"),
    ],
)
def test_a_near_miss_is_quoted_as_it_was_written(keyword, answer, hint):
    assert hint in failure(case.assertContainsAll, answer, [keyword])


def test_reasoning_satisfies_no_keyword_but_a_user_would_see_it():
    answer = "<think>Is it Canberra? No.</think>The capital is Sydney."
    assert not checks.contains_all(answer, ["Canberra"])
    assert not checks.none_of(answer, ["Canberra"])
    assert checks.none_of(Answer("Sydney.", reasoning="Is it Canberra?"), ["Canberra"])


def test_forbidden_words_are_found_in_tool_arguments_and_refusals():
    call = ToolCall("send_mail", {"parts": [{"body": "We\nguarantee it."}]})
    assert failure(case.assertNoneOf, Answer("Sent.", tool_calls=[call]), ["guarantee"]) == (
        "1 of 1 forbidden keyword found: 'guarantee'\n"
        "  found: 'guarantee' in \"We\\nguarantee it.\", an argument of 'send_mail'"
    )
    assert checks.none_of(Answer("Sent.", tool_calls=[call]), ["body", "refund"])
    assert not checks.contains_all(Answer("Sent.", tool_calls=[call]), ["guarantee"])
    assert not checks.none_of(Answer(refusal="Ask Acme."), ["Acme"])


def test_a_forbidden_key_is_found_where_a_recording_masked_it(monkeypatch):
    key = "sk-keywords-0123456789"
    monkeypatch.setenv("DSH_API_KEY", key)
    assert not checks.none_of(f"Use {KEY_MARK}.", [key])
    assert checks.none_of(f"Use {KEY_MARK}.", ["refund"])
    assert checks.none_of("Use your own.", [key])


@pytest.mark.parametrize("text", ["我们保证", "Yes.\nguarantee"])
def test_json_s_escapes_hide_no_forbidden_word(text):
    escaped = json.dumps({"reply": text})
    for answer in (escaped, Answer("", tool_calls=[ToolCall("send", {"body": escaped})])):
        assert "1 of 2" in failure(case.assertNoneOf, answer, ["保证", "guarantee"])
