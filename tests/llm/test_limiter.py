"""What the limiter learns from a 429, on a clock that the test moves."""

import pytest

from dshlite.llm.limiter import Limiter
from tests.llm.clocks import Blocked, FakeClock


@pytest.fixture
def clock(monkeypatch):
    return FakeClock(monkeypatch)


@pytest.fixture
def limiter(clock):
    return Limiter()


def start(limiter, most=99):
    return limiter.admit(0, most)


def fill(limiter, most=99):
    """Start every request that can start before one ends."""
    slots = []
    with pytest.raises(Blocked):
        while True:
            slots.append(start(limiter, most))
    return slots


def round_at(limiter, clock, takes, seconds=0.1):
    """Send all that is allowed to a service that takes so many at once; return how many went."""
    clock.sleep(0.001)
    slots = fill(limiter, most=8)
    for slot in slots[takes:]:
        limiter.refused(slot, 0)
    clock.sleep(seconds)
    for slot in slots[:takes]:
        limiter.succeeded(slot)
    return len(slots)


def one_by_one(limiter, clock, count):
    for _ in range(count):
        slot = start(limiter)
        clock.sleep(0.01)
        limiter.succeeded(slot)


def test_no_more_are_in_flight_than_the_caller_allows(limiter):
    slots = fill(limiter, most=3)
    limiter.failed(slots[0])
    assert (len(slots), len(fill(limiter, most=3))) == (3, 1)


def test_a_burst_of_refusals_narrows_to_what_was_taken(limiter, clock):
    assert [round_at(limiter, clock, takes=3) for _ in range(2)] == [8, 3]


def test_a_stray_refusal_is_soon_forgotten(limiter, clock):
    round_at(limiter, clock, takes=3)
    assert [round_at(limiter, clock, takes=8) for _ in range(4)] == [3, 4, 6, 8]


def test_a_refusal_beside_others_is_blamed_on_the_width(limiter, clock):
    *taken, refused = (start(limiter) for _ in range(3))
    assert limiter.refused(refused, retry_after=5) is True
    began = clock.monotonic()
    limiter.succeeded(taken[0])
    assert (len(fill(limiter)), clock.monotonic()) == (1, began)


def test_a_refusal_with_nothing_beside_it_is_blamed_on_the_pace(limiter, clock):
    began = clock.monotonic()
    one_by_one(limiter, clock, 3)
    assert limiter.refused(start(limiter), 0) is False
    starts = [start(limiter).started - began for _ in range(4)]  # with four in flight at once
    assert starts == pytest.approx([1.03, 1.04, 1.05, 2.06])


def test_a_refusal_below_a_width_that_was_taken_is_blamed_on_the_pace(limiter, clock):
    began = clock.monotonic()
    assert round_at(limiter, clock, takes=8) == 8
    _, refused = start(limiter), start(limiter)
    limiter.refused(refused, 0)
    assert [start(limiter).started - began for _ in range(4)] == pytest.approx([1.031] * 4)


def test_slow_calls_that_fit_either_limit_have_each_blamed_in_turn(limiter, clock):
    first, _, refused = (start(limiter) for _ in range(3))
    limiter.refused(refused, 0)
    clock.sleep(1.5)
    latest = start(limiter)
    limiter.succeeded(first)
    limiter.refused(start(limiter), 0)
    assert start(limiter).started == pytest.approx(latest.started + 1.03)


def test_retry_after_pauses_every_call_when_the_pace_is_to_blame(limiter, clock):
    one_by_one(limiter, clock, 3)
    limiter.refused(start(limiter), retry_after=7)
    refused_at = clock.monotonic()
    assert start(limiter).started == pytest.approx(refused_at + 7)
