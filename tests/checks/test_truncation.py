import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, checks
from dshlite.answer import ToolCall
from dshlite.checks.truncation import hard_evidence
from tests.support import case, failure

WHOLE = [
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
    "明天停水，请提前储水。\n\n阳光物业服务中心\n2025年3月1日",
    "An old silent pond\nA frog jumps into the pond\nSplash, silence again",
    "床前明月光\n疑是地上霜\n举头望明月\n低头思故乡",
    "Both are even, so the sum is even.\n\nAnswer: B",
    "Both are even. Answer: B",
    "Add them up. The answer is 42",
    "Subtract 3 from each side.\n\nx = 4",
    "Add them up.\n\n**42**",
    "The capital is:\n\nParis",
    "两数相加即可。\n答案：B",
    "It ships today.\n\nSource: Shipping policy, section 2",
    "它今天发货。\n\n（以上信息仅供参考）",
]
CERTAINLY_CUT = [
    "Run this:\n```python\nprint(1)",
    '{"verdict": "ye',
    '{"a": {"b": 1}',
    '[{"a": 1}, {"a": 2}',
    "[1, 2, 3",
    "<think>The user wants a city.",
    "We sell tea, coffee,",
    "我们提供退货、换货、",
    "这句话出自《",
    "You can return it to the",
    "不建议这样做，因为",
    "1. Sleep well.\n2. Walk daily.\n3.",
]
LIKELY_CUT = [
    "Your order shipped today. It should arrive on Fri",
    "The parcel left our warehouse this morning and should reach your local depot",
    "The reason is",
    "In 2019, the company",
    "Here are the steps:",
    "It ships today (unless the depot is closed.",
    'The sign says "Closed for',
    "This is **very impor",
    "Use a fruit, e.g.",
    "Tips:\n- Sleep eight hours.\n- Walk every day.\n- Drink more",
    "Tips:\n- Sleep\n- Walk\n-",
    "Here are 5 tips:\n1. Sleep.\n2. Walk.\n3. Read.",
    "Pack these:\n- Passport",
    "1. Oslo: capital of Norway\n2. Bern: capital of Switzerland\n3. Rom",
    "1. Sleep\n   Eight hours will do.\n2. Walk",
    "## Setup\nInstall it.\n\n## Usage",
    "| Item | Price |\n|---|---|\n| Tea | 3 |\n| Coffee",
    "| Item | Price |\n|---|---|",
    "def add(a, b):\n    return sum([a",
    "您的订单已发货。预计明天",
    "这款耳机的主要优点是",
    "如果您对商品不满意，可以在收到货后七天内向平台申请无理由退",
    "《红楼梦》的作者曹雪",
    "床前明月光\n疑是地上霜\n举头望",
]


@pytest.mark.parametrize("answer", WHOLE)
def test_a_whole_answer_passes(answer):
    case.assertNotTruncated(answer)


@pytest.mark.parametrize("answer", CERTAINLY_CUT)
def test_hard_evidence_counts_even_after_stop(answer):
    assert hard_evidence(answer) in failure(case.assertNotTruncated, answer, finish_reason="stop")


@pytest.mark.parametrize("answer", LIKELY_CUT)
def test_other_evidence_counts_only_without_a_finish_reason(answer):
    assert "looks truncated" in failure(case.assertNotTruncated, answer)
    case.assertNotTruncated(answer, finish_reason="stop")
    case.assertNotTruncated(Answer(answer, finish_reason="end_turn"))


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
