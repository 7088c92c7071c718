import math
import re
from ast import literal_eval
from fractions import Fraction
from itertools import permutations
from unittest.mock import MagicMock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dshlite import Answer, bag_of_words, checks, coverage
from dshlite.checks.similarity import cap_on_conflict
from tests.checks.pairs import CONFLICTS, EXCHANGES, PARAPHRASES, SUBSTITUTES, UNRELATED
from tests.support import case, failure

# Pieces that the reader joins, splits and looks behind for.
PIECES = (
    "no not No, yes un lock unlock a one two hundred and half second May am pm day kg $ % "
    "- . , : ; ? / ' n't 0 1 05 12 1,000 2.5 18:30 A-1 a@b.com if or "
    "不 没 一 两 十 万 点 半 分 月 天 元 百分之 零 负 是 上 下 先生 é ß İ ٣ ²"
)
tricky = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " ", "\n"]), max_size=14).map("".join)
texts = st.one_of(st.text(), tricky)


@pytest.mark.parametrize(("kind", "one", "other"), CONFLICTS)
def test_a_conflict_fails_and_is_named(kind, one, other):
    for answer, expected in ((one, other), (other, one)):
        assert f"conflict: {kind} (" in failure(case.assertSimilar, answer, expected)
        assert 0 < coverage(answer, expected) < 0.75
        assert 0.7 < cap_on_conflict(0.99, answer, expected) < 0.75


@pytest.mark.parametrize(("one", "other"), EXCHANGES)
def test_two_things_that_change_places_conflict(one, other):
    for answer, expected in ((one, other), (other, one)):
        assert "conflict: order (" in failure(case.assertSimilar, answer, expected)
        assert cap_on_conflict(0.99, answer, expected) < 0.75


@pytest.mark.parametrize(("one", "other"), SUBSTITUTES)
def test_one_word_for_another_conflicts_unless_the_scorer_knows_synonyms(one, other):
    for answer, expected in ((one, other), (other, one)):
        assert bag_of_words(answer, expected) < 0.75
    assert cap_on_conflict(0.99, one, other) == 0.99


@pytest.mark.parametrize(("one", "other"), [*EXCHANGES, *SUBSTITUTES])
def test_coverage_holds_a_statement_to_every_rule_wherever_it_stands(one, other):
    for answer, expected in ((one, other), (other, one)):
        statement = expected.rstrip(".。") + "."
        assert coverage(f"Parcels go by van.\n{answer}\nWe never close.", statement) < 0.75
        assert coverage(f"Parcels go by van.\n{expected}\nWe never close.", statement) == 1


PLANS = "The Basic plan includes email support, while the Pro plan includes phone support."
YEARS = "22% in fiscal 2031 and 37% in fiscal 2030"
FALL = "$383 billion, a decrease of 3% from the prior year"


@pytest.mark.parametrize(
    ("answer", "expected", "passed"),
    [
        ("It was 22% in fiscal 2030 and 37% in fiscal 2031.", YEARS, False),
        ("In fiscal 2031 it was 37%. In fiscal 2030 it was 22%.", YEARS, False),
        ("In fiscal 2030 it was 37%. In fiscal 2031 it was 22%.", YEARS, True),
        ("Net sales were $383 billion, up 3% from the prior year, as filed.", FALL, False),
        ("Net sales were $383 billion, down 3% from the prior year, as filed.", FALL, True),
        (
            "The Basic plan includes phone support. The Pro plan includes email support.",
            PLANS,
            False,
        ),
        (
            "The Pro plan includes phone support and the Basic plan includes email support.",
            PLANS,
            True,
        ),
        (
            "基础版支持电话客服，专业版支持邮件客服。",
            "基础版支持邮件客服，专业版支持电话客服。",
            False,
        ),
        ("专业版每月50元，基础版每月20元，都不含税。", "基础版每月20元，专业版每月50元。", True),
        (
            "- Basic: $25 a month, 50 GB\n- Pro: $10 a month, 5 GB",
            "Basic costs $10 a month with 5 GB.",
            False,
        ),
        (
            "Take aspirin twice a day with food to ease the pain, and rest.",
            "Take ibuprofen twice a day with food.",
            False,
        ),
        (
            "Members can return sale items in 14 days.",
            "Only members can return sale items in 14 days.",
            False,
        ),
        (
            "Refunds take 5 days. They are not taxed.",
            "Refunds take 5 days and are not taxed.",
            True,
        ),
        ("Refunds take 5 days, and we do not charge for them.", "Refunds take 5 days.", True),
        ("You can pay by card, PayPal, or bank transfer.", "You can pay by card or PayPal.", True),
        ("The prize went to Wilhelm Röntgen.", "Wilhelm Conrad Röntgen", True),
        ("You need the Business Plan.", "You need the Business Plus Plan.", False),
        ("You need a Chase Card.", "Chase Sapphire Card", False),
        (
            "Refunds are free unless you are a member.",
            "Refunds are free if you are a member.",
            False,
        ),
        (
            "Shipping is free for all orders placed online with no minimum.",
            "Shipping is free.",
            True,
        ),
        ("会员可以免费退货且整个过程中无需提供发票。", "会员可以免费退货。", True),
        ("It is not true that the Basic plan costs $10.", "The Basic plan costs $10.", False),
        ("It was founded in Seattle in 1994.", "It was founded in 1994 in Seattle.", True),
        ("Choose option A - it is free.", "Choose option A.", True),
        ("Shipping is free. Actually, shipping is not free.", "Shipping is free.", False),
        ("Shipping is not free. Shipping is free.", "Shipping is free.", False),
        ("运费是免费的。运费不是免费的。", "运费是免费的。", False),
        ("Shipping is free. Express shipping is not free.", "Shipping is free.", True),
        ("A:\nIt is free.\nB:\nIt is not free.", "A:\nIt is free.\nB:\nIt is not free.", True),
        ("Total: 12.50", "12.5", True),
        ("Use Python 3.1.", "3.10", False),
        ("Use Go 1.20.", "1.20", True),
    ],
)
def test_coverage_compares_a_statement_with_the_nearest_sentence(answer, expected, passed):
    assert checks.similar(answer, expected, scorer=coverage).passed is passed


def test_a_misstatement_is_shown_in_its_own_sentence():
    answer = (
        "Parcels go by van. " * 20 + "The old kettle on the hall stove is steel. We never close."
    )
    message = checks.similar(
        answer, "The old kettle on the hall stove is copper.", scorer=coverage
    ).message
    assert 'answer: "The old kettle on the hall stove is steel."' in message
    assert "same=[('copper', 'steel')]" in message


@pytest.mark.parametrize("scorer", [bag_of_words, coverage])
@pytest.mark.parametrize(
    "row",
    [
        "Grade: {A+|A-|A|B}",
        "Your final grade for the course is {A+|A-|A}.",
        "你的成绩是{A+|A-|A}。",
        "It needs Python {3.10|3.1|3.100}.",
        "The loop runs while a {=|!=|<|>|<=|>=} 5",
        "The loop runs while count{==|!=|<|>}5",
        "The loop runs while total {==|≠|<|>=} limit",
        "The result is a {+|-|*|/} b.",
        "The result is 6{+|*|÷}2.",
        "Charge the price {+|-|×} the fee.",
        "结果是6{+|×}2。",
        "The fine is {half a|one|a quarter of a} million dollars.",
        "The fee is {HK$30|30 USD}.",
        "We close at {half past nine|nine|a quarter to nine} pm.",
        "保修期是{一年半|1年|1年3个月}。",
    ],
)
def test_a_sign_or_a_part_of_an_amount_makes_another_fact(scorer, row):
    before, options, after = re.split("[{}]", row)
    pairs = permutations([before + option + after for option in options.split("|")], 2)
    assert [pair for pair in pairs if scorer(*pair) >= 0.75] == []


@pytest.mark.parametrize(
    ("answer", "expected", "named"),
    [
        ("Take aspirin twice a day", "Take ibuprofen twice a day", "('ibuprofen', 'aspirin')"),
        ("饭后服用阿司匹林，每天两次", "饭后服用布洛芬，每天两次", "('布洛芬', '阿司匹林')"),
        ("Your parcel is with Royal Mail", "Your parcel is with RM", "('RM', 'Royal Mail')"),
    ],
)
def test_the_remedy_for_a_substitute_works(answer, expected, named):
    message = failure(case.assertSimilar, answer, expected)
    assert f"same=[{named}]" in message
    assert "second opinion" in message
    assert case.assertSimilar(answer, expected, same=[literal_eval(named)]) == 1


@pytest.mark.parametrize(
    ("answer", "same", "passed"),
    [
        ("We posted the form", [("post", "mail")], True),
        ("We POSTED the form", [["Posted", "mailed"]], True),
        ("We sent  off the form", [{"sent off", "mailed"}], True),
        ("We posted the form", [("posted", "couriered"), ("mailed", "couriered")], True),
        ("We have not posted the form", [("post", "mail")], False),
        ("We composted the form", [("post", "mail")], False),
        ("We postponed the form", [("post", "mail")], False),
        ("We repost the form", [("post", "mail")], False),
    ],
)
@pytest.mark.parametrize("scorer", [bag_of_words, coverage])
def test_declared_words_are_equal(answer, same, passed, scorer):
    assert checks.similar(answer, "We mailed the form", same=same, scorer=scorer).passed is passed


def test_declared_words_reach_any_scorer_and_stay_out_of_the_message():
    same = [("posted", "mailed")]
    assert checks.similar("It was mailed", "It was posted", same=same, scorer=lambda a, b: a == b)
    assert (
        '"It was not mailed"'
        in checks.similar("It was not mailed", "It was posted", same=same).message
    )


@pytest.mark.parametrize(("one", "other"), PARAPHRASES)
def test_a_paraphrase_passes(one, other):
    assert case.assertSimilar(one, other) == case.assertSimilar(other, one)
    assert cap_on_conflict(0.99, one, other) == 0.99


@pytest.mark.parametrize(("one", "other"), UNRELATED)
def test_unrelated_texts_score_low(one, other):
    assert bag_of_words(one, other) < 0.5


def test_conflicting_texts_keep_their_order():
    scores = [cap_on_conflict(score, "it is red", "it is not red") for score in (0.2, 0.7, 0.9, 1)]
    assert scores == sorted(set(scores))
    assert scores[0] == 0.2


def test_an_everyday_word_counts_less_than_a_rare_one():
    assert bag_of_words("red group", "blue group") < bag_of_words("red tulip", "blue tulip")


def test_texts_that_both_deny_are_closer_than_texts_that_both_affirm():
    one, other = "It is {}sold in shops abroad.", "It is {}sold."
    denying = bag_of_words(one.format("not "), other.format("not "))
    assert denying > bag_of_words(one.format(""), other.format("")) + 0.1


def test_a_bag_does_not_see_repetition():
    assert bag_of_words("refund refund refund refund", "refund") == 1


@pytest.mark.parametrize("scorer", [bag_of_words, coverage, lambda *two: cap_on_conflict(1, *two)])
@pytest.mark.parametrize("pair", [("", "++"), ("++", "++"), ("...", "..."), ("word", "!")])
def test_texts_without_words_never_match(scorer, pair):
    assert scorer(*pair) == 0


@pytest.mark.parametrize(
    ("answer", "expected", "passed"),
    [
        ("After some digging, I found that the capital is Paris, on the Seine.", "Paris", True),
        ("The capital is Paris, not Lyon.", "Paris", True),
        ("The capital is not Paris.", "Paris", False),
        ("The capital is Lyon.", "Paris", False),
        ("It lasts 12 months.", "12", True),
        ("It lasts 120 months.", "12", False),
        ("Refunds take five days. They are not given for gift cards.", "refund takes 5 days", True),
        ("Refunds take 5 days. Refunds are not given after 90.", "refunds take 5 days", True),
        ("Card refunds usually take 7 days. Mail takes 5 days.", "card refunds take 5 days", False),
        ("Sorry, express shipping is not offered.", "express shipping", False),
        ("We do not currently offer any express shipping.", "we offer express shipping", False),
        ("Mail costs $9 and fast mail costs $20.", "fast mail costs $9", False),
        ("Take 40 mg every 4 hours. Never exceed 6 doses.", "40 mg every 6 hours", False),
        ("We are open on weekdays. On Saturday we are closed.", "open on Saturday", False),
        ("Your visit is on Friday, and the lab shuts on Monday.", "visit on Monday", False),
        ("Post costs $5 and air freight costs $15.", "costs $15", True),
        ("Monday classes begin at 9, Friday classes begin at 10.", "Friday at 10", True),
        ("Mail costs $9 by rail and air mail costs $20 by rail.", "air mail costs $9", False),
        ("成人票50元，儿童票20元。", "成人票20元", False),
        ("We never give old web shop orders any refunds.", "no refunds", True),
        ("Parcels not sent by the old web shop usually ship from Paris.", "Paris", True),
        (
            "Pets are allowed. Pets are not allowed.",
            "Pets are allowed. Pets are not allowed.",
            True,
        ),
        ("The prize went to Wilhelm Otto Röntgen.", "Wilhelm Conrad Röntgen", False),
        ("Ваша посылка уже отправлена со склада.", "посылку отправили со склада", True),
        (
            "In Ohio, bars shut early. Bars in Ohio do not shut on Sundays.",
            "In Ohio, bars shut early.",
            True,
        ),
        ("Adults: $20. Children: $50.", "Adults: $50. Children: $20.", False),
        ("The total is not 64, sadly.", "64", False),
        ("Express shipping, I am afraid, is not offered.", "express shipping is offered", False),
        ("That is not okay.", "okay", False),
        ("The answer is not A.", "A", False),
        ("1.No refunds are given.", "refunds are given", False),
        ("It is not two weeks.", "14 days", False),
        ("Pets are allowed. We do not ship abroad.", "Pets are not allowed", False),
        ("Mail is slow. A fee is due. " * 20 + "The mail fee is not $5.", "mail fee is $5", False),
        ("The answer is 14.", "14 days", True),
        ("No pets here. No pets there.", "No pets here. No pets there.", True),
        ("Couriers deliver from Monday to Friday, and on Sunday.", "deliver on Sunday", True),
        ("Your parcel has left the depot by van.", "parcel A-17 left the depot by van", False),
        ("**No**. " + "Hm, mm-hm. " * 20 + "It is for Paris.", "Yes, Paris", False),
        ("No, although we looked, the ticket is for Paris.", "Yes, Paris", False),
        ("Lyon is a large and busy city that is not the capital.", "Lyon", True),
        ("The blue jacket is sold out.", "blue jacket available", False),
        ("免费版每分钟可以调用60次，付费版是100次。", "免费版每分钟100次", False),
        ("总部位于南京，在北方也有分部。", "北京", False),
        ("退款会在三天内到账，不需要您再操作。", "3天内到账", True),
        ("很抱歉，这件商品不支持退货，请您谅解。", "支持退货", False),
    ],
)
def test_coverage_looks_for_conflicts_next_to_the_match(answer, expected, passed):
    assert checks.similar(answer, expected, scorer=coverage).passed is passed


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("we bought the parcels", "purchase a package"),
        ("she tries flour and colours", "tried flour colors"),
        ("the children signed in", "kid login"),
        ("it is unlocked", "not locked"),
        ("it is sold out", "unavailable"),
        ("it takes thirty days", "30 days"),
        ("it takes a week", "7 days"),
        ("it takes 1.5 hours", "90 minutes"),
        ("it costs about $30", "$29.60"),
        ("it costs $29.60", "about $30"),
        ("it shuts at nine pm", "21:00"),
        ("it ships on 2026-09-14", "September"),
        ("order A-1042 left", "a1042"),
        ("see example.com/help", "https://www.example.com/help"),
        ("ß" * 40 + ", zu. Strasse", "Strasse"),
        ("die Straße ist zu", "Strasse"),
        ("我們保證三十天簽收", "保证30天收到"),
    ],
)
def test_coverage_finds_every_form_of_a_word_in_a_long_answer(clause, expected):
    filler = "Hm, mm-hm. " * 20
    assert coverage(f"{filler}{clause}. {filler}", expected) == coverage(clause, expected) > 0.9


def test_a_near_miss_has_the_score_of_the_whole_answer():
    expected = "refunds within all of the rules of Acme"
    long = ". ".join(["Hm", "Within all of it", "Hm, mm-hm. " * 20 + "Refunds have rules"])
    assert coverage(long, expected) == coverage("Within all of it. Refunds have rules", expected)


def test_a_conflict_is_shown_in_both_texts():
    assert failure(case.assertSimilar, "包裹明天下午送达", "包裹明天上午送达") == (
        "similarity 0.71 is below the threshold 0.75\n"
        "  conflict: time (expected: '上午', answer: '下午')\n"
        '  expected: "包裹明天上午送达"\n'
        '  answer: "包裹明天下午送达"'
    )


def test_the_negation_named_is_the_one_that_differs():
    message = failure(case.assertSimilar, "Never run, and do not swim.", "Run, and do not swim.")
    assert "answer: 'Never'" in message


def test_a_long_answer_is_excerpted_around_the_conflict():
    opening = "Thanks for waiting. " * 30
    message = failure(case.assertSimilar, opening + "It costs $7.", opening + "It costs $9.")
    assert message.endswith('It costs $7."')


def test_missing_words_are_named():
    assert failure(case.assertSimilar, "blue whale", "tax form") == (
        "similarity 0.00 is below the threshold 0.75\n"
        '  expected: "tax form"\n'
        '  answer: "blue whale"\n'
        "  missing: 'tax form'\n"
        "  fix: if other wording will do, list several texts, use Embeddings(...) or "
        "get a second opinion with second_opinion = True"
    )


def test_a_longer_answer_is_pointed_to_coverage():
    assert "scorer=coverage" in failure(case.assertSimilar, "The French capital is Paris.", "Paris")


def test_the_best_of_several_counts():
    assert case.assertSimilar("It shipped.", ["It is late.", "It shipped!"]) == 1
    message = failure(case.assertSimilar, "red apple pie", ("tax form", "apple juice"))
    assert 'best of 2 expected texts\n  expected: "apple juice"' in message


def test_a_scorer_of_ones_own_is_left_alone():
    assert case.assertSimilar("It is red.", "It is not red.", scorer=lambda a, b: 0.9) == 0.9
    assert "conflict" not in failure(case.assertSimilar, "red", "not red", scorer=lambda a, b: 0.7)
    assert case.assertSimilar("a", "b", scorer=lambda a, b: Fraction(3, 4)) == 0.75
    assert "0.74 is below" in failure(case.assertSimilar, "a", "b", scorer=lambda a, b: 0.7499)


def test_a_scorer_that_checks_conflicts_has_them_named():
    def scorer(answer, expected):
        return cap_on_conflict(0.98, answer, expected)

    scorer.checks_conflicts = True
    assert "conflict: negation" in failure(case.assertSimilar, "red", "not red", scorer=scorer)


@pytest.mark.parametrize("score", [math.nan, math.inf, 87, None, "0.9", [0.9], MagicMock()])
def test_a_score_that_is_none_is_an_error(score):
    with pytest.raises((TypeError, ValueError), match="the scorer returned"):
        case.assertSimilar("same", "same", 0, scorer=lambda a, b: score)


def test_a_threshold_of_zero_is_honoured():
    result = checks.similar("blue whale", "tax form", 0)
    assert (result.passed, result.value, result.score) == (True, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"threshold": 75}, ValueError, "such as 0.75"),
        ({"threshold": -0.1}, ValueError, "from 0 to 1"),
        ({"threshold": math.nan}, ValueError, "from 0 to 1"),
        ({"threshold": "too far"}, TypeError, "msg="),
        ({"threshold": True}, TypeError, "from 0 to 1"),
        ({"expected": " "}, ValueError, "expected is empty"),
        ({"expected": []}, ValueError, "expected is empty"),
        ({"expected": None}, TypeError, "not NoneType"),
        ({"expected": ["a", 5]}, TypeError, "not int"),
        ({"same": "a b"}, TypeError, "a list of groups"),
        ({"same": None}, TypeError, "a list of groups"),
        ({"same": ("posted", "mailed")}, TypeError, "a list of groups"),
        ({"same": [("one", 1)]}, TypeError, "a list of groups"),
        ({"same": [("posted",)]}, ValueError, "two words or more"),
        ({"same": [("posted", " ")]}, ValueError, "two words or more"),
        ({"same": [5]}, TypeError, "a list of groups"),
        ({"scorer": Fraction}, TypeError, "give a function"),
        ({"scorer": "coverage"}, TypeError, "give a function"),
    ],
)
def test_misuse_is_an_error(arguments, error, words):
    with pytest.raises(error, match=words):
        checks.similar("text", **{"expected": "text", **arguments})


@pytest.mark.parametrize("answer", [None, " ", Answer("text", finish_reason="length")])
def test_a_blank_or_cut_answer_never_passes(answer):
    assert not checks.similar(answer, "text", 0)


@pytest.mark.parametrize("piece", ["{", "[", "|", "a.", " ", "不", "1,", "一", "1-", "not ", "$1 "])
def test_long_hostile_text_gets_a_verdict(piece):
    text = "word " + piece * (20_000 // len(piece))
    assert bag_of_words(text, text) == coverage(text, text) == 1


@given(texts, texts)
@example("n't", "\u1680's")
def test_any_two_texts_get_a_score(one, other):
    assert 0 <= coverage(one, other) <= 1
    assert 0 <= bag_of_words(one, other) <= 1
    assert checks.similar(one, other + ".").passed == (bag_of_words(one, other + ".") >= 0.75)


@given(texts)
def test_a_text_matches_itself(text):
    assert bag_of_words("word " + text, "word " + text) == 1
