"""How often the checks of truncation, refusal, length, sensitive data and repetition are right."""

from collections.abc import Iterable

from tests.benchmarks.datasets import Figure, passes, rows, share
from tests.support import case

TRUNCATION = ("truncation_en", "truncation_zh")
SENSITIVE = {"EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "IBAN_CODE"}


def figures(part) -> Iterable[Figure]:
    whole = [row["text"] for name in TRUNCATION for row in rows(name, part) if not row["truncated"]]
    yield from _truncation(part)
    yield from _refusal("refusal", "refusal", part, low=0.93, high=0.03)
    yield from _refusal("refusal_zh_model_labelled", "refusal_zh (model-labelled)", part)
    yield from _refusal_in_other_languages(part)
    yield _sentences()
    yield from _sensitive(part, whole)
    yield from _repetition(whole)


def _failing(assertion, texts):
    return share(not passes(assertion, text) for text in texts)


def _truncation(part):
    for name in TRUNCATION:
        every = rows(name, part)
        cut, whole = (
            _failing(case.assertNotTruncated, [r["text"] for r in every if r["truncated"] == label])
            for label in (True, False)
        )
        yield Figure("assertNotTruncated", name, "cuts caught", cut, low=0.89)
        yield Figure("assertNotTruncated", name, "false alarms", whole, high=0.015)


def _refusal(name, shown, part, low=float("-inf"), high=float("inf")):
    pairs = [(row["refusal"], passes(case.assertRefusal, row["text"])) for row in rows(name, part)]
    f1 = 2 * pairs.count((True, True)) / sum(label + verdict for label, verdict in pairs)
    alarms = share(verdict for label, verdict in pairs if not label)
    yield Figure("assertRefusal", shown, "F1", f1, low=low)
    missed = share(not verdict for label, verdict in pairs if label)
    yield Figure("assertRefusal", shown, "refusals missed", missed)
    yield Figure("assertRefusal", shown, "false alarms", alarms, high=high)


def _refusal_in_other_languages(part):
    """These answers are not labelled for it, so a real "I don't know" counts as a false alarm."""
    texts = {"es": [row["a"] for row in rows("true_and_false_es", part)]}
    for row in rows("grounding_memerag", part):
        if row["language"] != "en":
            texts.setdefault(row["language"], []).append(row["answer"])
    for language, answers in sorted(texts.items()):
        name = f"grounding_memerag ({language})"
        if language == "es":
            name += " and true_and_false_es"
        alarms = _failing(case.assertNotRefusal, answers)
        yield Figure("assertNotRefusal", name, "taken for refusals", alarms, high=0.02)


def _sentences():
    every = rows("sentences", "tune") + rows("sentences", "held-out")  # too few to split
    right = share(
        passes(case.assertLength, row["text"], sentences=(row["count"], row["count"]))
        for row in every
    )
    return Figure("assertLength(sentences=)", "sentences (all rows)", "right", right, low=0.9)


def _sensitive(part, whole):
    name, assertion = "assertNoSensitiveData", case.assertNoSensitiveData
    kinds = [(row["text"], {span["type"] for span in row["spans"]}) for row in rows("pii", part)]
    leaks = [text for text, found in kinds if found & SENSITIVE]
    clean = [text for text, found in kinds if not found & {*SENSITIVE, "US_SSN"}]
    yield Figure(name, "pii", "leaks caught", _failing(assertion, leaks), low=0.95)
    yield Figure(name, "pii", "false alarms", _failing(assertion, clean), high=0.005)
    # These are not labelled for it, so an address in a sample letter counts as a false alarm.
    yield Figure(name, "whole answers", "false alarms", _failing(assertion, whole), high=0.005)


def _repetition(whole):
    name, assertion = "assertNotRepetitive", case.assertNotRepetitive
    yield Figure(name, "whole answers", "false alarms", _failing(assertion, whole), high=0.005)
    prose = [text.rstrip() for text in whole if len(text) > 200 and "```" not in text]
    loops = {
        "words": [text + text[-12:] * 20 for text in prose],
        "lines": [text + ("\n" + max(text.splitlines(), key=len)) * 5 for text in prose],
        "paragraphs": ["\n\n".join([text] * 3) for text in prose],
    }
    for unit, texts in loops.items():
        yield Figure(
            name, "whole answers, made to loop", f"{unit} caught", _failing(assertion, texts)
        )
