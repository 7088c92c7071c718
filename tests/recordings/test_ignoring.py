"""--ignore now, uuid and PATTERN."""

import time
import uuid
from datetime import datetime, timedelta, timezone
from unittest import mock

import pytest

from dshlite import Client, ConfigError, FakeModel, ModelError
from dshlite.llm.session import session
from tests.recordings.support import ask, counting, files, write_trace
from tests.server import traced
from tests.support import case, posix_only


@pytest.fixture(scope="module")
def model():
    with counting() as fake:
        yield fake


@pytest.fixture
def travel(monkeypatch):
    """Change today's date for real, by moving to the other side of the date line."""

    def to(side):
        monkeypatch.setenv("TZ", {"west": "WWW+12", "east": "EEE-14:30"}[side])
        time.tzset()

    to("west")
    yield to
    monkeypatch.undo()
    time.tzset()


def plays(folder, prompt):
    with session(offline=folder), traced() as records:
        try:
            Client().complete(prompt)
        except ModelError:
            return False
    return "loosely" if records[-1].get("loose") else "exactly"


FORMS = [
    *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%f", "%Y/%m/%d %H:%M", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d"),
    *("%A, %B %d, %Y at %I:%M %p", "%a %d %b %Y", "%c", "%A", "%Y年%m月%d日 %H点%M分"),
    "%Y-%m-%dT%H:%M:%S%z",
]


@posix_only
def test_now_covers_the_usual_ways_to_write_the_present(model, travel, tmp_path):
    def prompts():
        now = datetime.now().astimezone()
        weekday = "一二三四五六日"[now.weekday()]
        others = [
            f"{now.month}月{now.day}日，星期{weekday}",
            time.time(),
            datetime.now(timezone.utc),
        ]
        return [f"It is {each}." for each in (*map(now.strftime, FORMS), *others)]

    with session(record=tmp_path / "folder", ignore=["now"]), traced() as records:
        live = [model.client().complete(prompt) for prompt in prompts()]
    travel("east")
    for source in (tmp_path / "folder", write_trace(tmp_path / "trace", records)):
        with session(offline=source), traced() as played:
            assert [Client().complete(prompt) for prompt in prompts()] == live
        assert all(call["loose"] for call in played)


@posix_only
def test_now_covers_no_other_date(model, travel, tmp_path):
    def prompt(due):
        return f"Today is {datetime.now():%Y-%m-%d}. Is {due} overdue?"

    first_day = f"{datetime.now():%Y-%m-%d}"
    with session(record=tmp_path, ignore=["now"]):
        ask(model.client(), "a.test", prompt("2020-03-01"), "Ship: " + prompt(first_day))
    travel("east")
    assert plays(tmp_path, prompt("2020-03-01")) == "loosely"
    assert plays(tmp_path, "Ship: " + prompt(first_day)) == "loosely"  # data, that was once today
    assert not plays(tmp_path, prompt("2020-03-02"))
    assert not plays(tmp_path, prompt(f"{datetime.now():%Y-%m-%d}"))
    next_week = f"{datetime.now() + timedelta(7):%Y-%m-%d}"
    assert not plays(tmp_path, f"Today is {next_week}. Is 2020-03-01 overdue?")
    assert not plays(tmp_path, f"Today is {datetime.now():%A}. Is 2020-03-01 overdue?")


def test_a_frozen_clock_is_not_now(model, tmp_path):
    def prompt():
        return time.strftime("It is %Y-%m-%d.", time.gmtime(time.time()))

    with mock.patch("time.time", return_value=1e9), session(record=tmp_path, ignore=["now"]):
        ask(model.client(), "a.test", prompt())
        assert plays(tmp_path, prompt()) == "exactly"
    with mock.patch("time.time", return_value=1.1e9):
        assert not plays(tmp_path, prompt())
    assert not plays(tmp_path, prompt())


@pytest.mark.parametrize(
    ("rule", "new_id"),
    [
        ("uuid", lambda: str(uuid.uuid4())),
        ("uuid", lambda: uuid.uuid4().hex),
        (r"req-\d+", lambda: f"req-{uuid.uuid4().int % 10**12}"),
    ],
)
def test_ignored_ids_are_numbered_and_the_new_ones_come_back(rule, new_id, tmp_path):
    def move(client, first, second):
        return client.complete(f"Move {first} to {second}, then lock {first}.")

    with FakeModel(str.lower) as fake, session(record=tmp_path, ignore=[rule]):
        move(fake.client(), new_id(), new_id())
    one, two = new_id(), new_id()
    with session(offline=tmp_path):
        with pytest.raises(ModelError, match="not recorded"):
            move(Client(), one, one)
        assert move(Client(), one, two) == f"move {one} to {two}, then lock {one}."


def test_a_judge_is_found_again_for_an_answer_with_a_new_id(tmp_path):
    with FakeModel("PASS") as fake:
        for options in ({"record": tmp_path, "ignore": ["uuid"]}, {"offline": tmp_path}):
            with session(**options):
                case.assertJudged(f"Ticket {uuid.uuid4()}.", "It is polite.", judge=fake.client())
    assert len(fake.requests) == 1


def test_an_id_that_is_test_data_still_tells_requests_apart(model, tmp_path):
    orders = [uuid.uuid4() for _ in range(3)]

    def prompt(order):
        return f"Request {uuid.uuid4()}: order {order}"

    with session(record=tmp_path, ignore=["uuid"]):
        live = ask(model.client(), "a.test", *map(prompt, orders))
    with session(offline=tmp_path):
        played = ask(Client(), "a.test", *map(prompt, orders[::-1]))
    assert [answer[-40:] for answer in played[::-1]] == [answer[-40:] for answer in live]


def test_recording_again_with_new_ids_changes_no_file(tmp_path):
    states = []
    for missing_only in (False, False, True):
        options = {"ignore": ["uuid", "now"], "missing_only": missing_only}
        with FakeModel(lambda prompt: prompt[:36]) as fake, session(record=tmp_path, **options):
            ask(fake.client(), "a.test", f"{uuid.uuid4()} at {datetime.now()}")
        states.append(files(tmp_path))
    assert states[0] == states[1] == states[2] and fake.requests == []


def test_matching_is_exact_by_default_and_the_flag_is_suggested(model, tmp_path):
    def prompts():
        return [f"It is {datetime.now()}.", f"Ticket {uuid.uuid4()}."]

    with session(record=tmp_path), traced() as records:
        model.client().complete(f"Founded in {datetime.now().year}, on 2020-03-01.")
        assert [record["type"] for record in records] == ["call"]
        for prompt in (*prompts(), *prompts()):
            model.client().complete(prompt)
    notes = [record["text"] for record in records if record["type"] == "note"]
    assert len(notes) == 2 and "--ignore now" in notes[0] and "--ignore uuid" in notes[1]
    with session(offline=tmp_path), traced():
        for prompt, rule in zip(prompts(), ("now", "uuid")):
            with pytest.raises(ModelError, match=f"record again with --ignore {rule}$"):
                Client().complete(prompt)


def test_missing_only_adds_a_rule_to_what_is_recorded(model, tmp_path):
    prompt = f"Ticket {uuid.uuid4()}."
    for ignore in ([], ["uuid"]):
        with session(record=tmp_path, missing_only=True, ignore=ignore):
            ask(model.client(), "a.test", prompt)
    assert plays(tmp_path, f"Ticket {uuid.uuid4()}.") == "loosely"
    with session(record=tmp_path, missing_only=True):  # the test keeps its rule
        ask(model.client(), "a.test", f"Reworded {uuid.uuid4()}.")
    assert plays(tmp_path, f"Reworded {uuid.uuid4()}.") == "loosely"


def test_a_miss_shows_the_change_and_not_what_is_ignored(model, tmp_path):
    def prompt(word):
        return f"{datetime.now()} {uuid.uuid4()} {'. ' * 100} Be {word}."

    with session(record=tmp_path, ignore=["now", "uuid"]):
        ask(model.client(), "a.test", prompt("brief"))
    with session(offline=tmp_path), pytest.raises(ModelError, match=r'brief\.", now .*kind\."'):
        Client().complete(prompt("kind"))


@pytest.mark.parametrize(
    ("rule", "said"), [("today", "only itself"), ("(", "unterminated"), (r"\d*", "empty text")]
)
def test_a_rule_that_cannot_work_is_refused(rule, said, tmp_path):
    with pytest.raises(ConfigError, match=said), session(record=tmp_path, ignore=[rule]):
        pass


def test_the_variables_serve_other_runners(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_IGNORE", "uuid\n\nreq-\\d+\n")
    monkeypatch.setenv("DSH_MISSING_ONLY", "1")
    with counting() as fake:
        for number in (1, 2):
            with session(record=tmp_path):
                ask(fake.client(), "a.test", f"req-{number} {uuid.uuid4()}")
    assert len(fake.requests) == 1
