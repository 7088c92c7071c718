import threading

import pytest

from dshlite import FakeModel, ModelError
from tests.server import NOW


@pytest.mark.parametrize(
    ("replies", "prompts", "answers"),
    [
        ("A", "x y", "A A"),
        (["A", FakeModel.Reply("B"), {"content": "C"}], "x x x", "A B C"),
        ({"退款": "A", "退款进度": "B", "": "C"}, "查退款进度 要退款 你好", "B A C"),
        ({"x": ["A", "B"], "y": str.upper}, "x yes x", "A YES B"),
        (str.upper, "x y", "X Y"),
        ([{"status": 503, "headers": NOW}, "A"], "x", "A"),
    ],
)
def test_scripts(replies, prompts, answers):
    with FakeModel(replies) as fake:
        assert [fake.client().complete(prompt) for prompt in prompts.split()] == answers.split()


def test_the_latest_message_chooses_the_reply():
    with FakeModel({"first question": "A", "next": "B"}) as fake:
        chat = fake.client().conversation()
        assert [chat.send("first question"), chat.send("next")] == ["A", "B"]


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ([], 'its list of 0 ran out at "hi"'),
        ({"bye": "A"}, 'no key of the dict is in the prompt "hi"'),
        (lambda prompt: 1 / 0, "ZeroDivisionError"),
        (lambda prompt: None, "not NoneType"),
    ],
)
def test_a_script_without_a_reply_is_an_error_at_once(replies, said):
    with FakeModel(replies) as fake, pytest.raises(ModelError, match=f"1 attempt: .*{said}"):
        fake.client().complete("hi")


def test_misuse():
    with pytest.raises(TypeError, match=r"json\.dumps"):
        FakeModel([{"order": 1}])
    with pytest.raises(ValueError, match="not running"):
        FakeModel("A").client()


def test_a_delay_ends_with_the_server():
    before = set(threading.enumerate())
    with FakeModel([{"content": "A", "delay": 600}]) as fake:
        with pytest.raises(ModelError, match="timed out"):
            fake.client(max_retries=0).complete("hi", timeout=0.1)
        started = set(threading.enumerate()) - before
    for thread in started:
        thread.join(5)
    assert started and not any(thread.is_alive() for thread in started)
