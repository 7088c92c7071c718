"""Reasoning is told from the answer, however a model family marks it."""

import pytest

from dshlite.text.reasoning import split_reasoning

FINAL = "<|start|>assistant<|channel|>final<|message|>Sydney.<|return|>"


@pytest.mark.parametrize(
    "text",
    [
        "<think>Canberra?</think>Sydney.",
        "\n<thinking>\nCanberra?\n</thinking>\n\nSydney.",
        "<thought>Canberra?</thought>Sydney.",
        "<THINK>Canberra?</THINK>Sydney.",
        "<Think >Canberra?</Think >Sydney.",
        '<thinking mode="deep">Canberra?</thinking>Sydney.',
        "<reasoning>Canberra?</reasoning>Sydney.",
        "[THINK]Canberra?[/THINK]Sydney.",
        "◁think▷Canberra?◁/think▷Sydney.",
        "<|channel>thought\nCanberra?<channel|>Sydney.",
        "Canberra?</think>Sydney.",
        "Sydney.<think>Canberra?</think>",
        "Sydney.<think>Canberra?",
        "<think></think><thought>Canberra?</thought>Sydney.",
        f"<|channel|>analysis<|message|>Canberra?<|end|>{FINAL}",
        f"<|start|>assistant<|channel|>commentary<|message|>Canberra?<|end|>{FINAL}",
        f"Canberra?<|end|>{FINAL}",
        "analysisCanberra?assistantfinalSydney.",
    ],
)
def test_reasoning_is_split_off(text):
    assert split_reasoning(text) == ("Canberra?", "Sydney.")


@pytest.mark.parametrize("text", ["<think>Hm", "[THINK]Hm", "<|channel|>analysis<|message|>Hm"])
def test_a_block_that_is_never_closed_leaves_no_answer(text):
    assert split_reasoning(text) == ("Hm", "")


def test_reasoning_may_quote_its_own_closing_mark():
    assert split_reasoning("<think>End with `</think>`.</think>a") == ("End with `</think>`.", "a")


@pytest.mark.parametrize(
    "text",
    [
        "<think>a<think>b</think>Canberra</think>Sydney.",
        '<think>I end with "</think>". Canberra?</think>Sydney.',
        "Sure <think> or Canberra </think> Sydney.",
        "好的<think>是不是Canberra呢</think>答案是Sydney.",
        "<think>Canberra?</think>Sydney.</think>",
    ],
)
def test_marks_in_odd_places_leave_no_reasoning_in_the_answer(text):
    answer = split_reasoning(text)[1]
    assert "Sydney." in answer
    assert "Canberra" not in answer


def test_bare_analysis_that_never_ends_leaves_no_answer():
    assert split_reasoning("analysisWe need a city.") == ("We need a city.", "")


def test_several_blocks_are_all_reasoning():
    assert split_reasoning("<think>a</think>One.<think>b</think>Two.") == ("a\nb", "One.\nTwo.")


@pytest.mark.parametrize(
    "text",
    [
        "Plain [1] and <b>bold</b>.",
        "analysis shows a rise.",
        "[Think] before you act.",
        "推理写在<think>标签里。",
        "End it with `</think>`.",
        "Put it between <think> and </think> tags.",
        "Open with <think> first, then close with </think> when done.",
        "推理写在<think>和</think>中。",
        '["a</think>b"]',
        '{"raw": "<think>a</think>b"}',
        'Here: {"a": "<think>x"} Sydney',
        "Like this:\n```\n<think>a</think>\n```",
    ],
)
def test_a_mark_that_is_talked_about_or_is_data_is_text(text):
    assert split_reasoning(text) == (None, text)


def test_a_lone_closing_mark_is_text_once_the_reasoning_is_known():
    assert split_reasoning("a </think> b", may_start_inside=False) == (None, "a </think> b")
    assert split_reasoning("<think>a</think>b </think> c") == ("a", "b </think> c")
