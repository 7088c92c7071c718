"""How often `compare` flags a real fall, and a plain rerun: python -m tests.benchmarks.noise"""

import random

from dshlite.evals.compare import paired_change

CASES = 200
# Each case's chance of passing, given the run's pass rate and the case's place from 0 to 1.
SCENARIOS = {
    "every case is a coin": lambda rate, place: rate,
    "some cases are harder": lambda rate, place: 1 - 2 * (1 - rate) * place,
    "most cases never vary": lambda rate, place: min(max((rate - place) * 5 + 0.5, 0), 1),
}


def flagged_share(chance, old_rate, new_rate, trials):
    dice = random.Random(0)

    def score(rate, case):
        passed = dice.random() < chance(rate, (case + 0.5) / CASES)
        return dice.choice((80, 90, 100, 100) if passed else (0, 40, 62.5, 75))

    flagged = 0
    for _ in range(trials):
        scores = [([score(old_rate, case)], [score(new_rate, case)]) for case in range(CASES)]
        passes = [([100 * (old >= 80)], [100 * (new >= 80)]) for (old,), (new,) in scores]
        flagged += paired_change(passes).is_fall or paired_change(scores).is_fall
    return flagged / trials


if __name__ == "__main__":
    print(
        "| 200 cases, 5,000 trials | Fall from 90% to 70% flagged | Rerun flagged |\n|---|---|---|"
    )
    for name, chance in SCENARIOS.items():
        fall, rerun = (flagged_share(chance, 0.9, rate, 5000) for rate in (0.7, 0.9))
        print(f"| {name} | {fall:.1%} | {rerun:.1%} |")
