import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, ToolCall, checks
from tests.checks import languages
from tests.support import case, failure

WHOLE = [
    *[
        "Nice work 🎉",
        "Great. Enjoy 👍",
        '["a" b"]',
        'He said "one\nand two"',
        'It is 5 ".\nOr 6 ", I think.',
    ],
    *[
        'Start "here\nand end here "',
        'It says: stop."',
        "Colours:\nRed tint\nBlue too\nSea fog",
        "Pick:\n1. Oslo\n2. Bern\n\n- x: 5.",
    ],
    "| a | b |\n|---|---|\n| 1 | 2 |\nThat is all.",
    "Here are 3 tips:\na. Sleep.\nb. Walk.\nc. Read.",
    "这里有三个名字：\n\n星光咖啡馆\n街角的小书屋\n云端小站吧",
    "Name one\nOne two three four\nTwo one three four\nFour two three",
    *["Done. Mail help@example.com", "Done. See www.example.com", "Done. See https://a.org/b"],
    *[
        "Done. Thanks :)",
        "Done. [the guide]",
        "好的。再见～",
        "Done.\n\n:-|",
        "It is fine. (I think)",
    ],
    *[
        "Done.\n---\nNotes.\n---",
        '他说：“好的。"',
        "Use the range (0, 1].",
        "It is 2 ** 3 in Python.",
    ],
    *["<think>Hm.</think>Paris", "<b>Paris</b>", '{"size": "27" wide"}'],
    *["The missing word is: the", "连词：因为", "{name", "3.", "1. Paris"],
    *[
        "## Summary",
        "It ships.\n\n## All done!",
        "Done.\n\nOverall mark: 8/10",
        "已核对。\n处理结果：同意退款",
    ],
    *[
        "亲，这款有现货哦，今天下单明天就能发",
        "城市轨道交通发展的机遇与挑战",
        "小店虽小，五脏俱全",
        "好的，可以",
    ],
    *[
        "这批货我们今天下午就给你寄出去了",
        "**每一个清晨都值得一杯现磨的好咖啡**",
        "Turn it on | off",
    ],
    "Name:\nAddress:",
    'He said "one\nand two" and left.',
    "Here are 3 tips:\n1. Sleep.\n2. Walk.\n\nThat will do.",
    "本周工作：\n- 完成登录模块开发\n- 修复三个线上问题\n- 编写接口文档",
    "一、准备材料\n二、提交申请",
    "1. Oslo\n   Capital of Norway\n\n2. Bern\n   Capital of Switzerland",
    "- Kettle: blue, and sold with a filter.\n- Price: $30",
    "Product: blue kettle with a steel filter\nShipping: two days by air\nColour: sea green",
    "Dear Ann,\n\nIt shipped.\n\nIt is blue.\n\nEnjoy it.\n\nAcme Support",
    "尊敬的李女士：\n\n货已发出。\n\n周五送达。\n\n请查收。\n\n王明",
    "货已发出。\n\n此致\n敬礼！\n\n王明",
    "明天停水。\n\n2025年3月1日",
    "明天停水。\n\n阳光物业服务中心",
    "It ships today.\n\nKind regards,",
    "```markdown\n# Use\n```python\nx = 1\n```\n```",
    "```python\nx = 1```",
    "```python\nx = 1\n```以上就是代码。",
    *[
        "positive",
        "42",
        "3.",
        "-0.5",
        "A",
        "and",
        "N/A",
        "C++",
        "A+",
        "Yes",
        "New York City",
        "50%",
    ],
    *[
        "售后投诉",
        "其他",
        "是",
        "好的",
        "正向",
        "成都",
        "不是",
        "审核通过",
        "中性",
        "第一",
        "根据地",
    ],
    *["您的订单已发货", "好的，已为您取消订单", "退款将在三个工作日内到账", "中国的首都是北京"],
    *["您的订单已发货，预计三个工作日内送达", "品质生活，从一杯好咖啡开始", "这是免费的", "红色的"],
    "苹果、香蕉、橙子、葡萄、西瓜、哈密瓜、猕猴桃、火龙果",
    "Your order has shipped",
    "逐项比较。正确的选项是：\n\nC. 先检查电源",
    "这是一个关于物流的投诉",
    "北京是中华人民共和国的首都",
    "Pros:\n- Fast\n- Cheap\n\nCons:\n- Loud",
    "好的。标题如下：“小店的春天”",
    "The capital of France is Paris",
    "Ten Simple Ways to Get More Out of Your Morning Commute",
    "red, green, blue, yellow, orange, purple, black, white, grey, pink",
    '{"a": [1, 2], "b": "}{"}',
    "[1, 2, 3]",
    "[1] is the source.",
    "It shipped today. [1]",
    "It shipped today.[^2]",
    "It shipped today (see the tracking page).",
    'He said, "It shipped."',
    'The screen is 27" wide.',
    "Sorry about that :(",
    "All done! 🎉",
    "好的，马上为您处理～",
    "See the guide at https://example.com/returns",
    "More is in [the guide](https://example.com/returns)",
    "Great day out!\n\n#travel #summer",
    "Run this:\n\n```sh\nls -l\n```",
    "Type ``` to open a fence.",
    "SELECT name FROM users WHERE age > 30 AND city = 'Oslo' ORDER BY name;",
    "def add(a, b):\n    return a + b",
    "name,age,note\nAnn,30,",
    "name: Ann\nage: 30\ncity: Oslo",
    "Pack these:\n- Passport\n- Charger\n- A warm coat",
    "步骤如下：\n1. 打开设置\n2. 选择账户\n3. 点击退出",
    "Here are 3 tips:\n1. Sleep.\n2. Walk.\n3. Read.",
    "Your order:\n- **Item:** Blue kettle\n- **Status:** Shipped\n- **Total:** $30",
    "| Item | Price |\n|---|---|\n| Tea | 3 |",
    "It ships today.\n\nBest regards,\nAnna Berg\nCustomer Care, Acme Ltd",
    "It ships today.\n\nBest regards,",
    "Thanks for your patience.\n\nThe Acme Support Team",
    "It ships today.\n\n— Anna",
    "It ships today.\n\n– Anna",
    "明天停水，请提前储水。\n\n阳光物业服务中心\n2025年3月1日",
    "An old silent pond\nA frog jumps into the pond\nSplash, silence again",
    "床前明月光\n疑是地上霜\n举头望明月\n低头思故乡",
    "Both are even, so the sum is even.\n\nAnswer: B",
    "Both are even. Answer: B",
    "Add them up. The answer is 42",
    "Subtract 3 from each side.\n\nx = 4",
    "Add them up.\n\n**42**",
    "Add them up.\n\n**42.**",
    "The capital is:\n\nParis",
    "两数相加即可。\n答案：B",
    "It ships today.\n\nSource: Shipping policy, section 2",
    "Item | Price | Tax\n---|---|---\nTea | 3 | 1",
    'It is 5" wide.\n他说"你好"。',
    "Here are 2 tips:\n1. Sleep.\na. Well.\n2. Walk.",
    "- Fruit\n  - Apple\n  - Pear\n- Bread",
    "1. Which is a city?\nA. Oslo\nB. Tea",
    "Name: Ann\nOslo",
    "白日依山尽\n黄河入海流啊\n更上一楼",
    "苹果\n香蕉\n梨",
    "床前明月光\n地上霜",
    "Red sky tonight\nBig sea tonight\nAll is well",
    "货已发出。\n\n祝好，",
    "货已发出。\n\n感谢您一直以来对我们的支持！\n王明",
    "它今天发货。\n\n（以上信息仅供参考）",
]
CERTAINLY_CUT = [
    "Type ``` to open one:\n```python\nprint(1)",
    "```markdown\n# Use\n```python\nx = 1\n```",
    "Run this:\n```python\nprint(1)",
    '{"verdict": "ye',
    '{"a": {"b": 1}',
    '[{"a": 1}, {"a": 2}',
    "[1, 2, 3",
    "We sell tea, coffee,",
    "我们提供退货、换货、",
    "这句话出自《",
    "他说：“",
    "价格是1,000元或2,000元，",
    "We thank you for your order and hope to see you soon,",
    "You can return it to the",
    "不建议这样做，因为",
    "1. Sleep well.\n2. Walk daily.\n3.",
]
LIKELY_CUT = [
    *[
        '好。他说"明天。',
        "It is late.\nNext:",
        "It is so. (Or not",
        "Done. It is ≤",
    ],
    "It shipped.\n\nNote: parcel 5 left the depot late",
    "It shipped.\n\nAnswer: " + "one more word, " * 7 + "two",
    "It shipped.\n\nBest of all the parcel came very",
    "货已发出。\n\n感谢您一直以来对我们工作的大力支",
    "The capital is:\n\nA large city near the sea coast",
    "Dear Ann,\n\nIt shipped.\n\nNext Week",
    "Red sky at night\nIt rains. Then it clear",
    "We looked at every parcel in the depot, shop, van",
    "Done.\n\n**Setup**\n- Fast\n\n**Cost**\n- It is very low for",
    *["Thanks for telling us. We will proc", "It opened in 1941. It", "Tom and Jerry &", "Then I"],
    *["To install it, run the following comm", "Here are some ideas", "It is a well-", "Yes /"],
    *[
        "如果您还有其他问题，欢迎随",
        "从这里到机场大约有30",
        "没问题，我们一起商量具体时",
        "# 如何挑选一台适合",
    ],
    *[
        "这家公司的创始人是一对兄",
        "1. 准备鸡蛋和面",
        "根据最新的统计数",
        "好。这是他的",
        "他买了一辆很漂亮的",
    ],
    *[
        "Try this:\n\n``",
        "Done.\n\n---",
        "Steps:\n\n1. Open the app.",
        "| Item | Price |",
        "Done. It is 5 (five)",
    ],
    "Your order has been shipped and should reach you within the next few",
    "Sure, it can be done quite quickly, if the shop is open, and staff are free",
    "1. Spain\n2. Sweden\n3",
    "def total(a, b):\n    return a +",
    "| Item | Price |\n|---|---|\n| Tea |",
    "Item | Price | Tax\n---|---|---\nTea | 3",
    "Item | Price | Tax |\n---|---|---|\nTea | 3 | 1 | x",
    "Intro.\n\nFirst part:\n\nSecond part:",
    "Intro.\n**Setup**\nInstall it.\n\n**Usage**",
    "- Sleep.\n- Walk.\n- Read\n- Drink",
    "- Sleep\n- Walk\n- Read.\n- Drink",
    "## Pros\n- Fast",
    "Pros:\n- It boils a litre very fast\n\nCons:\n- Loud",
    "Pros:\n- Fast\n\nCons:\n- It makes a lot of noise whenever",
    "- Kettle: blue, with a filter.\n- Colour: sea",
    "It shipped.\n\nAnswer: It did. The parcel",
    "It shipped.\n\nAdvice: keep dry",
    "It shipped today.\nPlease keep",
    "A short verse\n\nThe harbour lights",
    "Notes:\nThe harbour lights",
    "## Harbour\nThe harbour lights",
    "Done.\n(Chorus)\nCarry me",
    "The harbour lights are burning low\nThe gulls have gone to sleep now\nMy father",
    "一、背景\n系统已运行十年。\n\n二、目标\n用",
    "感谢来信。\n\n关于退款，我们会尽",
    "Thanks.\n\n- Sleep well.\n- Walk",
    "Thanks.\n\nWe looked at every one of the parcels that left the depot today.\n\nOne parcel",
    "Dear Ann,\n\nIt shipped.\n\nIt is blue.\n\nEnjoy it.\n\nOne more",
    "It shipped.\n\nIt is blue.\n\nEnjoy it.\n\nReally.\n\nNext Week",
    "Your order shipped today. It should arrive on Fri",
    "The parcel left our warehouse this morning and should reach your local depot",
    "The reason is",
    "It shipped.\n\n— and then this line of far more than ten words goes on and on here",
    "尊敬的李女士：\n\n货已发出。\n\n周五送达。\n\n请查收。\n\n我们会在下周安排专人上门回",
    "This one rather long line of text goes on up to a bracket (here)",
    "Done.\n- Fast",
    "It shipped.\n\nSource",
    "- We sell tea,\n- we sell coffee,\n- we sell choc",
    "It shipped.\n\n**Note** the parcel may come a little",
    "It shipped.\n\nThe one thing that we have not yet told you is this: 3 of",
    "It shipped.\n\nThe one thing that we have not yet told you is this: 3 par",
    "1. Sleep well\n2. Walk daily\na. Go far",
    "- Sleep well at night\n- Walk every single day\n\n## More\n- Drink lots of water",
    "The harbour lights\n(Chorus)\nCarry me",
    "It shipped. It is 25 °",
    "In 2019, the company",
    "Here are the steps:",
    "It ships today (unless the depot is closed.",
    'The sign says "Closed for',
    "This is **very impor",
    "Tips:\n- Sleep eight hours.\n- Walk every day.\n- Drink more",
    "Tips:\n- Sleep\n- Walk\n-",
    "Pack these:\n- Passport",
    "## Setup\nInstall it.\n\n## Usage",
    "| Item | Price |\n|---|---|\n| Tea | 3 |\n| Coffee",
    "| Item | Price |\n|---|---|",
    "def add(a, b):\n    return sum([a",
    "您的订单已发货。预计明天",
    "这款耳机的主要优点是",
    "如果您对商品不满意，可以在收到货后七天内向平台申请无理由退",
    "《红楼梦》的作者曹雪",
    "床前明月光\n疑是地上霜\n举头望",
    "这所大学位于",
    "Use a fruit, e.g.",
    "Name: a\nUnit: km/",
    "Mood: calm\nTopic: billing\nPri",
    "- Sleep\n- Walk\n- Read a book. Any good",
    "- Add them up.\n- Halve the sum.\n- So x = 4",
    "1. Oslo: capital of Norway\n2. Bern: capital of Switzerland\n3. Rom",
    "1. Sleep\n   Eight hours will do.\n2. Walk",
]


@pytest.mark.parametrize("answer", WHOLE + languages.WHOLE)
def test_a_whole_answer_passes(answer):
    case.assertNotTruncated(answer)


@pytest.mark.parametrize("answer", CERTAINLY_CUT)
def test_hard_evidence_counts_even_after_stop(answer):
    assert "looks truncated" in failure(case.assertNotTruncated, answer, finish_reason="stop")


def test_reasoning_that_is_left_open_after_the_answer_is_a_cut():
    assert "reasoning" in failure(case.assertNotTruncated, "Paris.\n<think>But wait")
    case.assertNotTruncated("Paris.\n<think>That is right.</think>")
    case.assertNotTruncated("<think>Paris.</think>Paris.")


@pytest.mark.parametrize("answer", LIKELY_CUT)
def test_other_evidence_counts_only_without_a_finish_reason(answer):
    assert "looks truncated" in failure(case.assertNotTruncated, answer)
    case.assertNotTruncated(answer, finish_reason="stop")
    case.assertNotTruncated(Answer(answer, finish_reason="end_turn"))


@pytest.mark.parametrize("answer", ["[1) is half open.", "(", "[rules", '"a" [1', "1. a\n2x"])
def test_a_bracket_or_number_alone_is_no_hard_evidence(answer):
    case.assertNotTruncated(answer, finish_reason="stop")


def test_a_cut_finish_reason_fails_a_text_that_ends_cleanly():
    text = "1. Oslo.\n2. Bern."
    allowed = Answer(text, finish_reason="length", allow_truncated=True)
    assert "token limit" in failure(case.assertNotTruncated, text, finish_reason="length")
    assert "token limit" in failure(case.assertNotTruncated, allowed)
    assert "token limit" in failure(case.assertNotTruncated, allowed, finish_reason="stop")


def test_a_tool_call_is_whole_unless_its_arguments_break_off():
    case.assertNotTruncated(Answer("Let me look:", tool_calls=[ToolCall("find", {"id": 7})]))
    broken = Answer(tool_calls=[ToolCall("find", '{"id": ')])
    assert "arguments of 'find'" in failure(case.assertNotTruncated, broken)


def test_the_failure_shows_the_evidence_and_the_end():
    assert failure(case.assertNotTruncated, "The reason is") == (
        "the answer looks truncated: it ends in 'is'\n"
        '  ends: "The reason is"\n'
        "  fix: raise max_tokens; if the answer is whole, pass the response or its finish_reason"
    )


def test_a_finish_reason_is_a_string():
    with pytest.raises(TypeError, match="finish_reason"):
        checks.not_truncated("Fine.", finish_reason=True)


@given(st.dictionaries(st.text(), st.text() | st.lists(st.integers()), min_size=1), st.data())
def test_json_is_whole_and_its_beginnings_are_not(value, data):
    text = json.dumps(value, ensure_ascii=False)
    assert checks.not_truncated(text)
    assert not checks.not_truncated(text[: data.draw(st.integers(1, len(text) - 1))])


@given(st.text('ab1 \n\r\x0b\u2028.,:-*#|`"()[{—的，。²'))
def test_any_text_gets_a_verdict_with_a_reason(text):
    result = checks.not_truncated(text)
    assert result.passed != bool(result.message)


def test_a_refusal_with_no_text_is_whole():
    case.assertNotTruncated(Answer("", refusal="No"))
