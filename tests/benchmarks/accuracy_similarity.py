"""How well `assertSimilar` and `assertGrounded` agree with people's labels."""

from collections.abc import Iterable
from itertools import groupby

from dshlite import coverage
from tests.benchmarks.datasets import Figure, passes, rows, share
from tests.support import case


def figures(part) -> Iterable[Figure]:
    yield from _ranking(part)
    yield from _verdicts(part)
    yield from _grounding(part)


def _ranking(part):
    for name, low in (("stsb_en", 0.77), ("stsb_zh", 0.78)):
        pairs = rows(name, part)
        value = spearman(_scores(pairs), [row["score"] for row in pairs])
        yield Figure("bag_of_words", name, "Spearman", value, low=low)
    for name, bounds in (("lcqmc", {"low": 0.77}), ("mrpc", {})):
        pairs = rows(name, part)
        value = auc(_scores(pairs), [row["label"] for row in pairs])
        yield Figure("bag_of_words", name, "AUC", value, **bounds)


def _scores(pairs):
    return [case.assertSimilar(row["a"], row["b"], threshold=0) for row in pairs]


def _verdicts(part):
    def passed(name, label, least=0, **options):
        pairs = [r for r in rows(name, part) if r["label"] == label and r.get("score", 0) >= least]
        return share(passes(case.assertSimilar, row["a"], row["b"], **options) for row in pairs)

    check = "assertSimilar"
    yield Figure(check, "sick", "contradictions passed", passed("sick", "contradiction"), high=0.05)
    value = passed("sick", "entailment", least=4.5)
    yield Figure(check, "sick", "close entailments passed", value, low=0.78)
    yield Figure(check, "ocnli", "contradictions passed", passed("ocnli", "contradiction"))
    yield Figure(check, "mrpc", "paraphrases passed", passed("mrpc", 1))
    yield Figure(check, "mrpc", "other pairs passed", passed("mrpc", 0))
    check, name = "assertSimilar(scorer=coverage)", "evouna_short"
    yield Figure(check, name, "right answers passed", passed(name, 1, scorer=coverage), low=0.78)
    yield Figure(check, name, "wrong answers passed", passed(name, 0, scorer=coverage), high=0.04)


def _grounding(part):
    def failed(pairs):
        return share(not passes(case.assertGrounded, answer, context) for answer, context in pairs)

    check = "assertGrounded"
    for kind, caught, alarms in (("qa", {"low": 0.5}, {"high": 0.12}), ("summary", {}, {})):
        name = f"grounding_ragtruth_{kind}"
        answers = rows(name, part)
        wrong = [(row["answer"], row["context"]) for row in answers if not row["grounded"]]
        right = [(row["answer"], row["context"]) for row in answers if row["grounded"]]
        yield Figure(check, name, "ungrounded answers caught", failed(wrong), **caught)
        yield Figure(check, name, "false alarms", failed(right), **alarms)
        contexts = list(dict.fromkeys(row["context"] for row in answers))
        other = dict(zip(contexts, [*contexts[1:], contexts[0]]))
        swapped = failed((row["answer"], other[row["context"]]) for row in answers)
        bounds = {"low": 0.97} if kind == "qa" else {}
        yield Figure(check, name, "another question's context caught", swapped, **bounds)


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
