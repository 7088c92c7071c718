"""How often the assertions are right: python -m tests.benchmarks.accuracy [tune]"""

import sys

from tests.benchmarks import accuracy_schema, accuracy_similarity, accuracy_text

_CORRELATIONS = ("Spearman", "AUC", "F1")


def figures(part):
    for module in (accuracy_similarity, accuracy_text, accuracy_schema):
        yield from module.figures(part)


def _shown(figure, value):
    if any(name in figure.measure for name in _CORRELATIONS):
        return f"{value:.3f}"
    return f"{value:,}" if type(figure.value) is int else f"{value:.1%}"


def _row(results):
    last = results[-1]
    values = [_shown(figure, figure.value) for figure in results]
    return [f"`{last.check}`", last.data, last.measure, *values]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["tune", "held-out"]
    heading = ["Check", "Data", "Measure", *map(str.capitalize, parts)]
    for cells in (heading, ["---"] * len(heading), *map(_row, zip(*map(figures, parts)))):
        print(f"| {' | '.join(cells)} |")
