"""A change must not cost accuracy. The held-out part is left to the benchmark."""

import pytest

from tests.benchmarks import accuracy_schema, accuracy_similarity, accuracy_text
from tests.support import needs_shared

FIGURES = {
    "meaning": accuracy_similarity.bounded_figures,
    "text": accuracy_text.figures,
    "schema": accuracy_schema.figures,
}


@needs_shared
@pytest.mark.parametrize("figures", FIGURES.values(), ids=FIGURES)
def test_the_goals_hold_on_the_tuning_data(figures):
    measured = list(figures("tune"))
    assert measured
    assert [figure for figure in measured if not figure.low <= figure.value <= figure.high] == []
