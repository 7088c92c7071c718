"""A keyword matches any equal form of itself, and nothing that merely looks like one."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from dshlite.text.words import standard_text

# In each row, any form is found in any other.
EQUAL = [
    "30 days | thirty days | 30-day | thirty-day | 30days | 30 day",
    "30 business days | thirty business days | 30-business-day",
    "6 inches | six-inch",
    "30 | thirty | 三十 | 30.00",
    "31 | thirty-one | thirty one | 三十一",
    "30天 | 三十天 | ３０ 天",
    "2个月 | 两个月 | 兩個月",
    "1 year | one year | one-year",
    "1年 | 一年",
    "第3步 | 第三步",
    "step 1 | step one",
    "100 | a hundred | one hundred | 一百 | 壹佰",
    "105 | one hundred and five | 一百零五",
    "1200 | 1,200 | twelve hundred | 一千二 | 一千两百",
    "2.5 | two and a half | two point five | 二点五",
    "15000元 | 1.5万元 | 1万5千元 | 一万五千元 | 15,000元",
    "2.5 million | 2,500,000 | two and a half million | 250万",
    "124500 | 1,24,500 | 124,500",
    "2 lakh | 200000",
    "30% | 30 % | 30 percent | thirty per cent | 百分之三十 | 百分之30",
    "5 kg | 5kg | five kg | 5 kilograms | 五公斤",
    "$30 | 30 dollars | thirty dollars | USD 30 | $30.00 | 30美元",
    "$2.5 | $2.50",
    "4 | 4.0 | four",
    "$2.5 million | 2,500,000 dollars",
    "¥100 | 100元 | 一百元 | 100 yuan",
    "₹70,000 | Rs 70,000 | 70000 rupees",
    "2 hours | 2 hrs | two-hour | 两个小时",
    "3-5 days | 3 to 5 days | three to five days | 3–5 days",
    "3-5天 | 三到五天 | 3至5天 | 3～5天",
    "do not ship | don't ship | DON’T ship",
    "cannot | can't | can not",
    "will not ship | won't ship",
    "it is not | it isn't | it's not",
    "we will refund | we'll refund",
    "it has been sent | it's been sent",
    "money back | money-back",
    "08:30 | 8:30 | 8:30 am | 8.30am | 八点半 | 上午8点30分 | 早上 8:30",
    "9 pm | 9pm | 9 p.m. | 9:00 PM | 21:00 | nine pm | 晚上九点 | 21点整",
    "12 pm | 12:00 | 下午12点",
    "12 am | 00:00 | 凌晨12点",
    "12:15 pm | 中午十二点一刻",
    "13:05 | 中午1点零五分 | 下午1:05",
    "2026-09-14 | 14 September 2026 | Sept. 14th, 2026 | 14/09/2026 | 9/14/2026 | 2026年9月14日"
    " | 二〇二六年九月十四日 | 14th of Sep 2026 | 2026/9/14",
    "May 4 | 4th May | 5月4日 | 五月四号",
    "September 2026 | Sep 2026 | 2026年9月",
    "$5,000 | $5k | 5K dollars | five thousand dollars",
    "$1.2 million | $1.2M | $1,200,000",
    "$500,000 | half a million dollars",
    "750,000 | three quarters of a million",
    "1.5年 | 一年半 | 1年半",
    "2.5 hours | two hours and a half | 2 and a half hours | 2 1/2 hours | 2½ hours",
    "150 minutes | 2 hours 30 minutes | two hours and thirty minutes",
    "-5 degrees | minus five degrees | negative 5 degrees | five degrees below zero",
    "-5度 | 零下五度 | 负5度",
    "9:30 pm | half past nine pm | half past 9 p.m.",
    "8:45 | a quarter to nine",
    "8:40 pm | twenty to nine pm | 20 minutes to 9 p.m.",
    "30 USD | US$30",
    "XR500 | XR 500 | xr-500",
    "A1042 | A-1042",
    "non-refundable | nonrefundable | non refundable",
]
FOUND = [
    ("$30", "HK$30"),
    ("10%", "You get the price minus 10% commission."),
    ("20 dollars", "a full refund minus 20 dollars"),
    ("70%", "对方负70%的责任"),
    ("3", "The primes: [2, 3, 5]"),
    ("3", "Use `x([2, 3])` or\n```\n[4]\n```"),
    ("4", "Use\n```\n[4]\n```"),
    ("7", "The answer is: **[7]**"),
    ("7", '{"a": [[1, 2], [7, 8]]}'),
    ("0", "use arr[0]"),
    ("500", "[HTTP 500] oops"),
    ("1", "Quantity: 1. Total: $5."),
    ("1", "x = f(1) here, and f(2) there"),
    ("2", "1. The limit is 2. Mind it.\n2. Go"),
    ("iPhone 15 Pro", "an iPhone15 Pro"),
    ("RTX4090Ti", "an RTX 4090 Ti"),
    ("HK$30", "HKD 30"),
    ("30", "HK$30, or $30 CAD"),
    ("5", "10 minus 5"),
    ("5%", "plus or minus 5%"),
    ("1平", "3胜2负1平"),
    ("30天", "前30天半价"),
    ("3个月", "2026年3个月免费"),
    ("year", "a year and a half"),
    ("12 million", "It rose last quarter to 12 million."),
    ("2", "It is 2 [1]."),
    ("2", "[2]"),
    ("2", '{"ids": [2]}'),
    ("2", "Ann has 1. Bob has 2. That is all."),
    ("2", "型号有1、2、3"),
    ("42", "42. That is why:\n1. It is so."),
    ("[2]", "It is free [2]."),
    ("discounts", "You get a discount."),
    ("refund policies", "See our refund policy."),
    ("taxes", "It has no tax."),
    ("XR500 router", "the XR 500 router"),
    ("refundable", "It is canon refundable."),
    ("30", "30km, or 30m"),
    ("30", "30千克"),
    ("2026", "2026万圣节"),
    ("2026", "In 2026 thousands came."),
    ("Q3", "Q3 million-dollar deals"),
    ("9 pm", "We are open ten to nine pm."),
    ("9 pm", "Come at 5 to 9 pm."),
    ("9 pm", "We are open 10:25 to 9 pm."),
    ("20 minutes", "It takes 20 minutes to 2 hours."),
    ("2 cups", "milk/2 cups"),
    ("30", "方案1：30天内退款"),
    ("7", "Open 24/7"),
    ("September 14", "It ships on 2026-09-14."),
    ("September 2026", "It ships on 2026-09-14."),
    ("May 14", "It ships on 14 May at noon."),
    ("not eligible", "It isn't eligible."),
    ("not", "It won't."),
    ("8:30", "We close at 8:30 pm."),
    ("9:00", "每天9点到18点"),
    ("9点", "晚上九点见"),
    ("30 seconds", "a thirty-second delay"),
    ("30 days", "a **thirty**-day window"),
    ("30", "between twenty and thirty"),
    ("3天", "1. 三天内发货"),
    ("3天", "- 三天内发货"),
    ("300元", "共5，三百元"),
    ("3", "答案是三。"),
    ("10分钟", "等十分钟"),
    ("one", "No one knows."),
    ("一", "一起去"),
    ("60", "50,60,70,80,90,100"),
    ("1", "1,2"),
    ("8:30", "时间：08:30"),
    ("1年", "有效期一年"),
    ("3次", "每周三次"),
    ("30人", "总数三十人"),
    ("1", "It costs $1.00 today."),
    ("1", "Call 007 or 1"),
    ("2025-05-14", "say 14 may 2025 instead"),
    ("May 14", "the 14th may be best"),
    ("thirty", "twenty and thirty"),
    ("8:30 am", "- 上午八点半出发"),
    ("September 14", "9月14日8:30出发"),
    ("September 14 9 pm", "9月14日晚上九点"),
    ("14 September 2026", "2026-09-14T08:30:00"),
    ("9:00", "九点开门"),
    ("9:00", "每天九点"),
    ("8:15", "八点十五分"),
    ("8:00", "八点零分"),
    ("00:00", "晚上12点"),
    ("11:30", "中午11点半"),
    ("1:00", "夜里1点"),
    ("15:00", "下午15:00"),
    ("13:00", "13 pm"),
    ("May 14", "The 14th may suit. 14 may 2025 too."),
    ("2025-05-14", "Say 14 may 2025 instead."),
    ("June 14", "Say 14 june instead."),
    ("2026-04-04", "04/04/2026"),
    ("1 year", "the one-year plan"),
    ("2 plans", "the two plans"),
    ("30", "三十左右"),
    ("第3", "第三是"),
    ("5%", "百分之五以上"),
    ("we will be", "we'll be"),
    ("they have been", "they've been"),
]
NOT_FOUND = [
    *(
        (keyword, "half a million dollars, or a quarter of a million")
        for keyword in ("$1 million", "a million", "1000000")
    ),
    *((keyword, "HK$30, A$30, CAD $30, $30 NZD") for keyword in ("30 USD", "30美元", "US$30")),
    *((keyword, "half past nine pm, ten past 9 pm") for keyword in ("9 pm", "nine pm", "21:00")),
    ("9 pm", "It's quarter to nine pm, or a quarter after nine pm"),
    ("2 hours", "2 hours, 30 minutes, or 2 hrs 30 min"),
    ("2小时", "2小时30分"),
    ("3元", "三元五角"),
    ("3块", "三块五"),
    ("1米", "身高一米八。"),
    ("5°C", "5°C below zero"),
    ("5%", "Growth was minus 5%; 增长率为负5%"),
    ("5 degrees", "five degrees Celsius below zero, reaching minus 5 degrees"),
    ("$5", "$5MM or $5 mil"),
    ("SAVE20", "Save 20% today"),
    ("30", "30k, 30bn, 30-million, 30万, 30亿, 30千万"),
    ("about 30", "It has about 30 million users."),
    ("refundable", "Non-**refundable**"),
    ("rights", "That is right."),
    ("9点", "9点半或9点15分"),
    ("8", "We open at 8:30."),
    ("an hour", "an hour and a half"),
    ("30 minutes", "2 hours and 30 minutes"),
    ("$5", "$5k, $5m, $5B"),
    ("5000000", "5m of rope"),
    ("refundable", "non-refundable, non refundable, NON‑refundable"),
    ("refundable deposit", "a non-refundable deposit, an un-refundable deposit"),
    *(
        (keyword, text)
        for keyword in ("2", "two")
        for text in (
            "It takes 7 days [2].",
            "It is 7[1][2], see [1, 2] and [doc-2].\n\n[2] The handbook",
            "需要7天【2】。",
            "1. Wash\n2. Dry",
            "Do this: 1) wash, 2) dry; or (1) soak and (2) hang.",
            "步骤：1、清洗；2、晾干",
            "1.清洗\n2.晾干",
            "1. Wash 2. Dry",
            "1.苹果 2.香蕉",
            "1、2024年\n2、2025年",
            "Free【2†source】, see [[2]](http://a.b). Sources: [2], [2]",
            "这是免费的行为[2]",
        )
    ),
    ("HTTPS", "Use HTTP."),
    ("https", "Use http."),
    ("news", "It is new."),
    ("goods", "It is good."),
    ("Windows", "Open a window."),
    ("princess", "two princes"),
    ("XR500", "XR 5000, XR 500X"),
    ("$30", "$30 million, $30k, €30, 30 euros, 130 dollars, $30.50"),
    ("30 dollars", "$30 million, $30k, $300, 30 euros"),
    ("100元", "100美元, ¥100万"),
    ("3-5 days", "13 to 5 days, 3 to 50 days"),
    ("2 cups", "Add 1/2 cups."),
    ("30", "We open at 8:30."),
    *(
        (keyword, "130, thirty-one, 三十一, one hundred and thirty")
        for keyword in ("30", "thirty", "三十")
    ),
    ("30 days", "one hundred thirty days, or a 130-day window"),
    ("thirty days", "one hundred and thirty days"),
    ("30天", "一百三十天"),
    ("10天", "几十天"),
    ("10", "十几天"),
    ("4天", "三四天"),
    ("7788", "忙得七七八八"),
    ("1", "No one knows. One of them said 一起, 一定 and 一个好问题."),
    ("one", "It is 1."),
    ("no 1", "No one knows."),
    ("1 another", "They help one another."),
    ("1起", "一起去"),
    ("一起", "发生1起事故"),
    ("1点", "有一点难"),
    ("10分", "十分感谢"),
    ("十分", "得了10分"),
    ("3", "三星手机，周三。"),
    ("100", "百度, a few hundred"),
    ("10000", "万一"),
    ("2", "the second one, two point five"),
    ("20", "the twenty-first"),
    ("12", "steps 1,2"),
    ("3.1", "Python 3.10"),
    ("3.10", "Python 3.1"),
    ("1", "₹1,24,500"),
    ("24,500", "₹1,24,500"),
    ("5 ms", "5 m"),
    ("12A", "It was 12 a week ago."),
    ("A-1042", "a 1042 bill"),
    ("GPT-4", "GPT four"),
    ("we can", "We can't. We cannot."),
    ("we will", "We won't."),
    ("do ship", "We don't ship."),
    ("Ann is", "Ann's car"),
    ("08:30", "at 18:30, or 8:30 pm"),
    ("9 pm", "at 9 am, 9:30 pm or 19:00"),
    ("9:00", "at 9 pm"),
    ("21", "at 9 pm"),
    ("3:00", "以下三点建议"),
    ("3:05", "三点五"),
    ("2026-09-14", "14 September 2025, 4 September 2026, 14 October 2026"),
    ("4 September", "14 September"),
    ("2026-03-04", "03/04/2026"),
    ("2026-04-03", "03/04/2026"),
    ("May 14", "Those under 14 may apply."),
    ("9", "14 September"),
    ("1:00", "差一点到了"),
    ("3天", "星期三天气好，周三天晴"),
    ("1个", "唯一个人"),
    ("March 3", "In March, 3 were sold. That was March. 3 came back."),
    ("1:10", "这一点十分重要"),
    ("20", "二十几"),
    ("no not", "not't"),
    ("September 40", "40 September"),
    ("9月", "September"),
    ("two", "1. Wash\n2. Dry\n**2. Fold**"),
]


@pytest.mark.parametrize("row", EQUAL)
def test_equal_forms_find_each_other(row):
    pairs = permutations(row.split(" | "), 2)
    assert [(a, b) for a, b in pairs if not checks.contains_all(f"Note ({b}).", [a])] == []


@pytest.mark.parametrize(("keyword", "answer"), FOUND)
def test_a_form_is_found_in_its_sentence(keyword, answer):
    assert checks.contains_all(answer, [keyword])
    assert not checks.none_of(answer, [keyword])


@pytest.mark.parametrize(("keyword", "answer"), NOT_FOUND)
def test_a_lookalike_is_not_found(keyword, answer):
    assert not checks.contains_all(answer, [keyword])
    assert checks.none_of(answer, [keyword])


def in_chinese(number):
    tens, ones = (
        "" if digit == "0" else "零一二三四五六七八九"[int(digit)] for digit in str(number)
    )
    return f"{tens}十{ones}".removeprefix("一")


def in_english(number):
    tens = ["twenty", "thirty", "forty"][number // 10 - 2]
    return tens + ["", "-one", "-two", "-three"][number % 10]


NUMBERS = st.sampled_from([tens + ones for tens in (20, 30, 40) for ones in range(4)])
SPELLINGS = st.sampled_from([str, in_chinese, in_english])


@given(NUMBERS, NUMBERS, SPELLINGS, SPELLINGS)
def test_a_number_in_any_spelling_matches_only_itself(wanted, given, spell_wanted, spell_given):
    found = checks.contains_all(f"It takes {spell_given(given)} days.", [spell_wanted(wanted)])
    assert found.passed == (wanted == given)


# Each row is an amount, and larger or other amounts that hold its spelling.
INSIDE_ANOTHER = [
    ("{} degrees", "minus {} degrees | negative {} degrees | {} degrees below zero"),
    ("{} hours", "{} hours and a half | {} hours and 20 minutes"),
    ("{} minutes", "an hour and {} minutes | {} minutes 10 seconds"),
    ("{} dollars", "{} dollars and 50 cents | {} thousand dollars | {} and a half dollars"),
    ("{}", "{} million | {} thousand | {} dozen"),
    ("{} pm", "at ten to {} pm | twenty-five to {} pm | 20 to {} pm | 5 minutes to {} pm"),
    ("{} pm", "half past {} pm | a quarter past {} pm | a quarter to {} pm | 20 past {} pm"),
    ("${}", "${}k | ${}m | ${} million | ${},000 | ${}.50"),
    ("{} USD", "HK${} | NT${} | ${} CAD"),
    ("{}年", "{}年半 | {}年零三个月"),
    ("{}小时", "{}个半小时 | {}小时半 | {}小时二十分钟"),
    ("{}度", "零下{}度 | 负{}度"),
]


@given(st.integers(2, 9), st.sampled_from(INSIDE_ANOTHER), st.data())
def test_a_keyword_never_matches_part_of_a_larger_amount(number, row, data):
    amount, others = row
    numerals = "零一二三四五六七八九" if not amount.isascii() else ENGLISH_DIGITS
    in_words = [] if "$" in others else [numerals[number]]
    spellings = st.sampled_from([str(number), *in_words])
    keyword = amount.format(data.draw(spellings))
    other = data.draw(st.sampled_from(others.split(" | "))).format(data.draw(spellings))
    assert checks.none_of(f"Note: {other}.", [keyword]), other
    assert not checks.contains_all(f"Note: {other}.", [keyword])
    assert checks.contains_all(f"Note: {other}, then {keyword}.", [keyword])


ENGLISH_DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def test_a_capital_leaves_a_plural_in_doubt_so_both_checks_fail():
    assert not checks.none_of("You get a discount.", ["Discounts"])
    assert not checks.contains_all("Ask William.", ["Williams"])


def test_a_code_that_reads_as_plain_words_fails_both_checks():
    for answer in ("You save 20 dollars.", "Save 20 today!", "You save **20** euros."):
        assert not checks.contains_all(answer, ["SAVE20"])
        assert not checks.none_of(answer, ["SAVE20"])
        assert checks.contains_all(f"{answer} Use save20.", ["SAVE20"])
    assert checks.contains_all("Use SAVE 20.", ["SAVE20"])


PIECES = [
    *"0139 -:.,/'%*年月日点分半十一两万",
    "one",
    "hundred",
    "and a half",
    "May",
    "pm",
    "n't",
    "2026",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


@given(TEXTS, TEXTS)
def test_any_keyword_is_found_in_itself_and_gets_a_verdict_elsewhere(keyword, answer):
    assert checks.contains_all(keyword, [keyword])
    assert checks.contains_all(answer, [keyword]).passed != checks.none_of(answer, [keyword]).passed


def test_standard_text_leaves_numbers_and_case_alone():
    text = "I'm sure Ann's 2 orders Won't ship by 9pm on 2026-09-14, v1.2.2026 or 2026-13-01."
    assert (
        standard_text("25:00, 八点七十分, 三四点半, 八点三四分, 'd")
        == "25:00, 八点七十分, 三四点半, 八点三四分, 'd"
    )
    assert standard_text(text) == (
        "I am sure Ann's 2 orders will not ship by 21:00 on 14 September 2026, v1.2.2026 or 2026-13-01."
    )


@pytest.mark.parametrize("text", ["三十点半", "九月", "零月三日", "May.14"])
def test_what_is_no_date_or_time_is_left_alone(text):
    assert standard_text(text) == text


def test_a_form_is_found_anywhere_in_a_long_text_and_never_in_part_of_a_word():
    for gap in range(120):
        assert checks.contains_all(f"{'x ' * gap}a thirty-day wait{' x' * gap}", ["30 days"])
        assert checks.none_of(f"Not today three {'.' * gap} day.", ["day 3"])
