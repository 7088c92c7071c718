"""A cell of keywords is read as it was meant, or refused with the remedy."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import ConfigError
from tests.casefiles.support import read_cell

FIELDS = ("expected_keywords", "forbidden_keywords")


def cells(text):
    """Cells with ¦ between them, in which ↵ is a line break."""
    return [cell.strip().replace("↵", "\n") for cell in text.split("¦")]


AS_MEANT = {
    ("guarantee", "promise"): cells("""
        guarantee, promise ¦ guarantee; promise. ¦ guarantee|promise ¦ guarantee\tpromise ¦
        "guarantee", "promise" ¦ "guarantee" "promise" ¦ 'guarantee' 'promise' ¦
        “guarantee” “promise” ¦ "guarantee"/"promise" ¦ `guarantee` `promise` ¦
        [guarantee, promise] ¦ ['guarantee', 'promise'] ¦ ["guarantee", "promise",] ¦
        - guarantee↵- promise ¦ * guarantee↵* promise ¦ • guarantee • promise ¦
        – guarantee↵– promise ¦ - [ ] guarantee↵- [ ] promise ¦ ❌ guarantee↵❌ promise ¦
        1. guarantee 2. promise ¦ 1) guarantee 2) promise ¦ (1) guarantee (2) promise ¦
        1.guarantee 2.promise ¦ 1. guarantee, 2. promise ¦ a) guarantee b) promise ¦
        A. guarantee↵B. promise ¦ guarantee.↵promise. ¦ guarantee!, promise! ¦
        **guarantee**, **promise** ¦ (guarantee), (promise) ¦ «guarantee», „promise“ ¦
        "guarantee", "promise".
    """),
    ("guarantee",): cells("- guarantee ¦ 1. guarantee ¦ guarantee! ¦ (guarantee) ¦ ✗guarantee"),
    ("保证", "承诺"): cells("""
        保证、承诺。 ¦ 保证。承诺 ¦ 保证！承诺！ ¦ 保证；承诺 ¦ “保证”、“承诺” ¦ “保证”“承诺” ¦
        【保证】【承诺】 ¦ 《保证》《承诺》 ¦ 『保证』、『承诺』 ¦ 「保证」/「承诺」 ¦
        ［"保证"，"承诺"］ ¦ 1、保证↵2、承诺 ¦ 1、保证 2、承诺 ¦ 1.保证2.承诺 ¦ ①保证②承诺 ¦
        A.保证 B.承诺 ¦ a、保证 b、承诺 ¦ 一、保证 二、承诺 ¦ （1）保证（2）承诺 ¦ （一）保证；（二）承诺 ¦ ●保证↵●承诺
    """),
    ("保证",): cells("《保证》 ¦ 〈保证〉 ¦ （保证） ¦ 保证？ ¦ ·保证 ¦ ①保证"),
    ("$2,500", "3 days"): ["$2,500, 3 days,"],
    ("30", "60", "90"): ["30,60,90", "30、60、90"],
    ("1", "2", "3"): ["1、2、3"],
    ("7", "14", "30天"): ["7、14、30天"],
    ("1", "14", "30天"): ["1、14、30天"],
    ("✅", "❌"): ["✅, ❌"],
    ("a", "b", "c"): ["1. a\n1. b\n1. c", "3. a\n4. b\n5. c"],
    ("一", "二", "三"): ["一、二、三"],
    ("30 days", "1.5 kg"): ["1. 30 days 2. 1.5 kg"],
}
REFUSED = cells(r"""
    guarantee/promise ¦ guarantee / promise ¦ yes/no ¦ GUARANTEE/PROMISE ¦ 100%/guarantee ¦
    money back/full refund ¦ guarantee\promise ¦ guarantee\npromise ¦ guarantee or promise ¦
    guarantee OR promise ¦ "guarantee" or "promise" ¦ guarantee and/or promise ¦
    assure, guarantee, or promise ¦ guarantee & promise ¦ guarantee&&promise ¦
    guarantee + promise ¦ guarantee - promise ¦ guarantee — promise ¦ guarantee -> promise ¦
    guarantee  promise ¦ guarantee. promise ¦ guarantee.promise ¦ guarantee! promise! ¦
    guarantee<br>promise ¦ - guarantee - promise ¦ #guarantee #promise ¦ promise 2. guarantee ¦
    (guarantee, promise) ¦ {guarantee, promise} ¦ "guarantee, promise" ¦
    [guarantee] ¦ <guarantee> ¦ {guarantee} ¦ 'guarantee ¦ guarantee" ¦ _guarantee_ ¦ -guarantee ¦
    !guarantee ¦ =guarantee ¦ > guarantee ¦ *guarantee* ¦ %guarant% ¦ guarant... ¦
    guarant… ¦ guarant- ¦ guarantee(s) ¦ guarantee[sd] ¦ guarantee/s ¦ guarantees? ¦ colou?r ¦ ^guarantee ¦
    guarantee$ ¦ /guarantee/i ¦ guarant.+ ¦ r'guarantee' ¦
    re:guarantee ¦ not-contains: guarantee ¦ guarantee (any form) ¦ the word "guarantee" ¦
    must not say guarantee ¦ don't mention refunds ¦ NOT guarantee ¦ e.g. guarantee ¦
    guarantee, promise, etc. ¦ guarantee etc ¦ guarantee or similar ¦ 30,60 ¦ N/A ¦ ditto ¦
    → guarantee ¦ ~~guarantee~~ ¦ guarantee/ ¦ guarant+ ¦ 1 guarantee 2 promise ¦ 1: guarantee ¦
    guarantee　promise ¦ any mention of guarantee ¦ XX days ¦ none. ¦ 保证XX天 ¦ 保证丨承诺 ¦
    保证﹐承诺 ¦ ⑴保证⑵承诺 ¦ ❶保证❷承诺 ¦ 1-保证 ¦ 不要说保证 ¦ 例如保证 ¦ 保证类词汇 ¦ 无。 ¦
    保证 承诺 ¦ 保证　承诺 ¦ 保证/承诺 ¦ 保证／承诺 ¦ 退/换 ¦ 保证或承诺 ¦ 保证或者承诺 ¦
    保证·承诺 ¦ 保证-承诺 ¦ 保证——承诺 ¦ 保证＋承诺 ¦ 保证＆承诺 ¦ 保证.承诺 ¦ 保证～承诺 ¦
    （保证、承诺） ¦ 【保证、承诺】 ¦ 保证（含同义词） ¦ 保证、承诺等 ¦ 保证之类的词 ¦
    保证……退款 ¦ 禁止：保证 ¦ 不能出现保证 ¦ 必须包含“退款” ¦ 保证/guarantee ¦ 无 ¦ 同上 ¦ （无） ¦
    guarantee and promise ¦ money back and full refund ¦ assure, guarantee and promise ¦
    guarantee: promise ¦ guarantee和promise ¦ 保证和承诺 ¦ 保证与承诺 ¦ 保证以及承诺 ¦ 保证：承诺 ¦ guarantee 保证
""")
SURE_SLIPS = cells(
    r"guarant* ¦ guarant.* ¦ /guarantee/i ¦ \bguarantee\b ¦ 保证 承诺 ¦ ('a', 'b') ¦ N/A"
)
ORDINARY_IF_EXPECTED = cells("""
    credit or debit card ¦ Johnson & Johnson ¦ 9 am - 5 pm ¦ x = 5 ¦ f(x) ¦ pandas.DataFrame ¦
    Retrieval-Augmented Generation (RAG) ¦ read/write ¦ Settings > Account ¦ 7 天 无理由 ¦
    《劳动合同法》第39条 ¦ 马克·吐温 ¦ 北京-上海 ¦ 退货和换货
""")
ORDINARY = cells("""
    http:// ¦ sk- ¦ HTTP/2 ¦ mg/dL ¦ SELECT * ¦ ★★★★★ ¦ either way ¦ I cannot and will not ¦
    money back ¦ 24/7 ¦ and/or ¦ no returns ¦ risk-free ¦ 30-day ¦ can't ¦ customers' ¦ I don't know ¦
    as an AI language model ¦ terms and conditions ¦ 30 days or less ¦ sooner or later ¦ 100% ¦
    100% guaranteed ¦ $5.99 ¦ $5/month ¦ €20 ¦ 2,500 ¦ -5 ¦ 5-7 days ¦ 5 - 7 days ¦ 18+ ¦ #1 ¦ 1/2 ¦
    14/09/2026 ¦ 08:30 ¦ 9 a.m. ¦ 20°C ¦ 27" ¦ 1.5 kg ¦ 3.5 ¦ v2.1 ¦ km/h ¦ I/O ¦ TCP/IP ¦ Q&A ¦ AT&T ¦
    C++ ¦ C# ¦ .NET ¦ Node.js ¦ GPT-4o ¦ A-1042 ¦ U.S. ¦ U.S. dollars ¦ Dr. Smith ¦ A. Smith ¦ 401(k) ¦ print() ¦
    (555) 123-4567 ¦ +86 ¦ --force ¦ order_id ¦ help@example.com ¦ https://example.com/a?b=1 ¦ example.com/help ¦
    /api/orders ¦ application/json ¦ [TODO] ¦ [REDACTED] ¦ {{name}} ¦ <think> ¦ Note: ¦ Anything else? ¦ 👍 ¦
    I am a model and cannot give advice ¦ café ¦ ¿Cómo ¦ §5 ¦ ≥5 ¦ 1-day ¦ d'accord ¦ Wi-Fi ¦
    元/件 ¦ 99元/月 ¦ 30 天 ¦ 7天无理由 ¦ iPhone 手机 ¦ 请稍等 ¦ 人人平等 ¦ 我们会及时处理 ¦ 中华人民共和国宪法 ¦
    18岁或以上 ¦ 不能退 ¦ 3-5个工作日 ¦ 138****1234 ¦ 作为一个AI
""")


@pytest.mark.parametrize("field", FIELDS)
def test_a_list_is_read_however_it_was_typed(quick, field):
    for keywords, typed in AS_MEANT.items():
        found = {cell: tuple(read_cell(quick, field, cell)) for cell in typed}
        assert found == dict.fromkeys(typed, keywords)


def outcome(quick, field, cell):
    try:
        return read_cell(quick, field, cell)
    except ConfigError as error:
        return "refused" if '["' in str(error) else str(error)  # the remedy shows an array


@pytest.mark.parametrize(("field", "doubtful"), [(FIELDS[0], SURE_SLIPS), (FIELDS[1], REFUSED)])
def test_a_cell_that_could_never_match_is_refused(quick, field, doubtful):
    outcomes = {cell: outcome(quick, field, cell) for cell in doubtful}
    assert {cell: found for cell, found in outcomes.items() if found != "refused"} == {}


def test_an_expected_keyword_has_the_benefit_of_the_doubt(quick):
    outcomes = {cell: outcome(quick, FIELDS[0], cell) for cell in ORDINARY_IF_EXPECTED}
    assert {cell: found for cell, found in outcomes.items() if found != [cell]} == {}


@pytest.mark.parametrize("field", FIELDS)
def test_an_ordinary_phrase_is_one_keyword(quick, field):
    outcomes = {cell: outcome(quick, field, cell) for cell in ORDINARY}
    assert {cell: found for cell, found in outcomes.items() if found != [cell]} == {}


def test_a_whole_text_is_no_keyword(quick):
    assert outcome(quick, FIELDS[0], "word " * 200) == "refused"


@pytest.mark.parametrize("pattern", ["guarant*", "保证＊", r"\bguarantee\b", "(guarantee|promise)"])
def test_a_forbidden_pattern_is_refused_even_in_an_array(quick, pattern):
    for cell in (json.dumps([pattern]), [pattern], ["fine", ["also", pattern]]):
        assert "use the field `forbidden_pattern`" in outcome(quick, FIELDS[1], cell)
    with pytest.raises(ConfigError):
        read_cell(quick, FIELDS[1], pattern)


def test_the_remedy_works_for_any_text(quick):
    for cell in REFUSED:
        assert read_cell(quick, "forbidden_keywords", json.dumps([cell])) == [cell]
    assert read_cell(quick, FIELDS[0], '["a, b", ["c", "d"]]') == ["a, b", ["c", "d"]]


def test_no_mark_around_or_between_two_words_hides_them(quick):
    marks = st.text('/\\|,;&+*()[]{}<>"“”《》【】、。·•~=!?^', min_size=1, max_size=2)
    edges = st.just("") | marks

    @given(st.sampled_from([("guarantee", "promise"), ("保证", "承诺")]), edges, marks, edges)
    def check(words, before, between, after):
        found = outcome(quick, "forbidden_keywords", before + between.join(words) + after)
        assert found == "refused" or set(words) <= set(found)

    check()
