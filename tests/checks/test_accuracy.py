"""A change must not cost accuracy. The held-out part is left to the benchmark."""

from tests.benchmarks.accuracy import figures
from tests.support import needs_shared


@needs_shared
def test_the_goals_hold_on_the_tuning_data():
    measured = list(figures("tune"))
    assert len(measured) > 30
    assert [figure for figure in measured if not figure.low <= figure.value <= figure.high] == []
