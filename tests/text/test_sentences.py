import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite.text.sentences import split_sentences

# A ¦ stands where one sentence ends and the next begins.
TEXTS = [
    *[
        "1) Wash¦ 2) Dry¦ 3) Fold",
        "It is (A)¦\nand more",
        "Which one, B?¦ Bob knows.",
        "It is up to me.¦ Bob agrees.",
    ],
    *["# Steps¦\nwash it", "Wash it¦\na) dry it", "Hello¦\nworld", "It shipped.¦\nit is late."],
    *[
        "Do this:¦ 1) Wash¦ 2) Dry",
        "Pick a) tea or b) milk.",
        "Wow!¦ that is fast.",
        "好的，\n明天到。",
    ],
    *["Ask Ann!¦ She knows.", "That is great!¦ now go.", "Well...¦ Then go.", "Well... I see."],
    *[
        "It ended....¦ I left.",
        "It is a.txt.¦ Bob has it.",
        "Take bus 5.¦ Bob will wait.",
        "运行a.脚本即可。",
    ],
    *["Use MS.¦ It is free.", "Come at 5 p.m. or by 6 p.m. Friday.", "We close at 5 p.m.¦ I left."],
    *["It is made by Acme Inc.¦ A rival folded.", "It was B.¦ I knew.", "他说“好。”¦然后走了。"],
    *["他问：“好吗？”¦然后走了。", "“好吗？”¦“好。”", "他那句“好。”的意思很清楚。"],
    "Is it late?¦ It is!¦ Sorry.",
    "Is it in inches?Cut the roots.",
    "好.¦ ok then.",
    "K. Berg came.",
    "Ask A. Berg.",
    "Note: pick a) tea or b) milk.",
    "Do:¦ 9) Wash¦ 10) Dry: 1) well",
    "Really?!¦ Yes!!¦ Good.",
    "it shipped.¦ it arrives friday.",
    "Ask Dr. Lee or Mrs. J. A. Berg about Mt. Hood.",
    "Pick a fruit, e.g. Apple or pear, vs. Cake.",
    "See fig. 3 on p. 12, or No. 5.",
    "No.¦ It is closed.",
    "No.¦ I checked twice.",
    "It took 20 ms.¦ That is fast.",
    "We sell tea, cake, etc.¦ Prices vary.",
    "We sell tea, cake, etc. at the door.",
    "It is made by Acme Inc.¦ They ship fast.",
    "The U.S. Army buys it in the U.K.¦ We do not.",
    "It is Tom Jr.'s car.",
    "By 9 a.m. Mr. Lee had left.¦ He came back at 5 p.m.¦ Mrs. Lee did not.",
    "We close at 5 p.m. EST on Friday.",
    "So do you and I.¦ Did Ann I. Berg agree?",
    "We chose plan B.¦ Costs fell.",
    "It costs $3.50.¦ Version 2.1.0 is at example.com/a.html.¦ Mail jo.b@example.com.",
    "The total is: 1.¦ That is all.",
    '"Is it here?" she asked.¦ "It is."¦ He left.',
    "It failed (see the log. It is long.) and stopped.",
    "It failed.¦ (See the log.¦ It is long.)",
    "Call `a. B` now.",
    "She joined Jeopardy! in May.",
    "Well... maybe.¦ It ended....¦ Then it began.",
    'He wrote "it [...] works" (Lee 5).',
    "It shipped.[1]¦ It arrives Friday. [2]¦ Good.",
    "**It shipped.**¦ It is late.",
    "Thanks! 🎉",
    "1) Wash it.¦ 2) Dry it.",
    "a. Wash¦ b. Dry¦ c. Fold",
    "## Steps¦\n\n1. Wash it.¦ Use soap.¦\n2. Dry it¦\n- Fold it",
    "This line was wrapped\nin the middle.",
    "已发货。¦明天到！¦好吗？",
    "已发货!¦明天到.¦价格是3.5元。",
    "他说：“明天到。”¦然后走了。",
    "“明天到吗？”他问。",
    "我看了《你好！世界》这本书。¦很好。",
    "这个……我不确定。",
    "步骤：1.打开设置；2.点击退出。",
    "好。¦是。¦对。",
    "ペンですか？¦はい。",
]


@pytest.mark.parametrize("marked", TEXTS)
def test_boundaries(marked):
    assert split_sentences(marked.replace("¦", "")) == [part.strip() for part in marked.split("¦")]


def test_code_and_rules_are_no_sentences():
    assert split_sentences("Run it.\n```\na. B\nc()\n```\n---\nDone.") == ["Run it.", "Done."]


def test_an_answer_that_is_all_fenced_is_still_counted():
    assert split_sentences("```text\nOne. Two.\n```") == ["One.", "Two."]


@given(st.text('aB1 \n.!?…"()好。，：”'))
def test_no_word_is_lost_or_doubled(text):
    kept = "".join(split_sentences(text))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


def test_a_lost_space_after_a_stop_still_ends_the_sentence():
    assert split_sentences("Dig six inches.Cut the roots.") == ["Dig six inches.", "Cut the roots."]
    assert len(split_sentences("Write to Jane.Doe@corp.org about np.Array today.")) == 1
