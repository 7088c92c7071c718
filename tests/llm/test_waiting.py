"""How long calls wait for a service in trouble: over real HTTP, on a clock that never sleeps."""

import pytest

from dshlite import ModelError
from tests.llm.clocks import FakeClock
from tests.server import Wire, error, http, ok, reset, slowly


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return FakeClock(monkeypatch)


def outcome(client):
    try:
        return client.complete("hi")
    except ModelError as failure:
        return failure


def test_retries_wait_about_one_second_and_then_four(clock):
    arrivals = []
    with Wire(respond=lambda request: arrivals.append(clock.monotonic()) or error(503)) as wire:
        failure = outcome(wire.client())
    waits = [arrivals[1] - arrivals[0], arrivals[2] - arrivals[1]]
    assert waits == pytest.approx([1, 4], rel=0.11)
    assert str(failure) == (
        "the model call failed after 3 attempts: HTTP 503: no\n"
        f"  url: {wire.url}/chat/completions\n"
        "  fix: the fault is the service's; run again, or raise max_retries"
    )


def google_429(*details):
    return http(429, [{"error": {"code": 429, "message": "limit", "details": list(details)}}])


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, headers={"Retry-After": 8}),
        error(503, headers={"retry-after-ms": 8000, "Retry-After": 0}),
        google_429({"retryDelay": "8s"}),
    ],
    ids=["seconds", "milliseconds", "in the body"],
)
def test_the_wait_that_a_service_asks_for_is_kept(clock, refusal):
    began = clock.monotonic()
    with Wire(refusal, ok()) as wire:
        assert wire.client().complete("hi") == "OK"
    assert clock.monotonic() - began == pytest.approx(8)


PASSING_FAULTS = {
    "reset": reset,
    "hang": slowly([b""], 5),
    "cut body": slowly([ok()[:-3]], 0),
    "error under 200": error(200),
    "throttled under 200": error(200, code=429),
    "blank": http(200, " "),
    "full tier": error(498),
    "throttle called a quota": error(429, "see error-code#token-limit", code="insufficient_quota"),
}


@pytest.mark.parametrize("fault", PASSING_FAULTS.values(), ids=PASSING_FAULTS)
def test_a_passing_fault_is_retried(fault):
    with Wire(fault, ok()) as wire:
        assert wire.client(timeout=0.3).complete("hi") == "OK"


@pytest.mark.parametrize(
    "reply",
    [
        error(429, code="1113"),
        error(429, type="exceeded_current_quota_error"),
        google_429({"violations": [{"quotaId": "RequestsPerDayPerModel"}]}, {"retryDelay": "1s"}),
    ],
    ids=["Zhipu", "Moonshot", "Gemini"],
)
def test_a_spent_quota_is_not_retried(reply):
    with Wire(reply, ok()) as wire:
        assert "top it up" in str(outcome(wire.client()))


def test_an_error_under_200_is_treated_as_the_status_that_it_names():
    with Wire(error(200, "upstream said no", code=400), ok()) as wire:
        failure = outcome(wire.client())
    assert (failure.status, failure.code, failure.attempts) == (400, 400, 1)
    assert "upstream said no" in str(failure)


@pytest.mark.parametrize(
    "fault", [error(503), error(429), reset, slowly([b""], 5)], ids=["503", "429", "reset", "hang"]
)
def test_a_model_that_is_plainly_down_fails_calls_at_once_until_it_is_back(clock, fault):
    with Wire(fault) as wire:
        failures = [outcome(wire.client(timeout=0.05)) for _ in range(100)]
        assert len(wire.requests) == 9
        assert len({str(failure) for failure in failures}) == 1
        clock.sleep(2)
        assert [type(outcome(wire.client(timeout=0.05))) for _ in range(9)] == [ModelError] * 9
        assert len(wire.requests) == 10  # one probe
        wire.replies = [ok(), fault, ok()]
        clock.sleep(2)
        assert [wire.client(timeout=0.3).complete("hi") for _ in range(2)] == ["OK", "OK"]


def test_prompts_that_always_fail_do_not_condemn_the_model():
    with Wire(*[*[error(500)] * 6, ok()] * 3) as wire:
        answered = [outcome(wire.client()) == "OK" for _ in range(9)]
    assert answered == [False, False, True] * 3


def test_faults_of_different_kinds_do_not_add_up_to_an_outage():
    with Wire(*[error(500)] * 6, error(401), error(402), ok()) as wire:
        assert [outcome(wire.client()).status for _ in range(4)] == [500, 500, 401, 402]
        assert wire.client().complete("hi") == "OK"


def test_one_refused_key_after_another_fault_is_no_outage():
    with Wire(error(503), error(401), ok()) as wire:
        assert outcome(wire.client()).status == 401
        assert wire.client().complete("hi") == "OK"


def test_a_model_that_is_down_says_nothing_of_another():
    with Wire(
        respond=lambda request: ok() if request.body["model"] == "up" else error(503)
    ) as wire:
        assert [outcome(wire.client()).status for _ in range(5)] == [503] * 5
        assert wire.client(model="up").complete("hi") == "OK"


def test_a_limit_per_minute_loses_no_call(clock):
    served = []

    def ten_a_minute(request):
        if sum(at > clock.monotonic() - 60 for at in served) >= 10:
            return error(429)
        served.append(clock.monotonic())
        return ok()

    with Wire(respond=ten_a_minute) as wire:
        assert [outcome(wire.client()) for _ in range(35)] == ["OK"] * 35


def test_a_429_that_never_lifts_is_waited_for_once(clock):
    began = clock.monotonic()
    with Wire(ok(), error(429)) as wire:
        outcomes = [outcome(wire.client()) for _ in range(100)]
    assert [failure.status for failure in outcomes[1:]] == [429] * 99
    assert 60 < clock.monotonic() - began < 90


def test_a_429_that_asks_for_no_wait_gets_no_free_retries():
    with Wire(ok(), error(429, headers={"Retry-After": 0})) as wire:
        assert outcome(wire.client()) == "OK"
        assert outcome(wire.client()).attempts == 3


def test_a_closed_port_fails_later_calls_without_retries_until_it_opens(clock):
    with Wire() as wire:
        pass
    began = clock.monotonic()
    (message,) = {str(outcome(wire.client())) for _ in range(5)}
    assert "after 3 attempts: cannot connect" in message and " at 0x" not in message
    assert clock.monotonic() - began < 6
    with Wire(ok(), port=wire.server_port):
        assert wire.client().complete("hi") == "OK"
