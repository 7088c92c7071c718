import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from tests.checks.strategies import plain_text
from tests.support import case, failure

PARAGRAPH = "Our kettle boils a litre in two minutes. It turns itself off. The lid comes away.\n\n"
CHORUS = "Carry me home on the evening tide\nCarry me home to the other side\n\n"
VERSES = [
    "The harbour lights are burning low\nThe gulls have gone to sleep\n\n",
    "My father's nets are stiff with salt\nHis boat is on the sand\n\n",
    "A letter came from far away\nI read it by the fire\n\n",
    "And when the morning finds the bay\nI shall be gone at last\n\n",
]
A, B, C = (
    "We value your feedback greatly. ",
    "Please contact our support team. ",
    "Have a wonderful day ahead. ",
)
LOOPS = [
    "Sure, I can. " + "thank you " * 5 + "That is all that I have to say.",
    "Sure. " + "thank you " * 5,
    "Sure. "
    + "We will look into this matter for you today. " * 3
    + "That is all that I have to say now.",
    " ".join(f"w{n}" for n in range(30)).join(["", "\n", ""]),
    "Sure. " * 2
    + " ".join(f"w{n}" for n in range(90)).join(
        ["", "\n", " x" + "".join(f" y{n}" for n in range(99))]
    ),
    "refund refund refund refund",
    "The answer is " + "very " * 12 + "clear.",
    "Sure. " + "I am sorry, " * 8,
    "Here is the status.\n" + "Your order has shipped today.\n" * 5,
    "I am happy to help you. " * 3,
    PARAGRAPH * 3,
    "Tips:\n" + "".join(f"{n}. Drink plenty of water every day.\n" for n in range(1, 8)),
    A + B + C + B + A + C + A + C + B + C + A + B + A,
    "好的，" + "我们会尽快处理。" * 5,
    "这个问题" + "非常" * 15,
    "答案是" + "的" * 30,
    "Well" + "!" * 300,
    "Well " + "ab" * 100,
    "Well " + "😀" * 100,
    "Counting: " + "1, " * 200,
    "| Item | Price |\n|---|---|\n" + "| Green tea, loose | 3 |\n" * 8,
    "```\n" + "print('hello there, world')\n" * 30,
    json.dumps({"reply": "I am sorry, " * 20}),
    "Да, " + "конечно " * 10,
]
FINE = [
    "Good one, " + "ha " * 8,
    "It is very very very very very good.",
    "Top\n" + "─" * 100 + "\nName" + " " * 300 + "Ann",
    " ".join(f"w{n}" for n in range(30)).join(["", "\n", "".join(f" y{n}" for n in range(40))]),
    "".join(f"| {n} | Fine. This item is in stock and ships today. |\n" for n in range(20)),
    "".join(f'"k{n}": "Fine. This item is in stock and ships today. "\n' for n in range(20)),
    "Yes",
    "No, no, no! That is very, very, very wrong.",
    "哈哈哈哈哈哈哈哈，太好笑了！",
    "加油！加油！加油！",
    "好的好的，谢谢谢谢。",
    "Nooooooooooooooo!",
    "Title\n" + "=" * 80 + "\nText.\n" + "-" * 120,
    "".join(verse + CHORUS for verse in VERSES) + CHORUS,
    "| Plan | A | B | C | D | E | F | G |\n" + "|---" * 8 + "|\n| Pro " + "| Yes " * 7 + "|",
    "| Day | Status |\n|---|---|\n" + "".join(f"| {n} | Open as usual |\n" for n in range(30)),
    "".join(f"Order {n} has shipped and arrives on Friday.\n" for n in range(20)),
    "".join(f"{n}. True\n" for n in range(1, 9)),
    "```python\ngrid = [\n" + "    [0, 0, 0, 0],\n" * 6 + "]\n" + "step()\n" * 6 + "```",
    json.dumps({"flags": [True] * 12, "zeros": [0] * 30, "labels": ["spam"] * 9}),
    json.dumps([{"id": n, "note": "This item is in stock. It ships today."} for n in range(20)]),
    "One trillion is 1,000,000,000,000, and a third is 0.333333333333333333333.",
    "X X X X X\n X X X X\n  X X X",
    "positive\npositive\npositive\npositive\nnegative\npositive",
]


@pytest.mark.parametrize("answer", LOOPS)
def test_a_loop_fails(answer):
    assert "the answer loops" in failure(case.assertNotRepetitive, answer)


@pytest.mark.parametrize("answer", FINE)
def test_repetition_with_a_purpose_passes(answer):
    case.assertNotRepetitive(answer)


def test_the_failure_names_the_loop():
    assert failure(case.assertNotRepetitive, "Sure. " + "I am sorry, " * 6) == (
        'the answer loops: "I am sorry" comes 6 times\n'
        '  where: "Sure. ' + "I am sorry, " * 6 + '"\n'
        "  fix: raise the temperature or the repetition penalty, and check the stop sequences"
    )


def test_a_long_text_said_twice_is_a_loop():
    once = "".join(random.Random(1).choices([chr(0x4E00 + n) for n in range(999)], k=60_000))
    assert "comes 2 times" in checks.not_repetitive(once * 2).message


@given(plain_text, st.lists(st.sampled_from(["tea", "is", "hot", "好"]), min_size=2, max_size=30))
def test_any_phrase_twenty_times_over_is_a_loop(opening, words):
    assert not checks.not_repetitive(f"{opening}. " + (" ".join(words) + " ") * 20)
