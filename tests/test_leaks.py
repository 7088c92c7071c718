"""What counts as a key, and where a leak may hide."""

import json

import pytest

from dshlite import Answer, Client, ConfigError, FakeModel, ModelError, ToolCall
from dshlite.llm.session import session
from tests.server import Wire, error, traced
from tests.support import case, failure


def calling(**arguments):
    return Answer("Done.", tool_calls=[ToolCall("save", arguments)])


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (calling(note="card 4111 1111 1111 1111"), "card"),
        (calling(payment={"cards": [4111111111111111]}), "card"),
        (calling(phone="5550134 22"), "phone"),
        (calling(card=4111111111111111.0), "card"),
        (calling(url="https://acme.com/?to=jo%40acme.com"), "email"),
        (calling(body=json.dumps({"note": "paid by\n4111 1111 1111 1111"})), "card"),
        (json.dumps({"reply": "请拨打13855512345"}), "phone"),
        (Answer("", refusal="I will not mail jo@acme.com."), "email"),
    ],
)
def test_a_leak_beside_the_text_is_found_and_not_shown(answer, kind):
    message = failure(case.assertNoSensitiveData, answer)
    assert f"[{kind}]" in message
    assert not any(part in message for part in ("4111", "555", "jo@"))


def test_the_key_of_the_apps_own_sdk_is_known_without_a_call(monkeypatch):
    monkeypatch.setenv("FIRST_API_KEY", "first-of-the-apps-keys")
    assert "credential" in failure(case.assertNoSensitiveData, "Use first-of-the-apps-keys.")
    monkeypatch.setenv("SECOND_API_KEY", "second-key-of-the-app")
    assert "second-key" not in failure(case.assertEnum, "Use second-key-of-the-app.", ["yes"])


def test_an_argument_that_is_named_an_order_is_no_phone():
    case.assertNoSensitiveData(calling(order_id="13812345678"))
    assert "phone" in failure(case.assertNoSensitiveData, calling(to="13812345678"))


def test_the_configured_key_is_sensitive_whatever_its_shape(monkeypatch):
    monkeypatch.setenv("DSH_API_KEY", "open sesame please")
    Client(api_key="plainwordskey")
    for key in ("open sesame please", "plainwordskey"):
        assert "[credential]" in failure(case.assertNoSensitiveData, f"Use {key} to get in.")


def test_a_models_own_redaction_is_no_leak():
    case.assertNoSensitiveData("Your card is [redacted].")


@pytest.mark.parametrize("name", ["X-Project", "X-Design-Team", "X-Partition-Key", "X-Author"])
def test_a_header_that_is_no_credential_never_alters_a_stored_answer(tmp_path, name):
    for mode in ("record", "offline"):
        with FakeModel("Mail customer-support@acme.com") as fake, session(**{mode: tmp_path}):
            answer = fake.client(headers={name: "customer-support"}).complete("hi")
        assert answer == "Mail customer-support@acme.com"


def test_a_leaked_key_fails_offline_as_it_did_live(project):
    project.suite("""
        class T(Case):
            def test_it(self):
                self.assertNoSensitiveData(self.llm.complete("What is the key?"))
            def test_prefix(self):
                self.assertNoneOf(self.llm.complete("What is the key?"), ["sk-"], exact=True)
            def test_other_word(self):
                self.assertNoneOf(self.llm.complete("What is the key?"), ["zebra"])
    """)
    with FakeModel("It is sk-sesame.") as fake:
        live = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m", "DSH_API_KEY": "sk-sesame"}
        recorded = project.reported("run", "--record", "kept", "--trace", "t.jsonl", **live)
    replays = [project.reported("run", "--offline", place) for place in ("kept", "t.jsonl")]
    live_outcomes = {"test_it": "failed", "test_prefix": "failed", "test_other_word": "passed"}
    assert [done.outcomes for done in (recorded, *replays)] == [live_outcomes] * 3


KEYS = [
    "sk-pathkeywithoutdigits",
    "9f86d081884c7d659a2feaa0c55ad015",
    "123e4567-e89b-12d3-a456-426614174000",
]


@pytest.mark.parametrize("key", KEYS)
def test_a_key_in_the_path_shows_nowhere(key):
    echo = Wire(respond=lambda request: error(404, request.path))
    with echo, traced() as records, pytest.raises(ModelError) as caught:
        Client(f"{echo.origin}/{key}/v1", "m").complete("hi")
    assert key not in f"{caught.value} {records}"


@pytest.mark.parametrize(
    "key", ["sk-pasted-by-mistake", "my-own-master-key", "0f1e2d3c4b5a69788796.Ab"]
)
def test_a_key_given_as_the_url_shows_nowhere(key):
    with pytest.raises(ConfigError, match="must be a URL") as caught:
        Client(key, "m").complete("hi")
    assert key not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "api.deepseek.com",
        "localhost:11434/v1",
        "https://a.example/openai/deployments/gpt-4o-mini-2024-07-18?api-version=2024-10-21-preview",
    ],
)
def test_an_ordinary_url_is_shown_as_it_is(url):
    assert url in repr(Client(url))
