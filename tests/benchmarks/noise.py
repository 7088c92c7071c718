"""What `compare` says of a real fall, and of a plain rerun: python -m tests.benchmarks.noise"""

import random
from collections import Counter

from dshlite.evals.statistics import PASS_RATE, decide

TRIALS = 2000
# Each case's chance of passing, given the run's pass rate and the case's place from 0 to 1.
SCENARIOS = {
    "every case is a coin": lambda rate, place: rate,
    "some cases are harder": lambda rate, place: 1 - 2 * (1 - rate) * place,
    "most cases never vary": lambda rate, place: min(max((rate - place) * 5 + 0.5, 0), 1),
}


def outcomes(chance, cases, new_rate, trials):
    """The share of each outcome, when the old run's cases passed 90% of the time."""
    dice = random.Random(0)

    def score(rate, case):
        passed = dice.random() < chance(rate, (case + 0.5) / cases)
        return 100 if passed else dice.choice((0, 40, 62.5, 75, 84.38))

    counts = Counter()
    for _ in range(trials):
        scores = [([score(0.9, case)], [score(new_rate, case)]) for case in range(cases)]
        passes = [([100 * (old == 100)], [100 * (new == 100)]) for (old,), (new,) in scores]
        verdict, _ = decide({PASS_RATE: passes, "Score": scores})
        counts[verdict.outcome] += 1
    return {name: counts[name] / trials for name in ("worse", "cannot tell", "no worse")}


if __name__ == "__main__":
    print(f"| {TRIALS:,} trials | Cases | Pass rate | Worse | Cannot tell | No worse |")
    print("|---|---|---|---|---|---|")
    for name, chance in SCENARIOS.items():
        for cases in (200, 30):
            for change, new_rate in (
                ("stays 90%", 0.9),
                ("falls to 80%", 0.8),
                ("falls to 70%", 0.7),
            ):
                shares = outcomes(chance, cases, new_rate, TRIALS).values()
                print(f"| {name} | {cases} | {change} | {' | '.join(f'{s:.1%}' for s in shares)} |")
