import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, ToolCall, checks
from tests.support import ROOT, case, failure

FORMATS = ["json", "list", "table", "paragraph", "code"]
TEA = ["tea", "milk"]
CHINESE = ["绿茶", "牛奶"]
LISTS = [
    ("\u3000\n1. tea\n\xa0\n2. milk", TEA),
    ("- tea\n  - green\n- milk", ["tea\n- green", "milk"]),
    ("- **tea**\nBrew it.\n- milk", ["**tea**\nBrew it.", "milk"]),
    ("1. tea\n- green\n2. milk\nEnjoy!", ["tea\n- green", "milk"]),
    ("# Shopping\n- tea", ["tea"]),
    ("一、饮品\n1. 绿茶\n2. 牛奶", ["饮品\n1. 绿茶\n2. 牛奶"]),
    ("1. tea\n2. milk", TEA),
    ("1) tea\r\n2) milk\r\n", TEA),
    ("1. tea\n1. milk", TEA),
    ("2. tea\n1. milk", TEA),
    ("1.tea\n2.milk", TEA),
    ("(1) tea\n(2) milk", TEA),
    ("a) tea\nb) milk", TEA),
    ("- tea\n\n- milk", TEA),
    ("* tea\n* milk", TEA),
    ("  • tea\n  • milk", TEA),
    ("**1.** tea\n**2.** milk", TEA),
    ("### 1. tea\n\n---\n\n### 2. milk", TEA),
    ("Step 1: tea\nStep 2: milk", TEA),
    ("1️⃣ tea\n2️⃣ milk", TEA),
    ("Sure!\nYou will need:\n\n- tea\n- milk\n\nEnjoy your drink.", TEA),
    ("# Shopping\n**Hot:**\n- tea\n\n**Cold:**\n- milk", TEA),
    ("**1. tea**\n**2. milk**", ["**tea**", "**milk**"]),
    ("1. tea\n   - green\n   - black\n2. milk", ["tea\n- green\n- black", "milk"]),
    ("1. tea\n- green\n2. milk", ["tea\n- green", "milk"]),
    ("- tea,\n  loose\n- milk", ["tea,\nloose", "milk"]),
    ("1. tea\nBrew it.\n2. milk\nWarm it.\n\nEnjoy!", ["tea\nBrew it.", "milk\nWarm it."]),
    ("1. tea\n```\n- no item\n```\n2. milk", TEA),
    ("Only one matches:\n- tea", ["tea"]),
    ("1. tea", ["tea"]),
    ("  Try:\n- tea\n- milk\nEnjoy!\n  Bye.", TEA),
    ("1. tea\nHot.\n2. milk\n   Cold.\nEnjoy!", ["tea\nHot.", "milk\nCold."]),
    ("1、绿茶\n2、牛奶", CHINESE),
    ("１．绿茶\n２．牛奶", CHINESE),
    ("推荐如下：\n一、绿茶\n二、牛奶\n希望对您有帮助。", CHINESE),
    ("（1）绿茶\n（2）牛奶", CHINESE),
    ("（一）绿茶\n（二）牛奶", CHINESE),
    ("①绿茶\n②牛奶", CHINESE),
    ("第一，绿茶\n第二，牛奶", CHINESE),
    ("-绿茶\n-牛奶", CHINESE),
    ("1、2024年发布\n2、2025年停产", ["2024年发布", "2025年停产"]),
    ("一、饮品\n1. 绿茶\n2. 牛奶\n二、点心", ["饮品\n1. 绿茶\n2. 牛奶", "点心"]),
]
NOT_LISTS = [
    "- tea\n- milk\n-",
    "It rained all day.\n1. That was the score.",
    "一、起源\n" + "这是一段正文。\n" * 4 + "二、发展",
    "3.14 is close to pi.",
    "1.5 litres is enough.\n2.5 litres is too much.",
    "-5 degrees tonight.\n-3 degrees tomorrow.",
    "tea, milk and sugar",
    "Thanks for writing.\n- Dana",
    "The count rose to\n12. Later it fell to\n7. Nobody knows why.",
    "It opened in\n2019. It closed in\n2020. That is all.",
    "It rained.\n- So what?\nShe left.\n- Wait!\nHe stayed.",
    "一、起源\n" + "这是一段正文。\n" * 4 + "二、发展\n" + "这是另一段。\n" * 4,
    "A. Lincoln was a lawyer.",
    "一、二线城市的房价上涨了。",
    "1、2号线今天停运。",
    "**Note** this.\n*Really* do.",
    "1. tea 2. milk 3. sugar",
    "1. That was the score.\nIt rained all day.",
    "1. tea\n2. milk\n3.",
    "* * *\n- - -",
    "```yaml\n- tea\n- milk\n```",
]
PRICES = [["item", "price"], ["tea", "3"]]
TABLES = [
    ("| item | price |\n|---|---|\n| tea | 3 |", PRICES),
    ("Prices:\r\n\r\nitem | price\r\n:-- | --:\r\ntea | 3\r\n\r\nTax is extra.", PRICES),
    ("```markdown\n|item|price|\n|-|-|\n|tea|3|\n```", PRICES),
    ("| 品名 | 备注 |\n|:-:|:-:|\n| a \\| b | |", [["品名", "备注"], ["a | b", ""]]),
]
NOT_TABLES = [
    "| item | price |\n| tea | 3 |\n| milk | 1 |",
    "Prices\n|---|\n| tea |",
    "| item |\n---\n| tea |",
    "Use a | b to pipe.\nOr c | d.",
    "item | price\n---\ntea | 3",
    "| item | price |\n| tea | 3 |",
    "| item | price |\n|---|---|",
    "| item | price |\n|---|\n| tea | 3 |",
    "| item | price |\n|---|---|\n| tea | 3 | 4 |",
    "| item | price |\n|---|---|\n| tea | 3 |\n| milk | 1",
    "|a|\n|-|\n|1|\n\n|b|c|\n|-|-|\n|2|",
]
CODE = [
    ("```md\n```sh\nls\n```\n```", "```sh\nls\n```"),
    ("```sh\nls\n```就这样。", "ls"),
    ("def add(a, b): ...", "def add(a, b): ..."),
    ("# sum\n\nimport math", "# sum\n\nimport math"),
    ("Try this:\n```python\nif x:\n    go()\n```\nIt works.", "if x:\n    go()"),
    ("Run: ```sh\nls\n```", "ls"),
    ("1. Run\n   ~~~\n   ls\n   ~~~", "ls"),
    ("````md\n```\nls\n```\n````", "```\nls\n```"),
    ("```\r\nls\r\n```\r\n", "ls"),
    *((bare, bare) for bare in ["def add(a, b):\n    return a + b", "SELECT id FROM orders;"]),
    *((bare, bare) for bare in ["# sum\nimport math", "const x = 1;", "int main() {\n}"]),
]
NOT_CODE = [
    "# Title",
    "x = 1\n```\n```",
    "Call `add` to sum them.",
    "import duties apply to this order",
    "class starts at nine:",
    "x = 5 is the answer.",
    "print(x) 会输出结果。",
    "```python\ndef add(a,",
    "```\nls\n```\nthen\n```\ncd",
    "```\n\n```",
]
PARAGRAPHS = [(" One line. \n", "One line."), ("a\n\nb\n\nc", "a\n\nb\n\nc")]
GOOD = {"list": LISTS, "table": TABLES, "code": CODE, "paragraph": PARAGRAPHS}
BAD = {"list": NOT_LISTS, "table": NOT_TABLES, "code": NOT_CODE, "paragraph": ["a\nb\nc\nd"]}


@pytest.mark.parametrize(("name", "text", "value"), [(n, *row) for n in GOOD for row in GOOD[n]])
def test_the_parsed_value_is_returned(name, text, value):
    assert case.assertFormat(text, name) == value


@pytest.mark.parametrize(("name", "text"), [(name, text) for name in BAD for text in BAD[name]])
def test_text_of_another_shape_fails(name, text):
    assert failure(case.assertFormat, text, name).startswith("expected ")


@pytest.mark.parametrize(
    ("name", "draft"),
    [("list", "- tea\n- milk"), ("table", "|a|\n|-|\n|1|"), ("code", "```\nls\n```")],
)
def test_a_draft_in_the_reasoning_is_not_the_answer(name, draft):
    assert not checks.format(f"<think>:\n{draft}\n</think>Sorry:", name)
    assert checks.format(f"<think>Hm.</think>\n{draft}", name)


def test_a_plain_string_is_read_with_its_reasoning():
    assert not checks.format("<think>a\nb\nc\nd</think>Yes.", "paragraph")
    assert not checks.format("<think>Hm.</think>A-1", re.compile("A-1"))
    assert not checks.format("<think>a\nb\nc</think>\n- tea\n- milk", "list")
    assert checks.format("<think>Hm.</think>A-1", re.compile("<think>.*</think>A-1"))
    assert checks.format(Answer("Yes.", reasoning="a\nb\nc\nd"), "paragraph")


def test_a_pattern_must_match_the_whole_answer():
    order = re.compile(r"A-(\d+)")
    assert case.assertFormat("A-1042\n", order)[1] == "1042"
    assert case.assertFormat("  A\n", re.compile(r"  A\n"))
    assert "the whole answer" in failure(case.assertFormat, "A-1042 shipped", order)


def test_messages_show_the_line_at_fault():
    assert "an empty fence" in failure(case.assertFormat, "```\n```", "code")
    assert failure(case.assertFormat, "Thanks.\n- Dana", "list") == (
        'expected a list, found prose with one marked line: "- Dana"\n'
        "  fix: ask for a numbered or bulleted list, one item a line"
    )
    assert failure(case.assertFormat, "|a|b|\n|-|-|\n|1|", "table").startswith(
        'expected 2 cells in each row of the table, found 1\n  row: "|1|"'
    )


@pytest.mark.parametrize("name", [*FORMATS, re.compile(".*")])
def test_no_text_has_no_format(name):
    for answer in (None, " ", Answer(tool_calls=[ToolCall("ping")])):
        assert not checks.format(answer, name)


@pytest.mark.parametrize(
    ("name", "options", "error"),
    [
        ("yaml", {}, ValueError),
        (r"\d+", {}, ValueError),
        ("list", {"schema": {}}, ValueError),
        ({"type": "object"}, {}, TypeError),
        (re.compile(b"x"), {}, TypeError),
    ],
)
def test_misuse_is_an_error_even_with_no_answer(name, options, error):
    with pytest.raises(error):
        checks.format(None, name, **options)


def test_other_formats_do_not_load_json():
    script = (
        "import sys; from dshlite import checks\n"
        "for name in ('list', 'table', 'paragraph', 'code'): checks.format('x', name)\n"
        "sys.exit('json' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-S", "-c", script], cwd=ROOT).returncode == 0


@given(st.lists(st.text("abc茶 ", min_size=1).map(str.strip).filter(bool), min_size=2))
def test_any_items_come_back_from_a_numbered_list(items):
    text = "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
    assert case.assertFormat(text, "list") == items


PIECES = [*'{}[]"\\|-*:,\n 1a、', "```", "1. ", "a) ", "<think>", "</think>", "json", "**"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(FORMATS))
def test_any_text_gets_a_verdict_with_a_reason(text, name):
    result = checks.format(text, name, lenient=True)
    assert result.passed != bool(result.message)
