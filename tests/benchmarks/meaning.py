"""Similarity and grounding beside an earlier checkout, and every check on answers of 1 MB.

python -m tests.benchmarks.meaning CHECKOUT [tune]
python -m tests.benchmarks.meaning large
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from itertools import count, product
from pathlib import Path

from tests.benchmarks.datasets import rows
from tests.benchmarks.workloads import answer, costs
from tests.support import ROOT

ROUNDS = 3
# Times a check of the checkout that its first argument names, on each input once.
TIMER = """
import json, sys, time
sys.path.insert(0, sys.argv[1])
from dshlite import checks
check, inputs = json.load(open(sys.argv[2], encoding="utf-8"))
run = getattr(checks, check)
for arguments in inputs[: len(inputs) // 2]:  # these fill the caches of words
    run(*arguments, 0.75)
began = time.process_time()
for arguments in inputs[len(inputs) // 2 :]:
    run(*arguments, 0.75)
print((time.process_time() - began) / (len(inputs) // 2) * 1000)
"""
LARGE = """
import sys
from dshlite import checks
text = open("answer.txt", encoding="utf-8").read()
eval(sys.argv[1])
"""
LARGE_CHECKS = [
    "checks.similar(text,text[50:])",
    "checks.similar(text,text[50:],scorer=checks.coverage)",
    "checks.grounded(text,text[50:],0.75)",
    "checks.none_of(text,['98765','$54321','guarantees'])",
    "checks.not_repetitive(text)",
    "checks.length(text,words=5,sentences=5)",
    "checks.no_sensitive_data(text)",
    "checks.not_truncated(text)",
    "checks.not_refusal(text)",
    "checks.cites(text,[1])",
    "checks.format(text,'list')",
]


def real_texts(language, part):
    return [row["text"] for row in rows(f"truncation_{language}", part) if not row["truncated"]]


def texts_of(source, language, words, part, most=200):
    """Texts of about so many words: whole sentences of real answers, or words drawn at random."""
    if source == "random":
        dice = random.Random(part)
        return [answer(dice, language, words) for _ in range(most)]
    size = words * (6 if language == "en" else 2)  # characters
    sentences = re.split(r"(?<=[.。\n])", "\n".join(real_texts(language, part)))
    texts = [""]
    for sentence in sentences:
        texts += [""] if len(texts[-1]) >= size else []
        texts[-1] += sentence
    return texts[: min(most, len(texts) - 1)]


def inputs_of(check, texts, is_edited=False):
    """The answer has a tenth more than the expected text, and the context twice as much."""
    answers = map(with_words_left_out, texts) if is_edited else texts
    if check == "similar":
        return [(said, text[: len(text) * 9 // 10]) for said, text in zip(answers, texts)]
    return [(said, [text, text[::-1]]) for said, text in zip(answers, texts)]


def with_words_left_out(text):
    """Every eighth plain word goes, so that hardly a sentence is as it was."""
    places = count(1)
    return re.sub(r" [a-z]+(?= )|[一-鿿]", lambda word: word[0] if next(places) % 8 else "", text)


def side_by_side(folder, earlier, part):
    print("| Check | Text | Words | Earlier | Now | Faster by |\n|---|---|---|---|---|---|")
    kinds = product(("similar", "grounded"), ("random", "real", "edited"), ("en", "zh"), (50, 500))
    for check, source, language, words in kinds:
        inputs = inputs_of(check, texts_of(source, language, words, part), source == "edited")
        (folder / "inputs.json").write_text(json.dumps([check, inputs]), "utf-8")
        times = {earlier: [], ROOT: []}
        for _, checkout in product(range(ROUNDS), times):
            command = [sys.executable, "-c", TIMER, checkout, "inputs.json"]
            times[checkout].append(float(subprocess.check_output(command, cwd=folder)))
        before, now = map(min, times.values())
        figures = f"{before:.2f} ms | {now:.2f} ms | {before / now:.2f}×"
        print(f"| `{check}` | {source}, {language} | {words} | {figures} |", flush=True)


def large_answers(folder):
    dice = random.Random(0)
    texts = {
        "English": "\n".join(real_texts("en", "tune") + real_texts("en", "held-out")) * 4,
        "Chinese": "\n".join(real_texts("zh", "tune") + real_texts("zh", "held-out")) * 4,
        "A list of numbers": "\n".join(f"- {dice.randrange(10**6)}" for _ in range(120_000)),
        "Numbers on one line": ", ".join(str(dice.randrange(10**6)) for _ in range(130_000)),
        "Prices on one line": ", ".join(f"${dice.randrange(10**6)}" for _ in range(120_000)),
        "IDs on one line": ", ".join(f"A-{dice.randrange(10**6)}" for _ in range(110_000)),
    }
    (folder / "large.py").write_text(LARGE)
    columns = []
    for text in texts.values():
        (folder / "answer.txt").write_text(text.encode()[: 10**6].decode(errors="ignore"), "utf-8")
        columns.append(costs(folder, [f"large.py {check}" for check in LARGE_CHECKS], 1))
    print(f"| 1 MB | {' | '.join(texts)} |\n|---|{'---|' * len(texts)}")
    for check, *row in zip(LARGE_CHECKS, *columns):
        cells = [f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB" for cost in row]
        print(f"| `{check}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "large":
            large_answers(Path(scratch))
        else:
            part = "tune" if "tune" in sys.argv else "held-out"
            side_by_side(Path(scratch), Path(sys.argv[1]).resolve(), part)
