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


if __name__ == "__main__":
    print("| Check | Data | Measure | Result | Goal |\n|---|---|---|---|---|")
    for figure in figures(sys.argv[1] if sys.argv[1:] else "held-out"):
        bounds = (("≥", figure.low), ("≤", figure.high))
        goal = " ".join(f"{sign} {_shown(figure, n)}" for sign, n in bounds if abs(n) < 1e9)
        goal += "" if figure.low <= figure.value <= figure.high else ", **missed**"
        print(
            f"| `{figure.check}` | {figure.data} | {figure.measure} | {_shown(figure, figure.value)} | {goal} |"
        )
