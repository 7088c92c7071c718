"""How well `assertSimilar` and `assertGrounded` agree with people's labels."""

import json
import re
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from random import Random
from typing import NamedTuple

from dshlite import coverage
from tests.benchmarks.datasets import Figure, passes, rows, share
from tests.support import Case, case

# For each set, the most wrong answers and the fewest right ones that may pass by words alone.
SIMILARITY = {
    "one_word_changed": (0.03, 0.78),
    "sick": (0.02, 0.72),
    "true_and_false_en": (0.03, 0.08),
    "edited_summaries": (0.48, 0.88),  # it has few documents, and those to tune on are the harder
    "reordered_zh": (0.55, 0.60),
}
COVERAGE = {
    "one_word_changed": (0.04, 0.85),
    "sick": (0.02, 0.70),
    "evouna_short": (0.035, 0.78),
}
COVERAGE_IN_A_LONGER_ANSWER = 0.05, 0.85
GROUNDING = {"grounding_citecheck_zh": (0.22, 0.90), "grounding_ragtruth_qa": (0.28, 0.75)}
# Only pairs that differ in little show what the rules of `assertGrounded` do.
PAIR_SETS = ("one_word_changed", "sick", "true_and_false_en", "edited_summaries", "reordered_zh")
RANKING = {"stsb_en": 0.785, "stsb_zh": 0.755, "lcqmc": 0.79}
_BY_WORDS = {
    "assertSimilar": case.assertSimilar,
    "assertGrounded": partial(case.assertGrounded, threshold=0.75),
}
NO_BOUNDS = float("inf"), float("-inf")
# Model-written. They measure what the word lists lack, so never add them to those.
EVERYDAY_SYNONYMS = """
Please send us a copy of your {receipt|proof of purchase}.
We have {waived|dropped} the late fee on your account.
The driver left your parcel on the {porch|doorstep}.
Your password must contain a {digit|numeral}.
The lift is next to the main {entrance|doorway}.
A technician will {visit|attend} your home on Monday.
Your {subscription|membership} renews on 3 May.
The {deadline|cutoff} for applications is Friday.
Please read the {instructions|directions} before you start.
The hotel has a {gym|fitness room} on the top floor.
We could not find a {booking|appointment} in your name.
Your {salary|wage} is paid on the last day of the month.
The {meeting|session} has moved to the small room.
This cream may cause a mild {rash|irritation}.
Please {submit|file} the form by the end of the week.
The {landlord|owner} must return the deposit.
Your flight leaves from a different {gate|stand}.
The {screen|monitor} flickers when it is cold.
We will {investigate|research} the missing payment.
The {lid|cover} of the kettle is loose.
"""


class Sample(NamedTuple):
    answer: str
    source: object  # the expected text, or the context
    is_right: bool


class KnowingJudge:
    """It gives the label that it is told, so only the verdicts of words can be wrong."""

    def __init__(self):
        self.is_right = False
        self.calls = 0

    def complete(self, prompt, *, system):
        self.calls += 1
        return json.dumps({"reason": "It is so.", "verdict": "pass" if self.is_right else "fail"})


def figures(part) -> Iterable[Figure]:
    yield from bounded_figures(part)
    yield from _other_figures(part)


def bounded_figures(part) -> Iterable[Figure]:
    """The figures that a test guards."""
    for name, low in RANKING.items():
        yield _ranking(name, part, low)
    for name, bounds in SIMILARITY.items():
        labelled = samples(rows(name, part))
        yield from _by_words("assertSimilar", name, labelled, bounds)
        least_settled = 0.15 if name in ("sick", "one_word_changed") else 0
        yield from _with_a_judge("assertSimilar", name, labelled, (0.01, 0.99), least_settled)
    for name, bounds in COVERAGE.items():
        labelled = samples(rows(name, part))
        yield from _by_words("assertSimilar", name, labelled, bounds, scorer=coverage)
    labelled, bounds = padded(samples(rows("one_word_changed", part))), COVERAGE_IN_A_LONGER_ANSWER
    name = "one_word_changed, inside a longer answer"
    yield from _by_words("assertSimilar", name, labelled, bounds, scorer=coverage)
    for name, bounds in GROUNDING.items():
        labelled = samples(rows(name, part))
        yield from _by_words("assertGrounded", name, labelled, bounds)
        yield from _with_a_judge("assertGrounded", name, labelled, (0.03, 0.98))


def _other_figures(part):
    for name in ("true_and_false_es", "mrpc", "lcqmc", "ocnli"):
        yield from _by_words("assertSimilar", name, samples(rows(name, part)))
    for name in ("true_and_false_en", "edited_summaries", "mrpc", "reordered_zh", "lcqmc", "ocnli"):
        yield from _by_words("assertSimilar", name, samples(rows(name, part)), scorer=coverage)
    for name in PAIR_SETS:
        yield from _by_words("assertGrounded", name, samples(rows(name, part)))
    grounding = {"grounding_ragtruth_summary": rows("grounding_ragtruth_summary", part)}
    for row in sorted(rows("grounding_memerag", part), key=lambda row: row["language"]):
        grounding.setdefault(f"grounding_memerag ({row['language']})", []).append(row)
    for name, answers in grounding.items():
        yield from _by_words("assertGrounded", name, samples(answers))
        yield from _with_a_judge("assertGrounded", name, samples(answers))
    yield _other_context("grounding_ragtruth_qa", part)
    yield _everyday_synonyms()


def samples(labelled_rows):
    """The rows that are plainly right or wrong. A neutral pair or a loose entailment is neither."""
    found = []
    for row in labelled_rows:
        label = row.get("label", row.get("grounded"))
        if label == "neutral" or (label == "entailment" and row.get("score", 5) < 4.5):
            continue
        answer, source = (row["a"], row["b"]) if "a" in row else (row["answer"], row["context"])
        found.append(Sample(answer, source, label in (True, "entailment")))
    return found


def padded(labelled):
    """Each answer between two sentences of news, which have figures and negations of their own."""
    news = [row["a"] for row in rows("mrpc", "tune")]
    draw = Random(0).choice
    return [
        sample._replace(answer=f"{draw(news)} {sample.answer.rstrip('. ')}. {draw(news)}")
        for sample in labelled
    ]


def _by_words(assertion, name, labelled, bounds=NO_BOUNDS, **options):
    check = _BY_WORDS[assertion]
    verdicts = [passes(check, answer, source, **options) for answer, source, _ in labelled]
    title = f"{assertion}(scorer=coverage)" if options else f"{assertion}, by words"
    return _pass_rates(title, name, labelled, verdicts, bounds)


def _with_a_judge(assertion, name, labelled, bounds=NO_BOUNDS, least_settled=0):
    test = Case()
    test.second_opinion = judge = KnowingJudge()
    verdicts = []
    for answer, source, is_right in labelled:
        judge.is_right = is_right
        verdicts.append(passes(getattr(test, assertion), answer, source))
    title = f"{assertion}, with a judge that knows the labels"
    yield from _pass_rates(title, name, labelled, verdicts, bounds)
    yield Figure(title, name, "needed no call", 1 - judge.calls / len(labelled), low=least_settled)


def _pass_rates(title, name, labelled, verdicts, bounds):
    most_wrong, fewest_right = bounds
    wrong = [verdict for sample, verdict in zip(labelled, verdicts) if not sample.is_right]
    right = [verdict for sample, verdict in zip(labelled, verdicts) if sample.is_right]
    yield Figure(title, name, "rows scored", len(labelled))
    yield Figure(title, name, "wrong answers passed", share(wrong), high=most_wrong)
    yield Figure(title, name, "right answers passed", share(right), low=fewest_right)


def _other_context(name, part):
    answers = samples(rows(name, part))
    contexts = list(dict.fromkeys(sample.source for sample in answers))
    following = dict(zip(contexts, [*contexts[1:], contexts[0]]))
    check = _BY_WORDS["assertGrounded"]
    passed = share(passes(check, text, following[own]) for text, own, _ in answers)
    return Figure(
        "assertGrounded, by words", name, "passed with another question's context", passed
    )


def _everyday_synonyms():
    reworded = [re.split("[{|}]", row) for row in EVERYDAY_SYNONYMS.strip().splitlines()]
    pairs = [(start + one + end, start + other + end) for start, one, other, end in reworded]
    passed = share(passes(case.assertSimilar, *pair) for pair in pairs)
    return Figure("assertSimilar, by words", "20 everyday synonyms", "right answers passed", passed)


def _ranking(name, part, low):
    pairs = rows(name, part)
    scores = [case.assertSimilar(row["a"], row["b"], threshold=0) for row in pairs]
    if "score" in pairs[0]:
        value = spearman(scores, [row["score"] for row in pairs])
        return Figure("bag_of_words", name, "Spearman", value, low=low)
    return Figure("bag_of_words", name, "AUC", auc(scores, [r["label"] for r in pairs]), low=low)


def _ranks(values):
    """Each value's rank from 1; equal values share their mean rank."""
    ranks, below = {}, 0
    for value, equals in groupby(sorted(values)):
        count = len(list(equals))
        ranks[value] = below + (count + 1) / 2
        below += count
    return [ranks[value] for value in values]


def spearman(scores, labels):
    middle = (len(scores) + 1) / 2
    xs, ys = ([rank - middle for rank in _ranks(values)] for values in (scores, labels))
    spread = (sum(x * x for x in xs) * sum(y * y for y in ys)) ** 0.5
    return sum(x * y for x, y in zip(xs, ys)) / spread


def auc(scores, labels):
    """The chance that a pair labelled 1 scores above a pair labelled 0."""
    positives = sum(labels)
    rank_sum = sum(rank for rank, label in zip(_ranks(scores), labels) if label)
    return (rank_sum - positives * (positives + 1) / 2) / (positives * (len(labels) - positives))
