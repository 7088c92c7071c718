"""Words pass or fail an answer by themselves only where they cannot be wrong."""

import pytest

from dshlite import coverage
from dshlite.llm import second_opinion
from tests.checks.pairs import CONFLICTS, EXCHANGES, PARAPHRASES, SUBSTITUTES, read_pairs

EQUAL = read_pairs("""
{The|A} parcel has shipped{.|}
{your Parcel|Your parcel} has **shipped**{!|.}
We {bought|purchased} a {big|large} sofa for the {children|kids}.
Please {log in|sign in} within {thirty|30} days.
It is a {30-day|30 day} trial for {$20|20 dollars}.
We {don't|do not} ship before {9pm|9 p.m.} on {2026-09-14|14 September 2026}.
It costs {2.5|two and a half} or {20|twenty}.
It takes {two weeks|14 days} to reach the {3rd|third} floor.
我们{保證|保证}{三十|30}天内退款。
""")
CONTRADICTING = read_pairs("""
It ships in {3|five} days.
It is {3|4}.
{3|4} lamps left.
{3|4}.
It is {A-1|A-2} [1].
We have {3|4}, so hurry (now).
It costs {$3|$4} [1].
It is on the {first|fifth} floor.
Order {A-1042|A-1024} has shipped.
Your order has {|not }shipped.
We {ship|don't ship} abroad.
{A man is|There is no man} at the door.
We {can|cannot} ship it.
您的订单{已|未}发货。
退款需要{三|5}天。
Der Artikel wird {|nicht }erstattet.
""")
UNSURE = read_pairs("""
Ann pays Bob. || Bob pays Ann.
You {can|must} return it.
You {must|need to} return it.
It {is|was} open.
It {ships|shipped} today.
We {buy|purchased} it.
{He|She} will call.
We will call {him|her}.
{Tea and|Tea or} coffee is served.
It is written in {C++|C#}.
The result is x {+|-} y.
The result is x {>|<} y.
The result is 2 {*|/} 3.
Status: {✅|❌}
Your grade is {A|A-}.
Choose plan {A|} now.
Take vitamin {A|}.
{A few|Few} seats are left.
{No, refunds|No refunds} are given.
It has shipped{.|?}
Use Python {3.1|3.10}.
It is {second|two}.
It is {7|A-7}.
Take {vitamin A daily|vitamin daily}.
Pick {a|}, then stop.
It takes {about 20 days|about 21 days} or so.
See example.com/{Ab|ab}.
It weighs {5 km|3.1 miles}.
It takes {1 month|30 days}.
It takes about {20|21} days.
It closes at {5:00|5 pm}.
Use sizes {2 and 3|3 and 2}.
It is {under 5|not under 4} kg.
Has it {|not }shipped?
It is {|not }un{|}available, {not|} cheap.
It is {open|not closed}.
It is {available|not unavailable}.
{Pay, or|If you do not pay,} we cancel.
The light is {red|green}.
The {customer|shopper} is here.
{!!!|...}
It is {a little|little} help.
Run rm {-r|-R} now.
It sends 5 {MB|Mb} at once.
It costs {£5|5 lb}.
Set {user_id|user id} first.
Your {application|app} was rejected.
{1|2}. Restart the router.
Restart the router [{1|2}].
请重启路由器【{1|2}】。
It is {plan A now|plan now}.
""")


class Judge:
    def complete(self, prompt, *, system):
        return '{"reason": "It is so.", "verdict": "pass"}'


def by_words(check):
    """`check`, which gives None where it asked the judge."""

    def checked(*arguments, **options):
        result = check(*arguments, judge=Judge(), **options)
        return result if result.decided_by == "words" else None

    return checked


certain_similarity = by_words(second_opinion.similar)
certain_grounding = by_words(second_opinion.grounded)


def verdict(result):
    return None if result is None else result.passed


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [(*pair, True) for pair in EQUAL]
    + [(*pair, False) for pair in CONTRADICTING]
    + [(*pair, None) for pair in UNSURE],
)
def test_what_is_sure(one, other, expected):
    for answer, source in ((one, other), (other, one)):
        assert verdict(certain_similarity(answer, [source])) is expected
        assert verdict(certain_grounding(answer, ["It rains.", source])) is expected


def test_no_known_pair_is_settled_wrongly():
    wrong = [*(pair for _, *pair in CONFLICTS), *EXCHANGES, *SUBSTITUTES]
    assert [pair for pair in wrong if verdict(certain_similarity(pair[0], pair[1:]))] == []
    assert [p for p in PARAPHRASES if verdict(certain_similarity(p[0], p[1:])) is False] == []


def test_one_equal_reference_passes_and_every_one_must_conflict_to_fail():
    assert certain_similarity("It takes 3 days.", ["It takes 4 days.", "It takes three days"])
    assert certain_similarity("It takes 3 days.", ["It takes 4 days.", "Three days."]) is None
    result = certain_similarity("It takes 3 days.", ["It takes 4 days.", "It takes 5 days."])
    assert "conflict: number (expected: '4 days', answer: '3 days')" in result.message
    assert 0 < result.score < 0.75


def test_declared_words_are_sure():
    assert certain_similarity("It was posted.", ["It was mailed."], same=[("post", "mail")])


def test_a_longer_answer_is_left_to_the_judge():
    assert certain_similarity("It is Paris, not Lyon.", ["It is Paris"], scorer=coverage) is None


def test_every_sentence_must_be_in_the_context():
    context = ["It takes 3 days. It costs $5.", "It is blue."]
    assert certain_grounding("It is blue. It takes three days.", context)
    assert certain_grounding("It is blue. It floats.", context) is None
    assert certain_grounding("It is blue.\n```\nrm -r data\n```", context) is None
    assert (
        "context: '$5', answer: '$6'"
        in certain_grounding("It floats. It costs $6.", context).message
    )


def test_a_sentence_that_the_context_has_with_two_figures_is_left_to_the_judge():
    context = ["Basic is small. It costs $5. Pro is big. It costs $9."]
    assert certain_grounding("Pro is big. It costs $5.", context) is None
